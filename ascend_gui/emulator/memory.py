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
        # Inputs, and outputs that are written from first byte to last, never need their shadow.
        self._solid = self.size if written else 0  # this many leading bytes are real, whatever the shadow says
        self._marks = None if written or self.size > _SEARCHED_BYTES else bytearray(self.size)
        self._shadow = None if self._marks is None else np.frombuffer(self._marks, np.uint8)

    @property
    def shadow(self) -> Array:
        if self._shadow is None:
            self._shadow = np.zeros(self.size, np.uint8)
        if self._solid:
            self._shadow[: self._solid], self._solid = 0xFF, 0
        return self._shadow

    @classmethod
    def blank(cls, name: str, size: int, *, is_global: bool = False) -> "Memory":
        return cls(name, np.zeros(size, np.uint8), written=False, is_global=is_global)

    def __getstate__(self) -> dict[str, Any]:
        """A trace crosses between processes without the data."""
        return {key: getattr(self, key) for key in ("name", "is_global", "size", "is_input")}

    def is_written(self, start: int, stop: int) -> bool:
        """Whether real values reached all these bytes."""
        if stop <= self._solid:
            return True
        if self._marks is not None:  # searching it takes a tenth of the time of a NumPy call
            return self._marks.find(0, start, stop) < 0
        return bool(self.shadow[start:stop].min(initial=1))

    def is_solid(self, stop: int) -> bool:
        """Whether the bytes up to there are known to be real in every bit."""
        return stop <= self._solid

    def mark_written(self, start: int, stop: int) -> None:
        if self._marks is None and start <= self._solid:
            self._solid = max(self._solid, stop)
        elif self._marks is None or self._marks.find(0, start, stop) >= 0:
            self.shadow[start:stop] = 0xFF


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
        region, pattern = self
        if type(pattern) is Span and region.dtype.bits >= 8:
            return np.ndarray(pattern[0], region.dtype.storage, region.memory.data, region.address)
        return _pick(self._items(region.memory.data), pattern)

    def defined(self) -> Array | bool:
        """Which of the elements hold real values: True if all do."""
        region, end = self.region, self.end()
        if region.dtype.bits < 8 and not region.memory.is_solid(end):
            marks = self._items(region.memory.shadow) != 0
        elif region.memory.is_written(region.address, end):
            return True
        else:
            marks = _whole(region.memory.shadow[region.address : end] != 0, region.dtype.sizeof())
        picked = _pick(marks, self.pattern)
        return True if picked.all() else picked

    def write(self, raw: Array, defined: Array | bool = True) -> None:
        region, pattern = self
        memory, start, bits = region.memory, region.address, region.dtype.bits
        if defined is True and type(pattern) is Span and bits >= 8:
            np.ndarray(pattern[0], region.dtype.storage, memory.data, start)[...] = raw
            memory.mark_written(start, start + pattern[0] * bits // 8)
            return
        self._store(memory.data, raw)
        if defined is not True:
            self._store(memory.shadow, np.where(defined, *_marks(region.dtype)))
        elif not (memory.is_solid(self.end()) if bits < 8 else memory.is_written(start, self.end())):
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
