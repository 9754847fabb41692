"""Bounded samples of a pair, so that a diagnosis costs about the same at any size."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.scan import BLOCK
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.tensor import Tensor

STRETCH = 1 << 18  # neighbouring elements that are examined together
SAMPLE = 1 << 13
_CLUSTERS = 256
_BLOCKS = 12
_NEAR = 2048  # reading across a gap this wide is cheaper than a second read


class Sample(NamedTuple):
    """Elements in storage order, their values as `real` gives them."""

    at: Array
    actual: Array
    golden: Array
    fails: Array

    def where(self, chosen: Array | slice) -> "Sample":
        return Sample(*(column[chosen] for column in self))

    def thinned(self, count: int) -> "Sample":
        return self if self.at.size <= count else self.where(scattered(self.at.size, count))

    @property
    def error(self) -> Array:
        error: Array = np.abs(self.actual - self.golden)
        return error


Read = Callable[[Array], Sample]  # takes sorted indices that lie near each other


def joined(samples: Iterable[Sample]) -> Sample:
    whole = Sample(*map(np.concatenate, zip(*samples, strict=True)))
    return whole.where(np.unique(whole.at, return_index=True)[1])


def scattered(size: int, count: int) -> Array:
    """One index in each of `count` equal parts, placed so that no period of the data is favoured."""
    bounds = np.arange(count + 1) * size // count
    noise = np.sin(np.arange(1, count + 1) ** 1.5) * 43758.5453 % 1  # importing numpy.random takes longer than we do
    places: Array = bounds[:-1] + (noise * np.diff(bounds)).astype(np.int64)
    return places


def real(values: Array) -> Array:
    """As float64. A complex value is projected on a slanted line, which keeps zeros, copies and real factors."""
    if values.dtype.kind == "c":
        values = values.real + 0.618 * values.imag.astype(np.float64)
    return values.astype(np.float64)


def raw_at(tensor: Tensor, at: Array) -> Array:
    order = np.argsort(at, kind="stable")
    raw = np.empty(at.size, tensor.dtype.storage)
    if at.size:
        with tensor.reader() as read:
            parts = [read(int(part[0]), int(part[-1]) + 1)[part - part[0]] for part in _neighbourhoods(at[order])]
        raw[order] = np.concatenate(parts)
    return raw


def values_at(tensor: Tensor, at: Array) -> Array:
    return real(tensor.dtype.decode(raw_at(tensor, at)))


def spread(read: Read, size: int) -> Sample:
    """Even over the whole tensor, in short clusters that take one read each."""
    width = SAMPLE // _CLUSTERS
    at = np.unique(scattered(size - width, _CLUSTERS)[:, None] + np.arange(width))
    return joined(map(read, _neighbourhoods(at)))


def failures(read: Read, size: int, counts: Array) -> Sample:
    """Even over the failing elements, from a few blocks drawn by their counts."""
    drawn = np.searchsorted(counts.cumsum(), (np.arange(_BLOCKS) + 0.5) * counts.sum() / _BLOCKS)
    parts = []
    for block, times in zip(*np.unique(drawn, return_counts=True), strict=True):
        whole = read(np.arange(block * BLOCK, min((block + 1) * BLOCK, size)))
        parts.append(whole.where(np.flatnonzero(whole.fails)).thinned(times * SAMPLE // _BLOCKS))
    return joined(parts)


def stretches(read: Read, size: int, counts: Array) -> list[Sample]:
    """Around the first failure, the last one, and the sharpest change between them."""
    first, last = np.flatnonzero(counts)[[0, -1]].tolist()
    sharpest = first + int(np.abs(np.diff(counts[first:last], prepend=counts[first])).argmax()) if last > first else 0
    blocks = {first - 1, first, first + 1, max(first, sharpest - 1), max(first, sharpest), last, last + 1}
    ordered = np.array(sorted(block for block in blocks if 0 <= block < counts.size))
    groups = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1)
    return [read(np.arange(group[0] * BLOCK, min((group[-1] + 1) * BLOCK, size))) for group in groups]


def _neighbourhoods(ordered: Array) -> Iterator[Array]:
    apart = (np.diff(ordered) > _NEAR) | (np.diff(ordered // STRETCH) > 0)
    yield from np.split(ordered, np.flatnonzero(apart) + 1)
