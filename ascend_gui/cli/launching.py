"""The options that say what runs a config and on what, which `run` and `sweep` share."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from ascend_gui.cli import options
from ascend_gui.config.document import Document
from ascend_gui.emulator.kernel.launch import MAX_CORES
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.workflows.configs.check import CheckedConfig, check
from ascend_gui.workflows.configs.kernels import KernelName


def add_launch_options(parser: ArgumentParser) -> None:
    options.add_chip_option(parser)
    options.add_work_dir_option(parser)
    program = parser.add_mutually_exclusive_group()
    program.add_argument(
        "--kernel",
        type=KernelName.parse,
        metavar="FILE[:FUNC]",
        help=_("run your own kernel, not the built-in operator"),
    )
    options.add_project_option(program)
    parser.add_argument(
        "--block-num", type=_cores, metavar="N", help=_("cores to run on; default: 1 for your kernel, else the chip's")
    )
    options.add_reference_option(parser)
    options.add_build_options(parser)


def launched_config(document: Document, arguments: Namespace) -> CheckedConfig:
    checked = check(
        document,
        arguments.chip_version,
        arguments.work_dir,
        arguments.kernel,
        arguments.block_num,
        reference=arguments.reference,
        project=arguments.project,
    )
    return replace(checked, **options.build_options(arguments))


def _cores(text: str) -> int:
    if not 1 <= int(text) <= MAX_CORES:
        raise UserError(_("--block-num must be from 1 to {most}.").format(most=MAX_CORES))
    return int(text)
