"""Queues pass their buffers from one pipe to the next. A TBuf is a buffer with no order."""

from collections import deque

from ascend_gui.emulator.kernel.tensors import LocalTensor, TPosition, memory_name, position_of
from ascend_gui.emulator.machine.checks import require_range, require_type, whole_number
from ascend_gui.emulator.machine.core import Core, current_core, fault
from ascend_gui.emulator.machine.declaring import cpp_class, instruction
from ascend_gui.emulator.machine.hazards.buffers import FREE, HELD, QUEUED, Buffer
from ascend_gui.emulator.machine.hazards.findings import HazardKind
from ascend_gui.emulator.machine.hazards.order import Event
from ascend_gui.emulator.machine.hazards.wording import spelt
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import UINT8, DType

_PIPES = {  # the pipe that fills a queue's buffer and the one that uses it, by the memories of its two positions
    ("GM", "UB"): (Pipe.MTE2, Pipe.V),
    ("UB", "GM"): (Pipe.V, Pipe.MTE3),
    ("UB", "UB"): (Pipe.MTE2, Pipe.MTE3),
    ("GM", "L1"): (Pipe.MTE2, Pipe.MTE1),
    ("UB", "L1"): (Pipe.MTE3, Pipe.MTE1),
    ("L1", "UB"): (Pipe.MTE1, Pipe.V),
    **{("GM", target): (Pipe.MTE2, Pipe.M) for target in ("L0A", "L0B")},
    **{("L1", target): (Pipe.MTE1, Pipe.M) for target in ("L0A", "L0B", "BT")},
    ("L1", "FB"): (Pipe.MTE1, Pipe.FIX),
    ("UB", "L0C"): (Pipe.V, Pipe.M),
    **{("L0C", target): (Pipe.M, Pipe.FIX) for target in ("GM", "UB", "L1")},
}
_SOURCES = {  # of a TQue at each position that data arrives at
    **dict.fromkeys((TPosition.VECIN, TPosition.A1, TPosition.B1, TPosition.C1, TPosition.TSCM), TPosition.GM),
    TPosition.A2: TPosition.A1,
    TPosition.B2: TPosition.B1,
    TPosition.C2: TPosition.C1,
    TPosition.C2PIPE2GM: TPosition.B1,
}
_TARGETS = {TPosition.VECOUT: TPosition.GM, TPosition.CO2: TPosition.GM, TPosition.CO1: TPosition.CO2}
_OWN_POSITIONS = "TPosition src_user_pos, TPosition dst_user_pos"


class BufferOwner:
    """A queue or a TBuf, which gets its buffers from a TPipe or a TBufPool."""

    def __init__(self, position: TPosition) -> None:
        self.position = position_of(position, type(self).__name__)
        self.buffers: list[Buffer] = []
        self.shortage = ""  # why InitBuffer could give it none

    def take(self, buffers: list[Buffer]) -> None:
        self.buffers = buffers

    def _require_buffers(self, dtype: object) -> None:
        if not self.buffers:
            raise fault(self.shortage or _("it has no buffer. Call init_buffer first."))
        require_type("dtype", dtype, DType)


