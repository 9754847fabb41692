from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from ascend_gui.diff.element import bit_fields, other_readings, place_of_element
from ascend_gui.diff.pictures.colours import Scale, marks_in, paint
from ascend_gui.diff.pictures.grids import borders, every
from ascend_gui.diff.pictures.histogram import histogram
from ascend_gui.diff.pictures.layers import (
    EXPLAINED,
    FAILS,
    FILLER,
    INFINITE,
    NAN,
    PRESENT,
    ErrorLayer,
    ValueLayer,
    read_cells,
)
from ascend_gui.diff.pictures.overview import _drawn, compare_and_draw, overview
from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.diff.pictures.raster import Pyramid, Raster, pixel_cells, whole_raster
from ascend_gui.diff.pictures.tiles import tiles_of
from ascend_gui.diff.verdict.comparison import SCAN_SLICE
from ascend_gui.diff.verdict.mismatches import first_runs, mismatch_number, neighbouring_mismatch, worst_mismatch
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.jobs import run_job
from ascend_gui.tensors.arrays import from_array
from ascend_gui.tensors.boxes import CHUNK
from ascend_gui.tensors.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT32
from ascend_gui.tensors.filetypes import open_tensor
from ascend_gui.tensors.layouts import Layout, layout_of
from ascend_gui.tensors.logical_order import in_logical_order
from tests.diff.judging import judge


def largest_by_loop(matrix, rows, columns):
    return [[matrix[y : y + rows.step, x : x + columns.step].max() for x in columns] for y in rows]


@pytest.mark.parametrize("seed", range(12))
def test_any_plane_shows_the_largest_value_of_each_pixel(seed):
    random = np.random.default_rng(seed)
    array = random.random(random.permutation([3, 5, 211, 301] if seed % 2 else [2, 3, 7, 20001]), "f4")
    row, column, held, folded = random.permutation(4).tolist()
    plane = Plane.across(Layout.plain(array.shape), row, column, {held: 1})
    matrix = array.transpose(held, folded, row, column)[1].reshape(-1, array.shape[column])
    base = run_job(whole_raster(ValueLayer(from_array(array)), plane, 50, 60))
    np.testing.assert_array_equal(base.high, largest_by_loop(matrix, base.rows, base.columns))
    part = Pyramid(base).cut(*(pixel_cells(size / 3, size, size, 5) for size in matrix.shape))
    np.testing.assert_array_equal(part.high, largest_by_loop(matrix, part.rows, part.columns))


def some_range(random, size):
    start, last = sorted(random.integers(size, size=2).tolist())
    return range(start, last + 1)


@pytest.mark.parametrize("seed", range(40))
def test_any_region_of_any_plane_reads_as_numpy_slices_it(seed, tmp_path):
    random = np.random.default_rng(seed)
    shape = *random.choice([1, 2, 3, 7, 16, 33], 3), random.choice([5, 256, 601])
    array = np.arange(np.prod(shape), dtype="i4").reshape(random.permutation(shape))
    np.save(tmp_path / "x.npy", array)
    tensor = open_tensor(tmp_path / "x.npy", None, None) if seed % 2 else from_array(array)
    row, column, *others = random.permutation(4).tolist()
    held = {axis: int(random.integers(array.shape[axis])) for axis in others if random.random() < 0.3}
    sliced = array[tuple(slice(held[axis], held[axis] + 1) if axis in held else slice(None) for axis in range(4))]
    matrix = sliced.transpose(*sorted(others), row, column).reshape(-1, array.shape[column])
    plane = Plane.across(Layout.plain(array.shape), row, column, held)
    for _ in range(10):
        rows, columns = (some_range(random, size) for size in matrix.shape)
        values, marks = read_cells(ValueLayer(tensor), plane, rows, columns)
        np.testing.assert_array_equal(values, matrix[np.ix_(rows, columns)])
        assert (marks == PRESENT).all()


@pytest.mark.parametrize("shape", [(4099, 4091), (251, 257, 259), (7, 61, 199, 197)])
def test_no_choice_of_axes_reads_a_tensor_many_times_over(shape):
    for row, column in permutations(range(len(shape)), 2):
        plane = Plane.across(Layout.plain(shape), row, column, {})
        tiles = tiles_of(plane, range(plane.height), range(plane.width))
        boxes = [down + across for tile in tiles for band in plane.boxes(*tile)[0] for down, across in band]
        assert sum(len(rows) * len(columns) for rows, columns in tiles) == np.prod(shape)
        assert sum(box.piece_count * (box.piece_length + CHUNK) for box in boxes) < 3 * np.prod(shape)


