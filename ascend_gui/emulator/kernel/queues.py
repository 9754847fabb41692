"""TPipe hands out the core's memory; queues pass its buffers from one pipe to the next."""

from collections import deque

from ascend_gui.emulator.kernel.events import EVENT_IDS, require_event
from ascend_gui.emulator.kernel.tensors import LocalTensor, TPosition, memory_at, position_of
from ascend_gui.emulator.machine.checks import require_range, require_type, whole_number
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import CPP_NAMES, cpp_class, instruction, public
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.trace import Allocation
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BLOCK_BYTES, UINT8, DType

_ALIGNMENTS = {"L0A": 512, "L0B": 512, "L0C": 1024, "BT": 64}


class _BufferOwner:
    """A queue or a TBuf, which gets its buffers from a TPipe."""

    def __init__(self, position: TPosition) -> None:
        self.position = position_of(position, type(self).__name__)
        self.buffers: list[Region] = []

    def take(self, buffers: list[Region]) -> None:
        self.buffers = buffers

    def _require_buffers(self, dtype: DType) -> None:
        if not self.buffers:
            raise fault(_("it has no buffer. Call init_buffer first."))
        require_type("dtype", dtype, DType)


@cpp_class("<TPosition pos = TPosition::VECCALC>()")
class TBuf(_BufferOwner):
    """One buffer with no queue, and so with no synchronisation."""

    def __init__(self, pos: TPosition = TPosition.VECCALC) -> None:
        super().__init__(pos)

    @instruction("TBuf::Get", None, "<T dtype>() -> Local<T>", "<T dtype>(uint32_t len) -> Local<T>")
    def get(self, dtype: DType, len: int | None = None) -> LocalTensor:
        """The buffer as a tensor, or its first `len` elements."""
        self._require_buffers(dtype)
        tensor = LocalTensor.over(self.buffers[0], self.position, dtype)
        if len is not None:
            require_range("len", len, 0, tensor.size)
            tensor.size = int(len)
        return tensor

    @instruction("TBuf::GetWithOffset", None, "<T dtype>(uint32_t size, uint32_t buf_offset) -> Local<T>")
    def get_with_offset(self, size: int, buf_offset: int, dtype: DType) -> LocalTensor:
        """`size` elements from the byte `buf_offset`."""
        tensor = self.get(UINT8)[whole_number("buf_offset", buf_offset) :].reinterpret_cast(dtype)
        require_range("size", size, 0, tensor.size)
        tensor.size = int(size)
        return tensor


@cpp_class("<TPosition src, TPosition dst, int32_t depth, auto _mask = 0>()")
class TQueBind(_BufferOwner):
    """A queue between two positions."""

    def __init__(self, src: TPosition = TPosition.VECIN, dst: TPosition = TPosition.VECOUT, depth: int = 1) -> None:
        name = type(self).__name__
        self.src, self.dst = position_of(src, name), position_of(dst, name)
        super().__init__(self.dst if self.src is TPosition.GM else self.src)
        self.depth = whole_number("depth", depth, call=name)
        self.take([])

    def take(self, buffers: list[Region]) -> None:
        super().take(buffers)
        self._free, self._queued = deque(buffers), deque[Region]()
        self._held: list[Region] = []  # by the kernel

    @instruction("TQueBind::AllocTensor", None, "<T dtype>() -> Local<T>", traits=Trait.SYNC)
    def alloc_tensor(self, dtype: DType) -> LocalTensor:
        """Takes the next free buffer."""
        if not self._free or type(dtype) is not DType:
            self._require_buffers(dtype)
            problem = _("all {count} buffers of the queue are in use. Call free_tensor, or give init_buffer more.")
            raise fault(problem.format(count=len(self.buffers)))
        return self._hand_out(self._free.popleft(), dtype)

    @instruction("TQueBind::EnQue", None, "<T>(Local<T> tensor) -> true", traits=Trait.SYNC)
    def enque(self, tensor: LocalTensor) -> bool:
        """Passes a tensor on to the next pipe."""
        if len(self._queued) >= (self.depth or 1):
            problem = _("the queue is full at its depth of {depth}. Call deque first, or deepen it.")
            raise fault(problem.format(depth=self.depth))
        self._queued.append(self._take_back(tensor))
        return True

    @instruction("TQueBind::DeQue", None, "<T dtype>() -> Local<T>", traits=Trait.SYNC)
    def deque(self, dtype: DType) -> LocalTensor:
        """Takes the oldest tensor of the queue, once the pipe before has finished with it."""
        if not self._queued:
            raise fault(_("the queue is empty. Call enque first."))
        if type(dtype) is not DType:
            self._require_buffers(dtype)
        return self._hand_out(self._queued.popleft(), dtype)

    @instruction("TQueBind::FreeTensor", None, "<T>(Local<T> tensor)", traits=Trait.SYNC)
    def free_tensor(self, tensor: LocalTensor) -> None:
        """Gives a tensor's buffer back."""
        self._free.append(self._take_back(tensor))

    @instruction("TQueBind::HasIdleBuffer", None, "() -> bool")
    def has_idle_buffer(self) -> bool:
        """Whether AllocTensor would find a buffer."""
        return bool(self._free)

    @instruction("TQueBind::HasTensorInQue", None, "() -> bool")
    def has_tensor_in_que(self) -> bool:
        """Whether DeQue would find a tensor."""
        return bool(self._queued)

    @instruction("TQueBind::GetTensorCountInQue", None, "() -> int32_t")
    def get_tensor_count_in_que(self) -> int:
        """How many tensors wait in the queue."""
        return len(self._queued)

    @instruction("TQueBind::VacantInQue", None, "() -> bool")
    def vacant_in_que(self) -> bool:
        """Whether EnQue would find room."""
        return len(self._queued) < self.depth

    def _hand_out(self, buffer: Region, dtype: DType) -> LocalTensor:
        self._held.append(buffer)
        current_core().record_sync(buffer)
        return LocalTensor.over(buffer, self.position, dtype)

    def _take_back(self, tensor: LocalTensor) -> Region:
        """The tensor's buffer, which the kernel must hold."""
        if not isinstance(tensor, Region):
            require_type("tensor", tensor, LocalTensor)
        for buffer in self._held:
            if buffer.memory is tensor.memory and 0 <= tensor.address - buffer.address < buffer.size:
                self._held.remove(buffer)
                current_core().record_sync(buffer)
                return buffer
        if any(buffer.contains(tensor) for buffer in self._free):
            problem = _("the tensor at byte {address} of {memory} has been freed.")
        elif any(buffer.contains(tensor) for buffer in self._queued):
            problem = _("the tensor at byte {address} of {memory} is still in the queue. Call deque first.")
        else:
            problem = _("the tensor at byte {address} of {memory} did not come from this queue.")
        raise fault(problem.format(address=tensor.address, memory=tensor.memory.name))


