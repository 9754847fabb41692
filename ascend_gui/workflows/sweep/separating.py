"""A simple rule that tells the failing cases from the passing ones, where there is one that does so exactly."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ascend_gui.config.edits import written
from ascend_gui.i18n import _
from ascend_gui.workflows.sweep.cases import Case

_LEAST = 2  # different values on each side; with fewer, almost any rule fits


class _Measure(NamedTuple):
    name: str
    of: Callable[[Case], int]


def separating_rule(failing: Sequence[Case], passing: Sequence[Case]) -> str:
    """A condition in words that holds for every failing case and for no passing one. Empty if none is found."""
    if not failing or not passing:
        return ""
    if all(case.other_shapes for case in failing):  # any other rule would fit only by chance
        return "" if any(case.other_shapes for case in passing) else _("an input is broadcast")
    if rule := _by_choice(failing, passing) or _by_size(failing, passing):
        return rule
    for choice in _choices(failing):  # within the dtypes, or the values of an attr, that fail at all
        values = {choice.of(case) for case in failing}
        rest = [case for case in passing if choice.of(case) in values]
        if len(rest) < len(passing) and (rule := _by_size(failing, rest)):
            return _("{first} and {second}").format(first=_is_one_of(choice.name, values), second=rule)
    return ""


class _Choice(NamedTuple):
    name: str
    of: Callable[[Case], str]


def _choices(cases: Sequence[Case]) -> Iterator[_Choice]:
    yield _Choice(_("its dtype"), lambda case: case.dtype.name)
    for name in cases[0].attrs:
        yield _Choice(name, lambda case, name=name: written(case.attrs.get(name)))  # type: ignore[misc]
    yield _Choice(_("its number of axes"), lambda case: str(len(case.shape)))


def _is_one_of(name: str, values: set[str]) -> str:
    return _("{what} is {values}").format(what=name, values=_(" or ").join(sorted(values)))


def _by_choice(failing: Sequence[Case], passing: Sequence[Case]) -> str:
    for choice in _choices(failing):
        if (values := set(map(choice.of, failing))).isdisjoint(map(choice.of, passing)):
            return _is_one_of(choice.name, values)
    return ""


def _by_size(failing: Sequence[Case], passing: Sequence[Case]) -> str:
    """The simpler kinds of rule are tried first, on each measure."""
    measured = [
        (each.name, set(map(each.of, failing)), set(map(each.of, passing))) for each in _measures([*failing, *passing])
    ]
    measured = [(name, bad, good) for name, bad, good in measured if good and bad.isdisjoint(good)]
    rules = (rule(*each) for rule in (_limit, _remainder, _remainder_above) for each in measured)
    return next(filter(None, rules), "")


def _measures(cases: Sequence[Case]) -> Iterator[_Measure]:
    yield _Measure(_("its size in bytes"), lambda case: case.dtype.nbytes(case.size))
    yield _Measure(_("its number of elements"), lambda case: case.size)
    yield _Measure(_("the size of a row in bytes"), lambda case: case.dtype.nbytes(math.prod(case.shape[-1:])))
    for name in cases[0].lengths:
        yield _Measure(name, lambda case, name=name: case.lengths.get(name, 1))  # type: ignore[misc]


def _limit(name: str, bad: set[int], good: set[int]) -> str:
    if min(bad) > max(good) and len(good) >= _LEAST:
        return _("{what} is above {limit:,}").format(what=name, limit=max(good))
    if max(bad) < min(good) and len(good) >= _LEAST:
        return _("{what} is below {limit:,}").format(what=name, limit=min(good))
    return ""


def _remainder(name: str, bad: set[int], good: set[int]) -> str:
    if min(len(bad), len(good)) < _LEAST:
        return ""
    if all(value % math.gcd(*good) for value in bad):
        return _("{what} is not a multiple of {unit:,}").format(what=name, unit=math.gcd(*good))
    if all(value % math.gcd(*bad) for value in good):
        return _("{what} is a multiple of {unit:,}").format(what=name, unit=math.gcd(*bad))
    return ""


def _remainder_above(name: str, bad: set[int], good: set[int]) -> str:
    """As when a tail is wrong only where a whole tile comes before it."""
    below = {value for value in good if value < min(bad)}
    if below and (rule := _remainder(name, bad, good - below)):
        limit = _("{what} is above {limit:,}").format(what=name, limit=max(below))
        return _("{first} and {second}").format(first=limit, second=rule)
    return ""
