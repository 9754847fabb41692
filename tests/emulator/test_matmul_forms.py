"""The Matmul API's policies, partial output, batches and coded operands, and MmadMx, against NumPy."""

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.core import KernelFault
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.patterns import Span
from tests.emulator.rig import far, on_core, values
from tests.emulator.test_matmul_api import AT, FORMAT, adv, gm, numbers, nz, tiling_of

MIXED = {"kernel_type": asc.KernelType.MIX_AIC_1_2}
A, B = numbers(40, 48), numbers(48, 32, seed=1)
PRODUCT = A.astype("f4") @ B.astype("f4")


@pytest.fixture
def chip():
    yield lambda name: asc.set_platform(asc.Backend.Model, name)
    asc.set_platform(asc.Backend.Model, "Ascend910B1")


def run(body, *arrays, tiling=None, kinds=({}, {}, {}), launch=None, **config):
    """Runs `body(matmul, c, ...)` with A and B set. The arrays are A, B, C and any others."""

    @asc.jit(**launch or {})
    def kernel(*addresses):
        types = [
            adv.MatmulType(AT.GM, FORMAT.ND, at.dtype)._replace(**kind)
            for at, kind in zip(addresses, kinds, strict=False)
        ]
        matmul, tensors = adv.Matmul(*types, matmul_config=config), [*map(gm, addresses)]
        if asc.is_idle_for_matmul() and not config.get("enable_mix_dual_master"):
            return
        matmul.init(tiling or tiling_of(40, 32, 48, set_fix_split=(16, 16, 16)))
        matmul.set_tensor_a(tensors[0]), matmul.set_tensor_b(tensors[1], types[1].is_trans)
        body(matmul, *tensors[2:])

    return kernel[1](*arrays)


def whole(matmul, c):
    matmul.iterate_all(c)


