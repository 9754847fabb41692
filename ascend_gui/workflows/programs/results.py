"""What a program wrote and printed, and the verdict on that."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.emulator.machine.hazards.findings import Hazard, errors_among
from ascend_gui.emulator.machine.trace import Trace
from ascend_gui.i18n import _
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.configs.user_files import Stamps, changed_files

if TYPE_CHECKING:  # a run of a config need not load these
    from ascend_gui.cpp.programs.folder import ProgramFolder
    from ascend_gui.cpp.project.tiling import Tiling
    from ascend_gui.workflows.programs.work_copy import WorkCopy


@dataclass(frozen=True)
class ProgramOutput:
    name: str  # of its file without the suffix, and of its memory in the trace
    file: Path
    tensor: Tensor
    golden: Tensor | None = None
    comparison: Diagnosis | None = None


@dataclass(frozen=True)
class ProgramResult:
    program: "ProgramFolder"
    copy: "WorkCopy"
    chip: str
    outputs: list[ProgramOutput]
    status: int
    launches: int
    failures: Sequence[str]  # each fails the run, whatever the comparisons say
    doubts: Sequence[str]  # each keeps the run from passing
    success: str  # the line in which the program's own check passed, if that check was seen to be able to fail
    notes: Sequence[str]
    printed_success: bool  # whether or not it can be believed
    trace: Trace | None = None
    made_from: Stamps = field(default_factory=dict)
    hazards: Sequence[Hazard] = ()
    cores: int | None = None  # the blocks of the last launch
    tiling: "Tiling | None" = None  # of the last aclnn call
    projects: Sequence[Path] = ()  # of the aclnn calls

    @property
    def changed_files(self) -> list[Path]:
        return changed_files(self.made_from)

    @property
    def passed(self) -> bool | None:
        verdicts = [output.comparison.passed for output in self.outputs if output.comparison]
        if self.failures or errors_among(self.hazards) or not all(verdicts):
            return False
        return True if (verdicts or self.success) and not self.doubts else None

    @property
    def headline(self) -> str:
        return {True: _("Pass"), False: _("Fail"), None: _("Not checked")}[self.passed]

    @property
    def source(self) -> str:
        text = _("your program {name} with the project {projects}") if self.projects else _("your program {name}")
        return text.format(name=self.program.folder.name, projects=", ".join(each.name for each in self.projects))

    @property
    def maker(self) -> str:
        return _("{source} on {chip}").format(source=self.source, chip=self.chip)

    def source_of(self, output: ProgramOutput) -> str:
        return f"{output.name}: {self.maker}"

    @property
    def remarks(self) -> list[str]:
        """What the verdict rests on, beside the comparisons."""
        if self.failures or self.doubts:
            return [*self.failures, *self.doubts]
        if self.success:
            return [_("The program's own check passed: “{line}”").format(line=self.success)]
        if any(output.comparison for output in self.outputs):
            return []
        return [_("No output has a golden, and the program printed no verdict. So nothing was compared.")]

    def as_json(self) -> dict[str, Any]:
        return {
            "config": str(self.program.folder),
            "passed": self.passed,
            "error": None,
            "source": self.source,
            "chip": self.chip,
            "cores": self.cores,
            "tiling": self.tiling and self.tiling.as_json(),
            "status": self.status,
            "launches": self.launches,
            "printed_success": self.printed_success,
            "remarks": self.remarks,
            "work_folder": str(self.copy.folder),
            "notes": self.notes,
            "hazards": [hazard.as_json() for hazard in self.hazards],
            "outputs": [
                {
                    "name": output.name,
                    "dtype": output.tensor.dtype.name,
                    "shape": output.tensor.shape,
                    "file": str(output.file),
                    "comparison": output.comparison and output.comparison.as_json(),
                }
                for output in self.outputs
            ],
        }
