"""Evidence: the samples of a failing pair, and the tolerance within which two values count as equal."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.diagnosis.findings import Hints
from ascend_gui.diff.diagnosis.fitting import Fit, Rounding, best_fit, groupings
from ascend_gui.diff.diagnosis.sampling import STRETCH, Sample, Samples, joined, percentile, values_at
from ascend_gui.diff.diagnosis.wording import axis_name, percent
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.diff.verdict.lost_lines import divisors
from ascend_gui.i18n import _
from ascend_gui.tensors.boxes import Axis
from ascend_gui.tensors.dtypes import BLOCKS_PER_REPEAT, Array, DType
from ascend_gui.tensors.gather import scattered
from ascend_gui.tensors.shapes import Shape, round_up
from ascend_gui.tensors.tensor import Tensor

NEARLY_ALL = 0.9  # of the failing elements, which a cause must explain
_NEAR = 1 << 14  # neighbouring elements on which a fit is chosen


def epsilon(*dtypes: DType) -> float:
    """The relative step of the coarsest float among them; 0 for integers."""
    return max(0 if dtype.is_integral else 2.0**-dtype.mantissa_bits for dtype in dtypes)


def noise(step: float, rtol: float = 0) -> float:
    """The relative error of a good element: a few steps or the rule's limit, while that tells values apart."""
    return step and max(step, min(max(4 * step, rtol, 2**-13), 2**-5))


def confined_axes(shape: tuple[int, ...], indices: dict[int, Array], count: int) -> dict[int, Array]:
    """The axes on which `count` elements miss more indices than chance would."""

    def surprise(hit: int, length: int) -> float:
        return count * math.log(length / hit) - min(hit, length - hit) * math.log(length)

    def is_telling(hit: Array, length: int) -> bool:
        """A few scattered indices pass wherever the golden has idle channels."""
        return bool(
            hit.size <= 0.9 * length or length <= 64 or hit[0] > 0 or hit[-1] < length - 1 or np.diff(hit).max() > 4
        )

    return {
        axis: hit
        for axis, hit in indices.items()
        if surprise(hit.size, shape[axis]) > 5 and is_telling(hit, shape[axis])
    }


class Fill(NamedTuple):
    """A value that all failing elements hold and that was not computed, such as zero or NaN."""

    sentence: str
    holds: Callable[[Sample], Array]
    value: float | None  # None for an input


class Aside(NamedTuple):
    """Noise that fails the comparison, but that the samples show as passing."""

    share: float  # of the failures
    noise: float  # its relative error