@pytest.mark.parametrize(("policy", "keeps"), [("UPPER", np.less_equal), ("LOWER", np.greater_equal)])
def test_a_triangle_leaves_the_other_tiles_alone(policy, keeps):
    run(whole, A, B, c := np.full((40, 32), 7, "f4"), policy=asc.TilePolicy[policy])
    assert np.array_equal(c, np.where(keeps(*np.indices(c.shape) // 16), PRODUCT, 7))


def test_partial_output_gives_each_piece_of_k_by_itself():
    def body(matmul, c):
        for count in matmul.iterate():
            matmul.get_tensor_c(c[256 * count :], en_sequential_write=True)

    tiling = tiling_of(16, 32, 48, set_fix_split=(16, 16, 16))
    run(body, A, B, c := np.zeros((2, 3, 16, 16), "f4"), tiling=tiling, is_partial_output=True)
    assert np.array_equal(c, np.einsum("mpk,pktn->tpmn", A[:16].reshape(16, 3, 16), B.reshape(3, 16, 2, 16)))


def test_tiles_go_one_after_another_and_a_fake_call_computes_nothing():
    def body(matmul, c, other):
        matmul.iterate_all(c, en_sequential_write=True)
        matmul.iterate_all(other, fake_msg=True)

    run(body, A, B, c := np.zeros((2, 3, 16, 16), "f4"), other := np.zeros((40, 32), "f4"))
    assert np.array_equal(np.hstack(c.reshape(2, 48, 16))[:40], PRODUCT) and not other.any()


def test_without_waiting_the_tiles_are_fetched_from_the_workspace():
    def body(matmul, c, workspace):
        matmul.set_workspace(workspace)
        local = asc.LocalTensor(asc.float32, AT.VECIN, 0, 256)
        assert matmul.next_tile(sync=False)
        for count in range(4):
            asc.data_copy(local, matmul.get_tensor_c(sync=False), 256)
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            asc.data_copy(c[256 * count :], local, 256)

    tiling = tiling_of(32, 32, 48, set_fix_split=(16, 16))
    run(body, A, B, c := np.zeros((2, 32, 16), "f4"), np.zeros(1024, "f4"), tiling=tiling)
    assert np.array_equal(np.hstack(c), PRODUCT[:32])


def test_iterate_sums_in_a_tensor_of_the_kernels_in_l0c():
    def body(matmul, c):
        local = asc.LocalTensor(asc.float32, AT.CO1, 0, 48 * 32)
        assert matmul.next_tile(False, local_c_matrix=local)
        matmul.set_tail()
        assert matmul.next_tile(True, local_c_matrix=local)
        asc.fixpipe(c, local, asc.FixpipeParamsV220(32, 40, 48, 32))

    run(body, A, B, c := np.zeros((40, 32), "f4"), tiling=tiling_of(40, 32, 48))
    assert np.array_equal(c, 2 * PRODUCT)


@pytest.mark.parametrize("is_dual_master", [False, True])
def test_cores_that_share_both_operands_add_the_product_once(is_dual_master):
    shared, c = {"is_shared": True}, np.ones((40, 32), "f4")
    config = {"kinds": (shared, shared, {}), "launch": MIXED, "enable_mix_dual_master": is_dual_master}
    device = run(lambda matmul, c: matmul.iterate_all(c, 1), A, B, c, **config)
    assert np.array_equal(c, PRODUCT + 1) and not device.hazards


@pytest.mark.parametrize(("policy", "axis"), [("SPLIT_M", 0), ("SPLIT_N", 1)])
def test_each_vector_core_gets_half_of_a_tile(chip, policy, axis):
    def body(matmul, c):
        local = asc.LocalTensor(asc.float32, AT.VECIN, 0, 640)
        for _count in matmul.iterate():
            matmul.get_tensor_c(local, en_sequential_write=True)
        asc.data_copy(c[640 * asc.get_sub_block_idx() :], local, 640)

    chip("950")
    shared, c = {"is_shared": True}, np.zeros((2, 640), "f4")
    config = {"kinds": (shared, shared, {}), "launch": MIXED, "policy": asc.TilePolicy[policy]}
    run(body, A, B, c, tiling=tiling_of(40, 32, 48), **config)
    assert np.array_equal(c, np.reshape(np.split(PRODUCT, 2, axis), (2, 640)))


def test_an_operand_that_a_vector_core_put_in_tscm():
    def body(matmul, c, a):
        in_ub, in_l1 = (asc.LocalTensor(asc.float16, at, 0, 32 * 48) for at in (AT.VECOUT, AT.TSCM))
        asc.data_copy(in_ub, a, 32 * 48)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(in_l1, in_ub, 32 * 48)
        matmul.set_tensor_a(in_l1)
        if not asc.get_sub_block_idx():
            matmul.iterate_all(c)

    kinds, c = ({"format": FORMAT.NZ}, {}, {}), np.zeros((32, 32), "f4")
    run(body, A, B, c, nz(A[:32]), tiling=tiling_of(32, 32, 48), kinds=kinds, launch=MIXED)
    assert np.array_equal(c, PRODUCT[:32])


@pytest.mark.parametrize("groups_of_c", [2, 1])
def test_batch_after_batch_in_bsngd_may_be_summed_along_g(groups_of_c):
    def body(matmul, c):
        matmul.set_workspace(c)
        matmul.iterate_n_batch(6, 2, 2, False)

    a, b = numbers(2, 16, 3, 2, 32), numbers(2, 8, 3, 2, 32, seed=1)
    layouts = {"set_a_layout": a.shape, "set_b_layout": b.shape, "set_c_layout": (2, 16, 3, groups_of_c, 8)}
    kind, c = {"layout": asc.LayoutMode.BSNGD}, np.zeros(layouts["set_c_layout"], "f4")
    run(
        body,
        a,
        b,
        c,
        tiling=tiling_of(16, 8, 32, set_batch_num=[2], **layouts),
        kinds=(kind, kind | {"is_trans": True}, kind),
    )
    expected = np.einsum("bsngd,btngd->bsngt", a.astype("f4"), b.astype("f4"))
    assert np.array_equal(c, expected if groups_of_c == 2 else expected.sum(3, keepdims=True))


def test_a_cube_core_gives_its_batch_counts_beforehand():
    def body(matmul, c):
        matmul.set_batch_num(3, 1)
        matmul.iterate_batch(c, False, 1, False)  # the third argument is enAtomic

    a, kind, c = numbers(3, 16, 48), {"layout": asc.LayoutMode.NORMAL}, np.ones((3, 16, 32), "f4")
    run(body, a, B, c, tiling=tiling_of(16, 32, 48), kinds=[kind] * 3)
    assert np.array_equal(c, a.astype("f4") @ B.astype("f4") + 1)


def test_a_sparse_b():
    rng = np.random.default_rng(0)
    a, kept = numbers(16, 128, dtype="i1"), numbers(32, 64, dtype="i1", seed=1)
    places = np.sort(rng.random((32, 32, 4)).argsort()[..., :2])
    full = np.zeros((32, 32, 4), "i4")
    np.put_along_axis(full, places, kept.reshape(32, 32, 2), 2)
    index = ((places - [0, 1]).reshape(32, 16, 4) @ [1, 4, 16, 64]).astype("u1")

    def body(matmul, c, index):
        matmul.set_sparse_index(index), matmul.iterate_all(c)

    kinds, c = ({}, {"is_trans": True, "is_sparse": True}, {}), np.zeros((16, 32), "i4")
    run(body, a, kept, c, nz(index, 8), tiling=tiling_of(16, 32, 128), kinds=kinds)
    assert np.array_equal(c, a @ full.reshape(32, 128).T)
    with pytest.raises(KernelFault, match="needs its indexes"):
        run(whole, a, kept, c, tiling=tiling_of(16, 32, 128), kinds=kinds)


def test_an_int8_b_is_made_float16_on_its_way(chip):
    def body(matmul, c):
        matmul.set_anti_quant_scalar(2, 0.5), matmul.iterate_all(c)

    chip("310P")
    run(body, A, B.astype("i1"), c := np.zeros((40, 32), "f4"))
    assert np.array_equal(c, A.astype("f4") @ (B.astype("f4") + 2) / 2)


# An MX product of 32 x 128 by 128 x 16. The high byte of a small float16 is its float8_e5m2.
LEFT, RIGHT = numbers(32, 128), numbers(128, 16, seed=1)
POWERS = numbers(32, 4, dtype="i4", seed=2), numbers(16, 4, dtype="i4", seed=3)
MX_PRODUCT = (LEFT * 2.0 ** POWERS[0].repeat(32, 1)) @ (RIGHT.T * 2.0 ** POWERS[1].repeat(32, 1)).T
SCALE_LAYOUTS = {
    "along K": lambda scales: scales,
    "across": lambda scales: scales.reshape(-1, 2, 2).swapaxes(0, 1),
    "NZ": lambda scales: scales.reshape(-1, 16, 2, 2).swapaxes(1, 2),
}


def stored(position, address, dtype, raw):
    tensor = asc.LocalTensor(dtype, position, address, raw.size)
    Access(tensor, Span(raw.size)).write(raw.astype("u1").ravel())
    return tensor


def e5m2(matrix):
    return matrix.view("u2") >> 8


@pytest.mark.parametrize("layout", SCALE_LAYOUTS)
def test_an_mx_product_with_its_scales_in_each_layout(layout):
    def body(rig):
        def in_gm(raw, dtype):
            return far(np.ascontiguousarray(raw, "u1").ravel()).typed(dtype)

        kind = adv.MatmulType(
            AT.GM, FORMAT.ND, asc.float8_e5m2, scale_format=FORMAT.NZ if layout == "NZ" else FORMAT.ND
        )
        matmul, c = adv.Matmul(kind, kind, adv.MatmulType(AT.VECIN, FORMAT.ND, asc.float32)), rig.blank("float32", 512)
        matmul.init(tiling_of(32, 16, 128))
        matmul.set_tensor_a(in_gm(e5m2(LEFT), kind.dtype)), matmul.set_tensor_b(in_gm(e5m2(RIGHT), kind.dtype))
        of_a, of_b = (in_gm(SCALE_LAYOUTS[layout](each + 127), asc.float8_e8m0) for each in POWERS)
        matmul.set_tensor_scale_a(of_a, layout == "across"), matmul.set_tensor_scale_b(of_b, layout != "across")
        matmul.iterate_all(c)
        return values(c)

    assert np.array_equal(on_core(body, "950")[0], MX_PRODUCT.ravel())


def test_mmad_mx_takes_the_scales_that_were_loaded_with_its_operands():
    def body(_rig):
        loaded = []
        for at, (matrix, powers, position) in enumerate(
            zip((LEFT, RIGHT.T.copy()), POWERS, (AT.A2, AT.B2), strict=True)
        ):
            source = stored(AT.A1, 8192 * at, asc.float8_e5m2, nz(e5m2(matrix), 32))
            scales = stored(AT.A1, 8192 * at + 4096, asc.float8_e8m0, SCALE_LAYOUTS["NZ"](powers + 127))
            loaded.append(asc.LocalTensor(asc.float8_e5m2, position, 1024, matrix.size))
            down = len(matrix) // 16
            params = asc.LoadData2DParamsV2(0, 0, down, 4, down, down)
            asc.load_data(loaded[-1], source, scales, params, asc.LoadData2DMxParams(0, 0, down, 2, 2, 2))
        asc.mmad_mx(c := asc.LocalTensor(asc.float32, AT.CO1, 0, 512), *loaded, asc.MmadParams(32, 16, 128))
        return values(c)

    c, device = on_core(body, "950")
    assert np.array_equal(c, MX_PRODUCT.ravel())
    row, column, of_a, of_b = device.trace[-1].sources(0, 17 * 16 + 3)
    assert (len(row), len(column), of_a.tolist(), of_b.tolist()) == (128, 128, [66, 67, 98, 99], [6, 7, 38, 39])
