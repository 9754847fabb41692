import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from ascend_gui.emulator.instructions.cube.img2col import PAD, UNDEFINED, Img2col
from ascend_gui.emulator.machine.chips import chip_named
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.window.shell.app import settle
from tests.configs import write_config
from tests.cube_reference import buffer_offsets, convolve, img2col, random_geometry
from tests.window.driving import click, failing_pixels, open_files, pixels, press

THREE = {"padList": [1, 1, 1, 1], "filterH": 3, "filterW": 3}


def show(window, config="Load3D"):
    if isinstance(config, str):
        window.commands.actions[{"Load3D": "view.img2col", "Conv2D": "view.conv2d"}[config]].trigger()
    else:
        open_files(window, config)
        window.views.tabs.setCurrentWidget(window.img2col)
    settle(window)
    QTest.qWait(1)
    assert window.img2col.page.isVisible()
    return window.img2col.page


def centre(view, row, column):
    return view.frame.box(range(row, row + 1), range(column, column + 1)).center()


def hover(view, row, column):
    QTest.mouseMove(view.viewport(), centre(view, row, column))


def marked(view, style):
    return sorted(
        (row, column) for each, rows, columns in view.marks if each == style for row in rows for column in columns
    )


def everything(grid):
    return grid.cells(np.arange(grid.rows)[:, None], np.arange(grid.columns))


def enter(window, pane, name, text):
    field = pane.controls.fields[name]
    field.setFocus()
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Backspace)
    QTest.keyClicks(field, text)
    press(window, "Return")


def shape_of(window, section, index=0):
    return json.loads(window.session.document.text)[section][index]["shape"]


def test_hovering_a_cell_lights_its_pixel_and_window(window):
    pane = show(window)
    image, matrix = pane.views.image, pane.views.matrix
    before = pixels(image)
    hover(matrix, 4, 3)
    assert marked(image, "cell") == [(2, 0)]
    assert marked(image, "window") == [(row, column) for row in (1, 2, 3) for column in (0, 1, 2)]
    assert (pixels(image) != before).any() and not failing_pixels(pane).size
    words = pane.explanation.text()
    assert "matrix[4, 48]" in words and "w = 0·1 + 0 − 1 = −1" in words and "the pad value, −1" in words
    hover(matrix, 5, 4)
    assert "fmap[0, 0, 1, 1] = 6 (L1 byte 160 → L0A byte 2,208)" in pane.explanation.text()
    QTest.mouseMove(matrix.viewport(), centre(matrix, 15, 0) - QPoint(matrix.frame.width, 0))
    assert (marked(image, "cell"), marked(image, "window")[0]) == ([], (3, 3))


def test_hovering_a_pixel_lights_every_copy(window):
    pane = show(window)
    hover(pane.views.image, 1, 2)
    matrix = img2col(np.arange(1, 17).reshape(1, 4, 4), THREE, 1, -1)
    assert [*map(list, marked(pane.views.matrix, "cell"))] == np.argwhere(matrix == 2).tolist()
    assert "goes to 6 cells" in pane.explanation.text()


def test_another_channels_cell_brings_that_channel_up(window):
    pane = show(window)
    click(window, pane.bar.modes["all"])
    hover(pane.views.matrix, 5, 3)
    assert pane.bar.choice.channel == 3
    assert everything(pane.views.image.grid).values[marked(pane.views.image, "cell")[0]] == 49


def test_play_walks_the_window_and_the_keys_move_too(window, qtbot):
    pane = show(window)
    pane.bar.play.timer.setInterval(1)
    click(window, pane.bar.play)
    qtbot.waitUntil(lambda: pane.views.focus.m > 2)
    click(window, pane.bar.play)
    assert not pane.bar.play.timer.isActive()
    hover(pane.views.matrix, 2, 2)
    QTest.keyClick(pane.views.matrix, Qt.Key.Key_Down)
    assert pane.views.focus[:2] == (3, 32)


def test_a_control_is_one_undo_step_with_the_outputs_shape(window):
    pane = show(window)
    text = window.session.document.text
    enter(window, pane, "strideW", "2")
    assert (shape_of(window, "outputs"), pane.views.matrix.grid.rows) == ([8, 144], 8)
    assert pane.formulas[1].text() == "Wo = (4 + 1 + 1 − 3) / 2 + 1 = 2"
    press(window, "Ctrl+Z")
    assert (window.session.document.text, pane.controls.fields["strideW"].value()) == (text, 1)
    pane.controls.fields["dtype"].setCurrentText("int8")
    enter(window, pane, "channels", "40")
    assert shape_of(window, "outputs") == [16, 576] and not pane.error.isVisible()


