"""What each rule means for a dtype. Under all of them, an element fails where `error > slack + atol`."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.sides import Sides, in_steps
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array, DType


class Standard(NamedTuple):
    """One column of CANN's operator precision standard."""

    rtol: float
    atol: float
    limit: float  # on the absolute error
    threshold: float  # on the mean relative error


STANDARDS = {
    "float16": Standard(2**-9, 2**-9, 0.1, 2**-10),
    "bfloat16": Standard(2**-6, 2**-6, 1, 2**-7),
    **dict.fromkeys(("float32", "float64", "complex64", "complex128"), Standard(2**-10, 2**-16, 0.01, 2**-13)),
    "float8_e4m3fn": Standard(2**-2, 2**-4, 1, 2**-3),
    "float8_e5m2": Standard(2**-1, 2**-3, 0.1, 2**-2),
}


class Totals(NamedTuple):
    """Figures of the whole tensor, for `Criterion.overall_error`."""

    off: int
    noisier_share: float  # of the chunks with values, against a baseline
    mean_score: float
    max_abs: float
    cosine: float


@dataclass(frozen=True)
class Criterion:
    """The test of `numpy.isclose`. Each other rule overrides a part of it."""

    dtype: DType
    rtol: float = 0
    atol: float | None = 0  # None: it follows the data
    allow: float = 0

    @property
    def is_exact(self) -> bool:
        return type(self) is Criterion and self.rtol == self.atol == 0

    @property
    def has_margin(self) -> bool:
        """Whether the limit is `atol + rtol * |golden|`, of which an error takes a share."""
        return type(self) in (Criterion, Default) and not self.is_exact

    @property
    def harmless(self) -> float:
        """A relative error up to which no element fails or is off."""
        return self.rtol

    def describe(self, atol: float) -> str:
        return _("exact") if self.is_exact else f"rtol {self.rtol:.3g}, atol {atol:.3g}"

    def slack(self, sides: Sides) -> Array:
        return sides.size * self.rtol

    def bound(self, atol: Array | float) -> Array | float:
        """The absolute part of the limit, which is added to the slack."""
        return atol

    def fatal(self, sides: Sides, fails: Array) -> Array | None:
        """Which errors fail the tensor, whatever the tolerance and the allowed share."""
        return None

    def off(self, sides: Sides) -> Array | None:
        """Which errors are "off": they pass alone, but fail if there is an `overall_error`."""
        return None

    def score(self, sides: Sides) -> float:
        """This slice's part of the sum behind `Totals.mean_score`."""
        return 0

    def overall_error(self, totals: Totals) -> str | None:
        return None


@dataclass(frozen=True)
class Default(Criterion):
    """`Pair` adds this rule's tests of whole chunks: drift, lost lines, and the noise against a baseline."""

    drift: float = 0  # the limit on the mean relative error of a chunk
    is_loosened: bool = False  # by a given rtol, which then limits the drift and ends the test of noise

    @property
    def harmless(self) -> float:
        return min(self.rtol, self.drift)

    def overall_error(self, totals: Totals) -> str | None:
        if totals.noisier_share <= 0.5:
            return None
        return _("In most of the tensor, the RMS error is over twice the baseline's. The larger errors there fail.")


class Quantised(Criterion):
    """A value near a rounding boundary may fall on either side of it, so a few may be one code apart."""

    def describe(self, atol: float) -> str:
        return _("errors of 1 only")

    def fatal(self, sides: Sides, fails: Array) -> Array:
        is_coded = self.dtype.bits <= 8 and not self.dtype.is_integral
        if is_coded:
            return np.logical_and(fails, in_steps(sides.error, sides.size, self.dtype) > 1)
        return np.asarray(fails & (sides.error != 1))


class OneStep(Criterion):
    """Allows one step (ULP), for a dtype that CANN's standard does not list."""

    def describe(self, atol: float) -> str:
        return _("one step of {dtype}").format(dtype=self.dtype)

    def slack(self, sides: Sides) -> Array:
        return np.reciprocal(in_steps(np.ones_like(sides.size), sides.size, self.dtype))


class Msopst(Criterion):
    """An error passes below `atol`, or within `rtol` of the larger value. ascendebug seems to do the same."""

    def slack(self, sides: Sides) -> Array:
        return np.maximum(self._scale(sides) * self.rtol, np.nextafter(self.atol or 0, 0))

    def bound(self, atol: Array | float) -> float:
        return 0

    def fatal(self, sides: Sides, fails: Array) -> Array:
        return np.logical_and(fails, sides.error >= 0.1 * self._scale(sides))

    def _scale(self, sides: Sides) -> Array:
        floor = 2**-14 / self.rtol if self.rtol else 0
        return np.add(np.maximum(np.maximum(np.abs(sides.actual), sides.size), floor), 1e-9)


