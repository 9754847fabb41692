"""Comparing the outputs of a result with their goldens."""

from dataclasses import replace

from ascend_gui.diff.diagnosis import diagnose
from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.jobs import Job, subjob
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.saved_goldens import golden_notes
from ascend_gui.workflows.run.hints import hints_for
from ascend_gui.workflows.run.results import Output, Result


def usual_rule(checked: CheckedConfig) -> str:
    return "exact" if checked.operator and checked.operator.exact else "default"


def judge(result: Result, rule: Rule) -> Job[Result]:
    """Compare each output that has a golden."""
    outputs, count = [], len(result.outputs)
    for done, output in enumerate(result.outputs):
        outputs.append((yield from subjob(_judged(result, output, rule), done / count, (done + 1) / count)))
    from_files = (output for output in outputs if output.spec.path not in result.goldens)
    origins = [note for output in from_files for note in golden_notes(result.checked, output.spec)]
    return replace(result, outputs=outputs, notes=[*origins, *result.notes])


def _judged(result: Result, output: Output, rule: Rule) -> Job[Output]:
    spec, checked = output.spec, result.checked
    if computed := result.goldens.get(spec.path):
        golden, rule = computed.under(rule, output.tensor.dtype), computed.informing(rule)
    elif spec.data_file:
        checked.refuse([error for error in checked.errors if error.path == (*spec.path, "data_file")])
        golden = checked.workspace.open(spec)
    else:
        return output
    if not output.tensor.size and any(
        (each.spec.data_file or computed) and each.tensor.size for each in result.outputs
    ):
        return output  # an empty output is valid, and the others give the verdict
    comparison = yield from subjob(compare(output.tensor, golden, rule), 0, 0.9)
    return replace(output, comparison=(yield from subjob(explained_output(result, output, comparison), 0.9, 1)))


def explained_output(result: Result, output: Output, comparison: Comparison) -> Job[Diagnosis]:
    """Add the likely causes to a comparison. For a failure, the config and the trace give hints."""
    if not comparison.mismatches:
        return (yield from diagnose(comparison))
    return (yield from diagnose(comparison, hints_for(result, output)))
