"""Runs the detectors and keeps the most specific causes."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength
from ascend_gui.diff.diagnosis.detectors import (
    accumulation,
    core_slice,
    displaced,
    dtype_bits,
    false_alarm,
    good_prefix,
    lane_periodic,
    layout,
    nothing_written,
    padding_border,
    precision_noise,
    rounding,
    row_pitch,
    scale,
    seam,
    special_values,
    stale_race,
    tail,
)
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.diff.diagnosis.findings import Diagnosis, Finding, Hints
from ascend_gui.diff.diagnosis.notes import notes_on
from ascend_gui.diff.diagnosis.sampling import take
from ascend_gui.diff.diagnosis.second_looks import beneath_noise, without_strays
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job, subjob

Detector: TypeAlias = Callable[[Evidence, FailingRuns, Displacements], Claim | None]

# Between claims of one strength, the earlier pattern wins.
DETECTORS: dict[str, Detector] = {
    "nothing-written": nothing_written.detect,
    "dtype-bits": dtype_bits.detect,
    "layout": layout.detect,
    "good-prefix": good_prefix.detect,
    "padding-border": padding_border.detect,
    "row-pitch": row_pitch.detect,
    "tail-32B": tail.detect,
    "lane-periodic": lane_periodic.detect,
    "stale-race": stale_race.detect,
    "displaced": displaced.detect,
    "scale": scale.detect,
    "special-values": special_values.detect,
    "seam": seam.detect,
    "core-slice": core_slice.detect,
    "rounding": rounding.detect,
    "false-alarm": false_alarm.detect,
    "accumulation": accumulation.detect,
    "precision-noise": precision_noise.detect,
}
_MOST_CAUSES = 3


class _Claims(NamedTuple):
    evidence: Evidence
    runs: FailingRuns
    claims: dict[str, Claim]

    @property
    def best(self) -> int:
        return max((claim.strength for claim in self.claims.values()), default=0)


def explain(comparison: Comparison, hints: Hints) -> Job[Diagnosis]:
    """NaN and overflow are the data's own, so NumPy is silenced; but never across a yield, where the caller runs."""
    with np.errstate(all="ignore"):
        evidence = Evidence(comparison, hints, take(comparison, np.array(comparison.slice_failures)))
    reading = yield from subjob(_read(evidence), 0.3, 0.6)
    reading = yield from subjob(_look_again(reading, beneath_noise, Strength.SIGNATURE), 0.6, 0.8)
    if not reading.evidence.aside:
        better = max(reading.best + 1, Strength.SIGNATURE)
        reading = yield from subjob(_look_again(reading, without_strays, better), 0.8, 1)
    causes = _strongest(reading)
    with np.errstate(all="ignore"):
        notes = notes_on(reading.evidence, reading.runs, causes)
    return Diagnosis.of(comparison, causes=causes, notes=comparison.notes + notes)


def _look_again(first: _Claims, narrow: Callable[[Evidence], Evidence | None], needed: int) -> Job[_Claims]:
    """The reading of narrowed evidence, if it has a claim of the `needed` strength; else the first."""
    with np.errstate(all="ignore"):
        evidence = narrow(first.evidence) if first.best < Strength.VALUES else None
    if not evidence:
        return first
    second = yield from _read(evidence)
    return second if second.best >= needed else first


def _strongest(reading: _Claims) -> list[Finding]:
    """Those that are at most one step weaker than the best."""
    claims, best, aside, causes = reading.claims, reading.best, reading.evidence.aside, []
    for pattern, claim in sorted(claims.items(), key=lambda item: -item[1].strength)[:_MOST_CAUSES]:
        summary = claim.summary
        if claim.strength == best <= Strength.RIVAL:
            summary = join_sentences(_("This fits, but so may other faults."), summary)
        if claim.strength >= best - 1:
            explains = float(claim.explains * (1 - aside.share if aside else 1))
            causes.append(Finding(pattern, explains, summary, claim.fix, claim.covers, claim.theory))
    return causes


def _read(evidence: Evidence) -> Job[_Claims]:
    with np.errstate(all="ignore"):
        runs = FailingRuns(evidence)
    displacements, claims = Displacements(evidence, runs), {}
    for done, (pattern, detect) in enumerate(DETECTORS.items()):
        yield done / len(DETECTORS)
        with np.errstate(all="ignore"):
            if claim := detect(evidence, runs, displacements):
                claims[pattern] = claim
    return _Claims(evidence, runs, claims)
