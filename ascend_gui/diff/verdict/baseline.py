"""A baseline is a correct result at the actual's precision. The actual may be about as far from the golden."""

import numpy as np

from ascend_gui.diff.verdict.sides import JudgedChunks, Sides, count, prepare
from ascend_gui.tensors.dtypes import Array, DType

_MOST_TRUSTED = 1 / 16  # of the scale: a baseline that is further off is wrong itself


def trusted_baseline(values: Array, sides: Sides, scale: Array) -> Sides:
    """The baseline against the golden. Where it is not finite or far off, the golden takes its place."""
    is_near = np.abs(values - sides.golden) <= np.maximum(sides.size, scale) * _MOST_TRUSTED
    return prepare(np.where(is_near, values, sides.golden), sides.golden, sides.size.dtype, None, 0)


def extra_tolerance(baseline: Sides, scale: Array) -> Array:
    """The largest error of the chunk counts too, since another order of operations moves errors to other elements."""
    largest = np.minimum(baseline.error.max(axis=1, keepdims=True), scale * _MOST_TRUSTED)
    return np.asarray(2 * (baseline.error + largest))


def noisier(sides: Sides, baseline: Sides, scale: Array, dtype: DType) -> Array:
    """For each chunk, whether its RMS error is above both twice the baseline's and half a step."""
    unit = np.maximum(sides.size, np.maximum(scale, dtype.smallest * 2.0**dtype.mantissa_bits))
    ours, theirs = (np.einsum("ij,ij->i", each, each) for each in (sides.error / unit, baseline.error / unit))
    half_step = max(2.0 ** -(dtype.mantissa_bits + 1), 2**-16)
    return np.asarray(ours > np.maximum(4 * theirs, np.count_nonzero(sides.size, axis=1) * half_step**2))


def mark_noise(judged: JudgedChunks, baseline: Sides, *, is_strict: bool) -> None:
    """In a noisier chunk, the errors above twice the baseline's are off. They fail if most chunks are noisier."""
    if judged.noisier is not None and judged.noisier.any():
        off = (judged.sides.error > 2 * baseline.error) & judged.noisier[:, None]
        if judged.suspects is not None:  # the search for lost lines counts those
            off &= judged.sides.actual != 0
        judged.only_off = count(off > judged.fails)
        judged.fails |= off & is_strict
