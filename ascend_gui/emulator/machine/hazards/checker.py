"""Checks each instruction of one core as it is issued, after what the compiler's automatic sync would add."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.hazards import wording
from ascend_gui.emulator.machine.hazards.buffers import FREE, HELD, Buffer, Buffers
from ascend_gui.emulator.machine.hazards.findings import HazardKind, Place
from ascend_gui.emulator.machine.hazards.global_races import ATOMIC, READ, WRITE, GlobalRaces
from ascend_gui.emulator.machine.hazards.local_races import Footprint, Footprints, shared_bytes
from ascend_gui.emulator.machine.hazards.order import Clock, Order
from ascend_gui.emulator.machine.hazards.scalar_cache import ScalarCache
from ascend_gui.emulator.machine.hazards.source_text import first_argument
from ascend_gui.emulator.machine.hazards.undefined import note_unwritten_read
from ascend_gui.emulator.machine.instruction import ROUTES, Pipe
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.i18n import _

_SCALAR, _FIX = Pipe.S, Pipe.FIX
_ORDERED_VECTOR_UNITS = "950", "X90", "9030"  # which need no barrier between two vector instructions
_MOST_CORES_AT_ONCE = 256
_LONG_MMAD_FRACTALS = 10  # of 16 x 16. The next Mmad needs no barrier after so many


@dataclass(frozen=True)
class CompilerSync:
    auto_sync: bool = True  # --cce-auto-sync: barriers on V, and flags between S and the other pipes of a vector core
    insert_sync: bool = False  # pyasc's own pass, which drops the kernel's flags and barriers


class Checker:
    def __init__(self, chip: Chip, order: Order, gm: GlobalRaces, sync: CompilerSync, *, is_vector: bool) -> None:
        self.order, self.hazards, self.cache, self.buffers = order, gm.hazards, ScalarCache(), Buffers()
        self.footprints = Footprints(self.buffers, self._must_wait)
        self.afterwards: list[Callable[[], None]] = []
        self.is_atomic = False  # copies to GM are
        self._gm, gm.cores[order.core] = gm, self
        self._syncs_scalar, self._inserts = sync.auto_sync and is_vector, sync.insert_sync
        self._orders_vector = sync.auto_sync or chip.family in _ORDERED_VECTOR_UNITS
        self._has_fixpipe = chip.has_fixpipe
        self._inserted: dict[Buffer, Clock] = {}

    def check(self, record: Record, step: int) -> list[Footprint] | None:
        """Gives the footprints in the core's own memories, if `check_again` will do for the same call later."""
        instruction, _core, _source, writes, reads, _arguments, _flow = record
        if not (pipe := instruction.pipe):
            if not (reads and writes and (pipe := ROUTES.get((reads[0][0].memory.kind, writes[0][0].memory.kind)))):
                return None  # the framework's work, which is on no pipe
            if pipe is _FIX and not self._has_fixpipe:
                pipe = Pipe.V
        if self._inserts:
            self._insert_before(record, pipe, step)
        footprints, used, is_write = self.footprints, [], True
        for accesses in (writes, reads):
            for access in accesses:
                region, pattern = access
                if region.memory.is_global:
                    is_atomic = bool(writes and reads) if pipe is _SCALAR else is_write and self.is_atomic
                    kind = ATOMIC if is_atomic else WRITE if is_write else READ
                    if kind is not READ or access not in writes:  # a sum may add to itself
                        self._gm.check(record, pipe, step, access, kind)
                    if not is_write and pipe is not _SCALAR:
                        note_unwritten_read(self.order.trace, step, access)
                    continue
                if pipe is _SCALAR and self._syncs_scalar:  # the compiler sees the tensor, and not the index
                    access = Access(region, pattern := Span(max(region.size, pattern.extent())))
                key = region.memory, region.address, region.dtype, pattern, pipe, is_write
                own = footprints.get(key)
                used.append(own or footprints.add(key, Access(region.pinned(), pattern), pipe, is_write, record))
            is_write = False
        self.check_again(used := [*dict.fromkeys(used)], record, step)
        if self._inserts:
            self._insert_after(record, pipe, step + 1)
        return None if self._inserts else used

    def check_again(self, footprints: list[Footprint], record: Record, step: int) -> None:
        for own in footprints:
            clock = self.order.clocks[own.pipe]
            for rival in own.rivals:
                if step > rival.step >= clock[rival.pipe]:
                    self._race(rival, own, record, step)
            own.record, own.step = record, step
            if own.buffer and own.buffer.state is not HELD:
                self._check_holding(own)

    def add_buffers(self, buffers: list[Buffer]) -> None:
        for buffer in buffers:
            self.buffers.add(buffer)
        self.footprints.find_buffers()

    def order_automatically(self, buffer: Buffer) -> None:
        """A LocalTensorAuto also turns insert_sync on."""
        buffer.is_automatic = self._inserts = True

    def remove_buffers(self, buffers: list[Buffer]) -> None:
        self._check_freed(buffers)
        for key in [key for key, buffer in self.buffers.items() if buffer in buffers]:
            del self.buffers[key]
        self.footprints.find_buffers()

    def finish(self) -> None:
        """The core has ended. The checks of GM still use its clocks and its cache."""
        self._check_freed(self.buffers.values())
        self.footprints.release()
        if self.order.cores > _MOST_CORES_AT_ONCE:  # so that memory does not grow with the square of their number
            self.order.other_cores = None
        del self.footprints, self.buffers

    def _check_freed(self, buffers: Iterable[Buffer]) -> None:
        for buffer in buffers:
            if buffer.last_call and buffer.state is not FREE:
                place = Place.of(buffer.last_call, buffer.last_step)
                self.hazards.report(HazardKind.QUEUE, (place,), partial(_never_freed, buffer, place), is_error=False)

    def unordered(self, earlier: Place, later: Place, what: Callable[[], str], buffer: Buffer | None = None) -> None:
        """Two calls conflict, and the kernel does not order them."""
        assert earlier.pipe
        if later.pipe is _SCALAR and self._syncs_scalar:
            self.order.join(earlier.pipe, _SCALAR, later.step)
            return

        def describe() -> tuple[str, str]:
            has_queues = any(each.forward for each in self.buffers.values())
            return wording.race(earlier, later, what(), buffer, has_queues=has_queues)

        self.hazards.report(HazardKind.RACE, (earlier, later), describe)

    def _must_wait(self, earlier: Pipe, writes: bool, later: Pipe) -> bool:
        if earlier is _SCALAR:  # it has a value before it issues the next instruction
            return writes and later is not _SCALAR and not self._syncs_scalar
        return not (earlier is later is Pipe.V and self._orders_vector)

    def _race(self, rival: Footprint, own: Footprint, record: Record, step: int) -> None:
        if _cube_orders(rival, own, record):
            return
        if own.buffer and own.buffer.is_automatic and own.buffer is rival.buffer:
            self.order.join(rival.pipe, own.pipe, step)
            return
        is_in_place = own.writes and any(own.access.region.place() == read.region.place() for read in record.reads)
        if is_in_place and rival.writes and rival is not own:
            return  # its read is reported, which tells it better
        earlier = Place(rival.record.source, rival.record.name, record.core, rival.pipe, rival.step, rival.writes)
        later = Place(record.source, record.name, record.core, own.pipe, step, own.writes)

        def what() -> str:
            writer, shared = earlier if earlier.writes else later, shared_bytes(rival, own)
            name = (own.buffer and own.buffer.name) or first_argument(writer.source, writer.instruction)
            return wording.bytes_of(own.access.region.memory, shared[0], shared[-1], name)

        self.unordered(earlier, later, what, own.buffer if own.buffer is rival.buffer else None)

    def _check_holding(self, use: Footprint) -> None:
        buffer = use.buffer = self.buffers.at(use.access.region)
        if buffer and buffer.state is not HELD and buffer.last_call and not self._inserts:
            places = Place.of(buffer.last_call, buffer.last_step), Place.of(use.record, use.step, writes=use.writes)
            self.hazards.report(HazardKind.QUEUE, places, partial(_not_held, buffer, *places), is_error=False)

    def _insert_before(self, record: Record, pipe: Pipe, step: int) -> None:
        """pyasc dequeues a queue's tensor at its next use, and makes a scalar access wait for V."""
        if pipe is _SCALAR:
            self.order.join(Pipe.V, _SCALAR, step)
        for region, _pattern in (*record.writes, *record.reads):
            if (buffer := self.buffers.at(region)) and buffer.forward and buffer in self._inserted:
                buffer.forward.wait(self._inserted.pop(buffer))

    def _insert_after(self, record: Record, pipe: Pipe, step: int) -> None:
        """pyasc enqueues a queue's tensor once it is written. Any other local write gets a barrier on V."""
        if pipe is _SCALAR:
            self.order.join(_SCALAR, Pipe.V, step)
            return
        for region, _pattern in record.writes[:1]:
            if (buffer := self.buffers.at(region)) and buffer.forward:
                self._inserted[buffer] = buffer.forward.set(step)
            elif not region.memory.is_global:
                self.order.join(Pipe.V, Pipe.V, step)


