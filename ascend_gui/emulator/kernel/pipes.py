"""TPipe hands out the core's memory and its event ids. A TBufPool hands out a part of that memory, again and again."""

from heapq import heappop, heappush

from ascend_gui.emulator.kernel.events import event_named
from ascend_gui.emulator.kernel.queues import BufferOwner, TBuf, wait_for_free_buffers
from ascend_gui.emulator.kernel.tensors import TPosition, memory_of_position, position_of
from ascend_gui.emulator.machine.checks import require_range, require_type, whole_number
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import CPP_NAMES, cpp_class, instruction, public
from ascend_gui.emulator.machine.hazards.buffers import Buffer
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.memory import Memory, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.trace import Allocation
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import BLOCK_BYTES, UINT8

_ALIGNMENTS = {"L0A": 512, "L0B": 512, "L0C": 1024, "BT": 64}
_MOST_BUFFERS = 64
_INIT_BUFFER = (
    "(TQueBind que, uint8_t num, uint32_t len) -> true",
    "(TBuf buf, uint32_t num) -> true",
    "(TBuf buf, uint8_t num, uint32_t len) -> true",
)
_INIT_POOL = (
    "(TBufPool buf_pool, uint32_t len) -> true",
    "(TBufPool buf_pool, uint32_t len, TBufPool share_buf) -> true",
)


class _Allocator:
    def __init__(self, most_buffers: int) -> None:
        self.buffers: list[Buffer] = []
        self._most_buffers = most_buffers
        self.handed_out: dict[Memory, int] = {}

    def used(self, memory: Memory) -> int:
        """The bytes of a memory that it has handed out."""
        return self.handed_out.get(memory, 0)

    def room(self, memory: Memory) -> range:
        """The addresses that it may hand out."""
        return range(memory.size)

    def _reserve(self, position: TPosition, count: int, length: int) -> list[Region] | str:
        """Gives the buffers, or else why they do not fit."""
        require_range("len", length, 0, 2**32 - 1)
        room, length = self.room(memory := memory_of_position(position)), int(length)
        length += -length % _ALIGNMENTS.get(memory.name, BLOCK_BYTES)
        used = self.used(memory)
        self.handed_out[memory] = used + count * length
        if count * length > (free := max(len(room) - used, 0)):
            problem = _(
                "{memory} is full: {count} x {length:,} bytes are asked for, and {free:,} of {size:,} are free."
            )
            return problem.format(memory=memory.name, count=count, length=length, free=free, size=len(room))
        return [Region(memory, UINT8, room.start + used + number * length, length) for number in range(count)]

    def _init_buffer(self, owner: object, num: int, length: int | None, label: str) -> None:
        core = current_core()
        if not isinstance(owner, BufferOwner) or (length is None and not isinstance(owner, TBuf)):
            raise fault(_("it takes (que, num, len) or (buf, num)."))
        count, length = (1, num) if length is None else (num, length)
        require_range("num", count, 1, _MOST_BUFFERS)
        if isinstance(regions := self._reserve(owner.position, int(count), length), str):
            # A chip checks nothing here, and real kernels reserve buffers for other dtypes that they never take.
            owner.take([])
            owner.shortage = _("its buffer from {line} does not fit. {problem}").format(
                line=core.source, problem=regions
            )
            text = _(
                "That does no harm on a chip while the buffer is not used, but the vendor's CPU debugger stops here."
            )
            core.note(NoteKind.PITFALL, join_sentences(regions, text))
            return
        owner.take(self.add_buffers(regions, owner.position.name, label))

    def add_buffers(self, regions: list[Region], position: str, label: str = "") -> list[Buffer]:
        core = current_core()
        if len(self.buffers) + len(regions) > self._most_buffers:
            raise fault(_("at most {most} buffers can be handed out.").format(most=self._most_buffers))
        buffers = [Buffer(region, core.source, label) for region in regions]
        self.buffers += buffers
        core.checker.add_buffers(buffers)
        if not (trace := core.device.trace).is_cut:
            step, name = core.device.steps, label or position
            trace.allocations += [Allocation(core.index, step, name, each.region, core.source) for each in buffers]
        return buffers

    def _init_pool(self, pool: "TBufPool", length: int, shared: "TBufPool | None") -> None:
        require_type("buf_pool", pool, TBufPool)
        if shared is None:
            if isinstance(regions := self._reserve(pool.position, 1, length), str):
                raise fault(regions)
            (pool.region,) = regions
            return
        require_type("share_buf", shared, TBufPool)
        require_range("len", length, 0, len(shared.room(memory_of_position(pool.position))))
        pool.region = shared.region

    def _take_back(self) -> None:
        """Waits for the last users of the queues' free buffers, which is no barrier."""
        core = current_core()
        if self.buffers:
            wait_for_free_buffers(self.buffers, core.device.steps)
            core.record_sync()
        core.checker.remove_buffers(self.buffers)
        self.buffers, self.handed_out = [], {}


