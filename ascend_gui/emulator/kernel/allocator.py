"""Two ways to get tensors with no queue: LocalMemAllocator, and pyasc's LocalTensorAuto."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache
from itertools import islice
from traceback import walk_stack
from types import CodeType
from typing import Any

from ascend_gui.emulator.kernel.pipes import TPipe
from ascend_gui.emulator.kernel.queues import TBuf
from ascend_gui.emulator.kernel.tensors import LocalTensor, TPosition, memory_of_position
from ascend_gui.emulator.machine.checks import require_range, require_type, whole_number
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import cpp_class, instruction, public
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.trace import Allocation
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import UINT8, DType


@public
class Hardware(IntEnum):
    GM = 0
    UB = 1
    L1 = 2
    L0A = 3
    L0B = 4
    L0C = 5
    BIAS = 6
    FIXBUF = 7
    MAX = 8


_POSITIONS = {
    Hardware.UB: TPosition.VECCALC,
    Hardware.L1: TPosition.A1,
    Hardware.L0A: TPosition.A2,
    Hardware.L0B: TPosition.B2,
    Hardware.L0C: TPosition.CO1,
    Hardware.BIAS: TPosition.C2,
    Hardware.FIXBUF: TPosition.C2PIPE2GM,
}


@cpp_class("<Hardware hard = Hardware::UB>()")
class LocalMemAllocator:
    """Hands out a memory from its first byte on."""

    def __init__(self, hard: Hardware = Hardware.UB) -> None:
        require_range("hard", hard, Hardware.UB, Hardware.FIXBUF, call="LocalMemAllocator")
        self._position, self._next = _POSITIONS[Hardware(hard)], 0

    @instruction(
        "LocalMemAllocator::Alloc",
        None,
        "<TPosition pos, T data_type, uint32_t tile_size>() -> Local<T>",
        "<TPosition pos, T data_type>(uint32_t tile_size) -> Local<T>",
        "<T data_type, uint32_t tile_size>() -> Local<T>",
        "<T data_type>(uint32_t tile_size) -> Local<T>",
        "<T data_type>(TPosition pos = @T::tPos, uint32_t tile_size = @T::size()) -> Local<T>",  # of a TensorTrait
    )
    def alloc(self, pos: TPosition | None = None, data_type: Any = None, tile_size: int = 0) -> LocalTensor:
        """The next `tile_size` elements. Nothing aligns them."""
        core, tensor = current_core(), LocalTensor(data_type, pos or self._position, self._next, tile_size)
        if tensor.memory is not (memory := memory_of_position(self._position)):
            problem = _("{position} does not lie in {memory}.")
            raise fault(problem.format(position=tensor.position.name, memory=memory.name))
        self._next += tensor.get_length()
        buffer = Region(memory, UINT8, tensor.address, tensor.get_length())
        core.device.trace.allocations.append(
            Allocation(core.index, core.device.steps, tensor.position.name, buffer, core.source)
        )
        return tensor

    @instruction("LocalMemAllocator::GetCurAddr", None, "() -> uint32_t")
    def get_cur_addr(self) -> int:
        """The first byte that is still free."""
        return self._next


@lru_cache(maxsize=1024)
def _position(code: CodeType, offset: int) -> tuple[object, ...]:
    """The line and columns of a call. Its offset alone may change once Python has optimised the code."""
    if sys.version_info < (3, 11):  # which neither optimises nor knows columns
        return code, offset
    return code.co_filename, next(islice(code.co_positions(), offset // 2, None))


@public
class LocalTensorAuto(LocalTensor):
    """pyasc's tensor with no queue: its compiler gives each such line a buffer, and orders its uses."""

    @instruction("LocalTensorAuto::LocalTensorAuto", None)
    def __init__(self, dtype: DType, shape: int | Sequence[int]) -> None:
        core = current_core()
        require_type("dtype", dtype, DType)
        size = math.prod(whole_number("shape", each) for each in (shape if isinstance(shape, Sequence) else [shape]))
        # pyasc inlines every call, so a function that is called from two lines has two buffers.
        place = tuple(_position(frame.f_code, frame.f_lasti) for frame, _line in walk_stack(sys._getframe()))
        if (key := (place, dtype, size)) not in core.registers.automatic:
            buffer, pipe = TBuf(), core.registers.tpipe or TPipe()
            pipe.init_buffer(buf=buffer, num=dtype.nbytes(size))
            core.registers.automatic[key] = buffer
            core.checker.order_automatically(buffer.buffers[0])
            core.launch.sync = replace(core.launch.sync, insert_sync=True)
        vars(self).update(vars(core.registers.automatic[key].get(dtype)))
