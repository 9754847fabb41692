"""How a layer's numbers are spread, over the whole tensor."""

from contextlib import closing
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.layers import FAILS, FILLER, INFINITE, NAN, Layer
from ascend_gui.diff.scan import blocks_of_runs
from ascend_gui.jobs import Job, in_parallel
from ascend_gui.tensors.boxes import RUN
from ascend_gui.tensors.dtypes import Array

BINS = 64


class Histogram(NamedTuple):
    edges: Array
    passing: Array
    failing: Array


def histogram(layer: Layer, low: float, high: float) -> Job[Histogram]:
    """Of the finite numbers, which lie from `low` to `high`."""
    high = high if high > low else low + max(abs(low), 1)

    def count(runs: range) -> Array:
        values, marks = (array.ravel()[: layer.tensor.size - runs.start * RUN] for array in layer.read(runs))
        with np.errstate(all="ignore"):
            share = ((np.abs(values) if np.iscomplexobj(values) else values) - low) * (BINS / (high - low))
            bins = np.fmin(np.fmax(share, 0), BINS - 1).astype(np.uint8)
        bins += (marks & FAILS != 0) * np.uint8(BINS)
        bins |= (marks & (FILLER | NAN | INFINITE) != 0) * np.uint8(2 * BINS)
        return np.bincount(bins, minlength=2 * BINS)[: 2 * BINS]

    blocks, counts = blocks_of_runs(layer.tensor.size), np.zeros(2 * BINS, np.int64)
    with closing(in_parallel(count, blocks)) as results:
        for done, result in enumerate(results):
            counts += result
            yield done / len(blocks)
    return Histogram(np.linspace(low, high, BINS + 1), counts[:BINS], counts[BINS:])
