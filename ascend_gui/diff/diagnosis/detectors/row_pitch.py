"""Copy-in, compute and copy-out disagree on how far apart the rows lie."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength
from ascend_gui.diff.diagnosis.element_sets import onward
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import FRACTAL_ROWS


class _Pitches(NamedTuple):
    actual: int
    golden: int
    has_gaps: bool = False  # the actual's rows lie apart, with anything between them

    def origin(self, at: Array) -> Array:
        row = at // self.actual
        column = at - row * self.actual
        origin = row * self.golden + column
        return np.where(column < self.golden, origin, -1) if self.has_gaps else origin


def detect(clues: Clues) -> Claim | None:
    return _drift(clues)


def _fix() -> str:
    return _(
        "Make copy-in, compute and copy-out agree on one pitch. DataCopyPad pads each local row to 32 bytes, and its "
        "strides are gaps: in bytes on the global side, in 32-byte blocks on the local side."
    )


def _candidates(clues: Clues) -> Iterator[_Pitches]:
    """The first row is right, so the first failure gives one pitch; a traced value or an alignment gives the other."""
    for width in dict.fromkeys(clues.runs.first_starts[:6] + clues.known_rows[:2]):
        votes: Counter[_Pitches] = Counter()
        for at, offset in clues.displacements.traces:
            if offset and (row := at // width) and offset % row == 0:
                votes[_Pitches(width, width + offset // row)] += 1
            if offset and (row := (at + offset) // width) and offset % row == 0 > offset:
                votes[_Pitches(width - offset // row, width, has_gaps=True)] += 1
        yield from (pitches for pitches, _count in votes.most_common(3) if pitches.golden > 0)
        short = range(1, 33) if width < 16 else ()
        for other in sorted({*clues.paddings(width), *clues.known_rows, *short} - {width}):
            yield _Pitches(width, other)
            if other > width > 1:
                yield _Pitches(other, width, has_gaps=True)


def _has_rows(clues: Clues, pitches: _Pitches) -> bool:
    """Two rows at another pitch are merely a shift, unless the shape says that they are rows."""
    short, long = sorted((pitches.actual, pitches.golden))
    return 3 * long <= clues.size or short in clues.known_rows


def _drift(clues: Clues) -> Claim | None:
    models = [model for model in dict.fromkeys(_candidates(clues)) if _has_rows(clues, model)]
    for pitches in clues.displacements.promising(models):
        if explains := clues.displacements.explained_by(pitches.origin, known=0.02):
            actual, golden, has_gaps = pitches
            if actual in (FRACTAL_ROWS, clues.block) and golden in clues.known_rows and not has_gaps:
                summary = _("The actual starts with the first {count} columns of every row, as fractals (NZ) do.")
                fix = _("Check the output's format, and the destination stride of the copy out.")
                return Claim(Strength.VALUES, explains, summary.format(count=actual), fix)
            is_written = has_gaps or golden in clues.known_rows
            row, pitch = (golden, actual) if is_written else (actual, golden)
            summary = (
                _("Rows of {row:,} elements ({size:,} bytes) were written {pitch:,} apart ({step:,} bytes).")
                if is_written
                else _("Rows of {row:,} elements ({size:,} bytes) were read {pitch:,} apart ({step:,} bytes).")
            ).format(row=row, pitch=pitch, size=clues.dtype.nbytes(row), step=clues.dtype.nbytes(pitch))
            theory = clues.displacements.theory(
                _("Give the golden a row pitch of {pitch:,}").format(pitch=pitch), pitches.origin
            )
            return Claim(Strength.VALUES, explains, summary, _fix(), onward(min(actual, golden)), theory)
    return None
