"""Reading scattered parts of a tensor, with neighbouring parts in one read."""

from contextlib import nullcontext
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.tensor import Tensor

RUN = 256
_SHORT_RUN = 64
_GAP = 4096  # skipping fewer elements than this costs more than reading them
_WINDOW = 1 << 20


def read_runs(tensor: Tensor, runs: range | Array, length: int = RUN) -> Array:
    """Raw elements, a row for each of the ascending run numbers. Zeros fill the row that the tensor ends in."""

    def rows(first: int, stop: int) -> Array:
        raw = read(first * length, min(stop * length, tensor.size))
        return (np.pad(raw, (0, -raw.size % length)) if raw.size % length else raw).reshape(-1, length)

    with tensor.reader() as read:
        if isinstance(runs, range):
            return rows(runs.start, runs.stop)
        gathered = np.empty((len(runs), length), tensor.dtype.storage)
        apart = (np.diff(runs) * length > _GAP) | (np.diff(runs * length // _WINDOW) > 0)
        for start, stop in pairwise([0, *(np.flatnonzero(apart) + 1).tolist(), len(runs)] if len(runs) else []):
            first, last = int(runs[start]), int(runs[stop - 1])
            near = rows(first, last + 1)
            gathered[start:stop] = near if last - first == stop - start - 1 else near[runs[start:stop] - first]
        return gathered


def read_values(tensor: Tensor, runs: range | Array) -> Array:
    """As `read_runs`, decoded."""
    values = tensor.dtype.decode(read_runs(tensor, runs))
    if runs[-1] == tensor.size // RUN:
        values[-1, tensor.size % RUN :] = 0  # in float8_e8m0, the code 0 is not zero
    return values


def covering_runs(indices: Array, length: int = RUN) -> tuple[Array, Array]:
    """The runs that hold these elements, and the flat place of each element in them. It needs no sorting."""
    numbers = indices // length
    lowest = int(numbers.min())
    numbers -= lowest
    needed = np.zeros(int(numbers.max()) + 1, bool)
    needed[numbers] = True
    runs = np.flatnonzero(needed)
    shifts = np.empty(needed.size, np.int64)
    shifts[runs] = (np.arange(runs.size) - runs - lowest) * length
    return runs + lowest, indices + shifts.take(numbers)


def gather(tensor: Tensor, indices: Array) -> Array:
    """Raw elements at flat indices of any shape and order."""
    if (np.diff(indices.ravel()) > 0).all():
        return read_runs(tensor, indices.ravel(), 1).reshape(indices.shape)
    distinct, places = np.unique(indices, return_inverse=True)
    return read_runs(tensor, distinct, 1).ravel()[places].reshape(indices.shape)


def scattered(size: int, count: int) -> Array:
    """One index in each of `count` equal parts, placed so that no period of the data is favoured. All, if no more."""
    count = min(count, size)
    bounds = np.arange(count + 1) * size // max(count, 1)
    noise = np.sin(np.arange(1, count + 1) ** 1.5) * 43758.5453 % 1  # importing numpy.random takes longer than we do
    places: Array = bounds[:-1] + (noise * np.diff(bounds)).astype(np.int64)
    return places


def filler(layout: Layout | None, runs: range | Array) -> Array | None:
    """Which elements of these runs only pad the layout, if it has any such."""
    if layout is None or layout.padded == layout.shape:
        return None
    group = int(np.gcd(layout.storage[-1], RUN))  # neighbours that differ only along the last storage axis
    starts = (np.asarray(runs)[:, None] * RUN + np.arange(0, RUN, group)).ravel()
    real = np.full(starts.shape, group, np.int16)
    for size, padded, parts in zip(layout.shape, layout.padded, layout.axes, strict=True):
        if size != padded:
            (along,) = replace(layout, axes=(parts,)).position(starts)
            is_last = parts[-1] == len(layout.storage) - 1
            real = np.minimum(real, np.clip(size - along, 0, group) if is_last else group * (along < size))
    if real.min() == group:
        return None
    return (np.arange(group) >= np.arange(group + 1)[:, None]).take(real, axis=0).reshape(-1, RUN)


def in_logical_order(tensor: Tensor) -> Tensor:
    """Without its layout and filler, rearranged as it is read."""
    if not (layout := tensor.layout):
        return tensor
    *leading, width = layout.shape
    last = replace(layout, axes=layout.axes[-1:])

    def read(start: int, stop: int) -> Array:
        rows = np.arange(start // width, -(-stop // width))
        columns = np.arange(width) if rows.size > 1 else np.arange(start, stop) % width
        row_starts = layout.offset((*np.unravel_index(rows, leading or 1)[: len(leading)], rows * 0))
        offsets = np.add.outer(row_starts, last.offset((columns,))).ravel()[start % width * (rows.size > 1) :]
        runs, places = covering_runs(offsets[: stop - start], _SHORT_RUN)
        return read_runs(tensor, runs, _SHORT_RUN).take(places)

    return replace(tensor, shape=layout.shape, data=lambda: nullcontext(read), layout=None, unwritten=None)
