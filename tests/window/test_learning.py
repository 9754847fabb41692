import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox, QToolButton

from ascend_gui.config.document import Edit
from ascend_gui.presenters.lessons import lessons
from ascend_gui.window.shell.app import settle
from ascend_gui.window.state import trust
from tests.window.dialogs import answering
from tests.window.driving import click, open_files, press, type_in_tree


@pytest.fixture
def questions(monkeypatch):
    """The trust questions that were asked. Each is refused."""
    asked = []
    monkeypatch.setattr(trust, "confirm", lambda parent, question: asked.append(question))
    return asked


def begin(window, name):
    window.learning.open(name)
    settle(window)


def link_in(widget, text):
    return next(each for each in widget.findChildren(QToolButton) if text in each.text() and each.isVisible())


@pytest.mark.parametrize("name", lessons())
def test_a_lesson_is_played_from_its_start_to_solved(window, questions, name):
    learning, links, lesson = window.learning, window.learning.card.links, lessons()[name]
    begin(window, name)
    pages = {"data": window.data, "steps": window.steps, "img2col": window.img2col}
    assert pages[lesson.tab].isVisible()
    assert window.session.outcome
    if lesson.file and not lesson.solution.values:  # the run has not taken the editor elsewhere
        editor = window.source.editor
        assert editor.hasFocus() and editor.file.path.match(lesson.file)
        assert editor.viewport().rect().contains(editor.cursorRect().center())
    assert not learning.is_solved
    click(window, links["learn.hint"])
    assert learning.card.said.endswith(lesson.hint)
    click(window, links["learn.solve"])
    assert learning.card.said == f"✓ Solved. {lesson.done}"
    assert links["learn.next"].isEnabled() == (lesson.number < len(lessons()))
    assert not questions
    assert window.settings.get_list("solved", str) == [name]


def test_an_image_that_is_resized_in_a_lesson_still_runs(window):
    begin(window, "padding_register")
    window.img2col.page.controls.fields["width"].setValue(5)
    settle(window)
    assert window.session.result


def test_the_check_follows_the_learners_own_edits(window):
    begin(window, "add_custom")
    type_in_tree(window, ("attrs", 0), 2, "31")
    assert not window.learning.is_solved
    type_in_tree(window, ("attrs", 0), 2, "32")
    assert window.learning.is_solved
    press(window, "Ctrl+Z")
    assert not window.learning.card.reply.isVisible()


def test_the_work_on_a_lesson_is_kept_without_a_question_and_is_not_run(window, start_window, questions):
    begin(window, "bug_echo")
    window.session.edit(Edit(0, 0, "// my notes\n"), "type")
    QTest.keyClicks(window.source.editor, "pass; ")
    with answering(window):
        press(window, "F5")
        press(window, "Ctrl+]")
    assert not window.isWindowModified()
    begin(later := start_window(), "bug_echo")

    def texts():
        return later.session.document.text[:5], later.source.editor.toPlainText()[:5]

    assert (texts(), later.session.outcome) == (("// my", "pass;"), None)
    later.commands.perform("learn.again")
    settle(later)
    assert (texts(), bool(later.session.result), questions) == (("{\n   ", '"""z '), True, [])


@pytest.mark.parametrize("reason", ["a full disk", "code from outside"])
def test_work_that_cannot_be_kept_is_asked_about(window, reason):
    begin(window, "bug_echo")
    window.session.edit(Edit(0, 0, "// my notes\n"), "type")
    if reason == "a full disk":
        window.settings.update(theme="")  # which makes the folder
        (window.settings.folder / "lessons").touch()
    else:
        window.source.path.write_text("print()\n", encoding="utf-8")
    with answering(window, QMessageBox.StandardButton.Cancel):
        window.learning.open("masks")
    assert window.session.document.text.startswith("// my notes")


def test_a_new_project_has_the_users_name_and_passes(window):
    def name_it(dialog):
        dialog.setTextValue("SinhCustom")
        dialog.accept()

    with answering(window, name_it):
        press(window, "F1")
        click(window, link_in(window.learning.start_page, "New project"))
    names = [window.session.document.path.name, *(path.name for path in window.session.sources.paths)]
    assert names == ["sinh_custom.json", "sinh_custom.cpp", "sinh_custom.cpp", "sinh_custom_tiling.h"]
    assert (window.session.checked.config.op_type, window.data.sidebar.headline.text()) == ("SinhCustom", "✓ Pass")


