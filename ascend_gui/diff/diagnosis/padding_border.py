"""Only the outputs of a convolution whose window touches the padding fail."""

import math

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength, listed, with_fill
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.moves import Moves
from ascend_gui.diff.diagnosis.places import Places
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array


def detect(evidence: Evidence, places: Places, moves: Moves) -> Claim | None:
    fix = _("Check padValue and SetLoadDataPaddingValue, and that padList is in the order left, right, top, bottom.")
    if touches := evidence.hints.touches_padding:
        # A wrong value on one side spares the others.
        explains = places.explained_by(touches, spared=0.9, odds=1e5)
        place = _("Only elements that read the padding fail; all that lie within the image are right.")
        return Claim(Strength.VALUES, explains, with_fill(evidence, place), fix, touches) if explains else None
    if len(evidence.pair.shape) < 3:
        return None
    shape = evidence.pair.shape
    for axis in range(len(shape) - 2, max(len(shape) - 4, 0), -1) if len(shape) > 3 else (1, 0):  # NCHW, then NHWC
        height, width, inner = shape[axis], shape[axis + 1], math.prod(shape[axis + 2 :])
        at = evidence.witnesses.at // inner
        rows, columns = (
            _solid_ends(along, evidence.witnesses.fails, length)
            for along, length in ((at // width % height, height), (at % width, width))
        )

        def frame(at: Array, rows: Array = rows, columns: Array = columns, inner: int = inner) -> Array:
            return np.asarray(rows[at // inner // columns.size % rows.size] | columns[at // inner % columns.size])

        if rows.any() and columns.any() and (explains := places.explained_by(frame, spared=0.3, odds=1e10)):
            place = _(
                "Only the border of each {height} × {width} image fails: rows {rows} and columns {columns}."
            ).format(
                height=height,
                width=width,
                rows=listed(np.flatnonzero(rows).tolist()),
                columns=listed(np.flatnonzero(columns).tolist()),
            )
            return Claim(Strength.VALUES, explains, with_fill(evidence, place), fix, frame)
    return None


def _solid_ends(along: Array, fails: Array, length: int) -> Array:
    """Which lines fail almost throughout, counting inwards from both ends."""
    solid = np.bincount(along, fails, length) > 0.75 * np.bincount(along, minlength=length)
    return np.asarray(np.logical_and.accumulate(solid) | np.logical_and.accumulate(solid[::-1])[::-1])