@pytest.mark.parametrize("shape", [(), (1_100_003,), (1031, 1033), (3, 400_001), (300_007, 3), (5, 70, 2051)])
@pytest.mark.parametrize("scale", [1, 1.01], ids=["few fail", "most are off"])
def test_the_scan_draws_the_picture_that_a_second_pass_would(shape, scale):
    random = np.random.default_rng(0)
    golden = random.uniform(1, 2, shape).astype("f4")
    actual = np.array(golden * scale)
    actual.flat[random.integers(golden.size, size=60)] = [*random.normal(size=57), np.nan, np.inf, 0]
    tensors = [from_array(BFLOAT16.encode(side), BFLOAT16) for side in (actual, golden)]
    errors, plane = ErrorLayer(run_job(compare_and_draw(*tensors, Rule()))), Plane.overview(Layout.plain(shape))
    assert errors.comparison.pair in _drawn or scale > 1
    drawn, expected = run_job(overview(errors, plane)).base, run_job(whole_raster(errors, plane, 1024, 1024))
    np.testing.assert_array_equal(drawn.marks, expected.marks)
    np.testing.assert_array_equal(drawn.values[drawn.marks > 0], expected.values[expected.marks > 0])


def test_a_map_of_failures_alone_misses_none():
    golden = np.ones((4099, 1031), "f4")
    actual = golden.copy()
    actual[:2500], actual[2500:, :600], actual[-1, -1] = 2, 2, 2
    errors, plane = ErrorLayer(judge(actual, golden), only_failing=True), Plane.overview(Layout.plain(golden.shape))
    raster = run_job(whole_raster(errors, plane, 3, 5))
    assert (raster.marks & FAILS > 0).tolist() == largest_by_loop(actual != golden, raster.rows, raster.columns)


def test_a_flat_tensor_folds_at_any_width():
    values, marks = read_cells(ValueLayer(from_array(np.arange(10))), Plane.folded(10, 4), range(3), range(1, 4))
    assert np.where(marks, values, -1).tolist() == [[1, 2, 3], [5, 6, 7], [9, -1, -1]]


@pytest.mark.parametrize(("name", "shape"), [("NZ", (2, 20, 28)), ("ZN", (20, 28)), ("NC1HWC0", (2, 11, 3, 5))])
@pytest.mark.parametrize("golden_is_plain", [False, True])
def test_filler_is_shown_as_such_and_not_judged(name, shape, golden_is_plain):
    layout, golden = layout_of(name, shape, FLOAT32), np.random.default_rng(0).uniform(1, 2, shape).astype("f4")
    actual = golden.copy()
    actual[..., -1, -1] += 1
    stored = layout.to_storage(actual)
    stored[stored == 0] = np.nan
    first, second = (
        replace(from_array(raw.reshape(layout.storage)), layout=layout) for raw in (stored, layout.to_storage(golden))
    )
    result = run_job(compare(first, from_array(golden) if golden_is_plain else second, Rule()))
    assert (result.elements, result.mismatches) == (golden.size, golden[..., 0, 0].size)
    assert result.first_mismatch[-2:] == (shape[-2] - 1, shape[-1] - 1)
    layout = result.pair.layout
    assert (layout.name == "ND") == golden_is_plain
    plane = Plane.overview(layout)
    marks = read_cells(ErrorLayer(result), plane, range(plane.height), range(plane.width)).marks.reshape(layout.padded)
    assert np.count_nonzero(marks == FILLER) == layout.size - golden.size
    np.testing.assert_array_equal(marks[tuple(map(slice, shape))] & FAILS != 0, actual != golden)


def test_finding_mismatches_across_blocks():
    golden = np.ones(3 * SCAN_SLICE, "f4")
    actual = golden.copy()
    actual[[5, SCAN_SLICE - 1, SCAN_SLICE, -1]] = 2, 3, 9, 4
    result = judge(actual, golden)
    runs = [(run.start, run.length, run.worst) for run in run_job(first_runs(result, 9))]
    assert runs == [(5, 1, 1), (SCAN_SLICE - 1, 2, 8), (3 * SCAN_SLICE - 1, 1, 3)]
    assert run_job(worst_mismatch(result)) == SCAN_SLICE
    assert [run_job(neighbouring_mismatch(result, SCAN_SLICE, way)) for way in (-1, 1)] == [
        SCAN_SLICE - 1,
        3 * SCAN_SLICE - 1,
    ]
    assert [run_job(mismatch_number(result, index)) for index in (SCAN_SLICE, 6)] == [3, None]
    counts = run_job(histogram(ErrorLayer(result), (0, 8)))
    assert (counts.passing.sum(), np.flatnonzero(counts.failing).tolist()) == (3 * SCAN_SLICE - 4, [8, 16, 24, 63])


