"""Comparing two tensors, and explaining their mismatches."""

from ascend_gui.diff.diagnosis import diagnose
from ascend_gui.diff.diagnosis.findings import Diagnosis, Hints
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.jobs import Job, subjob
from ascend_gui.tensors.tensor import Tensor


def compare_and_explain(actual: Tensor, golden: Tensor, rule: Rule, hints: Hints | None = None) -> Job[Diagnosis]:
    comparison = yield from subjob(compare(actual, golden, rule), 0, 0.9)
    return (yield from subjob(diagnose(comparison, hints or Hints()), 0.9, 1))
