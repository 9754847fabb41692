"""The `run` command."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from ascend_gui.cli import options
from ascend_gui.cli.results import present_results
from ascend_gui.config.document import Document
from ascend_gui.emulator.kernel.launch import MAX_CORES
from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.i18n import _
from ascend_gui.jobs import run_job
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.kernels import KernelName
from ascend_gui.workflows.run.files import emulate, write_outputs
from ascend_gui.workflows.run.judging import judge, usual_rule
from ascend_gui.workflows.run.report import Outcome
from ascend_gui.workflows.run.results import Failure


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("configs", nargs="+", type=Path, metavar="CONFIG|FOLDER")
    options.add_chip(parser)
    options.add_work_dir(parser)
    program = parser.add_mutually_exclusive_group()
    program.add_argument("--kernel", metavar="FILE[:FUNC]", help=_("run your own kernel, not the built-in operator"))
    options.add_project(program)
    parser.add_argument(
        "--block-num", type=int, metavar="N", help=_("cores to run on; default: 1 for your kernel, else the chip's")
    )
    options.add_reference(parser)
    options.add_build_options(parser)
    options.add_verdict_options(parser)


def execute(arguments: Namespace) -> int:
    if arguments.block_num is not None and not 1 <= arguments.block_num <= MAX_CORES:
        raise UserError(_("--block-num must be from 1 to {most}.").format(most=MAX_CORES))
    options.chosen_rule(arguments)  # a bad option is told once, not for each config
    kernel = None if arguments.kernel is None else KernelName.parse(arguments.kernel)
    outcomes = (_outcome(path, kernel, arguments) for path in arguments.configs)
    return present_results(outcomes, arguments, names_configs=len(arguments.configs) > 1)


def _outcome(path: Path, kernel: KernelName | None, arguments: Namespace) -> Outcome:
    try:
        if path.is_dir():
            from ascend_gui.cli.programs import folder_result

            return folder_result(path, arguments)
        checked = check(
            Document.load(path),
            arguments.chip_version,
            arguments.work_dir,
            kernel,
            arguments.block_num,
            reference=arguments.reference,
            project=arguments.project,
        )
        checked = replace(checked, **options.build_options(arguments))
        rule = options.chosen_rule(arguments, usual_rule(checked))
        with redirect_stdout(sys.stderr if arguments.json else sys.stdout):  # a kernel may print
            result = run_job(emulate(checked))
        return replace(run_job(judge(write_outputs(result), rule)), trace=None)  # a report keeps every result
    except EXPECTED as error:
        return Failure(path.absolute(), explain(error), hazards=getattr(error, "hazards", ()))
