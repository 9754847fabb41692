"""Cast against exact fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.instructions.vector.casts import round_modes
from ascend_gui.emulator.machine.core import KernelFault
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.tensors.dtypes import DTYPES
from tests.emulator.rig import assert_same, computed, on_core, values

HALF = Fraction(1, 2)
WHOLE = {
    "NONE": round,
    "RINT": round,
    "FLOOR": math.floor,
    "CEIL": math.ceil,
    "ROUND": lambda x: math.floor(x + HALF) if x > 0 else math.ceil(x - HALF),
    "TRUNC": math.trunc,
    "ODD": lambda x: x if x == int(x) else (abs(math.trunc(x)) | 1) * (1 if x > 0 else -1),
}
PAIRS = [
    (chip, source, target)
    for chip in ("950", "A2")
    for source in DTYPES.values()
    for target in DTYPES.values()
    if round_modes(chip, source, target) and target.name not in ("hifloat8", "complex64")
]


def exact(value, source, target, mode):
    whole, x = WHOLE[mode.name.removeprefix("CAST_")], Fraction(value)
    if target.is_integral:
        return min(max(whole(x), -target.largest - 1 if target.kind == "int" else 0), target.largest)
    if source is target or not x:
        return float(whole(x))
    exponent = abs(x.numerator).bit_length() - x.denominator.bit_length()
    step = max(Fraction(2) ** (exponent - target.mantissa_bits), Fraction(target.smallest))
    if abs(rounded := whole(x / step) * step) <= target.largest:
        return float(rounded)
    overflow = target.largest if target.bits < 8 else math.nan if target.name == "float8_e4m3fn" else math.inf
    return math.copysign(overflow, value)


def samples(dtype):
    """Random codes, with runs of low bits cleared to make ties; and everyday values."""
    random = np.random.default_rng(dtype.bits)
    codes = random.integers(0, 1 << dtype.bits, 200, "u8") >> random.integers(0, 2, 200, "u8")
    cleared = random.integers(0, dtype.bits, 200, "u8")
    raw = (codes >> cleared << cleared).astype(f"u{dtype.sizeof()}").view(dtype.storage)
    everyday = random.integers(-40, 40, 56) / (1 if dtype.is_integral else 8)
    raw = np.concatenate([raw, dtype.encode(everyday.astype(int) if dtype.is_integral else everyday)])
    return np.where(np.isfinite(dtype.decode(raw)), raw, raw[-1])


@pytest.mark.parametrize(("chip", "source", "target"), PAIRS, ids=str)
def test_every_pair_and_mode_rounds_exactly(chip, source, target):
    raw = samples(source)

    def body(rig):
        src, dst = rig.blank(source, raw.size), rig.blank(target, raw.size)
        Access(src, Span(raw.size)).write(raw)
        for mode in round_modes(chip, source, target):
            asc.cast(dst, src, mode, raw.size)
            rule = asc.RoundMode.CAST_RINT if (source, target) == (asc.int32, asc.half) else mode
            expected = [exact(value, source, target, rule) for value in source.decode(raw).tolist()]
            np.testing.assert_array_equal(values(dst), np.array(expected, values(dst).dtype), mode.name)

    on_core(body, chip)


@pytest.mark.parametrize(
    ("target", "mode", "saturate", "given", "expected"),
    [
        ("uint8", "RINT", True, np.array([257, -1, np.nan, np.inf], "f2"), [255, 0, 0, 255]),
        ("uint8", "RINT", False, np.array([257, -1, np.nan, np.inf], "f2"), [1, 255, 0, 255]),
        ("int64", "RINT", True, np.array([np.nan, np.inf, -np.inf], "f4"), [0, 2**63 - 1, -(2**63)]),
        ("float16", "RINT", True, np.array([1e6, -np.inf, np.nan], "f4"), [65504, -65504, 0]),
        ("float8_e4m3fn", "RINT", True, np.array([500, -np.inf, np.nan], "f4"), [448, -448, 0]),
        ("hifloat8", "ROUND", False, np.array([40960, 40959, 2**-23, 1.0625], "f4"), [np.inf, 32768, 2**-22, 1.125]),
        ("hifloat8", "ROUND", True, np.array([np.inf, np.nan], "f4"), [32768, 0]),
        ("hifloat8", "HYBRID", False, np.array([17, 17.015625, 19.015625, 1.07], "f2"), [20, 16, 20, 1.125]),
    ],
)
def test_the_ends_of_the_range(target, mode, saturate, given, expected):
    switch = asc.SaturationMode.CAST if "int" in target else asc.SaturationMode.FLOAT
    extra, setup = [asc.RoundMode[f"CAST_{mode}"]], lambda: asc.set_saturation_flag(switch, saturate)
    assert_same(computed("cast", given, extra=extra, chip="950", dtype=target, setup=setup), expected)


def test_an_unsupported_pair_names_the_chips_that_take_it():
    with pytest.raises(KernelFault, match=r"float32 to float8_e5m2\. Chips that take it: Ascend950PR_9599\.$"):
        computed("cast", np.ones(8, "f4"), extra=[asc.RoundMode.CAST_RINT], dtype="float8_e5m2")
