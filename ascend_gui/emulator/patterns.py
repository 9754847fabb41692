"""Address patterns: which elements of an operand an instruction touches.

A pattern is a few numbers, so the trace keeps it. Its `index` is the only index arithmetic there is:
execution and pictures both use it.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from operator import mul
from typing import NamedTuple, Protocol

import numpy as np

from ascend_gui.tensors.dtypes import Array


class Pattern(Hashable, Protocol):
    def index(self) -> slice | Array:
        """Offsets in elements from the operand's start, in the order of execution."""

    def extent(self) -> int:
        """One more than the largest offset."""


class Span(NamedTuple):
    """The first so many elements."""

    length: int

    def index(self) -> slice:  # type: ignore[override]
        return slice(self.length)

    def extent(self) -> int:
        return self.length


class Lanes(NamedTuple):
    """The lanes that a mask leaves on, repeat by repeat. Strides go start to start, in blocks."""

    mask: int  # bit j is lane j
    repeats: int
    per_block: int
    block_stride: int
    repeat_stride: int
    width: int  # lanes in a repeat, on or off
    limit: int | None = None  # in counter mode, how many are on in all

    def index(self) -> Array:  # type: ignore[override]
        return _lane_offsets(self)

    def extent(self) -> int:
        return _lane_extent(self)

    def slots(self) -> Array:
        """`repeat * width + lane` of each position."""
        return _lane_offsets(self.packed())

    def packed(self) -> "Lanes":
        """The same lanes with no gap between repeats."""
        return self._replace(per_block=self.width, block_stride=1, repeat_stride=1)


class Grid(NamedTuple):
    """Nested loops, each with its own step in elements: a transposition, a broadcast, or rows with gaps."""

    shape: tuple[int, ...]
    steps: tuple[int, ...]
    start: int = 0

    def view(self, items: Array) -> Array:
        """Those of a flat array's items that it touches, without the cost of an index."""
        if not self.extent():
            return np.empty(self.shape, items.dtype)
        size = items.itemsize
        return np.ndarray(self.shape, items.dtype, items, self.start * size, [step * size for step in self.steps])

    def index(self) -> Array:  # type: ignore[override]
        offsets = np.array(self.start)
        for size, step in zip(self.shape, self.steps, strict=True):
            offsets = np.add.outer(offsets, np.arange(size) * step)
        return offsets

    def extent(self) -> int:
        return 0 if 0 in self.shape else self.start + sum(map(mul, self.shape, self.steps)) - sum(self.steps) + 1


@dataclass(frozen=True, eq=False)
class Listed:
    """Offsets that came from data, as Gather's do."""

    offsets: Array

    def index(self) -> Array:
        return self.offsets

    def extent(self) -> int:
        return int(self.offsets.max()) + 1 if self.offsets.size else 0


def offsets(pattern: Pattern) -> Array:
    """The offset at each *position*, which is a place in this flat array."""
    index = pattern.index()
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
    return int(lanes.index().max(initial=-1)) + 1
