"""Failure follows the size of a value, not its place: overflow, saturation, or a flush to zero."""

import itertools
from collections.abc import Callable

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength, with_fill
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL
from ascend_gui.diff.diagnosis.sampling import percentile
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import Array


def detect(clues: Clues) -> Claim | None:
    return (
        _special_golden(clues)
        or _clamp(clues)
        or _beyond_threshold(clues)
        or _huge_inputs(clues)
        or _wrapped(clues)
        or _not_finite(clues)
    )


def _overflow_fix() -> str:
    return _(
        "An intermediate may overflow, or the two sides differ in saturation. Compute in float32, reorder the product, "
        "or subtract the maximum before Exp; if the kernel is meant to saturate, clip the golden too."
    )


def _special_golden(clues: Clues) -> Claim | None:
    failing, spread = clues.failing, clues.spread
    explains = float(np.mean(~np.isfinite(failing.golden)))
    if explains < NEARLY_ALL or not np.isfinite(spread.golden).any():
        return None
    summary = _("Only elements whose golden is NaN or infinite fail: {actual:g} stands for {golden:g}.")
    worst = int(np.argmin(np.isfinite(failing.golden)))
    fix = _("The two sides treat NaN and infinity differently. Check the saturation mode, and model it in the golden.")
    return Claim(
        Strength.VALUES, explains, summary.format(actual=failing.actual[worst], golden=failing.golden[worst]), fix
    )


def _huge_inputs(clues: Clues) -> Claim | None:
    """One huge input makes the sum of its row overflow, and then the whole row is zero or NaN."""
    near, row = clues.opening, clues.shape[-1]
    if not clues.fill or clues.fill.value is None or near.fails.sum() < row / 2 or near.fails.mean() > 0.9:
        return None
    rows = near.at // row - near.at[0] // row
    fails = np.bincount(rows, near.fails) > 0
    for name, values in clues.operands(near)[1:]:
        peaks = np.maximum.reduceat(np.abs(values), np.flatnonzero(np.diff(rows, prepend=-1)))
        if fails.size == peaks.size and not fails.all() and peaks[fails].min() > 4 * peaks[~fails].max():
            text = _("Only the rows fail in which {name} reaches {peak:.4g} in size.")
            summary = with_fill(clues, text.format(name=name, peak=peaks[fails].min()))
            return Claim(Strength.VALUES, 1, summary, _overflow_fix())
    return None


def _not_finite(clues: Clues) -> Claim | None:
    explains = float(np.mean(~np.isfinite(clues.failing.actual) & np.isfinite(clues.failing.golden)))
    if explains < NEARLY_ALL:
        return None
    fix = _(
        "Look for an Exp or a float16 intermediate that overflows, a division by zero, Sqrt or Ln of a negative "
        "value, or memory that nothing wrote."
    )
    summary = with_fill(clues, _("The golden is finite at the failing elements."))
    return Claim(Strength.STATISTICS, explains, summary, fix, title=_("Only the actual has NaN or infinity"))


def _clamp(clues: Clues) -> Claim | None:
    """One side is the other, cut off at its own lowest and highest value."""
    sample, failing = clues.survey.finite(), clues.failing.finite()
    if failing.at.size < max(3, NEARLY_ALL * clues.failing.at.size) or np.unique(sample.actual).size < 4:
        return None
    for is_actual, (cut, free) in enumerate(((2, 1), (1, 2))):
        low, high = (limit(np.append(sample[cut], failing[cut])) for limit in (np.min, np.max))
        limits = [limit for limit in (low, high) if np.any(failing[cut] == limit)]
        explains = float(np.mean(failing[cut] == failing[free].clip(low, high)))
        # Where the cut side holds a limit because of its place, as masks and unwritten parts do, other values do too.
        beyond = sample.where(~clues.close(sample[free], sample[free].clip(low, high)))
        if explains < 0.98 or np.mean(np.isin(beyond[cut], limits)) < 0.98 or np.unique(failing[free]).size < 3:
            continue
        if not is_actual and (clues.confined or clues.dtype.largest in limits):
            continue
        if is_actual:
            summary = _("The actual is the golden, cut off at {limits}.")
            fix = _("Check the limits of Maxs, Mins or Relu, and any Cast or intermediate that saturates.")
        else:
            summary = _("The golden is cut off at {limits}, and the actual goes beyond that.")
            fix = _("Add the clamp or activation that the golden has, or check its limits.")
        summary = summary.format(limits=", ".join(f"{limit:.6g}" for limit in limits))
        return Claim(Strength.VALUES, explains, summary, fix, title=_("Only one side is clamped"))
    return None


