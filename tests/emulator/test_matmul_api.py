"""The Matmul API and its tiling, from Python, against NumPy."""

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.core import KernelFault
from ascend_gui.errors import UserError

AT, FORMAT, host, adv = asc.TPosition, asc.CubeFormat, asc.host, asc.adv


def numbers(*shape, dtype="f2", seed=0):
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(dtype)


def tiling_of(m, n, k, cores=1, **settings):
    planner, tiling = host.MultiCoreMatmulTiling(host.get_ascendc_platform()), adv.TCubeTiling()
    planner.set_dim(cores), planner.set_org_shape(m, n, k), planner.set_shape(m, n, k)
    for name, values in settings.items():
        getattr(planner, name)(*values)
    assert planner.get_tiling(tiling) == 0
    return tiling


def gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


def matmul_of(a, b, c, tiling, formats=(FORMAT.ND,) * 3, layout=asc.LayoutMode.NONE):
    kinds = (adv.MatmulType(AT.GM, each, at.dtype, False, layout) for at, each in zip((a, b, c), formats, strict=True))
    matmul = adv.Matmul(*kinds)
    matmul.init(tiling)
    return matmul


def nz(matrix, c0=16):
    return matrix.reshape(len(matrix), -1, c0).swapaxes(0, 1).copy()


