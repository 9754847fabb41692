"""Rows and columns that are all zero where the golden is not. Beside large neighbours, `atol` would excuse them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.gather import gather
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.tensor import Tensor

_BATCH = 1 << 18
_EVIDENCE = 2  # one lone zero may be honest cancellation


@dataclass(frozen=True)
class Lines:
    """Some lines along one logical axis, each named by the storage offset of its first element."""

    layout: Layout
    axis: int
    starts: Array

    @classmethod
    def through(cls, layout: Layout, indices: Array) -> list["Lines"]:
        """The rows and the columns that hold these elements. A flat tensor has neither."""
        axes = [axis for axis, size in enumerate(layout.shape) if size > 1][-2:]
        return [cls(layout, axis, np.unique(_starts(layout, axis, indices))) for axis in axes if len(axes) == 2]

    def lost(self, actual: Tensor, golden: Tensor) -> Job["Lines"]:
        """Walks all lines together in growing steps, and drops each at its first value."""
        starts, evidence = self.starts, np.zeros(self.starts.size, int)
        length, done = self.layout.shape[self.axis], 0
        while done < length and starts.size:
            along = np.arange(done, min(length, done + 1 + min(done, _BATCH // starts.size)))
            indices = starts[:, None] + _along(self.layout, self.axis, along)
            empty = (_values(actual, indices) == 0).all(axis=1)
            unproven = empty & (evidence < _EVIDENCE)
            evidence[unproven] += (np.abs(_values(golden, indices[unproven])) > actual.dtype.smallest).sum(axis=1)
            starts, evidence = starts[empty], evidence[empty]
            done += along.size
            yield done / length
        return replace(self, starts=starts[evidence >= _EVIDENCE])


def _values(tensor: Tensor, indices: Array) -> Array:
    """Read across the lines where that is the order of storage."""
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