def test_the_flag_decides_which_value_pads(window):
    pane = show(window)
    controls = pane.controls
    assert (controls.setter_fate.text(), controls.setter_result.text()) == ("→ register 0xBC00 →", "pads with −1")
    enter(window, pane, "padValue", "2.5")
    assert everything(pane.views.image.grid).values[0, 0] == -1
    click(window, controls.fields["isSetPadding"], QPoint(6, controls.fields["isSetPadding"].height() // 2))
    assert everything(pane.views.image.grid).values[0, 0] == 2.5
    assert "no effect" in controls.setter_fate.text() and controls.field_result.text() == "pads with 2.5"
    window.session.history.undo()
    controls.fields["loadDataPaddingType"].setCurrentText("int32_t")
    assert controls.setter_result.text() == "pads with NaN" and "untyped bits" in pane.warning.text()
    enter(window, pane, "loadDataPaddingValue", "")
    assert "never called" in controls.setter_fate.text()


@pytest.mark.parametrize(("typed", "written"), [("-inf", "-inf"), ("-.5", -0.5), ("2.", 2), ("1E2", 100), ("07", 7)])
def test_any_number_pads_even_max_poolings_infinity(window, typed, written):
    pane = show(window)
    enter(window, pane, "loadDataPaddingValue", typed)
    assert everything(pane.views.image.grid).values[0, 0] == float(typed)
    assert {attr.name: attr.value for attr in window.session.checked.config.attrs}["loadDataPaddingValue"] == written
    assert not window.session.checked.errors


@pytest.mark.parametrize("typed", ["1e", "-", "in", "[1"])
def test_an_incomplete_pad_value_does_not_leave_the_old_one_in_use(window, typed):
    pane = show(window)
    enter(window, pane, "loadDataPaddingValue", typed)
    assert pane.controls.fields["loadDataPaddingValue"].property("illegal")
    assert window.session.result is None


def test_a_weight_is_linked_to_its_column_and_its_pixel(window):
    window.img2col.teach("Conv2D")
    settle(window)
    views = window.img2col.page.views
    weights = window.session.checked.workspace.open(window.session.checked.config.inputs[1]).values().reshape(16, 16, 9)
    assert everything(views.weights.grid).values.tolist() == [weights[0, 0].tolist()]
    QTest.mouseMove(views.weights.viewport(), views.weights.frame.cell(0, 5).center())
    cells = [
        [(mark.rows[0], mark.columns[0]) for mark in view.marks if mark.style == "cell"]
        for view in (views.weights, views.matrix, views.image)
    ]
    assert cells == [[(0, 5)], [(0, 5)], [(1, 2)]]


def test_the_keys_for_play_and_zoom_work_here_too(window):
    pane = show(window)
    image = pane.views.image
    before = image._number_font(image.grid).pointSizeF()
    press(window, "Ctrl+=")
    assert image._number_font(image.grid).pointSizeF() > before
    press(window, "F7")
    assert pane.isVisible() and pane.bar.play.isChecked()


def test_an_illegal_value_is_marked_in_place(window):
    pane = show(window)
    enter(window, pane, "dilationFilterH", "3")
    assert [name for name, field in pane.controls.fields.items() if field.property("illegal")] == ["dilationFilterH"]
    assert "spans 7 pixels, but the padded image has only 6" in pane.error.text()
    assert not pane.views.isEnabled()
    enter(window, pane, "top", "2")
    assert pane.views.isEnabled() and shape_of(window, "outputs") == [4, 144]


def test_an_edit_makes_the_golden_stale_until_it_is_undone(window, tmp_path):
    image = np.ones((1, 16, 4, 4), "f2")
    attrs = THREE | {"mExtension": 16}
    pane = show(window, write_config(tmp_path, "Load3D", {"x": image}, {"y": img2col(image[0], THREE, 16, 0)}, attrs))
    assert not pane.warning.isVisible()
    enter(window, pane, "left", "2")
    assert "y.bin is stale" in pane.warning.text()
    assert shape_of(window, "outputs") == [32, 144]  # the load window still reaches the end
    window.session.history.undo()
    assert not pane.warning.isVisible()


@pytest.mark.parametrize("transposed", [False, True])
def test_the_pictures_show_the_users_data(window, tmp_path, transposed):
    random = np.random.default_rng(transposed)
    image = random.normal(size=(20, 15, 14)).astype("f4")
    attrs = random_geometry(random, 15, 14) | {"padValue": 7.0, "mStartPt": 2, "mExtension": 5, "kStartPt": 8}
    matrix, output = img2col(image, attrs, 8, 7), {"dtype": "float32", "shape": [1, 1]}
    attrs["enTranspose"] = transposed
    pane = show(window, write_config(tmp_path, "Load3D", {"x": image[None]}, {"y": output}, attrs))
    click(window, pane.bar.modes["all"])
    values, kinds, _texts = everything(pane.views.matrix.grid)
    np.testing.assert_array_equal(values, matrix)
    np.testing.assert_array_equal(kinds == PAD, matrix == 7)
    assert pane.views.matrix.marks[0] == ("load", range(2, 7), range(8, matrix.shape[1]))
    click(window, pane.bar.modes["buffer"])
    grid, loaded = pane.views.matrix.grid, matrix[2:7, 8:]
    values, kinds, _texts = everything(grid)
    np.testing.assert_array_equal(values[kinds != UNDEFINED], (loaded.T if transposed else loaded).ravel())
    assert grid.address(5, 17) == 4 * buffer_offsets("ZZ", *loaded.shape, 8, transposed)[3, 9]


def test_a_click_on_an_output_shows_its_products(window, tmp_path):
    random = np.random.default_rng(0)
    images, weights = random.integers(1, 9, (1, 3, 4, 4), "i1"), random.integers(1, 9, (2, 3, 3, 3), "i1")
    attrs = {"padList": [1] * 4, "padValue": 2}
    expected = (convolve(images, weights, attrs, 2) + 100).astype("i4")
    inputs = {"x": images, "w": weights, "b": np.full(2, 100, "i4")}
    pane = show(window, write_config(tmp_path, "Conv2D", inputs, {"y": expected}, attrs))
    pane.bar.planes["kernel"].setValue(1)
    output = pane.views.output
    np.testing.assert_array_equal(everything(output.grid).values, expected[0, 1])
    click(window, output.viewport(), centre(output, 0, 1))
    texts = everything(pane.views.matrix.grid).texts
    assert (texts[2][0], texts[2][4]) == (f"2×{weights[1, 2, 0, 0]}", f"{images[0, 2, 0, 1]}×{weights[1, 2, 1, 1]}")
    assert sum(int(row[-1]) for row in texts) + 100 == expected[0, 1, 0, 1]
    assert pane.explanation.text().endswith(f"the bias 100 give {expected[0, 1, 0, 1]}.")
    enter(window, pane, "filterW", "2")
    assert (shape_of(window, "inputs", 1), shape_of(window, "outputs")) == ([2, 3, 3, 2], [1, 2, 4, 5])
    assert "w shows counting data" in pane.warning.text()


@pytest.mark.parametrize("seed", range(4))
def test_the_output_is_the_convolution_for_any_geometry(window, tmp_path, seed):
    random = np.random.default_rng(seed)
    attrs = random_geometry(random, 15, 14) | {"padValue": 3}
    images = random.integers(-9, 9, (1, 35, 15, 14), "i1")
    weights = random.integers(-9, 9, (1, 35, attrs["filterH"], attrs["filterW"]), "i1")
    expected = convolve(images, weights, attrs, 3).astype("i4")
    pane = show(window, write_config(tmp_path, "Conv2D", {"x": images, "w": weights}, {"y": expected}, attrs))
    np.testing.assert_array_equal(everything(pane.views.output.grid).values, expected[0, 0])


def test_another_config_starts_with_the_plain_matrix_of_its_first_channel(window):
    pane = show(window)
    click(window, pane.bar.modes["buffer"])
    assert pane.views.matrix.grid.fractal_label(0, 16) == "byte 512"
    pane.bar.planes["channel"].setValue(5)
    window.session.history.setClean()
    show(window, "Conv2D")
    assert pane.views.matrix.grid.title == "img2col matrix: the columns of channel 0"


def test_the_copied_code_has_the_parameters(window):
    pane = show(window)
    enter(window, pane, "bottom", "2")
    click(window, pane.copy_button)
    lines = QGuiApplication.clipboard().text().splitlines()
    assert {
        "AscendC::LoadData3DParamsV2<half> params;",
        "params.padList[3] = 2;  // bottom",
        "params.l1H = 4;",
        "params.mExtension = 32;",
        "params.kExtension = 144;",
        "params.dilationFilterW = 1;",
        "AscendC::SetLoadDataPaddingValue((half)-1);",
        "static constexpr AscendC::IsResetLoad3dConfig CONFIG = {true, false};",
    } <= set(lines)


def test_for_the_910_the_copied_code_loops_over_the_first_version(window, tmp_path):
    image, output = np.zeros((1, 16, 4, 8), "f2"), {"dtype": "float16", "shape": [32, 144]}
    config = write_config(tmp_path, "Load3D", {"x": image}, {"y": output}, THREE)
    pane = show(window, config)
    window.session.chip = chip_named("Ascend910A")
    enter(window, pane, "left", "2")
    enter(window, pane, "left", "1")
    click(window, pane.copy_button)
    assert {
        "AscendC::LoadData3DParamsV1<half> params;",
        "params.repeatTime = 9;",
        "for (int row = 0; row < 32; row += 16) {",
        "    params.leftTopH = row / 8 - 1;",
        "    AscendC::LoadData<half, CONFIG>(a2Local[row * 144], a1Local, params);",
    } <= set(QGuiApplication.clipboard().text().splitlines())


def test_a_real_layer_costs_only_its_visible_cells(window, tmp_path, monkeypatch):
    image, output = np.zeros((1, 64, 224, 224), "f2"), {"dtype": "float16", "shape": [224 * 224, 576]}
    pane = show(window, write_config(tmp_path, "Load3D", {"x": image}, {"y": output}, THREE))
    evaluated, pixel = [], Img2col.pixel
    monkeypatch.setattr(Img2col, "pixel", lambda *cell: evaluated.append(np.broadcast(*cell[1:]).size) or pixel(*cell))
    monkeypatch.delattr(Tensor, "raw")  # which would read the whole file
    enter(window, pane, "left", "2")
    matrix = pane.views.matrix
    matrix.verticalScrollBar().setValue(30_000)
    pane.grab()
    hover(matrix, 30_001, 0)
    assert 0 < sum(evaluated) < 2000
    row, column = marked(pane.views.image, "cell")[0]
    assert (row, column) == divmod(30_001, 225)
    assert row in pane.views.image.frame.rows and column in pane.views.image.frame.columns
    assert "first tile" in (pane.copy_code() or QGuiApplication.clipboard().text())
    click(window, pane.bar.modes["buffer"])
    assert matrix.grid.fractal_label(16_000, 0) == ""  # L0A has no such byte


def test_an_absurd_size_is_refused_at_once(window):
    pane = show(window, "Conv2D")
    for name in ("height", "width", "channels"):
        enter(window, pane, name, "9999")
    pane.grab()
    enter(window, pane, "filterH", "500")
    assert "too large to preview" in pane.warning.text() and not pane.views.isEnabled()


BREAKAGES = [
    ("[1, 16, 4, 4]", "[16]"),
    ("[1, 16, 4, 4]", "[1, -1, 4, 4]"),
    ("[1, 1, 1, 1]", '"wide"'),
    ("[1, 1, 1, 1]", "[1, 99999999999]"),
    ('"float16"', '"bool"'),
    ('"float16"', '"float64"'),
    ("}", ""),
    ('"ND"', '"NC1HWC0"'),
    ('"value": 3', '"value": [3]'),
    ('"value": -1', '"value": "x"'),
]


def test_a_broken_config_is_explained_and_its_controls_still_answer(window):
    pane = show(window)
    document = window.session.document
    for old, new in BREAKAGES:
        window.session.open(replace(document, text=document.text.replace(old, new)))
        assert pane.error.text(), new
        pane.grab()
        for name in ("right", "filterW", "height"):
            pane.controls.fields[name].stepUp()
        pane.controls.fields["dtype"].setCurrentText("int8")


def test_the_example_has_its_data_as_a_real_layer_and_under_an_illegal_setting(window):
    fields = show(window).controls.fields
    for name, size in {"channels": 64, "height": 224, "width": 224}.items():
        fields[name].setValue(size)
    checked = window.session.checked
    assert (checked.problems, window.img2col.page.warning.text()) == ([], "")
    data = np.fromfile(checked.workspace.folder / "fmap.bin", "f2")
    assert np.array_equal(data, np.arange(64 * 224 * 224) % 2048 + 1)

    fields["dtype"].setCurrentText("uint8")
    (error,) = window.session.checked.errors
    assert "pad value" in error.message


def test_the_sums_of_the_example_s_products_are_in_sight(window):
    window.resize(1366, 768)
    page = show(window, "Conv2D")
    click(window, page.bar.modes["products"])
    assert page.views.matrix.horizontalScrollBar().maximum() == 0


@pytest.mark.parametrize("dtype", ["int8", "float16"])
def test_a_file_that_vanishes_breaks_no_view(window, dtype):
    page = show(window, "Conv2D")
    page.controls.fields["dtype"].setCurrentText(dtype)
    settle(window)
    (window.session.checked.workspace.folder / "fmap.bin").unlink()
    for mode in page.bar.modes.values():
        mode.click()
        page.bar.planes["channel"].stepUp()
    assert "fmap.bin does not exist" in page.explanation.text()
