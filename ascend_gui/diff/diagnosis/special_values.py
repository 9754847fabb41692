"""Failure follows the size of a value, not its place: overflow, saturation, or a flush to zero."""

import itertools
from collections.abc import Callable

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL, Evidence
from ascend_gui.diff.diagnosis.moves import Moves
from ascend_gui.diff.diagnosis.places import Places
from ascend_gui.diff.diagnosis.sampling import values_at
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import FLOAT16, Array, DType


def detect(evidence: Evidence, places: Places, moves: Moves) -> Claim | None:
    return _special_golden(evidence) or _beyond_threshold(evidence, places) or _wrapped(evidence)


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


def _beyond_threshold(evidence: Evidence, places: Places) -> Claim | None:
    failing, sample = evidence.failing, evidence.survey
    sizes = np.abs(failing.actual)
    limit = float(np.max(sizes, where=np.isfinite(sizes), initial=0))
    if (sizes == limit).sum() < 3 and limit not in (FLOAT16.largest, evidence.dtype.largest):
        limit = 0

    def is_special(values: Array) -> Array:
        stuck = (np.abs(values) == limit) | (values == 1 - limit) & evidence.dtype.is_integral
        return np.asarray(~np.isfinite(values) | (values == 0) | stuck)

    explains = float(is_special(failing.actual).mean())
    good = sample.where(~sample.fails & ~is_special(sample.actual))
    if explains < NEARLY_ALL or good.at.size < 4:
        return None
    measures = [(_("the golden"), failing.golden, good.golden)]
    for source in (source for source in evidence.hints.inputs if source.size == evidence.size):
        name = _("the input {name}").format(name=source.label)
        measures.append((name, values_at(source, failing.at), values_at(source, good.at)))
    for (name, bad, fine), (measure, sign, sentence) in itertools.product(measures, _sides()):
        bad_sizes, fine_sizes = np.sort(sign * measure(bad)), sign * measure(fine)
        threshold = bad_sizes[bad_sizes.size // 50]
        overlap = (np.sum(fine_sizes >= threshold) + 1) / (fine_sizes.size + 1)
        beyond = np.sum(bad_sizes >= threshold) / evidence.failing.at.size * evidence.comparison.mismatches
        # The good elements beyond the threshold must be few beside the failing ones.
        if (overlap - 1 / (fine_sizes.size + 1)) * evidence.size > beyond / 4 or overlap > 0.05:
            continue
        is_flush = measure is np.abs and sign < 0 and not np.any(failing.actual)
        is_extreme = limit == FLOAT16.largest or not np.isfinite(failing.actual).any()
        if overlap ** min(bad.size, 8) > (0.01 if is_extreme else 1e-5):
            continue
        if is_flush and -threshold > 2 * max(_smallest_normal(FLOAT16), _smallest_normal(evidence.dtype)):
            continue
        place = sentence.format(name=name, threshold=sign * threshold)
        content = (
            evidence.fill.sentence
            if evidence.fill
            else (
                _("They stop at ±{limit:.6g}.").format(limit=limit) if limit else _("They are zero, NaN or infinite.")
            )
        )
        flush_fix = _("Subnormal values are flushed to zero. Compute in a wider type, or flush the golden too.")
        # In sorted data, any one run of failures lies beyond a threshold.
        is_one_run = places.is_one_run and bad.size > 1
        strength = (
            Strength.VALUES
            if not is_one_run or limit == FLOAT16.largest
            else Strength.SIGNATURE
            if is_extreme or is_flush
            else Strength.RIVAL
        )
        return Claim(strength, explains, f"{place} {content}", flush_fix if is_flush else _overflow_fix())
    return None


def _sides() -> list[tuple[Callable[[Array], Array], int, str]]:
    return [
        (np.abs, 1, _("Elements fail where {name} is {threshold:.5g} or more in size, wherever they lie.")),
        (np.abs, -1, _("Elements fail where {name} is {threshold:.5g} or less in size, wherever they lie.")),
        (np.positive, 1, _("Elements fail where {name} is {threshold:.5g} or more, wherever they lie.")),
        (np.positive, -1, _("Elements fail where {name} is {threshold:.5g} or less, wherever they lie.")),
    ]


def _smallest_normal(dtype: DType) -> float:
    return 0 if dtype.is_integral else float(dtype.smallest * 2**dtype.mantissa_bits)


def _wrapped(evidence: Evidence) -> Claim | None:
    """One side saturates an integer, and the other wraps it round."""
    failing, dtype = evidence.failing, evidence.dtype
    if dtype.kind not in ("int", "uint") or failing.at.size < 4:
        return None
    ends = (dtype.largest, -dtype.largest - 1) if dtype.kind == "int" else (dtype.largest,)
    for side, summary in (
        (failing.golden, _("Elements fail only where the golden is at the limit of {dtype}: the kernel wraps round.")),
        (
            failing.actual,
            _("The failing elements are at the limits of {dtype}: the kernel saturates, the golden does not."),
        ),
    ):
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
