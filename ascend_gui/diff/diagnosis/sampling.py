"""Bounded samples of a pair, so that a diagnosis costs about the same at any size."""

import sys
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.verdict.comparison import SCAN_SLICE, Comparison
from ascend_gui.diff.verdict.pair import JudgedRange, Pair
from ascend_gui.diff.verdict.sides import JudgedChunks
from ascend_gui.tensors.boxes import CHUNK
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.gather import gather, scattered
from ascend_gui.tensors.tensor import Tensor

STRETCH = 1 << 18  # neighbouring elements that are examined together
_SAMPLED_ELEMENTS = 1 << 13
_SAMPLED_CHUNKS = 256
_SAMPLED_SLICES = 7
_MARGIN = 2048


class Sample(NamedTuple):
    """Elements in storage order, their values as `real` gives them."""

    at: Array
    actual: Array
    golden: Array
    fails: Array

    def where(self, chosen: Array | slice) -> "Sample":
        return Sample(*(column[chosen] for column in self))

    def between(self, start: int, stop: int = sys.maxsize) -> "Sample":
        """By their indices in the tensor."""
        return self.where(slice(self.at.searchsorted(start), self.at.searchsorted(stop)))

    def head(self, count: int) -> "Sample":
        return self.where(slice(count))

    def finite(self) -> "Sample":
        return self.where(np.isfinite(self.error))

    def thinned(self, count: int) -> "Sample":
        return self if self.at.size <= count else self.where(scattered(self.at.size, count))

    @property
    def error(self) -> Array:
        error: Array = np.abs(self.actual - self.golden)
        return error


class Samples(NamedTuple):
    spread: Sample  # even over the whole tensor
    failing: Sample  # even over the failing elements
    stretches: list[Sample]  # unbroken and in order; the first holds the first failure, and the last the last


def take_samples(comparison: Comparison) -> Samples:
    """Samples a comparison with failures."""
    pair, counts = comparison.pair, np.array(comparison.slice_failures)
    if pair.actual.size <= STRETCH:
        whole = _stretch(pair, 0, pair.actual.size)
        spread, failing, stretches = whole.thinned(_SAMPLED_ELEMENTS), whole.where(whole.fails), [whole]
    else:
        spread, failing, stretches = _spread(pair), _failures(pair, counts), _stretches(pair, counts)
    layout = pair.actual.layout

    def without_filler(sample: Sample) -> Sample:
        return sample.where(layout.is_data(sample.at)) if layout and layout.padded != layout.shape else sample

    return Samples(without_filler(spread), failing, list(map(without_filler, stretches)))


def sample_around(pair: Pair, index: int) -> Sample:
    return _stretch(pair, max(index - STRETCH // 2, 0), min(index + STRETCH // 2, pair.actual.size))


def correlation(first: Array, second: Array) -> float:
    """NaN where a side is constant."""
    first, second = first - first.mean(), second - second.mean()
    return float(np.sum(first * second) / np.sqrt(np.sum(first**2) * np.sum(second**2)))


def joined(samples: Iterable[Sample]) -> Sample:
    whole = Sample(*map(np.concatenate, zip(*samples, strict=True)))
    return whole.where(np.unique(whole.at, return_index=True)[1])


def percentile(values: Array, percent: int) -> np.float64:
    """One of the values, never a mean of two. NaN ranks last."""
    return np.float64(np.sort(values)[values.size * percent // 100])


def real_values(values: Array) -> Array:
    """Values as float64. A complex value is projected on a slanted line, which keeps zeros, copies and real factors."""
    if values.dtype.kind == "c":
        values = values.real + 0.618 * values.imag.astype(np.float64)
    return values.astype(np.float64)


def values_at(tensor: Tensor, at: Array) -> Array:
    return real_values(tensor.dtype.decode(gather(tensor, at)))


def _picked(judged: JudgedRange | JudgedChunks, chosen: Array | slice, at: Array) -> Sample:
    actual, golden, fails = (column.ravel()[chosen] for column in (judged.actual, judged.golden, judged.fails))
    return Sample(at, real_values(actual), real_values(golden), fails.copy())


def _stretch(pair: Pair, start: int, stop: int) -> Sample:
    return _picked(pair.judge_range(start, stop), slice(None), np.arange(start, stop))


def _spread(pair: Pair) -> Sample:
    """An even sample from a few hundred chunks, which take one read each."""
    chunks = scattered(pair.actual.size // CHUNK, _SAMPLED_CHUNKS)
    chosen = scattered(_SAMPLED_CHUNKS * CHUNK, _SAMPLED_ELEMENTS)
    return _picked(pair.judge(chunks), chosen, chunks[chosen // CHUNK] * CHUNK + chosen % CHUNK)


def _failures(pair: Pair, counts: Array) -> Sample:
    """Failing elements from a few scan slices, drawn by their counts of failures."""
    drawn = np.searchsorted(counts.cumsum(), (np.arange(_SAMPLED_SLICES) + 0.5) * counts.sum() / _SAMPLED_SLICES)
    parts = []
    for index, times in Counter(drawn.tolist()).items():
        judged = pair.judge_range(index * SCAN_SLICE, (index + 1) * SCAN_SLICE)
        failing = np.flatnonzero(judged.fails)
        chosen = failing[scattered(failing.size, times * _SAMPLED_ELEMENTS // _SAMPLED_SLICES)]
        parts.append(_picked(judged, chosen, index * SCAN_SLICE + chosen))
    return joined(parts)


def _stretches(pair: Pair, counts: Array) -> list[Sample]:
    """The elements around the first failure, the last one, and the sharpest change between them."""
    first, last = np.flatnonzero(counts)[[0, -1]].tolist()
    slices = {first, first + 1, last}
    changes = np.abs(np.diff(counts[first + 1 : last]))
    if changes.size and changes.max() > counts.max() / 4:
        slices |= {first + 1 + int(changes.argmax()), first + 2 + int(changes.argmax())}
    ordered = np.array(sorted(slices))
    groups = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1)
    # With a margin, to see a run begin or end exactly at the edge of a slice.
    bounds = ((int(group[0]) * SCAN_SLICE - _MARGIN, int(group[-1] + 1) * SCAN_SLICE + _MARGIN) for group in groups)
    return [_stretch(pair, max(start, 0), min(stop, pair.actual.size)) for start, stop in bounds]
