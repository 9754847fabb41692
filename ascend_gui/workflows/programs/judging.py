"""Comparing a program's outputs with their goldens."""

from dataclasses import replace

from ascend_gui.diff.diagnosis import diagnose
from ascend_gui.diff.diagnosis.findings import Hints
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.jobs import Job, subjob
from ascend_gui.workflows.programs.results import ProgramOutput, ProgramResult
from ascend_gui.workflows.run.hints import with_trace


def judge_program(result: ProgramResult, rule: Rule) -> Job[ProgramResult]:
    outputs, count = [], len(result.outputs)
    for done, output in enumerate(result.outputs):
        outputs.append((yield from subjob(_judged(result, output, rule), done / count, (done + 1) / count)))
    return replace(result, outputs=outputs)


def _judged(result: ProgramResult, output: ProgramOutput, rule: Rule) -> Job[ProgramOutput]:
    if not output.golden or not output.golden.size:
        return output
    comparison, hints = (yield from subjob(compare(output.tensor, output.golden, rule), 0, 0.9)), Hints()
    if comparison.mismatches and result.trace:
        hints = with_trace(hints, result.trace, result.hazards, output.name, output.tensor)
    return replace(output, comparison=(yield from subjob(diagnose(comparison, hints), 0.9, 1)))
