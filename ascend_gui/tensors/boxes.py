"""A box is a strided part of storage. It is read piece by piece, with no index for each element."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ascend_gui.tensors.dtypes import Array

CHUNK = 256  # elements that are read and judged together
Chunks: TypeAlias = range | Array  # chunk numbers, ascending
_APART = 2 * CHUNK  # pieces with a wider gap never share a chunk


class Axis(NamedTuple):
    size: int
    stride: int  # in storage


@dataclass(frozen=True)
class Box:
    origin: int = 0
    axes: tuple[Axis, ...] = ()

    def __add__(self, inner: "Box") -> "Box":
        """`inner` at each element of this box."""
        return Box(self.origin + inner.origin, self.axes + inner.axes)

    @property
    def size(self) -> int:
        return math.prod(axis.size for axis in self.axes)

    @cached_property
    def piece_length(self) -> int:
        """The storage that the axes of small strides span together."""
        length = 1
        for size, stride in sorted(self.axes, key=lambda axis: axis.stride):
            if stride - length <= _APART:
                length += (size - 1) * stride
        return length

    @property
    def piece_count(self) -> int:
        return math.prod(axis.size for axis in self._outer_axes)

    def read(self, read_chunks: Callable[[Chunks], Iterable[Array]], size: int) -> list[Array]:
        """The box's part of each array that `read_chunks` gives, shaped by its axes. From `size` on, all is zero."""
        chunks = np.add.outer(self._starts // CHUNK, np.arange(self._chunks_per_piece)).ravel()
        stored = chunks[chunks * CHUNK < size]
        arrays = read_chunks(stored if self._outer_axes else range(stored[0], stored[-1] + 1))
        missing = chunks.size - stored.size
        return [self._cut(np.pad(array, [(0, missing), (0, 0)]) if missing else array) for array in arrays]

    def _cut(self, chunks: Array) -> Array:
        lead, width = self._starts % CHUNK, self._chunks_per_piece * CHUNK
        if (lead == lead[0]).all():
            pieces, skipped = np.ascontiguousarray(chunks), int(lead[0])
        else:
            windows = sliding_window_view(chunks.ravel(), self.piece_length)
            pieces, skipped, width = windows[np.arange(lead.size) * width + lead], 0, self.piece_length
        strides = {axis: axis.stride for axis in self.axes}
        for axis in reversed(self._outer_axes):
            strides[axis], width = width, width * axis.size
        shape, item = [axis.size for axis in self.axes], chunks.itemsize
        return np.ndarray(shape, chunks.dtype, pieces, skipped * item, [strides[axis] * item for axis in self.axes])

    @cached_property
    def _outer_axes(self) -> list[Axis]:
        """The axes that lead from piece to piece, the outermost first."""
        apart = (axis for axis in self.axes if axis.size > 1 and axis.stride >= self.piece_length)
        return sorted(apart, key=lambda axis: -axis.stride)

    @cached_property
    def _starts(self) -> Array:
        starts = np.array([self.origin])
        for size, stride in self._outer_axes:
            starts = np.add.outer(starts, np.arange(size) * stride).ravel()
        return starts

    @cached_property
    def _chunks_per_piece(self) -> int:
        return -(-(int((self._starts % CHUNK).max()) + self.piece_length) // CHUNK)


def enclosing(shape: Sequence[int], places: range) -> tuple[list[list[range]], slice]:
    """One or two regions of `shape`, and the slice of their elements, one after the other, that is `places`.

    Places count in row-major order. The regions hold less than three times as many.
    """
    axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= len(places))
    size, inner = shape[axis], math.prod(shape[axis + 1 :])
    first, stop = places.start // inner, -(-places.stop // inner)
    regions = [
        [
            *(range(at, at + 1) for at in np.unravel_index(outer, shape[:axis])),
            range(max(first - outer * size, 0), min(stop - outer * size, size)),
            *map(range, shape[axis + 1 :]),
        ]
        for outer in range(first // size, -(-stop // size))
    ]
    return regions, slice(places.start % inner, places.start % inner + len(places))


def box_for_ranges(axes: Sequence[Axis], region: Sequence[range]) -> Box:
    pairs = list(zip(axes, region, strict=True))
    origin = sum(axis.stride * along.start for axis, along in pairs)
    return Box(origin, tuple(Axis(len(along), axis.stride) for axis, along in pairs if len(along) > 1))
