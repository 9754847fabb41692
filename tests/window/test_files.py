import json
import shlex
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from ascend_gui.window.shell.app import settle
from tests.cli.test_convert import PARAM
from tests.cli.test_generate import SCRIPT
from tests.configs import rewrite, write_config
from tests.window.dialogs import answering, click_answer, click_link, picking, refocus, saving_as
from tests.window.driving import click_command, open_files, press, type_in_tree

CAL_COUNT = ("attrs", 8)
YES, CANCEL, DISCARD = QMessageBox.Yes, QMessageBox.Cancel, QMessageBox.Discard


def trigger(window, name):
    window.commands.actions[name].trigger()
    settle(window)


def test_the_sample_is_saved_where_the_user_says_with_its_data(window, tmp_path, cli):
    window.files.open_sample("add_custom")
    settle(window)
    scratch = window.session.document.path.parent
    (tmp_path / "x.bin").write_bytes(b"mine")
    type_in_tree(window, ("attrs", 0), 2, "32")
    with saving_as(tmp_path / "kept.json"):
        press(window, "Ctrl+S")
    assert window.close() and not scratch.exists()
    assert (cli("run", "kept.json", "--json").json["passed"], (tmp_path / "x.bin").read_bytes()) == (True, b"mine")


def test_the_sample_keeps_its_data_when_it_is_saved_half_typed(window, tmp_path):
    window.files.open_sample("add_custom")
    window.editor.text.insertPlainText("x")
    with saving_as(tmp_path / "kept.json"):
        assert window.files.save()
    assert sorted(file.name for file in tmp_path.iterdir()) == [
        "kept.json",
        "kept.lesson.json",
        "x.bin",
        "y.bin",
        "z.bin",
    ]


def test_a_config_saved_elsewhere_still_finds_its_data(window, add_custom, tmp_path, cli):
    open_files(window, add_custom)
    with saving_as(tmp_path / "nowhere/c.json"):
        press(window, "Ctrl+Shift+S")
    assert ("Cannot write" in window.banner.message.text(), window.session.document.text) == (
        True,
        add_custom.read_text(),
    )
    (tmp_path / "nowhere").mkdir()
    with saving_as(tmp_path / "nowhere/c.json"):
        press(window, "Ctrl+Shift+S")
    assert (cli("check", "nowhere/c.json").status, window.isWindowModified()) == (0, False)


def test_a_new_config_runs_at_once_and_can_become_its_own_golden(window, tmp_path):
    with answering(window, picking("Add")):
        press(window, "Ctrl+N")
    assert window.session.result and not window.session.verdicts
    with answering(window, YES):
        trigger(window, "data.golden")
    workspace = window.session.checked.workspace
    x, y, z = (workspace.open(spec).raw() for spec in workspace.config.tensors)
    assert (x + y == z).all() and x.any()


def test_a_template_is_chosen_from_and_never_replaced(window, tmp_path):
    (source := tmp_path / "Pick_param.json").write_text(json.dumps(PARAM))
    with answering(window, picking("int8")):
        open_files(window, source)
    assert window.session.document.value_at(("outputs", 0, "dtype")) == "int8"
    with saving_as(source):
        press(window, "Ctrl+S")
    assert ("never replaced" in window.banner.message.text(), json.loads(source.read_text())) == (True, PARAM)


def test_opening_asks_before_edits_are_lost(window, add_custom):
    open_files(window, add_custom)
    type_in_tree(window, CAL_COUNT, 2, "32")
    with answering(window, CANCEL):
        open_files(window, add_custom)
    assert window.isWindowModified()
    with answering(window, QMessageBox.Save):
        open_files(window, add_custom)
    assert window.session.document.value_at((*CAL_COUNT, "value")) == 32


