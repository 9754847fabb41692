"""TPipe hands out the core's memory; queues pass its buffers from one unit to the next."""

from collections import deque
from enum import IntEnum
from itertools import permutations
from typing import Any

from ascend_gui.emulator.core import current_core
from ascend_gui.emulator.memory import Region
from ascend_gui.emulator.tensors import LocalTensor, TPosition, memory_at, position_of, whole_number
from ascend_gui.emulator.trace import Allocation
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BLOCK_BYTES, UINT8, DType

_ALIGNMENTS = {"L0A": 512, "L0B": 512, "L0C": 1024, "BT": 64}
_UNITS = ("MTE1", "MTE2", "MTE3", "V", "M", "S", "FIX")
_EVENT_IDS = 8

HardEvent = IntEnum("HardEvent", [*map("_".join, permutations(_UNITS, 2)), "V_V", "M_M"], start=0)  # type: ignore[misc]
PipeID = IntEnum("PipeID", [f"PIPE_{unit}" for unit in (*_UNITS, "ALL")], start=0)  # type: ignore[misc]


class _Owner:
    """What a TPipe gives buffers to."""

    def __init__(self, position: TPosition) -> None:
        self.position = position_of(type(self).__name__, position)
        self.buffers: list[Region] = []

    def take(self, buffers: list[Region]) -> None:
        self.buffers = buffers

    def _require_buffers(self, instruction: str, dtype: DType) -> None:
        if not self.buffers:
            raise current_core().fault(instruction, _("it has no buffer. Call init_buffer first."))
        if type(dtype) is not DType:
            current_core().require_type(instruction, "dtype", dtype, DType)


class TBuf(_Owner):
    def __init__(self, pos: TPosition = TPosition.VECCALC) -> None:
        super().__init__(pos)

    def get(self, dtype: DType, len: int | None = None) -> LocalTensor:
        self._require_buffers("TBuf.Get", dtype)
        tensor = LocalTensor.over(self.buffers[0], self.position, dtype)
        if len is not None:
            current_core().require_range("TBuf.Get", "len", len, 0, tensor.size)
            tensor.set_size(len)
        return tensor

    def get_with_offset(self, size: int, buf_offset: int, dtype: DType) -> LocalTensor:
        """`size` elements from the byte `buf_offset`."""
        start = whole_number("TBuf.GetWithOffset", "buf_offset", buf_offset)
        tensor = self.get(UINT8)[start:].reinterpret_cast(dtype)
        current_core().require_range("TBuf.GetWithOffset", "size", size, 0, tensor.size)
        tensor.set_size(size)
        return tensor


class TQueBind(_Owner):
    def __init__(self, src: TPosition = TPosition.VECIN, dst: TPosition = TPosition.VECOUT, depth: int = 1) -> None:
        name = type(self).__name__
        src, dst = position_of(name, src), position_of(name, dst)
        super().__init__(dst if src is TPosition.GM else src)
        self.depth = whole_number(name, "depth", depth)
        self.take([])

    def take(self, buffers: list[Region]) -> None:
        super().take(buffers)
        self._free, self._queued = deque(buffers), deque[Region]()

    def alloc_tensor(self, dtype: DType) -> LocalTensor:
        self._require_buffers("AllocTensor", dtype)
        if not self._free:
            problem = _("all {count} buffers of the queue are in use. Call free_tensor, or give init_buffer more.")
            raise current_core().fault("AllocTensor", problem.format(count=len(self.buffers)))
        return LocalTensor.over(self._free.popleft(), self.position, dtype)

    def enque(self, tensor: LocalTensor) -> bool:
        buffer = self._held("EnQue", tensor)
        if len(self._queued) >= max(self.depth, 1):
            problem = _("the queue is full at its depth of {depth}. Call deque first, or deepen it.")
            raise current_core().fault("EnQue", problem.format(depth=self.depth))
        self._queued.append(buffer)
        return True

    def deque(self, dtype: DType) -> LocalTensor:
        if not self._queued:
            raise current_core().fault("DeQue", _("the queue is empty. Call enque first."))
        self._require_buffers("DeQue", dtype)
        return LocalTensor.over(self._queued.popleft(), self.position, dtype)

    def free_tensor(self, tensor: LocalTensor) -> None:
        self._free.append(self._held("FreeTensor", tensor))

    def has_idle_buffer(self) -> bool:
        return bool(self._free)

    def has_tensor_in_que(self) -> bool:
        return bool(self._queued)

    def get_tensor_count_in_que(self) -> int:
        return len(self._queued)

    def vacant_in_que(self) -> bool:
        return len(self._queued) < self.depth

    def _held(self, instruction: str, tensor: LocalTensor) -> Region:
        """The tensor's buffer, which the kernel must have in hand."""
        if not isinstance(tensor, Region):
            current_core().require_type(instruction, "tensor", tensor, LocalTensor)
        buffer = self._holding(tensor)
        if buffer is None:
            problem = _("the tensor at byte {address} of {memory} did not come from this queue.")
        elif buffer in self._free:
            problem = _("the tensor at byte {address} of {memory} has been freed.")
        elif buffer in self._queued:
            problem = _("the tensor at byte {address} of {memory} is still in the queue. Call deque first.")
        else:
            return buffer
        raise current_core().fault(instruction, problem.format(address=tensor.address, memory=tensor.memory.name))

    def _holding(self, tensor: Region) -> Region | None:
        for buffer in self.buffers:
            if buffer.memory is tensor.memory and 0 <= tensor.address - buffer.address < buffer.size:
                return buffer
        return None


