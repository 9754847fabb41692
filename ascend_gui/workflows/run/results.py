"""A config's outputs, from the emulator or a device, and their verdicts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascend_gui.config.model import TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.emulator.machine.hazards.findings import Hazard, errors_among
from ascend_gui.emulator.machine.trace import Trace
from ascend_gui.i18n import _
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.user_files import Stamps, changed_files
from ascend_gui.workflows.references.goldens import Golden

if TYPE_CHECKING:
    from ascend_gui.cpp.project.tiling import Tiling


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
    hazards: Sequence[Hazard] = ()  # errors first
    goldens: dict[JsonPath, Golden] = field(default_factory=dict)  # from the reference, in place of any file
    cores: int | None = None  # the blocks of the launch
    tiling: "Tiling | None" = None  # of an operator project

    @property
    def changed_files(self) -> list[Path]:
        """The files that the run read and that have changed since. If there are any, the verdict is out of date."""
        return changed_files(self.made_from)

    @property
    def passed(self) -> bool | None:
        return False if errors_among(self.hazards) else self.values_match

    @property
    def values_match(self) -> bool | None:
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
            "cores": self.cores,
            "tiling": self.tiling and self.tiling.as_json(),
            "notes": self.notes,
            "hazards": [hazard.as_json() for hazard in self.hazards],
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
    hazards: Sequence[Hazard] = ()  # found before the fault, of which they may be the cause
    passed = False

    def as_json(self) -> dict[str, Any]:
        known = {"config": str(self.config), "passed": self.passed, "error": self.error, "source": self.source}
        hazards = [hazard.as_json() for hazard in self.hazards]
        return known | {"chip": None, "cores": None, "tiling": None, "notes": [], "hazards": hazards, "outputs": []}


def all_passed(verdicts: Iterable[bool | None]) -> bool | None:
    """Whether every verdict is a pass, or None if nothing was compared."""
    given = [verdict for verdict in verdicts if verdict is not None]
    return all(given) if given else None
