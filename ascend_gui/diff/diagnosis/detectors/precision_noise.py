"""Nearly everything is slightly off: some step works with fewer bits than the output has."""

import math

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL, Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.diff.diagnosis.sampling import Sample, percentile
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import Array


def detect(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    sample, failing = evidence.spread.finite(), evidence.failing
    if evidence.dtype.is_integral or sample.at.size < 4:
        return None

    def relative(sample: Sample) -> Array:
        return np.asarray(sample.error / np.maximum(np.abs(sample.golden), evidence.typical))

    errors = relative(sample)[sample.golden != 0]
    if not errors.size:
        return None
    ceiling = percentile(errors, 99)
    explains = float(np.mean(relative(failing) <= 3 * ceiling))
    is_even = percentile(errors, 75) > ceiling / 30
    if not 0 < ceiling <= max(2**-6, min(4 * evidence.epsilon, 2**-4)) or not is_even or explains < NEARLY_ALL:
        return None
    summary = _("Nearly all elements are slightly off, evenly: they agree to about {bits} bits of {own}.").format(
        bits=int(-math.log2(ceiling)), own=evidence.dtype.mantissa_bits + 1
    )
    fix = _(
        "Look for Reciprocal, Rsqrt, a half intermediate or the cube's reduced-precision mode; use Div and Sqrt, and "
        "compute in float32. If the loss is meant, give the tolerance of the narrower type."
    )
    bits = _used_bits(sample.actual)
    if bits > 11 or _used_bits(sample.golden) <= bits:
        return Claim(Strength.RIVAL, explains, summary, fix)
    content = _("The actual uses only {bits} bits of its significand; float16 has 11 and bfloat16 8.").format(bits=bits)
    return Claim(Strength.VALUES, explains, join_sentences(summary, content), fix)


def _used_bits(values: Array) -> int:
    significands = np.ldexp(np.abs(np.frexp(values)[0]), 53).astype(np.int64)
    used = int(np.bitwise_or.reduce(significands))
    return 54 - (used & -used).bit_length()
