"""Reading scattered parts of a tensor, with neighbouring parts in one read."""

from dataclasses import replace

import numpy as np

from ascend_gui.tensors.boxes import CHUNK, Chunks
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.tensor import Tensor

_GAP = 4096  # skipping fewer elements than this costs more than reading them
_WINDOW = 1 << 20
_GOLDEN_RATIO = 0x9E3779B97F4A7C15  # times 2**64: the usual multiplier of an integer hash


def read_chunks(tensor: Tensor, chunks: Chunks, length: int = CHUNK) -> Array:
    """Raw elements, a row for each of the ascending chunk numbers. Zeros fill the row that the tensor ends in."""

    size = tensor.size

    def rows(first: int, stop: int) -> Array:
        raw = read(first * length, min(stop * length, size))
        return (np.pad(raw, (0, -size % length)) if stop * length > size else raw).reshape(-1, length)

    with tensor.reader() as read:
        if isinstance(chunks, range):
            return rows(chunks.start, chunks.stop)
        gathered = np.empty((len(chunks), length), tensor.dtype.storage)
        for start, stop, first, last in _groups(tensor, chunks, length):
            if last - first == stop - start - 1:
                gathered[start:stop] = rows(first, last + 1)
            else:
                rows(first, last + 1).take(chunks[start:stop] - first, 0, gathered[start:stop], "clip")
        return gathered


def _groups(tensor: Tensor, chunks: Array, length: int) -> list[list[int]]:
    """The slices of `chunks` that are worth one read each, with their first and last chunk."""
    if not chunks.size:
        return []
    if isinstance(tensor.data, np.ndarray):
        apart = chunks[1:] == tensor.size // length  # only a chunk that must be filled up is copied
    else:
        apart = (np.diff(chunks) * length > _GAP) | (np.diff(chunks * length // _WINDOW) > 0)
    edges = np.flatnonzero(np.r_[True, apart, True])
    groups: list[list[int]] = np.c_[edges[:-1], edges[1:], chunks[edges[:-1]], chunks[edges[1:] - 1]].tolist()
    return groups


def read_values(tensor: Tensor, chunks: Chunks) -> Array:
    """Decoded values, a row for each chunk."""
    values = tensor.dtype.decode(read_chunks(tensor, chunks))
    if chunks[-1] == tensor.size // CHUNK:
        values[-1, tensor.size % CHUNK :] = 0  # in float8_e8m0, the code 0 is not zero
    return values


def gather(tensor: Tensor, indices: Array) -> Array:
    """Raw elements at flat indices of any shape and order."""
    if isinstance(tensor.data, np.ndarray):
        return tensor.data.take(indices)
    if (np.diff(indices.ravel()) > 0).all():
        return read_chunks(tensor, indices.ravel(), 1).reshape(indices.shape)
    distinct, places = np.unique(indices, return_inverse=True)
    return read_chunks(tensor, distinct, 1).ravel()[places].reshape(indices.shape)


def scattered(size: int, count: int) -> Array:
    """Up to `count` sample indices, one in each equal part, placed so that no period of the data is favoured."""
    if size <= count:
        return np.arange(size)
    bounds = np.arange(count + 1) * size // max(count, 1)
    hashed = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(_GOLDEN_RATIO)  # numpy.random is slow to import
    hashed = (hashed ^ hashed >> np.uint64(32)) * np.uint64(_GOLDEN_RATIO) >> np.uint64(24)
    places: Array = bounds[:-1] + hashed.astype(np.int64) % np.diff(bounds)
    return places


def filler(layout: Layout | None, chunks: Chunks) -> Array | None:
    """Which elements of these chunks only pad the layout; None if there are none."""
    if layout is None or layout.padded == layout.shape:
        return None
    group = int(np.gcd(layout.storage[-1], CHUNK))  # neighbours that differ only along the last storage axis
    starts = (np.asarray(chunks)[:, None] * CHUNK + np.arange(0, CHUNK, group)).ravel()
    real = np.full(starts.shape, group, np.int16)
    for size, padded, parts in zip(layout.shape, layout.padded, layout.axes, strict=True):
        if size != padded:
            (along,) = replace(layout, axes=(parts,)).position(starts)
            is_last = parts[-1] == len(layout.storage) - 1
            real = np.minimum(real, np.clip(size - along, 0, group) if is_last else group * (along < size))
    if real.min() == group:
        return None
    return (np.arange(group) >= np.arange(group + 1)[:, None]).take(real, axis=0).reshape(-1, CHUNK)
