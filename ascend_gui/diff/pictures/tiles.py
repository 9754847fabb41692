"""Cuts a region of a plane into tiles of about one scan slice, shaped so that little storage is read twice."""

from functools import cache
from itertools import product
from typing import TypeAlias

from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.diff.verdict.comparison import SCAN_SLICE
from ascend_gui.tensors.boxes import CHUNK

Tile: TypeAlias = tuple[range, range]  # its rows and its columns
_PIECE_COST = 4096  # elements that are read in the time that it takes to move to another piece
_UNCACHED_COST = 1.5  # of an element in a tile that is too large for the processor's cache


def tiles_of(plane: Plane, rows: range, columns: range) -> list[Tile]:
    """Each side of a tile is the region's or a power of two, so no edge cuts a pixel smaller than a tile."""
    height, width = _cheapest_shape(plane, rows, columns)
    return list(product(_cut(rows, height), _cut(columns, width)))


def _cheapest_shape(plane: Plane, rows: range, columns: range) -> tuple[int, int]:
    @cache
    def reading(height: int, width: int) -> tuple[int, int]:
        """The pieces and the elements that are read for the first tile."""
        bands, _wanted = plane.boxes(rows[:height], columns[:width])
        boxes = [down + across for band in bands for down, across in band]
        return sum(box.piece_count for box in boxes), sum(
            box.piece_count * max(box.piece_length, CHUNK) for box in boxes
        )

    def widest(height: int, most: int) -> int:
        fitting = (width for width in _sides(len(columns)) if height * width <= most)
        return next((width for width in fitting if reading(height, width)[1] <= 2 * most), 0)

    def cost(shape: tuple[int, int]) -> float:
        pieces, elements = reading(*shape)
        each = pieces * _PIECE_COST + elements * (_UNCACHED_COST if shape[0] * shape[1] > SCAN_SLICE else 1)
        return each * len(rows[:: shape[0]]) * len(columns[:: shape[1]])

    shapes = []
    for most in (SCAN_SLICE, 4 * SCAN_SLICE):
        for height in _sides(len(rows)):
            if width := widest(height, most):
                shapes.append((height, width))
            if width == len(columns):  # a tile with fewer rows would only be smaller
                break
    return min(shapes, key=cost)


def _sides(size: int) -> list[int]:
    """The size, then each power of two below it."""
    return [size, *(1 << power for power in reversed(range((size - 1).bit_length())))]


def _cut(cells: range, length: int) -> list[range]:
    return [cells[start : start + length] for start in range(0, len(cells), length)]
