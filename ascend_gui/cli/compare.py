"""The `compare` command."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ascend_gui.cli import options
from ascend_gui.cli.terminal import finish_visibly
from ascend_gui.cli.verdicts import print_comparison
from ascend_gui.diff.diagnosis.findings import Hints
from ascend_gui.errors import UserError
from ascend_gui.forking import forking_allowed
from ascend_gui.i18n import _
from ascend_gui.tensors.filetypes import is_config
from ascend_gui.tensors.filetypes.containers import open_container
from ascend_gui.tensors.filetypes.reading import refuse_same_file
from ascend_gui.workflows.compare.pairs import compare_and_explain

_FOR_FILES = "rerun", "baseline", "dtype", "golden_dtype", "shape", "format", "golden_format", "key"
_FOR_CONFIG = "backend", "work_dir"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help=_("ACTUAL GOLDEN (files or folders), or one CONFIG")
    )
    parser.add_argument("-b", "--backend", choices=("cpu", "simulator", "npu"), help=_("default: all with a result"))
    parser.add_argument("--rerun", type=Path, metavar="FILE", help=_("a second run's ACTUAL, which can prove a race"))
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="FILE",
        help=_("a correct result at ACTUAL's precision, whose error is allowed"),
    )
    options.add_work_dir_option(parser)
    options.add_tensor_options(parser)
    options.add_verdict_options(parser)
    parser.set_defaults(format=None)  # to tell whether it was given


@forking_allowed()
def execute(arguments: Namespace) -> int:
    if len(arguments.files) > 2 or (len(arguments.files) == 1 and not is_config(arguments.files)):
        raise UserError(_("Give two tensor files, ACTUAL GOLDEN, or one config."))
    if not is_config(arguments.files):
        _refuse_options(arguments, _FOR_CONFIG, _("{option} goes with a config, not with two tensor files."))
        arguments.format = arguments.format or "ND"
        return _compare_files(arguments)
    _refuse_options(arguments, _FOR_FILES, _("{option} goes with two tensor files, not with a config."))
    from ascend_gui.cli.compare_config import execute  # it loads the emulator, which two files do not need

    return execute(arguments)


def _compare_files(arguments: Namespace) -> int:
    inputs, rule = options.chosen_inputs(arguments), options.chosen_rule(arguments)
    baseline = arguments.baseline and open_container(arguments.baseline)
    if inputs.are_many:
        from ascend_gui.cli.tables import print_table
        from ascend_gui.workflows.compare.many import TableComparison

        _refuse_options(arguments, ("rerun",), _("{option} goes with one pair. Choose it with --key."))
        return print_table(finish_visibly(TableComparison(inputs, rule, baseline).fill()), arguments)
    actual, golden = options.chosen_tensors(inputs)
    refuse_same_file(actual, golden)
    hints = Hints(rerun=arguments.rerun and inputs.like.open(arguments.rerun))
    rule = replace(rule, baseline=inputs.open_like_actual(baseline) if baseline else None)
    return print_comparison(finish_visibly(compare_and_explain(actual, golden, rule, hints)), arguments)


def _refuse_options(arguments: Namespace, names: tuple[str, ...], message: str) -> None:
    """If an option were silently ignored, the verdict would answer another question than the user asked."""
    for name in names:
        if getattr(arguments, name) is not None:
            option = "--key/--dump" if name == "key" else f"--{name.replace('_', '-')}"
            raise UserError(message.format(option=option))
