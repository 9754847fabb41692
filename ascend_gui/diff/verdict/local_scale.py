"""The `atol` of the default rule, which follows the golden data run by run."""

from dataclasses import dataclass

import numpy as np

from ascend_gui.diff.verdict.criteria import STANDARDS
from ascend_gui.diff.verdict.sides import MASK_VALUE
from ascend_gui.tensors.boxes import CHUNK, Chunks
from ascend_gui.tensors.dtypes import Array, DType
from ascend_gui.tensors.gather import gather, scattered
from ascend_gui.tensors.tensor import Tensor

_SAMPLES = 4096


@dataclass(frozen=True)
class LocalScale:
    dtype: DType
    cap: float  # keeps a few huge values from excusing errors in their small neighbours
    last_chunk: int
    last_mean: float  # a short last run borrows from the one before

    @classmethod
    def of(cls, golden: Tensor, dtype: DType) -> "LocalScale":
        sample = np.unique(_counted_sizes(golden, scattered(golden.size, _SAMPLES)))
        middle = (sample[(sample.size - 1) // 2] + sample[sample.size // 2]) / 2 if sample.size else np.inf
        tail = _counted_sizes(golden, np.arange(max(golden.size - CHUNK, 0), golden.size))
        return cls(dtype, 4 * float(middle), (golden.size - 1) // CHUNK, float(tail.sum() / max(tail.size, 1)))

    @property
    def ceiling(self) -> float:
        """No run's `atol` is larger."""
        standard = STANDARDS[self.dtype.name]
        return min(max(standard.atol * self.cap, self.dtype.smallest), standard.limit)

    def atol(self, chunks: Chunks, size: Array, counted: Array | None) -> Array:
        """A column, with a row for each run."""
        if counted is None:
            mean = np.einsum("ij->i", size) / CHUNK
        else:
            weights = counted.astype(size.dtype)
            mean = np.einsum("ij,ij->i", size, weights) / np.maximum(np.einsum("ij->i", weights), 1)
        if chunks[-1] == self.last_chunk:
            mean[-1] = self.last_mean
        standard = STANDARDS[self.dtype.name]
        atol: Array = np.clip(standard.atol * np.minimum(mean, self.cap), self.dtype.smallest, standard.limit)
        return atol[:, None]


def _counted_sizes(golden: Tensor, indices: Array) -> Array:
    if layout := golden.layout:
        indices = indices[layout.is_data(indices)]
    with np.errstate(all="ignore"):
        sizes: Array = np.abs(golden.dtype.decode(gather(golden, indices)) * np.float64(1)).astype(float)
    counted: Array = sizes[(sizes > 0) & (sizes < MASK_VALUE)]
    return counted
