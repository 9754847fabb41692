"""Each command is a module with `NAME`, `SUMMARY`, `add_arguments(parser)` and `execute(arguments)`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from ascend_gui import __version__
from ascend_gui.cli import check, compare, convert, generate, open_window, run, samples, vendor_json
from ascend_gui.cli.language import choose_terminal_language
from ascend_gui.i18n import _

COMMANDS = (open_window, check, generate, run, compare, convert, vendor_json, samples)


def parse_arguments(argv: Sequence[str]) -> Namespace:
    choose_terminal_language()
    parser = ArgumentParser(
        prog="ascend-gui", description=_("Edit, emulate and debug Ascend C operators without an NPU.")
    )
    parser.add_argument(
        "--version", action="version", version=f"%(prog)s {__version__}", help=_("show the version and exit")
    )
    subparsers = parser.add_subparsers(metavar="COMMAND")
    for module in COMMANDS:
        subparser = subparsers.add_parser(module.NAME, help=_(module.SUMMARY), description=_(module.SUMMARY))
        subparser.set_defaults(command=module.execute)
        module.add_arguments(subparser)
    names_command = argv and argv[0] in (*subparsers.choices, "-h", "--help", "--version")
    return parser.parse_args(argv if names_command else [open_window.NAME, *argv])
