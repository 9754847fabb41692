from argparse import ArgumentParser, Namespace
from pathlib import Path

from ascend_gui.cli import options
from ascend_gui.cli.verdicts import present_results
from ascend_gui.i18n import N_
from ascend_gui.jobs import finish

NAME = "run"
SUMMARY = N_("Run configs in the emulator and compare their outputs with the goldens.")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("configs", nargs="+", type=Path, metavar="CONFIG")
    options.add_chip(parser)
    options.add_work_dir(parser)
    options.add_verdict_options(parser)


def execute(arguments: Namespace) -> int:
    from ascend_gui.workflows.results import judge, usual_rule
    from ascend_gui.workflows.run import emulate, write_outputs

    results = []
    for path in arguments.configs:
        checked = options.checked_config(path, arguments)
        rule = options.chosen_rule(arguments, usual_rule(checked))
        results.append(finish(judge(write_outputs(finish(emulate(checked))), rule)))
    return present_results(results, arguments)
