"""A config's outputs, from the emulator or a device, and their verdicts."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from ascend_gui.config.model import TensorSpec
from ascend_gui.config.workspace import BACKENDS, Workspace
from ascend_gui.diff.comparison import Comparison
from ascend_gui.diff.rules import Rule
from ascend_gui.diff.scan import compare
from ascend_gui.emulator.trace import Record
from ascend_gui.errors import UserError
from ascend_gui.files import stamp
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, stage
from ascend_gui.tensors.loading import open_laid_out
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.check import Checked
from ascend_gui.workflows.compare import explained


@dataclass(frozen=True)
class Output:
    spec: TensorSpec
    tensor: Tensor
    file: Path | None = None
    comparison: Comparison | None = None


@dataclass(frozen=True)
class Result:
    checked: Checked
    source: str  # what made the outputs, in words
    outputs: list[Output]
    notes: list[str]
    chip: str | None = None
    trace: list[Record] | None = None

    @property
    def maker(self) -> str:
        return _("{source} on {chip}").format(source=self.source, chip=self.chip) if self.chip else self.source

    def source_of(self, output: Output) -> str:
        return f"{output.spec.name}: {self.maker}"

    def as_json(self) -> dict[str, Any]:
        return {
            "config": str(self.checked.document.path),
            "source": self.source,
            "chip": self.chip,
            "notes": self.notes,
            "outputs": [
                {
                    "name": output.spec.name,
                    "file": output.file and str(output.file),
                    "comparison": output.comparison and output.comparison.as_json(),
                }
                for output in self.outputs
            ],
        }


def all_passed(results: list[Result]) -> bool | None:
    """None when nothing was compared."""
    verdicts = [output.comparison.passed for result in results for output in result.outputs if output.comparison]
    return all(verdicts) if verdicts else None


def usual_rule(checked: Checked) -> str:
    return "exact" if checked.operator and checked.operator.exact else "default"


def judge(result: Result, rule: Rule) -> Job[Result]:
    """Compare each output that names a golden."""
    outputs, count = [], len(result.outputs)
    for done, output in enumerate(result.outputs):
        if output.spec.data_file:
            job = compare(output.tensor, result.checked.workspace.open(output.spec), rule)
            comparison = yield from stage(job, done / count, (done + 1) / count)
            job = explained_output(result, output, comparison)
            output = replace(output, comparison=(yield from stage(job, (done + 1) / count, (done + 1) / count)))
        outputs.append(output)
    return replace(result, outputs=outputs)


def explained_output(result: Result, output: Output, comparison: Comparison) -> Job[Comparison]:
    """With the help of the config and the trace, which only a failure needs."""
    if not comparison.mismatches:
        return (yield from explained(comparison))
    from ascend_gui.workflows.hints import hints_for

    return (yield from explained(comparison, hints_for(result, output)))


def device_files(checked: Checked) -> dict[str, list[Path]]:
    """The result files of each backend that has any, the newest backend first."""
    found = {
        backend: files
        for backend in BACKENDS
        if (
            files := [
                file for spec in checked.config.outputs if (file := checked.workspace.device_output(spec, backend))
            ]
        )
    }
    return dict(sorted(found.items(), key=lambda item: -max(stamp(file).modified_ns for file in item[1])))


def device_result(checked: Checked, backend: str | None = None) -> Result:
    workspace, config = checked.workspace, checked.config
    checked.refuse([error for error in checked.errors if error.path[:1] in ((), ("outputs",)) and not error.about_data])
    backend = backend or next(iter(device_files(checked)), "|".join(BACKENDS))
    outputs = []
    for spec in config.outputs:
        if file := workspace.device_output(spec, backend):
            outputs.append(Output(spec, open_laid_out(file, spec.dtype, spec.shape, spec.layout), file))
        elif spec.data_file and not spec.is_absent:
            raise UserError(
                _("{folder} holds no result for {name}. Run the kernel first, or give --work-dir.").format(
                    folder=workspace.operator_dirs[0] / backend / "output", name=spec.name
                )
            )
    written = min((stamp(output.file).modified_ns for output in outputs if output.file), default=0)
    notes = staleness(workspace, written)
    return Result(checked, device_source(backend, written), outputs, notes)


def device_source(backend: str, written_ns: int) -> str:
    time = datetime.fromtimestamp(written_ns / 1e9).isoformat(" ", "seconds")
    return _("{backend} result of {time}").format(backend=backend, time=time)


def staleness(workspace: Workspace, written_ns: int) -> list[str]:
    inputs = [workspace.data_path(spec) for spec in workspace.config.inputs if spec.data_file]
    message = _("This result is older than its input {file}; run the kernel again.")
    return [message.format(file=file) for file in inputs if file.is_file() and stamp(file).modified_ns > written_ns]
