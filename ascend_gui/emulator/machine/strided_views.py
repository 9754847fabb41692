"""Most patterns are nested loops. NumPy walks those as a view, several times as fast as by an index."""

import math
from functools import lru_cache
from typing import NamedTuple

from ascend_gui.emulator.machine.patterns import Axis, Grid, Lanes, Pattern, Strided


class StridedView(NamedTuple):
    """A pattern's positions, in their order. The strides and the start count bytes."""

    loops: tuple[int, ...]
    strides: tuple[int, ...]
    start: int
    shape: tuple[int, ...]  # of the pattern's index
    is_one_to_one: bool  # else a write through it would not let the later of two positions win
    dense_bytes: int  # how many it covers, if it leaves no gap; else 0


@lru_cache(maxsize=256)
def view_of(pattern: Pattern, itemsize: int) -> StridedView | None:
    """The pattern as nested loops, or None if it is irregular."""
    if isinstance(pattern, Grid):
        grid, shape = pattern, pattern.shape
    elif isinstance(pattern, Strided) and (split := _split(pattern.axes)):
        grid, shape = split, pattern.shape
    elif isinstance(pattern, Lanes) and (blocks := _blocks(pattern)):
        grid, shape = blocks, (math.prod(blocks.shape),)
    else:
        return None
    if not (size := math.prod(shape)):
        return None
    is_one_to_one = _is_one_to_one(grid)
    is_dense = is_one_to_one and grid.extent() == grid.start + size
    strides = tuple(step * itemsize for step in grid.steps)
    return StridedView(
        grid.shape, strides, grid.start * itemsize, shape, is_one_to_one, size * itemsize if is_dense else 0
    )


def _split(axes: tuple[Axis, ...]) -> Grid | None:
    """Axes with groups as plain loops. None if an axis covers a part of a group besides other groups."""
    loops = []
    for length, step, group, jump, start in axes:
        if not group or start % group + length <= group:
            loops.append((length, step))
        elif start % group or length % group:
            return None
        else:
            loops += [(length // group, jump), (group, step)]
    shape, steps = zip(*loops, strict=True)
    return Grid(shape, steps, sum(axis.offset(axis.start) for axis in axes))


def _blocks(lanes: Lanes) -> Grid | None:
    """Lanes as plain loops. None unless the mask is a count of lanes, and all repeats and blocks are alike."""
    count, pitch = lanes.mask.bit_length(), lanes.repeat_stride * lanes.per_block
    if lanes.mask.bit_count() < count:
        return None
    is_one_run = lanes.block_stride == 1 or count <= lanes.per_block
    if lanes.limit is not None and lanes.limit < lanes.repeats * count:
        return Grid((lanes.limit,), (1,)) if is_one_run and pitch == count else None
    if is_one_run:
        return Grid((lanes.repeats, count), (pitch, 1))
    blocks, rest = divmod(count, lanes.per_block)
    steps = pitch, lanes.block_stride * lanes.per_block, 1
    return None if rest else Grid((lanes.repeats, blocks, lanes.per_block), steps)


def _is_one_to_one(grid: Grid) -> bool:
    """Whether each loop steps past all that the finer ones reach."""
    reach = 0
    for step, length in sorted(zip(grid.steps, grid.shape, strict=True)):
        if length > 1 and step <= reach:
            return False
        reach += max(length - 1, 0) * step
    return True
