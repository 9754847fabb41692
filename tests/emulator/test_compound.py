"""Fused instructions, and those that work through a register."""

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.core import KernelFault
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.patterns import Span
from tests.emulator.rig import assert_same, computed, on_core, values

A, B, OLD = np.random.default_rng(0).integers(-40, 40, (3, 128)) / 2  # exact in every dtype, as are the results


def relu(x):
    return np.maximum(x, 0) + 0


@pytest.mark.parametrize(
    ("name", "source", "target", "expected"),
    [
        ("mul_add_dst", "f4", "f4", A * B + OLD),
        ("mul_add_dst", "f2", "f4", A * B + OLD),
        ("fused_mul_add", "f2", "f2", A * OLD + B),
        ("fused_mul_add_relu", "f4", "f4", relu(A * OLD + B)),
        ("add_relu", "f2", "f2", relu(A + B)),
        ("sub_relu", "f4", "f4", relu(A - B)),
        ("add_relu_cast", "f4", "f2", relu(A + B)),
        ("sub_relu_cast", "f2", "i1", np.round(relu(A - B))),
        ("mul_cast", "f2", "i1", np.round(A * B).clip(-128, 127)),
        ("mul_cast", "f2", "u1", np.round(A * B).clip(0, 255)),
        ("abs_sub", "f2", "f2", abs(A - B)),
        ("prelu", "f4", "f4", np.where(A >= 0, A, A * B)),
        ("exp_sub", "f2", "f4", np.exp(A - B)),
    ],
)
def test_a_fused_instruction_is_its_formula(name, source, target, expected):
    def body(rig):
        dst = rig.local(abs(OLD).astype(target) if "cast" in name else OLD.astype(target))
        getattr(asc, name)(dst, rig.local(A.astype(source)), rig.local(B.astype(source)), 128)
        return values(dst)

    assert_same(on_core(body, "950")[0], expected)


def test_the_950_takes_a_scalar_on_either_side():
    def body(rig):
        src, dst = rig.local(A.astype("f4")), rig.blank("float32", 128)
        asc.subs(dst, 3, src, 128)
        return values(dst)

    assert_same(on_core(body, "950")[0], 3 - A)
    whole = (A * 2).astype("i2")
    for name, data, extra, expected in [
        ("subs", A.astype("f4"), [3], A - 3),
        ("divs", A.astype("f4"), [4], A / 4),
        ("neg", whole, [], -whole),
        ("ands", whole, [12], whole & 12),
        ("ors", whole, [12], whole | 12),
    ]:
        assert_same(computed(name, data, extra=extra, chip="950"), expected)


def test_truncate_keeps_the_dtype():
    def body(rig):
        asc.truncate(data := rig.local(A.astype("f2")), data, 128, asc.RoundMode.CAST_FLOOR)
        return values(data)

    assert_same(on_core(body, "950")[0], np.floor(A))


def test_add_deq_relu_scales_the_sum():
    first, second = (A * 200).astype("i4"), (B * 200).astype("i4")
    scaled = computed("add_deq_relu", first, second, dtype="float16", setup=lambda: asc.set_deq_scale(0.125))
    assert_same(scaled, relu((first + second) / 8))


@pytest.mark.parametrize("by_lane", [False, True])
def test_cast_deq_fills_half_of_each_block(by_lane):
    data, scales = (A * 20).astype("i2")[:32], np.arange(16) / 16 if by_lane else 0.25

    def body(rig):
        dst = rig.local(np.zeros(64, "i1"))
        if by_lane:
            asc.set_deq_scale(rig.blank("uint64", 16), asc.VdeqInfo(scales, [-3] * 16, [True] * 16))
        else:
            asc.set_deq_scale(scales, -3, True)
        asc.cast_deq(dst, rig.local(data), 32, is_vec_deq=by_lane, half_block=by_lane)
        return values(dst).reshape(2, 2, 16)

    halves = on_core(body)[0]
    assert_same(halves[:, int(by_lane)], (np.round(data.reshape(2, 16) * scales) - 3).clip(-128, 127))
    assert not halves[:, 1 - by_lane].any()


