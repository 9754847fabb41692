"""Verdicts in the terminal."""

from argparse import Namespace
from typing import TYPE_CHECKING

from ascend_gui.cli.terminal import say, say_json
from ascend_gui.diff.comparison import METRIC_NAMES, Comparison
from ascend_gui.i18n import _
from ascend_gui.tensors.shapes import format_shape

if TYPE_CHECKING:
    from ascend_gui.workflows.results import Result


def present_comparison(comparison: Comparison, arguments: Namespace) -> int:
    """Gives the exit status."""
    if arguments.json:
        say_json(comparison.as_json())
    else:
        _say_comparison(str(comparison.pair.actual.path), comparison)
    return int(not comparison.passed)


def present_results(results: list["Result"], arguments: Namespace) -> int:
    """Gives the exit status."""
    from ascend_gui.workflows.results import all_passed

    passed = all_passed(results)
    if arguments.json:
        say_json({"passed": passed, "results": [result.as_json() for result in results]})
    else:
        for result in results:
            _say_result(result)
    return int(passed is False)


def _say_result(result: "Result") -> None:
    source = _("{source} on {chip}").format(source=result.source, chip=result.chip) if result.chip else result.source
    for output in result.outputs:
        if output.comparison:
            _say_comparison(f"{output.spec.name}: {source}", output.comparison)
        else:
            say(
                _("{name}: {source}. It has no golden, so nothing was compared.").format(
                    name=output.spec.name, source=source
                )
            )
        say("  " + _("Output: {file}").format(file=output.file))
    _say_notes(result.notes)


def _say_comparison(source: str, comparison: Comparison) -> None:
    say(_("{actual} against {golden}").format(actual=source, golden=comparison.pair.golden.path))
    word, style = (_("PASS"), "bold green") if comparison.passed else (_("MISMATCH"), "bold red")
    say(f"{word}: {comparison.count_text}", style)
    say(f"  {comparison.rule_text}")
    if comparison.first_mismatch is not None:
        say("  " + _("First mismatch: {index}").format(index=format_shape(comparison.first_mismatch)))
    for key, name in METRIC_NAMES.items():
        say(f"  {_(name)}: {comparison.metrics[key]:.6g}")
    _say_notes(comparison.notes)


def _say_notes(notes: list[str]) -> None:
    for note in notes:
        say(_("Note: {note}").format(note=note), "yellow")
