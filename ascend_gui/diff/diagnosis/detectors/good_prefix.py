"""The first tile is right, and the offset of the later ones is not."""

from functools import partial

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength, with_fill
from ascend_gui.diff.diagnosis.element_sets import columns_from, onward
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.shapes import round_up


def detect(clues: Clues) -> Claim | None:
    tiles = [tile for tile in clues.runs.first_starts if tile % clues.block == 0 and 2 * tile <= clues.size]
    for tile in tiles or [tile for tile in clues.runs.first_starts if tile in clues.known_rows]:
        if claim := _misplaced(clues, tile):
            return claim
    return _piled_up(clues) or _rest_unwritten(clues)


def _fix() -> str:
    return _(
        "Check the count of elements (calCount) and of passes of the loop. Each pass must advance the global offset by "
        "one tile, in elements and not in bytes. Test with a kernel that only copies."
    )


def _read_at(tile: int, step: int, at: Array) -> Array:
    return np.asarray(at // tile * step * tile + at % tile)


def _written_at(tile: int, step: int, at: Array) -> Array:
    return np.where(at // tile % step, -1, at // (tile * step) * tile + at % tile)


def _misplaced(clues: Clues, tile: int) -> Claim | None:
    models = [(_read_at, 0, _("The first {tile:,} elements are right, and every later tile repeats them."))]
    for step in (2, 4, 8) if tile % clues.block == 0 else ():
        read = _("The first {tile:,} elements are right, but tile t holds the golden's tile {step}t.")
        written = _("The first {tile:,} elements are right, but the golden's tile t lies at tile {step}t.")
        models += [(_read_at, step, read), (_written_at, step, written)]
    for model, step, summary in models:
        origin = partial(model, tile, step)
        if explains := clues.displacements.explained_by(origin, known=0.02):
            return Claim(
                Strength.SIGNATURE if step and tile in clues.known_rows else Strength.VALUES,
                explains,
                summary.format(tile=tile, step=step),
                _fix(),
                onward(tile),
                clues.displacements.theory(_("Move the golden's tiles alike"), origin),
            )
    return None


def _rest_unwritten(clues: Clues) -> Claim | None:
    """Only in a run, which shows that the good part is no more than one tile."""
    tile, good = clues.hints.tile, clues.runs.first_starts[0] if clues.runs.first_starts else 0
    if not tile or not 0 < good <= tile or not clues.is_blank:
        return None
    for share in (clues.size, *clues.runs.rows):
        rest = columns_from(share, good)
        if (share > tile or share == clues.size) and (explains := clues.runs.explained_by(rest)):
            place = (
                _("The first {tile:,} elements are right, and the rest fail.")
                if share == clues.size
                else _("The first {tile:,} elements of every {share:,} are right, and the rest fail.")
            ).format(tile=good, share=share)
            return Claim(Strength.SIGNATURE, explains, with_fill(clues, place), _fix(), rest)
    return None


def _piled_up(clues: Clues) -> Claim | None:
    """Every tile was written over the first."""
    start, size = clues.opening, clues.size
    written = start.at[start.actual != start.actual[-1]]
    tile = round_up(int(written.max(initial=0)) + 1, clues.block)
    rest = clues.spread.actual[clues.spread.at >= tile]
    if start.at[0] or not 1 < written.size <= tile <= size / 2 or np.any(rest != start.actual[-1]):
        return None
    head = start.between(0, tile).thinned(256)
    if not clues.is_varied or clues.displacements.holds(head, head.at + size - tile).mean() < NEARLY_ALL:
        return None
    summary = _("Only the first {tile:,} elements were written, and they hold the golden's last tile.")
    return Claim(Strength.VALUES, 1, summary.format(tile=tile), _fix())
