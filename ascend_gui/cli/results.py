"""The results of configs in the terminal, as JSON, and as a report."""

import sys
from argparse import Namespace
from collections.abc import Iterable

from ascend_gui.cli.terminal import complain, finish_visibly, say, say_json
from ascend_gui.cli.verdicts import say_comparison, say_notes
from ascend_gui.i18n import _
from ascend_gui.workflows.compare.report import write_report
from ascend_gui.workflows.run.report import sections_of
from ascend_gui.workflows.run.results import Failure, Result, all_passed


def present_results(outcomes: Iterable[Result | Failure], arguments: Namespace, *, names_configs: bool = False) -> int:
    """Print each result as soon as it is ready. Returns the highest exit status."""
    entries, reported = [], []
    for outcome in outcomes:
        entries.append(outcome.as_json())
        if arguments.report:
            reported.append(outcome)
        if names_configs and not arguments.json:
            say(_("Config: {file}").format(file=entries[-1]["config"]), "bold")
        if isinstance(outcome, Failure):
            sys.stdout.flush()  # so that a log of both streams keeps their order
            complain(outcome.error)
        elif not arguments.json:
            _say_result(outcome)
    passed = all_passed(entry["passed"] for entry in entries)
    if arguments.json:
        say_json({"passed": passed, "results": entries})
    if arguments.report:
        finish_visibly(write_report(arguments.report, sections_of(reported)))
    return 2 if any(entry["error"] is not None for entry in entries) else int(passed is False)


def _say_result(result: Result) -> None:
    for output in result.outputs:
        if output.comparison is None and not output.tensor.size:
            say(_("{source}. It is empty, so nothing was compared.").format(source=result.source_of(output)))
        elif output.comparison is None:
            say(_("{source}. It has no golden, so nothing was compared.").format(source=result.source_of(output)))
        else:
            say_comparison(result.source_of(output), output.comparison)
        say(_("Output: {file}").format(file=output.file))
    say_notes(result.notes)
