from pathlib import Path

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from ascend_gui.presenters.source_lines import faulty_line
from ascend_gui.window.shell.app import settle
from ascend_gui.window.source.editor import LineMark
from ascend_gui.window.widgets.highlighting import CPP, JSON, PYTHON, Highlighter
from ascend_gui.window.widgets.theme import LIGHT
from tests.configs import rewrite
from tests.kernels import SCALED_SUM, write_kernel_case
from tests.window.dialogs import answering, click_answer
from tests.window.driving import click, click_command, open_files, press

Button = QMessageBox.StandardButton


def line_of(words):
    return next(number for number, line in enumerate(SCALED_SUM.splitlines(), 1) if words in line)


def point_on(editor, line):
    editor.reveal(line)
    return editor.cursorRect(QTextCursor(editor.document().findBlockByNumber(line - 1))).center() + QPoint(3, 0)


@pytest.fixture
def kernel(window, tmp_path):
    open_files(window, write_kernel_case(tmp_path))
    window.running.bar.use_file(file := tmp_path / "mine.py")
    window.session.trusted.add(file)
    window.show_tab("kernel")
    return file


def test_the_source_follows_the_steps_and_a_click_goes_to_a_lines_instructions(window, kernel):
    click_command(window, "run.run")
    editor, line = window.source.editor, line_of("asc.muls")
    click(window, editor.viewport(), point_on(editor, line))
    assert not window.steps.isVisible()  # a click in the text may be for typing
    click(window, editor.numbers, point_on(editor, line))
    player = window.steps.page.player
    first = player.step
    assert (player.run.trace[first].name, editor.marks) == ("Muls", [LineMark(line, "accent")])
    click(window, editor.viewport(), point_on(editor, line))
    assert (player.run.trace[player.step].name, player.step > first) == ("Muls", True)
    press(window, "F9")
    assert editor.marks == [LineMark(line_of("asc.add"), "accent")]


def test_a_fault_is_marked_in_the_source_and_linked_from_the_output(window, kernel):
    rewrite(kernel, "total // asc.get_block_num()", "print('before') or 1 / 0")
    click_command(window, "run.run")
    editor, line = window.source.editor, line_of("share = ")
    assert [mark[:2] for mark in editor.marks] == [(line, "bad")]
    assert window.output.isVisible() and not window.banner.isVisible()
    assert window.output.toPlainText().startswith(f"before\nmine.py:{line}: ZeroDivisionError")
    window.output.verticalScrollBar().setValue(0)
    link = window.output.cursorRect(QTextCursor(window.output.document().findBlockByNumber(1))).center()
    click(window, window.output.viewport(), link + QPoint(20, 0))
    assert editor.textCursor().blockNumber() + 1 == line


def test_a_file_in_gbk_is_read_as_such_when_asked_and_keeps_its_bytes(window, kernel):
    kernel.write_bytes(before := "# 搬入数据\n".encode("gbk") + kernel.read_bytes())
    window.source.timer.timeout.emit()
    click(window, window.source.as_gbk)
    editor = window.source.editor
    assert editor.toPlainText().startswith("# 搬入数据\n") and not window.source.notice.isVisible()
    editor.moveCursor(QTextCursor.MoveOperation.End)
    editor.insertPlainText("# 搬出")
    window.session.sources.save()
    assert kernel.read_bytes() == before + "# 搬出".encode("gbk")


@pytest.mark.parametrize("saved_in", ["window", "another editor"])
def test_a_save_runs_the_kernel_again(window, kernel, qtbot, saved_in):
    click_command(window, "run.run")
    assert "Pass" in window.data.sidebar.headline.text()
    if saved_in == "window":
        window.source.editor.find("asc.add")
        window.source.editor.insertPlainText("asc.sub")
        assert window.isWindowModified() and window.source.title == "mine.py ●"
        press(window, "Ctrl+S")
    else:
        rewrite(kernel, "asc.add", "asc.sub")
    qtbot.waitUntil(lambda: "Mismatch" in window.data.sidebar.headline.text(), timeout=30_000)
    assert "asc.sub" in window.source.editor.toPlainText() and not window.isWindowModified()


@pytest.mark.parametrize("reason", ["never run", "not trusted", "switched off"])
def test_a_save_runs_nothing_that_the_user_did_not_ask_for(window, kernel, reason):
    if reason != "never run":
        click_command(window, "run.run")
    if reason == "not trusted":
        window.session.trusted.clear()
    window.settings.update(run_on_save=reason != "switched off")
    rewrite(kernel, "asc.add", "open(__file__ + '.ran', 'w'); asc.add")
    for _poll in range(3):
        window.running.rerun.poll()
    settle(window)
    assert not kernel.with_suffix(".py.ran").exists()


