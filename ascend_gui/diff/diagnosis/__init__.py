"""Why an output is wrong."""

from ascend_gui.diff.diagnosis.findings import Diagnosis, Hints
from ascend_gui.diff.diagnosis.weak_evidence import beyond_rounding, weak_evidence
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.jobs import Job, subjob

_NO_HINTS = Hints()


def diagnose(comparison: Comparison, hints: Hints = _NO_HINTS) -> Job[Diagnosis]:
    """Adds causes and notes. A pass is diagnosed too, since an allowed share may hide a bug."""
    warnings = yield from subjob(weak_evidence(comparison.pair), 0, 0.1)
    if not comparison.mismatches:
        return Diagnosis.of(comparison, notes=comparison.notes + warnings + beyond_rounding(comparison))
    from ascend_gui.diff.diagnosis.ranking import explain  # slow to import, and a pass does not need it

    found = yield from subjob(explain(comparison, hints), 0.1, 1)
    return Diagnosis.of(found, notes=found.notes + warnings)
