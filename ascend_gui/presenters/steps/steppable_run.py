"""A run as the Steps tab needs it: complete, or up to its fault."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, MutableSequence, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from ascend_gui.emulator.machine.chips import CHIPS, Chip
from ascend_gui.emulator.machine.hazards.findings import Hazard, HazardKind, errors_among
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.emulator.machine.trace import Record, Trace
from ascend_gui.jobs import Job
from ascend_gui.operators.declaration import Operator
from ascend_gui.presenters.source_lines import first_error
from ascend_gui.presenters.steps.buffers import Buffers, step_list
from ascend_gui.presenters.steps.replay import Snapshots, replay, replay_program
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.user_files import Stamps, changed_files
from ascend_gui.workflows.programs.results import ProgramResult
from ascend_gui.workflows.run.results import Result
from ascend_gui.workflows.run.stop import Stop

_OPENING_STEPS = 64


@dataclass(frozen=True, eq=False)
class SteppableRun:
    chip: Chip
    trace: Trace  # never empty
    fault: str
    made_from: Stamps  # the files that the run read
    hazards: Sequence[Hazard]
    replay: Callable[[int], Job[Snapshots]]  # gives the values around a step
    checked: CheckedConfig | None = None  # None for a program

    @classmethod
    def of(cls, checked: CheckedConfig | None, outcome: Result | ProgramResult | Stop | None) -> "SteppableRun | None":
        if not outcome or not outcome.trace:
            return None
        fault, steps = (first_error(outcome.message), len(outcome.trace)) if isinstance(outcome, Stop) else ("", 0)
        checked = outcome.checked if isinstance(outcome, Result) else checked
        if checked and checked.chip:
            again = partial(replay, checked, stops_at=steps)
            return cls(checked.chip, outcome.trace, fault, outcome.made_from, outcome.hazards, again, checked)
        if isinstance(outcome, Result) or not outcome.program or not outcome.copy:
            return None
        again = partial(replay_program, outcome.program, outcome.copy, stops_at=steps)
        return cls(outcome.program.chip or CHIPS[0], outcome.trace, fault, outcome.made_from, outcome.hazards, again)

    @property
    def operator(self) -> Operator | None:
        """The built-in operator that ran. None for the user's own code."""
        return self.checked.operator if self.checked else None

    @cached_property
    def buffers(self) -> Buffers:
        return Buffers(self.trace)

    @cached_property
    def _steps_by_line(self) -> dict[SourceLine, Sequence[int]]:
        found = defaultdict[SourceLine, MutableSequence[int]](step_list)
        for step, record in enumerate(self.trace):
            found[record.source].append(step)
        return dict(found)

    def next_step_of(self, line: SourceLine, after: int) -> int | None:
        """The line's next instruction after a step, or else its first. None if the line has none."""
        steps = self._steps_by_line.get(line)
        return steps[bisect_right(steps, after) % len(steps)] if steps else None

    def rival_of(self, step: int) -> Record | None:
        """The instruction that races with this step, if there is one."""
        races = (hazard for hazard in self.hazards if hazard.kind in (HazardKind.RACE, HazardKind.CORE_RACE))
        pairs = ({place.step for place in hazard.places} for hazard in races)
        others = (other for pair in pairs if step in pair for other in pair - {step} if other < len(self.trace))
        return next((self.trace[other] for other in others), None)

    @property
    def opening_step(self) -> int:
        """The step to show first: the last before a fault, else a hazard, else the first that computes."""
        if self.fault:
            return len(self.trace) - 1
        steps = (place.step for hazard in errors_among(self.hazards) for place in reversed(hazard.places))
        if (step := next((step for step in steps if step < len(self.trace)), None)) is not None:
            return step
        records = enumerate(self.trace[:_OPENING_STEPS])
        return next((step for step, record in records if record.writes and not record.has(Trait.MOVES)), 0)

    @property
    def is_kernel_unchanged(self) -> bool:
        return bool(self.operator) or not changed_files(self.made_from)
