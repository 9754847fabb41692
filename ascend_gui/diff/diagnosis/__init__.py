"""Why an output is wrong."""

import numpy as np

from ascend_gui.diff.comparison import Comparison
from ascend_gui.diff.diagnosis.findings import Diagnosis, Finding, Hints, Theory
from ascend_gui.i18n import _
from ascend_gui.jobs import Job

__all__ = ["Diagnosis", "Finding", "Hints", "Theory", "diagnose"]
_NO_HINTS = Hints()


def diagnose(comparison: Comparison, hints: Hints = _NO_HINTS) -> Job[Diagnosis]:
    yield 0
    actual = comparison.pair.actual
    if not comparison.mismatches or actual.size > 1 << 20 or actual.values().any():
        return Diagnosis()
    summary = _("Every element is zero: the kernel seems to have written nothing.")
    fix = _("Print the tiling data, clean the build, and prefill the output with a sentinel.")
    return Diagnosis([Finding("nothing-written", 1, summary, fix, lambda index: np.ones(index.shape, bool))])
