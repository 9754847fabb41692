"""`convert`, spelt as in `ascendebug json convert`."""

from argparse import ArgumentParser
from pathlib import Path

from ascend_gui.cli import convert

execute = convert.execute


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=["convert"])
    parser.add_argument("--binary-op-json", dest="source", type=Path, required=True, metavar="OPINFO")
    parser.add_argument("--converted-json", dest="output", type=Path, required=True, metavar="CONFIG")
    convert.add_choices(parser)