def test_the_img2col_lesson_is_solved_with_the_previews_controls(window):
    begin(window, "img2col")
    for side in ("left", "right", "top", "bottom"):
        assert not window.learning.is_solved
        window.img2col.page.controls.fields[side].setValue(1)
        settle(window)
    assert window.learning.is_solved


@pytest.mark.parametrize("is_typed", [True, False])
def test_a_changed_kernel_is_asked_about_unless_it_was_typed_in_the_window(window, questions, is_typed):
    begin(window, "bug_echo")
    editor = window.source.editor
    if is_typed:
        QTest.keyClicks(editor, "pass; ")
    else:
        editor.file.path.write_text("print()\n", encoding="utf-8")
    window.running.run()
    assert len(questions) == (0 if is_typed else 1)
    assert editor.file.path.read_text(encoding="utf-8").startswith("pass; ") == is_typed
    assert window.isWindowModified() == is_typed  # the scratch folder is not a safe place


def test_a_diagnosis_leads_to_its_lesson(window, add_custom):
    open_files(window, add_custom)
    click(window, link_in(window.data.sidebar, "calCount"))
    assert window.learning.lesson.name == "add_custom"


def test_the_start_page_offers_recent_files_and_lessons(window, add_custom):
    page = window.learning.start_page
    assert page.widget() is None
    open_files(window, add_custom)
    press(window, "F1")
    click(window, link_in(page, "Rounding in Cast"))
    assert window.learning.card.isVisible()
    press(window, "F1")
    click(window, link_in(page, add_custom.name))
    assert window.session.document.path == add_custom
    assert window.data.isVisible()
    assert not window.learning.card.isVisible()


@pytest.mark.parametrize("command", ["view.img2col", "view.conv2d"])
def test_a_teaching_config_runs_whatever_its_size(window, command):
    window.commands.actions[command].trigger()
    for _size in range(2):
        settle(window)
        checked = window.session.checked
        assert not checked.errors
        assert window.session.result
        assert checked.workspace.open(checked.config.inputs[0]).raw().ravel()[:3].tolist() == [1, 2, 3]
        window.img2col.page.controls.fields["width"].setValue(5)


def test_a_verdict_does_not_outlive_its_kernel(window, qtbot):
    window.learning.open("bug_echo")
    settle(window)
    window.learning.solve()
    settle(window)
    data_cell = window.editor.tree.index_of(("outputs", 0), 3)
    assert data_cell.data().startswith("✓")
    window.settings.update(run_on_save=False)
    window.source.editor.insertPlainText("# changed")
    window.session.sources.save()
    qtbot.waitUntil(lambda: window.data.sidebar.headline.text() == "No verdict")
    assert not data_cell.data().startswith("✓")


def test_the_kernel_is_indented_as_python_wants(window):
    begin(window, "bug_echo")
    kernel = window.source.editor
    assert kernel.find("asc.adds(z_local, x_local, 1, tile)")
    QTest.keyClick(kernel, Qt.Key.Key_End)
    QTest.keyClicks(kernel, "\rif start:\r\tpass")
    assert "tile)\n        if start:\n            pass\n" in kernel.toPlainText()


def test_the_lost_tail_is_solved_in_the_tree_as_its_hint_says(window):
    begin(window, "lost_tail")
    type_in_tree(window, ("op_type",), 0, "DataCopyPad")
    type_in_tree(window, ("attrs", 0), 0, "blockLen")
    type_in_tree(window, ("attrs", 0), 2, "216")
    assert window.learning.is_solved


def test_an_equal_pair_shows_its_values_and_the_cursor_leaves_an_element_that_passes(window):
    begin(window, "add_custom")
    assert (window.data.modes.checkedButton().text(), window.data.navigator.index) == ("Error", 3)
    type_in_tree(window, ("attrs", 0), 2, "20")
    assert window.data.navigator.index == 20
    type_in_tree(window, ("attrs", 0), 2, "32")
    assert window.data.modes.checkedButton().text() == "Actual"
