"""Every bit pattern of every narrow type, against decoders written from the formats' definitions."""

import math
import pickle

import numpy as np
import pytest

from ascend_gui.tensors.dtypes import DTYPES, dtype_named

FORMATS = {  # exponent bits, mantissa bits, bias, and what the top exponent means
    "float16": (5, 10, 15, "ieee"),
    "bfloat16": (8, 7, 127, "ieee"),
    "float8_e5m2": (5, 2, 15, "ieee"),
    "float8_e4m3fn": (4, 3, 7, "nan"),
    "float6_e3m2": (3, 2, 3, ""),
    "float6_e2m3": (2, 3, 1, ""),
    "float4_e2m1": (2, 1, 1, ""),
    "float4_e1m2": (1, 2, 1, ""),
}
NARROW = [name for name, dtype in DTYPES.items() if dtype.bits <= 16]


def hifloat8(code):
    if code in (0, 0x80):
        return math.nan if code else 0.0
    sign, bits = -1 if code & 0x80 else 1, f"{code & 0x7F:07b}"
    if bits == "1101111":
        return sign * math.inf
    if bits.startswith("0000"):
        return sign * 2.0 ** (int(bits, 2) - 23)
    prefix, width = next(
        each for each in {"11": 4, "10": 3, "01": 2, "001": 1, "0001": 0}.items() if bits.startswith(each[0])
    )
    field, mantissa = bits[len(prefix) :][:width], bits[len(prefix) + width :]
    exponent = int("1" + field[1:], 2) * (-1 if field[0] == "1" else 1) if width else 0
    return sign * 2.0**exponent * (1 + int(mantissa, 2) / 2 ** len(mantissa))


def slow_decode(name, code):
    bits = DTYPES[name].bits
    if name == "hifloat8":
        return hifloat8(code)
    if name == "float8_e8m0":
        return math.nan if code == 255 else 2.0 ** (code - 127)
    if name not in FORMATS:
        return code != 0 if name == "bool" else code - (code >> bits - 1 << bits) * name.startswith("int")
    exponent_bits, mantissa_bits, bias, top = FORMATS[name]
    exponent, mantissa = divmod(code % 2 ** (bits - 1), 2**mantissa_bits)
    magnitude = (bool(exponent) + mantissa / 2**mantissa_bits) * 2.0 ** (max(exponent, 1) - bias)
    if exponent == 2**exponent_bits - 1 and (top == "ieee" or (top == "nan" and mantissa == 7)):
        magnitude = math.nan if mantissa else math.inf
    return -magnitude if code >> bits - 1 else magnitude


def every_code(dtype):
    return np.arange(1 << dtype.bits).astype(f"u{dtype.sizeof()}")


@pytest.mark.parametrize("name", NARROW)
def test_every_bit_pattern_decodes_and_encodes(name):
    dtype = DTYPES[name]
    codes = every_code(dtype)
    expected = np.array([slow_decode(name, code) for code in codes.tolist()], float)
    values = dtype.decode(codes.view(dtype.storage))
    known = ~np.isnan(expected)
    assert np.isnan(values[~known]).all()
    assert values[known].astype(float).tobytes() == expected[known].tobytes()
    finite = expected[np.isfinite(expected)]
    assert (dtype.largest, dtype.smallest) == (finite.max(), finite[finite > 0].min())
    again = dtype.encode(expected)
    assert np.isnan(dtype.decode(again)[~known]).all()
    if name != "bool":
        np.testing.assert_array_equal(again.view(codes.dtype)[known], codes[known])


@pytest.mark.parametrize("name", [*FORMATS, "hifloat8"])
def test_encoding_rounds_once_to_the_nearest(name):
    dtype = DTYPES[name]
    ladder = sorted(
        (slow_decode(name, code), code) for code in range(1 << dtype.bits - 1) if slow_decode(name, code) < math.inf
    )
    values, codes = map(np.array, zip(*ladder, strict=True))
    middles = (values[:-1] + values[1:]) / 2
    ties = np.where((codes[:-1] % 2 == 0) & (name != "hifloat8"), values[:-1], values[1:])
    for given, expected in ((middles * (1 - 1e-12), values[:-1]), (middles, ties), (middles * (1 + 1e-12), values[1:])):
        for sign in (1, -1):
            np.testing.assert_array_equal(dtype.decode(dtype.encode(sign * given)), sign * expected)


@pytest.mark.parametrize("name", ["int4", "float4_e2m1", "float6_e3m2"])
@pytest.mark.parametrize("count", [0, 1, 2, 3, 4, 13])
def test_narrow_elements_pack_as_a_little_endian_stream(name, count):
    dtype = DTYPES[name]
    codes = np.random.default_rng(count).integers(0, 1 << dtype.bits, count, "u1")
    stream = sum(code << at * dtype.bits for at, code in enumerate(codes.tolist()))
    packed = dtype.pack(codes)
    assert packed.tobytes() == stream.to_bytes(math.ceil(count * dtype.bits / 8), "little")
    assert dtype.unpack(packed)[:count].tolist() == codes.tolist()


def test_the_vendors_spellings_name_one_object_each():
    spellings = "DT_FLOAT DT_DOUBLE DT_BF16 DT_FLOAT8_E4M3FN DT_HIFLOAT8 half int32_t DT_COMPLEX128"
    names = "float32 float64 bfloat16 float8_e4m3fn hifloat8 float16 int32 complex128"
    assert [dtype_named(each).name for each in spellings.split()] == names.split()
    assert all(pickle.loads(pickle.dumps(dtype)) is dtype for dtype in DTYPES.values())
