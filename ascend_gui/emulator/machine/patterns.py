"""Address patterns: which elements of an operand an instruction touches.

A pattern is a few numbers, so the trace keeps it. Execution and pictures both take their offsets from it.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from operator import mul
from typing import NamedTuple, Protocol

import numpy as np

from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import Index, Layout

_LARGEST_CACHED = 1 << 17  # offsets


class Pattern(Hashable, Protocol):
    def selector(self) -> slice | Array:
        """Offsets in elements from the operand's start, in the order of execution."""

    def extent(self) -> int:
        """One more than the largest offset."""


class Span(NamedTuple):
    """The first `length` elements."""

    length: int

    def selector(self) -> slice:
        return slice(self.length)

    def extent(self) -> int:
        return self.length


span_of = lru_cache(maxsize=256)(Span)  # a loop's copies share one


class Lanes(NamedTuple):
    """The lanes that a mask leaves on, repeat by repeat. Strides go start to start, in blocks."""

    mask: int  # bit j is lane j
    repeats: int
    per_block: int
    block_stride: int
    repeat_stride: int
    width: int  # lanes in a repeat, on or off
    limit: int | None = None  # in counter mode, how many are on in all

    def selector(self) -> Array:
        return _lane_offsets(self)

    def extent(self) -> int:
        return _lane_extent(self)

    def slots(self) -> Array:
        """The lane number of each position, counted through all repeats: `repeat * width + lane`."""
        return _lane_offsets(self.packed())

    def is_one_run(self) -> bool:
        """Whether all lanes are on, and follow each other from the operand's start."""
        is_packed = self.block_stride == 1 and self.repeat_stride * self.per_block == self.width
        return is_packed and self.mask.bit_count() == self.width

    def packed(self) -> "Lanes":
        """The same lanes with no gap between repeats."""
        return self._replace(per_block=self.width, block_stride=1, repeat_stride=1)


class Grid(NamedTuple):
    """Nested loops, each with its own step in elements: a transposition, a broadcast, or rows with gaps."""

    shape: tuple[int, ...]
    steps: tuple[int, ...]
    start: int = 0

    def selector(self) -> Array:
        offsets = np.array(self.start)
        for size, step in zip(self.shape, self.steps, strict=True):
            offsets = np.add.outer(offsets, np.arange(size) * step)
        return offsets

    def extent(self) -> int:
        return 0 if 0 in self.shape else self.start + sum(map(mul, self.shape, self.steps)) - sum(self.steps) + 1


class Axis(NamedTuple):
    """Neighbours lie `step` apart; with a `group`, each run of that many starts `jump` after the last run's start."""

    length: int
    step: int
    group: int = 0
    jump: int = 0
    start: int = 0

    def offset(self, along: Index) -> Index:
        return along // self.group * self.jump + along % self.group * self.step if self.group else along * self.step

    def offsets(self) -> Array:
        return self.offset(np.arange(self.start, self.start + self.length))


class Strided(NamedTuple):
    """A matrix, or a box of a tensor, whose axes may be split into fractals."""

    axes: tuple[Axis, ...]

    @classmethod
    def of(cls, layout: Layout, box: Sequence[range] | None = None) -> "Strided":
        """The pattern of a box of logical coordinates, or else of the whole tensor."""
        axes = []
        for axis, along in enumerate(box or map(range, layout.shape)):
            parts = layout.parts(axis)
            group = parts[1].size if parts[1:] else 0
            axes.append(Axis(len(along), parts[-1].stride, group, parts[0].stride, along.start))
        return cls(tuple(axes))

    @property
    def transposed(self) -> "Strided":
        return Strided(self.axes[::-1])

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(axis.length for axis in self.axes)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def selector(self) -> Array:
        return _strided_offsets(self) if self.size <= _LARGEST_CACHED else _strided_offsets.__wrapped__(self)

    def extent(self) -> int:
        return _strided_extent(self)


@dataclass(frozen=True, eq=False)
class Listed:
    """Offsets that came from data, as Gather's do."""

    offsets: Array

    def selector(self) -> Array:
        return self.offsets

    def extent(self) -> int:
        return self._extent

    @cached_property
    def _extent(self) -> int:
        return int(self.offsets.max()) + 1 if self.offsets.size else 0


def offsets(pattern: Pattern) -> Array:
    """The offset at each *position*, which is a place in this flat array."""
    index = pattern.selector()
    return np.arange(*index.indices(pattern.extent())) if isinstance(index, slice) else index.ravel()


@lru_cache(maxsize=128)
def _lane_offsets(lanes: Lanes) -> Array:
    active = np.array([lane for lane in range(lanes.mask.bit_length()) if lanes.mask >> lane & 1], np.intp)
    block, within = np.divmod(active, lanes.per_block)
    blocks = np.add.outer(np.arange(lanes.repeats) * lanes.repeat_stride, block * lanes.block_stride)
    index: Array = (blocks * lanes.per_block + within).ravel()[: lanes.limit]
    return index


@lru_cache(maxsize=128)
def _lane_extent(lanes: Lanes) -> int:
    return int(lanes.selector().max(initial=-1)) + 1


@lru_cache(maxsize=32)
def _strided_offsets(pattern: Strided) -> Array:
    return reduce(np.add.outer, (axis.offsets() for axis in pattern.axes))


@lru_cache(maxsize=256)
def _strided_extent(pattern: Strided) -> int:
    return sum(int(axis.offsets().max()) for axis in pattern.axes) + 1 if pattern.size else 0
