"""The cube's further loads, registers and ways out of L0C, each against a formula in NumPy."""

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.core import KernelFault
from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.tensors.dtypes import dtype_named
from tests.emulator.rig import assert_same, far, on_core, values

RANDOM = np.random.default_rng(0)


def placed(position, array, address=0):
    tensor = asc.LocalTensor(dtype_named(array.dtype.name), asc.TPosition[position], address, array.size)
    Access(tensor, Span(array.size)).write(array.ravel())
    return tensor


def nz(matrix, c0=None):
    return matrix.reshape(len(matrix), -1, c0 or 32 // matrix.itemsize).swapaxes(0, 1).ravel()


def zz(matrix):
    return matrix.reshape(len(matrix) // 16, 16, -1, 32 // matrix.itemsize).swapaxes(1, 2).ravel()


def loaded(source, size, load, chip="A2", position="A2"):
    def body(rig):
        load(dst := placed(position, np.zeros(size, source.dtype)), placed("A1", source))
        return values(dst)

    return on_core(body, chip)[0]


@pytest.mark.parametrize("dtype", ["i1", "f2", "f4"])
@pytest.mark.parametrize("transposed", [False, True])
def test_load_2d_v2_takes_a_block_of_a_matrix(dtype, transposed):
    matrix = RANDOM.integers(-99, 99, (80, 128)).astype(dtype)
    block, c0 = matrix[16:48, 32:96], 32 // matrix.itemsize
    params = asc.LoadData2DParamsV2(1, 32 // c0, 2, 64 // c0, 5, 4 if transposed else 2, transposed)
    got = loaded(nz(matrix), block.size, lambda dst, src: asc.load_data(dst, src, params), "950")
    assert_same(got, nz(block.T if transposed else block))


@pytest.mark.parametrize(("dtype", "side"), [("i1", 32), ("f2", 16), ("f4", 16)])
@pytest.mark.parametrize(("chip", "backwards"), [("A2", False), ("A2", True), ("950", False)])
def test_load_with_transpose_turns_each_square(dtype, side, chip, backwards):
    squares = RANDOM.integers(-99, 99, (6, side, side)).astype(dtype)
    parts = squares[0].nbytes // 512
    params = asc.LoadData2dTransposeParams(5 if backwards else 1, 3, 2, 0, 2, backwards)
    if chip == "950":
        params = asc.LoadData2dTransposeParamsV2(parts, 3, 2 * parts, 0, 2, 0)
    source, chosen = np.concatenate([zz(each) for each in squares]), squares[1::2][:: -1 if backwards else 1]
    got = loaded(source, chosen.size, lambda dst, src: asc.load_data_with_transpose(dst, src, params), chip, "B2")
    assert_same(got, np.array([zz(each.T).reshape(parts, -1) for each in chosen]).swapaxes(0, 1).ravel())


@pytest.mark.parametrize(
    ("chip", "position", "blocks", "pipe"),
    [
        ("A2", "A1", [0, 1, 5, 6], Pipe.MTE2),
        ("A2", "B2", np.r_[0:32, 80:112], Pipe.MTE1),
        ("310P", "A1", range(32), Pipe.MTE2),
    ],
)
def test_init_const_value_counts_blocks_or_fractals(chip, position, blocks, pipe):
    def body(rig):
        asc.init_const_value(dst := placed(position, np.zeros(2048, "f2")), asc.InitConstValueParams(2, 2, 3, 1.5))
        return np.flatnonzero((values(dst).reshape(-1, 16) == 1.5).all(axis=1)).tolist()

    filled, device = on_core(body, chip)
    assert (filled, device.trace[-1].pipe) == (list(blocks), pipe)


IMAGE = RANDOM.integers(1, 99, (2, 8, 8, 16)).astype("f2")  # C1, H, W, C0
_WINDOWS = np.lib.stride_tricks.sliding_window_view(np.pad(IMAGE, ((0, 0), (1, 1), (1, 1), (0, 0))), (3, 3), (1, 2))
MATRIX = _WINDOWS.transpose(1, 2, 0, 4, 5, 3).reshape(64, 288)


def window(rows, columns, top=0, left=0):
    return asc.LoadData3DParamsV2((1, 1, 1, 1), 8, 8, 32, columns, rows, left, top, filter_w=3, filter_h=3)


@pytest.mark.parametrize(("mode", "expected"), [(0, MATRIX[np.r_[16:32, 48:64], :32]), (1, MATRIX[16:32, :64])])
def test_repeats_join_their_windows(mode, expected):
    def load(dst, src):
        asc.set_load_data_repeat(asc.LoadDataRepeatParam(2, 2, mode))
        asc.load_data(dst, src, window(16, 32, top=16))

    assert_same(loaded(IMAGE, expected.size, load), zz(expected))


def test_packed_parameters_use_the_registers():
    def load(dst, src):
        asc.set_fmatrix(8, 8, (1, 1, 1, 1))
        asc.set_load_data_padding_value(np.float16(0))
        extents = 16 << 48 | 32 << 32 | 32 << 16 | 48
        asc.load_data(dst, src, asc.LoadData3DParamsV2Pro(32, ext_config=extents, filter_config=0x010103030101))

    assert_same(loaded(IMAGE, 32 * 48, load), zz(MATRIX[16:48, 32:80]))


def test_a_stride_spaces_the_columns_of_fractals():
    def load(dst, src):
        asc.set_load_data_repeat_with_stride(asc.LoadDataRepeatParamWithStride(dst_stride=3))
        asc.load_data_with_stride(dst, src, window(32, 32))

    assert_same(loaded(IMAGE, 48 * 32, load, "950"), nz(np.pad(MATRIX[:32, :32], ((0, 16), (0, 0)))))


def test_past_the_boundary_an_image_goes_on_at_the_start_of_l1():
    def load(dst, src):
        asc.set_load_data_boundary(IMAGE.nbytes)
        asc.load_data(dst, src[1024:], window(64, 288))

    assert_same(loaded(IMAGE[::-1], MATRIX.size, load), zz(MATRIX))


@pytest.mark.parametrize(("mode", "expected"), [(0, MATRIX[16:32, 112:160]), (1, MATRIX[16:64, 112:128])])
def test_load_3d_v1_writes_a_fractal_in_each_repeat(mode, expected):
    params = asc.LoadData3DParamsV1((1, 1, 1, 1), 8, 8, 0, 1, 2, -1, 1, 1, 1, 3, 3, 1, 1, 1, mode, 3)
    assert_same(loaded(IMAGE, 768, lambda dst, src: asc.load_data(dst, src, params), "910"), zz(expected))


@pytest.mark.parametrize(("chip", "ties", "kept"), [("A2", False, 2**-11), ("950", False, 0), ("950", True, 2**-10)])
def test_hf32_rounds_the_operands(chip, ties, kept):
    def body(rig):
        asc.set_hf32_mode(True)
        asc.set_hf32_trans_mode(ties)
        a, c = placed("A2", np.full(128, 1 + 2**-11, "f4")), placed("CO1", np.zeros(256, "f4"))
        asc.mmad(c, a, placed("B2", np.ones(128, "f4")), asc.MmadParams(16, 16, 1, 0, False, True))
        return values(c)[0]

    assert on_core(body, chip)[0] == 1 + kept


SUMS = RANDOM.integers(-2000, 2000, (16, 48)).astype("i4")
SCALES = (np.arange(1, 49) / 256).astype("f4")
MODES = asc.QuantModes


def codes(scales, offset=0, signed=False):
    return np.asarray(scales, "f4").view("u4").astype("u8") | np.uint64((offset & 511) << 37 | signed << 46)


def sent_out(copy, dtype, chip="A2", sums=SUMS):
    out = np.zeros(sums.size, dtype)
    on_core(lambda rig: copy(far(out), placed("CO1", nz(sums, 16))), chip)
    return out


@pytest.mark.parametrize(
    ("mode", "code", "dtype", "expected"),
    [
        (MODES.DEQF16, codes(0.25 + 2**-14), "f2", SUMS / 4),  # the low 13 bits of a scale are dropped
        (MODES.REQ8, codes(0.125, -5, True), "i1", (np.round(SUMS / 8) - 5).clip(-128, 127)),
        (MODES.REQ8, codes(1, 100) | np.uint64(1 << 36 | 3 << 32), "u1", ((SUMS >> 4) + 100).clip(0, 255)),
        (MODES.VDEQF16, codes(SCALES), "f2", SUMS * SCALES),
        (MODES.VQF322B8_PRE, codes(SCALES, 3), "u1", (np.round(SUMS * SCALES) + 3).clip(0, 255)),
    ],
)
@pytest.mark.parametrize("by_registers", [False, True])
def test_a_result_is_scaled_on_its_way_out(mode, code, dtype, expected, by_registers):
    def fixpipe(dst, src):
        table = [placed("C1", code)] * code.ndim
        asc.fixpipe(dst, src, *table, asc.FixpipeParamsV220(48, 16, 16, 48, mode, 0 if table else int(code)))

    def data_copy(dst, src):
        if code.ndim:
            asc.data_copy(table := placed("C2PIPE2GM", code * 0), placed("C1", code), 48)
            asc.set_fix_pipe_config(table)
        else:
            asc.set_fix_pipe_pre_quant_flag(int(code))
        asc.set_fixpipe_nz2nd_flag(1, 0, 0)
        asc.data_copy(dst, src, asc.DataCopyCO12DstParams(48, 16, 48, 16, mode, nz2nd_en=True))

    sums = SUMS.astype("f4") if "F32" in mode.name else SUMS
    assert_same(sent_out(data_copy if by_registers else fixpipe, dtype, sums=sums), expected.ravel())


def test_bytes_in_nz_merge_to_32_columns_but_for_the_last_16():
    params = asc.FixpipeParamsV220(48, 16, 16, 16, MODES.REQ8, int(codes(1 / 16, 0, True)), relu_en=True)
    out = sent_out(lambda dst, src: asc.fixpipe(dst, src, params, asc.FixpipeConfig.cfg_nz()), "i1")
    expected = np.round(SUMS / 16).clip(0)
    assert_same(out, np.concatenate([expected[:, :32].ravel(), expected[:, 32:].ravel()]))


@pytest.mark.parametrize(
    ("config", "stride", "expected"),
    [("CFG_NZ", 256, nz(SUMS, 16)), ("CFG_ROW_MAJOR", 48, SUMS), ("CFG_COLUMN_MAJOR", 16, SUMS.T)],
)
def test_the_params_of_the_950_count_elements(config, stride, expected):
    params = asc.FixpipeParamsArch3510(48, 16, 16, stride, params=asc.Nz2NdParams(1, 0, 0, 1))
    out = sent_out(lambda dst, src: asc.fixpipe(dst, src, params, getattr(asc, config)), "i4", "950")
    assert_same(out, expected.ravel())


@pytest.mark.parametrize(("field", "value"), [("dst_nd_stride", 65536), ("dst_stride", 0), ("src_stride", 65536)])
def test_fixpipe_refuses_a_stride_that_its_field_cannot_hold(field, value):
    params = asc.FixpipeParamsV220(**{"n_size": 16, "m_size": 16, "src_stride": 16, "dst_stride": 16, field: value})
    with pytest.raises(KernelFault, match=f"{field} is {value}"):
        sent_out(lambda dst, src: asc.fixpipe(dst, src, params), "i4")


def test_a_sparse_product_is_that_of_the_whole_matrix():
    left, kept = RANDOM.integers(-9, 9, (16, 64), "i1"), RANDOM.integers(-9, 9, (16, 32), "i1")  # by column
    rows = np.sort(RANDOM.random((16, 16, 4)).argsort()[..., :2])
    whole = np.zeros((16, 16, 4), int)
    np.put_along_axis(whole, rows, kept.reshape(16, 16, 2), axis=2)
    indexes = ((rows - [0, 1]).reshape(-1, 4) << [0, 2, 4, 6]).sum(axis=1).astype("u1")

    def body(rig):
        right, result = placed("B2", kept * 0, 512), placed("CO1", np.zeros(256, "i4"))
        asc.load_data_with_sparse(right, placed("B1", kept), placed("B1", indexes, 512), asc.LoadData2DParams(0, 1))
        asc.mmad_with_sparse(result, placed("A2", zz(left)), right, asc.MmadParams(16, 16, 64))
        return values(result)

    assert_same(on_core(body)[0], (left @ whole.reshape(16, 64).T).ravel())


def test_a_vector_fills_the_rows_of_fractals():
    def body(rig):
        asc.broad_cast_vec_to_mm(dst := placed("CO1", np.zeros(768, "i4")), rig.local(SUMS[0]), 2, 1, 2, 1)
        return values(dst).reshape(3, 16, 16)

    assert_same(on_core(body, "310P")[0], (SUMS[0].reshape(3, 1, 16) * [[[1]], [[0]], [[1]]]).repeat(16, axis=1))


@pytest.mark.parametrize("halved", [1, 2])
def test_the_cores_of_a_block_reach_each_others_memories(halved):
    """Each vector core puts half of A in the cube's L1, and gets half of the product in its own UB."""
    left, right = RANDOM.integers(-9, 9, (32, 16)).astype("f2"), RANDOM.integers(-9, 9, (32, 16)).astype("f2")
    pipes, out = asc.PipeID, np.zeros((2, 512), "f4")

    @asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)
    def kernel():
        l1, ub = (asc.LocalTensor(asc.half, asc.TPosition[name], 0, 1024) for name in ("A1", "VECIN"))
        if asc.ascend_is_aiv():
            half = asc.get_sub_block_idx()
            asc.data_copy(l1[256 * half :], placed("VECIN", left[16 * half :][:16], 4096), 256)
            asc.cross_core_set_flag(0, 2, pipes.PIPE_MTE3)
            asc.cross_core_wait_flag(1, 2, pipes.PIPE_V)
            out[half] = values(ub.reinterpret_cast(asc.float32))
            return
        asc.cross_core_wait_flag(0, 2, pipes.PIPE_MTE1)
        asc.load_data(a := placed("A2", left * 0), l1, asc.LoadData2DParams(0, 2, 1))
        asc.pipe_barrier(pipes.PIPE_ALL)
        asc.mmad(c := placed("CO1", np.zeros(1024, "f4")), a, placed("B2", right), asc.MmadParams(32, 32, 16))
        asc.pipe_barrier(pipes.PIPE_ALL)
        params = asc.FixpipeParamsArch3510(32, 32, 32, 32 // halved, dual_dst_ctl=halved)
        asc.fixpipe(ub.reinterpret_cast(asc.float32), c, params, asc.FixpipeConfig(is_to_ub=True))
        asc.cross_core_set_flag(1, 2, pipes.PIPE_FIX)

    asc.set_platform(soc_version="950")
    try:
        kernel[1]()
    finally:
        asc.set_platform()
    assert (out == np.reshape(np.split(left.astype(int) @ right.T.astype(int), 2, halved - 1), (2, 512))).all()


@pytest.mark.parametrize(("chip", "stride"), [("A2", 2), ("950", 32)])
def test_the_distance_between_matrices_has_a_smaller_unit_on_the_950(chip, stride):
    sums = np.arange(3 * 256, dtype="f4")

    def body(_rig):
        params = asc.FixpipeParamsV220(16, 16, 16, 16, nd_num=2, src_nd_stride=stride, dst_nd_stride=256)
        asc.fixpipe(far(result := np.zeros(512, "f4")), placed("CO1", sums), params)
        return result

    assert np.array_equal(on_core(body, chip)[0], np.r_[sums[:256], sums[512:]])
