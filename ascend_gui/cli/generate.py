import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ascend_gui.cli import options
from ascend_gui.cli.terminal import say
from ascend_gui.errors import UserError
from ascend_gui.i18n import N_, _
from ascend_gui.jobs import finish
from ascend_gui.tensors.generating import PATTERNS, RANGED, Recipe, parse_number

NAME = "generate"
SUMMARY = N_("Make a config's missing inputs, or run its data_script.")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("config", type=Path, metavar="CONFIG")
    options.add_work_dir(parser)
    parser.add_argument("--force", action="store_true", help=_("replace files that exist"))
    group = parser.add_argument_group(_("values, where there is no script"))
    group.add_argument("--seed", type=int, default=0, metavar="N", help=_("default: 0"))
    group.add_argument("--pattern", choices=PATTERNS, help=_("default: uniform"))
    group.add_argument(
        "--range",
        nargs=2,
        type=parse_number,
        metavar=("LOW", "HIGH"),
        help=_("of uniform and normal; default: -1 1, and -100 100 for integers"),
    )
    group.add_argument("--value", type=parse_number, metavar="X", help=_("of constant; default: 1"))


def execute(arguments: Namespace) -> int:
    from ascend_gui.workflows.data_script import run_script
    from ascend_gui.workflows.generate import generate_missing

    checked = options.checked_config(arguments.config, arguments)
    if not checked.workspace.script:
        job = generate_missing(checked, _recipe(arguments), force=arguments.force)
    elif arguments.pattern or arguments.range or arguments.value is not None:
        raise UserError(_("The data_script chooses the values. Set gen_data to false to choose them here."))
    else:
        job = run_script(checked, lambda text: say(text.removesuffix("\n")), force=arguments.force)
    with _progress() as report:
        written = finish(job, report)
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
    return Recipe(
        pattern, arguments.range and tuple(arguments.range), arguments.value if has_value else 1, arguments.seed
    )


@contextmanager
def _progress() -> Iterator[Callable[[float], object]]:
    """A bar that shows only on a terminal."""
    if not sys.stderr.isatty():  # rich 13 prints a blank line even for a disabled bar
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(_("Generating"), total=1)
        yield lambda share: bar.update(task, completed=share)
