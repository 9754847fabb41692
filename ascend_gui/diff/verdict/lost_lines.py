"""Rows and columns that are all zero where the golden is not. Next to large values, `atol` would pass them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.gather import gather
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.tensor import Tensor

_BATCH = 1 << 18
_EVIDENCE = 2  # non-zero golden values that a lost line needs: one zero may come from cancellation
_CHANCE = 1e-3  # the accepted chance that scattered zeros line up at a guessed width
_MOST_TRIED = 1 << 16  # zeros, at each such width


@dataclass(frozen=True)
class Lines:
    """Some lines along one logical axis, each named by the storage offset of its first element."""

    layout: Layout
    axis: int
    starts: Array
    needed: int = _EVIDENCE  # golden values on a line

    @classmethod
    def through(cls, layout: Layout, indices: Array) -> list["Lines"]:
        """The rows and the columns that hold these elements."""
        axes = [axis for axis, size in enumerate(layout.shape) if size > 1][-2:]
        if len(axes) < 2:
            return list(cls._guessed(layout.size, indices)) if layout.storage == layout.shape else []
        return [cls(layout, axis, np.unique(_starts(layout, axis, indices))) for axis in axes]

    @classmethod
    def _guessed(cls, size: int, indices: Array) -> Iterator["Lines"]:
        """A flat tensor is folded at every width. A line needs more of these elements than chance would put on it."""
        if not 1 < indices.size < size:
            return
        needed = max(_EVIDENCE, math.ceil(math.log(_CHANCE / size) / math.log(indices.size / size)))
        small = np.flatnonzero(size % np.arange(2, math.isqrt(size) + 1) == 0) + 2
        for width in np.union1d(small, size // small).tolist():
            layout = Layout.plain((size // width, width))
            for axis in (0, 1):
                starts, counts = np.unique(_starts(layout, axis, indices[:_MOST_TRIED]), return_counts=True)
                if (counts >= needed).any():
                    yield cls(layout, axis, starts[counts >= needed], needed)

    def lost(self, actual: Tensor, golden: Tensor) -> Job["Lines"]:
        """The lines that are all zero. Reads all in growing steps, and drops each at its first non-zero value."""
        starts, evidence = self.starts, np.zeros(self.starts.size, int)
        length, done = self.layout.shape[self.axis], 0
        while done < length and starts.size:
            along = np.arange(done, min(length, done + 1 + min(done, _BATCH // starts.size)))
            indices = starts[:, None] + _along(self.layout, self.axis, along)
            empty = (_values(actual, indices) == 0).all(axis=1)
            unproven = empty & (evidence < self.needed)
            evidence[unproven] += (np.abs(_values(golden, indices[unproven])) > actual.dtype.smallest).sum(axis=1)
            starts, evidence = starts[empty], evidence[empty]
            done += along.size
            yield done / length
        return replace(self, starts=starts[evidence >= self.needed])


def _values(tensor: Tensor, indices: Array) -> Array:
    """Values at a table of indices, read row by row or column by column as storage has them."""
    across = min(indices.shape) > 1 and indices[1, 0] < indices[0, 1]
    return tensor.dtype.decode(gather(tensor, indices.T).T if across else gather(tensor, indices))


def on_lines(all_lines: Sequence[Lines], indices: Array) -> Array:
    found = np.zeros(indices.shape, bool)
    for lines in all_lines:
        found |= np.isin(_starts(lines.layout, lines.axis, indices), lines.starts)
    return found


def _along(layout: Layout, axis: int, steps: Array) -> Array:
    return np.asarray(replace(layout, axes=(layout.axes[axis],)).offset((steps,)))


def _starts(layout: Layout, axis: int, indices: Array) -> Array:
    for size, stride in layout.parts(axis):
        indices = indices - indices // stride % size * stride
    return indices
