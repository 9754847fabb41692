"""What the Steps tab shows, without the window. Expected values are worked out from the vendor's address rule."""

import os

import numpy as np
import pytest

from ascend_gui.config.document import Document
from ascend_gui.emulator.machine.patterns import Lanes
from ascend_gui.errors import UserError
from ascend_gui.jobs import run_job
from ascend_gui.operators import all_operators
from ascend_gui.presenters.steps.buffers import Buffers
from ascend_gui.presenters.steps.convert import ConvertedValues
from ascend_gui.presenters.steps.cores import writing_cores
from ascend_gui.presenters.steps.edits import toggled
from ascend_gui.presenters.steps.grids import State, StepGrids
from ascend_gui.presenters.steps.origin import origin
from ascend_gui.presenters.steps.replay import replay
from ascend_gui.presenters.steps.words import call_text, cell_text
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.kernels import KernelName
from ascend_gui.workflows.configs.new import new_config
from ascend_gui.workflows.run.child_process import emulate_in_child
from ascend_gui.workflows.run.files import emulate
from ascend_gui.workflows.run.stop import RunStopped
from tests.configs import rewrite, write_config
from tests.kernels import write_kernel_case

X = np.arange(512, dtype="f4")


def blank(dtype, *shape, **more):
    return {"dtype": dtype, "shape": list(shape), "data_file": "", **more}


def run(path, **choices):
    return run_job(emulate(check(Document.load(path), **choices)))


def add(folder, attrs, x=X, **choices):
    return run(
        write_config(folder, "Add", {"x": x, "y": 1000 * x}, {"z": blank("float32", *x.shape)}, attrs), **choices
    )


def step_of(result, name):
    return [record.name for record in result.trace].index(name)


def picture(result, step=None):
    step = step_of(result, "Add") if step is None else step
    record = result.trace[step]
    return StepGrids(result.checked.chip, record, run_job(replay(result.checked, step)).snapshot(step, record))


