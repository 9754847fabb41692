"""The error builds up as a sum grows longer."""

import math
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.diff.diagnosis.sampling import Sample, percentile
from ascend_gui.i18n import _
from ascend_gui.tensors.boxes import Axis
from ascend_gui.tensors.dtypes import Array

_BINS = 8


def detect(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    sample = evidence.spread.finite()
    if evidence.dtype.is_integral or sample.at.size < 0.9 * evidence.spread.at.size:
        return None
    if stalled := _stalled(evidence):
        return stalled
    if evidence.fill or np.mean(sample.error) > 0.3 * np.mean(np.abs(sample.golden)):
        return None
    return _growth(evidence, sample) or _one_sided(evidence, sample)


def _fix() -> str:
    return _(
        "Accumulate in float32, or in pairs. The golden may be the worse of the two: build it in float64 to decide."
    )


def stalls_at(evidence: Evidence) -> float | None:
    """A narrow sum stops growing at the power of two where half its step exceeds what is added."""
    value = evidence.fill and evidence.fill.value
    if not value or evidence.dtype.is_integral or abs(value) < 64 or abs(math.frexp(value)[0]) != 0.5:
        return None
    ratio = evidence.failing.golden / value
    return value if np.all((ratio > 0.5) & (ratio < 1000)) else None


def _stalled(evidence: Evidence) -> Claim | None:
    if not (value := stalls_at(evidence)):
        return None
    summary = _(
        "The actual stops at {value:g} where the golden goes on, as a sum does once its steps round to nothing."
    )
    return Claim(Strength.VALUES, 1, summary.format(value=value), _fix())


class _Trend(NamedTuple):
    growth: float  # from the first quarter of the axis to its last
    length: int
    low: float
    high: float


def _growth(evidence: Evidence, sample: Sample) -> Claim | None:
    if evidence.failing.at.size < 8:
        return None
    guessed = [] if evidence.known_rows else [Axis(row, 1) for row in evidence.divisors[:-1]]
    sample = sample.thinned(4096)
    error = np.minimum(sample.error, percentile(sample.error, 98))  # outliers are no trend
    trends = [_trend(sample, error, axis) for axis in evidence.axes + guessed if axis.size >= _BINS]
    if not (best := max(filter(None, trends), key=lambda trend: trend.growth, default=None)):
        return None
    summary = _("Along the axis of length {length:,}, the error grows steadily from about {low:.2g} to {high:.2g}.")
    return Claim(Strength.VALUES, 1, summary.format(**best._asdict()), _fix())


def _trend(sample: Sample, error: Array, axis: Axis) -> _Trend | None:
    part = sample.at // axis.stride % axis.size * _BINS // axis.size
    count = np.bincount(part, minlength=_BINS)
    if not count.all():
        return None
    errors = np.bincount(part, error, _BINS) / count
    growth = errors[-2:].sum() / (errors[:2].sum() + 1e-3 * errors.sum())
    if not growth > 2:
        return None
    sizes = np.bincount(part, np.abs(sample.golden), _BINS) / count
    rises, drops = np.sum(errors[1:] > 1.05 * errors[:-1]), np.sum(errors[1:] < 0.7 * errors[:-1])
    is_steady = rises >= (4 if growth > 4 else 5) and not drops
    outgrows_values = growth > 1.3 * sizes[-2:].sum() / sizes[:2].sum()
    is_dense = np.mean(error[part == _BINS - 1] > errors[-1] / 4) > 0.5 and errors[-3] > errors[-1] / 10
    return _Trend(growth, axis.size, errors[0], errors[-1]) if is_steady and outgrows_values and is_dense else None


def _one_sided(evidence: Evidence, sample: Sample) -> Claim | None:
    """The axis of a full reduction is gone; what remains is an error of one sign."""
    failing = evidence.failing
    drift = failing.actual / failing.golden - 1
    middle = float(np.median(drift))
    explains = float(np.mean((drift * middle > 0) & (np.abs(drift) < 0.3)))
    # A constant offset scatters much less than an error that follows the values would.
    little = np.mean(failing.error) / 10
    is_bias = np.std(failing.actual - failing.golden) < little < np.std(failing.golden) * abs(middle) / 2
    # Long sums of like terms are large and alike.
    like_sums = np.std(sample.golden) < abs(np.mean(sample.golden)) / 4 and evidence.typical > 64
    if not like_sums or is_bias or explains < 0.95 or sample.fails.mean() < 0.5 or abs(middle) < 2 * evidence.epsilon:
        return None
    summary = _("Nearly every element is off the same way, by about {drift:+.2g}%, as a long sum in a narrow type is.")
    return Claim(Strength.RIVAL, explains, summary.format(drift=100 * middle), _fix())
