"""Right values in the wrong places."""

from functools import partial

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.findings import Region
from ascend_gui.diff.diagnosis.moves import Moves
from ascend_gui.diff.diagnosis.places import Places
from ascend_gui.i18n import _, join_sentences, ngettext
from ascend_gui.tensors.dtypes import Array


def detect(evidence: Evidence, places: Places, moves: Moves) -> Claim | None:
    return _shift(evidence, places, moves) or _copies(evidence, moves)


def _fix() -> str:
    return _(
        "Check the offsets for bytes taken as elements, a start that is not on a 32-byte block, or a destination that "
        "overlaps its source. With counting inputs, each value names its origin."
    )


def _shifted(offset: int, row: int, wraps: bool, span: Region, at: Array) -> Array:
    column = at % row + offset
    moved = np.where(wraps | ((column >= 0) & (column < row)), at - at % row + column % row, -1)
    return np.where(span(at), moved, at)


def _shift(evidence: Evidence, places: Places, moves: Moves) -> Claim | None:
    size = evidence.size
    start, stop = int(places.earliest[0]), evidence.last + 1

    def span(at: Array) -> Array:
        return np.asarray((at >= start) & (at < stop))

    # A traced offset is near the failure; in a large tensor the source may lie at the start.
    offsets = [*moves.offsets[:2], *(-first for first in places.first_starts[:3])]
    wrapped = [abs(offsets[0] - offsets[1])] if len(moves.offsets) > 1 else []
    rows = [*evidence.known_rows, *(row for row in wrapped if size % row == 0)]
    models = [
        (offset, row, wraps)
        for offset in offsets
        for row in (size, *rows)
        for wraps in (True, False)
        if abs(offset) < row
    ]
    for offset, row, wraps in moves.promising(models, lambda model, at: _shifted(*model, span, at)):
        origin = partial(_shifted, offset, row, wraps, span)
        if explains := moves.explained_by(origin, None):
            is_solid = bool(moves.explained_by(origin, span))
            where = (
                _("The failing elements hold values of other places.")
                if not is_solid
                else _("Each row of {row:,} elements is shifted.")
                if row != size
                else _("Elements {first:,} to {last:,} are shifted.")
            ).format(row=row, first=evidence.first, last=evidence.last)
            theory = moves.theory(_("Shift the golden by {offset:+,}").format(offset=-offset), origin)
            summary = join_sentences(where, _distance(evidence, offset))
            return Claim(Strength.VALUES, explains, summary, _fix(), span, theory if is_solid else None)
    return None


def _distance(evidence: Evidence, offset: int) -> str:
    count, row = abs(offset), (evidence.known_rows or [evidence.size])[0]
    text = _("Element i holds the golden's i {sign} {count:,}, which is {size:,} bytes away.").format(
        sign="+" if offset > 0 else "−", count=count, size=evidence.dtype.nbytes(count)
    )
    if count % row == 0:
        rows = count // row
        return join_sentences(text, ngettext("That is one row.", "That is {count:,} rows.", rows).format(count=rows))
    if count % evidence.block == 0:
        blocks = count // evidence.block
        return join_sentences(
            text, ngettext("That is one block.", "That is {count:,} blocks.", blocks).format(count=blocks)
        )
    return text


def _copies(evidence: Evidence, moves: Moves) -> Claim | None:
    """Pieces from several places."""
    found = [(at, offset) for at, offset in moves.traces if offset]
    if len(found) < 2 or moves.traced_share < 0.8:
        return None
    at, offset = found[0]
    row = next((row for row in reversed(evidence.known_rows) if not any(n % row for n in moves.offsets)), None)
    summary = (
        _("Rows of {row:,} elements are copies of other rows: row {at:,} holds the golden's row {origin:,}.")
        if row
        else _("The failing elements hold values from several places: element {at:,} holds the golden's {origin:,}.")
    ).format(row=row, at=at // (row or 1), origin=(at + offset) // (row or 1))
    return Claim(Strength.VALUES, moves.traced_share, summary, _fix())
