from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QUrl
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QFileDialog, QToolTip

from ascend_gui.window.learn.teaching import LessonDialog
from ascend_gui.window.shell.app import settle
from tests.window.driving import click, open_files, press, type_in_tree
from tests.window.test_learning import begin, link_in


@pytest.fixture
def save_to(monkeypatch):
    return lambda path: monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_arguments: (str(path), ""))


@pytest.mark.parametrize("name", ["first_add", "masks", "img2col"])
def test_a_picture_is_copied_and_saved(window, name, save_to, tmp_path):
    begin(window, name)
    for suffix in ("png", "svg"):
        save_to(tmp_path / f"picture.{suffix}")
        window.commands.actions["view.save_picture"].trigger()
        settle(window)
    window.commands.actions["view.copy_picture"].trigger()
    with Image.open(tmp_path / "picture.png") as picture:
        assert picture.size == QGuiApplication.clipboard().pixmap().size().toTuple()
        assert len(picture.getcolors(1 << 24)) > 10
    assert len(ElementTree.parse(tmp_path / "picture.svg").findall(".//{*}text")) > 3
    drawn = QImage(tmp_path.joinpath("picture.png").as_posix())
    saved = np.array(drawn.constBits()).astype(int)
    drawn.fill(0)
    with QPainter(drawn) as painter:
        QSvgRenderer(str(tmp_path / "picture.svg")).render(painter)
    assert (abs(np.array(drawn.constBits()) - saved) > 40).mean() < 0.08  # the rest is text, which is hinted otherwise
    assert "<image" not in (tmp_path / "picture.svg").read_text("utf-8")  # other programs would blur its cells
    QGuiApplication.clipboard().clear()


@pytest.mark.parametrize(("name", "tab", "least"), [("img2col", "img2col", 4), ("first_add", "steps", 4)])
def test_an_animation_has_a_frame_for_each_step(window, qtbot, name, tab, least, save_to, tmp_path):
    begin(window, name)
    window.show_tab(tab)
    settle(window)
    save_to(tmp_path / "steps")
    window.commands.actions["view.save_animation"].trigger()
    qtbot.waitUntil((tmp_path / "steps.gif").exists, timeout=40_000)
    with Image.open(tmp_path / "steps.gif") as animation:
        assert animation.n_frames >= least


def test_presenting_folds_the_panels_and_brings_them_back(window):
    begin(window, "first_add")
    size, panels = window.data.font().pointSizeF(), (window.editor, window.toolbar, window.right)
    press(window, "Ctrl+Alt+P")
    folded = not any(panel.isVisible() for panel in panels), window.data.font().pointSizeF() / size
    press(window, "Ctrl+Alt+P")
    assert folded == (True, pytest.approx(1.6))
    assert all(panel.isVisible() for panel in panels)
    assert window.data.font().pointSizeF() == pytest.approx(size)


def test_a_teachers_folder_opens_as_a_lesson(window, add_custom, save_to, tmp_path):
    open_files(window, add_custom)
    dialog = LessonDialog(window.files)
    dialog.title.setText("Week <b>1")
    dialog.task.setText("Compute all of z.")
    save_to(tmp_path / "week1")
    dialog.buttons.accepted.emit()
    open_files(window, tmp_path / "week1")
    card = window.learning.card
    assert (card.isVisible(), card.title.text(), card.said) == (True, "Week <b>1", "")
    type_in_tree(window, ("attrs", 0), 2, "32")
    assert card.said == "✓ Solved."


def test_a_saved_lesson_opens_with_its_card(window, save_to, tmp_path):
    begin(window, "add_custom")
    save_to(tmp_path / "mine.json")
    press(window, "Ctrl+S")
    begin(window, "masks")
    open_files(window, tmp_path / "mine.json")
    type_in_tree(window, ("attrs", 0), 2, "32")
    assert (window.learning.lesson.name, window.learning.is_solved) == ("add_custom", True)


def test_the_start_page_goes_on_after_the_last_solved_lesson(window):
    window.settings.update(solved=["first_add", "ub_size", "tiling", "masks"])
    press(window, "F1")
    click(window, link_in(window.learning.start_page, "Go on with lesson 6"))
    assert window.learning.lesson.name == "strides"


def test_a_term_is_explained_under_the_pointer(window):
    begin(window, "first_add")
    assert 'href="UB"' in window.learning.card.text.text()
    window.learning.card.text.linkHovered.emit("UB")
    assert "Unified Buffer" in QToolTip.text()


def test_help_opens_the_manual_whose_links_lead_on(window):
    window.commands.actions["help.manual"].trigger()
    text = window.help.manual.text
    assert text.toPlainText().startswith("Getting started")
    text.anchorClicked.emit(QUrl("kernels.md#the-compiler"))
    assert "The compiler" in text.toPlainText()
    assert text.verticalScrollBar().value() > 0
    next(command for _menu, command in window.help.terms() if command.title.startswith("UB:")).run()
    assert "Unified Buffer" in text.toPlainText()
