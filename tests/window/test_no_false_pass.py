"""A green card means that what the user meant was compared, and that no other result fails."""

import os
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.window.shell.app import settle
from tests.configs import rewrite, write_config
from tests.kernels import write_kernel_case
from tests.window.driving import click, click_command, open_files, open_pair, press, verdict_text, with_faults

X = np.arange(1, 33, dtype=np.int32)


@pytest.fixture
def config(tmp_path):
    """The built-in Add passes it."""
    return write_config(tmp_path, "AddCustom", {"x": X, "y": X}, {"z": 2 * X})


def leave_result(folder, backend, values, name="z"):
    file = folder / "debug_workspace/AddCustom" / backend / "output" / f"{name}.bin"
    file.parent.mkdir(parents=True, exist_ok=True)
    values.tofile(file)
    return file


def card(window):
    window.data.inspector.poll()
    settle(window)
    sidebar = window.data.sidebar
    assert (sidebar.verdict.property("tone") == "good") == (sidebar.headline.text() == "✓ Pass")
    return verdict_text(window, ": ")


def use_kernel(window, folder):
    window.running.bar.use_file(folder / "mine.py")
    window.session.trusted.add(folder / "mine.py")


def test_an_edit_leaves_a_device_result_on_show(window, config, tmp_path):
    leave_result(tmp_path, "npu", X)
    open_files(window, config)
    window.editor.switch()
    press(window, "Space")
    assert window.isWindowModified()
    assert card(window).startswith("✗ Mismatch: npu")


def test_nothing_takes_the_place_of_a_result_that_is_gone(window, config, tmp_path):
    file = leave_result(tmp_path, "npu", X)
    open_files(window, config)
    file.unlink()
    assert card(window).startswith("No verdict")
    leave_result(tmp_path, "npu", 2 * X)
    assert card(window).startswith("✓ Pass: npu")


def test_a_built_in_operator_gives_no_green_pass(window, config, tmp_path, monkeypatch):
    open_files(window, config)
    click_command(window, "run.run")
    assert card(window).startswith("Built-in: Pass")
    assert not window.session.verdicts  # nor a tick in the tree
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda parent, title, name, kind: (name, kind))
    window.commands.actions["data.report"].trigger()
    settle(window)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Built-in: Pass" in page and "says nothing about your kernel" in page and "card pass" not in page


def test_a_failing_backend_is_not_hidden_by_a_newer_one(window, config, tmp_path):
    written = leave_result(tmp_path, "npu", X).stat().st_mtime
    os.utime(leave_result(tmp_path, "cpu", 2 * X), (written + 5, written + 5))
    open_files(window, config)
    assert card(window).startswith("✗ Mismatch: npu")
    window.data.inspector.choose("cpu", "golden")
    assert "Other results fail: z (npu/output/z.bin)" in card(window)
    assert not window.session.verdicts["outputs", 0].passed


def test_one_passing_output_is_not_a_pass_of_all(window, tmp_path):
    config = write_config(tmp_path, "AddCustom", {"x": X}, {"z": X, "w": X})
    leave_result(tmp_path, "npu", X)
    open_files(window, config)
    assert "Not compared: w" in card(window)
    leave_result(tmp_path, "npu", -X, "w")
    assert "Other results fail: w" in card(window)
    leave_result(tmp_path, "npu", X, "w")
    assert card(window).startswith("✓ Pass")


def test_a_run_that_fails_leaves_no_pass_on_show(window, tmp_path):
    config = write_kernel_case(tmp_path)
    rewrite(tmp_path / "mine.py", "total // asc.get_block_num()", "1 / 0")
    leave_result(tmp_path, "npu", np.fromfile(tmp_path / "z.bin", "f4"))
    open_files(window, config)
    use_kernel(window, tmp_path)
    assert card(window).startswith("✓ Pass: npu")
    click_command(window, "run.run")
    assert "ZeroDivisionError" in card(window)


def test_run_shows_its_own_result_under_its_own_rule(window, add_custom, tmp_path):
    open_files(window, add_custom)
    window.session.history.resetClean()  # so that the config stays open behind the files
    open_pair(window, tmp_path, X, X)
    window.data.inspector.set_rule(Rule(allow=1))
    click_command(window, "run.run")
    assert card(window).startswith("✗ Mismatch: built-in")


@pytest.mark.parametrize("side", ["golden", "npu"])
def test_data_does_not_pass_against_itself(window, config, tmp_path, side):
    leave_result(tmp_path, "npu", X)
    open_files(window, config)
    window.data.inspector.choose(side, side)
    assert "Both sides are the same data" in card(window)


def test_a_file_does_not_pass_against_itself(window, tmp_path):
    np.save(tmp_path / "a.npy", X)
    open_files(window, tmp_path / "a.npy", Path("a.npy"))
    assert "Both sides are the same data" in card(window)


def test_a_theory_gives_no_green_pass(window, tmp_path):
    golden = with_faults((64, 64))[1]
    open_pair(window, tmp_path, golden.T.copy(), golden)
    click(window, window.data.sidebar.causes[0].apply)
    assert card(window).startswith("Pass in theory")


def test_a_stale_result_gets_no_verdict_and_yields_to_a_fresh_one(window, config, tmp_path):
    os.utime(leave_result(tmp_path, "npu", 2 * X), (1e9, 1e9))
    open_files(window, config)
    assert card(window).startswith("No verdict")
    leave_result(tmp_path, "cpu", 2 * X)
    assert card(window).startswith("✓ Pass: cpu")


@pytest.mark.parametrize("values", [np.zeros(0), np.full(4, np.nan)])
def test_nothing_compared_is_no_pass(window, tmp_path, values):
    open_pair(window, tmp_path, values, values)
    assert card(window).startswith("No verdict")


def test_a_change_to_an_imported_module_clears_the_pass(window, tmp_path):
    open_files(window, write_kernel_case(tmp_path))
    (tmp_path / "tiling.py").write_text("TILE = 64\n")
    rewrite(tmp_path / "mine.py", "import asc\n", "import asc\nimport tiling\n")
    use_kernel(window, tmp_path)
    click_command(window, "run.run")
    assert card(window).startswith("✓ Pass")
    rewrite(tmp_path / "tiling.py", "64", "128")
    assert card(window).startswith("No verdict")


def test_a_golden_saved_from_the_kernel_gives_no_green_pass(window, tmp_path):
    open_files(window, write_kernel_case(tmp_path))
    (tmp_path / "z.bin").unlink()
    use_kernel(window, tmp_path)
    click_command(window, "run.run")
    with patch("ascend_gui.window.editor.generating.confirm", return_value=True):
        window.generating.save_golden()
    settle(window)
    click_command(window, "run.run")
    assert card(window).startswith("Pass: unchanged")
