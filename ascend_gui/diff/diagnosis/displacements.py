"""Where wrong values came from, and whether a misplaced copy accounts for them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import Protocol, TypeAlias, TypeVar

import numpy as np

from ascend_gui.diff.diagnosis.element_sets import ElementSet, everywhere
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL, Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.diff.diagnosis.findings import Theory
from ascend_gui.diff.diagnosis.sampling import STRETCH, Sample, real_values, values_at
from ascend_gui.diff.diagnosis.views import rearranged
from ascend_gui.tensors.dtypes import Array

SourceIndex: TypeAlias = Callable[[Array], Array]  # the golden index that each actual one holds; out of range if none
_PROBES = 24
_REACH = 1 << 20  # how far from the first failure a value is looked for


class _HasOrigin(Protocol):
    def origin(self, at: Array) -> Array: ...


Model = TypeVar("Model", bound=_HasOrigin)


class Displacements:
    def __init__(self, evidence: Evidence, runs: FailingRuns) -> None:
        self._evidence, self._runs = evidence, runs

    @cached_property
    def traces(self) -> list[tuple[int, int | None]]:
        """Some failing indices, each with the offset at which the golden holds the same values."""
        evidence = self._evidence
        if evidence.fill or evidence.is_slight or not evidence.is_varied:
            return []
        low = max(0, min(evidence.first - _REACH, evidence.size - 2 * _REACH))
        pool = evidence.pair.golden.values(low, min(evidence.size, low + 2 * _REACH))
        pool = pool if pool.dtype == np.float32 else real_values(pool)
        length = max(3, evidence.matches_needed(100 * pool.size))
        probes = self._probes(length)

        @cache
        def trace(at: int) -> int | None:
            values, near = real_values(evidence.pair.actual.values(at, at + length)), max(0, at - low - STRETCH // 4)
            found = self._locate(pool[near : near + STRETCH // 2], at - low - near, values)
            return found or (self._locate(pool, at - low, values) if pool.size > STRETCH // 4 else None)

        return [(at, trace(at)) for at in probes] if any(map(trace, probes[::4])) else []

    def _probes(self, length: int) -> list[int]:
        """Where to take `length` failing values from, each within one run."""
        evidence, runs = self._evidence, self._runs
        failing = evidence.opening.between(0, evidence.first + STRETCH // 2)
        failing = failing.where(failing.fails & np.isfinite(failing.actual) & (failing.actual != 0))
        # The earliest failures too, since a drift soon leads out of the golden.
        early = failing.at[(2 ** np.arange(0, np.log2(failing.at.size + 0.5) - 4, 1.5)).astype(int) - 1]
        probes = np.append(failing.thinned(_PROBES).at, early)
        run = np.maximum(np.searchsorted(runs.start, probes, "right") - 1, 0)
        probes = np.maximum(np.minimum(probes, runs.stop[run] - length), runs.start[run])
        return sorted(set(probes[probes + length <= evidence.size].tolist()))

    def _locate(self, pool: Array, own: int, values: Array) -> int | None:
        slack = self._evidence.tolerance(values)
        lead, *others = np.argsort(-np.abs(values), kind="stable").tolist()
        leads = pool[lead : pool.size - values.size + 1 + lead]
        low, high = float(values[lead] - slack[lead]), float(values[lead] + slack[lead])
        starts = np.flatnonzero((leads >= low) & (leads <= high))
        for step in others:
            starts = starts[np.abs(pool[starts + step] - values[step]) <= slack[step]]
        starts = starts[starts != own]
        if not starts.size or np.ptp(values) == 0:
            return None
        # Smooth data is close to itself at many offsets, and repeating data equal.
        residual = sum(np.abs(pool[starts + step] - value) for step, value in enumerate(values))
        return int(starts[np.lexsort((np.abs(starts - own), residual))[0]]) - own

    @cached_property
    def offsets(self) -> list[int]:
        """The traced offsets, the most common first."""
        return [offset for offset, _count in Counter(offset for _at, offset in self.traces).most_common() if offset]

    @property
    def traced_share(self) -> float:
        return sum(offset is not None for _at, offset in self.traces) / max(len(self.traces), 1)

    def holds(self, sample: Sample, origin: Array) -> Array:
        """Whether each element holds the golden's value at its origin."""
        evidence, known = self._evidence, self._is_inside(origin)
        held = known.copy()
        held[known] = evidence.close(sample.actual[known], values_at(evidence.pair.golden, origin[known]))
        return held

    def _is_inside(self, origin: Array) -> Array:
        return (origin >= 0) & (origin < self._evidence.size)

    def _checked(self, sample: Sample, origin: Array) -> tuple[Array, Array]:
        """Which elements have an origin, and which hold its value."""
        return self._is_inside(origin), self.holds(sample, origin)

    def explained_by(self, origin: SourceIndex, region: ElementSet | None = everywhere, *, known: float = 0.4) -> float:
        """The share of failures that are such copies, or else have no origin; 0 unless that is nearly all.

        The good elements of `region` must be such copies too, and a `known` share of the failures must have an origin.
        """
        evidence = self._evidence
        if evidence.is_slight or not evidence.is_varied:
            return 0
        failing = evidence.failing.thinned(512)
        traced, held = self._checked(failing, origin(failing.at))
        if traced.mean() < known or held.sum() < max(evidence.matches_needed(1e8), NEARLY_ALL * traced.sum()):
            return 0
        if region:
            sample = evidence.spread.thinned(256)
            sample = sample.where(region(sample.at))
            predicted, true = self._checked(sample, origin(sample.at))
            unpredicted = evidence.telling(sample.where(~predicted & (sample.golden != 0))).fails
            if true.sum() < 0.8 * predicted.sum() or unpredicted.sum() < unpredicted.size / 2 - 2:
                return 0
        return float(np.mean(held | ~traced))

    def promising(self, models: Iterable[Model]) -> Iterator[Model]:
        """The models that fit a few failing elements. One read of the golden tests them all."""
        listed, few = list(models), self._evidence.failing.thinned(12)
        if listed and self._evidence.is_varied:
            origins = np.concatenate([model.origin(few.at) for model in listed])
            repeated = few.where(np.tile(np.arange(few.at.size), len(listed)))
            known, held = (mask.reshape(len(listed), -1).sum(axis=1) for mask in self._checked(repeated, origins))
            order = np.argsort(-held, kind="stable")
            yield from (listed[index] for index in order[(held >= 0.7 * known)[order]][:8].tolist())

    def theory(self, title: str, origin: SourceIndex) -> Theory:
        """The golden moved as the kernel moved it. Elements without an origin stay, and go on failing."""
        pair = self._evidence.pair

        def source(at: Array) -> Array:
            found = origin(at)
            return np.where(self._is_inside(found), found, at)

        return Theory(title, pair.actual, rearranged(pair.golden, source))
