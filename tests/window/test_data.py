import csv
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.window.data.axis import ticked
from ascend_gui.window.shell.app import settle
from ascend_gui.window.widgets.basics import later
from tests.configs import write_config
from tests.window.dialogs import answering
from tests.window.driving import (
    FAIL_COLOUR,
    click,
    failing_pixels,
    open_files,
    open_pair,
    pixels,
    press,
    verdict_text,
    with_faults,
)


def choose(window, box, text):
    box.setFocus()
    while box.currentText() != text:
        assert box.findText(text) >= 0
        press(window, "Down" if box.findText(text) > box.currentIndex() else "Up")


def point_of(heatmap, row, column):
    return heatmap.mapFromScene(heatmap.camera.mapViewToScene(QPointF(column + 0.5, row + 0.5)))


def verdict(window):
    return verdict_text(window, "")


@pytest.mark.parametrize("place", [(0, 0), (0, 2050), (1030, 0), (1030, 2050), (517, 1024)])
def test_one_failing_element_shows_at_any_place_and_zoom(window, tmp_path, place):
    open_pair(window, tmp_path, *with_faults((1031, 2051), place))
    heatmap = window.data.heatmap
    for span in (3000, 900, 333, 41, 5):
        heatmap.camera.setRange(QRectF(place[1] - span / 3, place[0] - span / 2, span, span), padding=0)
        for _moment in ("at once", "refined"):
            point = point_of(heatmap, *place)
            assert abs(failing_pixels(heatmap) - (point.y(), point.x())).max(axis=1).min() <= 10
            settle(window)