class TQue(TQueBind):
    def __init__(self, pos: TPosition = TPosition.VECIN, depth: int = 1) -> None:
        super().__init__(pos, pos, depth)


class TPipe:
    def __init__(self) -> None:
        self._owners: list[_Owner] = []
        self.reset()

    def reset(self) -> None:
        core = current_core()
        for owner in self._owners:
            owner.take([])
        self._owners = []
        self._used: dict[str, int] = {}
        self._events: dict[int, set[int]] = {}
        core.registers["pipe"] = self
        if core.chip.family in ("950", "A2", "310B"):
            core.registers["padding"] = 0

    init = destroy = reset

    def init_buffer(
        self,
        que: _Owner | None = None,
        num: int = 1,
        len: int | None = None,
        *,
        buf: TBuf | None = None,
        label: str = "",
    ) -> None:
        """`(que, num, len)` gives a queue `num` buffers of `len` bytes; `(buf, num)` gives a TBuf `num` bytes."""
        core, owner = current_core(), buf if que is None else que
        if not isinstance(owner, _Owner) or (len is None and not isinstance(owner, TBuf)):
            raise core.fault("InitBuffer", _("it takes (que, num, len) or (buf, num)."))
        count, length = (1, num) if len is None else (num, len)
        core.require_range("InitBuffer", "num", count, 1, 64)
        core.require_range("InitBuffer", "len", length, 1, 2**32 - 1)
        memory = memory_at(core, "InitBuffer", owner.position)
        length, start = int(length), self._used.get(memory.name, 0)
        length += -length % _ALIGNMENTS.get(memory.name, BLOCK_BYTES)
        if (end := start + int(count) * length) > memory.size:
            problem = _(
                "{memory} is full: {count} x {length:,} bytes are asked for, and {free:,} of {size:,} are free."
            )
            free = memory.size - start
            raise core.fault(
                "InitBuffer",
                problem.format(memory=memory.name, count=count, length=length, free=free, size=memory.size),
            )
        self._used[memory.name] = end
        self._owners.append(owner)
        owner.take([Region(memory, UINT8, address, length) for address in range(start, end, length)])
        label = label or owner.position.name
        core.device.trace.allocations += [
            Allocation(core.index, core.device.steps, label, buffer) for buffer in owner.buffers
        ]

    def fetch_event_id(self, event: int) -> int:
        _require_event("AllocEventID", event)
        free = set(range(_EVENT_IDS)) - self._events.setdefault(event, set())
        if not free:
            raise current_core().fault("AllocEventID", _("all 8 ids are taken. Call release_event_id."))
        return min(free)

    def alloc_event_id(self, event: int) -> int:
        chosen = self.fetch_event_id(event)
        self._events[event].add(chosen)
        return chosen

    def release_event_id(self, id: int, event: int) -> None:
        _require_event("ReleaseEventID", event, id)
        self._events.get(event, set()).discard(id)


def get_tpipe_ptr() -> TPipe:
    core = current_core()
    if not isinstance(pipe := core.registers.get("pipe"), TPipe):
        raise core.fault("GetTPipePtr", _("the kernel has made no TPipe."))
    return pipe


def set_flag(event: int, event_id: int = 0) -> None:
    _require_event("SetFlag", event, event_id)
    _flags().append((event, event_id))


def wait_flag(event: int, event_id: int = 0) -> None:
    _require_event("WaitFlag", event, event_id)
    if (event, event_id) not in _flags():
        problem = _("no set_flag({event}, {id}) came before it, so a chip would wait for ever.")
        raise current_core().fault("WaitFlag", problem.format(event=HardEvent(event).name, id=event_id))
    _flags().remove((event, event_id))


def pipe_barrier(pipe: int) -> None:
    """Instructions run in order here, so there is nothing to wait for."""
    current_core().require_range("PipeBarrier", "pipe", pipe, 0, len(PipeID) - 1)


def _require_event(instruction: str, event: int, event_id: int = 0) -> None:
    core = current_core()
    core.require_range(instruction, "event", event, 0, len(HardEvent) - 1)
    core.require_range(instruction, "event_id", event_id, 0, _EVENT_IDS - 1)


def _flags() -> list[Any]:
    flags: list[Any] = current_core().registers.setdefault("flags", [])
    return flags