def _cube_orders(rival: Footprint, own: Footprint, record: Record) -> bool:
    """Whether the cube itself orders two accesses to L0C: by the unit flag, or since the first Mmad is long."""
    if rival.pipe is own.pipe is Pipe.M:
        sizes = rival.record.arguments[0]
        return -(-getattr(sizes, "m", 0) // 16) * -(-getattr(sizes, "n", 0) // 16) >= _LONG_MMAD_FRACTALS
    return {rival.pipe, own.pipe} == {Pipe.M, _FIX} and all(
        any(getattr(argument, "unit_flag", 0) for argument in each.arguments) for each in (rival.record, record)
    )


def _not_held(buffer: Buffer, call: Place, use: Place) -> tuple[str, str]:
    text = _("{use} uses a tensor of {name} after {call}, when the kernel does not hold it.")
    if buffer.state is FREE:
        fix = _("Call {free} after the last use.").format(free=wording.spelt("FreeTensor", use.source))
    else:
        fix = _("Use the tensor that {deque} gives.").format(deque=wording.spelt("DeQue", use.source))
    return text.format(use=use, call=call, name=buffer.name or _("a queue")), fix


def _never_freed(buffer: Buffer, call: Place) -> tuple[str, str]:
    text = _("A tensor of {name} is never freed after {call}.").format(name=buffer.name or _("a queue"), call=call)
    return text, _("Call {free} after the last use.").format(free=wording.spelt("FreeTensor", call.source))