@pytest.mark.parametrize("cores", [1, 2, 7, 24, 48])
@pytest.mark.parametrize("shape", [(1, 1, 1), (1024, 640, 256), (100, 333, 77), (16, 7168, 8192)])
def test_a_tiling_covers_the_product_with_the_cores_that_it_has(cores, shape):
    t = tiling_of(*shape, cores)
    assert t.used_core_num == -(-t.m // t.single_core_m) * -(-t.n // t.single_core_n) <= cores
    assert (t.m, t.n, t.k_a, t.single_core_k) == (*shape, shape[2])
    assert not t.base_m % 16 and not t.base_n % 16 and t.base_m * t.base_n * 4 <= 128 << 10


def test_a_tiling_keeps_a_fixed_split_and_refuses_a_bad_one():
    t = tiling_of(1024, 640, 256, 2, set_fix_split=(256, 128, -1))
    assert (t.single_core_m, t.single_core_n, t.base_m, t.base_n, t.used_core_num) == (512, 640, 256, 128, 2)
    assert host.MatmulApiTiling().get_tiling(t) == -1


@pytest.mark.parametrize(("trans_a", "trans_b"), [(False, False), (True, False), (False, True)])
def test_vector_cores_share_a_product_with_tails_and_a_bias(trans_a, trans_b):
    @asc.jit
    def kernel(a, b, bias, c, t):
        kinds = (adv.MatmulType(AT.GM, FORMAT.ND, each.dtype) for each in (a, b, c, bias))
        adv.register_matmul(asc.TPipe(), None, matmul := adv.Matmul(*kinds), t)
        across, down = divmod(asc.get_block_idx(), t.m.ceildiv(t.single_core_m))
        row, column = down * t.single_core_m, across * t.single_core_n
        matmul.set_tensor_a(gm(a + row * (1 if trans_a else t.k_a)), trans_a)
        matmul.set_tensor_b(gm(b + column * (t.k_b if trans_b else 1)), trans_b)
        matmul.set_bias(gm(bias + column))
        matmul.set_tail(min(t.single_core_m, t.m - row), min(t.single_core_n, t.n - column))
        matmul.iterate_all(gm(c + row * t.n + column))

    a, b, bias, c = numbers(50, 21), numbers(21, 70, seed=1), numbers(70, dtype="f4"), np.zeros((50, 70), "f4")
    t = tiling_of(50, 70, 21, 4, enable_bias=[True])
    device = kernel[t.used_core_num // 2](a.T.copy() if trans_a else a, b.T.copy() if trans_b else b, bias, c, t)
    assert np.array_equal(c, a.astype("f4") @ b.astype("f4") + bias) and not device.hazards


@pytest.mark.parametrize(("traverse", "order"), [("FIRSTM", [0, 2, 1, 3]), ("FIRSTN", [0, 1, 2, 3])])
def test_iterate_gives_the_tiles_in_the_order_of_the_tiling(traverse, order):
    @asc.jit
    def kernel(a, b, tiles, c, t):
        matmul, local = matmul_of(a, b, c, t), asc.LocalTensor(c.dtype, AT.VECIN, 0, 256)
        matmul.set_tensor_a(gm(a)), matmul.set_tensor_b(gm(b))
        with matmul.iterate() as count:
            matmul.get_tensor_c(local, en_sequential_write=True)
            asc.data_copy(gm(tiles + 256 * count), local, 256)
            matmul.get_tensor_c(gm(c))

    a, b, tiles, c = numbers(32, 9), numbers(9, 32), np.zeros((4, 16, 16), "f4"), np.zeros((32, 32), "f4")
    t = tiling_of(32, 32, 9, set_fix_split=(16, 16), set_traverse=[host.MatrixTraverse[traverse]])
    kernel[1](a, b, tiles, c, t)
    assert np.array_equal(c, a.astype("f4") @ b.astype("f4"))
    assert np.array_equal(tiles, c.reshape(2, 16, 2, 16).swapaxes(1, 2).reshape(4, 16, 16)[order])


def whole_product(a, b, c, tiling, *options, prepare=lambda matmul: None, **named):
    @asc.jit
    def kernel(a, b, c):
        matmul = matmul_of(a, b, c, tiling, **named)
        matmul.set_tensor_a(gm(a)), matmul.set_tensor_b(gm(b)), prepare(matmul)
        (matmul.iterate_batch if "layout" in named else matmul.iterate_all)(gm(c), *options)

    kernel[1](a, b, c)
    return c


def test_nz_operands_and_an_nz_result():
    a, b = numbers(32, 48), numbers(48, 64, seed=1)
    c = whole_product(nz(a), nz(b), np.zeros((4, 32, 16), "f4"), tiling_of(32, 64, 48), formats=[FORMAT.NZ] * 3)
    assert np.array_equal(c, nz(a.astype("f4") @ b.astype("f4")))


def test_an_atomic_product_adds_to_c():
    a, b = numbers(16, 16), numbers(16, 16, seed=1)
    c = whole_product(a, b, np.ones((16, 16), "f4"), tiling_of(16, 16, 16), 1)
    assert np.array_equal(c, a.astype("f4") @ b.astype("f4") + 1)


def test_int8_sums_are_scaled_on_their_way_out():
    a, b, t = numbers(16, 40, dtype="i1"), numbers(40, 16, dtype="i1", seed=1), tiling_of(16, 16, 40)
    sums, quarter = a.astype("i4") @ b.astype("i4"), int(np.float32(0.25).view("u4"))
    assert np.array_equal(whole_product(a, b, np.zeros((16, 16), "i4"), t), sums)
    for dtype, expected in (("f2", sums / 4), ("i1", np.rint(sums / 4))):
        c = whole_product(a, b, np.zeros((16, 16), dtype), t, prepare=lambda matmul: matmul.set_quant_scalar(quarter))
        assert np.array_equal(c, expected)
    with pytest.raises(KernelFault, match="needs set_quant_scalar"):
        whole_product(a, b, np.zeros((16, 16), "f2"), t)


@pytest.mark.parametrize(("layout", "axes"), [("NORMAL", (0, 1, 2)), ("BSNGD", (1, 0, 2))])
def test_a_batch_in_its_layout(layout, axes):
    a, b = numbers(3, 16, 32), numbers(3, 32, 48, seed=1)
    sizes = {"set_a_layout": (1, 16, 3, 1, 32), "set_b_layout": (1, 32, 3, 1, 48), "set_c_layout": (1, 16, 3, 1, 48)}
    stored = [each.transpose(axes).copy() for each in (a, b, np.zeros((3, 16, 48), "f4"))]
    c = whole_product(*stored, tiling_of(16, 48, 32, set_batch_num=[3], **sizes), 3, 3, layout=asc.LayoutMode[layout])
    assert np.array_equal(c.transpose(axes), a.astype("f4") @ b.astype("f4"))


def test_a_result_in_ub_gets_tiles_of_which_two_fit_there():
    t = tiling_of(1024, 1024, 256, set_c_type=(host.TPosition.VECCALC, FORMAT.ND, host.DataType.DT_FLOAT))
    assert 2 * 4 * t.base_m * t.base_n <= 192 << 10


def test_a_config_is_refused_only_for_a_setting_that_changes_the_result():
    assert adv.Matmul(matmul_config=adv.MatmulConfig(en_unit_flag=True, enable_relu=True)).options.enable_relu
    with pytest.raises(UserError, match="intra_block_part_sum is not emulated"):
        adv.Matmul(matmul_config=adv.MatmulConfig(intra_block_part_sum=True))
