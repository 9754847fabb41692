"""The tensors that a kernel holds: addresses and views in global memory, and buffers on the core."""

from enum import IntEnum
from typing import Any, TypeVar

import numpy as np

from ascend_gui.emulator.core import Core, current_core
from ascend_gui.emulator.memory import Access, Memory, Region
from ascend_gui.emulator.patterns import Grid
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import UINT8, Array, DType

_View = TypeVar("_View", bound="_Tensor")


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
    VECCALC = 11


_MEMORIES = dict.fromkeys(TPosition, "UB") | {
    **dict.fromkeys((TPosition.A1, TPosition.B1, TPosition.C1), "L1"),
    TPosition.A2: "L0A",
    TPosition.B2: "L0B",
    TPosition.CO1: "L0C",
    TPosition.C2: "BT",
}


def position_of(instruction: str, position: TPosition) -> TPosition:
    if type(position) is TPosition:
        return position
    current_core().require_range(instruction, "pos", position, 0, len(TPosition) - 1)
    return TPosition(position)


def memory_at(core: Core, instruction: str, position: TPosition) -> Memory:
    if position is TPosition.GM:
        raise core.fault(instruction, _("GM is not a position on the core. Use a GlobalTensor."))
    return core.memory(_MEMORIES[position])


def whole_number(instruction: str, name: str, value: Any) -> int:
    if type(value) is not int:
        current_core().require_whole(instruction, name, value)
    return int(value)


def scalar_raw(core: Core, instruction: str, value: Any, dtype: DType) -> Array:
    """A scalar argument as one raw element. Integers keep their low bits, as in C."""
    if isinstance(value, np.generic) and value.dtype.kind == "V":  # of ml_dtypes
        value = value.item()
    if not isinstance(value, int | float | complex | np.number | np.bool_) or (
        dtype.kind != "complex" and isinstance(value, complex | np.complexfloating)
    ):
        raise core.fault(instruction, _("{value!r} is not a {dtype} scalar.").format(value=value, dtype=dtype))
    if dtype.kind in ("int", "uint"):
        if not isinstance(value, int) and not np.isfinite(value):
            raise core.fault(instruction, _("{value!r} is not a {dtype} scalar.").format(value=value, dtype=dtype))
        return dtype.encode(np.array(int(value.real) % 2**64, np.uint64))
    return dtype.encode(float(value) if isinstance(value, int) else value)


class GlobalAddress:
    """A pointer into global memory. Adding n moves it by n elements."""

    def __init__(self, memory: Memory, dtype: DType, elements: int, offset: int = 0) -> None:
        self.memory, self.dtype, self.elements, self.offset = memory, dtype, elements, offset

    def __add__(self, count: int) -> "GlobalAddress":
        return GlobalAddress(
            self.memory, self.dtype, self.elements, self.offset + whole_number("GlobalAddress", "offset", count)
        )

    __radd__ = __add__

    def __sub__(self, count: int) -> "GlobalAddress":
        return self + -whole_number("GlobalAddress", "offset", count)


class _Tensor(Region):
    def __getitem__(self: _View, offset: int | slice) -> _View:
        if isinstance(offset, slice):
            if offset.stop is not None or offset.step is not None:
                raise current_core().fault(type(self).__name__, _("a view has a start only: write t[offset:]."))
            offset = 0 if offset.start is None else offset.start
        start = whole_number(type(self).__name__, "offset", offset)
        if not 0 <= start <= self.size or start * self.dtype.bits % 8:
            problem = _("a view cannot start at element {start:,} of a {dtype} tensor in {memory} that has {size:,}.")
            raise current_core().fault(
                type(self).__name__,
                problem.format(start=start, dtype=self.dtype, memory=self.memory.name, size=self.size),
            )
        view = object.__new__(type(self))
        view.__dict__.update(self.__dict__)
        view.address += start * self.dtype.bits // 8
        view.size -= start
        if self.declared is not None:
            view.declared = self.declared - start
        return view

    def __call__(self, index: int) -> Any:
        return self.get_value(index)

    def get_size(self) -> int:
        return self.size if self.declared is None else max(self.declared, 0)

    def get_value(self, index: int) -> Any:
        core, access = self._element("GetValue", index)
        core.issue("GetValue", (), (access,), index, read_alignment=1)
        if access.defined() is not True:
            note = _("GetValue read an element of {memory} that nothing wrote. It is 0 here, and a leftover on a chip.")
            core.device.note(note.format(memory=self.memory.name))
        return self.dtype.decode(access.read()).item()

    def set_value(self, index: int, value: Any) -> None:
        core, access = self._element("SetValue", index)
        raw = scalar_raw(core, "SetValue", value, self.dtype)
        core.issue("SetValue", (access,), (), index, value, write_alignment=1)
        access.write(raw)

    def _element(self, instruction: str, index: int) -> tuple[Core, Access]:
        core = current_core()
        core.require_range(instruction, "index", index, 0, self.size - 1)
        return core, Access(self, Grid((1,), (1,), int(index)))


