import re

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QComboBox, QFileDialog, QLineEdit, QPlainTextEdit, QWidget

from ascend_gui.window.shell.app import settle
from ascend_gui.window.widgets.basics import later
from ascend_gui.window.widgets.theme import DARK, LIGHT, Look, change_look
from tests.window.driving import click, failing_pixels, open_pair, pixels, press, shaded_pixels, with_faults


@pytest.fixture
def sample(window):
    window.files.open_sample("add_custom")
    settle(window)
    return window


@pytest.fixture(autouse=True)
def usual_look_afterwards(window):
    yield
    change_look(Look(LIGHT))


def type_in_palette(words, seen=None):
    def answer():
        palette = QApplication.activeModalWidget()
        QTest.keyClicks(palette.filter, words)
        if seen is not None:
            seen.extend((item.text(0), item.text(1)) for item in palette.items if not item.isHidden())
        QTest.keyClick(palette.filter, Qt.Key.Key_Return if seen is None else Qt.Key.Key_Escape)

    later(QApplication.instance(), answer)


def test_the_palette_runs_a_submenus_command(sample):
    type_in_palette("lesson strides")
    click(sample, sample.finder)
    assert sample.learning.lesson.name == "strides"


def test_the_list_of_shortcuts_is_searched_by_key(sample):
    type_in_palette("shift+f5", seen := [])
    press(sample, "Ctrl+/")
    assert seen == [("Cancel", "Shift+F5")]


def test_a_theme_applies_at_once_and_is_remembered(sample, start_window):
    sample.preferences.choose("theme", "dark")
    settle(sample)
    assert shaded_pixels(sample.data.heatmap)
    assert pixels(sample.data.heatmap)[0, 0].tolist() == [*bytes.fromhex(DARK.surface[1:])]
    assert pixels(sample.editor).mean() < 70
    assert sample.editor.tree.items.item(0).foreground().color() == QColor(DARK.text)
    change_look(Look(LIGHT))
    assert pixels(start_window()).mean() < 70


def test_the_heatmap_is_dark_in_the_dark_theme_and_a_report_is_not(window, tmp_path, monkeypatch):
    def pictures_of_report():
        window.commands.actions["data.report"].trigger()
        settle(window)
        return re.findall(r'src="(.*?)"', (tmp_path / "report.html").read_text("utf-8"))

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda parent, title, name, kind: (name, kind))
    open_pair(window, tmp_path, *with_faults((40, 40), np.s_[20:22, 5:9]))
    failing, light_pictures = failing_pixels(window.data.canvas), pictures_of_report()
    window.preferences.choose("theme", "dark")
    settle(window)
    assert np.median(pixels(window.data.heatmap)) < 70
    np.testing.assert_array_equal(failing_pixels(window.data.canvas), failing)
    assert DARK.accent in window.data.sidebar.element.values.text()
    assert pictures_of_report() == light_pictures != []


def test_larger_text_reaches_fonts_of_their_own_and_outlasts_a_theme(sample):
    sample.img2col.teach("Load3D")
    widgets = sample.editor.filter, sample.editor.text, sample.data.sidebar.headline, sample.img2col.page.explanation
    before = [widget.font().pointSizeF() for widget in widgets]
    sample.preferences.choose("text_size", "larger")
    sample.preferences.choose("theme", "dark")
    sample.session.recheck()
    settle(sample)
    assert [widget.font().pointSizeF() for widget in widgets] == pytest.approx([1.3 * size for size in before])


def test_the_language_is_stored_for_the_next_start(window):
    next(each for _menu, each in window.commands.listed() if each.title == "Language: 简体中文").run()
    assert window.settings.get("language", "") == "zh_CN"


@pytest.mark.parametrize("text_size", ["", "larger"])
def test_the_window_fits_a_full_hd_screen_at_150_percent(sample, text_size):
    sample.preferences.choose("text_size", text_size)
    sample.learning.open("rounding")
    settle(sample)
    sample.resize(1280, 680)
    settle(sample)
    assert (sample.width(), sample.height()) == (1280, 680)
    assert sample.data.rule_box.isVisible()
    assert sample.finder.visibleRegion().boundingRect().width() >= sample.finder.sizeHint().width()


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_text_has_the_contrast_that_wcag_asks_for(theme):
    def luminance(colour):
        parts = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF())
        return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), parts, strict=False)) + 0.05

    for ink in (theme.text, theme.muted, theme.accent, theme.good, theme.bad, theme.warning):
        low, high = sorted(map(luminance, (ink, theme.surface)))
        assert high / low >= 4.5


def test_the_tree_has_the_first_focus_and_every_field_a_name(sample):
    assert sample.focusWidget() is sample.editor.tree
    sample.img2col.teach("Load3D")
    kinds = QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit
    panes = sample.toolbar, sample.editor, sample.img2col, sample.data.sidebar
    fields = [each for pane in panes for each in pane.findChildren(QWidget) if isinstance(each, kinds)]
    assert not [each for each in fields if not each.accessibleName() and not isinstance(each.parent(), kinds)]


def test_a_lesson_is_taken_from_the_keyboard_alone(window):
    for keys in ("F1", "Tab", "Tab", "Tab", "Return", "Alt+P", "Right"):
        press(window, keys)
    assert (window.learning.lesson.number, window.data.navigator.index) == (1, 1)
    for keys in ("Alt+C", "Return"):
        press(window, keys)
    QTest.keyClicks(QApplication.focusWidget(), "Add\r")
    settle(window)
    assert window.learning.is_solved
    press(window, "Alt+C")
    assert window.editor.text.hasFocus()


def test_the_task_and_a_small_img2col_are_in_sight_with_larger_text(window):
    window.preferences.choose("text_size", "larger")
    window.resize(1360, 728)
    window.learning.open("padding_register")
    settle(window)
    task, views = window.learning.card.task, window.img2col.page.views
    assert task.visibleRegion().boundingRect().height() >= task.heightForWidth(task.width())
    assert views.matrix.horizontalScrollBar().maximum() == views.image.verticalScrollBar().maximum() == 0
