"""Right values in the wrong places."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.element_sets import ElementSet, span
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.i18n import _, join_sentences, ngettext
from ascend_gui.tensors.dtypes import Array


def detect(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    return _shift(evidence, runs, displacements) or _copies(evidence, displacements)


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


def _candidates(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> list[_Shift]:
    region = span(int(runs.earliest[0]), evidence.last + 1)
    # A traced offset is near the failure; in a large tensor the source may lie at the start.
    offsets = [*displacements.offsets[:2], *(-first for first in runs.first_starts[:3])]
    rows = [evidence.size, *evidence.known_rows]
    if len(displacements.offsets) > 1 and evidence.size % (wrapped := abs(offsets[0] - offsets[1])) == 0:
        rows.append(wrapped)
    return [
        _Shift(offset, row, wraps, region)
        for offset, row, wraps in product(offsets, rows, (True, False))
        if abs(offset) < row
    ]


def _shift(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    for shift in displacements.promising(_candidates(evidence, runs, displacements)):
        if not (explains := displacements.explained_by(shift.origin, None)):
            continue
        if displacements.explained_by(shift.origin, shift.region):
            theory = displacements.theory(
                _("Shift the golden by {offset:+,}").format(offset=-shift.offset), shift.origin
            )
            where = (
                _("Elements {first:,} to {last:,} are shifted.").format(first=evidence.first, last=evidence.last)
                if shift.row == evidence.size
                else _("Each row of {row:,} elements is shifted.").format(row=shift.row)
            )
        else:
            theory, where = None, _("The failing elements hold values of other places.")
        summary = join_sentences(where, _distance(evidence, shift.offset))
        return Claim(Strength.VALUES, explains, summary, _fix(), shift.region, theory)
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


def _copies(evidence: Evidence, displacements: Displacements) -> Claim | None:
    """Pieces from several places."""
    found = [(at, offset) for at, offset in displacements.traces if offset]
    if len(found) < 2 or displacements.traced_share < 0.8:
        return None
    at, offset = found[0]
    row = next((row for row in reversed(evidence.known_rows) if not any(n % row for n in displacements.offsets)), None)
    summary = (
        _("Rows of {row:,} elements are copies of other rows: row {at:,} holds the golden's row {origin:,}.")
        if row
        else _("The failing elements hold values from several places: element {at:,} holds the golden's {origin:,}.")
    ).format(row=row, at=at // (row or 1), origin=(at + offset) // (row or 1))
    return Claim(Strength.VALUES, displacements.traced_share, summary, _fix())
