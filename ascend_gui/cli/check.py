"""The `check` command."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ascend_gui.cli import options
from ascend_gui.cli.terminal import complain, say, say_json
from ascend_gui.config.document import Document
from ascend_gui.config.problem import Problem
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _, pgettext
from ascend_gui.workflows.configs.check import check


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("configs", nargs="+", type=Path, metavar="CONFIG")
    options.add_chip_option(parser)
    options.add_work_dir_option(parser)
    options.add_json_option(parser)


def execute(arguments: Namespace) -> int:
    configs = []
    for path in arguments.configs:
        try:
            configs.append(check(Document.load(path), arguments.chip_version, arguments.work_dir))
        except EXPECTED as error:
            complain(explain(error))
    if not configs:
        return 2
    is_complete = len(configs) == len(arguments.configs)
    found = [(checked.document, problem) for checked in configs for problem in checked.problems]
    if arguments.json:
        say_json({"problems": [_as_json(document, problem) for document, problem in found]})
    elif not found and is_complete:
        say(_("No problems."), "green")
    else:
        for document, problem in found:
            is_error = problem.severity == "error"
            severity = pgettext("severity", "error") if is_error else _("warning")
            say(f"{problem.located(document)}: {severity}: {problem.message}", "red" if is_error else "yellow")
    return int(any(checked.errors for checked in configs)) if is_complete else 2


def _as_json(document: Document, problem: Problem) -> dict[str, object]:
    line, column = problem.position(document)
    return {
        "config": str(document.path),
        "severity": problem.severity,
        "message": problem.message,
        "line": line,
        "column": column,
    }
