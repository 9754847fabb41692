"""A baseline is a correct result at the actual's precision. The actual may be about as far from the golden."""

import numpy as np

from ascend_gui.diff.verdict.sides import Sides, prepare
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
