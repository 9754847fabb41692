"""The shares of some cores are wholly wrong, and the others wholly right."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength, listed, with_fill
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.moves import Moves
from ascend_gui.diff.diagnosis.places import MAX_CORES, Places, round_up
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import FRACTAL_ROWS

USUAL_CORES = (*range(2, 9), 16, 20, 24, 25, 30, 32, 40, 48, 50, 64)


def detect(evidence: Evidence, places: Places, moves: Moves) -> Claim | None:
    return _slices(evidence, places) or _rectangles(evidence, places) or _remainder(evidence, places)


def _fix() -> str:
    return _(
        "Check that the block count matches the tiling, and that each core's offset comes from GetBlockIdx() and the "
        "whole tensor's size. Rerun on one core: a pass points at the split."
    )


def _splits(evidence: Evidence, places: Places) -> Iterator[Array]:
    """The bounds of the shares: equal ones, then those where the first cores take one unit more."""
    size = evidence.size
    for cores, length in places.shares():
        yield np.minimum(np.arange(cores + 1) * length, size)
    for cores in [evidence.hints.cores] if evidence.hints.cores else USUAL_CORES if evidence.fill else ():
        for unit in (*evidence.known_rows, evidence.block, 1):
            each, more = divmod(-(-size // unit), cores)
            if each and more:
                core = np.arange(cores + 1)
                yield np.minimum((core * each + np.minimum(core, more)) * unit, size)


def _slices(evidence: Evidence, places: Places) -> Claim | None:
    if places.count > MAX_CORES:
        return None
    for bounds in _splits(evidence, places):
        cores, edges = bounds.size - 1, min(places.edges.shape[1], 8)
        is_known = cores == evidence.hints.cores
        if not (is_known or evidence.fill or cores in USUAL_CORES) or not places.end_at(bounds):
            continue
        # Among so many splits, one has a bound at any given place in a small tensor.
        by_chance = cores * (cores / evidence.size) ** edges
        if bounds[1] < 4 or (not is_known and by_chance > (0.3 if evidence.fill else 0.02)):
            continue
        if not (is_known or evidence.fill) and cores > 8 and bounds[1] in evidence.known_rows:
            continue  # with a row to each core, any rows that fail would fit
        core_of = partial(_core, bounds)
        bad = places.failing_groups(core_of(evidence.witnesses.at), cores)
        region = partial(_in_bad_share, core_of, bad)
        if explains := places.explained_by(region):
            is_vague = not (is_known or evidence.fill) and edges == 1
            if is_vague and cores == 2:
                return None  # many faults spoil one half with plausible values
            row = next((row for row in evidence.known_rows[:1] if not (bounds % row).any()), None)
            share = (
                _("Split over {cores} cores of {length:,} rows, the failures are the whole of core {bad}.")
                if row
                else _("Split over {cores} cores of {length:,} elements, the failures are the whole of core {bad}.")
            ).format(cores=cores, length=bounds[1] // (row or 1), bad=listed(np.flatnonzero(bad).tolist()))
            others = "" if is_known else " " + _("A multiple of {cores} cores fits too.").format(cores=cores)
            strength = Strength.RIVAL if is_vague else Strength.SIGNATURE
            return Claim(strength, explains, with_fill(evidence, share) + others, _fix(), region)
    return None


def _core(bounds: Array, at: Array) -> Array:
    return np.searchsorted(bounds[1:-1], at, "right")


def _in_bad_share(share_of: Callable[[Array], Array], bad: Array, at: Array) -> Array:
    return np.asarray(bad[share_of(at)])


def _lengths(total: int, most: int) -> list[int]:
    """Of the parts of an axis, longest first."""
    lengths = {round_up(-(-total // parts), unit) for parts in range(1, most + 1) for unit in (1, FRACTAL_ROWS)}
    return sorted({min(length, total) for length in lengths}, reverse=True)


def _rectangles(evidence: Evidence, places: Places) -> Claim | None:
    for row in (row for row in places.rows if evidence.size % row == 0):
        rows = evidence.size // row
        widths = (width for width in _lengths(row, 32)[1:] if (row % width or width) >= evidence.block)
        if not (width := next((width for width in widths if places.aligned(width, row)), None)):
            continue
        across = -(-row // width)
        for height in (height for height in _lengths(rows, MAX_CORES // across) if height >= 4):
            cell_of = partial(_cell, row, height, width)
            bad = places.failing_groups(cell_of(evidence.witnesses.at), -(-rows // height) * across)
            region = partial(_in_bad_share, cell_of, bad)
            if explains := places.explained_by(region, odds=1e12):
                place = _(
                    "With {rows:,} rows of {row:,} split over {cores} cores in blocks of {height:,} × {width:,}, "
                    "the failures are the whole of core {bad}."
                ).format(
                    rows=rows,
                    row=row,
                    cores=bad.size,
                    height=height,
                    width=width,
                    bad=listed(np.flatnonzero(bad).tolist()),
                )
                return Claim(Strength.SIGNATURE, explains, with_fill(evidence, place), _fix(), region)
    return None


def _cell(row: int, height: int, width: int, at: Array) -> Array:
    return np.asarray(at // row // height * -(-row // width) + at % row // width)


def _remainder(evidence: Evidence, places: Places) -> Claim | None:
    """A division that rounds down leaves the end to no core."""
    size = evidence.size
    counts = [evidence.hints.cores or 8, *USUAL_CORES]
    parts = [cores * unit for unit in (1, *evidence.known_rows, evidence.block) for cores in counts]
    tiles = [evidence.hints.tile or 1, *(evidence.block << power for power in range(12, 0, -1))]
    for part in parts + tiles if evidence.fill and places.is_one_run else ():
        done = size - size % part
        if done in places.first_starts and (explains := places.explained_by(partial(np.less_equal, done), odds=100)):
            place = _("The last {count:,} of {size:,} elements fail, which is what a division by {part:,} leaves over.")
            return Claim(
                Strength.SIGNATURE if size - done > 1 else Strength.RIVAL,
                explains,
                with_fill(evidence, place.format(count=size - done, size=size, part=part)),
                _("The split over cores or tiles rounds down. Give the remainder to the last core, as a shorter tile."),
                partial(np.less_equal, done),
            )
    return None
