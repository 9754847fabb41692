"""A region of a tensor or pair as a small image. A pixel shows its worst element, never a mean or a sample."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.pair import Pair
from ascend_gui.diff.scan import BLOCK
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.shapes import Shape
from ascend_gui.tensors.tensor import Tensor

PRESENT, UNWRITTEN, INFINITE, NAN, FAILS = 1, 2, 4, 8, 16


class Plane(NamedTuple):
    """A whole tensor in storage order, folded into rows."""

    height: int
    width: int

    @classmethod
    def of(cls, shape: Shape) -> "Plane":
        size = max(math.prod(shape), 1)
        width = shape[-1] if len(shape) > 1 and shape[-1] else 2 ** math.ceil(math.log2(size) / 2)
        return cls(-(-size // width), width)


@dataclass(frozen=True)
class Raster:
    rows: range  # a pixel for each; its step is the elements that the pixel covers
    columns: range
    values: Array  # the finite value of the largest magnitude
    marks: Array  # the flags of all its elements


def rasterize(source: Tensor | Pair, plane: Plane, rows: range, columns: range) -> Job[Raster]:
    """Draws a tensor's values, or a pair's errors."""
    tensor = source.actual if isinstance(source, Pair) else source
    low, high = np.zeros((2, len(rows), len(columns)))
    marks = np.zeros(low.shape, np.uint8)
    stop = min(rows.stop * plane.width, tensor.size)
    for start in range(rows.start * plane.width, stop, BLOCK):
        end = min(start + BLOCK, stop)
        if isinstance(source, Pair):
            block = source.block(start, end)
            own, values, flags = block.actual, block.error, block.fails * np.uint8(FAILS)
        else:
            own = values = tensor.values(start, end)
            flags = np.zeros(end - start, np.uint8)
        flags |= PRESENT | np.isnan(own) * np.uint8(NAN) | np.isinf(own) * np.uint8(INFINITE)
        if tensor.unwritten is not None:
            flags |= tensor.unwritten[start:end] * np.uint8(UNWRITTEN)
        row, column = np.divmod(np.arange(start, end), plane.width)
        inside = (column >= columns.start) & (column < columns.stop)
        pixels = ((row - rows.start) // rows.step * len(columns) + (column - columns.start) // columns.step)[inside]
        finite = np.where(np.isfinite(values), values, 0.0)[inside].astype(float)
        np.minimum.at(low.reshape(-1), pixels, finite)
        np.maximum.at(high.reshape(-1), pixels, finite)
        np.bitwise_or.at(marks.reshape(-1), pixels, flags[inside])
        yield end / stop
    return Raster(rows, columns, np.where(high >= -low, high, low), marks)
