import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QInputDialog

from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.window.shell.app import settle
from tests.layer_dumps import layers, write_folder
from tests.tensors.test_filetypes import COUNTING, SAVED
from tests.window.driving import click, failing_pixels, open_files, open_pair, press, verdict_text


def card(window):
    return verdict_text(window, ": ")


def names(panel):
    return [panel.shown.index(number, 1).data() for number in range(panel.shown.rowCount())]


def click_row(window, number):
    view = window.data.many.panel.view
    view.scrollTo(index := view.model().index(number, 1))
    click(window, view.viewport(), view.visualRect(index).center())


def command(window, name):
    window.commands.actions[name].trigger()
    settle(window)


@pytest.fixture
def panel(window, tmp_path):
    actual = write_folder(tmp_path / "npu", layers("f2", broken=4))
    golden = write_folder(tmp_path / "golden", layers("f4") | {"z": COUNTING})
    open_files(window, golden, actual)
    return window.data.many.panel


def test_two_folders_open_at_the_first_divergence(window, panel):
    assert "First divergence, in the order of names: layer4" in panel.summary.text()
    assert "No actual: 1" in panel.headline.text() and len(failing_pixels(panel.plot))
    assert (
        card(window).startswith("✗ Mismatch: layer4") and window.data.inspector.comparison.pair.actual.dtype.bits == 16
    )
    click_row(window, 12)
    assert card(window).startswith("No verdict") and window.data.inspector.opened_pair.actual.shape == (2, 3, 4)


def test_sorting_and_filtering(window, panel):
    QTest.keyClicks(panel.filter, "R1")
    panel.view.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    assert names(panel) == ["layer11", "layer10", "layer1"]
    click_row(window, 1)
    assert "layer10" in card(window)


def test_the_rule_holds_for_all_rows_and_the_report_has_the_table(window, panel, tmp_path, monkeypatch):
    window.data.inspector.set_rule(Rule(atol=9))
    settle(window)
    click_row(window, 7)
    assert panel.headline.text().startswith("Mismatch: 12 of 13 pass") and card(window).startswith("✓ Pass: layer7")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_arguments: (str(tmp_path / "r.html"), ""))
    command(window, "data.report")
    assert "12 of 13 pass" in (tmp_path / "r.html").read_text("utf-8")


def test_compare_again_lists_the_files_again_and_other_files_close_the_table(window, panel, tmp_path):
    (tmp_path / "golden" / "z.npy").unlink()
    command(window, "data.again")
    assert len(names(panel)) == 12
    open_pair(window, tmp_path, COUNTING, COUNTING)
    assert not panel.isVisible()
    window.files.recent()[1].open()
    settle(window)
    assert panel.isVisible()


def test_raw_files_wait_for_a_dtype(window, tmp_path):
    for side in ("a", "g"):
        (tmp_path / side).mkdir()
        for name in "xy":
            COUNTING.tofile(tmp_path / side / f"{name}.bin")
    open_files(window, tmp_path / "a", tmp_path / "g")
    many = window.data.many
    assert many.panel.headline.text().startswith("No verdict") and many.dtype_box.isVisible()
    QTest.keyClicks(many.dtype_box, "float32")
    settle(window)
    assert many.panel.headline.text() == "Pass: 2 of 2 pass"


def test_one_member_of_a_pt_file_is_chosen_and_watched(window, tmp_path, monkeypatch):
    def choose(_parent, _title, _question, items, **_options):
        return next(item for item in items if "bfloat16" in item), True

    monkeypatch.setattr(QInputDialog, "getItem", choose)
    np.save(tmp_path / "golden.npy", COUNTING)
    shutil.copy(SAVED / "dtypes.pt", tmp_path / "x.pt")
    open_files(window, tmp_path / "x.pt", tmp_path / "golden.npy")
    assert card(window).startswith("✓ Pass: x.pt: bfloat16")
    np.savez(tmp_path / "x.npz", bfloat16=COUNTING + 1, other=COUNTING)
    (tmp_path / "x.npz").replace(tmp_path / "x.pt")
    window.data.inspector.poll()
    settle(window)
    assert card(window).startswith("✗ Mismatch")


def test_two_pastes_are_the_actual_and_the_golden(window):
    for text in ("tensor([1, 2, 4], device='npu:0')", "array([1, 2, 3])"):
        QGuiApplication.clipboard().setText(text)
        press(window, "Ctrl+Shift+V")
    assert card(window).startswith("✗ Mismatch: pasted 1 against pasted 2\n1 of 3")
    QGuiApplication.clipboard().setText("hello")
    command(window, "data.paste")
    assert "no printed tensor" in window.banner.message.text()


def test_a_paste_against_a_configs_golden_and_the_table_of_outputs(window):
    window.files.open_sample("add_custom")
    settle(window)
    command(window, "view.outputs")
    panel, golden = window.data.many.panel, window.data.inspector.opened_pair.golden
    assert [(row.name, row.status) for row in panel.table.rows] == [("z", "mismatch")]
    QGuiApplication.clipboard().setText(repr(golden.values()))
    command(window, "data.paste")
    assert card(window).count("pasted 1 against golden") == 1 and panel.table.rows[0].status == "pass"
    click_row(window, 0)
    assert window.session.selection == ("outputs", 0)
    command(window, "view.outputs")
    assert not panel.isVisible()
