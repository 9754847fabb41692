"""Calls that borrow the memory which TPipe has not handed out."""

from typing import Any

from ascend_gui.emulator.kernel.pipes import get_tpipe_ptr
from ascend_gui.emulator.kernel.tensors import LocalTensor, TPosition, memory_of_position, scalar_raw
from ascend_gui.emulator.machine.checks import require_range, require_type
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DType


@instruction("PopStackBuffer", None, "<T dtype, TPosition pos>(Local<T>& tensor) -> true")
def pop_stack_buffer(dtype: DType, pos: TPosition = TPosition.LCM) -> LocalTensor:
    """All that is left of a memory. It stays free, so each call gives the same bytes."""
    require_type("dtype", dtype, DType)
    memory = memory_of_position(pos)
    if (start := get_tpipe_ptr().used(memory)) >= memory.size:
        raise fault(_("TPipe has handed out all of {memory}.").format(memory=memory.name))
    return LocalTensor(dtype, pos, start, (memory.size - start) * 8 // dtype.bits)


@instruction("InitOutput", Pipe.MTE3, "<T>(Global<T> dst, uint32_t size, T value = 0)", traits=Trait.FILLS)
def init_output(dst: Region, size: int, value: Any = 0) -> None:
    """Fills `size` elements of GM. It waits for the vector unit first, and nothing waits for it."""
    _fill(dst, size, value)


def _fill(dst: Region, size: int, value: Any) -> None:
    core = current_core()
    require_range("size", size, 0, 2**63)
    if core.is_vector:
        write, raw = Access(dst, Span(int(size))), scalar_raw(value, dst.dtype)
        core.order.join(Pipe.V, Pipe.MTE3, core.device.steps)
        core.issue((write,), (), size, value)
        write.write(raw)


@instruction(
    "InitGlobalMemory",
    Pipe.MTE3,
    "<T>(Global<T> dst, uint64_t size, T value)",
    traits=Trait.FILLS,
    called_as="InitGlobalMemory Fill",
)
def init_global_memory(dst: Region, size: int, value: Any) -> None:
    """As InitOutput, but later copies to GM wait for it."""
    _fill(dst, size, value)
    (core := current_core()).order.join(Pipe.MTE3, Pipe.MTE3, core.device.steps)
