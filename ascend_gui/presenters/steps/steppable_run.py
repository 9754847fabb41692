"""A run as the Steps tab needs it: complete, or up to its fault."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.presenters.source_lines import first_error
from ascend_gui.presenters.steps.buffers import Buffers
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.user_files import Stamps, changed_files
from ascend_gui.workflows.run.results import Result
from ascend_gui.workflows.run.stop import Stop

_OPENING_STEPS = 64


@dataclass(frozen=True, eq=False)
class SteppableRun:
    checked: CheckedConfig
    trace: list[Record]  # never empty
    fault: str
    made_from: Stamps  # the files that the run read

    @classmethod
    def of(cls, checked: CheckedConfig | None, result: Result | None, stop: Stop | None) -> "SteppableRun | None":
        if result and result.trace:
            return cls(result.checked, result.trace, "", result.made_from)
        if checked and stop and stop.trace:
            return cls(checked, stop.trace, first_error(stop.message), stop.made_from)
        return None

    @cached_property
    def buffers(self) -> Buffers:
        return Buffers(self.trace)

    @cached_property
    def _steps_by_line(self) -> dict[SourceLine, list[int]]:
        found = defaultdict(list)
        for step, record in enumerate(self.trace):
            found[record.source].append(step)
        return dict(found)

    def next_step_of(self, line: SourceLine, after: int) -> int | None:
        """The line's next instruction after a step, or else its first. None if the line has none."""
        steps = self._steps_by_line.get(line)
        return steps[bisect_right(steps, after) % len(steps)] if steps else None

    @property
    def opening_step(self) -> int:
        """The step to show first: the last before a fault, or else the first that computes."""
        if self.fault:
            return len(self.trace) - 1
        records = enumerate(self.trace[:_OPENING_STEPS])
        return next((step for step, record in records if record.writes and not record.has(Trait.MOVES)), 0)

    @property
    def is_kernel_unchanged(self) -> bool:
        return not (self.checked.kernel and changed_files(self.made_from))
