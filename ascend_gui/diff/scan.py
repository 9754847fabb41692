"""One pass over a pair, in storage order, gives the verdict and the metrics."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from ascend_gui.diff.comparison import Comparison
from ascend_gui.diff.pair import Block, Pair
from ascend_gui.diff.rules import Rule
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.shapes import coordinates
from ascend_gui.tensors.tensor import Tensor

BLOCK = 1 << 17


def compare(actual: Tensor, golden: Tensor, rule: Rule) -> Job[Comparison]:
    pair, notes = Pair(actual, golden, rule), []
    tally = yield from _scan(pair)
    if tally.off >= 16 and tally.off > tally.counted / 2:
        pair = replace(pair, biased=True)
        notes.append(_("Most elements are slightly off, so small errors that would pass alone fail too."))
        tally = yield from _scan(pair)
    first = None if tally.first is None else coordinates(tally.first, pair.shape)
    return Comparison(pair, sum(tally.block_failures), first, tally.atol, tally.metrics(), notes, tally.block_failures)


@dataclass
class _Tally:
    block_failures: list[int] = field(default_factory=list)
    first: int | None = None
    off: int = 0
    counted: int = 0
    finite: int = 0
    nonzero: int = 0
    atol: float = 0
    max_abs: float = 0
    max_rel: float = 0
    max_ulp: float = 0
    relative: float = 0
    squared: float = 0
    actual_norm: float = 0
    golden_norm: float = 0
    product: float = 0

    def add(self, start: int, block: Block, dtype: DType) -> None:
        if self.first is None and block.fails.any():
            self.first = start + int(block.fails.argmax())
        self.block_failures.append(int(np.count_nonzero(block.fails)))
        self.atol = max(self.atol, float(np.max(block.atol)))
        finite = np.isfinite(block.actual) & np.isfinite(block.golden)
        actual, golden, error = (side[finite].astype(np.float64) for side in block[:3])
        size = np.abs(golden)
        if block.off is not None:
            self.off += int(np.count_nonzero(block.off))
            self.counted += int(np.count_nonzero((size > 0) & (size < 1000)))
        relative = error[size > 0] / size[size > 0]
        step = np.maximum(np.ldexp(size > 0, np.frexp(size)[1] - 1 - dtype.mantissa_bits, dtype=float), dtype.smallest)
        self.finite += error.size
        self.nonzero += relative.size
        self.max_abs = max(self.max_abs, float(error.max(initial=0)))
        self.max_rel = max(self.max_rel, float(relative.max(initial=0)))
        self.max_ulp = max(self.max_ulp, float((error if dtype.is_integral else error / step).max(initial=0)))
        self.relative += float(relative.sum())
        self.squared += float(error @ error)
        self.actual_norm += float(actual @ actual)
        self.golden_norm += float(golden @ golden)
        self.product += float(actual @ golden)

    def metrics(self) -> dict[str, float]:
        norms = math.sqrt(self.actual_norm) * math.sqrt(self.golden_norm)
        return {
            "max_abs": self.max_abs,
            "max_rel": self.max_rel,
            "mean_rel": self.relative / max(self.nonzero, 1),
            "rmse": math.sqrt(self.squared / max(self.finite, 1)),
            "cosine": min(self.product / norms, 1) if norms else math.nan if self.squared else 1,
            "max_ulp": self.max_ulp,
        }


def _scan(pair: Pair) -> Job[_Tally]:
    tally, size = _Tally(), pair.actual.size
    with pair.reader() as read:
        for start in range(0, size, BLOCK):
            tally.add(start, read(start, min(start + BLOCK, size)), pair.actual.dtype)
            yield start / size
    return tally
