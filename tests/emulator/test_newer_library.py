"""The library's calls for the 950, TransData and SoftmaxFlashV3, against plain loops and published figures."""

from itertools import product

import numpy as np
import pytest

from ascend_gui import asc
from tests.emulator.rig import on_core, values
from tests.emulator.test_library import adv, random, result

POLICY = asc.QuantizePolicy


@pytest.mark.parametrize(
    ("key", "counter", "words"),
    [  # the known answers of Random123, for ten rounds
        ([0] * 2, [0] * 4, "6627e8d5 e169c58d bc57ac4c 9b00dbd8"),
        ([2**32 - 1] * 2, [2**32 - 1] * 4, "408f276d 41c83b0e a20bc7c6 6d5451fd"),
        (
            [0xA4093822, 0x299F31D0],
            [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
            "d16cfe09 94fdcceb 5001e420 24126ea1",
        ),
    ],
)
def test_philox_gives_the_published_words(key, counter, words):
    bits = result("philox_random", 4, key, counter, 4, rounds=10, dtype="uint32", chip="950")
    assert bits.tolist() == [int(word, 16) for word in words.split()]
    fractions = result("philox_random", 4, key, counter, 4, rounds=10, chip="950")
    assert np.array_equal(fractions, (bits & 0x7FFFFF | 127 << 23).view("f4") - 1)


def test_philox_carries_its_counter_and_skips_by_the_stride():
    def bits(counter, count, size):
        return result("philox_random", size, [1, 2], counter, count, dtype="uint32", chip="950")

    stream = bits([2**32 - 1, 0, 0, 0], 32, 32)
    assert np.array_equal(stream[4:], bits([0, 1, 0, 0], 28, 28))
    assert np.array_equal(
        bits([2**32 - 1, 0, 0, 0], asc.PhiloxRandomParams(8, 4, 4), 16), stream.reshape(4, 8)[:, :4].ravel()
    )


@pytest.mark.parametrize("is_descend", [False, True])
def test_sort_keeps_equal_elements_in_their_order(is_descend):
    x, labels = np.random.default_rng(0).integers(-5, 5, 40) + 2**60, np.arange(100, 140, dtype="i4")

    def body(rig):
        dst, index = rig.blank("int64", 40), rig.blank("int32", 40)
        adv.sort(dst, rig.local(x), 40, index, rig.local(labels), is_descend)
        return list(zip(values(dst, 40), values(index, 40), strict=True))

    assert on_core(body, "950")[0] == sorted(zip(x, labels, strict=True), key=lambda pair: pair[0], reverse=is_descend)


@pytest.mark.parametrize(
    ("policy", "k_dim", "place"),
    [
        ("PER_CHANNEL", 1, lambda row, column: column),
        ("PER_TOKEN", 1, lambda row, column: row),
        ("PER_GROUP", 1, lambda row, column: row * 2 + column // 64),
        ("PER_GROUP", 0, lambda row, column: row // 64 * 96 + column),
    ],
)
def test_each_policy_finds_its_scales(policy, k_dim, place):
    rng, params = np.random.default_rng(0), asc.QuantizeParams(70, 96, 64)
    x, scale, offset = rng.integers(-99, 99, (70, 96)), 2.0 ** rng.integers(-2, 2, 192), rng.integers(-3, 3, 192)
    factor, shift = (each[place(*np.indices(x.shape))].ravel() for each in (scale, offset))

    def call(name, source, dtype):
        operands = x.astype(source), scale.astype("f4"), offset.astype("f4"), params, POLICY[policy]
        return result(name, x.size, *operands, k_dim=k_dim, dtype=dtype, chip="950")

    assert np.array_equal(call("quantize", "f4", "int8"), np.rint(x.ravel() * factor + shift).clip(-128, 127))
    assert np.array_equal(call("anti_quantize", "i1", "float32"), (x.ravel() + shift) * factor)
    assert np.array_equal(call("dequantize", "i4", "float32"), x.ravel() * factor)


@pytest.mark.parametrize(
    ("dtype", "mode", "expected"),
    [
        ("int8", "CAST_FLOOR", [-3, 1, 127]),
        ("float8_e4m3fn", "CAST_FLOOR", [-2.5, 1.375, 448]),  # which has only rounding to nearest
        ("float4_e2m1", "CAST_CEIL", [-2, 1.5, 6]),
    ],
)
def test_quantize_rounds_and_saturates(dtype, mode, expected):
    x, named = np.resize(np.float32([-1.2, 0.68, 400]), 64), {"round_mode": asc.RoundMode[mode], "has_offset": False}
    assert (
        result("quantize", 64, x, 2.0, 5.0, asc.QuantizeParams(1, 64), dtype=dtype, chip="950", **named)[:3].tolist()
        == expected
    )


@pytest.mark.parametrize("name", ["NDC1HWC0", "FRACTAL_Z_3D"])
def test_trans_data_there_and_back(name):
    shape, plain, blocked = (3, 18, 2, 1, 5), asc.DataFormat.NCDHW, asc.DataFormat[name]
    x = np.arange(1, 3 * 18 * 2 * 16 + 1, dtype="i2").reshape(3, 18, 2, 16)
    expected = np.zeros((3, 2, 2, 5, 16) if name == "NDC1HWC0" else (2, 2, 5, 16, 16), "i2")
    for n, c, d, w in product(range(3), range(18), range(2), range(5)):
        expected[(n, d, c // 16, w, c % 16) if name == "NDC1HWC0" else (d, c // 16, w, n, c % 16)] = x[n, c, d, w]
    assert np.array_equal(
        result("trans_data", expected.size, x, plain, blocked, shape, dtype="int16"), expected.ravel()
    )
    back = result("trans_data", x.size, expected, blocked, plain, shape, dtype="int16").reshape(x.shape)
    assert np.array_equal(back[..., :5], x[..., :5])


def test_two_blocks_of_softmax_flash_v3_make_the_softmax_of_the_unshifted_rows():
    """PASA's promise: each part of a row comes with alpha times its mean taken off, and the call makes up for that."""
    alpha, scores = 0.5, random(2, 8, 8, 64) + random(2, 8, 8, 1, seed=1)
    shifted = (scores - alpha * scores.mean(3, keepdims=True)).astype("f2")

    def body(rig):
        state, shrink, blocks = [rig.blank("float32", 64) for _each in "123"], rig.blank("float16", 128), []
        for number, block in enumerate(shifted):
            params, tensor = asc.SoftMaxParams(8, 512, 8, 512, number + 1, 8, alpha), rig.local(block)
            adv.softmax_flash_v3(tensor, *state, tensor, shrink, *state, params, is_update=bool(number))
            blocks.append(values(tensor).reshape(8, 512).astype("f4"))
        return np.hstack([blocks[0] * values(shrink)[::16, None], blocks[1]]) / values(state[1])[::8, None]

    powers = np.exp(np.hstack(scores.reshape(2, 8, 512)))
    np.testing.assert_allclose(on_core(body)[0], powers / powers.sum(1, keepdims=True), 0.01)
