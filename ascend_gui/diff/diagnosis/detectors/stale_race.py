"""Tiles were read before they were ready, or after they were reused."""

import math

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength, with_fill
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL, Evidence
from ascend_gui.diff.diagnosis.failing_runs import MAX_CORES, FailingRuns
from ascend_gui.diff.diagnosis.sampling import values_at
from ascend_gui.i18n import _
from ascend_gui.tensors.shapes import round_up


def detect(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    return (
        _reruns_differ(evidence)
        or _neighbours(evidence, runs, displacements)
        or _spoilt_tiles(evidence, runs, displacements)
    )


def _fix() -> str:
    return _(
        "Look for a missing EnQue/DeQue or SetFlag/WaitFlag, or an early FreeTensor. Only two runs that differ prove a "
        "race, so run it again. If PipeBarrier<PIPE_ALL>() between the stages cures it, add the exact event."
    )


def _reruns_differ(evidence: Evidence) -> Claim | None:
    rerun, failing = evidence.hints.rerun, evidence.failing.thinned(512)
    if not rerun or rerun.size != evidence.size:
        return None
    share = 1 - evidence.close(values_at(rerun, failing.at), failing.actual).mean()
    summary = _("A second run gives other values for {share:.0%} of the failing elements: a race, or unset memory.")
    return Claim(Strength.VALUES, 1, summary.format(share=share), _fix()) if share > 0.25 else None


def _neighbours(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    if not displacements.offsets:
        return None
    lag, failing = displacements.offsets[0], evidence.failing.thinned(512)
    known = (*evidence.known_rows, evidence.hints.tile)
    for tile in (abs(lag), abs(lag) // 2):
        if not (tile in known or (tile >= 16 and tile % evidence.block == 0)):
            continue
        held = np.any([displacements.holds(failing, failing.at + step * tile) for step in (-2, -1, 1, 2)], axis=0)
        explains = float(np.mean(held | (failing.at < -lag)))  # the first tile has none before it
        if explains < NEARLY_ALL or held.sum() < evidence.matches_needed(1e8):
            continue
        if np.median(runs.lengths) <= 4 * tile or not runs.is_one_run:
            if not runs.aligned(tile) and (tile == abs(lag) and runs.aligned(tile // 2 or 1)):
                continue
            is_race = runs.aligned(tile) or runs.count > 1
        else:
            is_race = lag < 0 and _lags_throughout(evidence, displacements, tile)
        if not is_race and tile < 64:
            return None
        summary = (
            _("Tiles of {tile:,} elements hold an earlier tile's result, from {lag:,} elements back.")
            if lag < 0
            else _("Tiles of {tile:,} elements hold a later tile's result, from {lag:,} elements on.")
        ).format(tile=tile, lag=abs(lag))
        return Claim(Strength.VALUES if is_race else Strength.SIGNATURE, explains, summary, _fix())
    return None


def _lags_throughout(evidence: Evidence, displacements: Displacements, tile: int) -> bool:
    """Whether the whole pipeline is late by a tile, as against data that was rotated by as much."""
    if evidence.first > 2 * tile or evidence.size % tile:
        return False
    if tile in (*evidence.known_rows, evidence.hints.tile):
        return True
    head = evidence.opening.head(tile).thinned(64)
    return tile >= 64 and bool(displacements.holds(head, head.at + evidence.size - tile).mean() <= 0.5)


def _spoilt_tiles(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    size, is_zero = evidence.size, evidence.is_zeroed
    lengths = np.unique(runs.lengths)[:3].tolist()
    powers = [1 << power for power in range(3, 18)]
    tiles = {evidence.hints.tile or 0, *evidence.known_rows, *powers, *(round_up(n, evidence.block) for n in lengths)}
    usable = (tile for tile in sorted(tiles, reverse=True) if max(evidence.block, 8) <= tile <= size / 4)
    tile = next((tile for tile in usable if runs.aligned(tile)), None)
    if not tile or displacements.traced_share > 0.5:
        return None
    is_first = evidence.last < tile and not is_zero and (size % tile == 0 or tile in powers)
    if not is_first and (runs.is_one_run or runs.edges.shape[1] * math.log(tile) < 12):
        return None
    place = (
        _("Only the first tile of {tile:,} elements fails.")
        if is_first
        else _("Whole tiles of {tile:,} elements fail here and there, and the others are right.")
    )
    # An idle core leaves what was there, most often zeros; a race leaves garbage.
    most_cores = 4 if not evidence.fill else MAX_CORES if is_zero or is_first else 16
    like_cores = -(-size // tile) == evidence.hints.cores if evidence.hints.cores else size <= tile * most_cores
    strength = Strength.RIVAL if like_cores or runs.is_regular(tile) else Strength.SIGNATURE
    return Claim(strength, 1, with_fill(evidence, place.format(tile=tile)), _fix())
