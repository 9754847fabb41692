"""The sections of the report of a run."""

from collections.abc import Sequence

from ascend_gui.workflows.compare.report import Section
from ascend_gui.workflows.run.results import Failure, Result


def sections_of(outcomes: Sequence[Result | Failure]) -> list[Section]:
    """One for each output, and one for each failure, so that a page is not all green beside an error."""
    sections = []
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            sections.append(Section(outcome.source or str(outcome.config), None, [outcome.error]))
        else:
            config = outcome.checked.document.path.name
            for output in outcome.outputs:
                sections.append(Section(f"{config}, {outcome.source_of(output)}", output.comparison, outcome.notes))
    return sections
