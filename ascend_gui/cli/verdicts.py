"""A comparison in the terminal, as JSON, and as a report."""

import unicodedata
from argparse import Namespace
from collections.abc import Sequence

from ascend_gui.cli.picture import say_heatmap
from ascend_gui.cli.terminal import finish_visibly, say, say_json
from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.diff.verdict.mismatches import first_mismatches, run_row
from ascend_gui.i18n import _

_LISTED = 8


def print_comparison(comparison: Diagnosis, arguments: Namespace) -> int:
    source = comparison.pair.actual.shown_name
    if arguments.report:
        from ascend_gui.workflows.compare.report import Section, write_report

        finish_visibly(write_report(arguments.report, [Section(source, comparison)]))
    if arguments.json:
        say_json(comparison.as_json())
    else:
        say_comparison(source, comparison)
    return int(not comparison.passed)


def say_comparison(source: str, comparison: Diagnosis, *, is_wrong_on_chip: bool = False) -> None:
    say(_("{actual} against {golden}").format(actual=source, golden=comparison.pair.golden.shown_name))
    headline = _("Wrong on a chip") if is_wrong_on_chip and comparison.passed else comparison.headline
    style = "bold green" if comparison.passed and not is_wrong_on_chip else "bold red"
    say(f"{headline.upper()}: {comparison.count_text}", style)
    say(f"  {comparison.rule_text}")
    if comparison.margin_text:
        say(f"  {comparison.margin_text}")
    if comparison.description:
        say()
        say(_("What fails"), "bold")
    for fact in comparison.description:
        say(f"  {fact}")
    for cause in comparison.causes:
        say()
        say(comparison.cause_headline(cause), "bold")
        say(f"  {cause.summary}")
        say("  " + _("Try: {fix}").format(fix=cause.fix))
    if comparison.mismatches:
        _say_mismatches(comparison)
    say()
    say_columns(comparison.figures())
    say_notes(comparison.notes)


def _say_mismatches(comparison: Diagnosis) -> None:
    rows = [run_row(comparison, mismatch) for mismatch in first_mismatches(comparison, _LISTED)]
    headings = [_("First mismatches"), _("Actual"), _("Golden"), _("Error")]
    say()
    say_columns([headings, *([place, *numbers] for place, _length, *numbers in rows)])
    say()
    say_heatmap(comparison)


def say_columns(rows: Sequence[Sequence[str]]) -> None:
    def width(text: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)

    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True))
        say("  " + "  ".join(cells).rstrip())


def say_notes(notes: Sequence[str]) -> None:
    for note in notes:
        say(_("Note: {note}").format(note=note), "yellow")
