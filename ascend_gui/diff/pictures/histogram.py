"""The histogram of a layer, over the whole tensor."""

from contextlib import closing
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.pictures.layers import FAILS, FILLER, INFINITE, NAN, UNWRITTEN, Layer, ValueLayer
from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.diff.pictures.raster import whole_raster
from ascend_gui.diff.verdict.scan import scan_slices
from ascend_gui.jobs import Job, in_parallel, subjob
from ascend_gui.tensors.boxes import CHUNK
from ascend_gui.tensors.dtypes import Array

BINS = 64


class Histogram(NamedTuple):
    edges: Array
    passing: Array
    failing: Array


def histogram(layer: Layer, limits: tuple[float, float] | None = None) -> Job[Histogram]:
    """Counts the numbers that a heatmap shades. Without `limits`, an extra pass finds their range."""
    if limits is None:
        limits = (yield from subjob(whole_raster(layer, Plane.folded(layer.tensor.size), 1, 1), 0, 0.5)).limits()
        return (yield from subjob(histogram(layer, limits), 0.5, 1))
    low, high = limits
    skipped = FILLER | NAN | INFINITE | (UNWRITTEN if isinstance(layer, ValueLayer) else 0)
    high = high if high > low else low + max(abs(low), 1)

    def count(chunks: range) -> Array:
        values, marks = (array.ravel()[: layer.tensor.size - chunks.start * CHUNK] for array in layer.read(chunks))
        with np.errstate(all="ignore"):
            share = ((np.abs(values) if np.iscomplexobj(values) else values) - low) * (BINS / (high - low))
            bins = np.fmin(np.fmax(share, 0), BINS - 1).astype(np.uint8)
        # The bins of the passing, then those of the failing, then two sets that are dropped.
        bins += (marks & FAILS != 0) * np.uint8(BINS)
        bins |= (marks & skipped != 0) * np.uint8(2 * BINS)
        return np.bincount(bins, minlength=2 * BINS)[: 2 * BINS]

    slices, counts = scan_slices(layer.tensor.size), np.zeros(2 * BINS, np.int64)
    with closing(in_parallel(count, slices)) as results:
        for done, result in enumerate(results):
            counts += result
            yield done / len(slices)
    return Histogram(np.linspace(low, high, BINS + 1), counts[:BINS], counts[BINS:])