def _beyond_threshold(clues: Clues) -> Claim | None:
    failing, survey = clues.failing, clues.survey

    def is_special(values: Array) -> Array:
        return np.asarray(~np.isfinite(values) | (values == 0) | (np.abs(values) == clues.dtype.largest))

    explains = float(is_special(failing.actual).mean())
    good = survey.where(~survey.fails & ~is_special(survey.actual))
    if explains < NEARLY_ALL or good.at.size < 4 or (clues.runs.is_one_run and clues.is_zeroed):
        return None
    content = clues.fill.sentence if clues.fill else _("They are zero, NaN, infinite or the largest value.")
    operands = zip(clues.operands(failing), clues.operands(good), strict=True)
    for ((name, bad), (_name, fine)), (measure, sign, sentence) in itertools.product(operands, _sides()):
        odds = 1e5 if clues.is_zeroed else 100
        if (threshold := _separation(clues, sign * measure(bad), sign * measure(fine), odds)) is None:
            continue
        fix = _overflow_fix()
        if clues.is_zeroed and measure is np.abs and sign < 0:
            fix = _("Small values are lost: look for an intermediate that underflows or cancels, or a flush to zero.")
        elif np.isnan(failing.actual).all() and sign < 0:
            fix = _("Look for Sqrt or Ln of a negative value, for 0 / 0, or for an Exp that overflows there.")
        summary = join_sentences(sentence.format(name=name, threshold=sign * threshold), content)
        return Claim(Strength.VALUES, explains, summary, fix)
    return None


def _sides() -> list[tuple[Callable[[Array], Array], int, str]]:
    return [
        (np.abs, 1, _("Elements fail where {name} is about {threshold:.4g} or more in size, wherever they lie.")),
        (np.abs, -1, _("Elements fail where {name} is about {threshold:.4g} or less in size, wherever they lie.")),
        (np.positive, 1, _("Elements fail where {name} is about {threshold:.4g} or more, wherever they lie.")),
        (np.positive, -1, _("Elements fail where {name} is about {threshold:.4g} or less, wherever they lie.")),
    ]


def _separation(clues: Clues, bad: Array, fine: Array, odds: float) -> float | None:
    """A value that nearly all the bad ones reach, and so few of the fine ones that chance is `odds` to one against."""
    threshold = float(percentile(bad, 2))
    beyond = np.sum(fine >= threshold)
    overlap = (beyond + 1) / (fine.size + 1)
    are_few = beyond / fine.size * clues.size <= clues.comparison.mismatches / 4 and overlap <= 0.05
    return threshold if are_few and overlap ** min(bad.size, 8) <= 1 / odds else None


def _wrapped(clues: Clues) -> Claim | None:
    """One side saturates an integer, and the other wraps it round."""
    failing, dtype = clues.failing, clues.dtype
    if dtype.kind not in ("int", "uint") or failing.at.size < 4:
        return None
    ends = (dtype.largest, -dtype.largest - 1) if dtype.kind == "int" else (dtype.largest,)
    wraps = _("Elements fail only where the golden is at the limit of {dtype}: the kernel wraps round.")
    saturates = _("The failing elements are at the limits of {dtype}: the kernel saturates, the golden does not.")
    for side, summary in ((failing.golden, wraps), (failing.actual, saturates)):
        explains = float(np.isin(side, ends).mean())
        is_rare = np.isin(clues.spread.golden, ends).mean() < 0.8
        if explains >= NEARLY_ALL and is_rare and (side is failing.golden or np.unique(side).size == 2):
            return Claim(Strength.SIGNATURE, explains, summary.format(dtype=dtype), _overflow_fix())
    for bits in (bits for bits in (32, 16, 8) if bits < dtype.bits):
        explains = float(np.mean((failing.error % 2**bits == 0) & (np.abs(failing.actual) <= 2**bits)))
        if explains >= NEARLY_ALL and np.max(np.abs(failing.golden)) < 2**53 and not clues.fill:
            summary = _("The failing elements are right in their low {bits} bits only: an intermediate wraps round.")
            return Claim(Strength.VALUES, explains, summary.format(bits=bits), _("Compute in a wider integer type."))
    return None
