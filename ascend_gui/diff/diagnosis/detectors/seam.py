"""Only the 32-byte blocks fail in which one piece of the output ends and the next begins."""

from functools import partial

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength, with_fill
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array


def detect(clues: Clues) -> Claim | None:
    """The pieces are the run's tiles, or a length at which the failures repeat. A column of the shape is no seam."""
    at, block = clues.failing.at, clues.block
    for length in filter(None, (clues.hints.tile, *clues.runs.gaps)):
        is_known = length == clues.hints.tile
        if length % block == 0 or length < 8 * block or (not is_known and clues.confined):
            continue
        region = partial(_at_bounds, length, block)
        bounds = np.unique((at + block) // length)
        if region(at).all() and bounds.size >= (2 if is_known else 3) and not clues.is_slight:
            place = _("All the failures lie within 32 bytes of where pieces of {length:,} elements meet.")
            fix = _(
                "Such a piece is no whole number of 32-byte blocks, so a copy that is rounded up overwrites its "
                "neighbour. Align the split to 32 bytes, or copy with DataCopyPad."
            )
            return Claim(Strength.SIGNATURE, 1, with_fill(clues, place.format(length=length)), fix, region)
    return None


def _at_bounds(length: int, block: int, at: Array) -> Array:
    return np.asarray((at + block) % length < 2 * block)