@pytest.mark.parametrize("scale", ["1.5", "2"])
def test_one_failing_element_shows_on_a_scaled_screen(tmp_path, scale):
    for name, array in zip(("a.npy", "g.npy"), with_faults((3, 700, 1500), (2, 699, 1499)), strict=True):
        np.save(name, array)
    command = [sys.executable, "-m", "ascend_gui", "a.npy", "g.npy", "--screenshot", "s.png"]
    subprocess.run(command, env=os.environ | {"QT_SCALE_FACTOR": scale}, check=True, capture_output=True)
    with Image.open("s.png") as shot:
        failing = (np.array(shot.convert("RGB")) == FAIL_COLOUR).all(axis=2)
    assert failing[len(failing) // 2 :].any()  # the legend is in the upper half


def test_stepping_through_mismatches_crosses_slices(window, tmp_path):
    open_pair(window, tmp_path, *with_faults((4, 8, 16), (0, 1, 2), (3, 7, 15), (2, 0, 0)))
    data = window.data
    click(window, data.slicer.sliders[0].hold, QPointF(6, 9).toPoint())
    assert data.canvas.plane.height == 8
    press(window, "F3")
    assert (data.sidebar.element.title.text(), data.navigator.count.text()) == ("Element [2, 0, 0]", "2 of 3")
    press(window, "F3")
    assert data.slicer.sliders[0].number.value() == 3
    assert "10001" in data.sidebar.element.values.text()
    press(window, "F4")
    assert data.navigator.index == 256
    click(window, data.heatmap.viewport(), point_of(data.heatmap, 5, 6))
    press(window, "Right")
    assert data.sidebar.element.title.text() == "Element [2, 5, 7]"


def test_axes_can_be_exchanged_and_a_tensor_folded(window, tmp_path):
    open_pair(window, tmp_path, *with_faults((4, 8, 16), (3, 7, 15)))
    slicer = window.data.slicer
    choose(window, slicer.rows, "axis 0")
    choose(window, slicer.columns, "axis 1")
    assert (window.data.canvas.plane.height, window.data.canvas.plane.width) == (64, 8)
    choose(window, slicer.rows, "flat")
    slicer.fold.setValue(100)
    settle(window)
    assert window.data.heatmap.overlay.cursor == (5, 11)


def test_side_by_side_shares_a_camera_and_space_flips(window, tmp_path):
    open_pair(window, tmp_path, *with_faults((40, 60), np.s_[:20]))
    heatmap = window.data.heatmap
    press(window, "Ctrl+2")
    golden = pixels(heatmap)
    press(window, "Ctrl+1")
    assert (pixels(heatmap) != golden).any()
    QTest.keyPress(heatmap, Qt.Key_Space)
    assert (pixels(heatmap) == golden).all()
    QTest.keyRelease(heatmap, Qt.Key_Space)
    press(window, "Ctrl+4")
    press(window, "Ctrl+=")
    left, right = (each.camera.viewRect() for each in window.data.canvas.heatmaps)
    assert left == right != QRectF(0, 0, 60, 40)


def test_a_rewritten_file_is_compared_again_in_place(window, tmp_path, qtbot):
    actual, golden = with_faults((64, 64), (3, 3))
    open_pair(window, tmp_path, actual, golden)
    press(window, "Ctrl+=")
    view = window.data.heatmap.camera.viewRect()
    os.truncate(tmp_path / "actual.npy", 1000)
    qtbot.waitUntil(lambda: "No verdict" in verdict(window) and "needs 8,192" in verdict(window))
    np.save(tmp_path / "actual.npy", golden)
    qtbot.waitUntil(lambda: "Pass" in verdict(window))
    settle(window)
    assert window.data.heatmap.camera.viewRect() == view


def test_a_tolerance_recolours_the_map(window, tmp_path):
    open_pair(window, tmp_path, *with_faults((8, 8), (3, 3)))
    assert len(failing_pixels(window.data.heatmap))
    field = window.data.sidebar.tolerances.fields["atol"]
    click(window, field)
    QTest.keyClicks(field, "4")
    press(window, "Return")
    assert "Pass" in verdict(window)
    assert not len(failing_pixels(window.data.heatmap))


def test_raw_files_are_read_as_the_user_says(window, tmp_path):
    for name, array in zip(("output.bin", "golden.bin"), with_faults((8, 32), (2, 5)), strict=True):
        array.tofile(name)
    listed = []

    def answer():
        dialog = QApplication.activeModalWidget()
        first = dialog.dtypes.visualItemRect(dialog.dtypes.topLevelItem(0))
        QTest.mouseClick(dialog.dtypes.viewport(), Qt.LeftButton, pos=first.center())
        QTest.keyClicks(dialog.shape, "8x32")
        listed.extend(dialog.dtypes.topLevelItem(row).text(0) for row in range(dialog.dtypes.topLevelItemCount()))
        QTest.keyClick(dialog, Qt.Key_Return)

    later(QApplication.instance(), answer)
    open_files(window, tmp_path / "golden.bin", tmp_path / "output.bin")
    assert listed == ["float16", "bfloat16", "int16", "uint16"]
    assert "output.bin against golden.bin" in verdict(window)
    assert window.data.sidebar.element.title.text() == "Element [2, 5]"
    window.learning.open("masks")
    window.commands.actions["data.reopen"].trigger()
    settle(window)
    assert "output.bin against golden.bin\n1 of 256" in verdict(window)


def test_a_raw_actual_in_nz_meets_a_plain_golden(window, tmp_path):
    actual, golden = with_faults((32, 48), (17, 20))
    actual.reshape(32, 3, 16).transpose(1, 0, 2).tofile("output.bin")
    np.save("golden.npy", golden)

    def answer(dialog):
        assert not dialog.golden_dtype.isVisible()
        QTest.keyClicks(dialog.shape, "32,48")
        dialog.format.setCurrentText("FRACTAL_NZ")
        dialog.golden_format.setCurrentText("ND")
        first = dialog.dtypes.topLevelItem(0)
        assert [float(text) for text in first.text(2).split(",")] == pytest.approx(actual[0, :8].tolist(), abs=1e-4)
        first.setSelected(True)
        QTest.keyClick(dialog, Qt.Key_Return)

    with answering(window, answer):
        open_files(window, tmp_path / "output.bin", tmp_path / "golden.npy")
    assert "1 of 1,536" in verdict(window)
    assert window.data.sidebar.basis.text().startswith("float16 [32, 48]\n")
    assert window.data.sidebar.element.title.text() == "Element [17, 20]"


def test_the_histogram_spans_the_whole_tensor_while_one_slice_is_shown(window, tmp_path):
    values = np.arange(65 * 4, dtype="f4").reshape(4, 5, 13)
    open_pair(window, tmp_path, values, values)
    press(window, "Ctrl+1")
    click(window, window.data.slicer.sliders[0].hold, QPointF(6, 9).toPoint())
    window.data.details.setCurrentWidget(chart := window.data.details.histogram)
    settle(window)
    bars = chart.plot.getPlotItem().items[0].opts
    assert (bars["x0"][0], bars["x1"][-1]) == (0, 259)


def test_the_list_of_runs_follows_the_cursor(window, tmp_path):
    open_pair(window, tmp_path, *with_faults((8, 8), np.s_[1, 2:4], (5, 5)))
    rows = []
    for keys in ("F3", "F3", "Right"):
        window.data.heatmap.setFocus()
        press(window, keys)
        rows.append(window.data.details.runs.currentIndex().row())
    assert rows == [0, 1, -1]


def test_a_tolerance_keeps_all_its_digits(window, tmp_path):
    open_pair(window, tmp_path, *with_faults((8, 8), (3, 3)))
    window.data.inspector.set_rule(Rule(rtol=2**-13))
    settle(window)
    assert window.data.sidebar.tolerances.fields["rtol"].text() == "0.0001220703125"


def test_a_device_result_comes_first_and_any_two_sources_compare(window, add_custom, tmp_path):
    folder = tmp_path / "debug_workspace/AddCustom/npu/output"
    folder.mkdir(parents=True)
    (folder / "z.bin").write_bytes((tmp_path / "z.bin").read_bytes())
    open_files(window, add_custom)
    assert "Passnpu result" in verdict(window)
    choose(window, window.data.sources.golden, "emulator")
    assert "against emulator\n29 of 32" in verdict(window)


@pytest.mark.parametrize(
    "golden",
    [np.float32(2), np.zeros((0, 3)), np.eye(3, dtype=bool), np.arange(5) * 1j, np.array([np.nan, np.inf, 1e308])],
)
def test_odd_tensors_show_in_every_view(window, tmp_path, golden):
    open_pair(window, tmp_path, np.ones_like(golden), golden)
    for number in range(4):
        press(window, f"Ctrl+{number + 1}")
        window.data.details.setCurrentIndex(number)
        window.data.grid.unit.setCurrentIndex(number + 1)
        settle(window)
        window.grab()
    assert ("Mismatch" in verdict(window)) == bool(golden.size)


def test_the_table_copies_as_text(window, tmp_path):
    open_pair(window, tmp_path, np.array([[2**60 + 1, 2], [3, 4]]), np.zeros((2, 2), int))
    press(window, "Ctrl+1")
    window.data.details.setCurrentWidget(table := window.data.details.table)
    settle(window)
    table.setFocus()
    press(window, "Ctrl+A")
    press(window, "Ctrl+C")
    assert QApplication.clipboard().text() == f"{2**60 + 1}\t2\n3\t4\n"


def test_the_table_names_rows_as_the_heatmap_does_and_enter_selects_a_cell(window, tmp_path):
    open_pair(window, tmp_path, *with_faults((4, 8, 16), (2, 7, 3)))
    window.data.details.setCurrentWidget(table := window.data.details.table)
    settle(window)
    assert table.model().headerData(table.currentIndex().row(), Qt.Vertical) == "2, 7"
    table.setFocus()
    press(window, "Down")
    press(window, "Return")
    assert window.data.sidebar.element.title.text() == "Element [3, 0, 3]"


def test_the_numbers_of_a_side_show_which_fail(window, tmp_path):
    open_pair(window, tmp_path, *with_faults((6, 6), (3, 4)))
    press(window, "Ctrl+2")
    heatmap = window.data.heatmap
    spot = heatmap.camera.mapSceneToView(QPointF(*failing_pixels(heatmap).mean(axis=0)[::-1]))
    assert (int(spot.y()), int(spot.x())) == (3, 4)


def test_ticking_an_axis_shows_the_slice_of_the_cursor(window, tmp_path):
    open_pair(window, tmp_path, *with_faults((4, 8, 16), (2, 7, 3)))
    click(window, window.data.slicer.sliders[0].hold, QPointF(6, 9).toPoint())
    assert window.data.heatmap.overlay.cursor == (7, 3)


@pytest.mark.parametrize(
    ("cells", "apart", "period", "expected"),
    [
        (range(3, 20), 3, None, [4, 8, 12, 16]),
        (range(2000), 300, 250, [0, 500, 1000, 1500]),
        (range(2000), 160, 250, list(range(0, 2000, 250))),
        (range(100, 400), 60, 250, [128, 250, 314, 378]),
        (range(3, 8), 0.4, 5, [3, 4, 5, 6, 7]),
    ],
)
def test_ticks_are_round_within_each_slice(cells, apart, period, expected):
    assert ticked(cells, apart, period) == expected


def test_exports(window, tmp_path, monkeypatch):
    actual, golden = with_faults((8, 8), np.s_[1, 2:5])
    actual[7, 7], golden[1, 2] = -np.inf, 1.5
    open_pair(window, tmp_path, actual, golden)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda parent, title, name, kind: (name, kind))
    for name in ("report", "csv", "png"):
        window.commands.actions[f"data.{name}"].trigger()
    settle(window)
    _headings, first, second = csv.reader((tmp_path / "mismatches.csv").read_text("utf-8-sig").splitlines())
    assert (first[:4], second[2]) == (["[1, 2]", "3", "5", "1.5"], "(-inf)")
    assert "4 of 64" in (tmp_path / "report.html").read_text("utf-8")
    assert (tmp_path / "heatmap.png").read_bytes().startswith(b"\x89PNG")


