"""What the cases that have ended tell about the others: how long each will take, and where the kernel's tile lies."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ascend_gui.tensors.dtypes import DType
from ascend_gui.workflows.sweep.cases import Case
from ascend_gui.workflows.sweep.plan import Tiling
from ascend_gui.workflows.sweep.trial import Outcome

_TINY = 4096  # elements; such a case runs whatever it may take
_MOST_KNOWN = 100  # cases of a dtype that an estimate looks at


def next_cases(waiting: dict[int, Case], ended: Sequence[Outcome]) -> dict[int, Case]:
    """Those that are tiny, or else within their budget, each with the instructions that it is expected to take."""
    if tiny := {index: case for index, case in waiting.items() if _work(case) <= _TINY}:
        return tiny
    finished = sorted((each for each in ended if each.has_finished), key=lambda each: -_work(each.case))
    dtypes = {case.dtype for case in waiting.values()}
    known = {dtype: [each for each in finished if each.case.dtype is dtype][:_MOST_KNOWN] for dtype in dtypes}
    estimated = ((index, replace(case, steps=_steps(case, known[case.dtype]))) for index, case in waiting.items())
    return {index: case for index, case in estimated if case.steps <= case.budget}


def usual_tiling(ended: Sequence[Outcome], dtype: DType) -> Tiling:
    """The most cores, and the largest tile that stays the same while the case grows."""
    own = [each for each in ended if each.case.dtype is dtype]
    split = {(each.tiling.tile, each.case.shape[-1:]) for each in own if each.case.size > each.tiling.tile}
    counts = Counter(tile for tile, _length in split)
    tile = max((tile for tile, count in counts.items() if count > 1), default=0)
    return Tiling(max((each.tiling.cores for each in ended), default=1), tile)


def _steps(case: Case, known: Sequence[Outcome]) -> int:
    """Instructions grow no faster than the work, so each case that is smaller along every axis gives a limit."""
    lengths = case.lengths.items()
    smaller = [each for each in known if all(each.case.lengths.get(name, 1) <= size for name, size in lengths)]
    limits = (each.tiling.steps * max(_work(case) / _work(each.case), 1) for each in smaller or known)
    return round(min(limits, default=0))


def _work(case: Case) -> int:
    return max(case.size, math.prod(case.lengths.values()), 1)
