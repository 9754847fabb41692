"""A tensor without its layout and filler, rearranged as it is read."""

import math
import threading
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ascend_gui.tensors.boxes import Axis, Box, box_for_ranges, enclosing
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.gather import read_chunks
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.tensor import Tensor

_BAND = 1 << 22  # a shorter stretch of logical order lies in many tiny pieces, so a scan reads this far ahead
_SCANNING = 1 << 17


def in_logical_order(tensor: Tensor) -> Tensor:
    if not (layout := tensor.layout):
        return tensor
    everything, one_at_a_time = range(math.prod(layout.shape)), threading.Lock()

    def stretch(places: range) -> Array:
        regions, wanted = enclosing(layout.shape, places)
        parts = [_read_region(tensor, layout, region).ravel() for region in regions]
        return (np.concatenate(parts) if parts[1:] else parts[0])[wanted]

    @lru_cache(maxsize=2)
    def band(number: int) -> Array:
        return stretch(everything[number * _BAND : (number + 1) * _BAND])

    def read(start: int, stop: int) -> Array:
        number, skipped = divmod(start, _BAND)
        if _SCANNING <= stop - start <= _BAND - skipped:
            with one_at_a_time:
                return band(number)[skipped : skipped + stop - start]
        return stretch(range(start, stop)) if stop > start else np.empty(0, tensor.dtype.storage)

    unwritten = None if tensor.unwritten is None else layout.to_logical(tensor.unwritten).ravel()
    return replace(
        tensor, shape=layout.shape, data=lambda: nullcontext(read), unwritten=unwritten, layout=None, origin=tensor.path
    )


def _read_region(tensor: Tensor, layout: Layout, region: list[range]) -> Array:
    """`region` is a range on each logical axis."""
    sides, wanted = zip(*(_side(layout.parts(axis), along) for axis, along in enumerate(region)), strict=True)
    (raw,) = sum(sides, Box()).read(lambda runs: [read_chunks(tensor, runs)], tensor.size)
    return raw.reshape([side.size for side in sides])[wanted]


def _side(parts: list[Axis], along: range) -> tuple[Box, slice]:
    """A box on the parts of one logical axis, and where `along` lies in it."""
    if len(parts) == 1:
        return box_for_ranges(parts, [along]), slice(None)
    unit = parts[1].size
    units, skipped = range(along.start // unit, -(-along.stop // unit)), along.start % unit
    if len(units) == 1:
        return box_for_ranges(parts, [units, range(skipped, skipped + len(along))]), slice(None)
    return box_for_ranges(parts, [units, range(unit)]), slice(skipped, skipped + len(along))
