"""Copy-in, compute and copy-out disagree on how far apart the rows lie."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength, with_fill
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.element_sets import both, onward, row_ends
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array


class _Pitches(NamedTuple):
    actual: int
    golden: int
    has_gaps: bool = False  # the actual's rows lie apart, with anything between them

    def origin(self, at: Array) -> Array:
        row = at // self.actual
        column = at - row * self.actual
        origin = row * self.golden + column
        return np.where(column < self.golden, origin, -1) if self.has_gaps else origin


def detect(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    return _drift(evidence, runs, displacements) or _last_columns(evidence, runs) or _first_row_only(evidence, runs)


def _fix() -> str:
    return _(
        "Make copy-in, compute and copy-out agree on one pitch. DataCopyPad pads each local row to 32 bytes, and its "
        "strides are gaps: in bytes on the global side, in 32-byte blocks on the local side."
    )


def _candidates(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Iterator[_Pitches]:
    """The first row is right, so the first failure gives one pitch; a traced value or an alignment gives the other."""
    for width in dict.fromkeys(runs.first_starts[:6] + evidence.known_rows[:2]):
        votes: Counter[_Pitches] = Counter()
        for at, offset in displacements.traces:
            if offset and (row := at // width) and offset % row == 0:
                votes[_Pitches(width, width + offset // row)] += 1
            if offset and (row := (at + offset) // width) and offset % row == 0 > offset:
                votes[_Pitches(width - offset // row, width, has_gaps=True)] += 1
        yield from (pitches for pitches, _count in votes.most_common(3) if pitches.golden > 0)
        short = range(1, 33) if width < 16 else ()
        for other in sorted({*evidence.paddings(width), *evidence.known_rows, *short} - {width}):
            yield _Pitches(width, other)
            if other > width > 1:
                yield _Pitches(other, width, has_gaps=True)


def _has_rows(evidence: Evidence, pitches: _Pitches) -> bool:
    """Two rows at another pitch are merely a shift, unless the shape says that they are rows."""
    short, long = sorted((pitches.actual, pitches.golden))
    return 3 * long <= evidence.size or short in evidence.known_rows


def _drift(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    models = [
        model for model in dict.fromkeys(_candidates(evidence, runs, displacements)) if _has_rows(evidence, model)
    ]
    for pitches in displacements.promising(models):
        if explains := displacements.explained_by(pitches.origin, known=0.02):
            actual, golden, has_gaps = pitches
            is_written = has_gaps or golden in evidence.known_rows
            row, pitch = (golden, actual) if is_written else (actual, golden)
            summary = (
                _("Rows of {row:,} elements ({size:,} bytes) were written {pitch:,} apart ({step:,} bytes).")
                if is_written
                else _("Rows of {row:,} elements ({size:,} bytes) were read {pitch:,} apart ({step:,} bytes).")
            ).format(row=row, pitch=pitch, size=evidence.dtype.nbytes(row), step=evidence.dtype.nbytes(pitch))
            theory = displacements.theory(
                _("Give the golden a row pitch of {pitch:,}").format(pitch=pitch), pitches.origin
            )
            return Claim(Strength.VALUES, explains, summary, _fix(), onward(min(actual, golden)), theory)
    return None


def _last_columns(evidence: Evidence, runs: FailingRuns) -> Claim | None:
    for row in (row for row in runs.whole_rows if evidence.size >= 3 * row):
        spares_first = evidence.first >= row and evidence.witnesses.between(evidence.first % row, row).at.size > 0
        for column in dict.fromkeys(row - row % (evidence.block << power) for power in range(10)):
            region = both(row_ends(row, column), onward(row if spares_first else 0))
            is_tile = 0 < column < row and any(start % row == column for start in runs.first_starts)
            if is_tile and (explains := runs.explained_by(region, odds=1e8)):
                place = _("Only the narrow last tile of each row fails: columns {first:,} to {last:,}.")
                may_be_lost = evidence.fill or row - column < evidence.block
                strength = Strength.VALUES if spares_first else Strength.RIVAL if may_be_lost else Strength.SIGNATURE
                summary = with_fill(evidence, place.format(first=column, last=row - 1))
                return Claim(strength, explains, summary, _fix(), region)
    return None


def _first_row_only(evidence: Evidence, runs: FailingRuns) -> Claim | None:
    """What is left of a drift once the rows have been computed on."""
    rows = evidence.known_rows or [row for row in evidence.divisors if 4 * row <= evidence.size]
    for row in (row for row in runs.first_starts if row in rows):
        rest = onward(row)
        if explains := runs.explained_by(rest, odds=1e4 if row > 1 else 40):
            is_ragged = row % evidence.block and not evidence.fill
            if row == 1 and (evidence.fill or evidence.chance > 0.05 or evidence.spread.fails[1:].mean() < 0.97):
                return None
            place = (
                _("Only the first element is right, as when each row is reduced at the wrong pitch.")
                if row == 1
                else _("Only the first row of {row:,} elements is right.")
            ).format(row=row)
            strength = Strength.SIGNATURE if is_ragged else Strength.STATISTICS if evidence.fill else Strength.RIVAL
            return Claim(strength, explains, with_fill(evidence, place), _fix(), rest)
    return None
