"""The output, or a solid part of it, holds what it held before the kernel ran."""

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength, with_fill
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array


def detect_all(clues: Clues) -> Claim | None:
    if not clues.fill or not clues.is_blank or not clues.fill.holds(clues.survey).all():
        return None
    if _was_stored(clues) and clues.pair.actual.unwritten is None:
        return None
    fix = _(
        "Print the tiling data, since a length of 0 skips every loop, and check that the copy-out is reached. "
        "Clean the build, and prefill the output with a sentinel to tell unwritten from wrongly written."
    )
    return Claim(Strength.VALUES, 1, with_fill(clues, _("No element seems to have been written.")), fix)


def detect_part(clues: Clues) -> Claim | None:
    if not clues.is_blank or _was_stored(clues) or clues.comparison.mismatches < 4:
        return None
    layout, confined = clues.pair.layout, clues.confined

    def in_box(at: Array) -> Array:
        position = layout.position(at)
        return np.asarray(np.all([np.isin(position[axis], hit) for axis, hit in confined.items()], axis=0))

    is_box = bool(confined) and clues.runs.explained_by(in_box)
    is_long = np.median(clues.runs.lengths) >= (4 if clues.runs.count == 1 else 16) and clues.is_varied
    if not (is_box or is_long) or (clues.fit and clues.fit.is_exact and clues.fit.grouping.kind == "sign"):
        return None
    fix = _(
        "Check that the loops, the copy lengths and the split over cores cover this part. Prefill the output with a "
        "sentinel: if that stays, nothing wrote there."
    )
    return Claim(Strength.STATISTICS, 1, with_fill(clues, _("The failing elements form solid pieces.")), fix)


def _was_stored(clues: Clues) -> bool:
    core_of = clues.hints.core_of
    return bool(core_of and (core_of(clues.failing.at) >= 0).all())
