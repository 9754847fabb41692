"""Drift: a relative error that the elements of a chunk share. Rounding errors cancel out; a wrong factor stays."""

import numpy as np

from ascend_gui.diff.verdict.criteria import Default
from ascend_gui.diff.verdict.sides import JudgedChunks, Sides, count, keep, take
from ascend_gui.tensors.boxes import CHUNK
from ascend_gui.tensors.dtypes import Array, DType

_FEWEST = 16  # elements, for a mean to count
_STANDARD_ERRORS = 3
_GROSS = 0.9  # a relative error that is no drift, such as that of a lost element


def least_measured(scale: Array, dtype: DType) -> Array:
    """The size from which an element counts. In smaller ones, cancellation or subnormal rounding hides a drift."""
    return np.asarray(np.maximum(scale / 2, dtype.smallest * 2.0**dtype.mantissa_bits))


def _drift(sides: Sides, rows: Array, least: Array) -> tuple[Array, Array]:
    """For each of these chunks, the mean relative error and how far chance may have moved it."""
    golden, measured = sides.golden[rows], (sides.size[rows] >= least[rows]) & (sides.relative[rows] < _GROSS)
    ratios = keep(np.ascontiguousarray(((sides.actual[rows] - golden) / golden).real), measured)
    number = measured.view(np.uint8).sum(1, np.uint16)
    mean = np.einsum("ij->i", ratios) / np.maximum(number, 1)
    variance = np.maximum(np.einsum("ij,ij->i", ratios, ratios) / number - mean**2, 0)
    return mean, np.where(number >= _FEWEST, _STANDARD_ERRORS * np.sqrt(variance / (number - 1)), np.inf)


def mark_drift(
    judged: JudgedChunks, notable: Array | None, baseline: Sides | None, least: Array, criterion: Default
) -> None:
    """In a chunk that drifts, the elements fail that share the drift."""
    sides, limit = judged.sides, criterion.drift
    if notable is None:
        rows = np.flatnonzero(((sides.relative > limit) > judged.fails).any(axis=1))
    else:  # a mean is above the limit only if some error is, so a healthy result needs no more work
        rows = np.flatnonzero(np.bincount(notable[sides.size.take(notable) >= take(least, notable)] // CHUNK))
    if not rows.size:
        return
    mean, chance = _drift(sides, rows, least)
    drifts = np.abs(mean) - chance > limit + (np.abs(_drift(baseline, rows, least)[0]) if baseline else 0)
    # Large errors move the mean too, and their healthy neighbours must not fail for that.
    rows, least_error = rows[drifts], np.maximum(np.abs(mean[drifts]) / 4, limit)[:, None]
    added = (sides.error[rows] > sides.size[rows] * least_error + criterion.dtype.smallest / 2) > judged.fails[rows]
    judged.drifted = count(added)
    judged.fails[rows] |= added