def test_select_reads_what_compare_or_set_cmp_mask_left():
    def body(rig):
        first, second, params = rig.local(A.astype("f4")), rig.local(B.astype("f4")), asc.BinaryRepeatParams()
        greater, by_address, by_scalar = (rig.blank("float32", 128) for _ in range(3))
        asc.compare(first, second, asc.CMPMODE.GT, 64, params)
        asc.get_cmp_mask(bits := rig.blank("uint8", 128))
        asc.select(greater, first, second, 1, params, asc.SelMode.VSEL_CMPMASK_SPR)
        kept = np.unpackbits(values(bits, 8), bitorder="little")
        asc.compare(bits, first, second, asc.CMPMODE.LT, 128)
        asc.set_cmp_mask(rig.local(np.full(8, bits.get_phy_addr(), "u4")))
        asc.select(by_address, first, second, 2, params, asc.SelMode.VSEL_TENSOR_TENSOR_MODE)
        asc.set_cmp_mask(rig.local(np.full(8, 99, "f4")))
        asc.select(by_scalar, bits, first, 2, params)
        return kept, values(greater, 64), values(by_address), values(by_scalar)

    kept, greater, by_address, by_scalar = on_core(body)[0]
    assert_same(kept, (A > B)[:64])
    assert_same(greater, np.maximum(A, B)[:64])
    assert_same(by_address, np.minimum(A, B))
    assert_same(by_scalar, np.where(A < B, A, 99))


@pytest.mark.parametrize(
    ("chip", "address", "is_spoilt"), [("A2", 184 << 10, True), ("A2", 183 << 10, False), ("950", 184 << 10, False)]
)
def test_select_with_a_scalar_overwrites_the_top_of_ub(chip, address, is_spoilt):
    def body(rig):
        top = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, address, 64)
        asc.duplicate(top, 5, 64)
        data = rig.local(A.astype("f4"))
        asc.select(data, rig.local(np.ones(32, "u1")), data, 9, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, 64)
        return Access(top, Span(64)).defined() is not True

    assert on_core(body, chip)[0] == is_spoilt


def test_the_newer_reductions_and_their_registers():
    rows = A.reshape(2, 64)

    def body(rig):
        src, kinds = rig.local(A.astype("f4")), asc.ReduceType
        outs = [rig.blank("float32", 64) for _ in range(5)]
        asc.reduce_data_block(kinds.MIN, outs[0], src, 64, 2, 1, 1, 8)
        asc.reduce_pair_elem(kinds.SUM, outs[1], src, 64, 2, 1, 1, 8)
        asc.repeat_reduce_sum(outs[2], src, 2, 64, 0, 1, 1, 8)
        asc.reduce_repeat(kinds.MAX, outs[3], src, 64, 2, 1, 1, 8, asc.ReduceOrder.ORDER_ONLY_VALUE)
        greatest, index = asc.get_reduce_max_min_count(asc.float32)
        asc.reduce_sum(outs[4], src, outs[4], 100)
        return list(map(values, outs)), greatest, index.view("u4"), asc.get_acc_val(asc.float32), asc.get_acc_val()

    outs, greatest, index, total, bits = on_core(body)[0]
    expected = A.reshape(-1, 8).min(axis=1), A[::2] + A[1::2], rows.sum(axis=1), rows.max(axis=1)
    for out, each in zip(outs, expected, strict=False):
        assert_same(out[: each.size], each)
    assert (greatest, index, total) == (A.max(), A.argmax(), A[:100].sum())
    assert bits == np.float32(total).view("u4")
    with pytest.raises(KernelFault, match="no ReduceSum"):
        on_core(lambda rig: asc.get_acc_val(asc.float32))


@pytest.mark.parametrize(("chip", "with_index", "spoilt"), [("A2", False, 128), ("A2", True, 138), ("950", True, 0)])
def test_reduce_max_overwrites_two_work_elements_for_each_repeat(chip, with_index, spoilt):
    def body(rig):
        src, dst = rig.local(np.arange(4096, dtype="f4")), rig.blank("float32", 8)
        asc.reduce_max(dst, src, src, 4096, with_index)
        return dst.get_value(0), np.count_nonzero(np.logical_not(Access(src, Span(4096)).defined()))

    assert on_core(body, chip)[0] == (4095, spoilt)


def test_the_950_finds_the_greatest_int64():
    def body(rig):
        src, dst = rig.local(np.array([2**60, 2**60 + 1, -5], "i8")), rig.blank("int64", 4)
        asc.reduce_max(dst, src, src, 3)
        return dst.get_value(0)

    assert on_core(body, "950")[0] == 2**60 + 1


