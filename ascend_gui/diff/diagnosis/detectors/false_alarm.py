"""The kernel is as right as it can be, and the comparison asks too much."""

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL, Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.diff.diagnosis.sampling import values_at
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BFLOAT16, FLOAT16, FLOAT32
from ascend_gui.tensors.gather import gather


def detect(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    if evidence.dtype.is_integral:
        return _nan_payloads(evidence) or _tied_indices(evidence)
    return _signed_zeros(evidence) or _near_zero(evidence, runs)


def _signed_zeros(evidence: Evidence) -> Claim | None:
    explains = float(np.mean((evidence.failing.actual == 0) & (evidence.failing.golden == 0)))
    if explains < NEARLY_ALL:
        return None
    fix = _("Unless the sign of zero matters to you, compare by the default rule.")
    return Claim(Strength.VALUES, explains, _("The only difference is +0 against -0."), fix)


def _near_zero(evidence: Evidence, runs: FailingRuns) -> Claim | None:
    failing, finite = evidence.failing, evidence.spread.finite()
    # A small row or column that is lost has small errors too, but in a pattern.
    has_pattern = runs.is_regular() or np.median(runs.lengths) > 4
    if finite.at.size < 8 or (has_pattern and evidence.fill):
        return None
    size = min(float(np.sqrt(np.mean(finite.golden**2))), 4 * evidence.typical)
    large = finite.where(np.abs(finite.golden) >= size / 2)
    if not large.at.size or large.fails.mean() > 0.02:
        return None
    noise = float(np.sqrt(np.mean(large.where(~large.fails).error ** 2)))
    steps = 1 if has_pattern else 2 if evidence.dtype.bits < 32 else 64
    ceiling = min(max(steps * evidence.epsilon * size, 8 * noise), size / 16)
    explains = float(np.mean((failing.error <= ceiling) & (np.abs(failing.golden) < size / 2)))
    if explains < NEARLY_ALL:
        return None
    worst = float(np.max(failing.error, where=failing.error <= ceiling, initial=0))
    summary = _(
        "Only elements near zero fail, by at most {error:.2g} where values are about {size:.3g}: the noise that "
        "cancellation leaves in any order of summation."
    ).format(error=worst, size=size)
    fix = _("Check against a float64 golden. If that agrees, judge small values by absolute error: --atol {atol:.1g}.")
    strength = Strength.SIGNATURE if large.fails.mean() < 0.005 else Strength.RIVAL
    return Claim(strength, explains, summary, fix.format(atol=2 * worst))


def _nan_payloads(evidence: Evidence) -> Claim | None:
    """Floats that are compared as their bit codes."""
    at, sides = evidence.failing.thinned(256).at, (evidence.pair.actual, evidence.pair.golden)
    if np.abs(evidence.failing.golden).min() < 2.0 ** (evidence.dtype.bits - 2):
        return None  # small negative integers have the codes of NaNs too
    for dtype in (BFLOAT16, FLOAT16, FLOAT32):
        if all(side.dtype.bits == dtype.bits for side in sides):
            is_nan = [np.isnan(dtype.decode(gather(side, at).view(dtype.storage))) for side in sides]
            if (explains := float(np.all(is_nan, axis=0).mean())) >= NEARLY_ALL:
                summary = _("As {dtype}, both sides are NaN wherever they differ; only the NaN's bits do.")
                fix = _("Compare them as {dtype}, where any NaN equals any NaN.")
                return Claim(Strength.VALUES, explains, summary.format(dtype=dtype), fix.format(dtype=dtype))
    return None


def _tied_indices(evidence: Evidence) -> Claim | None:
    """The output holds indices along the last axis of an input, as from ArgMax, TopK or Sort."""
    failing = evidence.failing.thinned(256)
    for source in (source for source in evidence.hints.inputs if source.shape and source.size >= evidence.size):
        length = source.shape[-1]
        per_row, ragged = divmod(evidence.size, source.size // length)
        indices = np.stack([failing.actual, failing.golden]).astype(np.int64)
        if ragged or not per_row or indices.min() < 0 or indices.max() >= length:
            continue
        starts = failing.at // per_row * length
        ours, theirs = (values_at(source, starts + index) for index in indices)
        other = values_at(source, starts + (indices[1] + 1) % length)  # in an input of few values, any would tie
        explains = float(np.mean(ours == theirs))
        if explains >= NEARLY_ALL > np.mean(other == theirs):
            summary = _("Taken as indices into {name}, both sides select equal values: they break ties differently.")
            fix = _("Compare the selected values instead of the indices, or use inputs without ties.")
            return Claim(Strength.VALUES, explains, summary.format(name=source.label), fix)
    return None