def having(grid, repeat, state):
    """Elements, counted from the operand's start."""
    cells = np.flatnonzero(grid.states(repeat) == state)
    return [(grid.address(cell) - grid.region.address * 8) // grid.dtype.bits for cell in cells]


def story(result, index):
    return run_job(origin(result, result.outputs[0], index))


def test_lanes_follow_the_mask_and_the_strides(tmp_path):
    result = add(tmp_path, {"mask": [0x0305, 0], "repeatTimes": 2, "src0BlkStride": 2, "src0RepStride": 16})
    shown = picture(result, step := step_of(result, "Add"))
    x, _y, z = shown.grids
    assert call_text(Buffers(result.trace), step) == "Add(zLocal, xLocal, yLocal, {0x305, 0x0}, 2, {1, 2, 1, 8, 16, 8})"
    assert (having(x, 1, State.ACTIVE), having(x, 1, State.DONE)) == ([128, 130, 144, 145], [0, 2, 16, 17])
    assert having(x, 0, State.MASKED)[:8] == [1, 3, 4, 5, 6, 7, 18, 19]
    assert having(x, 0, State.SKIPPED)[:9] == [*range(8, 16), 24]
    first, second = (shown.values(z, repeat) for repeat in (0, 1))
    assert first.numbers[first.is_real].tolist() == [0, 2002, 8016, 9017]
    assert second.numbers[second.is_real].tolist()[4:] == [64128, 66130, 72144, 73145]
    text = cell_text(Buffers(result.trace), step, shown, 1, z, 72)
    assert text == "block 9, lane 8:  zLocal[72] = 72144  ←  xLocal[144] = 144, yLocal[72] = 72000"


def test_a_long_gap_takes_one_line(tmp_path):
    x = picture(add(tmp_path, {"mask": [64], "src0BlkStride": 7})).grids[0]
    assert x.lines[:4].tolist() == [0, -6, 8, -6]


def test_a_value_that_a_later_repeat_overwrites_is_still_shown(tmp_path):
    shown = picture(add(tmp_path, {"mask": [64], "repeatTimes": 3, "dstRepStride": 0}))
    assert [shown.values(shown.target, repeat).numbers[1] for repeat in range(3)] == [1001, 65 * 1001, 129 * 1001]


def test_the_count_form_has_repeats_and_a_masked_tail(tmp_path):
    shown = picture(add(tmp_path, {"calCount": 67}))
    assert (shown.repeats, having(shown.target, 1, State.ACTIVE)) == (2, [64, 65, 66])
    assert having(shown.target, 1, State.MASKED) == [*range(67, 128)]


@pytest.mark.parametrize("operator", all_operators(), ids=lambda operator: operator.name)
def test_every_operator_can_be_stepped_through(operator, tmp_path):
    """And the last store to the output holds what the run gave."""
    document = new_config(operator, tmp_path)
    checked = check(document)
    for spec in filter(lambda spec: spec.data_file, checked.config.inputs):
        numbers = np.arange(spec.size) % 7 * 4
        spec.dtype.pack(spec.dtype.encode(numbers)).tofile(tmp_path / spec.data_file)
    result = run_job(emulate(check(document)))
    snapshots, buffers, output, stores = run_job(replay(result.checked, 0)), Buffers(result.trace), result.outputs[0], 0
    for step, record in enumerate(result.trace):
        shown = StepGrids(result.checked.chip, record, snapshots.snapshot(step, record))
        assert call_text(buffers, step).endswith(")")
        buffers.occupants(step)
        for grid in shown.grids:
            assert cell_text(buffers, step, shown, 0, grid, int(grid.cells[0])).startswith("block")
        if (grid := shown.target) and grid.region.memory.name == output.spec.name and grid.dtype is output.spec.dtype:
            at = np.array([grid.address(cell) for cell in grid.cells[:40]]) // grid.dtype.bits
            real = at < output.tensor.size
            values = shown.values(grid, shown.repeats - 1).numbers[grid.cells[:40]]
            np.testing.assert_array_equal(values[real], output.tensor.values()[at[real]])
            stores += 1
    assert stores
    assert story(result, 0).maker
    assert writing_cores(result, output.spec)(np.array([0])).tolist() == [0]


def test_a_reel_keeps_the_steps_around_the_wanted_one_within_its_budget(tmp_path):
    result = add(tmp_path, {}, np.arange(400_000, dtype="f4"))
    snapshots = run_job(replay(result.checked, 50, budget=1 << 20))
    assert (0 in snapshots, 48 in snapshots, 52 in snapshots, len(result.trace) - 1 in snapshots) == (
        False,
        True,
        True,
        False,
    )
    assert snapshots.snapshot(50, result.trace[50]) == run_job(replay(result.checked, 0)).snapshot(50, result.trace[50])


def test_a_kernel_is_replayed_in_another_process_and_must_take_the_same_course(tmp_path):
    config, file = write_kernel_case(tmp_path), tmp_path / "mine.py"
    result = run(config, kernel=KernelName(file, "scaled_sum"), cores=2)
    rewrite(
        file,
        "asc.muls(z, z, scale, tile)",
        "asc.muls(z, z, scale, tile // 2); open('pid', 'w').write(str(os.getpid()))",
    )
    rewrite(file, "from ascend_gui", "import os; from ascend_gui")
    snapshots = run_job(replay(result.checked, 0))
    assert int((tmp_path / "pid").read_text()) != os.getpid()
    add = next(step for step, record in enumerate(result.trace) if (record.core, record.name) == (1, "Add"))
    shown = StepGrids(result.checked.chip, result.trace[add], snapshots.snapshot(add, result.trace[add]))
    assert shown.values(shown.target, 0).numbers.tolist() == (4 * X[256:320]).tolist()
    with pytest.raises(UserError, match="another path"):
        snapshots.snapshot(add + 1, result.trace[add + 1])


@pytest.mark.parametrize(
    ("fault", "words"),
    [("asc.muls(z[1:], z, scale, 8)", "not a multiple of 32"), ("[][0]", "IndexError")],
)
def test_the_steps_before_a_fault_come_with_its_message_and_can_be_replayed(tmp_path, fault, words):
    config, file = write_kernel_case(tmp_path), tmp_path / "mine.py"
    rewrite(file, "asc.muls(z, z, scale, tile)", fault)
    checked = check(Document.load(config), kernel=KernelName(file, "scaled_sum"))
    with pytest.raises(UserError, match=words) as stopped:
        run_job(emulate_in_child(checked, len))
    trace = stopped.value.trace
    assert [record.name for record in trace] == [
        *["AllocTensor", "DataCopy", "EnQue"] * 2,
        "DeQue",
        "DeQue",
        "AllocTensor",
        "Add",
    ]
    shown = StepGrids(checked.chip, trace[9], run_job(replay(checked, 9)).snapshot(9, trace[9]))
    assert shown.values(shown.target, 0).numbers.tolist() == (4 * X[:64]).tolist()


def test_a_fault_is_told_even_if_its_steps_cannot_leave_the_process(tmp_path):
    config, file = write_kernel_case(tmp_path), tmp_path / "mine.py"
    rewrite(file, "asc.muls(z, z, scale, tile)", "asc.muls(z, z, type('Own', (float,), {})(2), tile); [][0]")
    with pytest.raises(UserError, match="IndexError") as stopped:
        run_job(emulate_in_child(check(Document.load(config), kernel=KernelName(file, "scaled_sum")), len))
    assert not isinstance(stopped.value, RunStopped)


def test_an_element_is_followed_to_its_core_repeat_and_inputs(tmp_path):
    result = add(tmp_path, {}, np.arange(40_000, dtype="f4").reshape(100, 400), cores=3)
    tile = result.trace[step_of(result, "DataCopy")].writes[0].pattern.length
    found = story(result, tile + 130)
    row, column = divmod(tile + 130, 400)
    assert (result.trace[found.maker.step].name, found.maker.repeat) == ("Add", 2)
    assert found.text.splitlines() == [
        "Stored by DataCopy on core 1.",
        "Computed by Add on core 1, repeat 2.",
        f"It comes from x[{row}, {column}], y[{row}, {column}].",
    ]
    cores = writing_cores(result, result.outputs[0].spec)
    assert cores(np.array([[0, tile - 1], [tile, 39_999]])).tolist() == [[0, 0], [1, 2]]


def test_what_nothing_computed_or_stored_is_said_to_be_so(tmp_path):
    result = add(tmp_path, {"calCount": 3}, np.arange(5000, dtype="f4"))
    assert story(result, 5).text == "Stored by DataCopy on core 0.\nIt comes from zLocal[5], which nothing wrote."
    assert (story(result, 4999).maker, story(result, 4999).text) == (None, "No instruction wrote this element.")
    assert writing_cores(result, result.outputs[0].spec)(np.array([5, 4999])).tolist() == [0, -1]


def test_an_earlier_tile_is_not_blamed_for_a_lost_tail(tmp_path):
    result = add(tmp_path, {"calCount": 20_000}, np.arange(24_000, dtype="f4"), cores=1)
    assert "Nothing computed it" in story(result, 20_001).text


@pytest.mark.parametrize("layout", ["ND", "FRACTAL_NZ"])
def test_a_product_comes_from_a_row_and_a_column(tmp_path, layout):
    inputs = {"a": np.ones((512, 48), "f2"), "b": np.ones((48, 512), "f2")}
    result = run(write_config(tmp_path, "Matmul", inputs, {"c": blank("float32", 512, 512, format=layout)}))
    spec, index = result.outputs[0].spec, result.outputs[0].tensor.arrangement.offset((500, 7))
    found = story(result, index)
    assert found.inputs == (
        "It comes from 48 elements from a[500, 0] to a[500, 47], 48 elements from b[0, 7] to b[47, 7]."
    )
    maker = result.trace[found.maker.step]
    assert (maker.name, maker.core > 0) == ("Mmad", True)
    assert writing_cores(result, spec)(np.array([index])).tolist() == [maker.core]


def test_lanes_are_switched_like_the_first_and_a_count_becomes_a_mask():
    masked, counted = Lanes(0b101 | 1 << 70, 2, 16, 1, 8, 128), Lanes(2**64 - 1, 1, 64, 1, 1, 64, 3)
    assert toggled({"mask": [5, 64]}, masked, {1, 2, 65}, 1) == {"mask": [7, 66]}
    assert toggled({"mask": [0, 0]}, counted, {1}, 1) == {"mask": [5, 0], "repeatTimes": 1}
    with pytest.raises(UserError, match="at least one lane"):
        toggled({"mask": [0, 0]}, counted, {0, 1, 2}, 0)


def test_a_conversion_shows_bits_and_exact_errors(tmp_path):
    values = np.array([2049, 2**53 + 1, 70_000], "i8")
    conversion = ConvertedValues(
        run(write_config(tmp_path, "ConvertToTensor", {"v": values}, {"o": blank("float16", 3)}))
    )
    assert conversion.row(0)[:4] == ("2049", "2048", [("0", "11010", "0" * 10)], "-1")
    assert (conversion.row(2).value, conversion.row(2).error) == ("inf", "lost")
    errors = {row.label: row.error for row in conversion.in_every_dtype(1)}
    assert (errors["float64"], errors["int64"], len(errors)) == ("-1", "", 13)
    assert errors["int8"] == f"-{2**53}"


def test_the_padding_that_load3d_adds_is_marked(tmp_path):
    attrs = {"filterH": 3, "filterW": 3, "padList": [1, 1, 1, 1]}
    image, matrix = np.ones((1, 16, 4, 4), "f2"), blank("float16", 16, 144)
    result = run(write_config(tmp_path, "Load3D", {"image": image}, {"matrix": matrix}, attrs))
    shown = picture(result, [record.name for record in result.trace].index("Load3D"))
    is_padding = shown.target.states(0) == State.PADDING
    assert is_padding.sum() == 16 * (12 * 12 - 10 * 10)
    assert np.array_equal(is_padding, shown.values(shown.target, 0).numbers == 0)


@pytest.mark.parametrize(("channels", "more"), [(32, {"kStartPt": 16, "strideW": 5}), (20, {"channelSize": 20})])
def test_every_pixel_that_load3d_reads_is_on_its_sheet(tmp_path, channels, more):
    image, attrs = np.ones((1, channels, 6, 16), "f2"), {"filterH": 2, "filterW": 1, "strideH": 2, **more}
    shape = (3 * 4, 48) if channels == 32 else (3 * 16, 40)
    result = run(write_config(tmp_path, "Load3D", {"image": image}, {"matrix": blank("float16", *shape)}, attrs))
    source = picture(result, [record.name for record in result.trace].index("Load3D")).grids[0]
    assert (source.cells < source.size).sum() == shape[0] * shape[1]


def test_a_sum_over_too_many_elements_still_names_its_instructions(tmp_path):
    result = run(write_config(tmp_path, "ReduceSum", {"x": np.ones(120_000, "f4")}, {"z": blank("float32", 1)}))
    found = story(result, 0)
    assert result.trace[found.maker.step].name == "ReduceSum"
    assert found.inputs == "It comes from more elements than can be followed."


def test_half_a_byte_is_followed_through_a_copy_of_bytes(tmp_path):
    result = run(write_config(tmp_path, "Cast", {"x": np.ones(100, "f2")}, {"z": blank("int4", 100)}))
    assert story(result, 7).inputs == "It comes from x[7]."
