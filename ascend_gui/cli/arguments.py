"""The table of commands. The module of each has `add_arguments(parser)` and `execute(arguments)`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module

from ascend_gui.cli.language import choose_terminal_language
from ascend_gui.i18n import N_, _
from ascend_gui.version import __version__

# Name: module and summary. Only the chosen module is imported, so that each command starts fast.
COMMANDS = {
    "open": ("open_window", N_("Open the window. This is what happens when no command is given.")),
    "check": ("check", N_("List what is wrong with configs and their data files.")),
    "generate": ("generate", N_("Make a config's missing or stale inputs, or run its data_script.")),
    "run": ("run", N_("Run configs in the emulator and compare their outputs with the goldens.")),
    "sweep": ("sweep", N_("Run a config at many shapes, dtypes and attrs, and say which cases fail.")),
    "compare": ("compare", N_("Compare two tensor files, or a device's results with a config's goldens.")),
    "convert": (
        "convert",
        N_("Make a config from an operator project, or from an op-info, msopgen, msopst, acl_op or msprof file."),
    ),
    "json": ("vendor_json", N_("“json convert” is convert, with the options of ascendebug.")),
    "samples": ("samples", N_("List the bundled samples, or copy them out.")),
}


def parse_arguments(argv: Sequence[str]) -> Namespace:
    choose_terminal_language()
    parser = ArgumentParser(
        prog="ascend-gui", description=_("Edit, emulate and debug Ascend C operators without an NPU.")
    )
    parser.add_argument(
        "--version", action="version", version=f"%(prog)s {__version__}", help=_("show the version and exit")
    )
    if not argv or argv[0] not in (*COMMANDS, "-h", "--help", "--version"):
        argv = ["open", *argv]
    subparsers = parser.add_subparsers(metavar="COMMAND", dest="command")
    for name, (module_name, summary) in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=_(summary), description=_(summary))
        if name == argv[0]:
            module = import_module(f"ascend_gui.cli.{module_name}")
            subparser.set_defaults(execute=module.execute)
            module.add_arguments(subparser)
    return parser.parse_args(argv)
