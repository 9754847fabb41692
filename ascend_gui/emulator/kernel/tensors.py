"""The tensors that a kernel holds: addresses and views in global memory, and buffers on the core."""

from enum import IntEnum
from typing import Any, TypeVar

import numpy as np

from ascend_gui.emulator.machine.checks import require_range, require_type, whole_number
from ascend_gui.emulator.machine.core import Core, current_core, fault
from ascend_gui.emulator.machine.declaring import instruction, public
from ascend_gui.emulator.machine.hazards.buffers import Buffer
from ascend_gui.emulator.machine.hazards.findings import HazardKind
from ascend_gui.emulator.machine.hazards.wording import spelt
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Memory, Region
from ascend_gui.emulator.machine.patterns import Grid, Span
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import UINT8, Array, DType

_View = TypeVar("_View", bound="_Tensor")
_POISON = 0x5A5A5A5A5A5A5A5A
_POISON_SIZE = -0x5A5A5A5A  # so that a loop up to it does nothing, however it is bounded


@public
class TPosition(IntEnum):
    GM = 0
    A1 = 1
    A2 = 2
    B1 = 3
    B2 = 4
    C1 = 5
    C2 = 6
    CO1 = 7
    CO2 = 8
    VECIN = 9
    VECOUT = 10
    VECCALC = LCM = 11
    SPM = SHM = 12
    TSCM = 13
    C2PIPE2GM = 14
    C2PIPE2LOCAL = 15
    MAX = 16


_MEMORIES = dict.fromkeys(TPosition, "UB") | {
    **dict.fromkeys((TPosition.A1, TPosition.B1, TPosition.C1, TPosition.SPM, TPosition.TSCM), "L1"),
    TPosition.A2: "L0A",
    TPosition.B2: "L0B",
    TPosition.CO1: "L0C",
    TPosition.C2: "BT",
    TPosition.C2PIPE2GM: "FB",
}
_OLDER_MEMORIES = _MEMORIES | {TPosition.C1: "UB", TPosition.C2: "L0C"}  # the 310P and the 910 have no bias table


def position_of(position: TPosition, call: str) -> TPosition:
    if type(position) is not TPosition:
        require_range("pos", position, 0, len(TPosition) - 1, call=call)
    return TPosition(position)


def memory_name(position: TPosition) -> str:
    if position is TPosition.GM:
        return "GM"
    return (_OLDER_MEMORIES if current_core().chip.family in ("310P", "910") else _MEMORIES)[position]


def memory_of_position(position: TPosition) -> Memory:
    if position is TPosition.GM:
        raise fault(_("GM is not a position on the core. Use a GlobalTensor."))
    return current_core().memory(memory_name(position))


def scalar_raw(value: Any, dtype: DType) -> Array:
    """A scalar argument as one raw element. Integers keep their low bits, as in C."""
    if isinstance(value, np.generic) and value.dtype.kind == "V":  # of ml_dtypes
        value = value.item()
    if not isinstance(value, int | float | complex | np.number | np.bool_) or (
        dtype.kind != "complex" and isinstance(value, complex | np.complexfloating)
    ):
        raise fault(_("{value!r} is not a {dtype} scalar.").format(value=value, dtype=dtype))
    if dtype.kind in ("int", "uint"):
        if not isinstance(value, int) and not np.isfinite(value):
            raise fault(_("{value!r} is not a {dtype} scalar.").format(value=value, dtype=dtype))
        return dtype.encode(np.array(int(value.real) % 2**64, np.uint64))
    return dtype.encode(float(value) if isinstance(value, int) else value)


def poison(dtype: DType) -> Any:
    """What a scalar read of unwritten memory gives. With 0, a wrong kernel would often pass."""
    if dtype.kind in ("float", "complex"):
        return float("nan")
    return dtype.decode(scalar_raw(_POISON, dtype)).item()


def report_unwritten_scalar(core: Core, memory: Memory) -> None:
    """Call this after the read has been recorded."""
    place = core.place(Pipe.S, core.device.steps - 1)
    text = _("{place} reads an element of {memory} that nothing wrote. A chip gives whatever was there before.")
    fix = _("Write every element before it is used, and check the counts and the masks.")
    core.report(HazardKind.UNDEFINED, [place], text.format(place=place, memory=memory.name), fix, is_error=False)


