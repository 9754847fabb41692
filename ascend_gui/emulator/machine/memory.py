"""Memory, the typed tensors that kernels lay over it, and what an instruction touches of them."""

from collections.abc import Hashable
from functools import cache, cached_property, partial
from mmap import mmap
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from ascend_gui.emulator.machine.patterns import Pattern, Span
from ascend_gui.emulator.machine.strided_views import view_of
from ascend_gui.tensors.dtypes import BLOCK_BYTES, Array, DType

_SEARCHED_BYTES = 1 << 20
_REAL = 0xFF


class Memory:
    """Bytes, each with a shadow whose bits are zero until a real value reaches them. Shadows travel with copies."""

    def __init__(
        self, name: str, data: Array, *, written: bool, is_global: bool = False, used: int | None = None
    ) -> None:
        self.used = data.size if used is None else used  # the bytes that were asked for; the rest is padding
        self.allocated = self.used + -self.used % BLOCK_BYTES + BLOCK_BYTES  # as the runtime rounds that up
        self.name, self.data, self.is_global, self.size = name, data, is_global, data.size
        self.is_input, self.kind = written, "GM" if is_global else name
        # Inputs, and outputs that are written from first byte to last, never need their shadow.
        self._solid = self.used if written else 0  # this many leading bytes are real, whatever the shadow says
        self._marks: Any = None if written or self.size > _SEARCHED_BYTES else bytearray(self.size)
        self._marks_at = 0  # where the shadow starts in the marks
        self._own: Memory | None = None  # what it was before it was shared

    @cached_property
    def _shadow(self) -> Array:
        return np.zeros(self.size, np.uint8) if self._marks is None else np.frombuffer(self._marks, np.uint8)

    @property
    def shadow(self) -> Array:
        return self.shadow_from(0)

    def shadow_from(self, start: int) -> Array:
        """The whole shadow, of which only the part from this address on may be used."""
        if start < self._solid:
            self._shadow[start : self._solid], self._solid = _REAL, start
        return self._shadow

    @classmethod
    def blank(cls, name: str, size: int, *, is_global: bool = False) -> "Memory":
        return cls(name, np.zeros(size, np.uint8), written=False, is_global=is_global)

    def share(self, shared: mmap, at: int, shadow_at: int) -> None:
        """Moves the bytes and their shadow into zeroed memory that another process reads and writes too."""
        own = object.__new__(Memory)
        vars(own).update(vars(self))
        self._own = own
        self.data, self._shadow = (np.frombuffer(shared, np.uint8, self.size, start) for start in (at, shadow_at))
        self._marks, self._marks_at, self._solid = shared, shadow_at, 0
        if own._solid or own._marks is not None or "_shadow" in vars(own):  # else nothing has touched it
            self.data[:] = own.data
            self._shadow[:] = _REAL if own._solid == own.size else own.shadow

    def unshare(self) -> None:
        """Moves the bytes and their shadow back."""
        if own := self._own:
            is_real = self._shadow.min(initial=_REAL) == _REAL
            if is_real or self._shadow.any() or self.data.any():  # else leave a large workspace untouched
                own.data[:] = self.data
                own.mark_written(0, own.size) if is_real else np.copyto(own.shadow, self._shadow)
            self.__dict__.pop("_shadow")
            for key in ("data", "_marks", "_marks_at", "_solid", "_own", "_shadow"):
                if key in vars(own):
                    setattr(self, key, getattr(own, key))

    def __getstate__(self) -> dict[str, Any]:
        """A trace crosses between processes without the data."""
        return {key: getattr(self, key) for key in ("name", "kind", "is_global", "size", "used", "is_input")}

    def release(self) -> None:
        """Frees the bytes. The trace keeps a memory alive, but needs only its name and size."""
        self.__dict__ = self.__getstate__()

    def is_written(self, start: int, stop: int) -> bool:
        """Whether each of these bytes holds a real value."""
        if stop <= self._solid:
            return True
        if self._marks is not None:  # searching it takes a tenth of the time of a NumPy call
            return bool(self._marks.find(b"\0", self._marks_at + start, self._marks_at + stop) < 0)
        return bool(self._shadow[max(start, self._solid) : stop].min(initial=1))

    def is_solid(self, stop: int) -> bool:
        """Whether all bytes below `stop` are known to be real, without a look at the shadow."""
        return stop <= self._solid

    def is_whole(self, start: int, stop: int) -> bool:
        """Whether every bit of these bytes is real, which matters for elements narrower than a byte."""
        return stop <= self._solid or bool(self._shadow[max(start, self._solid) : stop].min(initial=_REAL) == _REAL)

    def copy_real(self, start: int, source: "Memory", source_start: int, size: int) -> None:
        """Copies bytes that are all known to hold real values."""
        self.data[start : start + size] = source.data[source_start : source_start + size]
        self.mark_written(start, start + size)

    def mark_written(self, start: int, stop: int) -> None:
        if self._marks is None and start <= self._solid:
            self._solid = max(self._solid, stop)
        elif self._marks is None:
            self._shadow[start:stop].fill(_REAL)
        else:  # a third of the time of a NumPy call
            self._marks[self._marks_at + start : self._marks_at + stop] = b"\xff" * (stop - start)