@pytest.mark.parametrize(("chip", "changed"), [("A2", 128), ("310P", 128), ("950", 1)])
def test_a_count_form_that_does_not_set_the_mask_keeps_the_outer_one(chip, changed):
    def body(rig):
        data, total = rig.local(np.zeros(256, "f4")), rig.blank("float32", 8)
        asc.set_mask_count()
        asc.set_vector_mask(0, 128)
        asc.adds(data, data, 1, count=1, is_set_mask=False)
        asc.reduce_sum(total, data, rig.blank("float32", 8), count=1, is_set_mask=False)
        return values(data).sum(), total.get_value(0)

    assert on_core(body, chip)[0] == (changed, 128 if chip == "A2" else 1)


def test_a_list_of_one_word_is_bits():
    def body(rig):
        asc.adds(data := rig.local(np.zeros(64, "f4")), data, 1, [8], 1, asc.UnaryRepeatParams())
        return np.flatnonzero(values(data)).tolist()

    assert on_core(body)[0] == [3]


def test_init_soc_state_resets_the_mask_and_an_allocator_packs_tensors():
    def body(rig):
        asc.set_mask_count()
        asc.set_vector_mask(0, 3)
        asc.init_soc_state()
        allocator = asc.LocalMemAllocator()
        first, second = (allocator.alloc(asc.TPosition.VECIN, dtype, 128) for dtype in (asc.half, asc.float32))
        asc.duplicate(second, 1, 0, 2, 1, 8, is_set_mask=False)
        return first.address, second.address, allocator.get_cur_addr(), values(second).sum()

    assert on_core(body)[0] == (0, 256, 768, 128)
    with pytest.raises(KernelFault, match="A1 does not lie in UB"):
        on_core(lambda rig: asc.LocalMemAllocator().alloc(asc.TPosition.A1, asc.half, 16))


def test_scalar_cast_rounds_as_told():
    modes = asc.RoundMode.CAST_ROUND, asc.RoundMode.CAST_RINT, asc.RoundMode.CAST_FLOOR, asc.RoundMode.CAST_CEIL
    assert on_core(lambda rig: [asc.scalar_cast(-2.5, asc.int32, mode) for mode in modes])[0] == [-3, -2, -3, -2]


def test_mull_gives_both_halves():
    first, second = np.random.default_rng(0).integers(-(2**31), 2**31, (2, 8), "i4")

    def body(rig):
        asc.mull(low := rig.blank("int32", 8), high := rig.blank("int32", 8), rig.local(first), rig.local(second), 8)
        return [top << 32 | rest % 2**32 for top, rest in zip(values(high).tolist(), values(low).tolist(), strict=True)]

    assert on_core(body, "950")[0] == [a * b for a, b in zip(first.tolist(), second.tolist(), strict=True)]


@pytest.mark.parametrize(("place", "expected"), [(0, A[0] - B), (1, A - B[0])])
def test_an_element_of_a_tensor_can_be_the_scalar(place, expected):
    def body(rig):
        dst = rig.blank("float32", 128)
        asc.subs(dst, rig.local(A, "float32"), rig.local(B, "float32"), 128, config=asc.BinaryConfig(place))
        return values(dst)

    assert_same(on_core(body, "950")[0], expected)


def test_each_element_may_have_its_own_shift():
    data, counts = np.array([1, 255, 77, 4096], "u2"), np.array([0, 3, 16, 2], "i2")
    assert computed("shift_left_by_tensor", data, counts, chip="950").tolist() == [1, 2040, 0, 16384]
    assert computed("shift_right_by_tensor", data, counts, chip="950").tolist() == [1, 31, 0, 1024]


def test_bit_48_of_the_control_register_turns_saturation_off():
    def body(rig):
        found = []
        for setting in (0, 1):
            asc.set_ctrl_spr(48, 48, setting)
            asc.muls(data := rig.local(np.full(16, 60000, "f2")), data, 2, 16)
            found += [asc.get_ctrl_spr(48, 48), values(data)[0]]
        return found

    assert on_core(body)[0] == [0, 65504, 1, np.inf]


def test_a_cast_may_widen_the_upper_half_of_its_own_buffer():
    def body(rig):
        wide = rig.local(np.concatenate([OLD, A]).astype("f2")).reinterpret_cast(asc.float32)
        asc.cast(wide, wide.reinterpret_cast(asc.half)[128:], asc.RoundMode.CAST_NONE, 128)
        return values(wide)

    assert_same(on_core(body)[0], A)


def test_muls_cast_rounds_ties_away_from_zero():
    def body(rig):
        asc.muls_cast(dst := rig.blank("float16", 2), 0.5, rig.local(np.float32([4098, -4106])), 2)
        return values(dst, 2).tolist()

    assert on_core(body, "950")[0] == [2050, -2054]
