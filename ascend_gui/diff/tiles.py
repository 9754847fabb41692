"""A region of a plane in tiles of about a block, shaped so that little storage is read twice."""

from functools import cache
from itertools import product
from typing import TypeAlias

from ascend_gui.diff.comparison import BLOCK
from ascend_gui.diff.plane import Plane

Tile: TypeAlias = tuple[range, range]  # its rows and its columns
_PIECE_COST = 1024  # elements that are read in the time that it takes to move to another piece
_MOST_COST = 4 * BLOCK


def tiles_of(plane: Plane, rows: range, columns: range) -> list[Tile]:
    """A side is the region's own or a power of two, so no edge cuts a pixel that is smaller than a tile."""
    height, width = _cheapest_shape(plane, rows, columns)
    return list(product(_cut(rows, height), _cut(columns, width)))


def _cheapest_shape(plane: Plane, rows: range, columns: range) -> tuple[int, int]:
    @cache
    def cost(height: int, width: int) -> int:
        bands, _wanted = plane.boxes(rows[:height], columns[:width])
        boxes = [down + across for band in bands for down, across in band]
        return sum(box.piece_count * (box.piece_length + _PIECE_COST) for box in boxes)

    def widest(height: int) -> int:
        fitting = (width for width in _sides(len(columns)) if height * width <= BLOCK)
        return next((width for width in fitting if cost(height, width) <= _MOST_COST), 0)

    def cost_of_all(shape: tuple[int, int]) -> int:
        return cost(*shape) * len(rows[:: shape[0]]) * len(columns[:: shape[1]])

    shapes = []
    for height in _sides(len(rows)):
        if width := widest(height):
            shapes.append((height, width))
        if width == len(columns):  # a lower one would only be smaller
            break
    return min(shapes, key=cost_of_all)


def _sides(size: int) -> list[int]:
    """The size, then each power of two below it."""
    return [size, *(1 << power for power in reversed(range((size - 1).bit_length())))]


def _cut(cells: range, length: int) -> list[range]:
    return [cells[start : start + length] for start in range(0, len(cells), length)]
