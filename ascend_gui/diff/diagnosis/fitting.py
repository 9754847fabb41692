"""Fits the errors with a factor or an offset for each row, column or other group of elements."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ascend_gui.diff.diagnosis.sampling import Sample
from ascend_gui.diff.diagnosis.wording import axis_name
from ascend_gui.diff.verdict.lost_lines import divisors
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.tensor import Tensor

Model: TypeAlias = Literal["factor", "offset", "one factor", "both"]
_FEWEST = 4  # failing elements for each fitted number


class Rounding(NamedTuple):
    """The error that a correct element may have."""

    relative: float
    absolute: float
    typical: float  # the size of a golden value

    def covers(self, residual: Array, actual: Array) -> bool:
        """Whether rounding alone leaves residuals of this size."""
        return bool(np.mean((residual / (self.relative * np.abs(actual) + self.absolute)) ** 2) < 0.2)


class Grouping(NamedTuple):
    kind: Literal["all", "failing", "sign", "axes"]
    group_of: Callable[[Sample], Array]  # a negative number leaves the element as it is
    name: str = ""  # completes “for each …”


class Fit(NamedTuple):
    """actual = factor * golden + offset, with its own numbers in each group."""

    model: Model
    grouping: Grouping
    groups: Array  # those with a failure
    factors: Array
    offsets: Array
    share: float  # of the squared error, which the fit removes
    cost: float  # Akaike's information criterion: lower is better
    is_exact: bool = False  # it predicts the passing elements and the failing ones, but for rounding


def _weighted_terms(sample: Sample, rounding: Rounding) -> list[Array]:
    """What least squares adds up. The weights keep a few large values from deciding alone."""
    golden, error = sample.golden, sample.actual - sample.golden
    weight = 1 / (np.abs(golden) + rounding.typical) ** 2
    return [weight * term for term in (1, golden, error, golden**2, golden * error, error**2)]


def _fits(sample: Sample, terms: list[Array], grouping: Grouping) -> Iterator[Fit]:
    group = grouping.group_of(sample)
    numbers, group = np.unique(group, return_inverse=True) if group.max() >> 16 else (None, group + 1)
    failures, members = np.bincount(group, sample.fails), np.bincount(group)
    numbers = np.arange(-1, members.size - 1) if numbers is None else numbers
    is_judged = (members >= _FEWEST) | (numbers < 0)
    is_fitted = is_judged & (failures > 0) & (numbers >= 0)
    if (failing := failures[is_fitted].sum()) < failures.sum() / 2:
        return
    w, g, e, gg, ge, ee = (np.bincount(group, term) for term in terms)
    w, g, e, gg, ge = (each[is_fitted] for each in (w, g, e, gg, ge))
    covariance, variance = ge - g * e / w, gg - g * g / w
    slope, shared = covariance / variance, covariance.sum() / variance.sum() + 0 * w
    models: dict[Model, tuple[Array, Array, int]] = {
        "factor": (ge / gg, 0 * w, w.size),
        "offset": (0 * w, e / w, w.size),
        "one factor": (shared, (e - shared * g) / w, w.size + 1),
        "both": (slope, (e - slope * g) / w, 2 * w.size),
    }
    for model, (*solution, unknowns) in models.items():
        slopes, offsets = (np.where(np.isfinite(each), each, 0) for each in solution)
        if failing >= _FEWEST * unknowns:  # any fitted number removes some error by chance
            left = float((1 - np.sum(slopes * ge + offsets * e) / ee[is_judged].sum()) / (1 - unknowns / failing))
            cost = math.log(max(left, 1e-12)) + 2 * unknowns / failing
            yield Fit(model, grouping, numbers[is_fitted], 1 + slopes, offsets, 1 - left, cost)


def best_fit(few: Sample, many: Sample, groupings: Iterable[Grouping], rounding: Rounding) -> Fit | None:
    """Chosen on a few elements and fitted again on many. Of nearly equal fits, the earlier and simpler one wins."""
    best, terms = None, _weighted_terms(few, rounding)
    for fit in (fit for grouping in groupings for fit in _fits(few, terms, grouping)):
        best = fit if not best or fit.cost < best.cost - 0.25 else best
    if not best or not best.share > 0.4:
        return None
    again = (fit for fit in _fits(many, _weighted_terms(many, rounding), best.grouping) if fit.model == best.model)
    return next((fit._replace(is_exact=_is_exact(fit, many, rounding)) for fit in again), None)


def _is_exact(fit: Fit, sample: Sample, rounding: Rounding) -> bool:
    """Judged on all elements of the fitted groups, the passing ones too."""
    group = fit.grouping.group_of(sample)
    place = np.searchsorted(fit.groups, group).clip(max=fit.groups.size - 1)
    residual = sample.actual - fit.factors[place] * sample.golden - fit.offsets[place]
    residual /= np.maximum(np.abs(fit.factors), 1)[place]  # a factor enlarges the golden's own rounding
    fitted = fit.groups[place] == group
    return fit.share > 0.9999 or (fit.share > 0.5 and rounding.covers(residual[fitted], sample.actual[fitted]))


def groupings(tensor: Tensor, near: Sample, tile: int | None) -> Iterator[Grouping]:
    """The ways to group the elements, the simplest first. `near` holds neighbouring elements, some of which fail."""
    yield Grouping("all", lambda sample: np.zeros_like(sample.at))
    yield Grouping("sign", lambda sample: (sample.golden >= 0).astype(int))
    yield Grouping("failing", lambda sample: sample.fails - 1)
    layout = tensor.arrangement
    axes = [axis for axis, size in enumerate(layout.shape) if size > 1]

    def by(chosen: list[int], length: int, sample: Sample) -> Array:
        position = layout.position(sample.at)
        along = [position[axis] // (length if axis == chosen[-1] else 1) for axis in chosen]
        return np.asarray(np.ravel_multi_index(along, [layout.shape[axis] for axis in chosen]))

    if len(axes) < 2:
        rows, periods = _row_lengths(tensor.size, near)
        for row in sorted({*rows, tile or rows[0]} if rows else (), reverse=True):
            yield Grouping("axes", partial(by, axes, row), _("group of {count:,} elements").format(count=row))
        for period in periods:
            yield Grouping("axes", partial(_column, period), _("position in every {count:,}").format(count=period))
        return
    for axis in axes:
        yield Grouping("axes", partial(by, [axis], 1), _("index of {axis}").format(axis=axis_name(tensor, axis)))
    for first, second in pairwise(axes) if len(axes) > 3 else ():
        name = _("index of axes {first} and {second}").format(first=first, second=second)
        yield Grouping("axes", partial(by, [first, second], 1), name)
    for axis in reversed(axes) if len(axes) > 2 else ():
        name = _("line along {axis}").format(axis=axis_name(tensor, axis))
        yield Grouping("axes", partial(by, [other for other in axes if other != axis], 1), name)
    for length in (length for length in (1024, 512, 256, 128, 64, 32, 16, 8) if length < layout.shape[axes[-1]]):
        name = _("group of {count:,} along {axis}").format(count=length, axis=axis_name(tensor, axes[-1]))
        yield Grouping("axes", partial(by, axes, length), name)


def _column(period: int, sample: Sample) -> Array:
    return sample.at % period


def _row_lengths(size: int, near: Sample) -> tuple[list[int], list[int]]:
    """For a flat tensor: the lengths at which the ratio or the difference jumps most, and at which it repeats best."""
    lengths = [length for length in divisors(size) if 4 <= length <= near.at.size // 2]
    rows, periods = [], []
    ratio = np.where(np.abs(near.golden) > np.median(np.abs(near.golden)) / 4, near.actual / near.golden, np.nan)
    for values in (ratio, near.actual - near.golden):
        jumps = np.nan_to_num(np.abs(np.diff(values)), posinf=0)
        jumping = {n: jumps[(n - 1 - near.at[0]) % n :: n].sum() ** 2 / (values.size // n) for n in lengths}
        changing = {n: np.nanmean(np.append(np.abs(values[n:][:512] - values[:-n][:512]), 0)) for n in lengths}
        rows += sorted(lengths, key=lambda n: -jumping[n])[:2]
        periods += [n for n in lengths if changing[n] <= 1.5 * min(changing.values())][:1]
    return rows, sorted(set(periods))
