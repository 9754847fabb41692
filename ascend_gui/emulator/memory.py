"""Memory, the typed tensors that kernels lay over it, and what an instruction touches of them."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.patterns import Grid, Pattern, Span
from ascend_gui.tensors.dtypes import Array, DType

_SEARCHED_BYTES = 1 << 20


class Memory:
    """Bytes, each with a shadow whose bits are zero until a real value reaches them. Shadows travel with copies."""

    def __init__(self, name: str, data: Array, *, written: bool, is_global: bool = False) -> None:
        self.name, self.data, self.is_global, self.size = name, data, is_global, data.size
        self.is_input = written
        self._marks: bytearray | None = None
        if written:
            self.shadow: Array = np.broadcast_to(np.uint8(0xFF), data.shape)
        elif self.size > _SEARCHED_BYTES:
            self.shadow = np.zeros(self.size, np.uint8)
        else:
            self._marks = bytearray(self.size)  # searching it takes a tenth of the time of a NumPy call
            self.shadow = np.frombuffer(self._marks, np.uint8)

    @classmethod
    def blank(cls, name: str, size: int, *, is_global: bool = False) -> "Memory":
        return cls(name, np.zeros(size, np.uint8), written=False, is_global=is_global)

    def __getstate__(self) -> dict[str, Any]:
        """A trace crosses between processes without the data."""
        return {key: getattr(self, key) for key in ("name", "is_global", "size", "is_input")}

    def is_written(self, start: int, stop: int) -> bool:
        """Whether real values reached all these bytes."""
        if self._marks is not None:
            return self._marks.find(0, start, stop) < 0
        return not self.shadow.flags.writeable or bool(self.shadow[start:stop].min(initial=1))


class Region:
    """`size` elements from the byte `address` of a memory."""

    declared: int | None = None  # a smaller size that the kernel gave, and that the chip does not enforce

    def __init__(self, memory: Memory, dtype: DType, address: int, size: int) -> None:
        self.memory, self.dtype, self.address, self.size = memory, dtype, address, size

    def __getitem__(self, offset: int | slice) -> "Region":
        start = offset.start or 0 if isinstance(offset, slice) else offset
        return Region(self.memory, self.dtype, self.address + self.dtype.nbytes(start), self.size - start)

    def typed(self, dtype: DType) -> "Region":
        """The same bytes as other elements."""
        return Region(self.memory, dtype, self.address, self.size * self.dtype.bits // dtype.bits)

    @property
    def span(self) -> slice:
        return slice(self.address, self.address + self.dtype.nbytes(self.size))

    @property
    def raw(self) -> Array:
        """A view; but a copy where elements are narrower than a byte."""
        return self.dtype.unpack(self.memory.data[self.span])[: self.size]

    def forget(self) -> None:
        """Make a reused buffer as new, so that an earlier tile's results do not pass for this one's."""
        self.memory.data[self.span] = self.memory.shadow[self.span] = 0


class Access(NamedTuple):
    region: Region
    pattern: Pattern

    def end(self) -> int:
        """The address after the last byte that it touches."""
        region, pattern = self
        return region.address - (-pattern.extent() * region.dtype.bits // 8)

    def read(self) -> Array:
        """Raw elements; may be a view of the memory."""
        return _pick(self._items(self.region.memory.data), self.pattern)

    def defined(self) -> Array | bool:
        """Which of the elements hold real values: True if all do."""
        region = self.region
        if region.dtype.bits < 8 and region.memory.shadow.flags.writeable:
            marks = self._items(region.memory.shadow) != 0
        elif region.memory.is_written(region.address, self.end()):
            return True
        else:
            marks = _whole(region.memory.shadow[region.address : self.end()] != 0, region.dtype.sizeof())
        picked = _pick(marks, self.pattern)
        return True if picked.all() else picked

    def write(self, raw: Array, defined: Array | bool = True) -> None:
        region, pattern = self
        memory, start = region.memory, region.address
        self._store(memory.data, raw)
        if defined is not True:
            if not memory.shadow.flags.writeable:
                memory.shadow = memory.shadow.copy()
            self._store(memory.shadow, np.where(defined, *_marks(region.dtype)))
        elif memory.shadow.flags.writeable:
            if type(pattern) is Span and region.dtype.bits >= 8:
                memory.shadow[start : self.end()].fill(0xFF)
            elif region.dtype.bits < 8 or not memory.is_written(start, self.end()):
                self._store(memory.shadow, _marks(region.dtype)[0])

    def _items(self, data: Array) -> Array:
        """All the elements from the operand's start to the last that it touches."""
        region, pattern = self
        if region.dtype.bits < 8:
            return region.dtype.unpack(data[region.address : self.end()])
        return np.ndarray(pattern.extent(), region.dtype.storage, data, region.address)

    def _store(self, data: Array, raw: Array) -> None:
        (region, pattern), items = self, self._items(data)
        if type(pattern) is Grid:
            pattern.view(items)[...] = raw
        else:
            items[pattern.index()] = raw
        if region.dtype.bits < 8:
            packed = data[region.address : self.end()]
            packed[:] = region.dtype.pack(items)[: packed.size]


def _pick(items: Array, pattern: Pattern) -> Array:
    picked: Array = pattern.view(items) if type(pattern) is Grid else items[pattern.index()]
    return picked


def _whole(flags: Array, size: int) -> Array:
    """Whether all `size` flags of each element are set."""
    while size > 1:
        flags, size = flags.view(np.uint16) == 0x0101, size // 2
    return flags


@cache
def _marks(dtype: DType) -> tuple[Array, Array]:
    """The shadow of a real element, and of one that nothing wrote."""
    real = np.full(dtype.sizeof(), 0xFF >> max(8 - dtype.bits, 0), np.uint8).view(dtype.storage).reshape(())
    return real, np.zeros_like(real)
