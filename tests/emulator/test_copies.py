import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.chips import CHIPS
from ascend_gui.emulator.machine.core import Device, KernelFault
from ascend_gui.emulator.machine.memory import Memory, Region
from ascend_gui.jobs import run_job
from ascend_gui.tensors.dtypes import INT32
from tests.emulator.rig import far, on_core, values


def copy(count, offset=0):
    source = Region(Memory("x", np.arange(1, 65, dtype="i4").view("u1"), written=True, is_global=True), INT32, 0, 64)
    target, device = Region(Memory.blank("UB", 256), INT32, 0, 64), Device(CHIPS[0])
    run_job(device.launch(1, lambda: asc.data_copy(target[offset:], source, count)))
    return target.raw.tolist(), device


def test_a_ragged_tail_is_dropped_and_noted():
    values, device = copy(11)
    assert values == [*range(1, 9), *[0] * 56]
    assert "last 3 of 11" in device.notes[0]
    assert [(record.name, record.source[0]) for record in device.trace] == [("DataCopy", __file__)]


def test_strides_are_gaps():
    values, _device = copy(asc.DataCopyParams(2, 1, 2, 1))
    assert values[:24] == [*range(1, 9), *[0] * 8, *range(25, 33)]


@pytest.mark.parametrize(("count", "offset", "message"), [(8, 1, "byte 4 of UB"), (64, 8, "element 63")])
def test_a_bad_address_stops_the_run(count, offset, message):
    with pytest.raises(KernelFault, match=rf"DataCopy on core 0 \(test_copies.py:\d+\).*{message}"):
        copy(count, offset)


def at(position, dtype, size):
    return asc.LocalTensor(dtype, asc.TPosition[position], 0, size)


@pytest.mark.parametrize(
    ("chip", "dtype", "moved"), [("A2", "float32", 32), ("A2", "float16", 64), ("950", "float32", 16)]
)
def test_the_bias_table_has_its_own_unit_and_widens_halves(chip, dtype, moved):
    def body(rig):
        source, table = at("C1", getattr(asc, dtype), 128), at("C2", asc.float32, 1024 if chip == "950" else 256)
        asc.data_copy(source, far(np.arange(1, 129, dtype=dtype)), 128)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(table, source, asc.DataCopyParams(1, 2, 0, 0))
        return np.trim_zeros(values(table)).tolist()

    assert on_core(body, chip)[0] == list(range(1, moved + 1))


@pytest.mark.parametrize(("bits", "padded", "warns"), [(0x3F800000, 1, False), (1, 2.0**-149, True)])
def test_the_older_pad_params_hold_raw_bits(bits, padded, warns):
    def body(rig):
        dst, pad = rig.blank("float32", 8), asc.DataCopyPadParams(True, 0, 2, bits)
        asc.data_copy_pad(dst, far(np.ones(8, "f4")), asc.DataCopyParams(1, 24, 0, 0), pad)
        return values(dst)[7]

    value, device = on_core(body)
    assert (value, "raw bits" in " ".join(device.notes)) == (padded, warns)


def test_nd_to_nz_counts_int4_in_bytes():
    def body(rig):
        source, dst = far(np.arange(1, 33, dtype="u1")).typed(asc.int4), at("A1", asc.int4, 64)
        asc.data_copy(dst, source, asc.Nd2NzParams(1, 1, 32, 0, 32, 1, 1, 0))
        return values(dst.reinterpret_cast(asc.uint8)).tolist()

    assert on_core(body)[0] == list(range(1, 33))


def test_conversions_agree_with_the_layouts_of_numpy():
    matrices = np.arange(2 * 16 * 32, dtype="f2").reshape(2, 16, 32)
    fractals, back = matrices.reshape(2, 16, 2, 16).swapaxes(1, 2), np.zeros_like(matrices)

    def body(rig):
        ub, l1 = rig.blank("float16", 20992), at("A1", asc.half, 1024)
        asc.data_copy(ub, far(matrices.ravel()), asc.Nd2NzParams(2, 16, 32, 512, 32, 16, 1, 20480))
        asc.data_copy(l1, far(matrices.swapaxes(1, 2).ravel()), asc.Dn2NzParams(2, 16, 32, 512, 16, 16, 1, 512))
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(far(back.ravel()), ub, asc.Nz2NdParamsFull(2, 16, 32, 80, 16, 32, 512))
        return values(ub)[20480:], values(l1)

    second, by_column = on_core(body, "950")[0]
    assert (second == fractals[1].ravel()).all()
    assert (by_column == fractals.ravel()).all()
    assert (back == matrices).all()


