"""A claim: the cause that one detector proposes."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.diagnosis.element_sets import ElementSet, everywhere
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.findings import Theory
from ascend_gui.i18n import join_sentences
from ascend_gui.tensors.dtypes import Array

_LISTED_RANGES = 6


class Strength(IntEnum):
    """How much of the data a claim predicts. The more it predicts, the fewer other faults look the same."""

    STATISTICS = 1
    RIVAL = 2  # it fits, but another pattern usually lies behind such data
    SIGNATURE = 3  # which elements fail
    VALUES = 4  # what they hold


class Claim(NamedTuple):
    strength: Strength
    explains: float
    summary: str
    fix: str
    covers: ElementSet = everywhere
    theory: Theory | None = None


def with_fill(evidence: Evidence, place: str) -> str:
    """The sentence on where the failures lie, then one on the value that they hold."""
    return join_sentences(place, evidence.fill.sentence) if evidence.fill else place


def listed(numbers: Array) -> str:
    """Sorted numbers as `0-3, 8, 10-11`, cut short after a few ranges."""
    groups = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    ranges = [f"{group[0]}-{group[-1]}" if group.size > 1 else f"{group[0]}" for group in groups[:_LISTED_RANGES]]
    return ", ".join([*ranges, "…"] if len(groups) > _LISTED_RANGES else ranges)
