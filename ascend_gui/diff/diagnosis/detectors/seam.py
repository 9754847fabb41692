"""A thin band fails where one core's or tile's data meets the next."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength, with_fill
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.element_sets import bands, row_ends
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL, Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.i18n import _
from ascend_gui.tensors.layouts import FRACTAL_ROWS


def detect(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    are_short = np.mean(runs.lengths <= 2 * evidence.block) >= NEARLY_ALL
    is_thin = are_short and evidence.spread.fails.mean() < 0.3
    band = is_thin and (_at_bounds(evidence, runs) or _evenly_spaced(evidence, runs))
    return band or _last_fractal(evidence, runs)


def _fix() -> str:
    return _(
        "Two cores or tiles may write the same 32-byte block, or their buffers overlap. Align every split but the last "
        "to 32 bytes, size buffers by their padded extent, and check the tail's length (SetTail for a matmul)."
    )


def _lengths(evidence: Evidence, runs: FailingRuns) -> Iterator[tuple[int, float]]:
    """Lengths of a row, share or tile, each with the number of guesses that it stands for."""
    yield from ((length, 1) for length in (*reversed(evidence.known_rows), evidence.hints.tile) if length)
    yield from ((length, 1 if cores == evidence.hints.cores else 2 * cores) for cores, length in runs.shares())
    yield from ((length, length) for length in runs.rows)
    yield from ((1 << power, 10) for power in range(20, 4, -1))


def _at_bounds(evidence: Evidence, runs: FailingRuns) -> Claim | None:
    at, block = evidence.failing.thinned(512).at, evidence.block
    for length, guesses in _lengths(evidence, runs):
        bound, distance = np.divmod(at + length // 2, length)
        distance -= length // 2
        near = (distance >= -block) & (distance < block)
        if near.mean() < NEARLY_ALL:
            continue
        low, high = min(int(distance[near].min()), 0), max(int(distance[near].max()) + 1, 0)
        inner = np.setdiff1d(bound[near], (0, evidence.size / length))
        surprise = np.unique(bound[near]).size * math.log(length / (high - low))
        needed = math.log(1000 * guesses) - (3 if at.size > 2 * inner.size else 0)  # a band says more than a speck
        if inner.size and 4 * (high - low) <= length and surprise > needed:
            region = bands(length, low, high - low)
            place = _(
                "The errors lie where pieces of {length:,} elements ({size:,} bytes) meet: from {before} before a "
                "boundary to {after} after it."
            ).format(length=length, size=evidence.dtype.nbytes(length), before=-low, after=high)
            explains = float(region(evidence.failing.at).mean())
            return Claim(Strength.SIGNATURE, explains, with_fill(evidence, place), _fix(), region)
    return None


def _evenly_spaced(evidence: Evidence, runs: FailingRuns) -> Claim | None:
    if runs.count < 3:
        return None
    gap, width = runs.gaps[0], int(np.max(runs.lengths))
    start = Counter((runs.start[:512] % gap).tolist()).most_common(1)[0][0]
    region = bands(gap, start, width)
    explains = float(region(evidence.failing.at).mean())
    if explains < NEARLY_ALL or 8 * width > gap or (runs.count - 2) * math.log(gap / width) < math.log(1000):
        return None
    place = _("A thin band fails every {gap:,} elements, starting at element {first:,}.")
    summary = with_fill(evidence, place.format(gap=gap, first=evidence.first))
    return Claim(Strength.SIGNATURE, explains, summary, _fix(), region)


def _last_fractal(evidence: Evidence, runs: FailingRuns) -> Claim | None:
    if len(evidence.shape) < 2 or evidence.shape[-2] <= FRACTAL_ROWS:
        return None
    rows, row = evidence.shape[-2:]
    first = (rows - 1) // FRACTAL_ROWS * FRACTAL_ROWS
    region = row_ends(rows * row, first * row)
    is_wide = runs.count > 4 or (evidence.last - evidence.first >= row - 1 and evidence.last >= evidence.size - row)
    if not is_wide or not (explains := runs.explained_by(region, spared=1, odds=1e6)):
        return None
    place = _("All the errors lie in the last fractal of 16 rows: rows {first:,} to {last:,}.")
    is_solid, first_failing = runs.is_one_run, evidence.first // row
    is_share = rows - first_failing == FRACTAL_ROWS or (is_solid and evidence.fill and first_failing > first)
    summary = with_fill(evidence, place.format(first=first, last=rows - 1))
    return Claim(Strength.RIVAL if is_share else Strength.SIGNATURE, explains, summary, _fix(), region)
