import json
from unittest.mock import patch

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from ascend_gui.config.document import Edit
from ascend_gui.window.shell.app import settle
from tests.cli.test_convert import ACL
from tests.configs import rewrite, write_config
from tests.window.dialogs import answering, click_answer, click_link, picking, saving_as
from tests.window.driving import open_files, pixels, press, type_in_tree

X, Y, Z = ("inputs", 0), ("inputs", 1), ("outputs", 0)


@pytest.fixture
def config(tmp_path):
    x = np.zeros((4, 8), "f2")
    return write_config(tmp_path, "Mine", {"x": x, "y": x}, {"z": x}, {"big": 1, "eps": 0.5, "on": True})


@pytest.fixture
def editor(window, config):
    open_files(window, config)
    return window.editor


def value(window, *path):
    return window.session.document.value_at(path)


def shapes(window):
    return [list(spec.shape) for spec in window.session.checked.config.tensors]


def typing(text):
    QTest.keyClicks(QApplication.focusWidget(), text)


def test_values_stay_exact_and_both_views_follow(window, editor):
    type_in_tree(window, ("attrs", 0), 2, "18446744073709551615")
    type_in_tree(window, ("attrs", 1), 2, "1e-5")
    type_in_tree(window, X, 1, "half")
    type_in_tree(window, (*X, "format"), 2, "FRACTAL_Z")
    shown = json.loads(editor.text.toPlainText())
    assert [attr["value"] for attr in shown["attrs"]] == [2**64 - 1, 1e-5, True]
    assert (shown["inputs"][0]["dtype"], shown["inputs"][0]["format"]) == ("float16", "FRACTAL_Z")


def test_a_list_is_picked_from(window, editor):
    editor.tree.begin_editing((*X, "dtype"))
    choices = editor.tree.indexWidget(editor.tree.currentIndex())
    choices.showPopup()
    QTest.keyClick(choices.view(), Qt.Key.Key_Down)
    QTest.keyClick(choices.view(), Qt.Key.Key_Return)
    assert value(window, *X, "dtype") == "float32"


@pytest.mark.parametrize("text", ["8,2048", "8x2048", "[8, 2048]", "(8, 2048)", "８，2048"])
def test_a_shape_shows_its_size_as_it_is_typed(window, editor, text):
    editor.tree.begin_editing((*X, "shape"))
    (editing,) = editor.tree.delegate.editing.values()
    editing.line.insert(text)
    assert editing.hint.text() == "16,384 elements, 32,768 bytes"
    press(window, "Return")
    assert (value(window, *X, "shape"), editor.tree.delegate.editing) == ([8, 2048], {})


def test_text_that_cannot_be_used_stays_in_its_editor(window, editor):
    type_in_tree(window, X, 2, "8,,")
    (editing,) = editor.tree.delegate.editing.values()
    assert "is not a shape" in editing.hint.text()
    press(window, "Esc")
    assert not window.isWindowModified()


def test_the_keyboard_alone_edits_several_tensors(window, editor):
    for keys in ("Home", "Down", "Left", "Down", "Down", "Right", "Right", "Shift+Down", "Return"):
        press(window, keys)
    typing("32")
    press(window, "Return")
    assert shapes(window) == [[32], [32], [4, 8]]
    assert editor.apply_to_others.banner.message.text() == "z also has [4, 8]."
    press(window, "Ctrl+Return")
    assert (shapes(window), window.session.history.count()) == ([[32]] * 3, 2)
    press(window, "Ctrl+T")
    typing("int16")
    press(window, "Return")
    assert [str(spec.dtype) for spec in window.session.checked.config.tensors] == ["int16", "int16", "float16"]


def test_an_offer_to_carry_a_change_ends_with_the_next_edit(window, editor):
    type_in_tree(window, X, 2, "2,16")
    click_answer(window, editor.apply_to_others.banner, "Apply to")
    assert shapes(window) == [[2, 16]] * 3
    type_in_tree(window, X, 2, "32")
    press(window, "Ctrl+Z")
    assert not editor.apply_to_others.banner.isVisible()


