"""Right values in the wrong places."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength
from ascend_gui.diff.diagnosis.element_sets import ElementSet, span
from ascend_gui.diff.diagnosis.sampling import correlation
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import Array


def detect(clues: Clues) -> Claim | None:
    return _exchange(clues) or _shift(clues) or _copies(clues)


def _fix() -> str:
    return _(
        "Check the offsets for bytes taken as elements, a start that is not on a 32-byte block, or a destination that "
        "overlaps its source. With counting inputs, each value names its origin."
    )


class _Shift(NamedTuple):
    offset: int
    row: int  # each row of this length is shifted alone
    wraps: bool
    region: ElementSet

    def origin(self, at: Array) -> Array:
        start = at // self.row * self.row
        column = at - start + self.offset
        if self.wraps:
            moved = start + column - column // self.row * self.row
        else:
            moved = np.where((column >= 0) & (column < self.row), start + column, -1)
        return np.where(self.region(at), moved, at)


def _candidates(clues: Clues) -> list[_Shift]:
    region = span(int(clues.runs.earliest[0]), clues.last + 1)
    # A traced offset is near the failure; in a large tensor the source may lie at the start.
    offsets = [*clues.displacements.offsets[:2], *(-first for first in clues.runs.first_starts[:3])]
    rows = [clues.size, *clues.known_rows]
    if len(clues.displacements.offsets) > 1 and clues.size % (wrapped := abs(offsets[0] - offsets[1])) == 0:
        rows.append(wrapped)
    return [
        _Shift(offset, row, wraps, region)
        for offset, row, wraps in product(offsets, rows, (True, False))
        if abs(offset) < row
    ]


def _shift(clues: Clues) -> Claim | None:
    for shift in clues.displacements.promising(_candidates(clues)):
        if not (explains := clues.displacements.explained_by(shift.origin, None)):
            continue
        if clues.displacements.explained_by(shift.origin, shift.region):
            theory = clues.displacements.theory(
                _("Shift the golden by {offset:+,}").format(offset=-shift.offset), shift.origin
            )
            where = (
                _("Elements {first:,} to {last:,} are shifted.").format(first=clues.first, last=clues.last)
                if shift.row == clues.size
                else _("Each row of {row:,} elements is shifted.").format(row=shift.row)
            )
        else:
            theory, where = None, _("Only some elements are shifted.")
        summary = join_sentences(
            where, _("Each holds the golden of another element."), clues.distance_text(shift.offset)
        )
        return Claim(Strength.VALUES, explains, summary, _fix(), shift.region, theory)
    return None


class _Exchange(NamedTuple):
    """In each group of `number` pieces, the pieces are in reverse order."""

    piece: int
    number: int

    def origin(self, at: Array) -> Array:
        return np.asarray(at + (self.number - 1 - 2 * (at // self.piece % self.number)) * self.piece)


def _exchange(clues: Clues) -> Claim | None:
    pieces = {1, 2, 4, 8, *map(abs, clues.displacements.offsets[:2]), *(axis.stride for axis in clues.axes)}
    models = [_Exchange(piece, 2) for piece in sorted(pieces)] + [_Exchange(1, count) for count in (4, 8, 16)]
    for model in clues.displacements.promising([*models, *(_Exchange(stride, size) for size, stride in clues.axes)]):
        if explains := clues.displacements.explained_by(model.origin, known=0.9):
            summary = (
                _("Neighbouring pieces of length {piece:,} are swapped in pairs.")
                if model.number == 2
                else _("In every {number:,} pieces of length {piece:,}, the order is reversed.")
            ).format(**model._asdict())
            fix = _("Check the order of the two halves, lanes or buffers where they are split, unpacked or stored.")
            theory = clues.displacements.theory(_("Reorder the golden alike"), model.origin)
            return Claim(Strength.VALUES, explains, summary, fix, theory=theory)
    return None


def _copies(clues: Clues) -> Claim | None:
    """Pieces from several places."""
    found = [(at, offset) for at, offset in clues.displacements.traces if offset]
    near = clues.opening.head(4096).golden
    is_smooth = found and correlation(near[1:], near[:-1]) > 0.9  # then a run of values is found somewhere by chance
    if len(found) < 2 or is_smooth or clues.displacements.traced_share < 0.8:
        return None
    at, offset = found[0]
    row = next(
        (row for row in reversed(clues.known_rows) if not any(n % row for n in clues.displacements.offsets)), None
    )
    summary = (
        _("Values come from other rows of {row:,} elements, as in row {at:,} from row {origin:,}.")
        if row
        else _("The failing elements hold values from several places: element {at:,} holds the golden's {origin:,}.")
    ).format(row=row, at=at // (row or 1), origin=(at + offset) // (row or 1))
    return Claim(Strength.VALUES, clues.displacements.traced_share, summary, _fix())