@cpp_class("<TPosition pos = TPosition::VECCALC>()")
class TBuf(BufferOwner):
    """One buffer with no queue, and so with no synchronisation."""

    def __init__(self, pos: TPosition = TPosition.VECCALC) -> None:
        super().__init__(pos)

    @instruction(
        "TBuf::Get",
        None,
        "<T dtype>() -> Local<T>",
        "<T dtype>(uint32_t len) -> Local<T>",
        called_as="Get AllocTensor DeQue",
    )
    def get(self, dtype: DType, len: int | None = None) -> LocalTensor:
        """The buffer as a tensor, or its first `len` elements."""
        self._require_buffers(dtype)
        tensor = LocalTensor.over(self.buffers[0].region, self.position, dtype)
        if len is not None:
            require_range("len", len, 0, 2**32 - 1)
            if len > tensor.size:  # a chip does not check it
                text = _("Get asks for {count:,} elements of a buffer that holds {size:,}. The tensor has only those.")
                current_core().note(NoteKind.PITFALL, text.format(count=len, size=tensor.size))
            tensor.size = min(int(len), tensor.size)
        return tensor

    alloc_tensor = get  # pyasc has both names

    @instruction("TBuf::FreeTensor", None, "<T>(Local<T> tensor)", called_as="FreeTensor EnQue")
    def free_tensor(self, tensor: LocalTensor) -> None:
        """Does nothing, as on a chip: a TBuf orders no pipes."""

    @instruction("TBuf::GetWithOffset", None, "<T dtype>(uint32_t size, uint32_t buf_offset) -> Local<T>")
    def get_with_offset(self, size: int, buf_offset: int, dtype: DType) -> LocalTensor:
        """`size` elements from the byte `buf_offset`."""
        tensor = self.get(UINT8)[whole_number("buf_offset", buf_offset) :].reinterpret_cast(dtype)
        require_range("size", size, 0, tensor.size)
        tensor.size = int(size)
        return tensor


