"""Runs the detectors, keeps the most specific causes, and adds the description."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength
from ascend_gui.diff.diagnosis.detectors import (
    accumulation,
    affine,
    core_slice,
    displaced,
    dtype_bits,
    false_alarm,
    formula,
    good_prefix,
    lane_periodic,
    layout,
    noise,
    padding_border,
    rounding,
    row_pitch,
    seam,
    special_values,
    stale_race,
    summed,
    tail,
    unwritten,
)
from ascend_gui.diff.diagnosis.element_sets import everywhere
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.facts import describe
from ascend_gui.diff.diagnosis.findings import Diagnosis, Finding, Hints
from ascend_gui.diff.diagnosis.gross_errors import without_noise
from ascend_gui.diff.diagnosis.notes import notes_on
from ascend_gui.diff.diagnosis.sampling import take_samples
from ascend_gui.diff.diagnosis.wording import ranges
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.diff.verdict.mismatches import first_runs, worst_mismatch
from ascend_gui.i18n import N_, _, join_sentences
from ascend_gui.jobs import Job, subjob

Detector: TypeAlias = Callable[[Clues], Claim | None]

# Each pattern with its detector and its title. Between claims of one strength, the earlier pattern wins.
DETECTORS: dict[str, tuple[Detector, str]] = {
    "nothing-written": (unwritten.detect_all, N_("Nothing was written")),
    "dtype-bits": (dtype_bits.detect, N_("The bytes are read as the wrong dtype")),
    "layout": (layout.detect, N_("The axes are stored in another order")),
    "good-prefix": (good_prefix.detect, N_("Only the first piece is right")),
    "padding-border": (padding_border.detect, N_("The padding at the border is wrong")),
    "row-pitch": (row_pitch.detect, N_("Rows lie at the wrong distance")),
    "tail-32B": (tail.detect, N_("The end of a copy is lost")),
    "lane-periodic": (lane_periodic.detect, N_("The same lanes fail again and again")),
    "stale-race": (stale_race.detect, N_("Data is used before it is ready")),
    "displaced": (displaced.detect, N_("Right values are in the wrong places")),
    "accumulation": (accumulation.detect, N_("A sum loses precision as it grows")),
    "special-values": (special_values.detect, N_("Values fail beyond a limit")),
    "scale": (affine.detect_factor, N_("The result is off by a factor")),
    "offset": (affine.detect_offset, N_("The result is off by a constant")),
    "summed": (summed.detect, N_("Two pieces are added together")),
    "rounding": (rounding.detect, N_("The two sides round differently")),
    "seam": (seam.detect, N_("Neighbouring pieces overwrite each other")),
    "core-slice": (core_slice.detect, N_("Whole parts of the output are missing")),
    "formula": (formula.detect, N_("The kernel computes another function")),
    "false-alarm": (false_alarm.detect, N_("The results mean the same")),
    "unwritten": (unwritten.detect_part, N_("A part of the output seems unwritten")),
    "precision-noise": (noise.detect, N_("A step has too little precision")),
}
_MOST_CAUSES = 2
_MOST_RANGES = 1024  # on an axis that counts as confined


class _Claims(NamedTuple):
    evidence: Evidence
    by_pattern: dict[str, Claim]

    @property
    def best(self) -> int:
        return max((claim.strength for claim in self.by_pattern.values()), default=0)


def explain(comparison: Comparison, hints: Hints) -> Job[Diagnosis]:
    """NaN and overflow are the data's own, so NumPy is silenced; but never across a yield, where the caller runs."""
    worst = yield from subjob(worst_mismatch(comparison), 0, 0.1)
    actual = comparison.pair.actual
    if actual.fails_unwritten and actual.unwritten is not None and not any(comparison.slice_errors):
        description = [_("The values are equal, but nothing wrote the failing elements.")]
        axes, position = (yield from _axes(comparison)), comparison.pair.layout.position(worst)
        return Diagnosis.of(comparison, description=description, axes=axes, worst_mismatch=position)
    with np.errstate(all="ignore"):
        evidence = Clues(comparison, hints, take_samples(comparison))
    claims = yield from subjob(_claims(evidence), 0.2, 0.5)
    with np.errstate(all="ignore"):
        gross = without_noise(evidence, worst) if claims.best < Strength.VALUES else None
    if gross:
        second = yield from subjob(_claims(gross), 0.5, 0.8)
        claims = second if second.best > claims.best or claims.best < Strength.SIGNATURE else claims
    causes = yield from subjob(_with_run(claims.evidence, _strongest(claims)), 0.8, 0.9)
    with np.errstate(all="ignore"):
        has_model = claims.best == Strength.VALUES or "formula" in claims.by_pattern
        description = list(describe(evidence, gross, worst, has_model=has_model))
        notes = [*comparison.notes, *notes_on(claims.evidence, causes)]
    axes = yield from subjob(_axes(comparison), 0.9, 1)
    position = comparison.pair.layout.position(worst)
    return Diagnosis.of(
        comparison, causes=causes, notes=notes, description=description, axes=axes, worst_mismatch=position
    )


