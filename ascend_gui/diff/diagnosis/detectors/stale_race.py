"""Tiles were read before they were ready, or after they were reused."""

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength
from ascend_gui.diff.diagnosis.sampling import values_at
from ascend_gui.i18n import _, join_sentences


def detect(clues: Clues) -> Claim | None:
    return _reruns_differ(clues) or _stale_tiles(clues)


def _fix() -> str:
    return _(
        "Look for a missing EnQue/DeQue or SetFlag/WaitFlag, or an early FreeTensor. Only two runs that differ prove a "
        "race, so run it again. If PipeBarrier<PIPE_ALL>() between the stages cures it, add the exact event."
    )


def _reruns_differ(clues: Clues) -> Claim | None:
    rerun, failing = clues.hints.rerun, clues.failing.thinned(512)
    if not rerun or rerun.size != clues.size:
        return None
    share = 1 - clues.close(values_at(rerun, failing.at), failing.actual).mean()
    summary = _("A second run gives other values for {share:.0%} of the failing elements: a race, or unset memory.")
    return Claim(Strength.VALUES, 1, summary.format(share=share), _fix()) if share > 0.25 else None


def _stale_tiles(clues: Clues) -> Claim | None:
    """Only an irregular pattern suggests a race. The emulator runs in order, so its results have none."""
    if not clues.displacements.offsets or clues.hints.core_of or clues.runs.count < 3:
        return None
    lag, failing = clues.displacements.offsets[0], clues.failing.thinned(512)
    tile = abs(lag)
    if tile < 16 or not (tile in clues.known_rows or tile % clues.block == 0):
        return None
    explains = float(np.mean(clues.displacements.holds(failing, failing.at + lag) | (failing.at < -lag)))
    shorter, longer = np.quantile(clues.runs.lengths, [0.25, 0.75])
    is_regular = longer < 1.2 * shorter and clues.runs.is_regular(tile)
    if explains < 0.8 or is_regular or clues.spread.fails.mean() > 0.6:
        return None
    summary = _("At irregular places, the actual holds the result of an element of another tile.")
    return Claim(Strength.VALUES, explains, join_sentences(summary, clues.distance_text(lag)), _fix())
