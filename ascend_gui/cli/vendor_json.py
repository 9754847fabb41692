"""`convert`, spelt as in `ascendebug json convert`."""

from argparse import ArgumentParser
from pathlib import Path

from ascend_gui.cli import convert
from ascend_gui.i18n import N_

NAME = "json"
SUMMARY = N_("“json convert” is convert, with the options of ascendebug.")
execute = convert.execute


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=[convert.NAME])
    parser.add_argument("--binary-op-json", dest="source", type=Path, required=True, metavar="OPINFO")
    parser.add_argument("--converted-json", dest="output", type=Path, required=True, metavar="CONFIG")
    convert.add_choices(parser)
