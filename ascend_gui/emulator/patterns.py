"""Address patterns: which elements of an operand an instruction touches.

A pattern is a few numbers, so the trace keeps it. Its `index` is the only index arithmetic there is:
execution and pictures both use it.
"""

from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from ascend_gui.tensors.dtypes import Array


class Pattern(Protocol):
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
    """The lanes that a mask leaves on, with one row per repeat. Strides go start to start, in blocks."""

    mask: int  # bit j is lane j
    repeats: int
    per_block: int
    block_stride: int
    repeat_stride: int

    def index(self) -> Array:  # type: ignore[override]
        return _lane_offsets(self)

    def extent(self) -> int:
        return int(self.index().max(initial=-1)) + 1


class Pieces(NamedTuple):
    """Equal runs of elements, `pitch` apart from start to start."""

    pieces: int
    length: int
    pitch: int

    def index(self) -> Array:  # type: ignore[override]
        return np.add.outer(np.arange(self.pieces) * self.pitch, np.arange(self.length))

    def extent(self) -> int:
        return (self.pieces - 1) * self.pitch + self.length if self.pieces and self.length else 0


@lru_cache(maxsize=128)
def _lane_offsets(lanes: Lanes) -> Array:
    active = np.array([lane for lane in range(lanes.mask.bit_length()) if lanes.mask >> lane & 1], np.intp)
    block, within = np.divmod(active, lanes.per_block)
    blocks = np.add.outer(np.arange(lanes.repeats) * lanes.repeat_stride, block * lanes.block_stride)
    offsets: Array = blocks * lanes.per_block + within
    return offsets
