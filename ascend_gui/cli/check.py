from argparse import ArgumentParser, Namespace
from pathlib import Path

from ascend_gui.cli import options
from ascend_gui.cli.terminal import say, say_json
from ascend_gui.i18n import N_, _, pgettext

NAME = "check"
SUMMARY = N_("List what is wrong with configs and their data files.")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("configs", nargs="+", type=Path, metavar="CONFIG")
    options.add_chip(parser)
    options.add_work_dir(parser)
    options.add_json(parser)


def execute(arguments: Namespace) -> int:
    configs = [options.checked_config(path, arguments) for path in arguments.configs]
    found = [(checked.document, problem) for checked in configs for problem in checked.problems]
    if arguments.json:
        rows = [
            {"config": str(document.path), "severity": problem.severity, "message": problem.message}
            | dict(zip(("line", "column"), problem.position(document), strict=True))
            for document, problem in found
        ]
        say_json({"problems": rows})
    else:
        for document, problem in found:
            word, style = (
                (pgettext("severity", "error"), "red") if problem.severity == "error" else (_("warning"), "yellow")
            )
            say(f"{problem.located(document)}: {word}: {problem.message}", style)
        if not found:
            say(_("No problems."), "green")
    return int(any(checked.errors for checked in configs))
