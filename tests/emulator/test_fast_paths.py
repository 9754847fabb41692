"""Each cache and shortcut of the emulator, against a plain version."""

import sys

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.instructions.cube import mmad
from ascend_gui.emulator.instructions.vector import arithmetic
from ascend_gui.emulator.machine import memory
from ascend_gui.emulator.machine.core import KernelFault
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.patterns import Span
from tests.emulator.rig import computed, far, on_core, values

SIZE = 256
BINARY = {"add": np.add, "sub": np.subtract, "max": np.maximum}


def test_a_repeated_call_reads_its_own_sources():
    def body(rig):
        ones, fives, total = rig.local(np.ones(8, "f4")), rig.local(np.full(8, 5, "f4")), rig.blank("float32", 8)
        asc.add(total, ones, ones, 8)
        asc.add(total, fives, fives, 8)
        return values(total)

    assert on_core(body)[0].tolist() == [10] * 8


@pytest.mark.parametrize("unwritten", [0, 1])
def test_either_unwritten_source_marks_the_result(unwritten):
    def body(rig):
        sources, total = [rig.local(np.ones(16, "f4")), rig.local(np.ones(16, "f4"))], rig.blank("float32", 16)
        sources[unwritten] = rig.local(np.ones(8, "f4"), spare=8)
        asc.add(total, *sources, 16)
        return Access(total, Span(16)).defined()

    assert np.array_equal(on_core(body)[0], np.arange(16) < 8)


@pytest.mark.parametrize("counter_mode", [False, True])
def test_the_count_form_leaves_a_full_mask_in_normal_mode(counter_mode):
    def body(rig):
        x = rig.local(np.zeros(128, "f4"))
        if counter_mode:
            asc.set_mask_count()
        asc.set_vector_mask(3)
        asc.adds(x, x, 0, 8)
        asc.adds(x, x, 1, 0, 1, asc.UnaryRepeatParams(), is_set_mask=False)
        return values(x)

    assert on_core(body)[0].tolist() == [1] * 64 + [0] * 64


def test_each_core_has_its_own_tiling_data():
    class Tiling(asc.Struct):
        left = asc.Field(asc.int32, 10)

    @asc.jit
    def kernel(tiling, sizes):
        tiling.left -= 1
        sizes.append(0)
        seen.append((tiling.left, len(sizes)))

    seen = []
    kernel[3](Tiling(), [])
    assert seen == [(9, 1)] * 3


@pytest.mark.parametrize("seed", range(10))
def test_calls_that_recur_give_what_numpy_gives(seed):
    """Few tensors, counts and masks, so that most calls differ from an earlier one in one argument or in none."""
    random = np.random.default_rng(seed)
    model = random.integers(-9, 9, (4, SIZE)).astype("i4")
    real = np.ones(model.shape, bool)
    model[3], real[3] = 0, False

    def body(rig):
        tensors = [*map(rig.local, model[:3]), rig.blank("int32", SIZE)]
        for _ in range(300):
            name, (dst, a, b), count = (
                random.choice([*BINARY, "adds"]),
                random.integers(4, size=3),
                random.choice([8, 9]),
            )
            extent, at = [int(count)], np.arange(count)
            if random.random() < 0.5:
                stride = int(random.choice([8, 16]))
                params = asc.BinaryRepeatParams(1, 1, 1, stride, stride, stride)
                extent += [2, asc.UnaryRepeatParams(1, 1, stride, stride) if name == "adds" else params]
                at = np.concatenate([at, at + 8 * stride])
            if name == "adds":
                asc.adds(tensors[dst], tensors[a], int(b), *extent)
                model[dst, at], real[dst, at] = model[a, at] + b, real[a, at]
            else:
                getattr(asc, name)(tensors[dst], tensors[a], tensors[b], *extent)
                model[dst, at], real[dst, at] = BINARY[name](model[a, at], model[b, at]), real[a, at] & real[b, at]
            assert np.array_equal(values(tensors[dst]), model[dst])
            assert np.all(Access(tensors[dst], Span(SIZE)).defined() == real[dst])

    on_core(body)


