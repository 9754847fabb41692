import json

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from ascend_gui.config.document import Document
from ascend_gui.jobs import run_job
from ascend_gui.tensors.generating import Recipe
from ascend_gui.window.shell.app import settle
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.generate import generate_missing
from tests.configs import add_keys, rewrite, write_config
from tests.sweep_kernel import LOST_TAIL, write_doubling
from tests.window.dialogs import answering, click_link, saving_as
from tests.window.driving import click, click_command, failing_pixels, open_files, press, type_in_tree

YES, CANCEL = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.Cancel
FEW = {"sizes": {"B": [1], "N": [16, 17, 32, 33]}}


def tensor(name, *shape):
    return {"dtype": "float16", "shape": list(shape), "data_file": name and f"{name}.bin"}


def shapes(window):
    return [list(spec.shape) for spec in window.session.checked.config.tensors]


@pytest.fixture
def add(tmp_path):
    return write_config(
        tmp_path, "Add", {"x": tensor("x", 4, 48), "other": tensor("y", 4, 48)}, {"z": tensor("z", 4, 48)}
    )


def type_formula(window, text):
    window.golden.focus()
    QTest.keyClicks(window.golden, text)
    QTest.keyClick(window.golden, Qt.Key.Key_Return)
    settle(window)


def test_a_typed_formula_gives_a_verdict_with_no_question(window, add):
    open_files(window, add)
    with answering(window):
        type_formula(window, "x - other")
    assert (window.session.document.value_at(("reference",)), window.data.inspector.comparison.passed) == (
        "x - other",
        False,
    )
    window.session.history.undo()
    assert (window.golden.text(), window.golden.placeholderText()) == ("", "try x + other")
    type_formula(window, "")
    assert window.data.inspector.comparison.passed


def test_an_output_can_take_the_shape_of_the_reference(window, tmp_path):
    open_files(window, write_doubling(tmp_path, shape=(4, 6)))
    window.session.trusted.add(tmp_path / "kernel.py")
    with answering(window, YES):
        type_formula(window, "2 * x.reshape(2, 12)")
    assert (shapes(window), window.data.inspector.comparison.passed) == ([[4, 6], [2, 12]], True)


def test_a_formula_is_completed_and_its_error_is_selected(window, add):
    open_files(window, add)
    window.golden.focus()
    for keys in ("np.arctan", "\t", "(ot", "\t"):
        QTest.keyClicks(window.golden, keys)
    assert window.golden.text() == "np.arctan(other"
    type_formula(window, "x + othre * 2")
    assert (window.golden.selectedText(), "Did you mean other?" in window.golden.error.text()) == ("othre", True)
    QTest.keyClick(window.golden, Qt.Key.Key_Escape)
    assert (window.golden.text(), window.isWindowModified()) == ("", False)


def test_a_strangers_reference_runs_only_when_allowed(window, add, tmp_path):
    open_files(window, add_keys(add, reference="[open('ran', 'w').close(), x + other][1]"))
    with answering(window, CANCEL):
        click_command(window, "run.run")
    assert not (tmp_path / "ran").exists()
    with answering(window, YES):
        click_command(window, "run.run")
    assert window.data.inspector.comparison.passed


def test_generated_data_follows_an_axis_and_its_undo(window, add, tmp_path):
    rewrite(add, '"z.bin"', '""')
    run_job(generate_missing(check(Document.load(add)), Recipe(limits=(5, 6))))
    before = (tmp_path / "y.bin").read_bytes()
    open_files(window, add)
    type_in_tree(window, ("sweep", "axis", "N"), 2, "7")
    values = np.fromfile(tmp_path / "y.bin", "f2")
    assert (shapes(window), window.session.history.count(), values.size, values.min() >= 5) == (
        [[4, 7]] * 3,
        1,
        28,
        True,
    )
    window.session.history.undo()
    settle(window)
    assert ((tmp_path / "y.bin").read_bytes(), window.session.checked.errors) == (before, [])