@pytest.mark.parametrize(
    "content",
    [
        "# 加法\r\npass\r\n".encode("gbk"),
        "\ufeff# 加法\u00a0\u2029\u2028 😀\npass".encode(),
        "# 加法\r\n\tpass\r\n".encode("utf-16"),
    ],
)
def test_a_save_changes_only_what_was_typed(window, kernel, content):
    kernel.write_bytes(content)
    window.session.sources.reload_outdated()
    editor = window.source.editor
    editor.selectAll()
    editor.cut()
    editor.undo()
    editor.moveCursor(QTextCursor.MoveOperation.End)
    QTest.keyClicks(editor, "x")
    assert window.files.save()
    assert kernel.read_bytes() == content + ("x".encode("utf-16-le") if content.startswith(b"\xff") else b"x")


def test_neither_unsaved_edits_nor_another_editors_changes_are_lost_unasked(window, kernel):
    window.source.editor.insertPlainText("# mine\n")
    kernel.write_text("# theirs\n")
    window.session.sources.reload_outdated()
    with answering(window, Button.Cancel):
        assert not window.close()
    with answering(window, Button.Cancel):
        window.running.run()
    assert kernel.read_text() == "# theirs\n"
    with answering(window, Button.Yes):
        assert window.files.save()
    assert kernel.read_text().startswith("# mine\n")


@pytest.mark.parametrize("changed_since", [False, True])
def test_unsaved_edits_to_a_source_survive_a_crash(window, start_window, kernel, changed_since):
    window.source.editor.insertPlainText("# mine\n")
    window.recovery.keep()
    window.recovery.timer.stop()
    window.recovery.lock.unlock()  # as if its process had died
    if changed_since:
        kernel.write_text("# theirs\n")
    again = start_window()
    click_answer(again, again.recovery.banner, "Restore them")
    assert again.source.editor.toPlainText() == f"# mine\n{SCALED_SUM}" and again.session.history.isClean()
    with answering(again, *[Button.Yes] * changed_since):
        assert again.files.save()
    assert kernel.read_text().startswith("# mine")


def test_ctrl_f_searches_the_source_while_that_is_in_front(window, kernel):
    press(window, "Ctrl+F")
    QTest.keyClicks(window.focusWidget(), "asc.muls")
    assert window.source.editor.textCursor().blockNumber() + 1 == line_of("asc.muls")


def test_a_message_names_the_right_one_of_two_files_of_one_name():
    kernel, host = files = [Path("/my op/op_kernel/add.cpp"), Path("/my op/op_host/add.cpp")]
    assert faulty_line("Add on core 0 (add.cpp:7): no", files) == (str(kernel), 7)
    assert faulty_line("The build failed. /my op/op_host/add.cpp:9: no", files) == (
        str(host),
        9,
    )
    assert faulty_line("/usr/include/add.cpp:3, my_add.cpp:4", files) is None


@pytest.mark.parametrize(
    ("language", "text", "tones"),
    [
        (
            CPP,
            "int a; /* b\nc */ Add<half>(1); // /*\nd",
            {"int": "keyword", "c ": "muted", "Add": "accent", "\nd": ""},
        ),
        (PYTHON, "a = '''b\n\"\"\" c\n''' + f(1)", {"c": "good", "f": "accent", "1": "warning"}),
        (JSON, '{"😀": "b", /* c\n d */ "e": 1}', {'"b': "good", "d": "muted", '"e': "accent", "1": "warning"}),
    ],
)
def test_colours_carry_over_lines(window, language, text, tones):
    document = window.output.document().clone(window)
    document.setPlainText(text)
    Highlighter(document, language).rehighlight()
    for words, tone in tones.items():
        at = len(text[: text.index(words)].encode("utf-16-le")) // 2 + words.startswith("\n")
        block = document.findBlock(at)
        spans = (each for each in block.layout().formats() if 0 <= at - block.position() - each.start < each.length)
        assert next((each.format.foreground().color().name() for each in spans), None) == getattr(LIGHT, tone, None)


@pytest.mark.parametrize("is_typed_in", [False, True])
def test_a_run_that_stops_shows_its_line_unless_the_user_is_typing(window, kernel, is_typed_in):
    rewrite(kernel, "from ascend_gui", "\n" * 200 + "from ascend_gui")
    rewrite(kernel, "total // asc.get_block_num()", "1 / 0")
    window.source.timer.timeout.emit()
    editor = window.source.editor
    editor.go_to(1)
    window.running.run()
    editor.restyle()
    if is_typed_in:
        QTest.keyClicks(editor, "#")
    settle(window)
    assert (editor.verticalScrollBar().value() < 5) == is_typed_in
