"""Instructions that copy, pick and reorder elements, each against a formula in NumPy."""

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.core import KernelFault
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.patterns import Span
from tests.emulator.rig import assert_same, on_core, values

X = np.arange(1, 513, dtype="f4")


def test_copy_follows_its_mask_and_strides():
    def body(rig):
        src, dst = rig.local(X), rig.local(np.zeros(256, "f4"))
        asc.copy(dst, src, 12, 2, asc.CopyRepeatParams(1, 2, 4, 8))
        return values(dst)

    expected = np.zeros(256)
    expected[:8], expected[8:12], expected[32:40], expected[40:44] = X[:8], X[16:20], X[64:72], X[80:84]
    assert_same(on_core(body)[0], expected)


def test_in_counter_mode_the_mask_of_copy_counts_each_repeat():
    def body(rig):
        src, dst = rig.local(X), rig.local(np.zeros(320, "f4"))
        asc.set_mask_count()
        asc.set_vector_mask(0, 100)
        asc.copy(dst, src, 0, 3, asc.CopyRepeatParams(1, 1, 13, 0), is_set_mask=False)
        return values(dst, 312).reshape(3, 104)

    assert_same(on_core(body)[0], np.tile(np.pad(X[:100], (0, 4)), (3, 1)))


@pytest.mark.parametrize(
    ("pattern", "kept"), list(enumerate([X[::2], X[1::2], X[::4], X[1::4], X[2::4], X[3::4], X], start=1))
)
def test_the_built_in_patterns_of_gather_mask_work_in_place(pattern, kept):
    def body(rig):
        data = rig.local(X)
        count = asc.gather_mask(data, data, pattern, False, 0, asc.GatherMaskParams(1, 8, 8, 0))
        assert count == asc.get_gather_mask_remain_count()
        return values(data, count)

    assert_same(on_core(body)[0], kept)


@pytest.mark.parametrize(("chip", "starts", "counts"), [("A2", (0, 32), (70, 70)), ("310P", (0, 32), (64, 6))])
def test_gather_mask_counts_each_repeat_or_all_of_them(chip, starts, counts):
    bits = np.random.default_rng(0).random(256) < 0.4

    def body(rig):
        pattern = rig.local(np.packbits(bits, bitorder="little").view("u4"))
        dst = rig.blank("float32", 256)
        return values(dst, asc.gather_mask(dst, rig.local(X), pattern, True, 70, asc.GatherMaskParams(1, 2, 4, 0)))

    kept, device = on_core(body, chip)
    assert_same(kept, np.concatenate([X[at : at + n][bits[:n]] for at, n in zip(starts, counts, strict=True)]))
    assert device.trace[-1].sources(0, kept.size - 1)[0].tolist() == [kept[-1] - 1]


def test_gatherb_picks_blocks_and_scatter_undoes_gather():
    blocks, order = np.array([5, 0, 7, 7, 2, 1, 3, 9], "u4"), np.random.default_rng(1).permutation(64).astype("u4")

    def body(rig):
        src, picked, spread = rig.local(X), rig.blank("float32", 64), rig.blank("float32", 72)
        asc.gatherb(picked, src, rig.local(blocks * 32), 1, asc.GatherRepeatParams())
        asc.scatter(spread, src, rig.local(order * 4), 32, 64)
        return values(picked), values(spread)[8:]

    picked, spread = on_core(body, "950")[0]
    assert_same(picked, X.reshape(-1, 8)[blocks].ravel())
    assert_same(spread[order], X[:64])


def test_what_scatter_writes_twice_is_unknown_and_a2_lacks_it():
    def body(rig):
        dst = rig.blank("float32", 8)
        asc.scatter(dst, rig.local(X), rig.local(np.array([0, 4, 4], "u4")), 0, 3)
        return Access(dst, Span(2)).defined().tolist()

    assert on_core(body, "310P")[0] == [True, False]
    with pytest.raises(KernelFault, match="does not take"):
        on_core(body)