class Region:
    """`size` elements from the byte `address` of a memory."""

    declared: int | None = None  # a smaller size that the kernel gave, and that the chip does not enforce

    def __init__(self, memory: Memory, dtype: DType, address: int, size: int) -> None:
        self.memory, self.dtype, self.address, self.size = memory, dtype, address, size

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """A trace holds many. Made by the constructor, each takes a third of the memory of one with its own dict."""
        if type(self) is Region:
            return Region, (self.memory, self.dtype, self.address, self.size)
        return super().__reduce_ex__(protocol)

    def __getitem__(self, offset: int | slice) -> "Region":
        start = offset.start or 0 if isinstance(offset, slice) else offset
        return Region(self.memory, self.dtype, self.address + self.dtype.nbytes(start), self.size - start)

    def typed(self, dtype: DType) -> "Region":
        """The same bytes as other elements."""
        return Region(self.memory, dtype, self.address, self.dtype.nbytes(self.size) * 8 // dtype.bits)

    def pinned(self) -> "Region":
        """A copy, which stays as it is when the kernel resizes a tensor or points it elsewhere."""
        return Region(self.memory, self.dtype, self.address, self.size)

    def contains(self, other: "Region") -> bool:
        """Whether the other starts within this one."""
        return other.memory is self.memory and self.address <= other.address < self.span.stop

    def place(self) -> Hashable:
        return self.memory, self.dtype, self.address, self.size

    @property
    def span(self) -> slice:
        return slice(self.address, self.address + self.dtype.nbytes(self.size))

    @property
    def raw(self) -> Array:
        """The raw elements: a view of the memory, or a copy where they are narrower than a byte."""
        return self.dtype.unpack(self.memory.data[self.span])[: self.size]

    def forget(self) -> None:
        """Marks a reused buffer as unwritten, so that an earlier tile's results do not pass for this one's."""
        self.memory.data[self.span] = self.memory.shadow_from(self.address)[self.span] = 0


class Access(NamedTuple):
    """The elements of a region that an instruction reads or writes."""

    region: Region
    pattern: Pattern

    def end(self) -> int:
        """The address after the last byte that it touches."""
        region, pattern = self
        return region.address - (-pattern.extent() * region.dtype.bits // 8)

    def read(self) -> Array:
        """Raw elements; may be a view of the memory."""
        region, pattern = self
        if region.memory.is_global and self.end() > region.memory.size:
            return self._in_longer_copy().read()
        if type(pattern) is Span and region.dtype.bits >= 8:
            return np.ndarray(pattern.length, region.dtype.storage, region.memory.data, region.address)
        return self._pick(region.memory.data)

    def read_with_shadow(self) -> tuple[Array, Array | bool]:
        """`read` and `defined` at once, which is quicker for a run of real elements on the core."""
        region, pattern = self
        memory, start, dtype = region.memory, region.address, region.dtype
        if type(pattern) is Span and dtype.bits >= 8 and not memory.is_global:  # noqa: SIM102
            if memory.is_written(start, start + pattern.length * dtype.bits // 8):
                return np.ndarray(pattern.length, dtype.storage, memory.data, start), True
        return self.read(), self.defined()

    def defined(self) -> Array | bool:
        """Which of the elements hold real values: True if all do."""
        region, end = self.region, self.end()
        memory, start, is_packed = region.memory, region.address, region.dtype.bits < 8
        if end > memory.size:
            return self._in_longer_copy().defined()
        if memory.is_whole(start, end) if is_packed else memory.is_written(start, end):
            return True
        marks = self._pick(memory.shadow_from(start))
        real = marks != 0 if is_packed else _whole(marks)
        return True if real.all() else real

    def write(self, raw: Array, defined: Array | bool = True) -> None:
        """`raw` is one element for all positions, or is shaped as `read` gives them."""
        region, pattern = self
        memory, start, dtype = region.memory, region.address, region.dtype
        if memory.is_global and self.end() > memory.size:
            (longer := self._in_longer_copy()).write(raw, defined)
            copy, kept = longer.region.memory, max(memory.size - start, 0)
            memory.data[start:], memory.shadow_from(start)[start:] = copy.data[:kept], copy.shadow[:kept]
            return
        if defined is True and type(pattern) is Span and dtype.bits >= 8:
            np.ndarray(pattern.length, dtype.storage, memory.data, start)[...] = raw
            memory.mark_written(start, start + pattern.length * dtype.bits // 8)
            return
        filled = self._store(memory.data, raw)
        if defined is not True:
            self._store(memory.shadow_from(start), np.where(defined, *shadow_marks(dtype)))
        elif filled:
            memory.mark_written(filled.start, filled.stop)
        elif not memory.is_solid(self.end()):
            self._store(memory.shadow_from(start), shadow_marks(dtype)[0])

    def real_bits(self) -> Array:
        """Shaped as `read` gives them: for each element, a mask of its bits that hold real values."""
        return self._pick(self.region.memory.shadow_from(self.region.address))

    def write_bits(self, raw: Array, real_bits: Array) -> None:
        """For elements that may be real in part, such as the words of a mask."""
        self._store(self.region.memory.data, raw)
        self._store(self.region.memory.shadow_from(self.region.address), real_bits)

    def mark_written(self) -> None:
        region, pattern = self
        if (end := self.end()) > region.memory.size:
            self.write(self.read())
        elif type(pattern) is Span:
            region.memory.mark_written(region.address, end)
        else:
            self._store(region.memory.shadow_from(region.address), shadow_marks(region.dtype)[0])

    def copy(self, source: "Access") -> None:
        """Moves the source's elements here, with their shadows."""
        (dst, pattern), src = self, source.region
        if type(pattern) is Span and source.pattern is pattern and not dst.dtype.bits % 8:
            size = pattern.length * dst.dtype.bits // 8
            fits = dst.address + size <= dst.memory.size and src.address + size <= src.memory.size
            if fits and src.memory.is_written(src.address, src.address + size):
                dst.memory.copy_real(dst.address, src.memory, src.address, size)
                return
        self.write(source.read(), source.defined())

    def _in_longer_copy(self) -> "Access":
        """For an access past the memory's end. The bytes there are unwritten, and what is stored there is lost."""
        (region, pattern), memory, start = self, self.region.memory, self.region.address
        copy, kept = Memory.blank(memory.name, self.end() - start), max(memory.size - start, 0)
        copy.data[:kept], copy.shadow[:kept] = memory.data[start:], memory.shadow_from(start)[start:]
        return Access(Region(copy, region.dtype, 0, pattern.extent()), pattern)

    def _pick(self, data: Array) -> Array:
        """Reads the pattern's elements from `data`: the memory's bytes, or their shadow."""
        (region, pattern), dtype = self, self.region.dtype
        if dtype.bits < 8:
            return _picked(dtype.unpack(data[region.address : self.end()]), 0, dtype, pattern)
        return _picked(data, region.address, dtype, pattern)

    def _store(self, data: Array, raw: Array) -> range:
        """Writes the pattern's elements to `data`. Gives the addresses that it stored, if they have no gap."""
        (region, pattern), dtype = self, self.region.dtype
        if dtype.bits >= 8:
            return _put(data, region.address, dtype, pattern, raw)
        packed = data[region.address : self.end()]
        _put(items := dtype.unpack(packed), 0, dtype, pattern, raw)
        packed[:] = dtype.pack(items)[: packed.size]
        return range(0)


class Scratch(Access):
    """Work space that an instruction overwrites. What it leaves there is no result, so it counts as unwritten."""

    def spoil(self) -> None:
        self.write(np.zeros((), self.region.dtype.storage), False)


access_of = partial(tuple.__new__, Access)  # from a pair, in a third of the time of its own constructor


def _picked(data: Array, address: int, dtype: DType, pattern: Pattern) -> Array:
    storage = dtype.storage
    if view := view_of(pattern, storage.itemsize):
        items: Array = np.ndarray(view.loops, storage, data, address + view.start, view.strides)
        return items.reshape(view.shape)
    picked: Array = np.ndarray(pattern.extent(), storage, data, address)[pattern.selector()]
    return picked


def _put(data: Array, address: int, dtype: DType, pattern: Pattern, raw: Array) -> range:
    storage = dtype.storage
    if (view := view_of(pattern, storage.itemsize)) and view.is_one_to_one:
        start = address + view.start
        np.ndarray(view.loops, storage, data, start, view.strides)[...] = raw.reshape(view.loops) if raw.ndim else raw
        return range(start, start + view.dense_bytes)
    np.ndarray(pattern.extent(), storage, data, address)[pattern.selector()] = raw
    return range(0)


def _whole(marks: Array) -> Array:
    """Whether real values reached all the bytes of each element."""
    flags: Array = marks.ravel().view(np.uint8) != 0
    size = marks.itemsize
    while size > 1:
        flags, size = flags.view(np.uint16) == 0x0101, size // 2
    return flags.reshape(marks.shape)


@cache
def shadow_marks(dtype: DType) -> tuple[Array, Array]:
    """The shadow of a real element, and of one that nothing wrote."""
    real = np.full(dtype.sizeof(), _REAL >> max(8 - dtype.bits, 0), np.uint8).view(dtype.storage).reshape(())
    return real, np.zeros_like(real)