@public
class GlobalAddress:
    """A pointer into global memory. Adding n moves it by n elements."""

    def __init__(self, memory: Memory, dtype: DType, elements: int, offset: int = 0) -> None:
        self.memory, self.dtype, self.elements, self.offset = memory, dtype, elements, offset

    @property
    def region(self) -> Region:
        """From here to the end of the allocation."""
        return Region(self.memory, self.dtype, 0, self.memory.size * 8 // self.dtype.bits)[self.offset]

    def __add__(self, count: int) -> "GlobalAddress":
        offset = self.offset + whole_number("offset", count, call="GlobalAddress")
        return GlobalAddress(self.memory, self.dtype, self.elements, offset)

    __radd__ = __add__

    def __sub__(self, count: int) -> "GlobalAddress":
        return self + -whole_number("offset", count, call="GlobalAddress")


class _Tensor(Region):
    _origin: GlobalAddress  # of a GlobalTensor, as is the next
    _end: int | None = None  # of the size that the kernel gave, in bits
    _shape_info: Any = None

    def set_shape_info(self, shape_info: Any) -> None:
        self._shape_info = shape_info

    def get_shape_info(self) -> Any:
        return self._shape_info

    def __getitem__(self: _View, offset: int | slice) -> _View:
        if isinstance(offset, slice):
            if offset.stop is not None or offset.step is not None:
                raise fault(_("a view has a start only: write t[offset:]."), call=type(self).__name__)
            offset = 0 if offset.start is None else offset.start
        start = offset if type(offset) is int else whole_number("offset", offset, call=type(self).__name__)
        if (not 0 <= start <= self.size and not self._may_reach(start)) or start * self.dtype.bits % 8:
            if self.memory.name == "GM" and self.declared is None:
                raise fault(_("it points nowhere. Call set_global_buffer first."), call="GlobalTensor")
            problem = _("a view cannot start at element {start:,} of a {dtype} tensor in {memory} that has {size:,}.")
            problem = problem.format(start=start, dtype=self.dtype, memory=self.memory.name, size=self.size)
            raise fault(problem, call=type(self).__name__)
        view = object.__new__(type(self))
        if self.declared is None or self._shape_info is not None:
            view.__dict__ = self.__dict__.copy()
        else:  # a loop's view of GM, for which this is quicker
            view.memory, view.dtype, view._origin, view._end = self.memory, self.dtype, self._origin, self._end
        view.address, view.size = self.address + start * self.dtype.bits // 8, self.size - start
        if self.declared is not None:
            view.declared = self.declared - start
        return view

    def _may_reach(self, index: int) -> bool:
        """Whether a kernel can point at an element past the end. To touch it is an overrun."""
        if self.memory.is_global:
            return index >= 0 and self.declared is not None
        return index >= 0 and self.address + self.dtype.nbytes(index) < self.memory.size

    def __call__(self, index: int) -> Any:
        return self.get_value(index)

    def get_size(self) -> int:
        return max(self.size, 0)

    @instruction("Tensor::GetValue", Pipe.S, traits=Trait.MOVES)
    def get_value(self, index: Any = None, *, offset: int | None = None) -> Any:
        """Reads one element."""
        index = index if offset is None else offset  # pyasc's name for it in a GlobalTensor
        core, access = current_core(), self._element(index)
        core.issue((), (access,), index, read_alignment=1)
        if access.defined() is True:
            return self.dtype.decode(access.read()).item()
        report_unwritten_scalar(core, self.memory)
        return poison(self.dtype)

    @instruction("Tensor::SetValue", Pipe.S, traits=Trait.MOVES | Trait.FILLS)
    def set_value(self, index: Any = None, value: Any = None, *, offset: int | None = None) -> None:
        """Writes one element."""
        index = index if offset is None else offset
        access, raw = self._element(index), scalar_raw(value, self.dtype)
        current_core().issue((access,), (), index, value, write_alignment=1)
        access.write(raw)

    def _element(self, index: int) -> Access:
        if self.memory.kind not in ("GM", "UB"):
            raise fault(_("the scalar unit reaches only GM and UB, not {memory}.").format(memory=self.memory.name))
        if not 0 <= (index := whole_number("index", index)) < self.size:
            if not self._may_reach(index):
                require_range("index", index, 0, self.size - 1)
            if not index * self.dtype.bits % 8:
                return Access(self[index], Span(1))
        return Access(self, Grid((1,), (1,), index))


@public
class GlobalTensor(_Tensor):
    def __init__(self) -> None:
        super().__init__(Memory.blank("GM", 0, is_global=True), UINT8, 0, 0)

    @instruction("GlobalTensor::SetGlobalBuffer", None)
    def set_global_buffer(self, buffer: GlobalAddress, buffer_size: int | None = None) -> None:
        """Points the tensor at an address. The chip does not enforce the size."""
        if not isinstance(buffer, GlobalAddress):
            problem = _("it takes a tensor argument of the kernel, not {value!r}.")
            raise fault(problem.format(value=buffer))
        dtype, allocated = buffer.dtype, buffer.memory.size * 8 // buffer.dtype.bits
        require_range("offset", buffer.offset, 0, 2**63)
        if buffer.offset * dtype.bits % 8:
            raise fault(_("the address lies inside a byte."))
        start = buffer.offset  # an idle core may point past the end, so long as it touches nothing
        Region.__init__(self, buffer.memory, dtype, dtype.nbytes(start), allocated - start)
        self._origin, self.declared, self._end = buffer, buffer.elements - start, None
        if buffer_size is not None:
            self.declared = min(self.declared, size := whole_number("buffer_size", buffer_size))
            self._end = (start + size) * dtype.bits

    @instruction("GlobalTensor::GetSize", Pipe.S)
    def get_size(self) -> int:
        """The size that SetGlobalBuffer was given."""
        if self._end is not None:
            return max((self._end - self.address * 8) // self.dtype.bits, 0)
        core = current_core()
        text = _("{place} asks for a size that was never set. It gives a wrong value here, and any number on a chip.")
        fix = _("Give {call} the size.").format(call=spelt("SetGlobalBuffer", core.source))
        core.report(HazardKind.UNDEFINED, [core.place(Pipe.S)], text.format(place=core.place()), fix, is_error=False)
        return _POISON_SIZE

    def set_l2_cache_hint(self, mode: object = None, rw_mode: object = None) -> None:
        """The L2 cache changes only the speed."""

    def get_phy_addr(self, offset: int = 0) -> GlobalAddress:
        start = self.address * 8 // self.dtype.bits
        return GlobalAddress(
            self.memory, self.dtype, self._origin.elements, start + whole_number("offset", offset, call="GetPhyAddr")
        )


@public
class LocalTensor(_Tensor):
    _tag = 0

    @instruction("LocalTensor::LocalTensor", None, "<T dtype>(TPosition pos, uint32_t addr, uint32_t tile_size)")
    def __init__(self, dtype: DType, pos: TPosition = TPosition.VECIN, addr: int = 0, tile_size: int = 0) -> None:
        """Places a tensor by hand: `addr` in bytes, `tile_size` in elements."""
        require_type("dtype", dtype, DType)
        self.position = position_of(pos, "LocalTensor")
        memory = memory_of_position(self.position)
        require_range("addr", addr, 0, memory.size)
        super().__init__(memory, dtype, int(addr), 0)
        self._resize(tile_size)
        core = current_core()
        core.checker.buffers.place(Buffer(self.typed(UINT8), core.source))

    @classmethod
    def over(cls, buffer: Region, position: TPosition, dtype: DType) -> "LocalTensor":
        """All of a buffer that is known to lie within its memory."""
        tensor = object.__new__(cls)
        tensor.memory, tensor.dtype, tensor.address, tensor.position = buffer.memory, dtype, buffer.address, position
        tensor.size = buffer.size * buffer.dtype.bits // dtype.bits
        return tensor

    @instruction("LocalTensor::ReinterpretCast", None)
    def reinterpret_cast(self, dtype: DType) -> "LocalTensor":
        """The same bytes as elements of another dtype."""
        require_type("dtype", dtype, DType)
        return LocalTensor.over(self, self.position, dtype)

    def get_phy_addr(self, offset: int = 0) -> int:
        current_core().registers.results["addressed dtype"] = self.dtype  # for a list of addresses, as in pyasc
        return self.address + self.dtype.nbytes(whole_number("offset", offset, call="GetPhyAddr"))

    def get_length(self) -> int:
        return self.dtype.nbytes(self.size)

    def get_position(self) -> TPosition:
        return self.position

    @instruction("LocalTensor::SetSize", None)
    def set_size(self, size: int) -> None:
        """Sets how many elements the tensor has."""
        self._resize(size)

    @instruction("LocalTensor::SetBufferLen", None)
    def set_buffer_len(self, data_len: int) -> None:
        """Sets how many bytes the tensor has."""
        self._resize(whole_number("data_len", data_len) * 8 // self.dtype.bits)

    @instruction("LocalTensor::SetAddrWithOffset", None)
    def set_addr_with_offset(self, src: "LocalTensor", offset: int) -> None:
        """Points the tensor into another."""
        require_type("src", src, LocalTensor)
        vars(self).update(vars(src[offset].reinterpret_cast(self.dtype)))

    def set_user_tag(self, tag: int) -> None:
        self._tag = tag

    def get_user_tag(self) -> int:
        return self._tag

    def _resize(self, size: int) -> None:
        core = current_core()
        require_range("size", size, 0, 2**32 - 1)
        if (end := self.address + self.dtype.nbytes(int(size))) > self.memory.size:
            problem = _("it ends at byte {end:,} of {memory}, which has {size:,} on {chip}.")
            raise fault(
                problem.format(end=end, memory=self.memory.name, size=self.memory.size, chip=core.chip.name),
            )
        self.size = int(size)
