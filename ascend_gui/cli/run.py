"""The `run` command."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from ascend_gui.cli import options
from ascend_gui.cli.launching import add_launch_options, launched_config
from ascend_gui.cli.results import print_results
from ascend_gui.config.document import Document
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.jobs import run_job
from ascend_gui.workflows.run.files import emulate, write_outputs
from ascend_gui.workflows.run.judging import judge, usual_rule
from ascend_gui.workflows.run.report import Outcome
from ascend_gui.workflows.run.results import Failure


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("configs", nargs="+", type=Path, metavar="CONFIG|FOLDER")
    add_launch_options(parser)
    options.add_verdict_options(parser)


def execute(arguments: Namespace) -> int:
    options.chosen_rule(arguments)  # a bad option is told once, not for each config
    outcomes = (_outcome(path, arguments) for path in arguments.configs)
    return print_results(outcomes, arguments, names_configs=len(arguments.configs) > 1)


def _outcome(path: Path, arguments: Namespace) -> Outcome:
    try:
        if path.is_dir():
            from ascend_gui.cli.programs import folder_result

            return folder_result(path, arguments)
        checked = launched_config(Document.load(path), arguments)
        rule = options.chosen_rule(arguments, usual_rule(checked))
        with redirect_stdout(sys.stderr if arguments.json else sys.stdout):  # a kernel may print
            result = run_job(emulate(checked))
        return replace(run_job(judge(write_outputs(result), rule)), trace=None)  # a report keeps every result
    except EXPECTED as error:
        return Failure(path.absolute(), explain(error), hazards=getattr(error, "hazards", ()))
