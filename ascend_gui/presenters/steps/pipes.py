"""Lays out a core's instructions by pipe, each as early as its waits allow. Columns show order, not time."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from ascend_gui.emulator.kernel.events import PipeID
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.trace import Record, Trace
from ascend_gui.i18n import N_
from ascend_gui.jobs import Job

LANES = {  # from top to bottom, in the order in which data passes through them
    Pipe.MTE2: N_("MTE2 copy in"),
    Pipe.MTE1: N_("MTE1 load"),
    Pipe.M: N_("M cube"),
    Pipe.FIX: N_("FIX copy out"),
    Pipe.V: N_("V compute"),
    Pipe.MTE3: N_("MTE3 copy out"),
    Pipe.S: N_("S scalar"),
}
_FULL_BARRIERS = "SyncAll", "IBSet", "IBWait", "Destroy"
_STEPS_PER_PAUSE = 1024


class Wait(NamedTuple):
    earlier: int  # the step that must finish first
    call: int  # the step of the queue or flag call that waits


class Slot(NamedTuple):
    step: int
    pipe: Pipe
    column: int
    waits: tuple[Wait, ...]


class _Ready(NamedTuple):
    """The first column in which a pipe can start, and the instruction that holds it up until then."""

    column: int = 0
    step: int = -1


@dataclass
class Schedule:
    """The instructions of one core. `slots` has them in the order of the run, and `lanes` by pipe."""

    slots: list[Slot] = field(default_factory=list)
    barriers: list[int] = field(default_factory=list)  # the columns before which all pipes finish
    lanes: dict[Pipe, list[Slot]] = field(default_factory=dict)
    _ready: dict[Pipe, _Ready] = field(default_factory=lambda: defaultdict(_Ready))
    _waits: dict[Pipe, list[Wait]] = field(default_factory=lambda: defaultdict(list))

    def slot_from(self, step: int) -> Slot:
        """The slot of a step, or else the next one, or else the last."""
        return self.slots[min(bisect_left(self.slots, step, key=lambda slot: slot.step), len(self.slots) - 1)]

    @property
    def columns(self) -> int:
        return max((lane[-1].column + 1 for lane in self.lanes.values()), default=0)

    def between(self, first: int, stop: int) -> list[Slot]:
        column = attrgetter("column")
        parts = (
            lane[bisect_left(lane, first, key=column) : bisect_left(lane, stop, key=column)]
            for lane in self.lanes.values()
        )
        return [slot for part in parts for slot in part]

    def add(self, step: int, pipe: Pipe) -> None:
        """The scalar unit issues every instruction, and the compiler makes it wait for the data that it reads."""
        column = self.columns if pipe is Pipe.S else max(self._ready[pipe].column, self._ready[Pipe.S].column)
        self.slots.append(slot := Slot(step, pipe, column, tuple(self._waits.pop(pipe, ()))))
        self.lanes.setdefault(pipe, []).append(slot)
        self._ready[pipe] = _Ready(column + 1, step)

    def signal(self, pipe: Pipe) -> _Ready:
        return self._ready[pipe]

    def wait(self, pipe: Pipe, signal: _Ready, step: int) -> None:
        if signal.step >= 0:
            self._ready[pipe] = max(self._ready[pipe], signal)
            self._waits[pipe].append(Wait(signal.step, step))

    def finish_all(self) -> None:
        last = max(self._ready.values(), default=_Ready())
        self._ready.update(dict.fromkeys(Pipe, last))
        if last.column and last.column not in self.barriers[-1:]:
            self.barriers.append(last.column)


def schedules(trace: Trace) -> Job[dict[int, Schedule]]:
    """By core."""
    setters = bytearray(len(trace) + 1)  # by step: a bit for each pipe whose flag is set there and awaited later
    for set_step, source, _wait_step, _target in trace.waits():
        setters[set_step] |= 1 << source
    waits, signals = trace.waits(), {}
    wait = next(waits, None)
    found: dict[int, Schedule] = defaultdict(Schedule)
    for step, record in enumerate(trace):
        schedule = found[record.core]
        for source in _pipes_in(setters[step]):
            signals[step, source] = schedule.signal(source)
        while wait and wait[2] <= step:
            set_step, source, _wait_step, target = wait
            schedule.wait(target, signals.pop((set_step, source), _Ready()), step)
            wait = next(waits, None)
        if (record.reads or record.writes) and (pipe := record.pipe):
            schedule.add(step, pipe)
        elif _is_full_barrier(record):
            schedule.finish_all()
        if not step % _STEPS_PER_PAUSE:
            yield step / len(trace)
    return dict(found)


@cache
def _pipes_in(bits: int) -> list[Pipe]:
    return [pipe for pipe in Pipe if bits >> pipe & 1]


def _is_full_barrier(record: Record) -> bool:
    return record.has(Trait.SYNC) and (
        record.name in _FULL_BARRIERS or any(each is PipeID["PIPE_ALL"] for each in record.arguments)
    )
