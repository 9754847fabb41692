"""Addressing against plain loops, and the rules that differ from NumPy's."""

import itertools
import operator
from functools import partial

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.core import KernelFault
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.patterns import Span
from tests.emulator.rig import assert_same, computed, far, on_core, values

NAN, INF = np.nan, np.inf


def index(repeat, lane, per_block, block_stride, repeat_stride):
    return (repeat * repeat_stride + lane // per_block * block_stride) * per_block + lane % per_block


def random_call(seed, lanes):
    """A mask, the lanes that it leaves on, repeats, and strides for two operands."""
    random = np.random.default_rng(seed)
    words = [int(word) for word in random.integers(1, 2**64, 2, "u8") & random.integers(1, 2**64, 2, "u8")]
    mask = int(random.integers(1, lanes + 1)) if seed % 2 else [words[0], words[1] * (lanes > 64)]
    on = range(mask) if seed % 2 else [lane for lane in range(lanes) if mask[lane // 64] >> lane % 64 & 1]
    strides = [*random.integers((1, 0), 4).tolist(), *random.integers(0, 20, 2).tolist()]
    return mask, on, int(random.integers(1, 5)), strides


@pytest.mark.parametrize("seed", range(30))
def test_a_widening_cast_follows_each_operands_own_blocks(seed):
    mask, on, repeats, strides = random_call(seed, 64)
    x, expected = np.arange(1, 2001, dtype="f2"), np.zeros(1000, "f4")
    for repeat in range(repeats):
        for lane in on:
            expected[index(repeat, lane, 8, *strides[::2])] = x[index(repeat, lane, 16, *strides[1::2])]

    def body(rig):
        dst = rig.blank("float32", 1000)
        asc.cast(dst, rig.local(x), asc.RoundMode.CAST_NONE, mask, repeats, asc.UnaryRepeatParams(*strides))
        return values(dst)

    assert_same(on_core(body)[0], expected)


def tree(items):
    while len(items) > 1:
        items = [a + b for a, b in zip(items[::2], items[1::2], strict=True)]
    return items[0]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("name", "width"), [("pair", 2), ("block", 16), ("whole", 128)])
def test_sums_go_up_a_tree_and_skip_empty_groups(seed, name, width):
    mask, on, repeats, (gap, block_stride, _unused, repeat_stride) = random_call(seed, 128)
    x, expected = np.random.default_rng(seed).uniform(-9, 9, 2000).astype("f2"), np.full(1024, 7, "f2")
    for repeat in range(repeats):
        lanes = [x[index(repeat, j, 16, block_stride, repeat_stride)] if j in on else np.float16(0) for j in range(128)]
        for group in {lane // width for lane in on}:
            expected[repeat * gap * (128 // width) + group] = tree(lanes[group * width :][:width])

    def body(rig):
        dst, order = rig.local(np.full(1024, 7, "f2")), (mask, repeats)[:: 1 if name == "whole" else -1]
        getattr(asc, f"{name}_reduce_sum")(dst, rig.local(x), *order, gap, block_stride, repeat_stride)
        return values(dst)

    assert_same(on_core(body)[0], expected)


@pytest.mark.parametrize(("chip", "expected"), [("A2", 2048), ("310P", 2050)])
def test_reduce_sum_combines_repeats_in_the_chips_order(chip, expected):
    def body(rig):
        x, dst = np.zeros((4, 128), "f2"), rig.blank("half", 1)
        x[:, 0] = 2048, 0, 1, 1
        asc.reduce_sum(dst, rig.local(x), rig.blank("half", 16), count=512)
        return dst.get_value(0)

    assert on_core(body, chip)[0] == expected


def test_the_first_extreme_lane_that_is_on_wins():
    def body(rig):
        dst = rig.blank("float32", 2)
        asc.whole_reduce_max(dst, rig.local(np.resize([9, 1, 5, 5], 64), "float32"), [0b1110, 0], 1, 1, 1, 8)
        return dst.get_value(0), dst.reinterpret_cast(asc.uint32).get_value(1)

    assert on_core(body)[0] == (5, 2)


@pytest.mark.parametrize(
    ("name", "chip", "dtype", "arrays", "extra", "expected"),
    [
        ("max", "A2", "f2", [[0.0, -0.0, NAN, 1], [-0.0, 0.0, 1, NAN]], [], [0.0, 0.0, NAN, NAN]),
        ("min", "A2", "f4", [[0.0, -0.0], [-0.0, 0.0]], [], [-0.0, -0.0]),
        ("relu", "A2", "f4", [[-0.0, NAN, -1]], [], [0.0, NAN, 0.0]),
        ("add", "A2", "f2", [[6e4, INF], [6e4, -INF]], [], [INF, NAN]),
        ("add", "310P", "f2", [[6e4, INF], [6e4, -INF]], [], [65504, 0]),
        ("shift_left", "A2", "i2", [[-0x5556, 0x4000]], [1], [-0x2AAC, 0]),
        ("shift_right", "950", "i2", [[-5, 5]], [40], [-1, 0]),
        ("reciprocal", "A2", "f4", [[1, -0.0, INF, 2.0**-127]], [], [0.998046875, -INF, 0, 0.998046875 * 2**127]),
        ("rsqrt", "A2", "f2", [[1, 4, -1, 0]], [], [0.998046875, 0.4990234375, NAN, INF]),
        ("div", "950", "i4", [[-7, 7], [2, 2]], [], [-3, 3]),
        ("sqrt", "950", "f4", [[1e-40]], [], [0]),
        ("bitwise_or", "A2", "i4", [[1, 1], [2, 2]], [], [3, 0]),
    ],
)
def test_special_values(name, chip, dtype, arrays, extra, expected):
    assert_same(computed(name, *(np.array(each, dtype) for each in arrays), extra=extra, chip=chip), expected)


@pytest.mark.parametrize(("chip", "expected"), [("950", 2.0**-24), ("A2", 0)])
def test_axpy_is_fused_on_the_950(chip, expected):
    def body(rig):
        dst = rig.local([-1 - 2**-11], "float32")
        asc.axpy(dst, rig.local([1 + 2**-12], "float32"), 1 + 2**-12, 1)
        return dst.get_value(0)

    assert on_core(body, chip)[0] == expected


@pytest.mark.parametrize(("chip", "expected"), [("A2", [0xFE, 0xFF]), ("950", [0x0F, 0])])
def test_compare_heeds_its_mask_and_nan_by_chip(chip, expected):
    def body(rig):
        dst = rig.blank("uint8", 8)
        asc.compare_scalar(dst, rig.local([NAN, *[1] * 63], "float32"), 0, asc.CMPMODE.NE, 4, 1)
        return values(dst, 2).tolist()

    assert on_core(body, chip)[0] == expected


def test_a_310b_compares_a_count_that_is_no_whole_repeat():
    def body(rig):
        dst = rig.blank("uint8", 32)
        asc.compare_scalar(dst, rig.local([0, 1] * 8, "float32"), 0, asc.CMPMODE.GT, 16)
        return values(dst, 2).tolist()

    assert on_core(body, "Ascend310B1")[0] == [0b10101010] * 2


def test_a_mask_set_beforehand_and_counter_mode():
    def body(rig):
        dst = rig.blank("half", 512)
        asc.set_vector_mask(2, 8)
        asc.duplicate(dst, 1, 0, 1, 1, 8, is_set_mask=False)
        asc.set_mask_count()
        asc.duplicate(dst[128:], 1, 130, 1, 1, 16)
        return np.flatnonzero(values(dst)).tolist()

    assert on_core(body)[0] == [3, 65, *range(128, 256), 384, 385]


def test_src1_may_hold_a_running_total():
    def body(rig):
        total, rows = rig.local(np.zeros(64, "i4")), rig.local(np.arange(192, dtype="i4"))
        asc.add(total, rows, total, 64, 3, asc.BinaryRepeatParams(1, 1, 1, 0, 8, 0))
        return values(total)

    assert_same(on_core(body)[0], np.arange(192).reshape(3, 64).sum(axis=0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: asc.abs(x[8:], x, 64), r"dst \(bytes 32 to 287 of UB\) overlaps a source .* coincide"),
        (lambda x: asc.abs(x[64:], x, 128), "must not read what an earlier one wrote"),
        (lambda x: asc.add(x, x, x[256:], 64, 2, asc.BinaryRepeatParams(1, 1, 1, 0, 0, 8)), "earlier one wrote"),
        (lambda x: asc.cast(x, x.reinterpret_cast(asc.half), 0, 128), "overlaps"),
        (lambda x: asc.brcb(x, x, 1), "overlaps"),
        (lambda x: asc.abs(x[256:], x[1:], 8), "byte 4 of UB"),
        (lambda x: asc.abs(x, x, 64, 256), "repeat_times is 256"),
        (lambda x: asc.abs(x, x, 64, 1, asc.UnaryRepeatParams(0)), "dst_blk_stride is 0"),
        (lambda x: asc.abs(x, x, 2.5), "not a whole number"),
        (lambda x: asc.abs(x, x.reinterpret_cast(asc.half), 8), "one dtype"),
        (lambda x: asc.reduce_sum(x, x, x, mask=64, repeats=2, src_rep_stride=8), "it ends in count"),
        (lambda x: asc.abs(x, 3, 8), "given int"),
    ],
)
def test_what_the_hardware_forbids_stops_the_run(call, message):
    with pytest.raises(KernelFault, match=rf"on core 0 \(test_vector.py:\d+\).*{message}"):
        on_core(lambda rig: call(rig.blank("float32", 512)))


@pytest.mark.parametrize(
    ("call", "note"),
    [
        (lambda x: asc.abs(x, x, [0, 0], 1), "did nothing"),
        (lambda x: asc.abs(x, x, 65, 1), "more than the 64 lanes"),
        (lambda x: asc.compare(x[256:].reinterpret_cast(asc.uint8), x, x, 0, 70), "last 6 of 70"),
        (lambda x: asc.cast(x.reinterpret_cast(asc.half), x, 0, 256), None),
    ],
)
def test_what_it_does_silently_is_noted(call, note):
    notes = on_core(lambda rig: call(rig.blank("float32", 512)))[1].notes
    assert [note in each for each in notes] == [True] * bool(note)


def test_an_observer_sees_memory_before_and_after_each_instruction():
    seen = []

    def observer(step, record, done):
        seen.append((step, record.name, done, record.writes[0].read()[0]))

    def body(rig):
        asc.duplicate(x := rig.blank("int32", 8), 5, 8)
        asc.adds(x, x, 1, 8)

    on_core(body, observer=observer)
    assert seen == [(0, "Duplicate", False, 0), (0, "Duplicate", True, 5), (1, "Adds", False, 5), (1, "Adds", True, 6)]


def test_a_trailing_bool_is_is_set_mask():
    def body(rig):
        x, z = rig.blank("int16", 128), rig.blank("int16", 128)
        asc.duplicate(x, 17, 128, False)
        asc.shift_right(z, x, 5, 128, 1, asc.UnaryRepeatParams(), True)
        asc.shift_right(z, x, 5, 1, 1, asc.UnaryRepeatParams(), round_en=True)
        return values(x, 2).tolist(), values(z, 2).tolist()

    assert on_core(body)[0] == ([17, 17], [1, 0])


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
@pytest.mark.parametrize(("name", "exact"), [("add", operator.add), ("sub", operator.sub), ("mul", operator.mul)])
def test_64_bit_saturation_is_exact_beside_the_limits(dtype, name, exact):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    near = {at + by for at in (low, -(2**32), 0, 3037000499, 2**32, high // 2, high) for by in (-1, 0, 1)}
    pairs = list(itertools.product([each for each in sorted(near) if low <= each <= high], repeat=2))
    saturating = partial(asc.set_saturation_flag, asc.SaturationMode.INT, True)
    results = computed(name, *np.array(pairs, dtype).T, chip="950", setup=saturating)
    assert results.tolist() == [min(max(exact(*pair), low), high) for pair in pairs]


@pytest.mark.parametrize(("block_stride", "repeat_stride"), [(1, 0), (1, 3), (2, 1), (3, 1), (5, 1), (3, 2)])
def test_the_later_of_two_repeats_that_overlap_wins(block_stride, repeat_stride):
    source, expected = np.arange(1, 49, dtype="f4"), np.zeros((64, 8), "f4")
    for repeat, block in itertools.product(range(6), range(8)):
        expected[repeat * repeat_stride + block * block_stride] = source[8 * repeat + block]

    def body(rig):
        dst = rig.blank("float32", expected.size)
        asc.brcb(dst, rig.local(source), 6, asc.BrcbRepeatParams(block_stride, repeat_stride))
        return values(dst)

    assert_same(on_core(body)[0], expected.ravel())


@pytest.mark.parametrize(
    ("kind", "call"),
    [
        (asc.UnaryRepeatParams, lambda dst, src, params: asc.abs(dst, src, 64, 1, params)),
        (asc.BinaryRepeatParams, lambda dst, src, params: asc.add(dst, src, src, 64, 1, params)),
        (asc.BrcbRepeatParams, lambda dst, src, params: asc.brcb(dst, src, 1, params)),
        (asc.DataCopyParams, asc.data_copy),
        (asc.LoadData2DParams, lambda dst, src, params: asc.load_data(dst, src, params)),
    ],
)
def test_a_misspelt_field_stops_the_run(kind, call):
    params = kind()
    params.dstRepStride = 4
    with pytest.raises(KernelFault, match=f"{kind.__name__} has no field dstRepStride"):
        on_core(lambda rig: call(rig.blank("float32", 64), rig.blank("float32", 64), params))


def test_an_overlap_runs_if_each_source_is_read_before_it_is_overwritten():
    def body(rig):
        x, places = rig.local(np.arange(256, dtype="f4")), rig.local(np.arange(64, dtype="u4") * 12)
        asc.gather(x, x, places, 0, count=64)
        asc.abs(x, x[8:], 56)
        return values(x, 56)

    result, device = on_core(body)
    assert result.tolist() == list(range(24, 192, 3)) and any("Abs overlap" in note for note in device.notes)


def test_past_the_end_of_dst_an_overlap_leaves_unwritten_elements():
    def body(rig):
        source, dst, beyond = rig.local(np.ones(8, "f4")), rig.local(np.zeros(8, "f4")), rig.local(np.zeros(56, "f4"))
        for _again in range(2):
            asc.abs(dst, source, 64, 1, asc.UnaryRepeatParams())
        return values(dst).tolist(), Access(beyond, Span(56)).defined().any()

    assert on_core(body)[0] == ([1] * 8, False)


def test_the_control_register_shows_and_sets_the_modes():
    def body(rig):
        asc.set_atomic_max(asc.int32)
        seen = [asc.get_ctrl_spr(6, 8), asc.get_ctrl_spr(9, 10), asc.get_ctrl_spr(60, 60)]
        asc.set_ctrl_spr(6, 8, 0), asc.set_ctrl_spr(9, 10, 2), asc.set_ctrl_spr(6, 8, 2)  # the least, in float16
        x = rig.local(np.full(16, 60000, "f2"))
        for keeps_infinity in 0, 1:
            asc.set_overflow(keeps_infinity)
            asc.add(y := rig.blank("float16", 16), x, x, 16)
            seen += asc.get_ctrl_spr(48, 48), values(y)[0]
        asc.data_copy(far(least := np.full(16, 5, "f2")), x, 16)
        return [*seen, least[0]]

    assert on_core(body, "950")[0] == [4, 1, 1, 0, 65504, 1, np.inf, 5]


def test_and_or_and_not_keep_track_of_unwritten_bits_one_by_one():
    def body(rig):
        x, low, high = rig.blank("float32", 64), rig.blank("uint16", 16), rig.blank("uint16", 16)
        asc.duplicate(x, 3, 3)
        asc.compare_scalar(low.reinterpret_cast(asc.uint8), x, 1, asc.CMPMODE.GT, 64)
        asc.bitwise_and(high, low, low, 4)
        asc.select(x, high, x, 0, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, 64)
        blank, inverse = rig.blank("uint16", 16), rig.blank("uint16", 16)
        asc.bitwise_not(inverse, blank, 16)
        asc.bitwise_and(blank, blank, inverse, 16)
        asc.bitwise_or(high, inverse, rig.local(np.array([0, 0xFFFF] * 8, "u2")), 16)
        return [Access(each, Span(each.size)).defined() for each in (x, inverse, blank, high)]

    selected, inverted, cleared, forced = on_core(body)[0]
    assert forced.tolist() == [False, True] * 8
    assert (np.flatnonzero(selected).tolist(), inverted.any(), cleared) == ([0, 1, 2], False, True)


@pytest.mark.parametrize(
    ("chip", "bits"), [("A2", [255] * 8 + [7] * 8), *((chip, [255] * 9 + [0] * 7) for chip in ("310B", "950"))]
)
def test_only_the_newer_chips_compare_the_tail_of_a_repeat(chip, bits):
    def body(rig):
        asc.compare_scalar(dst := rig.local(np.full(32, 7, "u1")), rig.local(np.ones(72, "f4")), 0, asc.CMPMODE.GT, 72)
        return values(dst, 16).tolist()

    assert on_core(body, chip)[0] == bits
