"""The values of the actual and the golden with their errors, ready for arithmetic."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.tensors.boxes import CHUNK
from ascend_gui.tensors.dtypes import Array, DType


class Specials(NamedTuple):
    actual_nan: int = 0
    golden_nan: int = 0
    actual_inf: int = 0
    golden_inf: int = 0
    opposite_inf: int = 0
    special_mismatches: int = 0


@dataclass
class Sides:
    """Arrays of one shape. Filler, and places where either side is not finite, hold zero on both sides."""

    actual: Array
    golden: Array
    size: Array  # |golden|
    error: Array
    relative: Array  # infinite, or NaN if there is no error, where the golden is zero
    largest_error: float
    largest_size: float
    has_zero: bool  # in `size`
    broken: Array | None = None  # where a NaN or an infinity is not matched
    specials: Specials = field(default_factory=Specials)
    skipped: int = 0  # places that are not finite

    def at(self, places: Array) -> "Sides":
        """Only the elements at these flat places."""
        a, g, size, error, relative = (
            array.take(places) for array in (self.actual, self.golden, self.size, self.error, self.relative)
        )
        return Sides(a, g, size, error, relative, self.largest_error, self.largest_size, self.has_zero)


@dataclass
class JudgedChunks:
    """Elements and their verdicts, as arrays with a row for each chunk."""

    actual: Array
    golden: Array
    sides: Sides
    fails: Array
    atol: float  # the largest used
    off: int = 0
    fatal: int = 0
    suspects: Array | None = None  # storage indices of zeros that pass where the golden is not zero
    drifted: int = 0  # elements that fail only by the drift of their chunk
    noisier: Array | None = None  # for each chunk, whether it is noisier than the baseline
    used: float = 0  # the largest share of its tolerance that an error takes, if none fails
    excess: float = 0  # the least atol that would pass all of these

    @property
    def error(self) -> Array:
        return self.sides.error if self.sides.broken is None else np.where(self.sides.broken, np.inf, self.sides.error)


def prepare(actual: Array, golden: Array, precision: np.dtype[Any], ignored: Array | None, blur: float) -> Sides:
    """Computes the errors in the float type `precision`. Those up to `blur` count as zero."""
    if ignored is not None:
        actual, golden = keep(actual, ~ignored), keep(golden, ~ignored)
    wide = np.result_type(precision, np.complex64) if "c" in actual.dtype.kind + golden.dtype.kind else precision
    a, g = actual.astype(wide, copy=False), golden.astype(wide, copy=False)
    error = _magnitude(a - g)
    largest = float(error.max())
    if not np.isfinite(largest) and not (finite := np.isfinite(a) & np.isfinite(g)).all():
        sides = prepare(actual, golden, precision, ~finite, blur)
        sides.broken, sides.specials = _specials(a, g, finite)
        sides.skipped = finite.size - count(finite)
        return sides
    size = np.abs(g)
    if wide == np.complex128:  # finite parts may have no finite magnitude, which would excuse any error
        np.minimum(size, np.finfo(float).max, out=size)
    least, most = size.min(), size.max()
    if most + largest >= 2**53 and {actual.dtype.name, golden.dtype.name} & {"int64", "uint64"}:
        error = _large_integer_error(actual, golden)
        largest = float(error.max())
    if blur:
        error *= error > blur
        largest = float(error.max())
    return Sides(a, g, size, error, error / size if largest else error, largest, float(most), least == 0)


def take(values: Array, places: Array) -> Array:
    """Values at flat places, of an array with one value for each element or for each chunk."""
    return values.take(places if values.shape[1] == CHUNK else places // CHUNK)


def count(flags: Array | None) -> int:
    return 0 if flags is None else int(np.count_nonzero(flags))


def in_steps(error: Array, size: Array, dtype: DType) -> Array:
    """Errors in ULP: in the gaps between neighbouring values of `dtype` at `size`."""
    if dtype.is_integral:
        return error
    if dtype.name == "hifloat8":  # its precision tapers
        return np.divide(error, _gaps_by_exponent(dtype).take(size.astype(float).view(np.int64) >> 52, mode="clip"))
    codes, per_unit = f"i{size.itemsize}", 2.0**dtype.mantissa_bits
    exponent_mask, least_normal = np.array([np.inf, dtype.smallest * per_unit], size.dtype).view(codes)
    exponents = size.view(codes) & exponent_mask
    np.clip(exponents, least_normal, exponent_mask, out=exponents)  # four times as fast as `maximum`
    steps: Array = exponents.view(size.dtype)
    np.divide(error, steps, out=steps)
    steps *= per_unit
    return steps


@cache
def _gaps_by_exponent(dtype: DType) -> Array:
    """The gap between neighbouring values, for each exponent field of a float64."""
    values = dtype.decode(np.arange(1 << dtype.bits, dtype=np.uint8))
    sizes = np.unique(np.abs(values[np.isfinite(values)]))
    below = np.searchsorted(sizes, 2.0 ** np.arange(-1023, 1024), "right") - 1
    return np.diff(sizes).take(below, mode="clip")


def _magnitude(difference: Array) -> Array:
    magnitude: Array = np.abs(difference, out=difference if difference.dtype.kind == "f" else None)
    return magnitude


def keep(values: Array, wanted: Array) -> Array:
    """The wanted values, and zero elsewhere. Multiplying the bits is faster than `where`, and clears a NaN too."""
    if values.itemsize > 8:
        return np.where(wanted, values, 0)
    kept: Array = (values.view(f"u{values.itemsize}") * wanted).view(values.dtype)
    return kept


def _specials(actual: Array, golden: Array, finite: Array) -> tuple[Array, Specials]:
    nan_a, nan_g, inf_a, inf_g = np.isnan(actual), np.isnan(golden), np.isinf(actual), np.isinf(golden)
    broken = ~(finite | (actual == golden) | (nan_a & nan_g))
    return broken, Specials(*map(count, (nan_a, nan_g, inf_a, inf_g, inf_a & inf_g & broken, broken)))


def _large_integer_error(actual: Array, golden: Array) -> Array:
    if actual.dtype == golden.dtype:
        return np.subtract(np.maximum(actual, golden), np.minimum(actual, golden)).view(np.uint64).astype(float)
    (high_a, low_a), (high_g, low_g) = _halves(actual), _halves(golden)
    return _magnitude((high_a - high_g) + (low_a - low_g))


def _halves(values: Array) -> tuple[Array, Array | int]:
    """Splits each value exactly into two floats, since one float cannot tell large integers apart."""
    if values.dtype.name not in ("int64", "uint64"):
        return values * 1.0, 0
    low = values & values.dtype.type(0xFFFFFFFF)
    return (values - low).astype(float), low.astype(float)
