"""What the picture of the chip shows at one step: the core's buffers in columns, around the unit that computes."""

from typing import NamedTuple, TypeAlias

from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.memory import Access, Memory
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.i18n import N_, _
from ascend_gui.presenters.steps.buffers import Occupant, queue_buffer
from ascend_gui.presenters.steps.data_flow import NONE, DataFlow

Move: TypeAlias = tuple[Access | None, Access | None]  # from and to; None is the unit that computes
UNIT_COLUMN = 2
UNITS = {Pipe.V: N_("Vector"), Pipe.M: N_("Cube"), Pipe.S: N_("Scalar")}
_COLUMNS = {"L1": 0, "L0A": 1, "L0B": 1, "BT": 1, "L0C": 4}  # a buffer in UB is placed by its use
_QUEUE_STATES = {"EnQue": N_("in the queue"), "FreeTensor": N_("free")}


class BufferBox(NamedTuple):
    memory: Memory
    occupant: Occupant
    column: int
    tile: int | None  # None while it is empty
    state: str  # in its queue
    is_used: bool  # by the current step

    @property
    def texts(self) -> list[str]:
        """Its label, from the longest form to the shortest."""
        name = self.occupant.name
        held = [_("tile {number}").format(number=self.tile)] if self.tile not in (None, NONE) else []
        forms = [held + [self.state] * bool(self.state), held, [str(self.tile)] * len(held)]
        return [*(f"{name}: {', '.join(form)}" for form in forms if form), name]

    @property
    def tip(self) -> str:
        place = _("{name}: {size} from byte {start:,} of {memory}").format(
            name=self.occupant.name,
            size=size_text(self.occupant.size),
            start=self.occupant.start,
            memory=self.memory.name,
        )
        return place + self.texts[0].removeprefix(self.occupant.name).replace(": ", "\n", 1)

    def holds(self, access: Access) -> bool:
        region, occupant = access.region, self.occupant
        return region.memory is self.memory and region.address < occupant.stop and occupant.start < access.end()


class ChipScene:
    def __init__(self, flow: DataFlow, step: int) -> None:
        self.flow, self.step, self.record = flow, step, flow.buffers.trace[step]
        self.core = self.record.core
        self._occupants = flow.buffers.occupants(step)
        self._columns = {  # a buffer that is never used stands with the others of its queue
            (memory, _queue_of(each)): column
            for column, used in ((4, flow.emptied), (1, flow.filled))
            for memory, held in self._occupants.items()
            for each in held
            if (memory, each.start) in used
        }
        self.boxes = [
            self._box(memory, each)
            for memory, held in self._occupants.items()
            for each in sorted(held, key=lambda each: each.start)
        ]

    @property
    def core_title(self) -> str:
        uses = (
            _("{memory}: {used} of {size}").format(
                memory=_("Unified Buffer (UB)") if memory.name == "UB" and len(self._occupants) == 1 else memory.name,
                used=size_text(sum(each.size for each in held)),
                size=size_text(memory.size),
            )
            for memory, held in self._occupants.items()
        )
        return " · ".join([_("Core {core}").format(core=self.core), *uses])

    @property
    def unit_title(self) -> str:
        if self.record.pipe in UNITS and (self.record.reads or self.record.writes):
            return f"{_(UNITS[self.record.pipe])}: {self.record.name}"
        return _(UNITS[Pipe.M if any(memory.name != "UB" for memory in self._occupants) else Pipe.V])

    def tensors(self, *, written: bool, most: int) -> list[Memory]:
        """The tensors in GM that are read, or written. If there are too many, those of the current step come first.

        One that only the scalar unit touches, such as the tiling data, is left out while others are in use.
        """
        flow, used = self.flow, {access.region.memory for access in self.record.reads + self.record.writes}
        every = [memory for memory in flow.tiles if (memory in flow.outputs) == written]
        every = [memory for memory in every if memory in flow.copied or memory in used] or every
        chosen = sorted(every, key=lambda memory: memory not in used)[:most]
        return [memory for memory in every if memory in chosen]

    def _box(self, memory: Memory, occupant: Occupant) -> BufferBox:
        flow, key, record = self.flow, (memory, occupant.start), self.record
        column = _COLUMNS.get(memory.name, self._columns.get((memory, _queue_of(occupant)), 3))
        call = flow.last_queue_call(key, self.step)
        tile = None if call == "FreeTensor" else flow.content(key, self.step)
        box = BufferBox(memory, occupant, column, tile, _(_QUEUE_STATES[call]) if call in _QUEUE_STATES else "", False)
        return box._replace(is_used=any(map(box.holds, record.reads + record.writes + queue_buffer(record))))


def _queue_of(occupant: Occupant) -> str:
    return occupant.queue or occupant.name


def moves(record: Record) -> list[Move]:
    """The arrows of an instruction."""
    if record.pipe in UNITS or not (record.reads and record.writes):
        return [*((read, None) for read in record.reads), *((None, write) for write in record.writes[:1])]
    return [(record.reads[0], record.writes[0])]


def overlaps(access: Access | None, record: Record) -> bool:
    """Whether an instruction may touch some of the same bytes."""
    own = (each for each in record.reads + record.writes if access and each.region.memory is access.region.memory)
    return any(access and each.region.address < access.end() and access.region.address < each.end() for each in own)


def size_text(count: int) -> str:
    return f"{count} B" if count < 1024 else f"{count / 1024:.4g} KiB"
