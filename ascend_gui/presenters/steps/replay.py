"""A trace holds no values, so stepping runs the config again and keeps the bytes of each instruction's operands."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ascend_gui.emulator.machine.core import MAX_STEPS, Observer
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.presenters.steps.operands import operands
from ascend_gui.tensors.dtypes import BLOCK_BYTES, Array
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.run.child_process import in_child_process
from ascend_gui.workflows.run.files import emulate

if TYPE_CHECKING:
    from ascend_gui.cpp.programs.folder import ProgramFolder
    from ascend_gui.workflows.programs.work_copy import WorkCopy

BUDGET = 64 << 20  # bytes that all snapshots may hold
_SNAPSHOT_BYTES = 250  # Python's overhead for each snapshot
_STEP_SECONDS = 2e-4  # more than the replay of a usual step takes
_REMEMBERED = 64  # recent contents that snapshots may share
_SAMPLED = 128  # bytes of a content that make its key


class Snapshot(NamedTuple):
    signature: int
    # Of each operand before the instruction, then of its destination after it.
    contents: tuple[bytes, ...]
    shadows: tuple[bytes, ...]  # empty where real values had reached every byte


@dataclass
class Snapshots:
    """The snapshots of consecutive steps, as many as fit the budget."""

    first: int = 0
    kept: list[Snapshot] = field(default_factory=list)

    def __contains__(self, step: int) -> bool:
        return 0 <= step - self.first < len(self.kept)

    def snapshot(self, step: int, record: Record) -> Snapshot:
        if (snapshot := self.kept[step - self.first]).signature != _signature(record):
            raise _other_path()
        return snapshot


def replay(checked: CheckedConfig, step: int, budget: int = BUDGET, *, stops_at: int = 0) -> Job[Snapshots]:
    """Snapshots of the steps around this one. A user's kernel runs in a child process, with its output dropped.

    `stops_at` is the number of steps of a run that did not reach its end.
    """
    work = partial(_record, partial(_emulate, checked), step, budget, stops_at)
    return in_child_process(work, str(checked.kernel), _drop) if checked.kernel else work()


def replay_program(program: "ProgramFolder", copy: "WorkCopy", step: int, *, stops_at: int = 0) -> Job[Snapshots]:
    from ascend_gui.workflows.programs.run import replay_folder

    work = partial(_record, partial(replay_folder, program, copy), step, BUDGET, stops_at)
    return in_child_process(work, program.folder.name, _drop)


def _drop(_printed: str) -> None:
    pass


def _emulate(checked: CheckedConfig, observer: Observer, timeout: float | None) -> Job[object]:
    return emulate(replace(checked, timeout=timeout), observer)


def _record(
    run: Callable[[Observer, float | None], Job[object]], step: int, budget: int, stops_at: int
) -> Job[Snapshots]:
    """A run that was cancelled may never end. So it gets a time limit, which grows until all its steps are seen."""
    seconds = 1 + stops_at * _STEP_SECONDS if stops_at else None
    while True:
        recorder, started = _Recorder(step, budget, stops_at or MAX_STEPS), time.monotonic()
        try:
            yield from run(recorder, seconds)
        except _Full:
            pass
        except UserError:
            seen = recorder.first + len(recorder.kept)
            if seconds and seen < stops_at and time.monotonic() - started > seconds:
                seconds *= 4
                continue
            if seen <= step:  # else the run ends at a fault, as it did before
                raise
        if step not in (snapshots := Snapshots(recorder.first, list(recorder.kept))):
            raise _other_path()
        return snapshots


def _other_path() -> UserError:
    return UserError(_("The kernel took another path when it was replayed."))


class _Full(BaseException):
    """Ends the run, past any `except Exception` in the kernel."""


class _Recorder:
    def __init__(self, wanted: int, budget: int, steps: int) -> None:
        self.wanted, self.room, self.steps = wanted, budget, steps
        self.first = 0  # the step of the oldest snapshot
        self.kept, self._costs = deque[Snapshot](), deque[int]()
        self._known: dict[bytes, bytes] = {}  # what one instruction writes the next ones read, so they share it
        self._views: list[tuple[Region, Array]] = []
        self._taken: list[tuple[bytes, bytes]] = []
        self._cost = 0

    def __call__(self, step: int, record: Record, done: bool) -> None:
        if not done:
            self._cost = _SNAPSHOT_BYTES
            self._views = [(operand.access.region, operand.blocks()) for operand in operands(record)]
            self._taken = [self._take(*view) for view in self._views]
            return
        if record.writes:
            self._taken.append(self._take(*self._views[-1]))
        contents, shadows = zip(*self._taken, strict=True) if self._taken else ((), ())
        self.kept.append(Snapshot(_signature(record), contents, shadows))
        self._costs.append(self._cost)
        self.room -= self._cost
        while self.room < 0 and self.first < step and self.wanted - self.first > step - self.wanted:  # keep it central
            self.kept.popleft()
            self.room += self._costs.popleft()
            self.first += 1
        if (self.room < 0 and step >= self.wanted) or step + 1 == self.steps:
            raise _Full

    def _take(self, region: Region, blocks: Array) -> tuple[bytes, bytes]:
        if not blocks.size:
            return b"", b""
        memory, start, stop = region.memory, blocks.item(0) * BLOCK_BYTES, (blocks.item(-1) + 1) * BLOCK_BYTES
        is_real = memory.is_written(start, stop) if region.dtype.bits >= 8 else memory.is_solid(stop)
        picked = None if stop - start == blocks.size * BLOCK_BYTES else blocks - blocks[0]
        content = self._keep(memory.data[start:stop], picked)
        return content, b"" if is_real else self._keep(memory.shadow[start:stop], picked)

    def _keep(self, data: Array, picked: Array | None) -> bytes:
        content = (data if picked is None else data.reshape(-1, BLOCK_BYTES)[picked]).tobytes()
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        sample = content[:: len(content) // _SAMPLED | 1]  # to hash all of it would take longer than to copy it
        if self._known.get(sample) != content:
            self._known[sample] = content
            self._cost += len(content)
        return self._known[sample]


def _signature(record: Record) -> int:
    """Identifies a step. It hashes only numbers, whose hashes are the same in every process."""
    places = [(region.address, pattern.extent()) for region, pattern in record.writes + record.reads]
    return hash((record.core, record.source[1], *places))
