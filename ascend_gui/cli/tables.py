"""A table of many comparisons in the terminal, as JSON, and as a report."""

from argparse import Namespace

from ascend_gui.cli.terminal import complain, finish_visibly, say, say_json
from ascend_gui.cli.verdicts import say_columns, say_comparison, say_notes
from ascend_gui.i18n import _
from ascend_gui.workflows.compare.table import Table, headings

_LISTED = 40


def print_table(table: Table, arguments: Namespace) -> int:
    """Gives the exit status."""
    if arguments.report:
        from ascend_gui.workflows.compare.report import write_table_report

        finish_visibly(write_table_report(arguments.report, table))
    if arguments.json:
        say_json(table.as_json())
    else:
        say_table(table)
    if errors := [row for row in table.rows if row.status == "error"]:
        complain(errors[0].message)
    return 2 if errors else int(not table.passed)


def say_table(table: Table) -> None:
    """The verdict, the rows that matter most, and the comparison of the first divergence in full."""
    say(table.title)
    say(f"{table.headline.upper()}: {table.count_text}", "bold green" if table.passed else "bold red")
    if table.divergence_text:
        say(table.divergence_text, "bold")
    is_long = len(table.rows) > _LISTED
    listed = [row for _number, row in table.most_telling(_LISTED) if not (is_long and table.passed and row.passes)]
    marked = [[*row.cells(), f"{'<< ' * (row is table.divergence)}{row.message}"] for row in listed]
    if listed:
        say()
        say_columns([[*headings(), ""], *marked])
    if listed and (left_out := len(table.rows) - len(listed)):
        say("  " + _("{count:,} more rows are in --json and --report.").format(count=left_out))
    say_notes(table.notes)
    candidates = [table.divergence] if table.divergence else table.rows
    if row := next((row for row in candidates if row.diagnosis), None):
        assert row.diagnosis
        say()
        say_comparison(f"{row.name}: {row.diagnosis.pair.actual.shown_name}", row.diagnosis)
