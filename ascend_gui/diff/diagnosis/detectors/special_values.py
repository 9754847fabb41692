"""Failure follows the size of a value, not its place: overflow, saturation, or a flush to zero."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL, Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.diff.diagnosis.sampling import Sample, percentile, values_at
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import FLOAT16, Array, DType


def detect(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    return _special_golden(evidence) or _beyond_threshold(evidence, runs) or _wrapped(evidence)


def _overflow_fix() -> str:
    return _(
        "An intermediate may overflow, or the two sides differ in saturation. Compute in float32, reorder the product, "
        "or subtract the maximum before Exp; if the kernel is meant to saturate, clip the golden too."
    )


def _special_golden(evidence: Evidence) -> Claim | None:
    failing, spread = evidence.failing, evidence.spread
    explains = float(np.mean(~np.isfinite(failing.golden)))
    if explains < NEARLY_ALL or not np.isfinite(spread.golden).any():
        return None
    summary = _("Only elements whose golden is NaN or infinite fail: {actual:g} stands for {golden:g}.")
    worst = int(np.argmin(np.isfinite(failing.golden)))
    fix = _("The two sides treat NaN and infinity differently. Check the saturation mode, and model it in the golden.")
    return Claim(
        Strength.VALUES, explains, summary.format(actual=failing.actual[worst], golden=failing.golden[worst]), fix
    )


def _beyond_threshold(evidence: Evidence, runs: FailingRuns) -> Claim | None:
    failing, survey, limit = evidence.failing, evidence.survey, _clamp(evidence)
    stuck = (0, limit, -limit, limit - 1) if evidence.dtype.is_integral else (0, limit, -limit)

    def is_special(values: Array) -> Array:
        return np.asarray(~np.isfinite(values) | np.isin(values, stuck))

    explains = float(is_special(failing.actual).mean())
    good = survey.where(~survey.fails & ~is_special(survey.actual))
    if explains < NEARLY_ALL or good.at.size < 4:
        return None
    is_extreme = limit == FLOAT16.largest or not np.isfinite(failing.actual).any()
    content = _("They stop at {limit:.6g} in size.") if limit else _("They are zero, NaN or infinite.")
    content = evidence.fill.sentence if evidence.fill else content.format(limit=limit)
    for (name, bad, fine), (measure, sign, sentence) in itertools.product(_values(evidence, good), _sides()):
        threshold = _separation(evidence, sign * measure(bad), sign * measure(fine), 100 if is_extreme else 1e5)
        if threshold is None:
            continue
        is_flush = measure is np.abs and sign < 0 and not np.any(failing.actual)
        if is_flush and -threshold > 2 * max(_smallest_normal(FLOAT16), _smallest_normal(evidence.dtype)):
            continue
        strength = Strength.VALUES
        if runs.is_one_run and bad.size > 1 and limit != FLOAT16.largest:  # in sorted data, any end has a threshold
            strength = Strength.SIGNATURE if is_extreme or is_flush else Strength.RIVAL
        flush_fix = _("Subnormal values are flushed to zero. Compute in a wider type, or flush the golden too.")
        summary = join_sentences(sentence.format(name=name, threshold=sign * threshold), content)
        return Claim(strength, explains, summary, flush_fix if is_flush else _overflow_fix())
    return None


def _clamp(evidence: Evidence) -> float:
    """The size at which the failing values stop, or 0."""
    sizes = np.abs(evidence.failing.actual)
    limit = float(np.max(sizes, where=np.isfinite(sizes), initial=0))
    return limit if (sizes == limit).sum() >= 3 or limit in (FLOAT16.largest, evidence.dtype.largest) else 0


def _values(evidence: Evidence, good: Sample) -> Iterator[tuple[str, Array, Array]]:
    """Each tensor that failure may follow: its name, and its values at the failing and the good elements."""
    yield _("the golden"), evidence.failing.golden, good.golden
    for source in evidence.like_inputs:
        name = _("the input {name}").format(name=source.label)
        yield name, values_at(source, evidence.failing.at), values_at(source, good.at)


def _sides() -> list[tuple[Callable[[Array], Array], int, str]]:
    return [
        (np.abs, 1, _("Elements fail where {name} is about {threshold:.4g} or more in size, wherever they lie.")),
        (np.abs, -1, _("Elements fail where {name} is about {threshold:.4g} or less in size, wherever they lie.")),
        (np.positive, 1, _("Elements fail where {name} is about {threshold:.4g} or more, wherever they lie.")),
        (np.positive, -1, _("Elements fail where {name} is about {threshold:.4g} or less, wherever they lie.")),
    ]


def _separation(evidence: Evidence, bad: Array, fine: Array, odds: float) -> float | None:
    """A value that nearly all the bad ones reach, and so few of the fine ones that chance is `odds` to one against."""
    threshold = float(percentile(bad, 2))
    beyond = np.sum(fine >= threshold)
    overlap = (beyond + 1) / (fine.size + 1)
    are_few = beyond / fine.size * evidence.size <= evidence.comparison.mismatches / 4 and overlap <= 0.05
    return threshold if are_few and overlap ** min(bad.size, 8) <= 1 / odds else None


def _smallest_normal(dtype: DType) -> float:
    return 0 if dtype.is_integral else float(dtype.smallest * 2**dtype.mantissa_bits)


def _wrapped(evidence: Evidence) -> Claim | None:
    """One side saturates an integer, and the other wraps it round."""
    failing, dtype = evidence.failing, evidence.dtype
    if dtype.kind not in ("int", "uint") or failing.at.size < 4:
        return None
    ends = (dtype.largest, -dtype.largest - 1) if dtype.kind == "int" else (dtype.largest,)
    wraps = _("Elements fail only where the golden is at the limit of {dtype}: the kernel wraps round.")
    saturates = _("The failing elements are at the limits of {dtype}: the kernel saturates, the golden does not.")
    for side, summary in ((failing.golden, wraps), (failing.actual, saturates)):
        explains = float(np.isin(side, ends).mean())
        is_rare = np.isin(evidence.spread.golden, ends).mean() < 0.8
        if explains >= NEARLY_ALL and is_rare and (side is failing.golden or np.unique(side).size == 2):
            return Claim(Strength.SIGNATURE, explains, summary.format(dtype=dtype), _overflow_fix())
    for bits in (bits for bits in (32, 16, 8) if bits < dtype.bits):
        explains = float(np.mean((failing.error % 2**bits == 0) & (np.abs(failing.actual) <= 2**bits)))
        if explains >= NEARLY_ALL and np.max(np.abs(failing.golden)) < 2**53 and not evidence.fill:
            summary = _("The failing elements are right in their low {bits} bits only: an intermediate wraps round.")
            return Claim(Strength.VALUES, explains, summary.format(bits=bits), _("Compute in a wider integer type."))
    return None