def test_a_histogram_finds_its_limits_and_leaves_out_what_was_never_written():
    values = np.array([0, 0, 10, 11, 74, np.nan], "f4")
    counts = run_job(histogram(ValueLayer(replace(from_array(values), unwritten=values == 0))))
    np.testing.assert_array_equal(counts.edges, np.arange(10, 75))
    np.testing.assert_array_equal(counts.passing, np.histogram([10, 11, 74], 64)[0])


def test_a_run_goes_on_through_whole_blocks():
    golden = np.ones(4 * SCAN_SLICE, "f4")
    actual = golden.copy()
    actual[SCAN_SLICE - 3 : 3 * SCAN_SLICE + 2], actual[2 * SCAN_SLICE + 7] = 2, 6
    (run,) = run_job(first_runs(judge(actual, golden), 9))
    assert (run.start, run.length, run.worst) == (SCAN_SLICE - 3, 2 * SCAN_SLICE + 5, 5)


def test_an_element_in_full():
    tensor = from_array(np.array([1.372, -1], "f2"))
    assert bit_fields(tensor, 0) == [("0", "01111", "0101111101")]
    assert other_readings(tensor, 1)["bfloat16"] == "-0.007812"
    assert place_of_element(FLOAT16, 992) == (1984, 62, 96)


def test_grid_lines_follow_units_that_do_not_divide_a_row():
    assert borders(every(6), Plane.folded(8, 4), range(2), range(4)) == [(2, 1, 4, 1), (2, 1, 2, 2)]


@pytest.mark.parametrize(
    ("name", "shape"),
    [("NZ", (2, 20, 28)), ("ZN", (2101, 2203)), ("NC1HWC0", (3, 11, 30, 50)), ("FRACTAL_Z", (37, 19, 3, 3))],
)
def test_any_part_of_a_layout_reads_in_logical_order(name, shape):
    layout, counting = layout_of(name, shape, INT32), np.arange(np.prod(shape), dtype="i4")
    tensor = in_logical_order(replace(from_array(layout.to_storage(counting).reshape(layout.storage)), layout=layout))
    random = np.random.default_rng(0)
    scattered = [(int(random.integers(counting.size)), int(2 ** random.uniform(0, 19))) for _ in range(60)]
    for start, length in [(5, 0), *((start, SCAN_SLICE) for start in range(0, counting.size, SCAN_SLICE)), *scattered]:
        stop = min(start + length, counting.size)
        np.testing.assert_array_equal(tensor.values(start, stop), counting[start:stop])


def test_an_error_map_marks_special_values_of_either_side():
    result = judge(np.array([1, np.nan, 1, 1]), np.array([np.nan, 1, np.inf, 1]))
    marks = read_cells(ErrorLayer(result), Plane.folded(4, 4), range(1), range(4)).marks[0]
    assert (marks & (NAN | INFINITE)).tolist() == [NAN, NAN, INFINITE, 0]


@pytest.mark.parametrize("is_dark", [False, True])
def test_only_a_failing_element_has_the_colour_of_failure(is_dark):
    marks, values = np.broadcast_arrays(np.arange(128, dtype="u1")[:, None], np.linspace(-1, 1, 255))
    pixels = paint(Raster(range(128), range(255), values, values, marks), Scale(-1, 1, is_dark))
    is_red = (pixels == (0xFF, 0x1F, 0x5B, 0xFF)).all(axis=2)
    np.testing.assert_array_equal(is_red, marks & (FAILS | EXPLAINED) == FAILS)


def test_where_most_fail_the_shades_show_sign_and_size():
    golden = np.ones((64, 64), "f4")
    errors = np.repeat(np.float32([-100, -0.1, 0.1, 100]), 16)
    for failing_rows, colours in ((64, 4), (8, 1)):
        layer = ErrorLayer(judge(golden + errors * (np.arange(64) < failing_rows)[:, None], golden))
        raster = run_job(whole_raster(layer, Plane.overview(Layout.plain(golden.shape)), 32, 32))
        scale = Scale.covering([raster])
        shown = ["#" + bytes(pixel[:3]).hex() for pixel in paint(raster, scale)[0, ::8]]
        assert (len(set(shown)), shown[-1]) == (colours, "#ff1f5b")
        assert [mark.colour for mark in marks_in(raster, scale)] == list(dict.fromkeys(shown[::-1]))
