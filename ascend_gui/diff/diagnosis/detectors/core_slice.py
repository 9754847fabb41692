"""Whole parts of the output are missing or wrong. Only a run can say that they belong to cores."""

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength, with_fill
from ascend_gui.diff.diagnosis.element_sets import ElementSet
from ascend_gui.diff.diagnosis.failing_runs import MAX_CORES
from ascend_gui.diff.diagnosis.wording import listed
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array


def detect(clues: Clues) -> Claim | None:
    if clues.hints.core_of:
        return _cores(clues, clues.hints.core_of)
    return _equal_parts(clues) if clues.is_blank else None


def _cores(clues: Clues, core_of: ElementSet) -> Claim | None:
    groups = core_of(clues.witnesses.at) + 1  # 0 for elements that no core stored
    fails = clues.runs.failing_groups(groups, int(groups.max()) + 2)

    def region(at: Array) -> Array:
        return fails.take(core_of(at) + 1, mode="clip")

    bad, stored = np.flatnonzero(fails[1:]), np.unique(groups[groups > 0]) - 1
    if not (explains := clues.runs.explained_by(region, odds=100)) or not stored.size:
        return None
    if bad.size:
        text = _("What core {bad} stored is wrong, and what core {good} stored is right.")
        summary = with_fill(clues, text.format(bad=listed(bad), good=listed(np.setdiff1d(stored, bad))))
    else:
        summary = _("No core stored the failing elements.")
    fix = _(
        "Check that the block count matches the tiling, that each core's offset comes from GetBlockIdx(), and that "
        "the loops reach the end of each share."
    )
    return Claim(
        Strength.SIGNATURE, explains, summary, fix, region, title=_("The split over cores leaves a part wrong")
    )


def _equal_parts(clues: Clues) -> Claim | None:
    size = clues.size
    for parts in (parts for parts in range(2, MAX_CORES + 1) if size % parts == 0 and size >= 32 * parts):
        length = size // parts
        fails = clues.runs.failing_groups(clues.witnesses.at // length, parts)
        region = _in_parts(fails, length)
        if clues.runs.aligned(length) and (explains := clues.runs.explained_by(region)):
            text = _("Of {parts} equal parts of {length:,} elements, the failures are the whole of part {bad}.")
            place = text.format(parts=parts, length=length, bad=listed(np.flatnonzero(fails)))
            place = _("Whole slices of the output fail, and the rest is right.") if clues.confined else place
            fix = _("If cores or tiles share the work, check their count, and the offset that each writes to.")
            return Claim(Strength.SIGNATURE, explains, with_fill(clues, place), fix, region)
    return None


def _in_parts(chosen: Array, length: int) -> ElementSet:
    return lambda at: chosen[at // length]