@pytest.mark.parametrize("dtype", ["f2", "f4"])
@pytest.mark.parametrize("form", ["tensors", "addresses", "table"])
def test_trans_data_to_5hd_turns_planes_into_pixels(dtype, form):
    planes = X.astype(dtype).reshape(16, 32)
    per_block = 32 // planes.itemsize

    def body(rig):
        src, dst = rig.local(planes), rig.blank(planes.dtype.name, 512)
        lists = [dst[per_block * at :] for at in range(16)], [src[32 * at :] for at in range(16)]
        if form != "tensors":
            lists = [[each.get_phy_addr() for each in listed] for listed in lists]
        if form == "table":
            lists = [rig.local(np.array(listed, "u8")) for listed in lists]
        asc.trans_data_to_5hd(*lists, asc.TransDataTo5HDParams(False, False, 32 // per_block, 16, 1), src.dtype)
        return values(dst)

    assert_same(on_core(body)[0], planes.T.ravel())


def test_bytes_go_by_halves_and_a_single_repeat_starts_one_stride_on():
    source = np.random.default_rng(2).integers(1, 100, (17, 32), "i1")

    def body(rig):
        src, dst = rig.local(source), rig.local(np.zeros(512, "i1"))
        lists = ([each[32 * at :] for at in range(16)] for each in (dst, src))
        asc.trans_data_to_5hd(*lists, asc.TransDataTo5HDParams(True, False, 1, 0, 1))
        return values(dst).reshape(16, 32)

    assert_same(on_core(body)[0], np.pad(source[1:, :16].T, ((0, 0), (16, 0))))


def test_de_interleave_undoes_interleave():
    def body(rig):
        tensors = [rig.local(X[:32]), rig.local(-X[:32]), *(rig.blank("float32", 32) for _ in range(6))]
        asc.interleave(*tensors[2:4], *tensors[:2], 32)
        asc.de_interleave(*tensors[4:6], *tensors[2:4], 32)
        asc.de_interleave(*tensors[6:], tensors[2], 32)
        return list(map(values, tensors))

    first, second, low, high, *back, evens, odds = on_core(body, "950")[0]
    assert_same(np.concatenate([low, high]), np.stack([first, second], axis=1).ravel())
    assert_same(np.array(back), [first, second])
    assert_same(np.array([evens[:16], odds[:16]]), [first[:16], second[:16]])


def test_transpose_overwrites_its_work_buffer_and_says_when_that_is_too_small():
    def body(rig, size):
        src, dst, work = rig.local(X[:256], "float16"), rig.blank("float16", 256), rig.local(np.ones(size, "u1"))

        asc.transpose(dst, src, work, asc.TransposeParamsExt(1, 16, 4, 4, asc.TransposeType.TRANSPOSE_NCHW2NHWC))
        return np.count_nonzero(Access(work, Span(size)).defined())

    assert on_core(lambda rig: body(rig, 18 * 512 + 32))[0] == 32
    assert "9,216 bytes" in on_core(lambda rig: body(rig, 32))[1].notes[0]


@pytest.mark.parametrize("by_block", [False, True])
def test_bilinear_interpolation_sums_weighted_blocks(by_block):
    random = np.random.default_rng(3)
    blocks, weights, chosen = random.integers(-9, 9, (32, 16)), random.integers(-4, 4, 32), random.permutation(32)

    def body(rig):
        dst, table = rig.blank("float16", 256), rig.local(chosen.astype("u4") * 32)
        sources = rig.local(blocks, "float16"), table, rig.local(weights, "float16")
        asc.bilinear_interpolation(dst, *sources, 128, 2, by_block, 1, 128, 2, rig.blank("uint8", 2048))
        return values(dst)

    factors = weights if by_block else weights[:4].repeat(8)
    assert (on_core(body)[0] == (blocks[chosen] * factors[:, None]).reshape(2, 2, 128).sum(axis=1).ravel()).all()


@pytest.mark.parametrize("is_right", [False, True])
@pytest.mark.parametrize(("mode", "like"), [(0, "edge"), (1, "symmetric"), (2, "reflect")])
def test_vector_padding_is_numpys(mode, like, is_right):
    def body(rig):
        asc.vector_padding(dst := rig.blank("float32", 16), rig.local(X), mode, is_right, 16)
        return values(dst).reshape(2, 8)

    padded = np.pad(X[:16].reshape(2, 8), ((0, 0), (8, 8)), like)
    padded[:, [0, -1]] *= mode != 2
    assert_same(on_core(body, "310P")[0], padded[:, 16:] if is_right else padded[:, :8])
