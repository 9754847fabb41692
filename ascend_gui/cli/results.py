"""The results of configs in the terminal, as JSON, and as a report."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence

from ascend_gui.cli.terminal import complain, finish_visibly, say, say_json
from ascend_gui.cli.verdicts import say_comparison, say_notes
from ascend_gui.emulator.machine.hazards.findings import Hazard, errors_among
from ascend_gui.i18n import _
from ascend_gui.workflows.compare.report import write_report
from ascend_gui.workflows.programs.results import ProgramOutput, ProgramResult
from ascend_gui.workflows.run.report import Outcome, sections_of
from ascend_gui.workflows.run.results import Failure, Output, Result, all_passed


def print_results(outcomes: Iterable[Outcome], arguments: Namespace, *, names_configs: bool = False) -> int:
    """Print each result as soon as it is ready. Returns the highest exit status."""
    entries, reported = [], []
    for outcome in outcomes:
        entries.append(outcome.as_json())
        if arguments.report:
            reported.append(outcome)
        if names_configs and not arguments.json:
            path = entries[-1]["config"]
            say((_("Folder: {file}") if os.path.isdir(path) else _("Config: {file}")).format(file=path), "bold")  # noqa: PTH112
        if isinstance(outcome, Failure):
            if not arguments.json:
                _say_hazards(outcome.hazards)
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


def _say_result(result: Result | ProgramResult) -> None:
    for output in result.outputs:
        _say_output(result.source_of(output), output, result.hazards)  # type: ignore[arg-type]  # it is its own
    say_notes(result.notes)
    if isinstance(result, ProgramResult):
        _say_remarks(result)
    _say_hazards(result.hazards)


def _say_remarks(result: ProgramResult) -> None:
    if result.remarks:
        colour = {True: "green", False: "red", None: "yellow"}[result.passed]
        say(f"{result.headline.upper()}: {result.maker}", f"bold {colour}")
    for remark in result.remarks:
        say(f"  {remark}")


def _say_output(source: str, output: Output | ProgramOutput, hazards: Sequence[Hazard]) -> None:
    if output.comparison is None and not output.tensor.size:
        say(_("{source}. It is empty, so nothing was compared.").format(source=source))
    elif output.comparison is None:
        say(_("{source}. It has no golden, so nothing was compared.").format(source=source))
    else:
        say_comparison(source, output.comparison, is_wrong_on_chip=bool(errors_among(hazards)))
    say(_("Output: {file}").format(file=output.file))


def _say_hazards(hazards: Sequence[Hazard]) -> None:
    for hazard in hazards:
        say()
        say(hazard.headline, "bold red" if hazard.is_error else "bold yellow")
        for line in hazard.details:
            say(f"  {line}")
    if errors := errors_among(hazards):
        say()
        say(_("FAIL: the kernel is wrong on a chip. Errors: {count}.").format(count=len(errors)), "bold red")
