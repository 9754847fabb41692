"""Kernels launched from Python: arrays, tiling data, queues and chips."""

import pickle
import runpy

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.chips import chip_named
from ascend_gui.emulator.machine.core import Device, KernelFault, current_core
from ascend_gui.errors import UserError
from ascend_gui.jobs import run_job
from tests.configs import write_config
from tests.emulator.rig import far, on_core, values


class Shape(asc.Struct):
    width = asc.Field(dtype=asc.uint8, default=8)


class Tiling(asc.Struct):
    shape = asc.StructField(Shape)
    computed = asc.Field(dtype=asc.int32)


@asc.jit
def number_rows(out, tiling: Tiling):
    row, width = asc.GlobalTensor(), tiling.shape.width
    row.set_global_buffer(out + asc.get_block_idx() * width, width)
    local = asc.LocalTensor(asc.DataType("int32"), asc.TPosition.VECOUT, 0, width)
    asc.duplicate(local, asc.get_block_idx() + 1, count=tiling.computed)
    asc.set_flag(asc.HardEvent.V_MTE3)
    asc.wait_flag(asc.HardEvent.V_MTE3)
    asc.data_copy(row, local, width)


def test_arrays_are_written_in_place():
    out = np.full((3, 8), 9, "i4")
    device = number_rows[3, asc.current_stream()](out, Tiling(computed=8))
    assert out.tolist() == [[row] * 8 for row in (1, 2, 3)]
    assert [(record.core, record.name) for record in device.trace] == [
        (core, name) for core in range(3) for name in ("Duplicate", "SetFlag", "WaitFlag", "DataCopy")
    ]


def test_a_launch_that_stores_leftovers_writes_its_arrays_and_then_raises():
    out = np.full((3, 8), 9, "i4")
    with pytest.raises(UserError, match="3 of the 24 elements of out") as raised:
        number_rows[3](out, Tiling(computed=7))
    assert out.tolist() == [[row] * 7 + [0] for row in (1, 2, 3)]
    assert [hazard.kind.value for hazard in pickle.loads(pickle.dumps(raised.value)).hazards] == ["undefined"]


@pytest.mark.parametrize(
    ("cores", "out", "message"),
    [(1, np.zeros(16, "i4")[::2], "contiguous"), (0, 0, "1 to")],
)
def test_a_bad_launch_is_refused(cores, out, message):
    with pytest.raises(KernelFault, match=message):
        number_rows[cores](out, Tiling(computed=8))


def test_the_trace_keeps_what_a_kernel_later_changes():
    @asc.jit
    def kernel(x):
        tensor, params = asc.GlobalTensor(), asc.DataCopyParams(1, 0)
        for params.block_len in (1, 2):
            tensor.set_global_buffer(x + params.block_len, 8)
            asc.data_copy(asc.LocalTensor(x.dtype, asc.TPosition.VECIN, 32 * params.block_len**2, 16), tensor, params)

    device = kernel[1](np.zeros(32, "f4"))
    assert [(each.reads[0].region.address, each.arguments[0].block_len) for each in device.trace] == [(4, 1), (8, 2)]
    assert "32 bytes past the end of the size that set_global_buffer gave to x" in device.hazards[0].message


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda que, pipe: [que.alloc_tensor(asc.half) for _ in range(3)], "all 2 buffers"),
        (lambda que, pipe: que.deque(asc.half), "empty"),
        (lambda que, pipe: [que.enque(que.alloc_tensor(asc.half)) for _ in range(2)], "full at its depth of 1"),
        (lambda que, pipe: [*map(que.free_tensor, [que.alloc_tensor(asc.half)] * 2)], "has been freed"),
        (lambda que, pipe: que.enque(asc.LocalTensor(asc.half, asc.TPosition.VECIN, 512, 8)), "did not come from"),
        (lambda que, pipe: asc.TQue().alloc_tensor(asc.half), "Call init_buffer"),
        (lambda que, pipe: [pipe.init_buffer(buf := asc.TBuf(), 196_608), buf.get(asc.half)], "196,480 of 196,608 are"),
        (lambda que, pipe: asc.data_copy(que.alloc_tensor(asc.half), asc.GlobalTensor(), 16), "points nowhere"),
    ],
)
def test_a_misused_queue_stops_the_run(misuse, message):
    def body(rig):
        que, pipe = asc.TQue(asc.TPosition.VECIN, 1), asc.TPipe()
        pipe.init_buffer(que, 2, 50)
        misuse(que, pipe)

    with pytest.raises(KernelFault, match=message):
        on_core(body)


