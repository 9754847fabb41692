"""Floats of 8 bits or fewer, as tables of the value of each code."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

ML_DTYPES_NAMES = {
    "bfloat16": "bfloat16",
    "float8_e5m2": "float8_e5m2",
    "float8_e4m3fn": "float8_e4m3fn",
    "float8_e8m0": "float8_e8m0fnu",
    "float6_e3m2": "float6_e3m2fn",
    "float6_e2m3": "float6_e2m3fn",
    "float4_e2m1": "float4_e2m1fn",
}
# HiFloat8's first code of each prefix, and how many exponent and mantissa bits follow the prefix.
_HIFLOAT8_FIELDS = ((0x60, 4, 1), (0x40, 3, 2), (0x20, 2, 3), (0x10, 1, 3), (0x08, 0, 3))


@cache
def code_values(name: str, bits: int) -> NDArray[np.float32]:
    if name == "hifloat8":
        magnitudes = np.array([_hifloat8_magnitude(code) for code in range(128)], np.float32)
        return np.concatenate([magnitudes, [np.nan], -magnitudes[1:]], dtype=np.float32)
    if name == "float4_e1m2":
        return np.outer([1.0, -1.0], np.arange(8) / 4).astype(np.float32).ravel()
    import ml_dtypes

    with np.errstate(invalid="ignore"):
        return np.array(
            np.arange(1 << bits, dtype=np.uint8).view(getattr(ml_dtypes, ML_DTYPES_NAMES[name])), np.float32
        )


def _hifloat8_magnitude(code: int) -> float:
    if code == 0x6F:
        return np.inf
    for first, exponent_bits, mantissa_bits in _HIFLOAT8_FIELDS:
        if code >= first:
            field, mantissa = divmod(code - first, 1 << mantissa_bits)
            lead = (1 << exponent_bits) // 2  # the field's top bit is its sign, and stands for a leading 1
            exponent = lead + field if field < lead else -field
            return 2.0**exponent * (1 + mantissa / (1 << mantissa_bits))
    return 2.0 ** (code - 23) if code else 0


def nearest_codes(name: str, bits: int, numbers: NDArray[np.float64]) -> NDArray[np.uint8]:
    """For the two formats that ml_dtypes lacks: HiFloat8 rounds ties away from zero, e1m2 to even."""
    sign = np.signbit(numbers).astype(np.uint8) << (bits - 1)
    if name == "float4_e1m2":
        return np.where(np.isnan(numbers), 0, np.rint(np.fmin(np.abs(numbers) * 4, 7)) + sign).astype(np.uint8)
    order, ladder = hifloat8_ladder()
    codes = order[np.searchsorted((ladder[:-1] + ladder[1:]) / 2, np.abs(numbers), "right")]
    return np.where(np.isnan(numbers), 0x80, np.where(codes, codes + sign, 0)).astype(np.uint8)


@cache
def hifloat8_ladder() -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Its codes in order of magnitude, and the magnitudes. Infinity counts as the step after the largest."""
    magnitudes = np.nan_to_num(code_values("hifloat8", 8)[:128], posinf=49152).astype(np.float64)
    order = np.argsort(magnitudes)
    return order, magnitudes[order]
