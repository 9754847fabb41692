"""`run FOLDER`. Runs of configs do not import this."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from ascend_gui.cli import options
from ascend_gui.cpp.programs.folder import Overrides, read_program
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import run_job
from ascend_gui.workflows.programs.judging import judge_program
from ascend_gui.workflows.programs.results import ProgramResult
from ascend_gui.workflows.programs.run import run_folder


def folder_result(folder: Path, arguments: Namespace) -> ProgramResult:
    for option in "kernel", "reference", "block_num":
        if getattr(arguments, option) is not None:
            message = _("{option} is for a config. The program in {folder} decides that itself.")
            raise UserError(message.format(option="--" + option.replace("_", "-"), folder=folder))
    given, project = options.build_options(arguments), arguments.project
    overrides = Overrides(given["defines"], given["includes"], arguments.chip_version, project and project.absolute())
    program = read_program(folder, overrides)
    with redirect_stdout(sys.stderr if arguments.json else sys.stdout):
        result = run_job(run_folder(program, arguments.work_dir, arguments.timeout))
    return replace(run_job(judge_program(result, options.chosen_rule(arguments))), trace=None)
