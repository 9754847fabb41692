"""Only the outputs of a convolution whose window touches the padding fail."""

import math

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength, with_fill
from ascend_gui.diff.diagnosis.element_sets import ElementSet
from ascend_gui.diff.diagnosis.wording import listed
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array


def detect(clues: Clues) -> Claim | None:
    if touches := clues.hints.touches_padding:
        return _known_padding(clues, touches)
    rank = len(clues.pair.shape)
    if rank < 3:
        return None
    height_axes = (1, 0) if rank == 3 else (rank - 2, rank - 3)  # of NCHW, then of NHWC
    return next(filter(None, (_border(clues, axis) for axis in height_axes)), None)


def _fix() -> str:
    return _("Check padValue and SetLoadDataPaddingValue, and that padList is in the order left, right, top, bottom.")


def _known_padding(clues: Clues, touches: ElementSet) -> Claim | None:
    explains = clues.runs.explained_by(touches, spared=0.9, odds=1e5)  # a wrong value on one side spares the others
    place = _("Only elements that read the padding fail; all that lie within the image are right.")
    return Claim(Strength.VALUES, explains, with_fill(clues, place), _fix(), touches) if explains else None


def _border(clues: Clues, axis: int) -> Claim | None:
    height, width, *channels = clues.pair.shape[axis:]

    def pixel(at: Array) -> tuple[Array, Array]:
        return np.divmod(at // math.prod(channels) % (height * width), width)

    def frame(at: Array) -> Array:
        y, x = pixel(at)
        return np.asarray(rows[y] | columns[x])

    ys, xs = pixel(clues.witnesses.at)
    rows, columns = _solid_ends(ys, clues.witnesses.fails, height), _solid_ends(xs, clues.witnesses.fails, width)
    is_thin = all(0 < lines.sum() <= min(lines.size / 2, 8) for lines in (rows, columns))
    if not (is_thin and (explains := clues.runs.explained_by(frame, spared=0.3, odds=1e10))):
        return None
    place = _("Only the border of each {height} × {width} image fails: rows {rows} and columns {columns}.").format(
        height=height, width=width, rows=listed(np.flatnonzero(rows)), columns=listed(np.flatnonzero(columns))
    )
    return Claim(Strength.VALUES, explains, with_fill(clues, place), _fix(), frame)


def _solid_ends(along: Array, fails: Array, length: int) -> Array:
    """Which lines fail almost throughout, counting inwards from both ends."""
    solid = np.bincount(along, fails, length) > 0.75 * np.bincount(along, minlength=length)
    return np.asarray(np.logical_and.accumulate(solid) | np.logical_and.accumulate(solid[::-1])[::-1])
