"""The errors are small, lean no way and follow nothing: some step works with fewer bits than the output has."""

import math

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength
from ascend_gui.diff.diagnosis.sampling import percentile
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BFLOAT16, FLOAT16, FLOAT32


def detect(clues: Clues) -> Claim | None:
    sample = clues.spread.finite()
    sample = sample.where(sample.golden != 0)
    if clues.dtype.is_integral or sample.at.size < 16 or not np.isfinite(clues.failing.error).all():
        return None
    errors = clues.relative(sample)
    ceiling = percentile(errors, 99)
    is_even = percentile(errors, 75) > ceiling / 30 and percentile(clues.relative(clues.failing), 98) < 4 * ceiling
    if not is_even or not 0 < ceiling <= max(2**-7, 4 * clues.epsilon):
        return None
    for dtype in (BFLOAT16, FLOAT16, FLOAT32):
        is_narrower = dtype.mantissa_bits < clues.dtype.mantissa_bits and ceiling > 2.0 ** -(dtype.mantissa_bits + 4)
        if is_narrower and np.array_equal(dtype.decode(dtype.encode(sample.actual)), sample.actual):
            summary = _("The actual is stored as {own}, but its values have only the bits of {dtype}.")
            fix = _("Look for a last step or a Cast in {dtype}.")
            if clues.is_noise and dtype.bits < clues.dtype.bits and ceiling < 2.0 ** (1 - dtype.mantissa_bits):
                fix = _("If the result is {dtype} and was saved wider, give --judge-as {dtype}. Else look for a Cast.")
            return Claim(Strength.VALUES, 1, summary.format(own=clues.dtype, dtype=dtype), fix.format(dtype=dtype))
    if not clues.is_noise or clues.confined:
        return None
    summary = _("The errors are small, even and go both ways: the two sides agree to about {bits} bits of {own}.")
    fix = _("Look for a half intermediate or accumulator, Reciprocal, Rsqrt, or the cube's reduced-precision mode.")
    title = ""
    if ceiling <= (16 if clues.dtype.bits >= 32 else 1) * clues.epsilon and clues.pair.rule.name != "default":
        title, fix = _("Only rounding differs"), _("Any other order of operations leaves this. Try the default rule.")
    bits = int(-math.log2(ceiling))
    return Claim(Strength.STATISTICS, 1, summary.format(bits=bits, own=clues.dtype.mantissa_bits + 1), fix, title=title)