@cpp_class("<TPosition pos, uint32_t buf_id_size = 4>()")
class TBufPool(_Allocator):
    """Hands out a part of a memory, which other pools may share."""

    def __init__(self, pos: TPosition = TPosition.VECCALC, buf_id_size: int = 4) -> None:
        super().__init__(whole_number("buf_id_size", buf_id_size, call="TBufPool"))
        self.position = position_of(pos, "TBufPool")
        self.region: Region | None = None

    @instruction("TBufPool::InitBuffer", None, *_INIT_BUFFER)
    def init_buffer(
        self, que: BufferOwner | None = None, num: int = 1, len: int | None = None, *, buf: TBuf | None = None
    ) -> None:
        """Gives a queue or a TBuf its buffers from this pool."""
        self._init_buffer(buf if que is None else que, num, len, "")

    @instruction("TBufPool::InitBufPool", None, *_INIT_POOL)
    def init_buf_pool(self, buf_pool: "TBufPool", len: int = 0, share_buf: "TBufPool | None" = None) -> None:
        """Gives another pool a part of this one, or the same bytes as `share_buf`."""
        self._init_pool(buf_pool, len, share_buf)

    @instruction("TBufPool::Reset", None, "()", traits=Trait.SYNC)
    def reset(self) -> None:
        """Ends the use of the pool, so that its bytes can be used again. Its queues keep their buffers."""
        self._take_back()

    def room(self, memory: Memory) -> range:
        if not self.region or self.region.memory is not memory:
            raise fault(_("the pool has no part of {memory}. Call init_buf_pool first.").format(memory=memory.name))
        return range(self.region.address, self.region.span.stop)


@cpp_class("()")
class TPipe(_Allocator):
    """Hands out a core's memory to its queues and buffers."""

    def __init__(self) -> None:
        super().__init__(_MOST_BUFFERS)
        self._owners: list[BufferOwner] = []
        self.own_pools: list[TBufPool] = []  # those that the kernel manages itself
        self._start()

    def _start(self) -> None:
        core = current_core()
        core.registers.tpipe = self
        if core.chip.family in ("950", "A2", "310B"):
            core.registers.padding[0] = 0
            core.registers.cube.pop("boundary", None)

    @instruction("TPipe::Init", None, "()", traits=Trait.SYNC)
    def init(self) -> None:
        """Starts anew, as Reset does."""
        self.reset()

    @instruction("TPipe::Reset", None, "()", traits=Trait.SYNC)
    def reset(self) -> None:
        """Takes back all buffers and event ids, and resets the mask and the atomic mode."""
        core = current_core()
        self._release()
        self._start()
        core.registers.mask, core.registers.counter_mode = None, False
        core.set_atomic(None)

    @instruction("TPipe::DestroyWithoutPipeAll", None, "()", traits=Trait.SYNC)
    def destroy_without_pipe_all(self) -> None:
        """Takes back all buffers and event ids, so that another TPipe may follow."""
        self._release()

    @instruction("TPipe::Destroy", None, "()", traits=Trait.SYNC)
    def destroy(self) -> None:
        """Takes back all buffers and event ids, and waits for all pipes. C++ does that at the end of its scope."""
        core = current_core()
        self._release()
        core.order.finish_all(core.device.steps)

    def _release(self) -> None:
        core = current_core()
        self._take_back()
        for owner in self._owners:
            owner.take([])
        self._owners = []
        if core.registers.allocating_tpipe in (self, None):
            core.registers.allocating_tpipe = None
            for event in core.order.events.values():
                event.release_ids()

    @instruction("TPipe::InitBuffer", None, *_INIT_BUFFER)
    def init_buffer(
        self,
        que: BufferOwner | None = None,
        num: int = 1,
        len: int | None = None,
        *,
        buf: TBuf | None = None,
        label: str = "",
    ) -> None:
        """Gives a queue `num` buffers of `len` bytes, or a TBuf one of `num` bytes."""
        self._init_buffer(owner := buf if que is None else que, num, len, label)
        assert owner
        self._owners.append(owner)

    @instruction("TPipe::InitBufPool", None, *_INIT_POOL)
    def init_buf_pool(self, buf_pool: TBufPool, len: int = 0, share_buf: TBufPool | None = None) -> None:
        """Gives a pool `len` bytes, or the same bytes as `share_buf`."""
        self._init_pool(buf_pool, len, share_buf)

    def room(self, memory: Memory) -> range:
        registers = current_core().registers
        if registers.allocating_tpipe not in (self, None):
            raise fault(_("another TPipe is still in use, and both would hand out the same bytes. Keep to one."))
        registers.allocating_tpipe = self
        return super().room(memory)

    @instruction("TPipe::FetchEventID", None, "(HardEvent event) -> int8_t", "<HardEvent event>() -> int8_t")
    def fetch_event_id(self, event: int) -> int:
        """The lowest free id of an event. It stays free."""
        core = current_core()
        if (lowest := event_named(core, event).free_ids[0]) >= core.chip.event_ids:
            raise fault(_("all {count} ids are taken. Call release_event_id.").format(count=core.chip.event_ids))
        return lowest

    @instruction("TPipe::AllocEventID", None, "<HardEvent event>() -> int8_t")
    def alloc_event_id(self, event: int) -> int:
        """Takes the lowest free id of an event."""
        named = event_named(current_core(), event)
        named.allocated_ids.add(self.fetch_event_id(event))
        return heappop(named.free_ids)

    @instruction("TPipe::ReleaseEventID", None, "<HardEvent event>(int8_t id)")
    def release_event_id(self, id: int, event: int) -> None:
        """Gives an id back."""
        if id in (named := event_named(current_core(), event, id)).allocated_ids:
            named.allocated_ids.remove(id)
            heappush(named.free_ids, int(id))


CPP_NAMES[TPipe] = "PipeObject"  # kernel_operator.h derives TPipe from it


@public
def get_tpipe_ptr() -> TPipe:
    if not isinstance(pipe := current_core().registers.tpipe, TPipe):
        raise fault(_("the kernel has made no TPipe."), call="GetTPipePtr")
    return pipe
