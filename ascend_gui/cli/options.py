"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ascend_gui.diff.rules import RULES, Rule
from ascend_gui.emulator.chips import chip_named
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import dtype_named
from ascend_gui.tensors.loading import open_tensor
from ascend_gui.tensors.shapes import parse_shape
from ascend_gui.tensors.tensor import Tensor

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


def add_verdict_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(_("verdict options"))
    group.add_argument("--rule", choices=RULES, help=_("how to judge"))
    group.add_argument("--rtol", "--rel-err-thd", type=float, metavar="X", help=_("relative tolerance"))
    group.add_argument("--atol", "--abs-err-thd", type=float, metavar="X", help=_("absolute tolerance"))
    group.add_argument("--allow", type=float, metavar="SHARE", help=_("share of elements that may fail, from 0 to 1"))
    add_json(parser)


def chosen_rule(arguments: Namespace, usual: str = "default") -> Rule:
    return Rule(arguments.rule or usual, arguments.rtol, arguments.atol, arguments.allow)


def chosen_tensors(arguments: Namespace) -> list[Tensor]:
    dtypes = arguments.dtype, arguments.golden_dtype or arguments.dtype
    return [open_tensor(file, dtype, arguments.shape) for file, dtype in zip(arguments.files, dtypes, strict=False)]


def checked_config(path: Path, arguments: Namespace) -> "Checked":
    from ascend_gui.config.document import Document
    from ascend_gui.workflows.check import check

    return check(Document.load(path), getattr(arguments, "chip_version", None), arguments.work_dir)
