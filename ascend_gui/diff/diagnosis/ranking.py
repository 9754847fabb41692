"""Runs the detectors and keeps the most specific causes."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ascend_gui.diff.comparison import Comparison
from ascend_gui.diff.diagnosis import (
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
from ascend_gui.diff.diagnosis.claims import Claim, Strength
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.findings import Diagnosis, Finding, Hints
from ascend_gui.diff.diagnosis.moves import Moves
from ascend_gui.diff.diagnosis.notes import notes_on
from ascend_gui.diff.diagnosis.places import Places
from ascend_gui.diff.diagnosis.sampling import take
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job, stage

Detector: TypeAlias = Callable[[Evidence, Places, Moves], Claim | None]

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


def explain(comparison: Comparison, hints: Hints) -> Job[Diagnosis]:
    """NaN and overflow are the data's own, so NumPy is silenced; but never across a yield, where the caller runs."""
    with np.errstate(all="ignore"):
        evidence = Evidence(comparison, hints, take(comparison))
        gross = evidence.beneath_noise()
    claims, places = yield from stage(_claims(evidence), 0.3, 0.7)
    if gross and all(claim.strength < Strength.VALUES for claim in claims.values()):
        beneath, gross_places = yield from stage(_claims(gross), 0.7, 1)
        if any(claim.strength >= Strength.SIGNATURE for claim in beneath.values()):
            evidence, claims, places = gross, beneath, gross_places
    causes = _strongest(claims, evidence.judged_share)
    with np.errstate(all="ignore"):
        return Diagnosis(causes, notes_on(evidence, places, causes))


def _strongest(claims: dict[str, Claim], judged_share: float) -> list[Finding]:
    """Those that are at most one step weaker than the best."""
    best = max((claim.strength for claim in claims.values()), default=0)
    causes = []
    for pattern, claim in sorted(claims.items(), key=lambda item: -item[1].strength)[:_MOST_CAUSES]:
        summary = claim.summary
        if claim.strength == best <= Strength.RIVAL:
            summary = join_sentences(_("This fits, but so may other faults."), summary)
        if claim.strength >= best - 1:
            explains = float(claim.explains * judged_share)
            causes.append(Finding(pattern, explains, summary, claim.fix, claim.covers, claim.theory))
    return causes


def _claims(evidence: Evidence) -> Job[tuple[dict[str, Claim], Places]]:
    with np.errstate(all="ignore"):
        places = Places(evidence)
    moves, claims = Moves(evidence, places), {}
    for done, (pattern, detect) in enumerate(DETECTORS.items()):
        yield done / len(DETECTORS)
        with np.errstate(all="ignore"):
            if claim := detect(evidence, places, moves):
                claims[pattern] = claim
    return claims, places
