"""An actual tensor and its golden, judged element by element."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.rules import Rule, standard
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.shapes import Shape, format_shape
from ascend_gui.tensors.tensor import Tensor

RUN = 256  # elements that share one local scale
_MASK_VALUE = 1000  # attention masks and the like start here, and say nothing of the data's scale


class Block(NamedTuple):
    """Flat arrays of one length."""

    actual: Array
    golden: Array
    error: Array  # 0 where both hold the same NaN or infinity, else infinite where either holds one
    fails: Array
    atol: Array | float
    off: Array | None  # errors that fail if most elements share them


@dataclass(frozen=True)
class Pair:
    actual: Tensor
    golden: Tensor
    rule: Rule
    biased: bool = False  # the scan found most elements slightly off

    def __post_init__(self) -> None:
        actual, golden = self.actual, self.golden
        sizes = [[size for size in tensor.shape if size != 1] for tensor in (actual, golden)]
        if actual.size != golden.size or (min(map(len, sizes)) > 1 and sizes[0] != sizes[1]):
            raise UserError(
                _("{actual} is {first}, but {golden} is {second}. Check the dtype and shape of each.").format(
                    actual=actual.label,
                    golden=golden.label,
                    first=f"{actual.dtype} {format_shape(actual.shape)}",
                    second=f"{golden.dtype} {format_shape(golden.shape)}",
                )
            )

    @property
    def shape(self) -> Shape:
        return max(self.actual.shape, self.golden.shape, key=len)

    @property
    def is_exact(self) -> bool:
        return not self.rule.has_tolerance and (self.rule.name == "exact" or self.actual.dtype.is_integral)

    @property
    def rtol(self) -> float:
        if self.rule.rtol is not None:
            return self.rule.rtol
        if self.rule.name == "exact" or self.actual.dtype.is_integral:
            return 0
        return 2**-13 if self.actual.dtype.bits >= 32 else standard(self.actual.dtype).rtol

    @contextmanager
    def reader(self) -> Iterator[Callable[[int, int], Block]]:
        """Gives `read(start, stop)`, for one thread. The block lasts until the next call."""

        def read(start: int, stop: int) -> Block:
            size = self.actual.size
            first, last = max(0, min(start - start % RUN, size - RUN)), min(size, stop + -stop % RUN)
            golden = read_golden(first, last)
            atol = self._atol(self.golden.dtype.decode(golden), first, start, stop)
            return self._judge(read_actual(start, stop), golden[start - first : stop - first], atol)

        with (
            self.actual.reader() as read_actual,
            self.golden.reader() as read_golden,
            np.errstate(all="ignore"),
        ):
            yield read

    def block(self, start: int, stop: int) -> Block:
        with self.reader() as read:
            return read(start, stop)

    def _judge(self, raw_actual: Array, raw_golden: Array, atol: Array | float) -> Block:
        actual, golden = self.actual.dtype.decode(raw_actual), self.golden.dtype.decode(raw_golden)
        error, size = _distance(actual, golden), np.abs(golden.astype(np.float64))
        fails = (error > atol + self.rtol * size) | np.isinf(error)
        dtype, off = self.actual.dtype, None
        if self.is_exact and dtype is self.golden.dtype and dtype.kind == "float":
            fails |= (actual == 0) & (np.signbit(actual) != np.signbit(golden))
        if not self.is_exact and not self.rule.has_tolerance:
            off = _counted(size) & (error > standard(dtype).threshold * size + dtype.smallest)
            fails |= off & self.biased
        return Block(actual, golden, error, fails, atol, off)

    def _atol(self, golden: Array, first: int, start: int, stop: int) -> Array | float:
        """For the elements from `start` to `stop`, given the golden's whole runs around them."""
        if self.rule.atol is not None or self.rule.name == "exact" or self.actual.dtype.is_integral:
            return self.rule.atol or 0
        runs = np.arange(start // RUN, -(-stop // RUN))
        width = min(RUN, golden.size)
        starts = np.minimum(runs * RUN, self.golden.size - width) - first
        sizes = np.abs(np.lib.stride_tricks.sliding_window_view(golden, width)[starts].astype(np.float64))
        counted = _counted(sizes)
        scale = np.minimum(sizes.sum(axis=1, where=counted) / np.maximum(counted.sum(axis=1), 1), self._scale_cap)
        table = standard(self.actual.dtype)
        atol: Array = np.clip(table.atol * scale, self.actual.dtype.smallest, table.limit)
        return atol.repeat(RUN)[start % RUN :][: stop - start]

    @cached_property
    def _scale_cap(self) -> float:
        """Keeps a few huge values from excusing errors in their small neighbours."""
        positions = np.sort(np.random.default_rng(0).integers(self.golden.size, size=4096))
        with self.golden.reader() as read:
            sample = np.concatenate([read(position, position + 1).copy() for position in positions.tolist()])
        sizes = np.abs(self.golden.dtype.decode(sample).astype(np.float64))
        distinct = np.unique(sizes[_counted(sizes)])
        return 4 * float(np.median(distinct)) if distinct.size else np.inf


def _counted(sizes: Array) -> Array:
    return (sizes > 0) & (sizes < _MASK_VALUE)


def _distance(actual: Array, golden: Array) -> Array:
    if actual.dtype.kind in "iub" and golden.dtype.kind in "iub":
        # In halves, since float64 cannot tell large neighbours apart.
        (high_a, low_a), (high_g, low_g) = (
            np.divmod(side.astype(np.uint64 if side.dtype.kind == "u" else np.int64), 2**32)
            for side in (actual, golden)
        )
        exact: Array = np.abs((high_a.astype(float) - high_g) * 2**32 + (low_a.astype(float) - low_g))
        return exact
    error: Array = np.abs(actual.astype(np.float64) - golden)
    error[np.isnan(error)] = np.inf
    error[(actual == golden) | (np.isnan(actual) & np.isnan(golden))] = 0
    return error
