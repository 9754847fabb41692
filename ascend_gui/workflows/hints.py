"""What a config and a trace tell the diagnosis."""

from dataclasses import replace

from ascend_gui.diff.diagnosis import Hints
from ascend_gui.workflows.results import Output, Result


def hints_for(result: Result, output: Output) -> Hints:
    workspace = result.checked.workspace
    specs = [spec for spec in result.checked.config.inputs if workspace.has_data(spec)]
    return Hints(tuple(replace(workspace.open(spec), label=spec.name) for spec in specs))
