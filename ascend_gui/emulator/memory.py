"""Memory, the typed tensors that kernels lay over it, and what an instruction touches of them."""

from typing import NamedTuple

import numpy as np

from ascend_gui.emulator.patterns import Pattern
from ascend_gui.tensors.dtypes import Array, DType


class Memory:
    """Bytes, each with a shadow that is zero until a real value reaches it. Shadows travel with copies."""

    def __init__(self, name: str, data: Array, *, written: bool, is_global: bool = False) -> None:
        self.name = name
        self.data = data
        self.is_global = is_global
        self.shadow = np.broadcast_to(np.uint8(1), data.shape) if written else np.zeros(data.shape, np.uint8)

    @classmethod
    def blank(cls, name: str, size: int, *, is_global: bool = False) -> "Memory":
        return cls(name, np.zeros(size, np.uint8), written=False, is_global=is_global)


class Region:
    """`size` elements from the byte `address` of a memory."""

    def __init__(self, memory: Memory, dtype: DType, address: int, size: int) -> None:
        self.memory, self.dtype, self.address, self.size = memory, dtype, address, size

    def __getitem__(self, offset: int | slice) -> "Region":
        start = offset.start or 0 if isinstance(offset, slice) else offset
        return Region(self.memory, self.dtype, self.address + self.dtype.nbytes(start), self.size - start)

    @property
    def span(self) -> slice:
        return slice(self.address, self.address + self.dtype.nbytes(self.size))

    @property
    def raw(self) -> Array:
        return self.memory.data[self.span].view(self.dtype.storage)

    def forget(self) -> None:
        """Make a reused buffer as new, so that an earlier tile's results do not pass for this one's."""
        self.memory.data[self.span] = self.memory.shadow[self.span] = 0


class Access(NamedTuple):
    region: Region
    pattern: Pattern

    def read(self) -> Array:
        raw: Array = self.region.raw[self.pattern.index()]
        return raw

    def defined(self) -> Array | bool:
        """Which of the elements hold real values: True if all do."""
        region = self.region
        if not region.memory.shadow.flags.writeable:
            return True
        shadow = self._shadow()[self.pattern.index()]
        return True if shadow.all() else np.asarray(shadow.all(axis=-1))

    def write(self, raw: Array, defined: Array | bool = True) -> None:
        index = self.pattern.index()
        self.region.raw[index] = raw
        if self.region.memory.shadow.flags.writeable:
            self._shadow()[index] = defined if isinstance(defined, bool) else defined[..., None]

    def _shadow(self) -> Array:
        """A row of bytes per element."""
        return self.region.memory.shadow[self.region.span].reshape(-1, self.region.dtype.sizeof())
