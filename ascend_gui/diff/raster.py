"""A region of a plane as a small image. A pixel shows its worst element, never a mean or a sample."""

from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.layers import PRESENT, Layer, Values, read_cells
from ascend_gui.diff.plane import Plane
from ascend_gui.diff.tiles import tiles_of
from ascend_gui.jobs import Job, in_parallel
from ascend_gui.tensors.dtypes import Array

_MERGES = np.fmin, np.fmax, np.bitwise_or  # of low, high and marks
_NARROW = 32
_LARGEST = float(np.finfo(np.float32).max) / 4  # leaves room for the arithmetic of colouring


class Raster(NamedTuple):
    rows: range  # a pixel for each; its step, a power of two, is the cells that the pixel covers
    columns: range
    low: Array  # the extremes of the finite values; NaN if there are none
    high: Array
    marks: Array  # the flags of all its cells

    @property
    def values(self) -> Array:
        """Those of the larger magnitude."""
        return np.where(-self.low > self.high, self.low, self.high)

    def limits(self, ignoring: int = 0) -> tuple[float, float]:
        """Of the pixels that have none of these flags."""
        wanted = self.marks & ignoring == 0
        low = np.fmin.reduce(self.low, None, initial=np.inf, where=wanted)
        high = np.fmax.reduce(self.high, None, initial=-np.inf, where=wanted)
        return (float(low), float(high)) if low <= high else (0, 0)


def pixel_cells(low: float, high: float, size: int, pixels: float) -> range:
    """The cells from `low` to `high` of an axis, in steps that need at most `pixels` across that distance."""
    step = 1 << max(int(np.ceil((high - low) / max(pixels, 1))) - 1, 0).bit_length()
    start = min(max(int(low), 0), size - 1) // step * step
    return range(start, min(size, max(start + 1, -int(-high // step) * step)), step)


def rasterize(layer: Layer, plane: Plane, rows: range, columns: range) -> Job[Raster]:
    shape = len(rows), len(columns)
    low, high = np.full((2, *shape), np.nan, np.float32)
    raster = Raster(rows, columns, low, high, np.zeros(shape, np.uint8))

    def draw(tile: tuple[range, range]) -> tuple[Array, ...]:
        values, marks = read_cells(layer, plane, *tile)
        if isinstance(layer, Values):
            values = _drawable(values, marks)
            return _reduced((values, values, marks), rows.step, columns.step)
        high = _shrunk(np.maximum, values, rows.step, columns.step)
        return np.zeros_like(high), np.minimum(high, _LARGEST), _shrunk(np.bitwise_or, marks, rows.step, columns.step)

    tiles = tiles_of(plane, range(rows.start, rows.stop), range(columns.start, columns.stop))
    with closing(in_parallel(draw, tiles)) as results:
        for done, ((tile_rows, tile_columns), parts) in enumerate(zip(tiles, results, strict=True)):
            y, x = (tile_rows.start - rows.start) // rows.step, (tile_columns.start - columns.start) // columns.step
            for merge, whole, part in zip(_MERGES, raster[2:], parts, strict=True):
                target = whole[y : y + part.shape[0], x : x + part.shape[1]]
                merge(target, part, out=target, casting="unsafe")
            yield done / len(tiles)
    return raster


def whole_raster(layer: Layer, plane: Plane, height: int, width: int) -> Job[Raster]:
    rows, columns = pixel_cells(0, plane.height, plane.height, height), pixel_cells(0, plane.width, plane.width, width)
    return rasterize(layer, plane, rows, columns)


@dataclass
class Pyramid:
    """A raster of a whole plane and its coarser levels, from which any region can be cut at once."""

    base: Raster
    _levels: dict[tuple[int, int], tuple[Array, ...]] = field(default_factory=dict)

    def cut(self, rows: range, columns: range) -> Raster:
        """No finer than the base."""
        base = self.base
        steps = max(rows.step, base.rows.step), max(columns.step, base.columns.step)
        if steps not in self._levels:
            if len(self._levels) > 8:
                self._levels.clear()
            self._levels[steps] = _reduced(base[2:], steps[0] // base.rows.step, steps[1] // base.columns.step)
        ys, xs = (
            slice(axis.start // step, -(-axis.stop // step)) for axis, step in zip((rows, columns), steps, strict=True)
        )
        covered = range(0, base.rows.stop, steps[0])[ys], range(0, base.columns.stop, steps[1])[xs]
        return Raster(*covered, *(array[ys, xs] for array in self._levels[steps]))


def _drawable(values: Array, marks: Array) -> Array:
    """float32, and NaN where a mark is drawn in place of the value. Complex numbers show their magnitude."""
    with np.errstate(all="ignore"):
        real = np.abs(values) if np.iscomplexobj(values) else values
        drawn: Array = np.clip(real.astype(np.float32, copy=False), -_LARGEST, _LARGEST)
    if marks.min() != PRESENT or marks.max() != PRESENT:
        drawn[marks != PRESENT] = np.nan
    return drawn


def _reduced(arrays: tuple[Array, ...], row_step: int, column_step: int) -> tuple[Array, ...]:
    return tuple(_shrunk(merge, array, row_step, column_step) for merge, array in zip(_MERGES, arrays, strict=True))


def _shrunk(merge: np.ufunc, array: Array, row_step: int, column_step: int) -> Array:
    """By halving, which is several times faster than `reduceat`, and keeps a ragged edge."""
    if array.strides[0] < array.strides[1]:  # whole rows merge fastest, so that comes first
        return _shrunk(merge, array.T, column_step, row_step).T
    for step in (row_step, column_step):
        if array.shape[1] < _NARROW and step > 1:
            array = np.asfortranarray(array)  # or NumPy's inner loops would run along the short rows
        for _level in range(min(step, 2 * len(array) - 1).bit_length() - 1):
            if len(array) % 2:
                array = np.concatenate([array, array[-1:]])
            array = merge(array[::2], array[1::2])
        array = array.T
    return array