@pytest.mark.parametrize("in_text", [False, True])
def test_a_fix_is_offered_to_the_tensors_that_had_the_same(window, config, tmp_path, in_text):
    np.zeros((8, 8), "f2").tofile(tmp_path / "x.bin")
    open_files(window, config)
    if in_text:
        press(window, "Ctrl+J")
    click_link(window, "Set shape to [8, 8]")
    assert window.editor.apply_to_others.banner.message.text() == "y, z also have [4, 8]."
    if in_text:
        click_answer(window, window.editor.apply_to_others.banner, "Apply to")
    else:
        press(window, "Ctrl+Return")
    assert shapes(window) == [[8, 8]] * 3


def test_a_row_follows_its_file_and_its_neighbours(window, editor, tmp_path):
    assert editor.tree.index_of(Y, 3).data() == "✓ y.bin"
    (tmp_path / "y.bin").unlink()
    type_in_tree(window, X, 0, "y")
    assert editor.tree.index_of(Y, 3).data() == "✗ y.bin"
    assert "used twice" in editor.tree.index_of(Y).data(Qt.ItemDataRole.ToolTipRole)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("Ctrl+D", lambda inputs: [each["name"] for each in inputs] == ["x", "x1", "y"]),
        ("Del", lambda inputs: [each["name"] for each in inputs] == ["y"]),
        ("Alt+Down", lambda inputs: [each["name"] for each in inputs] == ["y", "x"]),
        ("Ctrl+Shift+I", lambda inputs: (inputs[2]["name"], inputs[2]["shape"]) == ("x1", [4, 8])),
        (
            "Alt+1",
            lambda inputs: (
                inputs[0] == {"name": "x", "dtype": "float16", "shape": None, "param_type": "required", "data_value": 0}
            ),
        ),
        ("Alt+3", lambda inputs: (inputs[0]["shape"], inputs[0]["param_type"]) == (None, "optional")),
        ("Alt+4", lambda inputs: inputs[0][0]["name"] == "x"),
    ],
)
def test_each_action_is_one_undo_step(window, editor, config, keys, expected):
    editor.tree.go_to(X)
    press(window, keys)
    press(window, "Esc")
    assert expected(json.loads(window.session.document.text)["inputs"])
    press(window, "Ctrl+Z")
    assert window.session.document.text == editor.text.toPlainText() == config.read_text()


def test_a_scalar_and_a_list_turn_back(window, editor):
    editor.tree.go_to(X)
    for keys in ("Alt+1", "Alt+2", "Alt+4", "Alt+4"):
        press(window, keys)
    assert (value(window, *X, "shape"), value(window, *X, "data_file"), value(window, *X, "data_value")) == (
        [1],
        "x.bin",
        None,
    )


def test_an_operator_offers_the_attrs_that_it_reads(window, add_custom):
    rewrite(add_custom, '"repeatTimes"', '"other"')
    open_files(window, add_custom)
    with answering(window, picking("repeatTimes")):
        press(window, "Ctrl+Shift+A")
    assert window.session.checked.config.attrs[-1].name == "repeatTimes"


def test_the_filter_keeps_matches_and_their_headings(window, editor):
    press(window, "Ctrl+F")
    typing("eps")
    paths = X, ("inputs",), ("attrs",), ("attrs", 0), ("attrs", 1)
    indexes = [editor.tree.index_of(path) for path in paths]
    assert [editor.tree.isRowHidden(each.row(), each.parent()) for each in indexes] == [True, True, False, True, False]


def test_what_the_filter_hides_is_out_of_reach_of_the_keys(window, editor):
    before = window.session.document
    editor.tree.go_to((*X, "name"))
    editor.filter.setText("eps")
    editor.tree.setFocus()
    press(window, "Del")
    assert window.session.document == before

    editor.filter.setText("y.bin")
    press(window, "Ctrl+A")
    press(window, "Ctrl+L")
    typing("2,16")
    press(window, "Return")
    assert shapes(window) == [[4, 8], [2, 16], [4, 8]]