@cpp_class("<TPosition pos, int32_t depth, auto _mask = 0>()")
class TQue(TQueBind):
    """A queue of the buffers at one position."""

    def __init__(self, pos: TPosition = TPosition.VECIN, depth: int = 1) -> None:
        super().__init__(pos, pos, depth)


@cpp_class("()")
class TPipe:
    """Hands out a core's memory to its queues and buffers."""

    def __init__(self) -> None:
        self._owners: list[_BufferOwner] = []
        self.reset()

    @instruction("TPipe::Reset", None, "()")
    def reset(self) -> None:
        """Takes back all buffers and event ids."""
        core = current_core()
        for owner in self._owners:
            owner.take([])
        self._owners = []
        self._used: dict[str, int] = {}
        self._events: dict[int, set[int]] = {}
        core.registers.tpipe = self
        if core.chip.family in ("950", "A2", "310B"):
            core.registers.padding[0] = 0

    @instruction("TPipe::Destroy", None, "()")
    def destroy(self) -> None:
        """Ends the TPipe's use. C++ does that when the TPipe goes out of scope."""
        self.reset()

    init = reset

    @instruction(
        "TPipe::InitBuffer",
        None,
        "(TQueBind que, uint8_t num, uint32_t len) -> true",
        "(TBuf buf, uint32_t num) -> true",
    )
    def init_buffer(
        self,
        que: _BufferOwner | None = None,
        num: int = 1,
        len: int | None = None,
        *,
        buf: TBuf | None = None,
        label: str = "",
    ) -> None:
        """Gives a queue `num` buffers of `len` bytes, or a TBuf one of `num` bytes."""
        core, owner = current_core(), buf if que is None else que
        if not isinstance(owner, _BufferOwner) or (len is None and not isinstance(owner, TBuf)):
            raise fault(_("it takes (que, num, len) or (buf, num)."))
        count, length = (1, num) if len is None else (num, len)
        require_range("num", count, 1, 64)
        require_range("len", length, 1, 2**32 - 1)
        memory = memory_at(owner.position)
        length, start = int(length), self._used.get(memory.name, 0)
        length += -length % _ALIGNMENTS.get(memory.name, BLOCK_BYTES)
        if (end := start + int(count) * length) > memory.size:
            problem = _(
                "{memory} is full: {count} x {length:,} bytes are asked for, and {free:,} of {size:,} are free."
            )
            free = memory.size - start
            raise fault(problem.format(memory=memory.name, count=count, length=length, free=free, size=memory.size))
        self._used[memory.name] = end
        self._owners.append(owner)
        owner.take([Region(memory, UINT8, address, length) for address in range(start, end, length)])
        label = label or owner.position.name
        core.device.trace.allocations += [
            Allocation(core.index, core.device.steps, label, buffer) for buffer in owner.buffers
        ]

    @instruction("TPipe::FetchEventID", None, "(HardEvent event) -> int8_t", "<HardEvent event>() -> int8_t")
    def fetch_event_id(self, event: int) -> int:
        """The lowest free id of an event. It stays free."""
        require_event(event)
        if not (free := set(range(EVENT_IDS)) - self._events.setdefault(event, set())):
            raise fault(_("all 8 ids are taken. Call release_event_id."))
        return min(free)

    @instruction("TPipe::AllocEventID", None, "<HardEvent event>() -> int8_t")
    def alloc_event_id(self, event: int) -> int:
        """Takes the lowest free id of an event."""
        chosen = self.fetch_event_id(event)
        self._events[event].add(chosen)
        return chosen

    @instruction("TPipe::ReleaseEventID", None, "<HardEvent event>(int8_t id)")
    def release_event_id(self, id: int, event: int) -> None:
        """Gives an id back."""
        require_event(event, id)
        self._events.get(event, set()).discard(id)


CPP_NAMES[TPipe] = "PipeObject"  # kernel_operator.h derives TPipe from it


@public
def get_tpipe_ptr() -> TPipe:
    if not isinstance(pipe := current_core().registers.tpipe, TPipe):
        raise fault(_("the kernel has made no TPipe."), call="GetTPipePtr")
    return pipe
