"""A config's outputs, from the emulator or a device, and their verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from ascend_gui.config.model import TensorSpec
from ascend_gui.config.workspace import BACKENDS, Workspace
from ascend_gui.diff.comparison import Comparison
from ascend_gui.diff.rules import Rule
from ascend_gui.diff.scan import compare
from ascend_gui.emulator.trace import Record
from ascend_gui.errors import UserError
from ascend_gui.files import stamp, stamp_if_any
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, stage
from ascend_gui.tensors.loading import open_laid_out
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.check import Checked
from ascend_gui.workflows.compare import explained
from ascend_gui.workflows.user_files import Stamps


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
    made_from: Stamps = field(default_factory=dict)  # the inputs, the kernel and what that imported or opened

    @property
    def changed_files(self) -> list[Path]:
        """Those that the run read and that have changed since. With any, its verdict no longer holds."""
        return [file for file, then in self.made_from.items() if stamp_if_any(file) != then]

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
        outputs.append((yield from stage(_judged(result, output, rule), done / count, (done + 1) / count)))
    return replace(result, outputs=outputs)


def _judged(result: Result, output: Output, rule: Rule) -> Job[Output]:
    if not output.spec.data_file:
        return output
    comparison = yield from stage(compare(output.tensor, result.checked.workspace.open(output.spec), rule), 0, 0.9)
    return replace(output, comparison=(yield from stage(explained_output(result, output, comparison), 0.9, 1)))


def explained_output(result: Result, output: Output, comparison: Comparison) -> Job[Comparison]:
    """With the help of the config and the trace, which only a failure needs."""
    if not comparison.mismatches:
        return (yield from explained(comparison))
    from ascend_gui.workflows.hints import hints_for

    return (yield from explained(comparison, hints_for(result, output)))


class DeviceFile(NamedTuple):
    backend: str
    path: Path
    written_ns: int


def device_files(workspace: Workspace, specs: Sequence[TensorSpec]) -> list[DeviceFile]:
    """The results that any backend has left for these outputs, the newest first."""
    found = []
    for backend, spec in product(BACKENDS, specs):
        path = workspace.device_output(spec, backend)
        if path and (written := stamp_if_any(path)):
            found.append(DeviceFile(backend, path, written.modified_ns))
    return sorted(found, key=lambda file: -file.written_ns)


def device_result(checked: Checked, backend: str | None = None) -> Result:
    workspace, config = checked.workspace, checked.config
    checked.refuse([error for error in checked.errors if error.path[:1] in ((), ("outputs",)) and not error.about_data])
    files = device_files(workspace, config.outputs)
    backend = backend or (files[0].backend if files else "|".join(BACKENDS))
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
    written = min((file.written_ns for file in files if file.backend == backend), default=0)
    return Result(checked, device_source(backend, written), outputs, staleness(workspace, written))


def device_source(backend: str, written_ns: int) -> str:
    time = datetime.fromtimestamp(written_ns / 1e9).isoformat(" ", "seconds")
    return _("{backend} result of {time}").format(backend=backend, time=time)


def staleness(workspace: Workspace, written_ns: int) -> list[str]:
    inputs = [workspace.data_path(spec) for spec in workspace.config.inputs if spec.data_file]
    message = _("This result is older than its input {file}; run the kernel again.")
    return [message.format(file=file) for file in inputs if file.is_file() and stamp(file).modified_ns > written_ns]