def test_a_cause_can_be_highlighted_and_its_theory_tried(window, tmp_path):
    golden = np.random.default_rng(0).normal(size=(64, 64)).astype("f2")
    open_pair(window, tmp_path, golden.T.copy(), golden)
    sidebar, heatmap = window.data.sidebar, window.data.heatmap
    assert sidebar.causes[0].cause.pattern == "layout"
    before = len(failing_pixels(heatmap))
    click(window, sidebar.causes[0].highlight)
    assert len(failing_pixels(heatmap)) < before / 10
    click(window, sidebar.causes[0].apply)
    assert "Pass" in verdict(window)
    click(window, sidebar.back)
    assert "Mismatch" in verdict(window)


def test_a_click_on_a_failing_pixel_selects_its_element(window, tmp_path):
    open_pair(window, tmp_path, *with_faults((2000, 3000), (5, 5), (1234, 2345)))
    click(window, window.data.heatmap.viewport(), point_of(window.data.heatmap, 1234, 2345))
    assert window.data.sidebar.element.title.text() == "Element [1234, 2345]"


def test_a_lone_tensor_can_be_given_its_golden_later(window, tmp_path, monkeypatch):
    open_pair(window, tmp_path, *with_faults((8, 8), (3, 3)))
    open_files(window, tmp_path / "actual.npy")
    assert "No verdictTo compare it, choose a golden" in verdict(window)
    assert window.data.sidebar.basis.text() == "float16 [8, 8]"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_arguments: (str(tmp_path / "golden.npy"), ""))
    window.data.sources.golden.setFocus()
    press(window, "Down")
    assert "1 of 64" in verdict(window)


def test_a_tolerance_does_not_outlive_its_data(window, tmp_path):
    open_pair(window, tmp_path, *with_faults((8, 8), (3, 3)))
    choose(window, window.data.rule_box, "msopst")
    open_pair(window, tmp_path, *with_faults((8, 9), (3, 3)))
    assert "rule default" in window.data.sidebar.basis.text()


def test_a_cancelled_comparison_has_no_verdict_until_it_is_repeated(window, tmp_path):
    open_pair(window, tmp_path, *with_faults((8, 8), (3, 3)))
    for command in ("data.again", "run.cancel"):
        window.commands.actions[command].trigger()
    settle(window)
    assert verdict(window) == "No verdictCancelled."
    press(window, "Ctrl+F5")
    assert "1 of 64" in verdict(window)


def test_the_grid_of_cores_follows_the_trace(window, tmp_path):
    x = np.ones((64, 2048), "f4")
    open_files(window, write_config(tmp_path, "Add", {"x": x, "y": x}, {"z": 2 * x}))
    choose(window, window.data.grid.unit, "cores")
    assert sorted(window.data.heatmap.overlay.captions) == sorted({each.core for each in window.session.result.trace})
    assert not window.data.grid.cores.isVisible()
