"""The `compare` command for a config: a device's results against its goldens."""

from argparse import Namespace

from ascend_gui.cli import options
from ascend_gui.cli.results import print_results
from ascend_gui.cli.terminal import finish_visibly
from ascend_gui.config.document import Document
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.run.device_results import judge_backends
from ascend_gui.workflows.run.judging import usual_rule
from ascend_gui.workflows.run.results import Failure


def execute(arguments: Namespace) -> int:
    try:
        checked = check(Document.load(arguments.files[0]), None, arguments.work_dir)
        rule = options.chosen_rule(arguments, usual_rule(checked))
        outcomes = finish_visibly(judge_backends(checked, rule, arguments.backend))
    except EXPECTED as error:
        outcomes = [Failure(arguments.files[0].absolute(), explain(error))]
    return print_results(outcomes, arguments)
