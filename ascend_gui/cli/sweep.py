"""The `sweep` command."""

import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ascend_gui.cli import options
from ascend_gui.cli.launching import add_launch_options, launched_config
from ascend_gui.cli.terminal import complain, finish_visibly, say, say_json
from ascend_gui.config.document import Document
from ascend_gui.config.edits import set_values
from ascend_gui.config.entries import new_document
from ascend_gui.config.model import read_config
from ascend_gui.config.values import typed_list
from ascend_gui.config.workspace import file_name
from ascend_gui.cpp.project.folder import is_project
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import dtype_named
from ascend_gui.tensors.shapes import Shape, parse_shape
from ascend_gui.workflows.run.judging import usual_rule
from ascend_gui.workflows.sweep.grid import SYMBOLS, grid_of, wrapped
from ascend_gui.workflows.sweep.plan import Choices
from ascend_gui.workflows.sweep.report import write_sweep_report
from ascend_gui.workflows.sweep.results import Sweep
from ascend_gui.workflows.sweep.saving import require_empty, write_cases
from ascend_gui.workflows.sweep.sweeping import sweep


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("config", type=Path, metavar="CONFIG", help=_("or the folder of an operator project"))
    add_launch_options(parser)
    group = parser.add_argument_group(_("cases; default: sizes at which kernels often break"))
    group.add_argument(
        "--shape", action="append", type=parse_shape, metavar="S", help=_("of the first input; repeatable")
    )
    group.add_argument(
        "--dtype", action="append", type=dtype_named, metavar="D", help=_("of the first input; repeatable")
    )
    group.add_argument("--attr", action="append", type=_attr, metavar="NAME=A,B", help=_("values of an attr or Scalar"))
    group.add_argument("--cases", type=Path, metavar="FILE", help=_("take them from an msopst or ATK case file"))
    group.add_argument("--save-cases", type=Path, metavar="DIR", help=_("also write each as a config with its data"))
    options.add_verdict_options(parser)


def execute(arguments: Namespace) -> int:
    if arguments.cases and (arguments.shape or arguments.dtype or arguments.attr):
        raise UserError(_("--cases goes without --shape, --dtype and --attr."))
    if arguments.save_cases:
        require_empty(arguments.save_cases)
    checked = launched_config(_document(arguments.config, arguments.shape or ()), arguments)
    choices = Choices(arguments.shape or (), arguments.dtype or (), dict(arguments.attr or ()), arguments.cases)
    result = finish_visibly(sweep(checked, choices, options.chosen_rule(arguments, usual_rule(checked))))
    if arguments.json:
        say_json(result.as_json())
    else:
        _say_sweep(result)
    if arguments.report:
        finish_visibly(write_sweep_report(arguments.report, result))
    if not result.ran:
        complain(_("No case was run. {reason}").format(reason=result.ended[0].message))
        return 2
    if arguments.save_cases:
        finish_visibly(
            write_cases([each.case for each in result.ended if each.status != "refused"], arguments.save_cases, checked)
        )
    return int(bool(result.failing))


def _document(path: Path, shapes: Sequence[Shape]) -> Document:
    """A project's folder stands for its first case. Shapes that are still to fill in take the first that is given."""
    if is_project(path):
        from ascend_gui.workflows.folders.contents import project_drafts

        config = project_drafts(path.absolute())[0].config
        return new_document(config, path / f"{file_name(config['op_type'])}.json")
    document = Document.load(path)
    unfilled = [spec for spec in read_config(document).tensors if shapes and min(spec.shape or [0]) < 0]
    return document.apply(set_values(document, {(*spec.path, "shape"): list(shapes[0]) for spec in unfilled}))


def _attr(text: str) -> tuple[str, list[Any]]:
    name, _equals, values = text.partition("=")
    if not values.strip():
        raise UserError(_("“{text}” gives no values. Write NAME=A,B.").format(text=text))
    return name.strip(), typed_list(values)


def _say_sweep(result: Sweep) -> None:
    say(result.subject)
    blocks = grid_of(result)
    margin = max(len(label) for block in blocks for label in (block.corner, *block.rows)) + 2
    widths = [len(column) + 1 for block in blocks for column in block.columns]
    room = shutil.get_terminal_size((120, 24)).columns - margin
    for block in wrapped(blocks, max(int(room / (sum(widths) / len(widths) + 1)), 4)):
        say()
        say(block.corner.ljust(margin) + " ".join(column.rjust(2) for column in block.columns), "bold")
        for label, cells in block.rows.items():
            outcomes = (result.outcomes[cells[column]] if column in cells else None for column in block.columns)
            symbols = (SYMBOLS[each.status] if each else "" for each in outcomes)
            say(
                (
                    label.ljust(margin)
                    + " ".join(map(str.rjust, symbols, (max(len(each), 2) for each in block.columns)))
                ).rstrip()
            )
    say()
    say("   ".join(f"{SYMBOLS[status]} {name}" for status, name in result.statuses.items()))
    say()
    say(result.headline, "bold green" if result.passed else "bold red" if result.failing else "bold")
    for group in result.groups():
        say()
        headline, *lines = group.lines
        say(headline, "bold")
        for line in "\n".join(lines).split("\n"):
            say(f"  {line}")
    for note in result.notes:
        say(_("Note: {note}").format(note=note), "yellow")
