"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ascend_gui.diff.rules import RULES, Rule
from ascend_gui.emulator.chips import chip_named
from ascend_gui.errors import UserError
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import dtype_named
from ascend_gui.tensors.layouts import format_named
from ascend_gui.tensors.shapes import parse_shape
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.compare import Reading, names_its_dtype

if TYPE_CHECKING:
    from ascend_gui.workflows.check import Checked


def add_chip(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--chip-version",
        type=chip_named,
        metavar="CHIP",
        help=_("default: Ascend910B2, or else the first chip that takes the case"),
    )


def add_work_dir(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-w", "--work-dir", type=Path, metavar="DIR", help=_("default: debug_workspace beside the config")
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help=_("print one JSON object and nothing else"))


def add_tensor_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(_("tensor options"))
    group.add_argument("--dtype", type=dtype_named, help=_("needed for a raw file, such as float16"))
    group.add_argument("--golden-dtype", type=dtype_named, metavar="DTYPE", help=_("where it differs from --dtype"))
    group.add_argument("--shape", type=parse_shape, help=_("such as 8,2048; default: flat"))
    group.add_argument("--format", type=format_named, default="ND", help=_("how the files are laid out, such as NZ"))
    group.add_argument("--golden-format", type=format_named, metavar="FORMAT", help=_("where it differs from --format"))
    group.add_argument("--dump", metavar="N", help=_("which dump of a DumpTensor text: a number from 0, or desc=TAG"))


def add_verdict_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(_("verdict options"))
    group.add_argument("--rule", choices=RULES, help=_("how to judge"))
    group.add_argument("--rtol", "--rel-err-thd", type=float, metavar="X", help=_("relative tolerance"))
    group.add_argument("--atol", "--abs-err-thd", type=float, metavar="X", help=_("absolute tolerance"))
    group.add_argument("--allow", type=float, metavar="SHARE", help=_("share of elements that may fail, from 0 to 1"))
    group.add_argument("--report", type=Path, metavar="FILE.html", help=_("also write a page with the heatmaps"))
    add_json(parser)


def chosen_rule(arguments: Namespace, usual: str = "default") -> Rule:
    return Rule(arguments.rule or usual, arguments.rtol, arguments.atol, arguments.allow)


def chosen_readings(arguments: Namespace) -> list[tuple[Path, Reading]]:
    """`--dtype` serves for the golden too, unless that names its own."""
    actual = Reading(arguments.dtype, arguments.shape, arguments.format, arguments.dump)
    readings = [(arguments.files[0], actual)]
    for file in arguments.files[1:]:
        dtype = arguments.golden_dtype or (None if names_its_dtype(file) else actual.dtype)
        readings.append((file, replace(actual, dtype=dtype, format=arguments.golden_format or actual.format)))
    return readings


def chosen_tensors(arguments: Namespace) -> list[Tensor]:
    tensors: list[Tensor] = []
    for file, reading in chosen_readings(arguments):
        try:
            tensors.append(reading.open(file))
        except UserError as error:
            if not tensors or arguments.golden_dtype or not reading.dtype:
                raise
            advice = _("If the golden has another dtype, give --golden-dtype.")
            raise UserError(join_sentences(str(error), advice)) from error
    return tensors


def checked_config(path: Path, arguments: Namespace) -> "Checked":
    from ascend_gui.config.document import Document
    from ascend_gui.workflows.check import check

    return check(Document.load(path), getattr(arguments, "chip_version", None), arguments.work_dir)