class Evidence:
    def __init__(self, comparison: Comparison, hints: Hints, samples: Samples, aside: Aside | None = None) -> None:
        self.comparison, self.hints, self.pair, self.aside = comparison, hints, comparison.pair, aside
        self.samples, self.every_failing, self.is_whole = samples, samples.failing, self.pair.actual.size <= STRETCH
        self.dtype, self.size = self.pair.dtype, self.pair.actual.size
        self.block, self.repeat = self.dtype.per_block, BLOCKS_PER_REPEAT * self.dtype.per_block
        self.shape = tuple(length for length in self.pair.shape if length > 1) or (1,)
        self.epsilon = epsilon(self.dtype, self.pair.golden.dtype)
        self.rtol = max(noise(self.epsilon, self.pair.rtol), 4 * aside.noise if aside else 0)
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

    def relative(self, sample: Sample) -> Array:
        """Errors as shares of their golden value, or of a typical one where that is larger."""
        return np.asarray(sample.error / np.maximum(np.abs(sample.golden), self.typical))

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
        few = self.failing.thinned(512)
        for what, holds, value in self._possible_fills(few):
            if holds(few).mean() >= NEARLY_ALL:
                share = holds(self.every_failing).mean()
                text = _("They are {what}.") if share == 1 else _("{share} of them are {what}.")
                return Fill(text.format(what=what, share=percent(share)), holds, value)
        return None

    def _possible_fills(self, failing: Sample) -> Iterator[Fill]:
        """Each with the words that complete “They are …”."""
        if (unwritten := self.pair.actual.unwritten) is not None:
            yield Fill(_("from memory that nothing wrote"), lambda sample: unwritten[sample.at], 0)
        yield Fill(_("zero"), lambda sample: sample.actual == 0, 0)
        yield Fill(_("NaN values"), lambda sample: np.isnan(sample.actual), np.nan)
        yield Fill(_("infinite"), lambda sample: np.isinf(sample.actual), np.inf)
        yield Fill(_("NaN or infinite"), lambda sample: ~np.isfinite(sample.actual), np.nan)
        if failing.at.size > 2 and self.dtype.kind != "complex":
            value = float(percentile(failing.actual, 50))
            yield Fill(_("equal to {value:.6g}").format(value=value), lambda sample: sample.actual == value, value)
        for source in self.inputs if self.is_varied and not self.is_slight else ():
            what = _("equal to the input {name}").format(name=source.label)
            yield Fill(what, partial(self._equals_input, source), None)

    def _equals_input(self, source: Tensor, sample: Sample) -> Array:
        return np.asarray(sample.actual == self._input_values(source, sample.at))

    @property
    def is_zeroed(self) -> bool:
        return self.fill is not None and self.fill.value == 0

    @property
    def is_blank(self) -> bool:
        """Whether the failing elements hold what an unwritten output would: zero, or an input in its place."""
        return self.fill is not None and not self.fill.value and bool(np.isfinite(self.every_failing.actual).all())

    @cached_property
    def inputs(self) -> list[Tensor]:
        """The inputs that have an element for each of the output's, or that broadcast to it."""
        shape = self.pair.shape

        def broadcasts(own: Shape) -> bool:
            return len(own) <= len(shape) and all(n in (1, m) for n, m in zip(own[::-1], shape[::-1], strict=False))

        plain = [each for each in self.hints.inputs if each.layout == self.pair.actual.layout and each.size > 1]
        return [each for each in plain if each.size == self.size or broadcasts(each.shape)]

    def _input_values(self, source: Tensor, at: Array) -> Array:
        if source.size != self.size:
            position = np.unravel_index(at, self.pair.shape)[-len(source.shape) :]
            at = np.asarray(np.ravel_multi_index(position, source.shape, "wrap"))
        return values_at(source, at)

    def operands(self, sample: Sample) -> list[tuple[str, Array]]:
        """The golden and each input, by name, with their values at the sample's elements."""
        named = ((_("the input {name}").format(name=each.label), each) for each in self.inputs)
        return [
            (_("the golden"), sample.golden),
            *((name, self._input_values(each, sample.at)) for name, each in named),
        ]

    @cached_property
    def confined(self) -> dict[int, Array]:
        """The failing indices of each axis on which they are fewer than chance would give."""
        layout, indices, count = self.pair.layout, self.comparison.failing_indices, self.comparison.mismatches
        if self.aside:
            indices = dict(enumerate(map(np.unique, layout.position(self.every_failing.at))))
            count = self.every_failing.at.size
        return confined_axes(layout.shape, indices, count) if len(self.shape) > 1 else {}

    @cached_property
    def rounding(self) -> Rounding:
        if self.dtype.is_integral:
            return Rounding(0, 1, float(np.abs(self.spread.golden).max()) or 1)
        step = max(self.epsilon, 2**-19, 3 * self.aside.noise if self.aside else 0)
        return Rounding(step, step * self.typical / 2 + self.dtype.smallest, self.typical or 1)

    @cached_property
    def fit(self) -> Fit | None:
        """The factors or offsets that best give the actual from the golden."""
        if self.dtype.kind == "bool" or (self.fill and not self.is_zeroed):
            return None
        start = max(0, int(self.opening.at.searchsorted(self.first)) - _NEAR // 4)
        near = self.opening.where(slice(start, start + _NEAR))

        least = max(percentile(self.relative(self.failing), 50) / 4, self.epsilon)

        def usable(sample: Sample) -> Sample:
            is_saturated = self.dtype.is_integral & (np.abs(sample.actual) >= self.dtype.largest)
            if self.is_slight:  # slight errors fail only here and there, but their passing neighbours share them
                sample = sample._replace(fails=sample.fails | (self.relative(sample) > least))
            return sample.where(np.isfinite(sample.error) & ~is_saturated)

        few = usable(joined([near, self.spread.thinned(2048), self.failing.thinned(1024)]))
        many = usable(self.opening) if self.size <= 8 * _NEAR else usable(joined([few, self.spread, self.failing]))
        if few.fails.sum() < 4 or not few.error.any():
            return None
        return best_fit(few, many, groupings(self.pair.actual, near, self.hints.tile), self.rounding)

    @cached_property
    def is_noise(self) -> bool:
        """Whether the errors lean no way, do not collapse to zero, and follow no factor or offset."""
        failing = self.failing
        difference = failing.actual - failing.golden
        lean = max(abs(np.sign(difference * side).mean()) for side in (1, failing.golden))
        is_fitted = self.fit and self.fit.share > 0.5 and self.fit.grouping.kind != "failing"
        return lean < 0.2 + 2 / math.sqrt(failing.at.size) and np.mean(failing.actual == 0) < 0.2 and not is_fitted

    def distance_text(self, offset: int) -> str:
        """Says how far another element is, along an axis if it lies on one."""
        text = _("It lies {offset:+,} elements ({size:,} bytes) away.")
        for axis, length in enumerate(self.pair.shape if len(self.shape) > 1 and not self.pair.actual.layout else ()):
            steps, rest = divmod(abs(offset), math.prod(self.pair.shape[axis + 1 :]))
            if not rest and steps < length:
                text = _("It lies {steps:+,} along {axis}, which is {size:,} bytes away.")
                name, size = axis_name(self.pair.actual, axis), self.dtype.nbytes(abs(offset))
                return text.format(steps=steps if offset > 0 else -steps, axis=name, size=size)
        return text.format(offset=offset, size=self.dtype.nbytes(abs(offset)))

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
        return divisors(self.size)

    def paddings(self, row: int) -> set[int]:
        """The longer lengths that a kernel is likely to pad a row to."""
        return {round_up(row, unit) for unit in (self.block, 8, 16, 32, 64, 128)} - {row}