class GlobalTensor(_Tensor):
    def __init__(self) -> None:
        super().__init__(Memory.blank("GM", 0, is_global=True), UINT8, 0, 0)

    def __getitem__(self, offset: int | slice) -> "GlobalTensor":
        if not self.memory.size and self.declared is None:
            raise current_core().fault("GlobalTensor", _("it points nowhere. Call set_global_buffer first."))
        return super().__getitem__(offset)

    def set_global_buffer(self, buffer: GlobalAddress, buffer_size: int | None = None) -> None:
        core = current_core()
        if not isinstance(buffer, GlobalAddress):
            problem = _("it takes a tensor argument of the kernel, not {value!r}.")
            raise core.fault("SetGlobalBuffer", problem.format(value=buffer))
        dtype, allocated = buffer.dtype, buffer.memory.size * 8 // buffer.dtype.bits
        core.require_range("SetGlobalBuffer", "offset", buffer.offset, 0, 2**63)
        if buffer.offset * dtype.bits % 8:
            raise core.fault("SetGlobalBuffer", _("the address lies inside a byte."))
        start = min(buffer.offset, allocated)  # an idle core may point past the end, so long as it touches nothing
        super().__init__(buffer.memory, dtype, dtype.nbytes(start), allocated - start)
        self._origin, rest = buffer, max(buffer.elements - start, 0)
        self.declared = (
            rest if buffer_size is None else min(rest, whole_number("SetGlobalBuffer", "buffer_size", buffer_size))
        )

    def get_phy_addr(self, offset: int = 0) -> GlobalAddress:
        start = self.address * 8 // self.dtype.bits
        return GlobalAddress(
            self.memory, self.dtype, self._origin.elements, start + whole_number("GetPhyAddr", "offset", offset)
        )


class LocalTensor(_Tensor):
    """Placed by hand: `addr` in bytes, `tile_size` in elements."""

    def __init__(self, dtype: DType, pos: TPosition = TPosition.VECIN, addr: int = 0, tile_size: int = 0) -> None:
        core = current_core()
        core.require_type("LocalTensor", "dtype", dtype, DType)
        self.position = position_of("LocalTensor", pos)
        memory = memory_at(core, "LocalTensor", self.position)
        core.require_range("LocalTensor", "addr", addr, 0, memory.size)
        super().__init__(memory, dtype, int(addr), 0)
        self.set_size(tile_size)

    @classmethod
    def over(cls, buffer: Region, position: TPosition, dtype: DType) -> "LocalTensor":
        """All of a buffer that is known to lie within its memory."""
        tensor = object.__new__(cls)
        Region.__init__(tensor, buffer.memory, dtype, buffer.address, buffer.size * buffer.dtype.bits // dtype.bits)
        tensor.position = position
        return tensor

    def reinterpret_cast(self, dtype: DType) -> "LocalTensor":
        current_core().require_type("ReinterpretCast", "dtype", dtype, DType)
        return LocalTensor.over(self, self.position, dtype)

    def get_phy_addr(self, offset: int = 0) -> int:
        return self.address + self.dtype.nbytes(whole_number("GetPhyAddr", "offset", offset))

    def get_length(self) -> int:
        return self.dtype.nbytes(self.size)

    def get_position(self) -> TPosition:
        return self.position

    def set_size(self, size: int) -> None:
        core = current_core()
        core.require_range("LocalTensor", "size", size, 0, 2**32 - 1)
        if (end := self.address + self.dtype.nbytes(int(size))) > self.memory.size:
            problem = _("it ends at byte {end:,} of {memory}, which has {size:,} on {chip}.")
            raise core.fault(
                "LocalTensor",
                problem.format(end=end, memory=self.memory.name, size=self.memory.size, chip=core.chip.name),
            )
        self.size = int(size)
