"""The `open` command."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from ascend_gui.cli import options
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import DTypeNeeded
from ascend_gui.tensors.filetypes import is_config
from ascend_gui.tensors.filetypes.containers import KeyNeeded
from ascend_gui.window_launcher import window_opener


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help=_("FOLDER, CONFIG, TENSOR, or ACTUAL GOLDEN")
    )
    parser.add_argument("--screenshot", type=Path, metavar="PNG", help=_("save a picture of the window and exit"))
    options.add_work_dir_option(parser)
    options.add_tensor_options(parser)


def execute(arguments: Namespace) -> int:
    files = arguments.files
    names_config = is_config(files) and not arguments.dtype
    opener = partial(
        window_opener(offscreen_will_do=bool(arguments.screenshot)),
        work_dir=arguments.work_dir,
        screenshot=arguments.screenshot,
    )
    if not files:
        return opener()
    if names_config:
        return opener(files[0])
    if (inputs := options.chosen_inputs(arguments)).are_many:
        return opener(many=inputs)
    try:
        tensors = options.chosen_tensors(inputs)
    except (DTypeNeeded, KeyNeeded):
        if arguments.screenshot:  # nobody is there to ask
            raise
        return opener(raw_files=files)
    return opener(tensors=tensors)
