"""Finding failing elements. Only the slices that hold some are read."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.diff.verdict.comparison import SCAN_SLICE, Comparison
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.tensors.text import number_text


class FailingRun(NamedTuple):
    """Failing elements that are neighbours in storage."""

    start: int
    length: int
    actual: Any  # of its first element
    golden: Any
    worst: float


def mismatch_number(comparison: Comparison, index: int) -> Job[int | None]:
    """Which mismatch an element is, counting from 1; None if it passes."""
    number, within = divmod(index, SCAN_SLICE)
    yield 0
    if not comparison.slice_failures[number] or not (fails := comparison.judge_slice(number).fails)[within]:
        return None
    return sum(comparison.slice_failures[:number]) + int(np.count_nonzero(fails[: within + 1]))


def neighbouring_mismatch(comparison: Comparison, index: int, direction: int) -> Job[int | None]:
    """The storage index of the first mismatch after `index` (direction 1) or before it (-1)."""
    for number in np.flatnonzero(comparison.slice_failures).tolist()[::direction]:
        if (number - index // SCAN_SLICE) * direction >= 0:
            yield 0
            indices = number * SCAN_SLICE + np.flatnonzero(comparison.judge_slice(number).fails)[::direction]
            if (beyond := indices[(indices - index) * direction > 0]).size:
                return int(beyond[0])
    return None


def first_mismatches(comparison: Comparison, most: int) -> list[FailingRun]:
    """The first mismatches, each as a run of length 1."""
    found: list[FailingRun] = []
    for number in np.flatnonzero(comparison.slice_failures).tolist():
        if len(found) == most:
            break
        judged = comparison.judge_slice(number)
        for at in np.flatnonzero(judged.fails)[: most - len(found)].tolist():
            found.append(
                FailingRun(number * SCAN_SLICE + at, 1, judged.actual[at], judged.golden[at], float(judged.error[at]))
            )
    return found


def worst_mismatch(comparison: Comparison) -> Job[int]:
    """The storage index of the failing element with the largest absolute error."""
    numbers = sorted(np.flatnonzero(comparison.slice_failures).tolist(), key=lambda n: -comparison.slice_errors[n])
    worst, index = -1.0, 0
    for done, number in enumerate(numbers):
        if comparison.slice_errors[number] <= worst:
            break
        judged = comparison.judge_slice(number)
        at = int(np.where(judged.fails, judged.error, -1).argmax())
        if judged.error[at] > worst:
            worst, index = float(judged.error[at]), number * SCAN_SLICE + at
        yield done / len(numbers)
    return index


def failing_runs(comparison: Comparison) -> Iterator[FailingRun | float]:
    """Yields each failing run in storage order, and between runs the progress from 0 to 1."""
    last: FailingRun | None = None
    for number in np.flatnonzero(comparison.slice_failures).tolist():
        if last and last.start + last.length == number * SCAN_SLICE and comparison.slice_failures[number] == SCAN_SLICE:
            # The whole slice fails, so it need not be read again.
            last = last._replace(
                length=last.length + SCAN_SLICE, worst=max(last.worst, comparison.slice_errors[number])
            )
            continue
        judged = comparison.judge_slice(number)
        starts, stops = np.flatnonzero(np.diff(judged.fails, prepend=False, append=False)).reshape(-1, 2).T
        worst = np.maximum.reduceat(np.where(judged.fails, judged.error, 0), starts)
        for start, stop, error in zip(starts.tolist(), stops.tolist(), worst.tolist(), strict=True):
            run = FailingRun(
                number * SCAN_SLICE + start, stop - start, judged.actual[start], judged.golden[start], error
            )
            if last and last.start + last.length == run.start:
                run = last._replace(length=last.length + run.length, worst=max(last.worst, error))
            elif last:
                yield last
            last = run
        yield (number + 1) / len(comparison.slice_failures)
    if last:
        yield last


def first_runs(comparison: Comparison, most: int) -> Job[list[FailingRun]]:
    runs: list[FailingRun] = []
    for found in failing_runs(comparison):
        if not isinstance(found, FailingRun):
            yield found
        elif len(runs) < most:
            runs.append(found)
        else:
            break
    return runs


def run_headings() -> list[str]:
    return [_("From"), _("Length"), _("Actual"), _("Golden"), _("Worst error")]


def run_row(comparison: Comparison, run: FailingRun) -> list[str]:
    pair = comparison.pair
    values = [number_text(run.actual, pair.actual.dtype), number_text(run.golden, pair.golden.dtype)]
    if pair.golden.dtype.name == "float64" and pair.actual.dtype.bits < 64:  # the rest is far below the actual's digits
        values[1] = f"{run.golden:.{pair.actual.dtype.bits // 4 + 2}g}"
    return [format_shape(pair.layout.position(run.start)), str(run.length), *values, f"{run.worst:.4g}"]
