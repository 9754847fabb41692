"""Evidence: the samples of a failing pair, and the tolerance within which two values count as equal."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.diagnosis.findings import Hints
from ascend_gui.diff.diagnosis.sampling import Sample, Samples, joined, percentile, values_at
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.i18n import _
from ascend_gui.tensors.boxes import Axis
from ascend_gui.tensors.dtypes import BLOCKS_PER_REPEAT, Array
from ascend_gui.tensors.gather import scattered
from ascend_gui.tensors.shapes import round_up
from ascend_gui.tensors.tensor import Tensor

NEARLY_ALL = 0.9  # of the failing elements, which a cause must explain


def epsilon(*tensors: Tensor) -> float:
    """The relative step of the coarsest float among them; 0 for integers."""
    return max(0 if tensor.dtype.is_integral else 2.0**-tensor.dtype.mantissa_bits for tensor in tensors)


def noise(step: float, rtol: float = 0) -> float:
    """The relative error of a good element: a few steps or the rule's limit, while that tells values apart."""
    return step and max(step, min(max(4 * step, rtol, 2**-13), 2**-5))


class Fill(NamedTuple):
    """A value that all failing elements hold and that was not computed, such as zero or NaN."""

    sentence: str
    holds: Callable[[Sample], Array]
    value: float | None = None


def _input_left_as_it_was(source: Tensor) -> Fill:
    sentence = _("They equal the input {name}.").format(name=source.label)
    return Fill(sentence, lambda sample: sample.actual == values_at(source, sample.at))


class Aside(NamedTuple):
    """Failures of the comparison that the samples show as passing."""

    share: float
    note: str


class Evidence:
    def __init__(self, comparison: Comparison, hints: Hints, samples: Samples, aside: Aside | None = None) -> None:
        self.comparison, self.hints, self.pair, self.aside = comparison, hints, comparison.pair, aside
        self.dtype, self.size = self.pair.actual.dtype, self.pair.actual.size
        self.block, self.repeat = self.dtype.per_block, BLOCKS_PER_REPEAT * self.dtype.per_block
        self.shape = tuple(length for length in self.pair.shape if length > 1) or (1,)
        self.epsilon = epsilon(self.pair.actual, self.pair.golden)
        self.rtol = noise(self.epsilon, self.pair.rtol)
        self.spread, self.failing, self.stretches = samples.spread, samples.failing.thinned(4096), samples.stretches
        self.opening = self.stretches[0]  # holds the first failure
        known = np.concatenate([samples.failing.at, *(stretch.at[stretch.fails] for stretch in self.stretches)])
        self.first, self.last = int(known.min()), int(known.max())

    @cached_property
    def survey(self) -> Sample:
        """Good and failing elements from everywhere, and all those around the first and last failure."""
        parts = [self.spread]
        for stretch in self.stretches:
            parts.append(stretch.thinned(self.spread.at.size))
            parts += [stretch.between(end - 512, end + 512) for end in (self.first, self.last)]
        return joined(parts)

    @cached_property
    def typical(self) -> float:
        """The median size of the golden's non-zero values."""
        sizes = np.abs(self.spread.golden)
        sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
        return float(percentile(sizes, 50)) if sizes.size else 0

    def tolerance(self, expected: Array) -> Array:
        allowed: Array = self.rtol * (np.abs(expected) + self.typical / 4)
        return allowed

    def close(self, found: Array, expected: Array) -> Array:
        """Which values are equal apart from rounding noise."""
        near = (np.abs(found - expected) <= self.tolerance(expected)) & np.isfinite(expected)
        same: Array = near | (found == expected) | (np.isnan(found) & np.isnan(expected))
        return same

    @cached_property
    def chance(self) -> float:
        """The probability that two unrelated golden values are close."""
        golden = self.spread.thinned(1024).golden
        lags = scattered(golden.size - 1, 8) + 1 if golden.size > 1 else [0]
        return max(float(np.mean([self.close(golden, np.roll(golden, lag)) for lag in lags])), 1e-3)

    @property
    def is_varied(self) -> bool:
        """Whether the golden has enough different values to show where a value came from."""
        return self.chance < 0.45

    @cached_property
    def is_slight(self) -> bool:
        """Most errors are within rounding noise, so a value that seems to come from elsewhere may be in its place."""
        return bool(self.close(self.failing.actual, self.failing.golden).mean() > 0.5)

    def matches_needed(self, odds: float) -> int:
        """How many values must match so that chance is `odds` to one against."""
        return math.ceil(math.log(odds) / -math.log(min(self.chance, 0.9)))

    @cached_property
    def fill(self) -> Fill | None:
        failing = self.failing.thinned(512)
        return next((fill for fill in self._possible_fills(failing) if fill.holds(failing).mean() >= NEARLY_ALL), None)

    def _possible_fills(self, failing: Sample) -> Iterator[Fill]:
        if (unwritten := self.pair.actual.unwritten) is not None:
            yield Fill(_("The kernel computed nothing for them."), lambda sample: unwritten[sample.at], 0)
        yield Fill(_("They are zero."), lambda sample: sample.actual == 0, 0)
        yield Fill(_("They are NaN."), lambda sample: np.isnan(sample.actual), np.nan)
        yield Fill(_("They are infinite."), lambda sample: np.isinf(sample.actual), np.inf)
        yield Fill(_("They are NaN or infinite."), lambda sample: ~np.isfinite(sample.actual), np.nan)
        if failing.at.size > 2:
            value = float(percentile(failing.actual, 50))
            shown = self.pair.actual.values(self.first, self.first + 1)[0] if self.dtype.kind == "complex" else value
            sentence = _("They all hold {value:.6g}.").format(value=shown)
            yield Fill(sentence, lambda sample: sample.actual == value, value)
        if self.is_varied:
            yield from map(_input_left_as_it_was, self.like_inputs)

    @property
    def is_zeroed(self) -> bool:
        return self.fill is not None and self.fill.value == 0

    @property
    def like_inputs(self) -> list[Tensor]:
        """The inputs that have as many elements as the output."""
        return [source for source in self.hints.inputs if source.size == self.size]

    def telling(self, sample: Sample) -> Sample:
        """Without the elements that may pass only because the golden equals the fill, as a zero golden hides a hole."""
        return sample.where(sample.fails | ~self.fill.holds(sample)) if self.fill else sample

    @cached_property
    def witnesses(self) -> Sample:
        return self.telling(self.survey)

    @cached_property
    def axes(self) -> list[Axis]:
        return [Axis(length, math.prod(self.shape[axis + 1 :])) for axis, length in enumerate(self.shape)]

    @cached_property
    def known_rows(self) -> list[int]:
        """The lengths of the shape's rows, planes and so on, shortest first."""
        return [axis.stride for axis in reversed(self.axes[:-1])]

    @cached_property
    def divisors(self) -> list[int]:
        """The divisors of the size: the row lengths that a flat file may have."""
        small = np.arange(1, math.isqrt(self.size) + 1)
        small = small[self.size % small == 0]
        return sorted({*small.tolist(), *(self.size // small).tolist()})

    def paddings(self, row: int) -> set[int]:
        """The longer lengths that a kernel is likely to pad a row to."""
        return {round_up(row, unit) for unit in (self.block, 8, 16, 32, 64, 128)} - {row}