def test_an_axis_is_untied_and_a_users_file_is_left_alone(window, tmp_path):
    x = np.ones((8, 8), "f2")
    open_files(window, write_config(tmp_path, "Mine", {"x": x}, {"z": tensor("", 8, 8)}))
    for path, text in ((("inputs", 0), "K, N"), (("sweep", "axis", "K"), "3")):
        type_in_tree(window, path, 2, text)
    type_in_tree(window, ("sweep", "axis", "K"), 3, "1, 5")
    assert (shapes(window), (tmp_path / "x.bin").read_bytes()) == ([[3, 8], [8, 8]], x.tobytes())
    assert window.session.document.value_at(("sweep", "sizes")) == {"K": [1, 5]}


def test_a_built_ins_output_follows(window, tmp_path):
    open_files(window, write_config(tmp_path, "BlockReduceSum", {"x": tensor("", 256)}, {"z": tensor("", 16)}))
    type_in_tree(window, ("sweep", "axis", "N"), 2, "512")
    assert shapes(window) == [[512], [32]]


def test_problems_of_a_kind_are_one_entry_and_the_editor_has_the_room(window, add, tmp_path):
    open_files(window, add)
    listed = window.editor.problems.toPlainText()
    assert (listed.count("does not exist"), "Likewise: other" in listed, str(tmp_path) in listed) == (2, True, False)
    assert listed.index("x.bin") < listed.index("z.bin")
    assert window.editor.width() > 0.9 * window.width()
    click_link(window, "formula")
    assert (window.session.checked.errors, window.editor.width() < 0.5 * window.width()) == ([], True)


def test_a_sweep_is_shown_opened_and_saved(window, cli, tmp_path):
    open_files(window, write_doubling(tmp_path, LOST_TAIL, sweep=FEW))
    cases, text = window.cases, window.session.document.text
    with answering(window, YES):
        click_command(window, "run.sweep")
    assert (cases.findings.headline.text(), len(failing_pixels(cases.grid)) > 0) == ("✗ 2 of 4 cases fail", True)
    click(window, cases.grid, cases.grid.cells[2].center())
    press(window, "Right")
    assert (cases.title.text(), len(failing_pixels(cases.excerpt)) > 0) == ("float16 [1, 33]", True)
    with saving_as(tmp_path / "case"):
        click(window, cases.saving)
    assert (json.loads((tmp_path / "case.json").read_text())["attrs"][0]["value"], cli("run", "case.json").status) == (
        33,
        1,
    )
    click(window, cases.opening)
    assert (shapes(window), window.data.inspector.comparison.mismatches) == ([[1, 33]] * 2, 1)
    rewrite(tmp_path / "kernel.py", *reversed(LOST_TAIL))
    click_command(window, "run.sweep")
    assert (cases.findings.headline.text(), cases.sweep.checked.document.text) == ("✓ All 4 cases pass", text)
    click_command(window, "run.run")
    assert (cases.isVisible(), window.data.isVisible()) == (False, True)
    window.session.history.undo()
    assert window.session.document.text == text


def test_a_pass_is_withdrawn_when_the_kernel_changes(window, qtbot, tmp_path):
    open_files(window, write_doubling(tmp_path, sweep=FEW))
    window.session.trusted.add(tmp_path / "kernel.py")
    window.session.typed_references.add("2 * x")
    click_command(window, "run.sweep")
    headline = window.cases.findings.headline
    assert headline.text() == "✓ All 4 cases pass"
    rewrite(tmp_path / "kernel.py", "1024", "512")
    qtbot.waitUntil(lambda: "✓" not in headline.text())


def test_a_cancelled_sweep_keeps_its_grid_and_is_no_pass(window, qtbot, tmp_path):
    hang = "    size =", "    while total == 33: pass\n    size ="
    open_files(window, write_doubling(tmp_path, hang, sweep=FEW))
    window.session.trusted.add(tmp_path / "kernel.py")
    window.session.typed_references.add("2 * x")
    window.commands.perform("run.sweep")
    qtbot.waitUntil(lambda: bool(window.cases.sweep) and len(window.cases.sweep.ended) == 3, timeout=30_000)
    window.commands.perform("run.cancel")
    settle(window)
    findings = window.cases.findings
    assert (findings.headline.text(), "Cancelled" in findings.detail.text()) == ("3 cases pass so far", True)
