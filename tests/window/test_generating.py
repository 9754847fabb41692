import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox, QMessageBox

from tests.cli.test_generate import entry
from tests.cli.test_keeping_data import scripted, writing
from tests.config.test_as_people_write import GBK
from tests.configs import rewrite, write_config
from tests.window.dialogs import answering, click_link
from tests.window.driving import open_files, press, type_in_tree


def enter(dialog):
    QTest.keyClick(dialog, Qt.Key.Key_Return)


@pytest.mark.parametrize(("ticks", "clicks"), [(False, False), (True, False), (True, True)])
def test_only_a_tick_and_a_click_replace_an_input(window, tmp_path, ticks, clicks):
    def answer(dialog):
        if ticks:
            dialog.inputs.item(0).setCheckState(Qt.CheckState.Checked)
        dialog.buttons.button(QDialogButtonBox.Ok).click() if clicks else enter(dialog)

    open_files(window, write_config(tmp_path, "Mine", {"x": np.ones(8, "f4")}, {}))
    with answering(window, answer):
        press(window, "Ctrl+Shift+G")
    assert (np.fromfile("x.bin", "f4") == 1).all() != clicks


def test_enter_makes_stale_inputs_again(window, cli, tmp_path):
    config = write_config(tmp_path, "Mine", {"x": entry("x.bin"), "own": np.ones(8, "i2")}, {})
    cli("generate", config)
    rewrite(config, "float32", "int32")
    open_files(window, config)
    with answering(window, enter):
        press(window, "Ctrl+Shift+G")
    assert abs(np.fromfile("x.bin", "i4")).max() <= 100 and (np.fromfile("own.bin", "i2") == 1).all()


def test_a_saved_golden_is_not_judged_as_another_dtype(window, cli, tmp_path):
    config = write_config(tmp_path, "Add", {"x": entry("x.bin"), "y": entry("y.bin")}, {"z": entry("z.bin")})
    for dtype in ("float32", "int32"):
        config.write_text(config.read_text().replace("float32", dtype))
        assert (cli("generate", config).status, cli("run", config).status) == (0, 2)
        open_files(window, config)
        with answering(window, QMessageBox.Yes):
            click_link(window, "Save the result as golden")
        assert cli("run", config).status == 0


def test_a_trusted_script_still_asks_before_it_replaces_data_beside_the_config(window, tmp_path):
    open_files(window, scripted(tmp_path, writing("x.bin", "y.bin")))
    with answering(window, QMessageBox.Yes):
        press(window, "Ctrl+Shift+G")
    (tmp_path / "y.bin").write_bytes(b"o" * 256)
    with answering(window, QMessageBox.Cancel):
        press(window, "Ctrl+Shift+G")
    assert (tmp_path / "y.bin").read_bytes() == b"o" * 256


def test_a_gbk_comment_survives_the_tree_the_text_and_undo(window, tmp_path):
    config = write_config(tmp_path, "Mine", {}, {}, {"first": 111, "second": 222})
    config.write_bytes(content := config.read_bytes().replace(b'"Mine",', b'"Mine", // ' + GBK))
    open_files(window, config)
    type_in_tree(window, ("attrs", 0), 2, "333")
    press(window, "Ctrl+J")
    text = window.editor.text
    for old, new in (("222", "444"), ("Mine", "Ours")):
        text.moveCursor(text.textCursor().MoveOperation.Start)
        assert text.find(old)
        QTest.keyClicks(text, new)
    press(window, "Ctrl+S")
    assert config.read_bytes() == content.replace(b"111", b"333").replace(b"222", b"444").replace(b"Mine", b"Ours")
    window.session.history.setIndex(0)
    press(window, "Ctrl+S")
    assert config.read_bytes() == content
