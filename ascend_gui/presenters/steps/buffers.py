"""What occupies a core's buffers, and the names by which the tensors in them go."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ascend_gui.emulator.kernel.tensors import TPosition
from ascend_gui.emulator.machine.memory import Memory, Region
from ascend_gui.emulator.machine.trace import Allocation, Record, Trace
from ascend_gui.tensors.dtypes import BIT, UINT8

_ORDER = ("UB", "L1", "L0A", "L0B", "BT", "L0C")
_LOOK_BACK = 128  # instructions, for tensors that were placed by hand


class Occupant(NamedTuple):
    name: str
    start: int  # in bytes
    stop: int

    @property
    def size(self) -> int:
        return self.stop - self.start


class Buffers:
    def __init__(self, trace: Sequence[Record]) -> None:
        self.trace = trace
        self._allocations: dict[Memory, list[Allocation]] = {}
        self._named: dict[Memory, list[tuple[int, Occupant]]] = {}
        for allocation in trace.allocations if isinstance(trace, Trace) else ():
            self._allocations.setdefault(allocation.region.memory, []).append(allocation)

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
        """The operand as C++ would have it."""
        declared = region.typed(UINT8) if region.dtype is BIT else region
        return self.element(declared, step, region.address * 8).removesuffix("[0]")

    def occupants(self, step: int) -> dict[Memory, list[Occupant]]:
        """Of each buffer that the step's core has lately used: what a TPipe gave out, or else what was written."""
        found: dict[Memory, list[Occupant]] = {}
        for record in reversed(self.trace[max(step - _LOOK_BACK, 0) : step + 1]):
            if record.core != self.trace[step].core:
                break
            for access in record.writes + record.reads:
                if (memory := access.region.memory).is_global:
                    continue
                if memory not in found:
                    found[memory] = []
                    for occupant in self._handed_out(memory, step):
                        _add_unless_covered(found[memory], occupant)
                if access in record.writes and self.tensor(access.region, step)[0] == memory.name:
                    written = Occupant(self.view(access.region, step), access.region.address, access.end())
                    _add_unless_covered(found[memory], written)
        return {memory: found[memory] for memory in sorted(found, key=lambda memory: _ORDER.index(memory.name))}

    def _handed_out(self, memory: Memory, step: int) -> Iterator[Occupant]:
        """Until this step, the latest first."""
        return (occupant for since, occupant in reversed(self._named_allocations(memory)) if since <= step)

    def _named_allocations(self, memory: Memory) -> list[tuple[int, Occupant]]:
        if memory not in self._named:
            allocations = self._allocations.get(memory, [])
            totals, seen = Counter(each.label for each in allocations), Counter[str]()
            named = self._named[memory] = []
            for _core, step, label, region in allocations:
                name = label.lower() if label in TPosition.__members__ else f"{label}Local"
                if totals[label] > 1:
                    name += f"_{seen[label]}"
                seen[label] += 1
                named.append((step, Occupant(name, region.address, region.span.stop)))
        return self._named[memory]


def _add_unless_covered(occupants: list[Occupant], older: Occupant) -> None:
    if all(older.stop <= other.start or other.stop <= older.start for other in occupants):
        occupants.append(older)
