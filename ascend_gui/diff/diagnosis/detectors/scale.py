"""The actual is the golden times a factor: one for all, one for a sign, or one for each row or column."""

from collections.abc import Iterator

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL, Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.diff.diagnosis.findings import Theory
from ascend_gui.diff.diagnosis.sampling import Sample, joined, real
from ascend_gui.diff.diagnosis.views import derived
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.boxes import Axis
from ascend_gui.tensors.dtypes import FLOAT32, FLOAT64, Array
from ascend_gui.tensors.tensor import Reader

_SLIGHT = 2**-7  # the distance from 1 of a factor that approximation may leave
_NEAR = 1 << 14  # elements on either side of the first failure


def detect(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    if evidence.dtype.kind == "bool" or evidence.chance > 0.7:
        return None
    if evidence.fill:
        return _one_factor(evidence) if evidence.is_zeroed else None
    return _one_factor(evidence) or _factor_per_line(evidence) or _rough_factor(evidence)


def _fix() -> str:
    return _(
        "Check the scalars and attributes. After ReduceSum or ReduceMax, check that the padding is not counted: reduce "
        "over the true length, or fill the padding with the neutral value."
    )


def _sized(evidence: Evidence, sample: Sample) -> Sample:
    """The elements whose ratio is not mostly rounding."""
    sample = sample.where(np.isfinite(sample.actual) & np.isfinite(sample.golden) & (sample.golden != 0))
    return sample.where(np.abs(sample.golden) >= np.median(np.abs(sample.golden))) if sample.at.size > 16 else sample


def _fitting(evidence: Evidence, sample: Sample, factor: Array | float) -> float:
    """The share of elements that the factor predicts, or 0 unless it removes most of their error."""
    size = np.abs(factor)
    residual = np.abs(sample.actual - factor * sample.golden)
    rounding = (1 + size) / 2 if evidence.dtype.is_integral else size * evidence.tolerance(sample.golden)
    if not sample.at.size or not np.median(residual) <= 0.45 * np.median(sample.error[sample.error >= 0]):
        return 0
    return float(np.mean(residual <= rounding))


def _one_factor(evidence: Evidence) -> Claim | None:
    failing, spread, sized = evidence.failing, evidence.spread, _sized(evidence, evidence.failing)
    if failing.at.size < 4 or np.unique(sized.golden).size < 3:
        return None
    factor = float(np.median(sized.actual / sized.golden))
    if abs(factor - 1) < _SLIGHT and np.std(sized.golden) < abs(np.mean(sized.golden)) / 20:
        return None  # among like values, any slight error of one sign looks like a factor
    if (explains := _fitting(evidence, failing, factor)) < NEARLY_ALL:
        return None
    for sign, summary in (
        (0, _("The actual is the golden times {factor:.5g}.")),
        (-1, _("Where the golden is negative, the actual is {factor:.5g} times it; the rest is right.")),
        (1, _("Where the golden is positive, the actual is {factor:.5g} times it; the rest is right.")),
    ):
        part = spread.where((spread.golden * sign >= 0) & (spread.golden != 0))
        if sign:
            applies = np.mean(spread.golden * sign < 0) > 0.02 and np.mean(failing.golden * sign > 0) > 0.98
        else:
            applies = np.not_equal(factor, 0)
        if applies and _fitting(evidence, part, factor) >= 0.8:
            title = _("Multiply the golden by {factor:.5g}").format(factor=factor)
            theory = _theory(evidence, title, factor, sign)
            summary = join_sentences(summary.format(factor=factor), *_meaning(evidence, factor))
            return Claim(Strength.VALUES, explains, summary, _fix(), theory=theory)
    if not factor or abs(factor - 1) < 4 * evidence.rtol or failing.at.size < evidence.matches_needed(1e8):
        return None
    if _is_coarse(evidence):
        return None
    summary = _("The failing elements are the golden times {factor:.5g}; the rest is right.").format(factor=factor)
    return Claim(Strength.SIGNATURE, explains, summary, _fix())


def _rough_factor(evidence: Evidence) -> Claim | None:
    """Padding that is counted in a reduction adds a little more or less to each result."""
    sample = evidence.spread.where(evidence.spread.golden != 0)
    if sample.at.size < 6 or sample.fails.mean() < NEARLY_ALL:
        return None
    ratios = sample.actual / sample.golden
    factor = float(np.median(ratios))
    explains = float(np.mean(np.abs(ratios - factor) < min(abs(factor - 1), abs(factor)) / 3))
    is_bias = np.std(sample.actual - sample.golden) < np.std(sample.actual - factor * sample.golden) / 2
    if abs(factor - 1) < 0.1 or explains < NEARLY_ALL or is_bias:
        return None
    summary = _("The actual is roughly, but not exactly, the golden times {factor:.3g}.").format(factor=factor)
    return Claim(Strength.RIVAL, explains, summary, _fix())


def _meaning(evidence: Evidence, factor: float) -> Iterator[str]:
    row = evidence.shape[-1]
    for padded in sorted(evidence.paddings(row)):
        if any(abs(factor - ratio) < abs(factor - 1) / 20 for ratio in (row / padded, padded / row)):
            yield _("That is the ratio of the row's {row:,} elements to a padded {padded:,}.").format(
                row=row, padded=padded
            )
            return


def _theory(evidence: Evidence, title: str, factor: float, sign: int) -> Theory:
    golden = evidence.pair.golden
    dtype = golden.dtype if golden.dtype.kind != "float" else FLOAT64 if golden.dtype is FLOAT64 else FLOAT32

    def compute(read: Reader, start: int, stop: int) -> Array:
        values = golden.dtype.decode(read(start, stop))
        scaled = np.where(real(values) * sign >= 0, values * np.float64(factor), values)
        return dtype.encode(np.rint(scaled) if dtype.is_integral else scaled)

    return Theory(title, evidence.pair.actual, derived(golden, dtype, compute))


def _lines(evidence: Evidence, near: Sample) -> list[Axis]:
    """The axes along which each line may have its own factor, those of the longest lines first."""
    size = evidence.size
    if evidence.known_rows:
        return [Axis(size // row, row) for row in reversed(evidence.known_rows)] + evidence.axes[1:]
    # With no shape: the row lengths at which the ratio jumps the most, and those at which it repeats the best.
    ratio = np.where(np.abs(near.golden) > evidence.typical / 4, near.actual / near.golden, np.nan)
    jumps = np.nan_to_num(np.abs(np.diff(ratio)), posinf=0)

    def smoothness(row: int) -> float:
        return float(-(jumps[(row - 1 - near.at[0]) % row :: row].sum() ** 2) / (ratio.size // row))

    def change(row: int) -> float:
        changes = np.sort(np.abs(ratio[row:][:256] - ratio[:-row][:256]))
        return float(np.nan_to_num(changes[min(row, 256) // 8], nan=np.inf))

    rows = [row for row in evidence.divisors if 4 <= row <= ratio.size // 2]
    by_row = [Axis(size // row, row) for row in sorted(rows, key=smoothness)[:2]]
    return by_row + [Axis(row, 1) for row in sorted(rows, key=change)[:3]]


def _factor_per_line(evidence: Evidence) -> Claim | None:
    before = max(0, int(evidence.opening.at.searchsorted(evidence.first)) - _NEAR)
    near = evidence.opening.where(slice(before, before + 2 * _NEAR))
    if near.fails.sum() < 16 or np.mean(evidence.failing.actual == 0) > 0.3 or _is_coarse(evidence):
        return None
    sample = joined([near.head(1024), near.thinned(2048), evidence.spread]).finite()
    return next(filter(None, (_factors_along(evidence, sample, axis) for axis in _lines(evidence, near))), None)


def _factors_along(evidence: Evidence, sample: Sample, axis: Axis) -> Claim | None:
    count, stride = axis
    line = np.unique(sample.at // stride % count, return_inverse=True)[1]
    members, power = np.bincount(line), np.bincount(line, sample.golden**2)
    factors = np.bincount(line, sample.actual * sample.golden) / power
    # A line that is zeroed, or whose golden is constant, has a factor whatever went wrong.
    is_varied = np.bincount(line, sample.golden) ** 2 < 0.995 * members * power
    judged = ((members >= 4) & (factors != 0) & is_varied & (np.bincount(line, sample.fails) > 0))[line]
    failing = judged & sample.fails
    if failing.sum() < max(16, sample.fails.sum() / 4):
        return None
    explains = _fitting(evidence, sample.where(failing), factors[line[failing]])
    if explains < NEARLY_ALL or _fitting(evidence, sample.where(judged), factors[line[judged]]) < 0.8:
        return None
    low, high = np.min(factors[line[judged]]), np.max(factors[line[judged]])
    summary = (
        _("Each row of {stride:,} elements is the golden times its own factor, from {low:.4g} to {high:.4g}.")
        if stride * count == evidence.size
        else _("Each of {count:,} columns or channels is off by its own factor, from {low:.4g} to {high:.4g}.")
    ).format(stride=stride, count=count, low=low, high=high)
    # An approximate Rsqrt or Reciprocal scales each row too, but only a little.
    is_slight = low > 1 - _SLIGHT and high < 1 + _SLIGHT
    return Claim(Strength.STATISTICS if is_slight else Strength.VALUES, explains, summary, _fix())


def _is_coarse(evidence: Evidence) -> bool:
    """Integers that are off by a few fit some factor."""
    return bool(evidence.dtype.is_integral and np.median(evidence.failing.error) < 4)
