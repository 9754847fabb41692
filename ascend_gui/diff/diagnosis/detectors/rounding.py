"""The two sides round differently: every error is one step of the format."""

from collections.abc import Iterator

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL
from ascend_gui.diff.diagnosis.sampling import Sample
from ascend_gui.diff.diagnosis.wording import percent
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import BFLOAT16, FLOAT16, FLOAT32, Array, DType


def detect(clues: Clues) -> Claim | None:
    failing, spread = clues.failing, clues.spread
    if clues.dtype.kind in ("bool", "complex") or _is_local(clues) or (clues.chance > 0.45 and clues.dtype.bits > 4):
        return None
    smaller = np.minimum(np.abs(failing.actual), np.abs(failing.golden))
    for dtype in _grids(clues):
        step = _step(dtype, smaller)
        explains = float(np.mean(failing.error == step))
        if explains < NEARLY_ALL or (dtype is None and np.mean(spread.actual != spread.golden) > 0.75):
            continue
        place = (
            _("{share} of the errors are one step of {dtype}.") if dtype else _("{share} of the errors are exactly 1.")
        )
        place = place.format(dtype=dtype, share=percent(explains))
        fix = _("Use the same rounding on both sides: CAST_RINT matches NumPy and PyTorch, and CAST_ROUND does not.")
        if dtype is None and clues.is_noise and explains == 1 and clues.comparison.mismatches <= 0.03 * clues.size:
            fix = _("Values near a tie may fall on either side. If the output is quantised, give --rule quantised.")
        return Claim(Strength.SIGNATURE, explains, join_sentences(place, _mode(failing, step)), fix)
    return None


def _is_local(clues: Clues) -> bool:
    """Rounding errors lie everywhere."""
    return any(hit.size < clues.pair.layout.shape[axis] / 4 for axis, hit in clues.confined.items())


def _mode(failing: Sample, step: Array) -> str:
    if failing.at.size < 6:
        return _("They are too few to tell the rounding mode.")
    larger = np.maximum(np.abs(failing.actual), np.abs(failing.golden))
    outward, upward = np.mean(np.abs(failing.actual) == larger), np.mean(failing.actual > failing.golden)
    is_odd = np.mean(larger / step % 2 == 1) > 0.98  # where rounding to even took the smaller
    if outward > 0.98 and is_odd:
        return _("The actual rounds ties away from zero (CAST_ROUND), and the golden to even.")
    if outward < 0.02 and is_odd:
        return _("The golden rounds ties away from zero, and the actual to even (CAST_RINT).")
    if outward < 0.02:
        return _("The actual is always nearer zero, as truncation (CAST_TRUNC) leaves it.")
    if outward > 0.98:
        return _("The golden is always nearer zero, as truncation by astype leaves it.")
    if not 0.02 < upward < 0.98:
        return _("They all go one way, as with CAST_FLOOR or CAST_CEIL.")
    return _("They go both ways, as with a fused multiply-add or another order of operations.")


def _grids(clues: Clues) -> Iterator[DType | None]:
    """The formats whose values both sides hold, since results are often saved widened. None stands for integers."""
    values = np.concatenate([clues.spread.actual, clues.spread.golden])
    values = values[np.isfinite(values)]
    for dtype in (None,) if clues.dtype.is_integral else (clues.dtype, FLOAT32, FLOAT16, BFLOAT16, None):
        if dtype is clues.dtype or not np.any(values / _step(dtype, np.abs(values)) % 1):
            yield dtype


def _step(dtype: DType | None, sizes: Array) -> Array:
    if dtype is None:
        return np.ones_like(sizes)
    return np.asarray(
        np.maximum(np.ldexp(np.sign(sizes), np.frexp(sizes)[1] - 1 - dtype.mantissa_bits), dtype.smallest)
    )
