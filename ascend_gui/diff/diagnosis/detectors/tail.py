"""DataCopy rounds its length down to whole 32-byte blocks, which loses the end of a tensor, row or share."""

from functools import partial

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength, with_fill
from ascend_gui.diff.diagnosis.sampling import correlation
from ascend_gui.i18n import _, join_sentences, ngettext
from ascend_gui.tensors.dtypes import Array


def detect(clues: Clues) -> Claim | None:
    size, block = clues.size, clues.block
    if not clues.fill and not abs(correlation(clues.failing.actual, clues.failing.golden)) < 0.7:
        return None  # something computed these values
    first_stops = range(clues.runs.stop[0], clues.runs.latest[0] + 1)[:block]
    shares = (length for _cores, length in clues.runs.shares())
    for length in dict.fromkeys([size, *clues.runs.rows, *first_stops, *shares]):
        if (
            length % block == 0
            or not length - length % block <= (clues.first % length if clues.fill else clues.first) < length
        ):
            continue
        is_guess = length != size and length not in clues.known_rows
        if (length < block and length != size) or (is_guess and clues.runs.count < 2):
            continue
        lost = partial(_lost, size, length, block)
        if size < block:
            explains = float(clues.is_zeroed and clues.witnesses.fails.all())
        else:
            explains = clues.runs.explained_by(lost, odds=10 if clues.fill and not is_guess else 1e4)
        if explains:
            strength = Strength.VALUES if clues.fill else Strength.SIGNATURE
            return Claim(strength, explains, _summary(clues, length, _place(clues, length)), _fix(), lost)
    return None


def _fix() -> str:
    return _("Copy with DataCopyPad, which takes the exact length in bytes.")


def _lost(size: int, length: int, block: int, at: Array) -> Array:
    copied = np.minimum(length, size - at // length * length) // block * block
    return np.asarray(at % length >= copied)


def _place(clues: Clues, length: int) -> str:
    count = length % clues.block
    if length == clues.size:
        place = ngettext("The last element is lost.", "The last {count} elements are lost.", count)
    elif length in clues.known_rows:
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


def _summary(clues: Clues, length: int, place: str) -> str:
    count = length % clues.block
    reason = _("{length:,} elements are {size:,} bytes, which DataCopy rounds down to {copied:,}.").format(
        length=length, size=clues.dtype.nbytes(length), copied=clues.dtype.nbytes(length - count)
    )
    return join_sentences(with_fill(clues, place), reason)
