"""The first tile is right, and the offset of the later ones is not."""

from functools import partial

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength, with_fill
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.element_sets import onward, row_ends
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL, Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.shapes import round_up

_WHOLE_CHIPS = 20, 24, 40, 48  # cores


def detect(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    tiles = [tile for tile in runs.first_starts if tile % evidence.block == 0 and 2 * tile <= evidence.size]
    for tile in tiles or [tile for tile in runs.first_starts if tile in evidence.known_rows]:
        if claim := _misplaced(evidence, displacements, tile):
            return claim
    for tile in tiles or [start for start in runs.first_starts[:1] if evidence.fill and 2 * start <= evidence.size]:
        if claim := _rest_fails(evidence, runs, tile):
            return claim
    return _piled_up(evidence, displacements)


def _fix() -> str:
    return _(
        "Check the count of elements (calCount) and of passes of the loop. Each pass must advance the global offset by "
        "one tile, in elements and not in bytes. Test with a kernel that only copies."
    )


def _read_at(tile: int, step: int, at: Array) -> Array:
    return np.asarray(at // tile * step * tile + at % tile)


def _written_at(tile: int, step: int, at: Array) -> Array:
    return np.where(at // tile % step, -1, at // (tile * step) * tile + at % tile)


def _misplaced(evidence: Evidence, displacements: Displacements, tile: int) -> Claim | None:
    models = [(_read_at, 0, _("The first {tile:,} elements are right, and every later tile repeats them."))]
    for step in (2, 4, 8) if tile % evidence.block == 0 else ():
        read = _("The first {tile:,} elements are right, but tile t holds the golden's tile {step}t.")
        written = _("The first {tile:,} elements are right, but the golden's tile t lies at tile {step}t.")
        models += [(_read_at, step, read), (_written_at, step, written)]
    for model, step, summary in models:
        origin = partial(model, tile, step)
        if explains := displacements.explained_by(origin, known=0.02):
            return Claim(
                Strength.SIGNATURE if step and tile in evidence.known_rows else Strength.VALUES,
                explains,
                summary.format(tile=tile, step=step),
                _fix(),
                onward(tile),
                displacements.theory(_("Move the golden's tiles alike"), origin),
            )
    return None


def _rest_fails(evidence: Evidence, runs: FailingRuns, tile: int) -> Claim | None:
    for share in (evidence.size, *(length for length in runs.rows if length >= max(4 * tile, 512))):
        if share <= 2 * tile and not evidence.fill and tile != evidence.hints.tile:
            continue  # many faults spoil one half
        rest = row_ends(share, tile)
        if explains := runs.explained_by(rest, odds=1e4 if evidence.fill else 1e6):
            is_tile = tile % evidence.block == 0 or evidence.pair.actual.unwritten is not None
            strength = Strength.SIGNATURE if is_tile and not _is_one_core(evidence, tile, share) else Strength.RIVAL
            place = (
                _("The first {tile:,} elements are right, and the rest fail.")
                if share == evidence.size
                else _("The first {tile:,} elements of every {share:,} are right, and the rest fail.")
            ).format(tile=tile, share=share)
            return Claim(strength, explains, with_fill(evidence, place), _fix(), rest)
    return None


def _is_one_core(evidence: Evidence, good: int, share: int) -> bool:
    """Whether the `good` elements look like the work of the only core that ran, rather than a first tile."""
    hints, parts = evidence.hints, -(-share // good)
    if hints.tile:
        return good > hints.tile
    if hints.cores and share == evidence.size:
        return parts == hints.cores
    return bool(evidence.fill) and (parts <= 8 or parts in _WHOLE_CHIPS)


def _piled_up(evidence: Evidence, displacements: Displacements) -> Claim | None:
    """Every tile was written over the first."""
    start, size = evidence.opening, evidence.size
    written = start.at[start.actual != start.actual[-1]]
    tile = round_up(int(written.max(initial=0)) + 1, evidence.block)
    rest = evidence.spread.actual[evidence.spread.at >= tile]
    if start.at[0] or not 1 < written.size <= tile <= size / 2 or np.any(rest != start.actual[-1]):
        return None
    head = start.between(0, tile).thinned(256)
    if not evidence.is_varied or displacements.holds(head, head.at + size - tile).mean() < NEARLY_ALL:
        return None
    summary = _("Only the first {tile:,} elements were written, and they hold the golden's last tile.")
    return Claim(Strength.VALUES, 1, summary.format(tile=tile), _fix())
