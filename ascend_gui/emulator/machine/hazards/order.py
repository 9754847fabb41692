"""What happens before what. Each pipe has a vector clock, whose times are steps of the run.

Pipes, and the instructions of one pipe, overlap in time. Only a wait tells a pipe that other work has finished.
"""

from heapq import heappop, heappush
from typing import TypeAlias

import numpy as np

from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.trace import Trace
from ascend_gui.tensors.dtypes import Array

Clock: TypeAlias = list[int]  # by Pipe: all its instructions before this step have finished
Flag: TypeAlias = tuple["Event", int, Clock]  # one that is set, with its id and its signal
_CLOCK_SIZE = max(Pipe) + 1
_SCALAR = Pipe.S
_POOL = list(range(256))  # more ids than any chip has, so that a kernel that takes too many can go on


class Order:
    """What each pipe of one core knows to have finished."""

    def __init__(self, core: int, cores: int, trace: Trace) -> None:
        self.core, self.cores, self.trace = core, cores, trace
        self.clocks: list[Clock] = [[0] * _CLOCK_SIZE for _ in range(_CLOCK_SIZE)]  # by Pipe
        self.other_cores: Array | None = None  # a clock for each; a wait for another core holds up all pipes
        self.events: dict[tuple[Pipe, Pipe], Event] = {}
        self.sources: list[int] = []  # the pipes that have an event. Of the others, all pipes know the same

    def event(self, source: Pipe, target: Pipe) -> "Event":
        if (source, target) not in self.events:
            self.events[source, target] = Event(self, source, target)
            self.sources += {int(source)}.difference(self.sources)
        return self.events[source, target]

    def has_finished(self, core: int, pipe: Pipe, step: int, seen_from: Pipe) -> bool:
        if core == self.core:
            return step < self.clocks[seen_from][pipe]
        return self.other_cores is not None and bool(step < self.other_cores[core, pipe])

    def join(self, source: Pipe, target: Pipe, step: int) -> None:
        """A set and its wait, both just before this step. With one pipe twice, that is a barrier."""
        event = self.event(source, target)
        event.wait(event.set(step))

    def finish_all(self, step: int) -> None:
        finished = [step] * _CLOCK_SIZE
        for clock in self.clocks:
            clock[:] = finished

    def signal_to_cores(self, pipe: Pipe, step: int, then: tuple[Clock, Array | None] | None = None) -> Array:
        """What another core learns by waiting for this pipe's earlier work. `then` holds the clocks of a past step."""
        clock, others = then or (self.clocks[pipe], self.other_cores)
        known = np.zeros((self.cores, _CLOCK_SIZE), np.int64) if others is None else others.copy()
        known[self.core] = clock
        known[self.core, [pipe, _SCALAR]] = step
        return known

    def learn_from_cores(self, known: Array) -> None:
        self.other_cores = known if self.other_cores is None else np.maximum(self.other_cores, known)
        for clock in self.clocks:
            clock[:] = map(max, clock, known[self.core].tolist())


class Event:
    """The flags from one pipe of a core to another, such as MTE2_V."""

    def __init__(self, order: Order, source: Pipe, target: Pipe) -> None:
        self.source, self.target, self.name = source, target, f"{source.name}_{target.name}"
        self.free_ids = _POOL.copy()  # a heap, which queues and AllocEventID draw from
        self.allocated_ids: set[int] = set()  # by AllocEventID
        self._trace, self._source_clock, self._sources = order.trace, order.clocks[source], order.sources
        self._source = int(source)  # which is quicker as an index
        self._pipes = source << 4 | target  # as the trace logs them
        # The scalar unit issues every instruction, so all pipes wait for what it waits for.
        self._target_clocks = order.clocks if target is _SCALAR else [order.clocks[target]]

    def release_ids(self) -> None:
        self.free_ids[:] = _POOL
        self.allocated_ids.clear()

    def set(self, step: int) -> Clock:
        signal = self._source_clock.copy()
        signal[self._source] = step
        return signal

    def set_free_id(self, step: int) -> Flag:
        """As a queue does. Give the id back when you wait."""
        signal = self._source_clock.copy()
        signal[self._source] = step
        return self, heappop(self.free_ids), signal

    def wait(self, signal: Clock, step: int | None = None, free_id: int | None = None) -> None:
        """With a step it is the kernel's own wait, which the trace shows."""
        if free_id is not None:
            heappush(self.free_ids, free_id)
        if step is not None and not self._trace.is_cut:
            self._trace.wait_log.fromlist([signal[self._source], step, self._pipes])
        for clock in self._target_clocks:
            for pipe in self._sources:
                if signal[pipe] > clock[pipe]:
                    clock[pipe] = signal[pipe]
