"""The buffers of a core, as its TPipe handed them out or the kernel placed them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from ascend_gui.emulator.machine.hazards.order import Event, Flag
from ascend_gui.emulator.machine.hazards.source_text import declared_tensor, first_argument
from ascend_gui.emulator.machine.memory import Memory, Region
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.emulator.machine.trace import Record

HELD: Literal["held"] = "held"  # by the kernel, as a buffer outside a queue always is
FREE: Literal["free"] = "free"
QUEUED: Literal["queued"] = "queued"
_MOST_PLACED = 128


@dataclass(eq=False, slots=True)
class Buffer:
    region: Region  # of bytes
    source: SourceLine  # where it was made
    label: str = ""
    forward: Event | None = None  # of its queue: from EnQue to DeQue
    backward: Event | None = None  # from FreeTensor to AllocTensor
    state: Literal["held", "free", "queued"] = HELD
    last_call: Record | None = None  # of its queue
    last_step: int = 0
    is_automatic: bool = False  # of a LocalTensorAuto, whose uses the compiler orders
    flag: Flag | None = None  # that the last call set
    calls: dict[SourceLine, Record] = field(default_factory=dict)  # a loop's calls share their records

    @property
    def name(self) -> str:
        """As the source spells it; empty if that is not known."""
        return self.label or first_argument(self.source, "InitBuffer") or declared_tensor(self.source)


class Buffers(dict[tuple[Memory, int, int], Buffer]):
    """By memory, address and size. They may overlap, as those of two pools that share memory do."""

    def add(self, buffer: Buffer) -> None:
        self[buffer.region.memory, buffer.region.address, buffer.region.size] = buffer

    def place(self, buffer: Buffer) -> None:
        """Adds a tensor that the kernel placed by hand. A loop may place any number, so only the first are kept."""
        if len(self) < _MOST_PLACED:
            self.setdefault((buffer.region.memory, buffer.region.address, buffer.region.size), buffer)

    def overlapping(self, memory: Memory, start: int, stop: int) -> Iterator[Buffer]:
        """The newest first."""
        for (own_memory, address, size), buffer in reversed(self.items()):
            if own_memory is memory and address < stop and start < address + size:
                yield buffer

    def at(self, region: Region) -> Buffer | None:
        """The buffer in which a tensor starts. One that the kernel holds goes before others."""
        found = list(self.overlapping(region.memory, region.address, region.address + 1))
        return min(found, key=lambda buffer: buffer.state is not HELD, default=None)