def test_a_change_on_disk_is_loaded_but_never_over_edits(window, add_custom):
    open_files(window, add_custom)
    rewrite(add_custom, '"value": 3', '"value": 30')
    window.disk_watch.poll()
    assert (window.session.document.text, window.isWindowModified()) == (add_custom.read_text(), False)
    settle(window)
    assert window.disk_watch.banner.isVisible()

    type_in_tree(window, CAL_COUNT, 2, "32")
    assert not window.disk_watch.banner.isVisible()
    mine = window.session.document.text
    rewrite(add_custom, '"value": 30', '"value": 7')
    window.disk_watch.poll()
    with answering(window, CANCEL):
        press(window, "Ctrl+S")
    assert (window.session.document.text, '"value": 7' in add_custom.read_text()) == (mine, True)
    click_answer(window, window.disk_watch.banner, "Load it from disk")
    assert window.session.document.text == add_custom.read_text()
    press(window, "Ctrl+Z")
    assert window.session.document.text == mine


def test_a_deleted_config_counts_as_unsaved_and_a_data_file_may_arrive(window, add_custom, tmp_path):
    (tmp_path / "x.bin").rename(tmp_path / "away")
    open_files(window, add_custom)
    window.disk_watch.poll()
    (tmp_path / "away").rename(tmp_path / "x.bin")
    add_custom.unlink()
    window.disk_watch.poll()
    assert (window.session.checked.errors, window.isWindowModified()) == ([], True)


def test_edits_survive_a_crash(start_window, add_custom, qtbot):
    first = start_window()
    open_files(first, add_custom)
    type_in_tree(first, CAL_COUNT, 2, "32")
    qtbot.waitUntil(first.recovery.draft.exists)
    assert not start_window().recovery.banner.isVisible()  # its owner still runs
    first.recovery.lock.unlock()
    second = start_window()
    click_answer(second, second.recovery.banner, "Restore them")
    assert (second.session.document, second.isWindowModified()) == (first.session.document, True)
    with answering(second, DISCARD):
        second.close()
    assert list(first.recovery.draft.parent.iterdir()) == []


def test_recent_files_and_the_layout_are_remembered(start_window, add_custom):
    first = start_window()
    open_files(first, add_custom)
    first.resize(1300, 700)
    first.columns.moveSplitter(350, 1)
    sizes = first.columns.sizes()
    first.close()
    second = start_window()
    recent = second.commands.menus["file.recent"]
    recent.aboutToShow.emit()
    recent.actions()[0].trigger()
    settle(second)
    assert (second.session.document.path, second.size(), second.columns.sizes()) == (add_custom, first.size(), sizes)


def test_damaged_settings_are_no_obstacle(start_window):
    file = start_window().settings.folder / "settings.json"
    file.parent.mkdir(exist_ok=True)
    for text in ("{", '{"size": [1e99, "a"], "recent": 3, "columns": [-1, 0, 99999999999], "later": 1}'):
        file.write_text(text)
        assert start_window().close()
    assert json.loads(file.read_text())["later"] == 1


def test_a_dropped_file_is_opened(window, add_custom):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(add_custom))])
    window.dropEvent(QDropEvent(QPointF(9, 9), Qt.CopyAction, dropped, Qt.LeftButton, Qt.NoModifier))
    settle(window)
    trigger(window, "file.copy_command")
    assert str(add_custom) in shlex.split(QApplication.clipboard().text())


def test_missing_data_is_generated_or_found_from_its_problem(window, add_custom, tmp_path):
    (tmp_path / "far").mkdir()
    (tmp_path / "x.bin").rename(tmp_path / "far/x.bin")
    y = (tmp_path / "y.bin").read_bytes()
    open_files(window, add_custom)
    with patch.object(QFileDialog, "getExistingDirectory", return_value=str(tmp_path / "far")):
        click_link(window, "Point all")
    assert window.session.checked.config.inputs[0].data_file == (tmp_path / "far/x.bin").as_posix()
    press(window, "Ctrl+Z")

    def count(dialog):
        dialog.pattern.setCurrentText("Counting")
        dialog.accept()

    with answering(window, count):
        click_link(window, "Generate data")
    assert (np.fromfile("x.bin", "i4").tolist(), (tmp_path / "y.bin").read_bytes()) == (list(range(32)), y)
    assert window.session.checked.errors == []


