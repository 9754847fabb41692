"""A tensor, whose data is read in blocks.

Files are never memory-mapped: a kernel may shorten its output during a read, which would crash the process.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from ascend_gui.errors import UserError
from ascend_gui.files import Stamp, stamp
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array, DType
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.shapes import Shape

Reader: TypeAlias = Callable[[int, int], Array]
Derived: TypeAlias = Callable[[], AbstractContextManager[Reader]]  # computes blocks as they are read


class FileChanged(UserError):
    """Its argument is the file."""

    def __str__(self) -> str:
        return _("{file} changed while it was read. Try again once it is written.").format(file=self.args[0])


@dataclass(frozen=True)
class FileData:
    path: Path
    stamp: Stamp
    offset: int = 0


@dataclass(frozen=True, eq=False)
class Tensor:
    dtype: DType
    shape: Shape
    data: FileData | Array | Derived  # an array is flat and raw
    label: str = ""
    unwritten: Array | None = None  # flat; true where an emulated kernel computed nothing
    layout: Layout | None = None  # with one, `shape` is its storage shape
    blur: float = 0  # how far printing may have moved a value
    origin: Path | None = None  # the file of data that is rearranged, and so not read from it directly
    member: str = ""  # its name, in a file that can hold several tensors
    axis_names: str = ""  # a letter for each logical axis, such as NHWC, where its format names them
    fails_unwritten: bool = False  # an unwritten element is a mismatch, even where the golden is 0 too

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def arrangement(self) -> Layout:
        return self.layout or Layout.plain(self.shape)

    @property
    def shown_name(self) -> str:
        return str(self.path or self.label)

    @property
    def path(self) -> Path | None:
        return self.data.path if isinstance(self.data, FileData) else self.origin

    @contextmanager
    def reader(self) -> Iterator[Reader]:
        """Gives `read(start, stop)`, for one thread. Its raw result is read-only and lasts until the next call."""
        data = self.data
        if callable(data):
            with data() as derived:
                yield derived
            return
        if not isinstance(data, FileData):
            yield lambda start, stop: data[start:stop]
            return
        buffer = np.empty(0, np.uint8)

        def read(start: int, stop: int) -> Array:
            nonlocal buffer
            skipped = start % 4 if self.dtype.bits < 8 else 0  # every fourth packed element begins a byte
            first = self.dtype.nbytes(start - skipped)
            size = self.dtype.nbytes(stop) - first
            if buffer.size < size:
                buffer = np.empty(size, np.uint8)
            stream.seek(data.offset + first)
            if stream.readinto(buffer.data[:size]) != size:
                raise FileChanged(data.path)
            return self.dtype.unpack(buffer[:size])[skipped : skipped + stop - start]

        with data.path.open("rb") as stream:
            yield read
        if stamp(data.path) != data.stamp:
            raise FileChanged(data.path)

    def raw(self, start: int = 0, stop: int | None = None) -> Array:
        if isinstance(self.data, np.ndarray):
            return self.data[start:stop]
        with self.reader() as read:
            return read(start, self.size if stop is None else stop)

    def values(self, start: int = 0, stop: int | None = None) -> Array:
        return self.dtype.decode(self.raw(start, stop))
