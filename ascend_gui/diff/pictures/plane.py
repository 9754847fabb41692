"""A 2D view of a tensor: which axes run down and across, and at which index the others are fixed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ascend_gui.tensors.boxes import Axis, Box, box_for_ranges, enclosing
from ascend_gui.tensors.layouts import Index, Layout


@dataclass(frozen=True)
class Plane:
    rows: tuple[Axis, ...]  # the outer one first
    columns: tuple[Axis, ...]
    origin: int = 0  # the storage offset of the first cell

    @classmethod
    def folded(cls, size: int, width: int | None = None) -> "Plane":
        """All of storage in rows of `width`. The last row may be short."""
        width = width or 2 ** math.ceil(math.log2(max(size, 1)) / 2)
        return cls((Axis(max(-(-size // width), 1), width),), (Axis(width, 1),))

    @classmethod
    def across(cls, layout: Layout, row: int, column: int, held: Mapping[int, int]) -> "Plane":
        """The plane of two logical axes. Other axes that are not `held` at an index are stacked in the rows."""

        def parts(axes: Sequence[int]) -> tuple[Axis, ...]:
            found: list[Axis] = []
            for size, stride in (part for axis in axes for part in layout.parts(axis)):
                if found and found[-1].stride == size * stride:  # neighbours in storage count as one axis
                    size *= found.pop().size
                found.append(Axis(size, stride))
            return tuple(found)

        every = range(len(layout.shape))
        folded = [axis for axis in every if axis not in (row, column, *held)]
        return cls(parts([*folded, row]), parts([column]), layout.offset(tuple(held.get(axis, 0) for axis in every)))

    @classmethod
    def overview(cls, layout: Layout) -> "Plane":
        """The plane that shows the whole tensor."""
        axes = main_axes(layout)
        return cls.across(layout, *axes, {}) if axes else cls.folded(layout.size)

    @property
    def height(self) -> int:
        return math.prod(axis.size for axis in self.rows)

    @property
    def width(self) -> int:
        return math.prod(axis.size for axis in self.columns)

    def offset(self, row: Index, column: Index) -> Index:
        """The storage index of a cell. Arrays of rows and columns broadcast."""
        offset: Index = _offset(self.rows, row) + self.origin + _offset(self.columns, column)
        return offset

    def cell(self, offset: int) -> tuple[int, int] | None:
        """The row and column of a storage index, or None if it is not in this plane."""
        row, column = (_place(axes, offset - self.origin) for axes in (self.rows, self.columns))
        return (row, column) if self.offset(row, column) == offset else None

    def boxes(self, rows: range, columns: range) -> tuple[list[list[tuple[Box, Box]]], tuple[slice, slice]]:
        """The boxes (rows, columns) that hold a region, and the slices that cut the region out of them."""
        (downs, ys), (acrosses, xs) = _boxes(self.rows, rows), _boxes(self.columns, columns)
        return [[(Box(self.origin) + down, across) for across in acrosses] for down in downs], (ys, xs)


def main_axes(layout: Layout) -> tuple[int, int] | None:
    """The row and column axes to open with: the last two that are longer than 1."""
    long = [axis for axis, size in enumerate(layout.shape) if size > 1]
    return (long[-2], long[-1]) if len(long) > 1 and layout.size else None


def _offset(axes: tuple[Axis, ...], place: Index) -> Index:
    offset = place * 0
    for size, stride in reversed(axes):
        outer = place // size  # NumPy divides several times faster than it takes a remainder
        offset, place = offset + (place - outer * size) * stride, outer
    return offset


def _place(axes: tuple[Axis, ...], offset: int) -> int:
    place = 0
    for size, stride in axes:
        place = place * size + offset // stride % size
    return place


def _boxes(axes: tuple[Axis, ...], places: range) -> tuple[list[Box], slice]:
    regions, wanted = enclosing([axis.size for axis in axes], places)
    return [box_for_ranges(axes, region) for region in regions], wanted