class Cann(Criterion):
    MOST_STEPS = 32

    @property
    def harmless(self) -> float:
        return min(self.rtol, self.MOST_STEPS / 2.0 ** (self.dtype.mantissa_bits + 1))

    def fatal(self, sides: Sides, fails: Array) -> Array:
        steps = in_steps(sides.error, sides.size, self.dtype)
        return (sides.error > STANDARDS[self.dtype.name].limit) & (steps > self.MOST_STEPS)


class Mere(Criterion):
    """The mean relative error must be below `rtol`, and the largest below ten times that."""

    def describe(self, atol: float) -> str:
        return f"MERE < {self.rtol:.3g}, MARE < {10 * self.rtol:.3g}"

    def slack(self, sides: Sides) -> Array:
        return np.nextafter((sides.size + 1e-7) * (10 * self.rtol), 0)

    def off(self, sides: Sides) -> Array:
        return (sides.error >= (sides.size + 1e-7) * self.rtol) & (sides.error > 0)

    def score(self, sides: Sides) -> float:
        return float((sides.error / (sides.size + 1e-7)).sum(dtype=float))

    def overall_error(self, totals: Totals) -> str | None:
        if totals.mean_score < self.rtol or not totals.off:
            return None
        return _("MERE is {mere:.3g}, so every relative error above its limit fails.").format(mere=totals.mean_score)


class Msprobe(Criterion):
    @property
    def harmless(self) -> float:
        return 0  # beside a large value, the smallest relative error can be off

    def describe(self, atol: float) -> str:
        return _("cosine 0.99, largest error {atol:.3g}").format(atol=atol)

    def off(self, sides: Sides) -> Array:
        return np.greater(sides.error, 0.001 * np.minimum(sides.size, 1))

    def overall_error(self, totals: Totals) -> str | None:
        if totals.cosine >= (0.99 if totals.max_abs > 0.001 else 0.9):
            return None
        return _("The cosine is {cosine:.6g}, so every error above 0.1% fails.").format(cosine=totals.cosine)


def default_atol(dtype: DType, scale: Array | float) -> Array:
    return np.asarray(np.maximum(STANDARDS[dtype.name].atol * scale, dtype.smallest))


def criterion_for(rule: Rule, dtype: DType, largest_scale: float = 0) -> Criterion:
    usual = _usual(rule, dtype)
    given = {name: value for name in ("rtol", "atol", "allow") if (value := getattr(rule, name)) is not None}
    if rule.name == "msopst":  # which has one threshold for both
        given.setdefault("atol", given.get("rtol", usual.atol))
    if isinstance(usual, Default) and not rule.rtol == rule.atol == 0:
        # Only a looser tolerance relaxes the other tests, so that a tighter one passes nothing more.
        if (rule.atol or 0) > default_atol(dtype, largest_scale):
            usual = Criterion(dtype, usual.rtol)
        elif rule.rtol and rule.rtol > usual.rtol:
            usual = replace(usual, drift=rule.rtol, is_loosened=True)
    elif rule.has_tolerance and isinstance(usual, Default | OneStep):
        usual = Criterion(dtype, usual.rtol, usual.atol)
    return replace(usual, **given)


def _usual(rule: Rule, dtype: DType) -> Criterion:
    for_any_dtype = {
        "exact": Criterion(dtype),
        "quantised": Quantised(dtype, allow=0.03),
        "isclose": Criterion(dtype, 1e-3, 1e-3, 1e-3),
        "ascendebug": Msopst(dtype, 0.005, 0.005, 0.005),
        "msopst": Msopst(dtype, 0.01, 0.01, 0.05),
        "msprobe": Msprobe(dtype, 0, 1),
    }
    if rule.name in for_any_dtype:
        return for_any_dtype[rule.name]
    if dtype.name not in STANDARDS:
        return Criterion(dtype) if dtype.is_integral else OneStep(dtype)
    standard = STANDARDS[dtype.name]
    rtol, drift = (2**-13, 2**-15) if dtype.bits >= 32 else (standard.rtol, standard.threshold)
    return {
        "default": Default(dtype, rtol, None, drift=drift),
        "cann": Cann(dtype, standard.rtol, standard.atol, 0.01),
        "cann-mere": Mere(dtype, standard.threshold),
    }[rule.name]
