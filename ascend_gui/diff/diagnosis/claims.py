"""A detector is given clues, and may answer with a claim: the cause that it proposes."""

from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.element_sets import ElementSet, everywhere
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.diff.diagnosis.findings import Theory
from ascend_gui.i18n import join_sentences


class Strength(IntEnum):
    """How much of the data a claim predicts. The more it predicts, the fewer other faults look the same."""

    STATISTICS = 1
    SIGNATURE = 2  # which elements fail
    VALUES = 3  # what they hold


class Clues(Evidence):
    """The evidence, with its failing runs and the places that wrong values came from."""

    @cached_property
    def runs(self) -> FailingRuns:
        return FailingRuns(self)

    @cached_property
    def displacements(self) -> Displacements:
        return Displacements(self, self.runs)


class Claim(NamedTuple):
    strength: Strength
    explains: float
    summary: str
    fix: str
    covers: ElementSet = everywhere
    theory: Theory | None = None
    title: str = ""  # in place of the pattern's


def with_fill(evidence: Evidence, place: str) -> str:
    """The sentence on where the failures lie, then one on the value that they hold."""
    return join_sentences(place, evidence.fill.sentence) if evidence.fill else place
