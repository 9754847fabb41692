"""DataCopy rounds its length down to whole 32-byte blocks, which loses the end of a tensor, row or share."""

from functools import partial

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength, with_fill
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.element_sets import both, span
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.i18n import _, join_sentences, ngettext
from ascend_gui.tensors.dtypes import Array


def detect(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    size, block = evidence.size, evidence.block
    first_stops = range(runs.stop[0], runs.latest[0] + 1)[:block]
    shares = (length for _cores, length in runs.shares())
    for length in dict.fromkeys([size, *runs.rows, *first_stops, *shares]):
        if length % block == 0 or evidence.first % length < length - length % block:
            continue
        is_guess = length != size and length not in evidence.known_rows
        if (length < block and length != size) or (is_guess and runs.count < 2):
            continue
        lost = partial(_lost, size, length, block)
        if size < block:
            explains = float(evidence.is_zeroed and evidence.witnesses.fails.all())
        else:
            explains = runs.explained_by(lost, odds=10 if evidence.fill and not is_guess else 1e4)
        if explains:
            strength = Strength.VALUES if evidence.fill else Strength.SIGNATURE
            return Claim(strength, explains, _summary(evidence, length, _place(evidence, length)), _fix(), lost)
    return _some_rows(evidence, runs) if evidence.fill else None


def _some_rows(evidence: Evidence, runs: FailingRuns) -> Claim | None:
    """Only one batch or core takes the path that rounds down."""
    for row in (row for row in evidence.known_rows if row > evidence.block and row % evidence.block):
        first, last = evidence.first // row, evidence.last // row
        lost = both(partial(_lost, evidence.size, row, evidence.block), span(first * row, (last + 1) * row))
        if last - first >= 3 and (explains := runs.explained_by(lost)):
            place = _("Rows {first:,} to {last:,} each lose their end, from column {column:,} on.")
            place = place.format(first=first, last=last, column=row - row % evidence.block)
            return Claim(Strength.VALUES, explains, _summary(evidence, row, place), _fix(), lost)
    return None


def _fix() -> str:
    return _("Copy with DataCopyPad, which takes the exact length in bytes.")


def _lost(size: int, length: int, block: int, at: Array) -> Array:
    copied = np.minimum(length, size - at // length * length) // block * block
    return np.asarray(at % length >= copied)


def _place(evidence: Evidence, length: int) -> str:
    count = length % evidence.block
    if length == evidence.size:
        place = ngettext("The last element is lost.", "The last {count} elements are lost.", count)
    elif length in evidence.known_rows:
        place = ngettext(
            "The last element of every row is lost.", "The last {count} elements of every row are lost.", count
        )
    else:
        place = ngettext(
            "The last element of every {length:,} (a row, or a core's share) is lost.",
            "The last {count} elements of every {length:,} (a row, or a core's share) are lost.",
            count,
        )
    return place.format(count=count, length=length)


def _summary(evidence: Evidence, length: int, place: str) -> str:
    count = length % evidence.block
    reason = _("{length:,} elements are {size:,} bytes, which DataCopy rounds down to {copied:,}.").format(
        length=length, size=evidence.dtype.nbytes(length), copied=evidence.dtype.nbytes(length - count)
    )
    return join_sentences(with_fill(evidence, place), reason)