def test_enter_in_the_filter_goes_to_the_match_and_escape_back_to_all(window, editor):
    press(window, "Ctrl+F")
    typing("eps\r")
    typing("2")
    press(window, "Return")
    assert value(window, "attrs", 1) == {"name": "eps", "dtype": "float", "value": 2}
    press(window, "Ctrl+F")
    press(window, "Esc")
    assert (editor.filter.text(), window.focusWidget()) == ("", editor.tree)


def test_tab_goes_from_field_to_field(window, editor):
    editor.tree.begin_editing((*Y, "name"))
    for text in ("w", "int8", "64", "w.bin", "v"):
        typing(text)
        press(window, "Tab")
    press(window, "Esc")
    assert [value(window, *Y, key) for key in ("name", "dtype", "shape", "data_file")] == ["w", "int8", [64], "w.bin"]
    assert value(window, *Z, "name") == "v"
    editor.tree.begin_editing((*Z, "name"))
    press(window, "Backtab")
    assert editor.tree.current_field() == (*Y, "data_file")


def test_a_wrong_value_is_red_while_selected_and_a_stale_tree_is_grey(window, editor):
    def has_red():
        red, green, _blue = np.moveaxis(pixels(editor.tree.viewport()).astype(int), 2, 0)
        return (red - green > 130).any()

    assert not has_red()
    type_in_tree(window, ("attrs", 0), 2, "1234.5")
    assert has_red()
    window.session.edit(Edit(0, 1, ""), "Break")
    assert not has_red()


def test_the_text_is_searched_in_both_directions(window, editor, config):
    lines = [number for number, line in enumerate(config.read_text().splitlines()) if "float16" in line]
    press(window, "Ctrl+J")
    press(window, "Ctrl+F")
    typing("FLOAT16")
    visited = [editor.text.textCursor().blockNumber()]
    for keys in ("Return", "Return", "Return", "Shift+Return", "Shift+Return"):
        press(window, keys)
        visited.append(editor.text.textCursor().blockNumber())
    assert (visited, editor.search.matches.text()) == ([lines[each] for each in (0, 1, 2, 0, 2, 1)], "3 found")
    press(window, "Esc")
    typing("int16")
    assert (value(window, *Y, "dtype"), editor.search.matches.text()) == ("int16", "2 found")


def test_an_unsaved_config_does_not_name_its_temporary_folder(window, tmp_path):
    (tmp_path / "case.json").write_text(json.dumps([ACL[0] | {"op": "Add"}]))
    open_files(window, tmp_path / "case.json")
    window.running.run()
    settle(window)
    listed, refusal = window.editor.problems.toPlainText(), window.banner.message.text()
    assert " x0.bin does not exist" in listed and refusal
    assert window.session.document.path.parent.name not in listed + refusal


def test_a_sample_has_no_problem_while_it_is_a_lesson(window, tmp_path):
    window.files.open_sample("add_custom")
    assert window.session.checked.problems == []
    with saving_as(tmp_path / "mine.json"):
        window.files.save()
    assert window.session.checked.problems == []
    (tmp_path / "mine.lesson.json").unlink()
    window.session.recheck()
    assert "relative path" in window.editor.problems.toPlainText()


@pytest.mark.parametrize(("use_own", "expected"), [(True, [5, 6]), (False, [0, 1])])
def test_the_values_that_a_config_gives_are_used_unless_declined(window, tmp_path, use_own, expected):
    def answer(dialog):
        dialog.use_own.setChecked(use_own)
        dialog.pattern.setCurrentIndex(dialog.pattern.findData("counting"))
        dialog.accept()

    listed = {"dtype": "int8", "shape": [2], "data_file": "x.bin", "generate": {"values": [5, 6]}}
    open_files(window, write_config(tmp_path, "Mine", {"x": listed}, {}))
    with answering(window, answer):
        press(window, "Ctrl+Shift+G")
    assert list((tmp_path / "x.bin").read_bytes()) == expected