def any_call(random, ub, gm):
    """Legal or not."""

    def pick(*choices):
        return choices[random.integers(len(choices))]

    dst, a, b = (ub[pick(0, 16, 128, 1024) :] for _ in range(3))
    mask, repeats, strides = pick(16, 128, [0x5555, 1]), pick(1, 2), (pick(1, 2), 1, pick(0, 8), pick(8, 16))
    l1, l0a = (asc.LocalTensor(asc.half, position, 0, 4096) for position in (asc.TPosition.A1, asc.TPosition.A2))
    image = asc.LoadData3DParamsV2([pick(0, 1)] * 4, 4, 4, 16, 16, 16, pad_value=pick(0.0, -0.0, 7))
    return pick(
        lambda: asc.add(dst, a, b, pick(16, 130)),
        lambda: asc.add(dst, a, b, mask, repeats, asc.BinaryRepeatParams(strides[0], 1, 1, 8, *strides[2:])),
        lambda: asc.muls(dst, a, 0.5, mask, repeats, asc.UnaryRepeatParams(*strides)),
        lambda: asc.block_reduce_sum(dst, a, repeats, mask),
        lambda: asc.data_copy(dst, gm, pick(16, 32, asc.DataCopyParams(2, 1, pick(0, 1), 1))),
        lambda: asc.data_copy(l1, gm, asc.Nd2NzParams(1, 16, pick(16, 20), 0, 32, 16, 1)),
        lambda: asc.load_data(l0a, l1, pick(image, asc.LoadData2DParams(0, repeats, 1, if_transpose=pick(0, 1)))),
    ), (ub, l1, l0a)


def states(seed):
    """After each of many random calls: the fault, if any, and the bytes and shadows of the core's memories."""

    def body(rig):
        random, seen = np.random.default_rng(seed), []
        ub = rig.local(random.integers(9, size=1024).astype("f2"), spare=1024)
        gm = far(random.integers(9, size=1024).astype("f2"))
        for _ in range(300):
            call, tensors = any_call(random, ub, gm)
            try:
                call()
            except KernelFault as fault:
                seen.append(str(fault))
            seen += [(each.raw.tobytes(), each.memory.shadow[:8192].tobytes()) for each in tensors]
        return seen

    return on_core(body)[0]


@pytest.mark.parametrize("seed", range(3))
def test_caches_and_views_change_nothing(seed, monkeypatch):
    fast = states(seed)
    for name, module in list(sys.modules.items()):
        for key, cached in list(vars(module).items()) if name.startswith("ascend_gui.emulator") else ():
            if hasattr(cached, "cache_clear"):
                monkeypatch.setattr(module, key, plain := lambda *a, f=cached.__wrapped__, **k: f(*a, **k))
                plain.__wrapped__ = plain
    monkeypatch.setattr(memory, "view_of", lambda pattern, itemsize: None)
    monkeypatch.setattr("ascend_gui.emulator.instructions.vector.addressing.Form.key", lambda form: object())
    assert states(seed) == fast


@pytest.mark.parametrize(("name", "root"), [("reciprocal", False), ("rsqrt", True)])
def test_the_table_of_estimates_agrees_with_their_definition(name, root):
    x = np.exp2(np.random.default_rng(0).uniform(-120, 120, 4096)).astype("f4")
    fraction, exponent = np.frexp(x)
    if root:
        fraction, exponent = fraction / (1 + exponent % 2), -(-exponent // 2)
    expected = arithmetic._estimates(root)[(fraction * 512).astype(int)] * np.exp2(-exponent.astype("f8"))
    assert np.array_equal(computed(name, x), expected)


@pytest.mark.parametrize(("m", "n", "k"), [(1, 1, 1), (33, 31, 300), (70, 65, 4095)])
def test_a_product_in_pieces_is_the_whole_product(m, n, k):
    rows, columns = (np.random.default_rng(0).integers(-9, 9, (size, k)).astype("f8") for size in (m, n))
    assert np.array_equal(mmad._product(rows, columns), rows @ columns.T)
