"""The kernel is as right as it can be, and the comparison asks too much."""

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL
from ascend_gui.diff.diagnosis.sampling import values_at
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BFLOAT16, FLOAT16, FLOAT32
from ascend_gui.tensors.gather import gather


def detect(clues: Clues) -> Claim | None:
    if clues.dtype.is_integral:
        return _nan_payloads(clues) or _tied_indices(clues)
    return _signed_zeros(clues)


def _signed_zeros(clues: Clues) -> Claim | None:
    explains = float(np.mean((clues.failing.actual == 0) & (clues.failing.golden == 0)))
    if explains < NEARLY_ALL:
        return None
    fix = _("Unless the sign of zero matters to you, compare by the default rule.")
    return Claim(Strength.VALUES, explains, _("The only difference is +0 against -0."), fix)


def _nan_payloads(clues: Clues) -> Claim | None:
    """Floats that are compared as their bit codes."""
    at, sides = clues.failing.thinned(256).at, (clues.pair.actual, clues.pair.golden)
    if np.abs(clues.failing.golden).min() < 2.0 ** (clues.dtype.bits - 2):
        return None  # small negative integers have the codes of NaNs too
    for dtype in (BFLOAT16, FLOAT16, FLOAT32):
        if all(side.dtype.bits == dtype.bits for side in sides):
            is_nan = [np.isnan(dtype.decode(gather(side, at).view(dtype.storage))) for side in sides]
            if (explains := float(np.all(is_nan, axis=0).mean())) >= NEARLY_ALL:
                summary = _("As {dtype}, both sides are NaN wherever they differ; only the NaN's bits do.")
                fix = _("Compare them as {dtype}, where any NaN equals any NaN.")
                return Claim(Strength.VALUES, explains, summary.format(dtype=dtype), fix.format(dtype=dtype))
    return None


def _tied_indices(clues: Clues) -> Claim | None:
    """The output holds indices along the last axis of an input, as from ArgMax, TopK or Sort."""
    failing = clues.failing.thinned(256)
    for source in (source for source in clues.hints.inputs if source.shape and source.size >= clues.size):
        length = source.shape[-1]
        per_row, ragged = divmod(clues.size, source.size // length)
        indices = np.stack([failing.actual, failing.golden]).astype(np.int64)
        if ragged or not per_row or indices.min() < 0 or indices.max() >= length:
            continue
        starts = failing.at // per_row * length
        ours, theirs = (values_at(source, starts + index) for index in indices)
        other = values_at(source, starts + (indices[1] + 1) % length)  # in an input of few values, any would tie
        explains = float(np.mean(ours == theirs))
        if explains >= NEARLY_ALL > np.mean(other == theirs):
            summary = _("Taken as indices into {name}, both sides select equal values: they break ties differently.")
            fix = _("Compare the selected values instead of the indices, or use inputs without ties.")
            return Claim(Strength.VALUES, explains, summary.format(name=source.label), fix)
    return None