@cpp_class("<TPosition src, TPosition dst, int32_t depth, auto _mask = 0>()")
class TQueBind(BufferOwner):
    """A queue between two positions. They alone decide which two pipes it orders."""

    def __init__(self, src: TPosition = TPosition.VECIN, dst: TPosition = TPosition.VECOUT, depth: int = 1) -> None:
        name = type(self).__name__
        self.src, self.dst = position_of(src, name), position_of(dst, name)
        super().__init__(self.src if self.dst in (TPosition.GM, TPosition.CO2) else self.dst)
        self.depth = whole_number("depth", depth, call=name)
        self._queued, self._cursor = deque[Buffer](), 0

    def take(self, buffers: list[Buffer]) -> None:
        super().take(buffers)
        self._core, self._cursor = current_core(), 0
        self._queued.clear()
        if buffers:
            self._forward = _forward_event(self._core, self.src, self.dst)
            self._backward = self._core.order.event(self._forward.target, self._forward.source)
            has_locks = self._core.chip.family == "950" and buffers[0].region.memory.kind == "UB"  # in place of flags
            self._most_ids = len(self._forward.free_ids) if has_locks else self._core.chip.event_ids
        for buffer in buffers:
            buffer.state, buffer.forward, buffer.backward = FREE, self._forward, self._backward

    @instruction(
        "TQueBind::AllocTensor", None, "<T dtype>() -> Local<T>", "<T dtype>(Local<T>& tensor)", traits=Trait.SYNC
    )
    def alloc_tensor(
        self, dtype: DType | LocalTensor | None = None, *, tensor: LocalTensor | None = None
    ) -> LocalTensor:
        """Takes the next free buffer, once its last user has finished. At depth 0, give the tensor to point at it."""
        if type(dtype) is not DType or not self.buffers:
            if not isinstance(tensor := tensor or dtype, LocalTensor):  # type: ignore[assignment]
                self._require_buffers(dtype)
            assert tensor
            tensor.__dict__ = vars(self.alloc_tensor(tensor.dtype))
            return tensor
        buffers = self.buffers
        for _turn in buffers:
            buffer = buffers[self._cursor]
            self._cursor = (self._cursor + 1) % len(buffers)
            if buffer.state is FREE:
                return self._hand_out(buffer, dtype)
        problem = _("all {count} buffers of the queue are in use. Call free_tensor, or give init_buffer more.")
        raise fault(problem.format(count=len(buffers)))

    @instruction(
        "TQueBind::EnQue",
        None,
        "<T>(Local<T> tensor) -> true",
        f"<{_OWN_POSITIONS}, T>(Local<T> tensor) -> true",
        traits=Trait.SYNC,
    )
    def enque(
        self, tensor: LocalTensor, src_user_pos: TPosition | None = None, dst_user_pos: TPosition = TPosition.GM
    ) -> bool:
        """Passes a tensor on to the next pipe. Two positions choose other pipes than the queue's own."""
        if len(self._queued) >= self.depth > 0:
            problem = _("the queue is full at its depth of {depth}. Call deque first, or deepen it.")
            raise fault(problem.format(depth=self.depth))
        buffer = self._held_buffer(tensor)
        event = self._forward if src_user_pos is None else _forward_event(self._core, src_user_pos, dst_user_pos)
        self._take_back(buffer, event)
        buffer.state = QUEUED
        self._queued.append(buffer)
        return True

    @instruction(
        "TQueBind::DeQue",
        None,
        "<T dtype = uint8_t>() -> Local<T>",
        f"<{_OWN_POSITIONS}, T dtype>() -> Local<T>",
        "<T>(Local<T> tensor)",
        traits=Trait.SYNC,
    )
    def deque(
        self,
        dtype: DType | LocalTensor | None = None,
        src_user_pos: TPosition | None = None,
        dst_user_pos: TPosition = TPosition.GM,
        *,
        tensor: LocalTensor | None = None,
    ) -> LocalTensor:
        """Takes the oldest tensor of the queue, once the pipe before has finished with it. At depth 0, name it."""
        if not self._queued:
            raise fault(_("the queue is empty. Call enque first."))
        if type(dtype) is not DType:
            if not isinstance(tensor := tensor or dtype, LocalTensor):  # type: ignore[assignment]
                self._require_buffers(dtype)
            assert tensor
            if not (buffer := next((each for each in self._queued if each.region.contains(tensor)), None)):
                raise fault(_("the queue is empty. Call enque first."))
            self._queued.remove(buffer)
            return self._hand_out(buffer, tensor.dtype)
        flag = None if src_user_pos is None else self._queued[0].flag
        if flag and flag[0] is not _forward_event(self._core, src_user_pos, dst_user_pos):  # type: ignore[arg-type]
            raise fault(_("its positions differ from those of the tensor's enque, so a chip would wait for ever."))
        return self._hand_out(self._queued.popleft(), dtype)

    @instruction("TQueBind::FreeTensor", None, "<T>(Local<T> tensor)", traits=Trait.SYNC)
    def free_tensor(self, tensor: LocalTensor) -> None:
        """Gives a tensor's buffer back."""
        buffer = (self._queued and self._taken_from_queue(tensor)) or self._held_buffer(tensor)
        self._take_back(buffer, self._backward)
        buffer.state = FREE

    def _taken_from_queue(self, tensor: LocalTensor) -> Buffer | None:
        """A chip frees a tensor that is still in the queue. Nothing then waits for the flag of its EnQue."""
        for buffer in self._queued:
            if buffer.region.address == getattr(tensor, "address", None) and buffer.region.memory is tensor.memory:
                self._queued.remove(buffer)
                core, place = self._core, self._core.place()
                message = _(
                    "{place} frees a tensor that is still in the queue, so nothing waits for the flag of {enque}."
                )
                message = message.format(place=place, enque=spelt("EnQue", core.source))
                fix = _("Call {deque} first.").format(deque=spelt("DeQue", core.source))
                core.report(HazardKind.FLAG, [place], message, fix)
                return buffer
        return None

    @instruction("TQueBind::FreeAllEvent", None, "()", traits=Trait.SYNC)
    def free_all_event(self) -> None:
        """Waits for the last users of the free buffers, and gives their event ids back."""
        core = current_core()
        wait_for_free_buffers(self.buffers, core.device.steps)
        core.record_sync()

    @instruction("TQueBind::HasIdleBuffer", None, "() -> bool")
    def has_idle_buffer(self) -> bool:
        """Whether AllocTensor would find a buffer."""
        return any(buffer.state is FREE for buffer in self.buffers)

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

    def _hand_out(self, buffer: Buffer, dtype: DType) -> LocalTensor:
        buffer.state, step = HELD, self._record(buffer)
        if flag := buffer.flag:
            buffer.flag = None
            flag[0].wait(flag[2], step, flag[1])
        return LocalTensor.over(buffer.region, self.position, dtype)

    def _record(self, buffer: Buffer) -> int:
        """Records the running call, and gives its step."""
        core = self._core
        if not (record := buffer.calls.get(core.source)) or record[0] is not core.instruction:
            record = buffer.calls[core.source] = Record(
                core.instruction, core.index, core.source, (), (), (buffer.region,)
            )
        buffer.last_call, buffer.last_step = record, core.device.steps
        core.device.record(record)
        return buffer.last_step

    def _take_back(self, buffer: Buffer, event: Event) -> None:
        buffer.flag = flag = event.set_free_id(step := self._record(buffer))
        if flag[1] >= self._most_ids:
            core, place = self._core, self._core.place(step=step)
            message = _(
                "{place} needs an id of {event}, but all {most} are taken. Each buffer at a position holds one."
            )
            fix = _("Use at most {most} buffers at one position, or call {free} on a queue that is done.")
            fix = fix.format(most=self._most_ids, free=spelt("FreeAllEvent", core.source))
            core.report(
                HazardKind.FLAG, [place], message.format(place=place, event=event.name, most=self._most_ids), fix
            )

    def _held_buffer(self, tensor: LocalTensor) -> Buffer:
        if not isinstance(tensor, Region):
            require_type("tensor", tensor, LocalTensor)
        problem = ""
        for buffer in self.buffers:
            region = buffer.region
            if 0 <= tensor.address - region.address < (region.size or 1) and region.memory is tensor.memory:
                if buffer.state is HELD:
                    return buffer
                if buffer.state is FREE:
                    problem = _("the tensor at byte {address} of {memory} has been freed.")
                else:
                    problem = _("the tensor at byte {address} of {memory} is still in the queue. Call deque first.")
        problem = problem or _("the tensor at byte {address} of {memory} did not come from this queue.")
        raise fault(problem.format(address=tensor.address, memory=tensor.memory.name))


