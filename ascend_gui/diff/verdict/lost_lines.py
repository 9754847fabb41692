"""Rows and columns that are all zero where the golden is not. Next to large values, `atol` would pass them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ascend_gui.diff.verdict.sides import JudgedChunks
from ascend_gui.jobs import Job
from ascend_gui.tensors.boxes import CHUNK, Chunks
from ascend_gui.tensors.dtypes import Array, DType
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
    def through(cls, actual: Tensor, indices: Array) -> list["Lines"]:
        """The rows and the columns that hold these elements."""
        layout = actual.arrangement
        axes = [axis for axis, size in enumerate(layout.shape) if size > 1][-2:]
        if len(axes) < 2:
            return list(cls._guessed(actual, indices)) if layout.storage == layout.shape else []
        return [cls(layout, axis, np.unique(_starts(layout, axis, indices))) for axis in axes]

    @classmethod
    def _guessed(cls, actual: Tensor, indices: Array) -> Iterator["Lines"]:
        """A flat tensor is folded at every width. A line needs more of these elements than chance would put on it."""
        size = actual.size
        if not 1 < indices.size < size:
            return
        needed = max(_EVIDENCE, math.ceil(math.log(_CHANCE / size) / math.log(indices.size / size)))
        for width, axis, zeros in _folds(actual, indices[:_MOST_TRIED], needed):
            layout = Layout.plain((size // width, width))
            starts, counts = np.unique(_starts(layout, axis, zeros), return_counts=True)
            if (counts >= needed).any():
                yield cls(layout, axis, starts[counts >= needed], needed)

    @property
    def length(self) -> int:
        return self.layout.shape[self.axis]

    def without_parts_of(self, found: Sequence["Lines"]) -> "Lines":
        """A flat tensor's lost line holds the shorter lines of other widths, which need not be read again."""
        longer = [each for each in found if each.axis == self.axis and each.length % self.length == 0]
        return replace(self, starts=self.starts[~on_lines(longer, self.starts)])

    def lost(self, actual: Tensor, golden: Tensor, dtype: DType) -> Job["Lines"]:
        """The lines that are all zero. Reads all in growing steps, and drops each at its first non-zero value."""
        starts, evidence = self.starts, np.zeros(self.starts.size, int)
        length, done = self.length, 0
        while done < length and starts.size:
            along = np.arange(done, min(length, done + 1 + min(done, _BATCH // starts.size)))
            indices = starts[:, None] + _along(self.layout, self.axis, along)
            empty = (_values(actual, indices) == 0).all(axis=1)
            unproven = empty & (evidence < self.needed)
            evidence[unproven] += (np.abs(_values(golden, indices[unproven])) > dtype.smallest).sum(axis=1)
            starts, evidence = starts[empty], evidence[empty]
            done += along.size
            yield done / length
        return replace(self, starts=starts[evidence >= self.needed])


def _folds(actual: Tensor, zeros: Array, needed: int) -> Iterator[tuple[int, int, Array]]:
    """Each width and axis, with the zeros that may lie on a line of zeros. Stray ones drop out after a few reads."""
    size, in_rows = actual.size, zeros
    widths = divisors(size)[1:-1]

    def is_zero(indices: Array) -> Array:
        return np.asarray(actual.dtype.decode(gather(actual, indices % size)) == 0)

    for width in widths:  # a row that holds an element also holds one of those half a width away, or nearer
        in_rows = in_rows[is_zero(in_rows - width // 2) | is_zero(in_rows + width // 2)]
        if in_rows.size < needed:
            break
        yield width, 1, in_rows
    in_columns = {size: zeros}
    for width in reversed(widths):  # a column holds whole columns of each multiple of its width
        kept = min((found for wider, found in in_columns.items() if wider % width == 0), key=len)
        in_columns[width] = kept = kept[is_zero(kept + width)] if kept.size >= needed else kept
        if kept.size >= needed:
            yield width, 0, kept


def divisors(size: int) -> list[int]:
    small = np.flatnonzero(size % np.arange(1, math.isqrt(size) + 1) == 0) + 1
    return sorted({*small.tolist(), *(size // small).tolist()})


def mark_lost(judged: JudgedChunks, notable: Array | None, chunks: Chunks, lost: Sequence[Lines], dtype: DType) -> None:
    """Notes the zeros that pass but may lie on a lost line, and fails those on the lines already found."""
    sides = judged.sides
    zeros = np.flatnonzero(sides.actual == 0) if notable is None else notable[sides.actual.take(notable) == 0]
    zeros = zeros[(sides.error.take(zeros) > dtype.smallest) > judged.fails.take(zeros)]
    if zeros.size:
        judged.suspects = np.asarray(chunks)[zeros // CHUNK] * CHUNK + zeros % CHUNK
        judged.fails.ravel()[zeros[on_lines(lost, judged.suspects)]] = True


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
