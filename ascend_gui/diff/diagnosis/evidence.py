"""What the detectors know of a failing pair, and what counts as the same value."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.comparison import Comparison
from ascend_gui.diff.diagnosis import sampling
from ascend_gui.diff.diagnosis.findings import Hints
from ascend_gui.diff.diagnosis.sampling import SAMPLE, STRETCH, Sample, joined, real, scattered, values_at
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.tensor import Tensor

NEARLY_ALL = 0.9  # of the failing elements, which a cause must explain


class Fill(NamedTuple):
    """What the failing elements hold, where that is no result of any computation."""

    sentence: str
    holds: Callable[[Sample], Array]
    value: float | None = None


class Evidence:
    """With `gross_only`, elements that fail by no more than rounding noise count as good."""

    def __init__(self, comparison: Comparison, hints: Hints, *, gross_only: bool = False) -> None:
        self.comparison, self.hints, self.pair = comparison, hints, comparison.pair
        self.dtype, self.size = self.pair.actual.dtype, self.pair.actual.size
        self.block = self.dtype.per_block
        self.layout = self.pair.actual.layout or self.pair.golden.layout
        self.shape = tuple(length for length in self.pair.shape if length > 1) or (1,)
        self.epsilon = 0 if self.dtype.is_integral else 2.0**-self.dtype.mantissa_bits
        self.rtol = max(self.epsilon, min(max(4 * self.epsilon, self.pair.rtol, 2**-16), 2**-5)) if self.epsilon else 0
        self._take_samples(gross_only)

    def _take_samples(self, gross_only: bool) -> None:
        def read(at: Array) -> Sample:
            start, stop = int(at[0]), int(at[-1]) + 1
            block = read_block(start, stop)
            chosen = slice(None) if at.size == stop - start else at - start
            return Sample(at, real(block.actual[chosen]), real(block.golden[chosen]), block.fails[chosen].copy())

        def judged(sample: Sample) -> Sample:
            return sample._replace(fails=sample.fails & ~self.close(sample.actual, sample.golden))

        with self.pair.reader() as read_block:
            if self.size <= STRETCH:
                stretches = [read(np.arange(self.size))]
                spread, failing = stretches[0].thinned(SAMPLE), stretches[0].where(stretches[0].fails)
            else:
                counts = np.array(self.comparison.block_failures)
                stretches = sampling.stretches(read, self.size, counts)
                spread, failing = sampling.spread(read, self.size), sampling.failures(read, self.size, counts)
        self.spread = self._without_filler(spread)
        """Even over the whole tensor."""
        self.stretches = [self._without_filler(stretch) for stretch in stretches]
        """Unbroken, in order; the first holds the first failure and the last the last."""
        self.judged_share = 1.0
        """Of the comparison's failures, those that count as failing here."""
        if gross_only:
            self.spread, self.stretches, gross = judged(self.spread), list(map(judged, self.stretches)), judged(failing)
            failing, self.judged_share = gross.where(gross.fails), float(gross.fails.mean())
        self.failing = failing.thinned(SAMPLE // 2)
        """Even over the failing elements."""
        known = np.concatenate([failing.at, *(stretch.at[stretch.fails] for stretch in self.stretches)])
        self.first, self.last = int(known.min(initial=self.size)), int(known.max(initial=0))

    def _without_filler(self, sample: Sample) -> Sample:
        layout = self.layout
        if not layout or layout.padded == layout.shape or layout.size != self.size:
            return sample
        return sample.where(np.less(np.transpose(layout.position(sample.at)), layout.shape).all(axis=1))

    @cached_property
    def survey(self) -> Sample:
        """Good and failing elements from everywhere, and all those around the first and last failure."""
        parts = [self.spread]
        for stretch in self.stretches:
            parts.append(stretch.thinned(SAMPLE))
            for end in (self.first, self.last):
                parts.append(stretch.where(slice(*np.searchsorted(stretch.at, (end - 512, end + 512)))))
        return joined(parts)

    @cached_property
    def typical(self) -> float:
        """The size of a golden value."""
        sizes = np.abs(self.spread.golden)
        sizes = np.sort(sizes[np.isfinite(sizes) & (sizes > 0)])
        return float(sizes[sizes.size // 2]) if sizes.size else 0

    def tolerance(self, expected: Array) -> Array:
        allowed: Array = self.rtol * (np.abs(expected) + self.typical / 4)
        return allowed

    def close(self, found: Array, expected: Array) -> Array:
        """Equal but for rounding noise."""
        near = (np.abs(found - expected) <= self.tolerance(expected)) & np.isfinite(expected)
        same: Array = near | (found == expected) | (np.isnan(found) & np.isnan(expected))
        return same

    @cached_property
    def chance(self) -> float:
        """That two unrelated golden values are close."""
        golden = self.spread.thinned(1024).golden
        lags = scattered(golden.size - 1, min(8, golden.size - 1)) + 1 if golden.size > 1 else [0]
        return max(float(np.mean([self.close(golden, np.roll(golden, lag)) for lag in lags])), 1e-3)

    @property
    def is_varied(self) -> bool:
        """Otherwise a value says nothing of where it came from."""
        return self.chance < 0.45

    def matches_needed(self, odds: float) -> int:
        """How many values must match so that chance is `odds` to one against."""
        return math.ceil(math.log(odds) / -math.log(min(self.chance, 0.9)))

    @cached_property
    def fill(self) -> Fill | None:
        failing = self.failing.thinned(512)
        fills = []
        if (unwritten := self.pair.actual.unwritten) is not None:
            fills.append(Fill(_("The kernel computed nothing for them."), lambda sample: unwritten[sample.at], 0))
        fills += [
            Fill(_("They are zero."), lambda sample: sample.actual == 0, 0),
            Fill(_("They are NaN."), lambda sample: np.isnan(sample.actual), np.nan),
            Fill(_("They are infinite."), lambda sample: np.isinf(sample.actual), np.inf),
            Fill(_("They are NaN or infinite."), lambda sample: ~np.isfinite(sample.actual), np.nan),
        ]
        if failing.at.size > 2:
            value = float(np.sort(failing.actual)[failing.at.size // 2])
            shown = self.pair.actual.values(self.first, self.first + 1)[0] if self.dtype.kind == "complex" else value
            sentence = _("They all hold {value:.6g}.").format(value=shown)
            fills.append(Fill(sentence, lambda sample: sample.actual == value, value))
        for source in self.hints.inputs:
            if source.size == self.size and self.is_varied:

                def holds(sample: Sample, source: Tensor = source) -> Array:
                    return np.asarray(sample.actual == values_at(source, sample.at))

                fills.append(Fill(_("They equal the input {name}.").format(name=source.label), holds))
        return next((fill for fill in fills if fill.holds(failing).mean() >= NEARLY_ALL), None)

    def telling(self, sample: Sample) -> Sample:
        """Without the elements that may pass only because the golden equals the fill, as a zero golden hides a hole."""
        return sample.where(sample.fails | ~self.fill.holds(sample)) if self.fill else sample

    @cached_property
    def witnesses(self) -> Sample:
        return self.telling(self.survey)

    @cached_property
    def known_rows(self) -> list[int]:
        """The lengths of the shape's rows, planes and so on, shortest first."""
        return [math.prod(self.shape[axis:]) for axis in range(len(self.shape) - 1, 0, -1)]

    @cached_property
    def divisors(self) -> list[int]:
        """Of the size: the row lengths that a flat file may have."""
        small = np.arange(1, math.isqrt(self.size) + 1)
        small = small[self.size % small == 0]
        return sorted({*small.tolist(), *(self.size // small).tolist()})