def test_what_a_chip_does_not_check_is_noted_and_the_run_goes_on():
    def body(rig):
        que, pipe = asc.TQue(asc.TPosition.VECIN, 1), asc.TPipe()
        pipe.init_buffer(que, 1, 64)
        pipe.init_buffer(small := asc.TBuf(), 128)
        pipe.init_buffer(asc.TBuf(), 196_608)
        data = small.get(asc.int32, 40)
        asc.create_vec_index(data, 0, 32)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(data, data[8:], 24)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        assert (data.get_size(), data.get_value(0), data.get_value(23)) == (32, 8, 31)
        que.enque(tensor := que.alloc_tensor(asc.half))
        que.free_tensor(tensor)

    device = on_core(body)[1]
    assert any(hazard.is_error and "still in the queue" in hazard.message for hazard in device.hazards)
    assert [note[:10] for note in device.notes] == ["UB is full", "Get asks f", "Assumed: D"]


@pytest.mark.parametrize("seed", range(20))
def test_data_copy_pad_counts_bytes_outside_and_blocks_inside(seed):
    rows, length, outer, inner, left, right = np.random.default_rng(seed).integers((1, 1, 0, 0, 1, 0), 9).tolist()
    source, back = np.arange(1, 257, dtype="u2") * 257, np.zeros(256, "u2")
    row = -(-(left + length + right) // 16) * 16
    expected = np.zeros(2048, "u2")
    for piece in range(rows):
        data = source.view("u1")[piece * (2 * length + outer) :][: 2 * length].copy().view("u2")
        expected[piece * (row + 16 * inner) :][:row] = [*[7] * left, *data, *[7] * (row - left - length)]

    def body(rig):
        local = rig.blank("uint16", 2048)
        pad = asc.DataCopyPadExtParams(asc.uint16, True, left, right, 7)
        asc.data_copy_pad(local, far(source), asc.DataCopyExtParams(rows, 2 * length, outer, inner), pad)
        asc.data_copy_pad(far(back), local, asc.DataCopyExtParams(2, 6, 1, 4))
        return values(local)

    assert on_core(body)[0].tolist() == expected.tolist()
    assert back[:9].tolist() == [*expected[:3], 0, 0, *expected[32:35], 0]


@pytest.mark.parametrize(
    ("spelling", "family", "cores"),
    [
        ("ascend910b", "A2", 48),
        ("Ascend910B", "910", 30),
        ("910b4", "A2", 40),
        ("Atlas A2 training series", "A2", 48),
        ("ascend910_93", "A2", 48),
        ("Ascend910_9362", "A2", 40),
        ("Ascend950DT_9581", "950", 64),
        ("Atlas 200I/500 A2", "310B", 1),
        ("Ascend310P3Vir04", "310P", 8),
        ("kirinx90", "X90", 1),
        ("ft04", "MT7004", 4),
    ],
)
def test_chips_by_any_spelling(spelling, family, cores):
    assert (chip_named(spelling).family, chip_named(spelling).vector_cores) == (family, cores)


def test_an_unknown_chip_gets_a_suggestion():
    with pytest.raises(UserError, match="Did you mean Kirin9030"):
        chip_named("Kirin9031")


def test_a_repeated_call_is_checked_again_once_an_operand_differs():
    @asc.jit
    def kernel():
        x = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 64)
        asc.duplicate(x, 0, 64)
        asc.adds(x, x, 1, 64)
        asc.adds(x, x, 2, 64)
        assert x.get_value(63) == 3
        x.set_size(32)
        asc.adds(x, x, 2, 64)

    assert "writes 128 bytes past the end of x" in kernel[1]().hazards[0].message


def test_a_torch_tensor_of_a_dtype_that_numpy_lacks_is_written_in_place():
    torch = pytest.importorskip("torch")

    @asc.jit
    def mark(out):
        tensor = asc.GlobalTensor()
        tensor.set_global_buffer(out)
        tensor.set_value(1, 1.5)

    mark[1](out := torch.zeros(3, dtype=torch.bfloat16, requires_grad=True))
    assert out.tolist() == [0, 1.5, 0]


