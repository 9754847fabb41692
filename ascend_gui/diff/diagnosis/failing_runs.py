"""Where the failures lie, and whether a region accounts for them."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.diagnosis.element_sets import ElementSet
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL, Evidence
from ascend_gui.diff.diagnosis.sampling import Sample
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.shapes import round_up

MAX_CORES = 64
_MOST_RUNS = 512  # that are searched for a pattern


class _RunBounds(NamedTuple):
    """A damaged element may pass by luck, so each end of a run is known only to lie in a range."""

    earliest: Array
    start: Array
    stop: Array
    latest: Array


def _runs_in(evidence: Evidence, stretch: Sample) -> _RunBounds:
    if evidence.fill:
        hole = luck = 0
    else:  # how many damaged neighbours may pass: within a run, and at its end
        hole, luck = min(evidence.matches_needed(1e5), 12), evidence.matches_needed(500) - 1
    sample = evidence.telling(stretch)
    bad = np.flatnonzero(sample.fails)
    breaks = np.flatnonzero(np.diff(bad) > hole + 1)
    first, last = bad[np.append(0, breaks + 1)], bad[np.append(breaks, -1)]
    low, high = stretch.at[0], stretch.at[-1] + 1
    fenced = np.concatenate([[low - 1], sample.at, [high]])
    before, after = fenced[first], fenced[last + 2]  # the nearest elements that tell, and pass
    return _RunBounds(
        np.maximum(before + 1 - luck, low), sample.at[first], sample.at[last] + 1, np.minimum(after + luck, high)
    )


class FailingRuns:
    """The runs of failing elements in the evidence's stretches."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        found, edges = [], [np.empty((2, 0), int)]
        for stretch in evidence.stretches:
            if stretch.fails.any():
                found.append(bounds := _runs_in(evidence, stretch))
                edges.append(np.stack([bounds.earliest, bounds.start])[:, bounds.earliest > stretch.at[0]])
                edges.append(np.stack([bounds.stop, bounds.latest])[:, bounds.latest <= stretch.at[-1]])
        one_run = _RunBounds(*np.array([[evidence.first], [evidence.first], [evidence.last + 1], [evidence.last + 1]]))
        self.earliest, self.start, self.stop, self.latest = np.concatenate(found or [one_run], axis=1)
        self.count, self.lengths = self.start.size, self.stop - self.start
        every = np.concatenate(edges, axis=1)
        # The lowest and the highest place of some ends of runs. Where a stretch ends, a run need not.
        self.edges = every[:, :: max(1, every.shape[1] // _MOST_RUNS) | 1]

    @property
    def is_one_run(self) -> bool:
        """Whether the failures are one run. Each stretch may show a part of it."""
        stretches = self._evidence.stretches
        ends, starts = ([stretch.at[end] for stretch in stretches] for end in (-1, 0))
        return bool(np.isin(self.latest[:-1] - 1, ends).all() and np.isin(self.earliest[1:], starts).all())

    @property
    def first_starts(self) -> list[int]:
        """Where the damage may begin, latest first."""
        return list(range(self.start[0], max(self.earliest[0], 1) - 1, -1)[:32])

    def aligned(self, length: int, row: int | None = None) -> bool:
        """Whether runs begin and end at multiples of `length`, counted from the start of each `row`."""
        low, high = self.edges
        return bool(low.size) and np.mean((high % row if row else high) % length <= high - low) >= NEARLY_ALL

    @cached_property
    def gaps(self) -> list[int]:
        """The most common distances from one run to the next."""
        gaps = Counter(np.diff([self.start[:_MOST_RUNS], self.stop[:_MOST_RUNS]]).ravel().tolist())
        return [gap for gap, _count in gaps.most_common(3)]

    def is_regular(self, tile: int = 1) -> bool:
        """Whether most runs begin the same number of tiles after the one before."""
        gaps = np.diff(self.start[:_MOST_RUNS] // tile).tolist()
        return len(gaps) > 2 and Counter(gaps).most_common(1)[0][1] > 0.7 * len(gaps)

    @cached_property
    def rows(self) -> list[int]:
        """Row lengths: the shape's, then those at which the failures repeat."""
        return list(dict.fromkeys(self._evidence.known_rows + self._repeats() + [gap for gap in self.gaps if gap > 1]))

    def _repeats(self) -> list[int]:
        """The divisors of the size at whose distance a failing element is least often followed by a good one."""
        evidence = self._evidence
        part = evidence.opening.between(evidence.first).head(1 << 14)
        good = ~part.fails & ~evidence.fill.holds(part) if evidence.fill else ~part.fails
        lags = [lag for lag in evidence.divisors if 8 <= lag <= part.at.size // 3] if self.count > 3 else []
        clashes = {lag: np.count_nonzero(part.fails[:-lag] & good[lag:]) / (good.size - lag) for lag in lags}
        by_chance = part.fails.mean() * good.mean()
        fitting = [lag for lag in lags if clashes[lag] < by_chance / 8]
        return sorted({*fitting[:2], *sorted(fitting, key=clashes.__getitem__)[:1]})

    def shares(self) -> Iterator[tuple[int, int]]:
        """The usual ways to give each core an equal share: the count of cores and the share's length."""
        evidence, seen = self._evidence, set()
        units = (1, evidence.block, *evidence.known_rows, evidence.hints.tile or evidence.repeat)
        for cores in range(2, MAX_CORES + 1):
            for unit in units:
                length = round_up(-(-evidence.size // cores), unit)
                if length not in seen and -(-evidence.size // length) == cores > 1:
                    seen.add(length)
                    yield cores, length

    def explained_by(self, region: ElementSet, *, spared: float | None = None, odds: float = 1e4) -> float:
        """The share of failures in a region, or 0 unless it fails, the rest passes and chance is `odds` to one against.

        `spared` is the share of the region that may pass.
        """
        evidence = self._evidence
        explains = float(region(evidence.failing.at).mean())
        if explains < NEARLY_ALL:
            return 0
        if spared is None:
            spared = 0.03 if evidence.fill else min(0.15 + 1.5 * evidence.chance, 0.6)
        table = np.bincount(2 * region(evidence.witnesses.at) + evidence.witnesses.fails, minlength=4).reshape(2, 2)
        if not table.sum(axis=1).all():
            return 0
        outside, inside = table[:, 1] / table.sum(axis=1)
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
        surprise = np.sum(table * np.log(table / expected), where=table > 0)
        return explains if inside >= 1 - spared and outside <= inside / 20 and surprise >= math.log(odds) else 0

    def failing_groups(self, group: Array, count: int) -> Array:
        """Which groups mostly fail, given the group of each of the evidence's witnesses."""
        failing = np.bincount(group, self._evidence.witnesses.fails, count)
        return np.asarray(failing > np.bincount(group, minlength=count) / 2)
