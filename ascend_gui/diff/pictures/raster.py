"""A region of a plane as a small image. A pixel shows its worst element, never a mean or a sample."""

from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from ascend_gui.diff.pictures.layers import BELOW, FAILS, PRESENT, ErrorLayer, Layer, LayerCells, ValueLayer, read_cells
from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.diff.pictures.tiles import Tile, tiles_of
from ascend_gui.jobs import Job, in_parallel
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.shapes import power_of_two

Pixels: TypeAlias = tuple[Array, ...]  # low, high and marks
_MERGES = np.fmin, np.fmax, np.bitwise_or
_NARROW = 32
_LARGEST = float(np.finfo(np.float32).max) / 4  # leaves room for the arithmetic of colouring


class Raster(NamedTuple):
    rows: range  # a pixel for each; its step, a power of two, is the cells that the pixel covers
    columns: range
    low: Array  # the extremes of the finite values; NaN if there are none
    high: Array
    marks: Array  # the flags of all its cells

    @classmethod
    def blank(cls, rows: range, columns: range) -> "Raster":
        shape = len(rows), len(columns)
        low, high = np.full((2, *shape), np.nan, np.float32)
        return cls(rows, columns, low, high, np.zeros(shape, np.uint8))

    def pixels_of_values(self, cells: LayerCells) -> Pixels:
        values = _drawable(*cells)
        return _reduced((values, values, cells.marks), self.rows.step, self.columns.step)

    def pixels_of_errors(self, cells: LayerCells) -> Pixels:
        """`low` is minus the largest error of the failing elements that are below their golden."""
        steps = self.rows.step, self.columns.step
        high, marks = _shrunk(np.maximum, cells.values, *steps), _shrunk(np.bitwise_or, cells.marks, *steps)
        low = np.zeros_like(high)
        if marks.max(initial=0) >= BELOW:
            low -= np.minimum(_shrunk(np.maximum, np.where(cells.marks >= BELOW, cells.values, 0), *steps), _LARGEST)
        return low, np.minimum(high, _LARGEST), marks & ~np.uint8(BELOW)

    def under(self, tile: Tile) -> tuple[slice, ...]:
        """The pixels that hold a tile's cells."""
        return tuple(
            slice((part.start - whole.start) // whole.step, (part[-1] - whole.start) // whole.step + 1)
            for part, whole in zip(tile, self[:2], strict=True)
        )

    def add(self, tile: Tile, pixels: Pixels) -> None:
        for merge, whole, part in zip(_MERGES, self[2:], pixels, strict=True):
            target = whole[self.under(tile)]
            merge(target, part, out=target, casting="unsafe")

    @property
    def values(self) -> Array:
        """For each pixel, the extreme with the larger magnitude."""
        return np.where(-self.low > self.high, self.low, self.high)

    def limits(self, ignoring: int = 0) -> tuple[float, float]:
        """The lowest and highest value of the pixels that have none of these flags."""
        wanted = self.marks & ignoring == 0
        low = np.fmin.reduce(np.where(self.marks & FAILS, 0, self.low), None, initial=np.inf, where=wanted)
        high = np.fmax.reduce(self.high, None, initial=-np.inf, where=wanted)
        return (float(low), float(high)) if low <= high else (0, 0)


def pixel_cells(low: float, high: float, size: int, pixels: float) -> range:
    """The cells from `low` to `high` of an axis, in steps that need at most `pixels` across that distance."""
    step = power_of_two((high - low) / max(pixels, 1))
    start = min(max(int(low), 0), size - 1) // step * step
    return range(start, min(size, max(start + 1, -int(-high // step) * step)), step)


def whole_cells(plane: Plane, height: int, width: int) -> tuple[range, range]:
    """The rows and the columns of a whole plane, in at most so many pixels."""
    return pixel_cells(0, plane.height, plane.height, height), pixel_cells(0, plane.width, plane.width, width)


def rasterize(layer: Layer, plane: Plane, rows: range, columns: range) -> Job[Raster]:
    raster = Raster.blank(rows, columns)
    pixels_of = raster.pixels_of_values if isinstance(layer, ValueLayer) else raster.pixels_of_errors

    def draw(tile: Tile) -> Pixels | None:
        if isinstance(layer, ErrorLayer) and layer.only_failing and (raster.marks[raster.under(tile)] & FAILS).all():
            return None
        return pixels_of(read_cells(layer, plane, *tile))

    tiles = tiles_of(plane, range(rows.start, rows.stop), range(columns.start, columns.stop))
    with closing(in_parallel(draw, tiles)) as results:
        for done, (tile, pixels) in enumerate(zip(tiles, results, strict=True)):
            if pixels:
                raster.add(tile, pixels)
            yield done / len(tiles)
    return raster


def whole_raster(layer: Layer, plane: Plane, height: int, width: int) -> Job[Raster]:
    return rasterize(layer, plane, *whole_cells(plane, height, width))


@dataclass
class Pyramid:
    """A raster of a whole plane and its coarser levels, from which any region can be cut at once."""

    base: Raster
    _levels: dict[tuple[int, int], Pixels] = field(default_factory=dict)

    def cut(self, rows: range, columns: range) -> Raster:
        """The raster of a region, with pixels no finer than the base's."""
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
    """Values as float32, and NaN where a mark is drawn in place of the value. Complex numbers show their magnitude."""
    with np.errstate(all="ignore"):
        real = np.abs(values) if np.iscomplexobj(values) else values
        drawn: Array = np.clip(real.astype(np.float32, copy=False), -_LARGEST, _LARGEST)
    if marks.min() != PRESENT or marks.max() != PRESENT:
        drawn[marks != PRESENT] = np.nan
    return drawn


def _reduced(arrays: Pixels, row_step: int, column_step: int) -> Pixels:
    return tuple(_shrunk(merge, array, row_step, column_step) for merge, array in zip(_MERGES, arrays, strict=True))


def _shrunk(merge: np.ufunc, array: Array, row_step: int, column_step: int) -> Array:
    """Merges cells into pixels by halving, which is faster than `reduceat` and keeps a partial last pixel."""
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
