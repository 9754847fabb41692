from functools import partial

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from ascend_gui.window.shell.app import settle
from tests.configs import write_config
from tests.sweep_project import write_scale
from tests.window.dialogs import answering
from tests.window.driving import click_command, open_files
from tests.workflows.test_folders import write_case


@pytest.fixture
def project(tmp_path):
    write_scale(tmp_path / "work/Scale").unlink()
    return tmp_path / "work"


def running(dialog):
    dialog.running.click()


def test_three_actions_lead_from_a_folder_to_the_verdict(window, project):
    write_case(project / "Test", with_files=True)
    before = {file: file.read_bytes() for file in project.rglob("*") if file.is_file()}
    with answering(window, running):
        open_files(window, project)
    comparison = window.data.inspector.comparison
    assert (comparison.passed, comparison.pair.shape, bool(window.data.inspector.emulated)) == (True, (3, 50), True)
    assert {file: file.read_bytes() for file in project.rglob("*") if file.is_file()} == before


def test_without_files_or_a_formula_the_script_makes_the_data(window, project):
    write_case(project / "Test")

    def without_formula(dialog):
        assert dialog.golden.text() == ""
        running(dialog)

    for file in project.rglob("*.cpp"):
        file.write_text(file.read_text().replace('"alpha"', '"factor"'))
    script = project / "Test/scripts/gen_data.py"
    script.write_text(script.read_text().replace("alpha", "factor"))
    with answering(window, without_formula):
        open_files(window, project)
    assert window.data.inspector.comparison.passed
    assert not (project / "Test/input").exists()


def test_only_the_rest_is_asked_for(window, project):
    def fill_in(dialog):
        assert "nowhere" in dialog.table.item(0, 3).text()
        dialog.table.item(0, 2).setText("5x7")
        QApplication.processEvents()
        dialog.opening.click()

    with answering(window, fill_in):
        open_files(window, project)
    config = window.session.checked.config
    assert ([spec.shape for spec in config.tensors], config.reference) == ([(5, 7)] * 2, "x * alpha")
    assert (window.session.result, window.session.checked.errors) == (None, [])


def test_a_double_click_is_no_consent_to_run(window, project):
    def double_click(dialog):
        dialog.list.itemDoubleClicked.emit(dialog.rows[0], 0)

    with answering(window, double_click, QMessageBox.StandardButton.Cancel):
        open_files(window, project)
    assert (window.session.has_config(), window.session.result) == (True, None)


def test_a_typed_formula_shapes_the_output_and_a_project_runs_with_none(window, project):
    def typing(formula, dialog):
        dialog.golden.textEdited.emit(formula)
        running(dialog)

    with answering(window, partial(typing, "alpha * x.reshape(4, 2, -1)")):
        open_files(window, project)
    assert (window.data.inspector.comparison.passed, window.session.checked.config.outputs[0].shape) == (
        True,
        (4, 2, 2048),
    )
    with answering(window, partial(typing, "")):
        open_files(window, project)
    assert (window.session.checked.errors, window.session.result.outputs[0].tensor.size) == ([], 8 * 2048)


def test_saving_a_fix_to_the_kernel_asks_for_no_config_name(window, project):
    with answering(window, lambda dialog: dialog.opening.click()):
        open_files(window, project)
    window.source.editor.insertPlainText("// fixed\n")
    with answering(window):
        click_command(window, "file.save")
    assert "// fixed" in (project / "Scale/op_kernel/scale.cpp").read_text()


def test_a_folder_with_nothing_says_so(window, tmp_path):
    open_files(window, tmp_path)
    assert "holds no config" in window.banner.message.text()


def test_a_devices_output_is_remembered(start_window, tmp_path):
    x = np.arange(32, dtype="f4")
    config, first = write_config(tmp_path, "Mine", {"x": x}, {"z": x}), start_window()
    (x + (x == 3)).tofile(tmp_path / "from_npu.bin")
    open_files(first, config)
    first.data.inspector.add_file(tmp_path / "from_npu.bin", None)
    first.data.inspector.choose(str(tmp_path / "from_npu.bin"), "golden")
    settle(first)
    open_files(second := start_window(), config)
    assert second.data.inspector.comparison.first_mismatch == (3,)
