import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ascend_gui.cli import options
from ascend_gui.errors import UserError
from ascend_gui.i18n import N_, _

NAME = "open"
SUMMARY = N_("Open the window. This is what happens when no command is given.")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help=_("CONFIG, TENSOR, or ACTUAL GOLDEN"))
    parser.add_argument("--screenshot", type=Path, metavar="PNG", help=_("save a picture of the window and exit"))
    options.add_work_dir(parser)
    options.add_tensor_options(parser)


def execute(arguments: Namespace) -> int:
    files = arguments.files
    if len(files) > 2:
        raise UserError(_("Give one config, or one or two tensor files."))
    is_data = len(files) == 2 or arguments.dtype or any(file.suffix in (".bin", ".npy") for file in files)
    tensors = options.chosen_tensors(arguments) if is_data else []
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        if not arguments.screenshot:
            raise UserError(_("There is no display for a window. The other commands need none; see --help."))
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    try:
        from ascend_gui.window.app import open_window
    except ImportError as error:
        raise UserError(
            _("The window needs PySide6 and pyqtgraph ({reason}). The other commands do not.").format(reason=error)
        ) from error
    return open_window(None if is_data else next(iter(files), None), tensors, arguments.work_dir, arguments.screenshot)
