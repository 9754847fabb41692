"""The shares of some cores are wholly wrong, and the others wholly right."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength, listed, with_fill
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.element_sets import ElementSet, onward
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.failing_runs import MAX_CORES, FailingRuns
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.shapes import round_up

USUAL_CORES = (*range(2, 9), 16, 20, 24, 25, 30, 32, 40, 48, 50, 64)


def detect(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    return _slices(evidence, runs) or _rectangles(evidence, runs) or _remainder(evidence, runs)


def _fix() -> str:
    return _(
        "Check that the block count matches the tiling, and that each core's offset comes from GetBlockIdx() and the "
        "whole tensor's size. Rerun on one core: a pass points at the split."
    )


def _splits(evidence: Evidence, runs: FailingRuns) -> Iterator[Array]:
    """The bounds of the shares: equal ones, then those where the first cores take one unit more."""
    size = evidence.size
    for cores, length in runs.shares():
        yield np.minimum(np.arange(cores + 1) * length, size)
    guessed = USUAL_CORES if evidence.fill else ()
    for cores in [evidence.hints.cores] if evidence.hints.cores else guessed:
        for unit in (*evidence.known_rows, evidence.block, 1):
            each, more = divmod(-(-size // unit), cores)
            if each and more:
                core = np.arange(cores + 1)
                yield np.minimum((core * each + np.minimum(core, more)) * unit, size)


def _slices(evidence: Evidence, runs: FailingRuns) -> Claim | None:
    if runs.count > MAX_CORES:
        return None
    for bounds in _splits(evidence, runs):
        if not _is_credible(evidence, runs, bounds):
            continue
        cores = bounds.size - 1
        bad, region = _failing_shares(evidence, runs, partial(_core, bounds), cores)
        if explains := runs.explained_by(region):
            is_vague = cores != evidence.hints.cores and not evidence.fill and runs.edges.shape[1] == 1
            if is_vague and cores == 2:
                return None  # many faults spoil one half with plausible values
            strength = Strength.RIVAL if is_vague else Strength.SIGNATURE
            return Claim(strength, explains, _slices_summary(evidence, bounds, bad), _fix(), region)
    return None


def _is_credible(evidence: Evidence, runs: FailingRuns, bounds: Array) -> bool:
    """Whether runs end at the bounds of a split, and not just because so many splits are tried."""
    cores, share = bounds.size - 1, bounds[1]
    if share < 4:
        return False
    if cores != evidence.hints.cores:
        by_chance = cores * (cores / evidence.size) ** min(runs.edges.shape[1], 8)
        if by_chance > (0.3 if evidence.fill else 0.02):
            return False
        fits_any_rows = cores > 8 and share in evidence.known_rows
        if not evidence.fill and (cores not in USUAL_CORES or fits_any_rows):
            return False
    return runs.end_at(bounds)


def _slices_summary(evidence: Evidence, bounds: Array, bad: Array) -> str:
    cores, rows = bounds.size - 1, evidence.known_rows
    if rows and not (bounds % rows[0]).any():
        place = _("Split over {cores} cores of {length:,} rows, the failures are the whole of core {bad}.")
        length = bounds[1] // rows[0]
    else:
        place = _("Split over {cores} cores of {length:,} elements, the failures are the whole of core {bad}.")
        length = bounds[1]
    summary = with_fill(evidence, place.format(cores=cores, length=length, bad=listed(bad)))
    if cores == evidence.hints.cores:
        return summary
    return join_sentences(summary, _("A multiple of {cores} cores fits too.").format(cores=cores))


def _core(bounds: Array, at: Array) -> Array:
    return np.searchsorted(bounds[1:-1], at, "right")


def _failing_shares(
    evidence: Evidence, runs: FailingRuns, core_of: Callable[[Array], Array], cores: int
) -> tuple[Array, ElementSet]:
    """The numbers of the cores that mostly fail, and their elements."""
    fails = runs.failing_groups(core_of(evidence.witnesses.at), cores)
    return np.flatnonzero(fails), lambda at: fails[core_of(at)]


def _lengths(total: int, most: int) -> list[int]:
    """Of the parts of an axis, longest first."""
    lengths = {round_up(-(-total // parts), unit) for parts in range(1, most + 1) for unit in (1, FRACTAL_ROWS)}
    return sorted({min(length, total) for length in lengths}, reverse=True)


def _rectangles(evidence: Evidence, runs: FailingRuns) -> Claim | None:
    for row in runs.whole_rows:
        rows = evidence.size // row
        widths = (width for width in _lengths(row, 32)[1:] if (row % width or width) >= evidence.block)
        if not (width := next((width for width in widths if runs.aligned(width, row)), None)):
            continue
        across = -(-row // width)
        for height in (height for height in _lengths(rows, MAX_CORES // across) if height >= 4):
            cores = -(-rows // height) * across
            bad, region = _failing_shares(evidence, runs, partial(_cell, row, height, width), cores)
            if explains := runs.explained_by(region, odds=1e12):
                place = _(
                    "With {rows:,} rows of {row:,} split over {cores} cores in blocks of {height:,} × {width:,}, "
                    "the failures are the whole of core {bad}."
                ).format(rows=rows, row=row, cores=cores, height=height, width=width, bad=listed(bad))
                return Claim(Strength.SIGNATURE, explains, with_fill(evidence, place), _fix(), region)
    return None


def _cell(row: int, height: int, width: int, at: Array) -> Array:
    return np.asarray(at // row // height * -(-row // width) + at % row // width)


def _remainder(evidence: Evidence, runs: FailingRuns) -> Claim | None:
    """A division that rounds down leaves the end to no core."""
    if not evidence.fill or not runs.is_one_run:
        return None
    size = evidence.size
    counts = [evidence.hints.cores or 8, *USUAL_CORES]
    parts = [cores * unit for unit in (1, *evidence.known_rows, evidence.block) for cores in counts]
    tiles = [evidence.hints.tile or 1, *(evidence.block << power for power in range(12, 0, -1))]
    for part in parts + tiles:
        done = size - size % part
        if done in runs.first_starts and (explains := runs.explained_by(onward(done), odds=100)):
            place = _("The last {count:,} of {size:,} elements fail, which is what a division by {part:,} leaves over.")
            return Claim(
                Strength.SIGNATURE if size - done > 1 else Strength.RIVAL,
                explains,
                with_fill(evidence, place.format(count=size - done, size=size, part=part)),
                _("The split over cores or tiles rounds down. Give the remainder to the last core, as a shorter tile."),
                onward(done),
            )
    return None
