"""The output holds what it held before the kernel ran."""

import math

from ascend_gui.diff.diagnosis.claims import Claim, Strength, with_fill
from ascend_gui.diff.diagnosis.detectors.accumulation import stalls_at
from ascend_gui.diff.diagnosis.displacements import Displacements
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.i18n import _


def detect(evidence: Evidence, runs: FailingRuns, displacements: Displacements) -> Claim | None:
    fill = evidence.fill
    if not fill or not fill.holds(evidence.survey).all() or stalls_at(evidence):
        return None
    if evidence.hints.writer and evidence.hints.writer(0) and evidence.pair.actual.unwritten is None:
        return None  # the run saw a real value stored in every element
    if fill.value and math.isfinite(fill.value) and (evidence.size < 3 or evidence.chance > 0.9):
        return None  # constant inputs give a constant result, however wrongly it is computed
    # Where the golden mostly equals the fill, a kernel that lost only its few other values looks the same.
    strength = Strength.VALUES if evidence.failing.at.size > 2 or evidence.size < 8 else Strength.RIVAL
    return Claim(
        strength,
        1,
        with_fill(evidence, _("No element seems to have been written.")),
        _(
            "Print the tiling data, since a length of 0 skips every loop, and check that the copy-out is reached. "
            "Clean the build, and prefill the output with a sentinel to tell unwritten from wrongly written."
        ),
    )