@pytest.mark.parametrize("by_setter", [False, True])
def test_narrow_numpy_integers_count_as_their_values(by_setter):
    image, byte = np.arange(255 * 16, dtype="i4").astype("f2"), np.uint8
    pads = np.array([1, 16, 0, 0], byte)

    def body(rig):
        l1, l0a = (
            asc.LocalTensor(asc.half, position, 0, 272 * 16) for position in (asc.TPosition.A1, asc.TPosition.A2)
        )
        asc.data_copy(l1, far(image), image.size)
        asc.set_fmatrix(byte(1), byte(255), pads)
        params = asc.LoadData3DParamsV2(pads, byte(1), byte(255), byte(16), byte(16), 272, pad_value=7)
        asc.load_data(l0a, l1, params, asc.IsResetLoad3dConfig(is_set_fmatrix=not by_setter))
        return values(l0a)

    np.testing.assert_array_equal(on_core(body)[0], np.pad(image, (16, 256), constant_values=7))


COPY = """
from ascend_gui import asc

@asc.jit
def copy(x, z, count: int):
    source, target = asc.GlobalTensor(), asc.GlobalTensor()
    source.set_global_buffer(x)
    target.set_global_buffer(z)
    local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, 16)
    asc.data_copy(local, source, count)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(target, local, count)
"""


@pytest.mark.parametrize(("count", "said"), [(16, "past the end"), (8, "4 of the 12 elements of z")])
def test_a_launch_from_python_behaves_as_one_from_a_config(cli, tmp_path, count, said):
    (tmp_path / "copy.py").write_text(COPY)
    x, z = np.arange(12, dtype="f4"), np.zeros(12, "f4")
    config = write_config(tmp_path, "Mine", {"x": x}, {"z": x}, {"count": count})
    (result,) = cli("run", config, "--kernel", tmp_path / "copy.py", "--json").json["results"]
    device = runpy.run_path("copy.py")["copy"][1](x, z, count)
    assert z.tolist() == np.fromfile(result["outputs"][0]["file"], "f4").tolist() == [*x[:count], 0, 0, 0, 0][:12]
    assert said in str(result["hazards"]) and said in str([*device.notes, *device.hazards])


def test_arrays_that_overlap_are_one_memory():
    @asc.jit
    def kernel(whole, tail):
        first, second = asc.GlobalTensor(), asc.GlobalTensor()
        first.set_global_buffer(whole)
        second.set_global_buffer(tail)
        second.set_value(0, 5)
        first.set_value(0, first.get_value(8) + 1)

    kernel[1](x := np.zeros(16, "i4"), x[8:])
    assert x.tolist() == [6, *[0] * 7, 5, *[0] * 7]


def test_a_note_has_a_kind_a_severity_and_a_line():
    def body(rig):
        asc.data_copy(rig.blank("float32", 16), far(np.ones(16, "f4")), 11)

    (note,) = on_core(body)[1].notes
    assert (note.kind.value, note.severity) == ("pitfall", "warning")
    assert note.source == (__file__, body.__code__.co_firstlineno + 1)
    assert pickle.loads(pickle.dumps(note)).source == note.source


def test_a_core_that_waits_lets_the_others_run():
    def kernel():
        core = current_core()
        order.append(core.index)
        assert core.wait_until(lambda: len(order) >= 5 - core.index)
        order.append(core.index)

    order = []
    run_job(Device(chip_named("A2")).launch(3, kernel))
    assert order == [0, 1, 2, 2, 1, 0]


def test_cores_that_all_wait_are_told_so_and_a_closed_launch_ends_them():
    def kernel():
        try:
            answers.append(current_core().wait_until(lambda: False))
        finally:
            answers.append("ended")

    answers, errors = [], np.geterr()
    job = Device(chip_named("A2")).launch(2, kernel)
    next(job)
    assert np.geterr() == errors
    job.close()
    run_job(Device(chip_named("A2")).launch(2, kernel))
    assert answers == ["ended", False, "ended", False, "ended"]
