"""Comparing and diagnosing in one call."""

from ascend_gui.diff.diagnosis import diagnose
from ascend_gui.diff.diagnosis.findings import Hints
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.jobs import run_job


def diagnosed(actual, golden, rule=None, hints=None):
    return run_job(diagnose(run_job(compare(actual, golden, rule or Rule())), hints or Hints()))
