"""The sections of the report of a run."""

from collections.abc import Sequence
from typing import TypeAlias

from ascend_gui.i18n import _
from ascend_gui.workflows.compare.report import Reservation, Section
from ascend_gui.workflows.programs.results import ProgramResult
from ascend_gui.workflows.run.results import Failure, Result

Outcome: TypeAlias = Result | ProgramResult | Failure


def sections_of(outcomes: Sequence[Outcome]) -> list[Section]:
    """One for each output, and one for each failure, so that a page is not all green beside an error."""
    sections = []
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            sections.append(Section(outcome.source or str(outcome.config), None, [outcome.error]))
        elif isinstance(outcome, ProgramResult):
            sections += _program_sections(outcome)
        else:
            config = outcome.checked.document.path.name
            for output in outcome.outputs:
                sections.append(Section(f"{config}, {outcome.source_of(output)}", output.comparison, outcome.notes))
    return sections


def _program_sections(result: ProgramResult) -> list[Section]:
    folder, remarks = result.program.folder, result.remarks
    own = Section(f"{folder}, {result.maker}", None, remarks, headline=result.headline)
    reservation = Reservation(_("The values match"), remarks[0]) if remarks and not result.passed else None
    outputs = (
        Section(f"{folder}, {result.source_of(output)}", output.comparison, result.notes, reservation)
        for output in result.outputs
    )
    return [*[own] * bool(remarks), *outputs]
