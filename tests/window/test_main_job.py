import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from ascend_gui.errors import UserError
from ascend_gui.window.shell.app import open_window
from ascend_gui.window.widgets.basics import later
from tests.configs import rewrite
from tests.window.driving import click_command, failing_pixels, open_files, press, shaded_pixels, type_in_tree

CAL_COUNT = ("attrs", 8)


def test_edit_run_see_save(window, add_custom, tmp_path):
    before = add_custom.read_bytes()
    open_files(window, add_custom)
    assert "29 of 32" in window.data.sidebar.detail.text()
    assert shaded_pixels(window.data.heatmap) > 10_000

    type_in_tree(window, CAL_COUNT, 2, "32")
    assert window.isWindowModified()
    assert not (tmp_path / "debug_workspace").exists()
    click_command(window, "run.run")
    assert "Pass" in window.data.sidebar.headline.text()
    assert len(failing_pixels(window.data.heatmap)) == 0
    assert (tmp_path / "debug_workspace/AddCustom/emulator/output/z.bin").read_bytes() == (
        tmp_path / "z.bin"
    ).read_bytes()

    press(window, "Ctrl+S")
    assert add_custom.read_bytes() == before.replace(b'"value": 3', b'"value": 32')
    assert not window.isWindowModified()


def test_undo_and_redo(window, add_custom):
    open_files(window, add_custom)
    type_in_tree(window, CAL_COUNT, 2, "30")
    press(window, "Ctrl+Z")
    assert window.session.document.text == add_custom.read_text()
    press(window, "Ctrl+Y")
    assert "2 of 32" in window.data.sidebar.detail.text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"gen_data": false,', '"gen_data": false', "Expected a comma"),
        ('"x.bin"', '"gone.bin"', "gone.bin does not exist"),
        ('"x.bin"', '"config.json"', "but int32 [32] needs 128"),
        ('"AddCustom"', '"Mystery"', "not a built-in operator"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(window, add_custom, old, new, message):
    rewrite(add_custom, old, new)
    open_files(window, add_custom)
    click_command(window, "run.run")
    assert window.banner.isVisible()
    assert message in window.banner.message.text()
    assert window.session.document.text == add_custom.read_text()


def test_closing_asks_before_edits_are_lost(window, add_custom):
    open_files(window, add_custom)
    type_in_tree(window, CAL_COUNT, 2, "32")
    later(QApplication.instance(), lambda: QApplication.activeModalWidget().button(QMessageBox.Cancel).click())
    assert not window.close()
    assert window.isWindowModified()


def test_commands_have_their_own_ids_and_keys(window):
    names = [name for command in window.commands.commands for name in (command.id, *command.keys)]
    assert len(names) == len(set(names))


def test_a_config_on_the_command_line_is_opened_as_one(add_custom):
    add_custom.write_bytes(b"\0")
    with pytest.raises(UserError, match="binary data"):
        open_window(add_custom, screenshot=add_custom.with_suffix(".png"))


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_the_real_program_starts_and_ends_cleanly(tmp_path):
    command = ["xvfb-run", "--auto-servernum", sys.executable, "-m", "ascend_gui", "--screenshot", "window.png"]
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb"}
    ended = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert (tmp_path / "window.png").read_bytes().startswith(b"\x89PNG")
