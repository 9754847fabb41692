"""What occupies a core's buffers, and the names of the tensors in them."""

import re
from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, MutableSequence, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from ascend_gui.emulator.kernel.tensors import TPosition
from ascend_gui.emulator.machine.hazards.source_text import first_argument
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.memory import Access, Memory, Region
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.emulator.machine.trace import Allocation, Record, Trace
from ascend_gui.tensors.dtypes import BIT, UINT8

_ORDER = ("UB", "L1", "L0A", "L0B", "BT", "L0C")
_LOOK_BACK = 64  # instructions, for tensors that were placed by hand
step_list: Callable[[], MutableSequence[int]] = partial(array, "i")  # a tenth of the memory of a list


class Occupant(NamedTuple):
    name: str
    start: int  # in bytes
    stop: int
    queue: str = ""  # the name that it shares with the other buffers of its InitBuffer call

    @property
    def size(self) -> int:
        return self.stop - self.start


class Buffers:
    def __init__(self, trace: Sequence[Record]) -> None:
        self.trace = trace
        self._allocations: dict[Memory, list[Allocation]] = {}
        self._named: dict[Memory, list[tuple[int, Occupant]]] = {}
        self.allocation_steps: set[int] = set()
        for allocation in trace.allocations if isinstance(trace, Trace) else ():
            self.allocation_steps.add(allocation.step)
            self._allocations.setdefault(allocation.region.memory, []).append(allocation)

    @cached_property
    def steps_by_core(self) -> dict[int, Sequence[int]]:
        """Cores take turns, so the steps of one core need not be adjacent."""
        found = defaultdict[int, MutableSequence[int]](step_list)
        for step, record in enumerate(self.trace):
            found[record.core].append(step)
        return dict(sorted(found.items()))

    def tensor(self, region: Region, step: int) -> tuple[str, int]:
        """A name for the tensor that an operand lies in, and the byte at which that starts."""
        memory = region.memory
        if memory.is_global:
            return re.sub(r"\W+", "_", memory.name) + "Gm", 0
        for occupant in self._handed_out(memory, step):
            if occupant.start <= region.address < occupant.stop:
                return occupant.name, occupant.start
        return memory.name, 0

    def element(self, region: Region, step: int, address: int) -> str:
        """Such as `xLocal[5]`, for an address in bits."""
        name, start = self.tensor(region, step)
        return f"{name}[{(address - start * 8) // region.dtype.bits}]"

    def view(self, region: Region, step: int) -> str:
        """The operand as a C++ expression."""
        declared = region.typed(UINT8) if region.dtype is BIT else region
        return self.element(declared, step, region.address * 8).removesuffix("[0]")

    def occupants(self, step: int) -> dict[Memory, list[Occupant]]:
        """The contents of each memory of the step's core: a TPipe's buffers, and other ranges that it wrote lately."""
        found: dict[Memory, list[Occupant]] = {}
        core, later = self.trace[step].core, None
        own = self.steps_by_core[core]
        place = bisect_right(own, step)
        for memory, allocations in self._allocations.items():
            for occupant in self._handed_out(memory, step) if allocations[0].core == core else ():
                _add_unless_covered(found.setdefault(memory, []), occupant)
        for record in (self.trace[each] for each in reversed(own[max(place - _LOOK_BACK, 0) : place])):
            for access in record.writes[:1]:
                memory = access.region.memory
                if not memory.is_global and self.tensor(access.region, step)[0] == memory.name:
                    written = Occupant(self.view(access.region, step), access.region.address, access.end())
                    held = found.setdefault(memory, [])
                    if later and later[0] == (record.source, memory) and later[1].start == written.stop:
                        written = written._replace(stop=held.pop().stop)  # a loop fills one tensor piece by piece
                    _add_unless_covered(held, written)
                    later = ((record.source, memory), written) if held[-1] is written else None
        return {memory: found[memory] for memory in sorted(found, key=lambda memory: _ORDER.index(memory.name))}

    def _handed_out(self, memory: Memory, step: int) -> Iterator[Occupant]:
        """The buffers that a TPipe had given out by this step, the latest first."""
        return (occupant for since, occupant in reversed(self._named_allocations(memory)) if since <= step)

    def _named_allocations(self, memory: Memory) -> list[tuple[int, Occupant]]:
        if memory not in self._named:
            allocations = self._allocations.get(memory, [])
            names = _names(allocations)
            totals, seen = Counter(names), Counter[str]()
            named = self._named[memory] = []
            for label, (_core, step, position, region, _source) in zip(names, allocations, strict=True):
                name = label
                if totals[label] > 1:
                    name += f"_{seen[label]}"
                seen[label] += 1
                named.append(
                    (
                        step,
                        Occupant(name, region.address, region.span.stop, label * (position in TPosition.__members__)),
                    )
                )
        return self._named[memory]


def _names(allocations: list[Allocation]) -> list[str]:
    """A buffer's label; else its queue's name in the source, unless a loop made several; else its position."""
    calls = {source: first_argument(source, "InitBuffer") for source in {each.source for each in allocations}}
    positions = {source: {each.label for each in allocations if each.source == source} for source in calls}
    return [
        f"{each.label}Local"
        if each.label not in TPosition.__members__
        else (len(positions[each.source]) == 1 and calls[each.source]) or each.label.lower()
        for each in allocations
    ]


def queue_buffer(record: Record) -> tuple[Access, ...]:
    """The buffer that a queue call passes on. Empty for other instructions."""
    regions = (each for each in record.arguments if isinstance(each, Region)) if record.has(Trait.SYNC) else ()
    return tuple(Access(region, Span(region.size)) for region in regions)


def _add_unless_covered(occupants: list[Occupant], older: Occupant) -> None:
    if all(older.stop <= other.start or other.stop <= older.start for other in occupants):
        occupants.append(older)
