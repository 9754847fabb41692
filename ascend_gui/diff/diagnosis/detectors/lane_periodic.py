"""The same lanes fail in every repeat of a vector instruction."""

from functools import partial

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength, with_fill
from ascend_gui.diff.diagnosis.element_sets import ElementSet
from ascend_gui.diff.diagnosis.wording import listed
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array

_PERIODS = 2, 4, 8, 16, 32, 64, 128, 256


def detect(clues: Clues) -> Claim | None:
    return _folded(clues) or _unpacked(clues)


def _spread_out(period: int, kept: int, at: Array) -> Array:
    return np.where(at % period < kept, at // period * kept + at % period, -1)


def _unpacked(clues: Clues) -> Claim | None:
    """The right values in the right order, with zeros between them."""
    sample = clues.spread
    for period, kept in ((2, 1), (4, 1), (4, 2)):
        origin = partial(_spread_out, period, kept)
        if not sample.actual[sample.at % period >= kept].any() and (
            explains := clues.displacements.explained_by(origin, known=0.2)
        ):
            summary = _("The right values are spread out: {kept} in every {period} elements, with zeros between.")
            fix = _(
                "The result was left unpacked after a narrowing step. Check the pack mode of the Cast or the store."
            )
            return Claim(Strength.VALUES, explains, summary.format(kept=kept, period=period), fix)
    return None


def _folded(clues: Clues) -> Claim | None:
    size, spared = clues.size, 0.03 if clues.fill else 0.4
    for row in (size, *clues.runs.rows):
        # Where a period divides the row, the whole tensor has it too.
        periods = [n for n in _PERIODS if n < row and 4 * n <= size and (row == size or row % n)]
        columns = clues.witnesses.at % row
        for period in periods:
            bad = clues.runs.failing_groups(columns & (period - 1), period)
            if (row != size and row <= period + bad.argmax()) or not _is_like_a_mask(clues, bad):
                continue
            region = _lanes(row, bad)
            if explains := clues.runs.explained_by(region, spared=spared, odds=1e4 * 2.0 ** min(period, 64)):
                return _claim(clues, explains, bad, row, region)
    return None


def _lanes(row: int, bad: Array) -> ElementSet:
    return lambda at: bad[at % row % bad.size]


def _claim(clues: Clues, explains: float, bad: Array, row: int, region: ElementSet) -> Claim:
    period, repeat = bad.size, clues.repeat
    place = (
        _("In every {period} elements, the same lanes fail: {lanes}.")
        if row == clues.size
        else _("In every {period} elements of each row of {row:,}, the same lanes fail: {lanes}.")
    ).format(period=period, row=row, lanes=listed(np.flatnonzero(bad)))
    fix = _(
        "Check the mask and the repeat count. One repeat covers 256 bytes, which is {lanes} {dtype} elements; where "
        "data is widened, size every step by the widest type. Also check masks that are reused, and the pack mode."
    ).format(lanes=repeat, dtype=clues.dtype)
    return Claim(Strength.VALUES if clues.fill else Strength.SIGNATURE, explains, with_fill(clues, place), fix, region)


def _is_like_a_mask(clues: Clues, bad: Array) -> bool:
    """Columns of the shape, and the two halves of a formula, fail periodically too."""
    period, is_upper_part = bad.size, bad.sum() >= max(8, bad.size / 4 + 1) and bad[bad.argmax() :].all()
    repeats_in_row = period < clues.shape[-1]
    if period >= 64 and not bad[: -clues.block].any():
        return False  # the last block of each copy
    if clues.is_blank:
        return bool(period <= 2 * clues.repeat and (repeats_in_row or (is_upper_part and period >= 64)))
    is_repeat = period in (clues.repeat, clues.repeat // 2)
    return bool(is_repeat and repeats_in_row and is_upper_part and not clues.is_slight)
