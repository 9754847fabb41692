"""Rounding to any dtype in any mode, with one rounding step, as the device's Cast does it."""

from collections.abc import Callable
from enum import IntEnum
from math import frexp

import numpy as np

from ascend_gui.tensors.dtypes import FLOAT32, Array, DType
from ascend_gui.tensors.minifloats import hifloat8_ladder


class RoundMode(IntEnum):
    CAST_NONE = 0
    CAST_RINT = 1
    CAST_FLOOR = 2
    CAST_CEIL = 3
    CAST_ROUND = 4
    CAST_TRUNC = 5
    CAST_ODD = 6
    CAST_HYBRID = 7


def _half_away(values: Array) -> Array:
    almost_half = np.nextafter(values.dtype.type(0.5), values.dtype.type(0))  # a full half would round some sums up
    away: Array = np.trunc(values + np.copysign(almost_half, values))
    return away


def _to_odd(values: Array) -> Array:
    half = values * 0.5
    odd: Array = np.floor(half) + np.ceil(half)  # the value itself if that is even, or else the odd number beside it
    return odd


_WHOLE: list[Callable[[Array], Array]] = [np.rint, np.rint, np.floor, np.ceil, _half_away, np.trunc, _to_odd]


def to_whole(values: Array, mode: RoundMode) -> Array:
    """Floats that are whole numbers."""
    return _WHOLE[mode](values)


def to_grid(values: Array, dtype: DType, mode: RoundMode, *, subnormals: bool = True) -> Array:
    """Values with the precision of a float dtype, as though its exponent had no upper bound."""
    if values.dtype.kind in "iu" and values.itemsize == 8:
        return _wide_to_grid(values, dtype, mode)
    exact = values if values.dtype == np.float32 else values.astype(np.float64)
    step = np.frexp(exact)[1] - (dtype.mantissa_bits + 1)
    if subnormals:
        step = np.maximum(step, frexp(dtype.smallest)[1] - 1)
    rounded: Array = np.ldexp(to_whole(np.ldexp(exact, -step), mode), step)
    return rounded


def _wide_to_grid(values: Array, dtype: DType, mode: RoundMode) -> Array:
    """float64 cannot hold every 64-bit integer, so it rounds only the last kept bit and those below."""
    sign, magnitude = np.sign(values).astype(np.float64), np.abs(values).view(np.uint64)
    length = np.frexp((magnitude >> np.uint64(11)).astype(np.float64))[1] + 11
    step = np.maximum(length - (dtype.mantissa_bits + 1), 0)
    low = magnitude & ((np.uint64(2) << step.astype(np.uint64)) - np.uint64(1))
    tail = to_whole(np.ldexp(sign * low, -step), mode)
    rounded: Array = sign * (magnitude - low) + np.ldexp(tail, step)
    return rounded


def integer_limits(dtype: DType) -> tuple[int, int]:
    high = int(dtype.largest)
    return -high - 1 if dtype.kind == "int" else 0, high


def to_integer(values: Array, dtype: DType, *, saturate: bool = True) -> Array:
    """Raw elements from whole values: clamped, or else their low bits. NaN gives 0, and infinities the limits."""
    low, high = integer_limits(dtype)
    if values.dtype.kind != "f":
        own = np.iinfo(values.dtype)
        return dtype.encode(values.clip(max(low, own.min), min(high, own.max)) if saturate else values)
    if low <= float(values.min(initial=0)) and float(values.max(initial=0)) <= high:
        return dtype.encode(values)
    exact = values.astype(np.float64)
    exact[np.isnan(exact)] = 0
    if saturate and dtype.bits < 64:
        return dtype.encode(exact.clip(low, high, out=exact))
    over = exact >= float(high + 1)
    under = exact < low
    if not saturate:
        over, under = np.isposinf(exact), np.isneginf(exact)
        exact = np.fmod(exact, 2.0**64)
    whole = np.abs(exact).astype(np.uint64) * np.sign(exact).astype(np.int64).view(np.uint64)
    whole[over], whole[under] = high, low % 2**64
    return dtype.encode(whole)


def saturated(values: Array, dtype: DType) -> Array:
    """Floats with overflow held at the largest value, and NaN made 0."""
    return np.where(np.isnan(values), 0, values.clip(-dtype.largest, dtype.largest)).astype(values.dtype)


def to_float(values: Array, dtype: DType, mode: RoundMode, *, saturate: bool = False) -> Array:
    """Raw elements. Overflow gives what the format has: an infinity, else NaN, else its largest value."""
    if dtype.name != "hifloat8" and not (mode <= RoundMode.CAST_RINT and _encodes_nearest(values, dtype)):
        values = to_grid(values, dtype, mode)
    if saturate or dtype.bits < 8:
        values = saturated(values.astype(np.float64), dtype)
    return dtype.encode(values)


def _encodes_nearest(values: Array, dtype: DType) -> bool:
    """Whether the encoder rounds them just once, as it does to float32 or from what float32 holds."""
    if dtype is FLOAT32:
        return values.itemsize <= 4
    return dtype.bits >= 16 and (values.itemsize < 4 or values.dtype == np.float32)


def to_hybrid(raw: Array, source: DType) -> Array:
    """Values for HiFloat8, rounded up by chance: the source's lowest bits serve as the random number."""
    values = source.decode(raw)
    ladder, magnitude = hifloat8_ladder()[1], np.abs(values).astype(np.float64)
    rung = np.minimum(np.searchsorted(ladder, magnitude, "right"), ladder.size - 1)
    below, above = ladder[rung - 1], ladder[rung]
    codes = raw.view(f"u{raw.itemsize}")
    bits, threshold = (14, codes & 0x3FFF) if source is FLOAT32 else (2, 2 * (codes & 1) + 1)
    rises = (np.floor((magnitude - below) / (above - below) * 2**bits) >= threshold) & (magnitude >= 2.0**-23)
    nearest = (magnitude >= 2.0**-3) & (magnitude < 2.0**4) | np.isnan(magnitude)
    return np.where(nearest, values, np.copysign(np.where(rises, above, below), values))
