"""Tensors that are computed from another as they are read, so that a theory copies no data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ascend_gui.tensors.dtypes import Array, DType
from ascend_gui.tensors.gather import gather
from ascend_gui.tensors.tensor import Reader, Tensor

_SPARSEST = 16  # reading this many times too much still beats sorting the indices


def derived(tensor: Tensor, dtype: DType, compute: Callable[[Reader, int, int], Array]) -> Tensor:
    """A tensor of the same shape, whose raw blocks `compute(read, start, stop)` makes from this one's."""

    @contextmanager
    def reader() -> Iterator[Reader]:
        def block(start: int, stop: int) -> Array:
            with np.errstate(all="ignore"):
                return compute(read, start, stop)

        with tensor.reader() as read:
            yield block

    return replace(tensor, dtype=dtype, data=reader, unwritten=None)


def reinterpreted(tensor: Tensor, dtype: DType, count: int) -> Tensor:
    """The first `count` elements that the tensor's bytes hold as `dtype`."""
    own, other = tensor.dtype.sizeof(), dtype.sizeof()

    def compute(read: Reader, start: int, stop: int) -> Array:
        first, skipped = divmod(start * other, own)
        data = np.ascontiguousarray(read(first, -(-stop * other // own))).view(np.uint8)
        return data[skipped : skipped + (stop - start) * other].view(dtype.storage)

    view = derived(tensor, dtype, compute)
    return view if count == tensor.size else replace(view, shape=(count,), layout=None)


def rearranged(tensor: Tensor, source: Callable[[Array], Array]) -> Tensor:
    """Each element is taken from the index that `source` gives for its own."""

    def compute(read: Reader, start: int, stop: int) -> Array:
        sources = source(np.arange(start, stop))
        low, high = int(sources.min()), int(sources.max()) + 1
        if high - low > _SPARSEST * sources.size:
            return gather(tensor, sources)
        return read(low, high).take(sources - low)

    return derived(tensor, tensor.dtype, compute)