def test_typing_in_the_text_keeps_every_other_byte(window, config):
    text = config.read_text().replace('"Mine",', '"Mine", // 😀\xa0\u2029').replace("\n", "\r\n")
    config.write_bytes(text.encode("utf-16"))
    open_files(window, config)
    press(window, "Ctrl+J")
    assert window.editor.text.find("0.5")
    assert window.session.selection == ("attrs", 1, "value")
    typing("0.125")
    assert window.editor.tree.index_of(("attrs", 1), 2).data() == "0.125"
    press(window, "Return")
    press(window, "Ctrl+S")
    assert config.read_bytes() == text.replace("0.5", "0.125\r\n" + " " * 12).encode("utf-16")
    press(window, "Ctrl+Z")
    press(window, "Ctrl+Z")
    assert window.session.document.text == text
    assert '"value": 0.5\n' in window.editor.text.toPlainText()


def test_broken_text_opens_at_its_fault_and_is_mended_by_a_click(window, config):
    rewrite(config, "false,", "false，")
    open_files(window, config)
    cursor = window.editor.text.textCursor()
    assert (window.editor.text.isVisible(), cursor.blockNumber(), cursor.positionInBlock()) == (True, 3, 21)
    click_link(window, "Use plain punctuation")
    assert window.editor.tree.index_of(X).data() == "x"


def test_problems_are_those_of_check_and_lead_to_their_cell(window, config, cli):
    rewrite(config, '"float16"', '"<i>float16"')
    open_files(window, config)
    for problem in cli("check", config, "--json").json["problems"]:
        assert "Line {line} {message}".format(**problem) in window.editor.problems.toPlainText()
    press(window, "F8")
    assert "not a dtype" in window.editor.tree.currentIndex().data(Qt.ItemDataRole.ToolTipRole)
    press(window, "Ctrl+.")
    QTest.keyClick(window.editor.menu, Qt.Key.Key_Return)
    assert value(window, *X, "dtype") == "float16"


@pytest.mark.parametrize(
    "text", ["[]", "{}", '{"inputs": [1, [], [[{}]]], "attrs": 3, "a": {"b": {}}}', '{"params": {}}']
)
def test_every_command_takes_a_malformed_config(window, tmp_path, text):
    (tmp_path / "c.json").write_text(text)
    open_files(window, tmp_path / "c.json")
    entries = window.editor.entries
    for path in (("inputs", 0), ("inputs", 1), ("inputs", 2, 0, 0), ("a", "b"), ("attrs",)):
        for command in (*entries.adding_commands(), *entries.commands()):
            window.editor.tree.go_to(path)
            if command.id != "edit.browse" and command.enabled():
                command.run()
                press(window, "Esc")
                json.loads(window.session.document.text)
                window.session.history.undo()
    assert window.session.document.text == text


def test_the_folder_button_chooses_a_file(window, editor, tmp_path):
    editor.tree.begin_editing((*X, "data_file"))
    (editing,) = editor.tree.delegate.editing.values()
    with patch.object(QFileDialog, "getOpenFileName", return_value=(str(tmp_path / "y.bin"), "")):
        editing.line.actions()[0].trigger()
        settle(window)
    assert value(window, *X, "data_file") == (tmp_path / "y.bin").as_posix()


def test_after_a_change_of_shape_the_first_fix_does_not_undo_it(window, add_custom):
    open_files(window, add_custom)
    type_in_tree(window, ("inputs", 0), 2, "64")
    (problem,) = (each for each in window.editor.problems.listed if "needs 256" in each.message)
    assert problem.fixes[0].title == "Generate data…"
    assert "needs 256" not in window.data.sidebar.detail.text()  # it is said once


def test_run_with_no_kernel_offers_to_choose_one(window, add_custom):
    open_files(window, add_custom)
    type_in_tree(window, ("op_type",), 0, "Mine")
    press(window, "F5")
    assert window.banner.message.text().startswith("Mine is not a built-in operator. Choose")
    assert [each.text() for each in window.banner.buttons] == ["Choose a kernel…", "Dismiss"]