def test_a_script_runs_only_once_it_is_allowed(window, tmp_path):
    config = write_config(tmp_path, "Mine", {"x": {"dtype": "int32", "shape": [8], "data_file": "x.bin"}}, {})
    rewrite(config, '"",\n    "gen_data": false', '"gen.py",\n    "gen_data": true')
    (tmp_path / "gen.py").write_text(SCRIPT)
    open_files(window, config)
    with answering(window, CANCEL):
        click_command(window, "data.generate")
    assert not (tmp_path / "debug_workspace").exists()
    with answering(window, YES):
        click_command(window, "data.generate")
    assert (window.generating.output.log.toPlainText(), window.session.checked.problems) == ("making Mine\n", [])
    (tmp_path / "debug_workspace/Mine/data/x.bin").unlink()
    refocus(window)
    with answering(window):
        click_command(window, "data.generate")
    assert (tmp_path / "debug_workspace/Mine/data/x.bin").exists()


def test_the_img2col_tab_shows_only_where_it_applies(window, add_custom):
    tabs = window.views.tabs
    trigger(window, "view.img2col")
    assert (window.img2col.isVisible(), window.data.sidebar.isVisible()) == (True, False)
    open_files(window, add_custom)
    assert (tabs.isTabVisible(tabs.indexOf(window.img2col)), window.data.sidebar.isVisible()) == (False, True)


def test_a_saved_template_does_not_adopt_the_golden_of_another_config(window, add_custom, tmp_path):
    (tmp_path / "op_param.json").write_text(json.dumps(PARAM))
    with answering(window, picking("")):
        open_files(window, tmp_path / "op_param.json")
    names = [spec.data_file for spec in window.session.checked.config.tensors]
    for name in names:
        (tmp_path / name).write_bytes(b"theirs")
    with saving_as(tmp_path / "new.json"):
        press(window, "Ctrl+S")
    press(window, "Ctrl+Z")
    assert [spec.data_file for spec in window.session.checked.config.tensors] == [
        name.replace(".bin", "_2.bin") for name in names
    ]


def test_a_missing_golden_can_be_made_from_the_result(window, add_custom, tmp_path):
    (tmp_path / "z.bin").unlink()
    open_files(window, add_custom)
    with answering(window, YES):
        click_link(window, "Save the result as golden")
    assert np.fromfile(tmp_path / "z.bin", "i4")[:4].tolist() == [101, 202, 303, 0]


def test_a_missing_file_of_an_unsaved_config_is_named_without_its_temporary_folder(window):
    window.files.open_sample("add_custom")
    window.session.document.path.with_name("x.bin").unlink()
    window.session.recheck()
    window.session.select(("inputs", 0))
    settle(window)
    assert " x.bin does not exist. Check the path, or generate the data." in window.editor.problems.toPlainText()
    assert window.data.sidebar.detail.text() == "The config has an error. Press F8 to go to it."


def test_the_status_of_one_config_does_not_stay_for_the_next(window, add_custom, tmp_path):
    open_files(window, add_custom)
    window.session.said.emit("Wrote z.bin")
    (tmp_path / "empty.json").write_text("{}")
    open_files(window, tmp_path / "empty.json")
    assert window.statusBar().currentMessage() == ""


def test_a_name_without_a_suffix_gets_one_and_replaces_nothing_unasked(window, add_custom, tmp_path):
    open_files(window, add_custom)
    (tmp_path / "taken.json").write_text("{}")
    with saving_as(tmp_path / "taken"), answering(window, CANCEL):
        press(window, "Ctrl+Shift+S")
    with saving_as(tmp_path / "free"):
        press(window, "Ctrl+Shift+S")
    assert [(tmp_path / name).read_text() for name in ("taken.json", "free.json")] == ["{}", add_custom.read_text()]
