"""The same lanes fail in every repeat of a vector instruction."""

from functools import partial

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength, listed, with_fill
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.element_sets import ElementSet
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array

_PERIODS = 2, 4, 8, 16, 32, 64, 128, 256


def detect(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    return _folded(evidence, runs) or _unpacked(evidence, displacements)


def _spread_out(period: int, kept: int, at: Array) -> Array:
    return np.where(at % period < kept, at // period * kept + at % period, -1)


def _unpacked(evidence: Evidence, displacements: Displacements) -> Claim | None:
    """The right values in the right order, with zeros between them."""
    sample = evidence.spread
    for period, kept in ((2, 1), (4, 1), (4, 2)):
        origin = partial(_spread_out, period, kept)
        if not sample.actual[sample.at % period >= kept].any() and (
            explains := displacements.explained_by(origin, known=0.2)
        ):
            summary = _("The right values are spread out: {kept} in every {period} elements, with zeros between.")
            fix = _(
                "The result was left unpacked after a narrowing step. Check the pack mode of the Cast or the store."
            )
            return Claim(Strength.VALUES, explains, summary.format(kept=kept, period=period), fix)
    return None


def _folded(evidence: Evidence, runs: FailingRuns) -> Claim | None:
    size, spared = evidence.size, 0.03 if evidence.fill else 0.4
    for row in (size, *runs.rows):
        # Where a period divides the row, the whole tensor has it too.
        periods = [n for n in _PERIODS if n < row and 4 * n <= size and (row == size or row % n)]
        columns = evidence.witnesses.at % row
        for period in periods:
            bad = runs.failing_groups(columns & (period - 1), period)
            if row != size and row <= period + bad.argmax():
                continue  # no lane comes round again within a row
            region = _lanes(row, bad)
            if explains := runs.explained_by(region, spared=spared, odds=1e4 * 2.0 ** min(period, 64)):
                return _claim(evidence, explains, bad, row, region)
    return None


def _lanes(row: int, bad: Array) -> ElementSet:
    return lambda at: bad[at % row % bad.size]


def _claim(evidence: Evidence, explains: float, bad: Array, row: int, region: ElementSet) -> Claim:
    period, repeat = bad.size, evidence.repeat
    place = (
        _("In every {period} elements, the same lanes fail: {lanes}.")
        if row == evidence.size
        else _("In every {period} elements of each row of {row:,}, the same lanes fail: {lanes}.")
    ).format(period=period, row=row, lanes=listed(np.flatnonzero(bad)))
    fix = _(
        "Check the mask and the repeat count. One repeat covers 256 bytes, which is {lanes} {dtype} elements; where "
        "data is widened, size every step by the widest type. Also check masks that are reused, and the pack mode."
    ).format(lanes=repeat, dtype=evidence.dtype)
    is_column = bad.sum() < evidence.block and 8 * bad.sum() <= period and period >= 32
    # Regular inputs make ties, and so rounding errors, regular too.
    is_slight = evidence.is_slight or (evidence.dtype.is_integral and np.median(evidence.failing.error) == 1)
    is_doubtful = (
        (is_slight and not evidence.fill)
        or period > max(128, repeat)
        or (is_column and (period > repeat or period in evidence.known_rows))
    )
    strength = Strength.VALUES if evidence.fill or row == evidence.size else Strength.SIGNATURE
    return Claim(Strength.RIVAL if is_doubtful else strength, explains, with_fill(evidence, place), fix, region)
