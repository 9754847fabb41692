"""The address pattern of matrices and fractals, and the plain move between two such patterns."""

import math
from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from ascend_gui.emulator.core import current_core
from ascend_gui.emulator.memory import Access
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import Layout

FRACTAL_BYTES = 512
L0_BYTES = 64 << 10  # of L0A and of L0B, on every chip
_LARGEST_CACHED = 1 << 17


def round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


class Axis(NamedTuple):
    """Neighbours lie `step` apart; with a `group`, each run of that many starts `jump` after the last run's start."""

    length: int
    step: int
    group: int = 0
    jump: int = 0
    start: int = 0

    def offsets(self) -> Array:
        along = np.arange(self.start, self.start + self.length)
        if not self.group:
            return along * self.step
        offsets: Array = along // self.group * self.jump + along % self.group * self.step
        return offsets


class Strided(NamedTuple):
    axes: tuple[Axis, ...]

    @classmethod
    def of(cls, layout: Layout, box: Sequence[range] | None = None) -> "Strided":
        """A box of logical coordinates, or else all of them."""
        axes = []
        for parts, along in zip(layout.axes, box or [*map(range, layout.shape)], strict=True):
            jump, step = (math.prod(layout.storage[axis + 1 :]) for axis in (parts[0], parts[-1]))
            axes.append(Axis(len(along), step, layout.storage[parts[1]] if parts[1:] else 0, jump, along.start))
        return cls(tuple(axes))

    @property
    def transposed(self) -> "Strided":
        return Strided(self.axes[::-1])

    @property
    def size(self) -> int:
        return math.prod(axis.length for axis in self.axes)

    def index(self) -> Array:  # type: ignore[override]
        return _offsets(self) if self.size <= _LARGEST_CACHED else _offsets.__wrapped__(self)

    def extent(self) -> int:
        return _extent(self)


@lru_cache(maxsize=32)
def _offsets(pattern: Strided) -> Array:
    return reduce(np.add.outer, (axis.offsets() for axis in pattern.axes))


@lru_cache(maxsize=128)
def _extent(pattern: Strided) -> int:
    return sum(int(axis.offsets().max()) for axis in pattern.axes) + 1 if pattern.size else 0


def move(instruction: str, target: Access, source: Access, *arguments: object) -> None:
    """Record and do a copy between patterns of one shape. Between two dtypes it rounds to nearest."""
    current_core().issue(instruction, (target,), (source,), *arguments)
    raw, old, new = source.read(), source.region.dtype, target.region.dtype
    target.write(raw if old is new else new.encode(old.decode(raw)), source.defined())