@cpp_class("<TPosition pos, int32_t depth, auto _mask = 0>()")
class TQue(TQueBind):
    """A queue of the buffers at one position."""

    def __init__(self, pos: TPosition = TPosition.VECIN, depth: int = 1) -> None:
        pos = position_of(pos, "TQue")
        super().__init__(_SOURCES.get(pos, pos), _TARGETS.get(pos, pos), depth)


def _forward_event(core: Core, src: TPosition, dst: TPosition) -> Event:
    names = [memory_name(position_of(position, core.instruction.name)) for position in (src, dst)]
    if not (pipes := _PIPES.get((names[0], names[1]))):
        raise fault(_("no queue leads from {src} to {dst}.").format(src=TPosition(src).name, dst=TPosition(dst).name))
    source, target = pipes
    return core.order.event(source, Pipe.V if target is Pipe.FIX and not core.chip.has_fixpipe else target)


def wait_for_free_buffers(buffers: list[Buffer], step: int) -> None:
    for buffer in buffers:
        if buffer.flag and buffer.state is FREE:
            (event, event_id, signal), buffer.flag = buffer.flag, None
            event.wait(signal, step, event_id)


@instruction("KeepUserTag", None, "<T>(Local<T> tensor, int32_t tag)")
def keep_user_tag(tensor: LocalTensor, tag: int) -> None:
    """LocalTensor::SetUserTag: a number that stays with the buffer on its way through a queue."""
    current_core().registers.results[f"tag {tensor.memory.name} {tensor.address}"] = int(tag)


@instruction("UserTagOf", None, "<T>(Local<T> tensor) -> int32_t")
def user_tag_of(tensor: LocalTensor) -> int:
    """LocalTensor::GetUserTag."""
    return int(current_core().registers.results.get(f"tag {tensor.memory.name} {tensor.address}", 0))
