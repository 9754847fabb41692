"""A config's outputs, from the emulator or a device, and their verdicts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ascend_gui.config.model import TensorSpec
from ascend_gui.diff.diagnosis import diagnose
from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.emulator.machine.trace import Trace
from ascend_gui.files import stamp_if_any
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, subjob
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.saved_goldens import golden_notes
from ascend_gui.workflows.configs.user_files import Stamps


@dataclass(frozen=True)
class Output:
    spec: TensorSpec
    tensor: Tensor
    file: Path | None = None
    comparison: Diagnosis | None = None


@dataclass(frozen=True)
class Result:
    checked: CheckedConfig
    source: str  # what made the outputs, in words
    outputs: list[Output]
    notes: Sequence[str]
    chip: str | None = None
    trace: Trace | None = None
    made_from: Stamps = field(default_factory=dict)  # the inputs, the kernel and what that imported or opened

    @property
    def changed_files(self) -> list[Path]:
        """Those that the run read and that have changed since. With any, its verdict no longer holds."""
        return [file for file, then in self.made_from.items() if stamp_if_any(file) != then]

    @property
    def passed(self) -> bool | None:
        return all_passed(output.comparison.passed for output in self.outputs if output.comparison is not None)

    @property
    def maker(self) -> str:
        return _("{source} on {chip}").format(source=self.source, chip=self.chip) if self.chip else self.source

    def source_of(self, output: Output) -> str:
        return f"{output.spec.name}: {self.maker}"

    def as_json(self) -> dict[str, Any]:
        return {
            "config": str(self.checked.document.path),
            "passed": self.passed,
            "error": None,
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


@dataclass(frozen=True)
class Failure:
    """Stands in for a result that could not be made or judged."""

    config: Path
    error: str
    source: str | None = None
    passed = False

    def as_json(self) -> dict[str, Any]:
        known = {"config": str(self.config), "passed": self.passed, "error": self.error, "source": self.source}
        return known | {"chip": None, "notes": [], "outputs": []}


def all_passed(verdicts: Iterable[bool | None]) -> bool | None:
    """None when nothing was compared."""
    given = [verdict for verdict in verdicts if verdict is not None]
    return all(given) if given else None


def usual_rule(checked: CheckedConfig) -> str:
    return "exact" if checked.operator and checked.operator.exact else "default"


def judge(result: Result, rule: Rule) -> Job[Result]:
    """Compare each output that names a golden."""
    outputs, count = [], len(result.outputs)
    for done, output in enumerate(result.outputs):
        outputs.append((yield from subjob(_judged(result, output, rule), done / count, (done + 1) / count)))
    origins = [note for output in outputs for note in golden_notes(result.checked, output.spec)]
    return replace(result, outputs=outputs, notes=[*origins, *result.notes])


def _judged(result: Result, output: Output, rule: Rule) -> Job[Output]:
    if not output.spec.data_file:
        return output
    result.checked.refuse([error for error in result.checked.errors if error.path == (*output.spec.path, "data_file")])
    golden = result.checked.workspace.open(output.spec)
    if not output.tensor.size and any(each.spec.data_file and each.tensor.size for each in result.outputs):
        return output  # an empty output is valid, and the others give the verdict
    comparison = yield from subjob(compare(output.tensor, golden, rule), 0, 0.9)
    return replace(output, comparison=(yield from subjob(explained_output(result, output, comparison), 0.9, 1)))


def explained_output(result: Result, output: Output, comparison: Comparison) -> Job[Diagnosis]:
    """With the help of the config and the trace, which only a failure needs."""
    if not comparison.mismatches:
        return (yield from diagnose(comparison))
    from ascend_gui.workflows.run.hints import hints_for

    return (yield from diagnose(comparison, hints_for(result, output)))
