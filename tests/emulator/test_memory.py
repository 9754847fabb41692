"""Whatever way an access takes to its bytes, it must do what the pattern's index says."""

import numpy as np
import pytest

from ascend_gui.emulator.machine.memory import Access, Memory, Region
from ascend_gui.emulator.machine.patterns import Axis, Lanes, Span, Strided
from ascend_gui.tensors.dtypes import INT4, UINT8, UINT16


def any_lanes(random):
    count = random.choice([16, 32, 128, random.integers(129)])
    mask = (1 << int(count)) - 1 if random.random() < 0.8 else int(random.integers(2**62))
    repeats, block_stride, repeat_stride = (int(random.choice(each)) for each in ([0, 1, 3], [0, 1, 2], [0, 1, 8, 16]))
    limit = int(random.integers(repeats * 128 + 1)) if random.random() < 0.3 else None
    return Lanes(mask, repeats, 16, block_stride, repeat_stride, 128, limit)


def any_strided(random):
    choices = [0, 1, 3, 4, 8], [0, 1, 4, 32, 200], [0, 4], [4, 16, 100], [0, 1, 4]
    return Strided(tuple(Axis(*(int(random.choice(each)) for each in choices)) for _ in range(random.integers(1, 4))))


@pytest.mark.parametrize("any_pattern", [any_lanes, any_strided])
@pytest.mark.parametrize("dtype", [UINT16, INT4])
def test_reads_writes_and_shadows_follow_the_index(any_pattern, dtype):
    random, size = np.random.default_rng(0), 8192
    for _ in range(400):
        region, pattern = Region(Memory.blank("UB", 4 * size), dtype, 64, size), any_pattern(random)
        index, expected, real = pattern.selector(), np.zeros(size, dtype.storage), np.zeros(size, bool)
        raw = random.integers(1, 16, index.shape).astype(dtype.storage)
        expected[index], real[index] = raw, True
        Access(region, pattern).write(raw)
        np.testing.assert_array_equal(region.raw, expected)
        np.testing.assert_array_equal(Access(region, Span(size)).defined(), real)
        np.testing.assert_array_equal(Access(region, pattern).read(), expected[index], strict=True)
        assert Access(region, pattern).defined() is True


def test_a_large_memory_knows_what_was_written_in_any_order():
    random, size = np.random.default_rng(0), 2 << 20
    whole, real = Region(Memory.blank("z", size, is_global=True), UINT8, 0, size), np.zeros(size, bool)
    for _ in range(60):
        start, length = int(random.integers(16)) << 16, int(random.integers(1, 9)) << 16
        real[start : start + length] = is_real = bool(random.random() < 0.8)
        Access(whole[start], Span(length)).write(np.ones((), "u1"), is_real)
        start = int(random.integers(16)) << 16
        assert (Access(whole[start], Span(length)).defined() == real[start : start + length]).all()
    assert ((whole.memory.shadow != 0) == real).all()


def test_a_byte_that_was_half_written_becomes_whole():
    memory = Memory.blank("UB", 32)
    halves = Region(memory, INT4, 0, 2)
    Access(halves, Span(1)).write(np.ones(1, "u1"))
    assert Access(halves, Span(2)).defined().tolist() == [True, False]
    Access(halves.typed(UINT8), Span(1)).write(np.ones(1, "u1"))
    assert Access(halves, Span(2)).defined() is True


def test_marking_a_pattern_leaves_its_gaps_unwritten():
    region = Region(Memory.blank("UB", 16), UINT16, 0, 8)
    Access(region, Strided((Axis(3, 2),))).mark_written()
    assert Access(region, Span(8)).defined().tolist() == [1, 0, 1, 0, 1, 0, 0, 0]
