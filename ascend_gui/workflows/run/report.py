"""The sections of the report of a run."""

from collections.abc import Sequence
from typing import TypeAlias

from ascend_gui.emulator.machine.hazards.findings import errors_among
from ascend_gui.i18n import _
from ascend_gui.workflows.compare.report import Reservation, Section
from ascend_gui.workflows.programs.results import ProgramResult
from ascend_gui.workflows.run.results import Failure, Result

Outcome: TypeAlias = Result | ProgramResult | Failure


def sections_of(outcomes: Sequence[Outcome]) -> list[Section]:
    """One for each output, and one for each failure, so that a page is not all green beside an error."""
    sections = []
    for outcome in outcomes:
        sections += _hazard_sections(outcome)
        if isinstance(outcome, Failure):
            sections.append(Section(outcome.source or str(outcome.config), None, [outcome.error]))
        elif isinstance(outcome, ProgramResult):
            sections += _program_sections(outcome)
        else:
            config = outcome.checked.document.path.name
            for output in outcome.outputs:
                source = f"{config}, {outcome.source_of(output)}"
                sections.append(Section(source, output.comparison, outcome.notes, _wrong_on_chip(outcome)))
    return sections


def _hazard_sections(outcome: Outcome) -> list[Section]:
    headline = _("Wrong on a chip") if errors_among(outcome.hazards) else _("Warnings")
    source = str(outcome.config) if isinstance(outcome, Failure) else outcome.maker
    return [Section(source, None, headline=headline, hazards=outcome.hazards)] * bool(outcome.hazards)


def _wrong_on_chip(result: Result | ProgramResult) -> Reservation | None:
    return (
        Reservation(_("The values match"), _("The kernel is wrong on a chip."))
        if errors_among(result.hazards)
        else None
    )


def _program_sections(result: ProgramResult) -> list[Section]:
    folder, remarks = result.program.folder, result.remarks
    own = Section(f"{folder}, {result.maker}", None, remarks, headline=result.headline)
    reservation = Reservation(_("The values match"), remarks[0]) if remarks and not result.passed else None
    outputs = (
        Section(
            f"{folder}, {result.source_of(output)}",
            output.comparison,
            result.notes,
            _wrong_on_chip(result) or reservation,
        )
        for output in result.outputs
    )
    return [*[own] * bool(remarks), *outputs]
