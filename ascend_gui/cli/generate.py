"""The `generate` command."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ascend_gui.cli import options
from ascend_gui.cli.terminal import finish_visibly, say, say_lines
from ascend_gui.config.document import Document
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import run_job
from ascend_gui.tensors.generating import PATTERNS, RANGED, Recipe, parse_number
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.data_script import run_script
from ascend_gui.workflows.configs.generate import generate_missing


def add_arguments(parser: ArgumentParser) -> None:
    parser._negative_number_matcher = re.compile(r"-([0-9.]|inf)")  # argparse takes -1e-5 and -inf for options
    parser.add_argument("config", type=Path, metavar="CONFIG")
    options.add_work_dir_option(parser)
    parser.add_argument("--force", action="store_true", help=_("replace files that exist"))
    group = parser.add_argument_group(_("values, where there is no script"))
    group.add_argument("--seed", type=int, default=0, metavar="N", help=_("default: 0"))
    group.add_argument(
        "--pattern", choices=PATTERNS, help=_("default: what the config says of the input, or else uniform")
    )
    group.add_argument(
        "--range",
        nargs=2,
        type=parse_number,
        metavar=("LOW", "HIGH"),
        help=_("of uniform and normal; default: -1 1, and -100 100 for integers"),
    )
    group.add_argument("--value", type=parse_number, metavar="X", help=_("of constant; default: 1"))


def execute(arguments: Namespace) -> int:
    checked = check(Document.load(arguments.config), None, arguments.work_dir)
    chooses_values = bool(arguments.pattern or arguments.range or arguments.value is not None)
    if not checked.workspace.script:
        job = generate_missing(checked, _recipe(arguments), force=arguments.force, overrule=chooses_values)
        written = finish_visibly(job)
    elif chooses_values:
        raise UserError(_("The data_script chooses the values. Set gen_data to false to choose them here."))
    else:
        written = run_job(run_script(checked, lambda text: say_lines(text.removesuffix("\n")), force=arguments.force))
    for file in written.files:
        say(_("Wrote {file}").format(file=file))
    for note in written.notes:
        say(note, "yellow")
    return 0


def _recipe(arguments: Namespace) -> Recipe:
    has_value = arguments.value is not None
    pattern = arguments.pattern or ("constant" if has_value else "uniform")
    if (has_value and pattern != "constant") or (arguments.range and pattern not in RANGED):
        raise UserError(_("--value goes with the pattern constant, and --range with uniform or normal."))
    limits = arguments.range and tuple(arguments.range)
    return Recipe(pattern, limits, arguments.value if has_value else 1, arguments.seed)