def _claims(evidence: Clues) -> Job[_Claims]:
    claims = {}
    for done, (pattern, (detect, _title)) in enumerate(DETECTORS.items()):
        yield done / len(DETECTORS)
        with np.errstate(all="ignore"):
            if claim := detect(evidence):
                claims[pattern] = claim
                if claim.strength == Strength.VALUES:  # nothing later can win
                    break
    return _Claims(evidence, claims)


def _strongest(claims: _Claims) -> list[Finding]:
    aside, causes = claims.evidence.aside, []
    for pattern, claim in claims.by_pattern.items():
        if claim.strength == claims.best:
            title, explains = (
                claim.title or _(DETECTORS[pattern][1]),
                claim.explains * (1 - aside.share if aside else 1),
            )
            causes.append(
                Finding(pattern, title, float(explains), claim.summary, claim.fix, claim.covers, claim.theory)
            )
    return causes[:_MOST_CAUSES]


def _with_run(evidence: Evidence, causes: list[Finding]) -> Job[list[Finding]]:
    """Adds the lines of the kernel that a run points at."""
    if finding := _half_sum(evidence):
        return [finding]
    if not evidence.hints.blame:
        return causes
    good = evidence.witnesses.where(~evidence.witnesses.fails & (np.abs(evidence.witnesses.golden) >= evidence.typical))
    is_moved = bool(causes) and causes[0].pattern in ("layout", "good-prefix", "row-pitch", "displaced")
    if not (blame := (yield from evidence.hints.blame(evidence.failing.thinned(3).at, good.thinned(3).at, is_moved))):
        return causes
    if causes:
        return [replace(causes[0], summary=join_sentences(causes[0].summary, blame.summary)), *causes[1:]]
    return [Finding("traced", blame.title, 1, blame.summary, blame.fix, everywhere)]


def _half_sum(evidence: Evidence) -> Finding | None:
    """Each node of a sum's tree is rounded, which leaves errors of a step or two of the typical result."""
    figures = evidence.comparison.metrics
    step = 2**-10 * figures["golden_rms"]
    is_small = figures["rmse"] <= 2 * step and figures["max_abs"] <= 16 * step
    if not (evidence.hints.half_sum and is_small and np.isfinite(evidence.failing.actual).all()):
        return None
    summary = _("The errors are of the size that summing in float16 gives, and {line} sums in float16.")
    fix = _("Cast to float32 before the sum. If this precision is enough, give a tolerance, such as rtol 0.002.")
    return Finding(
        "traced", _("A sum is rounded at every step"), 1, summary.format(line=evidence.hints.half_sum), fix, everywhere
    )


def _axes(comparison: Comparison) -> Job[list[dict[str, object]]]:
    shape, found = comparison.pair.layout.shape, {}
    for axis, length in enumerate(shape):
        if (hit := comparison.failing_indices.get(axis)) is not None:
            found[axis] = ranges(hit).tolist()
        elif length == comparison.pair.actual.size > 1:  # too long for the scan to keep its indices
            runs = yield from first_runs(comparison, _MOST_RANGES + 1)
            found[axis] = [[run.start, run.start + run.length - 1] for run in runs]
    confined = {axis: each for axis, each in found.items() if each != [[0, shape[axis] - 1]]}
    return [{"axis": axis, "failing": each} for axis, each in confined.items() if len(each) <= _MOST_RANGES]
