from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.jobs import run_job
from ascend_gui.tensors.arrays import from_array


def judge(actual, golden, *rule, dtype=None, **numbers):
    return run_job(compare(from_array(actual, dtype), from_array(golden, dtype), Rule(*rule, **numbers)))
