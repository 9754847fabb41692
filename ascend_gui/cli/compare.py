from argparse import ArgumentParser, Namespace
from pathlib import Path

from ascend_gui.cli import options
from ascend_gui.cli.terminal import finish_visibly
from ascend_gui.cli.verdicts import present_comparison, present_results
from ascend_gui.diff.diagnosis import Hints
from ascend_gui.errors import UserError
from ascend_gui.i18n import N_, _
from ascend_gui.workflows.compare import TENSOR_SUFFIXES, compare_and_explain

NAME = "compare"
SUMMARY = N_("Compare two tensor files, or a device's results with a config's goldens.")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=_("ACTUAL GOLDEN, or one CONFIG"))
    parser.add_argument("-b", "--backend", choices=("cpu", "simulator", "npu"), help=_("default: the newest result"))
    parser.add_argument("--rerun", type=Path, metavar="FILE", help=_("a second run's ACTUAL, which can prove a race"))
    options.add_work_dir(parser)
    options.add_tensor_options(parser)
    options.add_verdict_options(parser)


def execute(arguments: Namespace) -> int:
    if len(arguments.files) == 2:
        actual, golden = options.chosen_tensors(arguments)
        _path, reading = options.chosen_readings(arguments)[0]
        hints = Hints(rerun=arguments.rerun and reading.open(arguments.rerun))
        job = compare_and_explain(actual, golden, options.chosen_rule(arguments), hints)
        return present_comparison(finish_visibly(job), arguments)
    if len(arguments.files) > 2 or arguments.files[0].suffix.lower() in TENSOR_SUFFIXES:
        raise UserError(_("Give two tensor files, ACTUAL GOLDEN, or one config."))
    if arguments.rerun:
        raise UserError(_("--rerun goes with two tensor files, not with a config."))
    from ascend_gui.workflows.results import device_result, judge, usual_rule

    checked = options.checked_config(arguments.files[0], arguments)
    rule = options.chosen_rule(arguments, usual_rule(checked))
    return present_results([finish_visibly(judge(device_result(checked, arguments.backend), rule))], arguments)
