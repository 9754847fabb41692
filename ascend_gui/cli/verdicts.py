"""Verdicts in the terminal, as JSON, and as a report. Each `present` gives the exit status."""

import sys
import unicodedata
from argparse import Namespace
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ascend_gui.cli.terminal import complain, finish_visibly, say, say_json
from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.i18n import _

if TYPE_CHECKING:
    from ascend_gui.workflows.run.results import Failure, Result

_LISTED = 8


def present_comparison(comparison: Diagnosis, arguments: Namespace) -> int:
    source = str(comparison.pair.actual.path or comparison.pair.actual.label)
    if arguments.report:
        from ascend_gui.workflows.compare.report import Section, write_report

        finish_visibly(write_report(arguments.report, [Section(source, comparison)]))
    if arguments.json:
        say_json(comparison.as_json())
    else:
        _say_comparison(source, comparison)
    return int(not comparison.passed)


def present_results(
    outcomes: Iterable["Result | Failure"], arguments: Namespace, *, names_configs: bool = False
) -> int:
    """Each is told as soon as it is there. The status is the highest."""
    from ascend_gui.workflows.run.results import Failure, all_passed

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
        from ascend_gui.workflows.compare.report import sections_of, write_report

        finish_visibly(write_report(arguments.report, sections_of(reported)))
    return 2 if any(entry["error"] is not None for entry in entries) else int(passed is False)


def _say_result(result: "Result") -> None:
    for output in result.outputs:
        if output.comparison is None and not output.tensor.size:
            say(_("{source}. It is empty, so nothing was compared.").format(source=result.source_of(output)))
        elif output.comparison is None:
            say(_("{source}. It has no golden, so nothing was compared.").format(source=result.source_of(output)))
        else:
            _say_comparison(result.source_of(output), output.comparison)
        say(_("Output: {file}").format(file=output.file))
    _say_notes(result.notes)


def _say_comparison(source: str, comparison: Diagnosis) -> None:
    golden = comparison.pair.golden
    say(_("{actual} against {golden}").format(actual=source, golden=golden.path or golden.label))
    say(f"{comparison.headline.upper()}: {comparison.count_text}", "bold green" if comparison.passed else "bold red")
    say(f"  {comparison.rule_text}")
    for cause in comparison.causes:
        say()
        say(comparison.cause_headline(cause), "bold")
        say(f"  {cause.summary}")
        say("  " + _("Try: {fix}").format(fix=cause.fix))
    if comparison.mismatches:
        _say_mismatches(comparison)
    say()
    _say_table(comparison.figures())
    _say_notes(comparison.notes)


def _say_mismatches(comparison: Diagnosis) -> None:
    from ascend_gui.cli.picture import say_heatmap
    from ascend_gui.diff.verdict.mismatches import first_mismatches, run_row

    rows = [run_row(comparison, mismatch) for mismatch in first_mismatches(comparison, _LISTED)]
    headings = [_("First mismatches"), _("Actual"), _("Golden"), _("Error")]
    say()
    _say_table([headings, *([place, *numbers] for place, _length, *numbers in rows)])
    say()
    say_heatmap(comparison)


def _say_table(rows: Sequence[Sequence[str]]) -> None:
    def width(text: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)

    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True))
        say("  " + "  ".join(cells).rstrip())


def _say_notes(notes: Sequence[str]) -> None:
    for note in notes:
        say(_("Note: {note}").format(note=note), "yellow")
