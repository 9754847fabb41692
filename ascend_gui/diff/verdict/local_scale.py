"""The scale of the golden in each chunk. The default rule measures errors against it, so units do not matter."""

from dataclasses import dataclass

import numpy as np

from ascend_gui.diff.verdict.sides import Sides
from ascend_gui.tensors.boxes import CHUNK, Chunks
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.gather import gather, scattered
from ascend_gui.tensors.tensor import Tensor

_SAMPLES = 4096
_DISTINCT_BITS = 11  # masks such as -10000 + score agree in so many bits, and count as a few values


@dataclass(frozen=True)
class LocalScale:
    cap: float  # keeps masks and other huge values from excusing errors in their small neighbours
    last_chunk: int
    last_mean: float  # a short last chunk borrows from the one before

    @classmethod
    def of(cls, golden: Tensor) -> "LocalScale":
        fraction, exponent = np.frexp(_nonzero_sizes(golden, scattered(golden.size, _SAMPLES)))
        rounded = np.ldexp(np.floor(np.ldexp(fraction, _DISTINCT_BITS)), exponent - _DISTINCT_BITS)
        sample, _counts = np.unique(rounded, return_counts=True)  # without the counts it imports numpy.ma: 10 ms
        tail = _nonzero_sizes(golden, np.arange(max(golden.size - CHUNK, 0), golden.size))
        cap = 4 * float(sample[(sample.size - 1) // 2]) if sample.size else np.inf
        return cls(cap, (golden.size - 1) // CHUNK, float((tail / max(tail.size, 1)).sum()))

    def of_chunks(self, chunks: Chunks, sides: Sides) -> Array:
        """The mean size of each chunk's non-zero values, as a column."""
        counts = np.maximum((sides.size > 0).view(np.uint8).sum(1, np.uint16), 1) if sides.has_zero else CHUNK
        mean = np.einsum("ij->i", sides.size) / counts
        if chunks[-1] == self.last_chunk:
            mean[-1] = self.last_mean
        scale: Array = np.minimum(mean, min(self.cap, float(np.finfo(mean.dtype).max)))
        return scale[:, None]


def _nonzero_sizes(golden: Tensor, indices: Array) -> Array:
    if layout := golden.layout:
        indices = indices[layout.is_data(indices)]
    with np.errstate(all="ignore"):
        sizes: Array = np.abs(golden.dtype.decode(gather(golden, indices)) * np.float64(1)).astype(float)
    nonzero: Array = sizes[(sizes > 0) & (sizes < np.inf)]
    return nonzero
