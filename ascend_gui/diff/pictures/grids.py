"""Grid lines between the hardware's units, such as blocks, repeats and fractals."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.tensor import Tensor

Grouping: TypeAlias = Callable[[Array], Array]  # the unit that each storage index belongs to


def every(length: int) -> Grouping:
    return lambda indices: indices // max(length, 1)


def fractals(tensor: Tensor) -> Grouping:
    """The fractals of the tensor's layout, or those that its last two axes would be cut into."""
    per_block = tensor.dtype.per_block
    if tensor.layout or len(tensor.shape) < 2:
        return every(FRACTAL_ROWS * (tensor.shape[-1] if tensor.layout else per_block))
    height, width = tensor.shape[-2:]

    def group(indices: Array) -> Array:
        rows, columns = np.divmod(indices, width)
        corner: Array = (rows - rows % height % FRACTAL_ROWS) * width + columns - columns % per_block
        return corner

    return group


def borders(grouping: Grouping, plane: Plane, rows: range, columns: range) -> list[tuple[int, int, int, int]]:
    """Lines (x0, y0, x1, y1) between cells of different units, as found at the cells that the ranges step on.

    Where the steps skip cells and nearly all of them cross a border, the units are too small to draw.
    """
    units = grouping(plane.offset(np.array(rows)[:, None], np.array(columns)))
    level = [(low, at, high, at) for at, low, high in _borders_across(units, rows, columns)]
    return level + [(at, low, at, high) for at, low, high in _borders_across(units.T, columns, rows)]


def _borders_across(units: Array, across: range, along: range) -> Iterator[tuple[int, int, int]]:
    """Where each line crosses the first axis, and where it starts and stops along the second."""
    differs = units[1:] != units[:-1]
    if across.step > 1 and differs.sum() > differs.size / 3:
        return
    ends = np.argwhere(np.diff(differs, axis=1, prepend=False, append=False)).reshape(-1, 4)
    for line, start, _same_line, stop in ends.tolist():
        yield across[line + 1], along[start], min(along.start + stop * along.step, along.stop)