def test_a_slice_is_the_vendors_example():
    source = np.arange(3 * 87, dtype="f4").reshape(3, 87)

    def body(rig):
        dst, info = rig.blank("float32", 96), asc.SliceInfo
        lists = [info(0, 47, 0, 3, 48), info(0, 1, 0, 1, 2)], [info(16, 70, 7, 3, 87), info(0, 2, 1, 1, 3)]
        asc.data_copy(dst, far(source.ravel()), *lists, 2)
        return values(dst)

    assert (on_core(body)[0] == source[::2, np.r_[16:40, 47:71]].ravel()).all()


def test_the_310p_takes_fractals_out_of_l0c_by_data_copy():
    sums = np.arange(-300, 468, dtype="f4")

    def body(rig):
        l0c, dst, matrix = at("CO1", asc.float32, 768), rig.blank("float16", 512), asc.BlockMode.BLOCK_MODE_MATRIX
        asc.data_copy(l0c, rig.local(sums), asc.DataCopyParams(1, 3, 0, 0), asc.DataCopyEnhancedParams(matrix))
        asc.data_copy(dst, l0c, asc.DataCopyParams(2, 1, 1, 0), asc.DataCopyEnhancedParams(matrix, is_relu=True))
        return values(dst)

    assert (on_core(body, "310P")[0] == sums.reshape(3, 256)[::2].ravel().clip(0)).all()


def test_paths_that_a_chip_lacks():
    with pytest.raises(KernelFault, match="from L1 to GM"):
        on_core(lambda rig: asc.data_copy(far(np.zeros(8, "f4")), at("A1", asc.float32, 8), 8), "950")
    with pytest.raises(KernelFault, match="only GM and UB"):
        on_core(lambda rig: at("A1", asc.float32, 8).get_value(0))


@pytest.mark.parametrize("nearest", [False, True])
def test_nd_dma_transposes_and_pads(nearest):
    source = np.arange(12, dtype="f4").reshape(3, 4)

    def body(rig):
        params = asc.NdDmaParams(asc.NdDmaLoopInfo([4, 1], [1, 8], [3, 4], [2, 1], [3, 0]), -1)
        asc.data_copy(dst := rig.blank("float32", 40), far(source.ravel()), params, asc.NdDmaConfig(nearest))
        return values(dst).reshape(5, 8)

    how = {"mode": "edge"} if nearest else {"constant_values": -1}
    assert (on_core(body, "950")[0] == np.pad(source.T, ((1, 0), (2, 3)), **how)).all()


def test_loop_mode_repeats_a_compact_copy_until_it_is_reset():
    source, inward = np.arange(1, 385).astype("u1"), asc.DataCopyMVType.OUT_TO_UB

    def body(rig):
        dst, pad = rig.local(np.zeros(576, "u1")), asc.DataCopyPadExtParams(asc.uint8, True, 0, 0, 7)
        asc.set_loop_mode_para(asc.LoopModeParams(2, 2, 96, 128, 192, 288), inward)
        asc.data_copy_pad(dst, far(source), asc.DataCopyExtParams(2, 40, 8, 0), pad, asc.PaddingMode.Compact)
        asc.reset_loop_mode_para(inward)
        asc.data_copy(dst[544:], far(source), 32)
        return values(dst)

    expected = np.zeros(576, "u1")
    for start, piece in zip((0, 128, 288, 416), source.reshape(4, 2, 48), strict=True):
        expected[start : start + 96] = [*piece[:, :40].ravel(), *[7] * 16]
    expected[544:] = source[:32]
    assert (on_core(body, "950")[0] == expected).all()


@pytest.mark.parametrize(("chip", "filler"), [("A2", 1), ("950", -1)])
def test_with_no_padding_asked_for_only_the_950_fills_the_block_with_the_value(chip, filler):
    def body(rig):
        dst, pad = rig.blank("int8", 64), asc.DataCopyPadExtParams(asc.int8, True, 0, 0, -1)
        asc.data_copy_pad(dst, far(np.arange(1, 41, dtype="i1")), asc.DataCopyExtParams(1, 40, 0, 0), pad)
        return values(dst)

    assert on_core(body, chip)[0].tolist() == [*range(1, 41), *[filler] * 24]


def test_padded_rows_reach_l1_in_nz_and_come_back():
    rows = np.arange(3 * 48, dtype="f2").reshape(3, 48)  # each has 20 elements, padding to 32, and a gap of a block

    def body(rig):
        l1, back = asc.LocalTensor(asc.float16, asc.TPosition.TSCM, 0, 96), rig.blank("float16", 96)
        pieces, matrix = asc.DataCopyExtParams(3, 40, 1, 8), asc.Nd2NzParams(1, 3, 20, 0, 24, 3, 1, 0)
        asc.copy_pad_to_l1(l1, rig.local(rows), pieces, matrix)
        asc.data_copy_l1_to_ub(back, l1, 96)
        return np.hstack(back.raw.reshape(2, 3, 16))

    assert np.array_equal(on_core(body, "950")[0], np.pad(rows[:, :20], [(0, 0), (0, 12)]))
