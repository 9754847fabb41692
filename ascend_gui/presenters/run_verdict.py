"""What a run says about itself, beside the comparison of one output."""

from collections.abc import Sequence
from typing import NamedTuple

from ascend_gui.emulator.machine.hazards.findings import Hazard, errors_among
from ascend_gui.i18n import _, join_sentences
from ascend_gui.workflows.programs.results import ProgramResult


class RunVerdict(NamedTuple):
    """It takes the place of an output's Pass, or of a missing verdict."""

    headline: str
    reason: str
    passed: bool | None


def hazard_verdict(hazards: Sequence[Hazard], *, values_match: bool) -> RunVerdict | None:
    if not errors_among(hazards):
        return None
    reason = _("The values match here, but a chip may give others.") if values_match else ""
    return RunVerdict(_("Wrong on a chip"), reason, False)


def program_verdict(result: ProgramResult, shown: str) -> RunVerdict:
    """`shown` names the output that the window compares itself, perhaps by another rule."""
    others = (each for each in result.outputs if each.name != shown)
    if failing := [each.name for each in others if each.comparison and not each.comparison.passed]:
        reason = _("Other results fail: {names}.").format(names=", ".join(failing))
        return RunVerdict(_("Fail"), join_sentences(reason, *result.remarks), False)
    if not result.failures and not result.doubts and any(each.name == shown for each in result.outputs):
        return RunVerdict(_("Pass"), "", True)
    return RunVerdict(result.headline, join_sentences(*result.remarks), result.passed)
