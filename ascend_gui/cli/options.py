"""Options that several commands share."""

import re
import sys
from argparse import ArgumentParser, Namespace, _ActionsContainer
from functools import partial
from pathlib import Path
from typing import Any

from ascend_gui.diff.verdict.rules import RULES, Rule
from ascend_gui.emulator.machine.chips import chip_named
from ascend_gui.errors import UserError
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import dtype_named
from ascend_gui.tensors.filetypes.containers import Container, container_of_text, open_container
from ascend_gui.tensors.filetypes.reading import Inputs, ReadOptions, own_dtype
from ascend_gui.tensors.layouts import format_named
from ascend_gui.tensors.shapes import parse_shape
from ascend_gui.tensors.tensor import Tensor


def add_chip_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--chip-version",
        type=chip_named,
        metavar="CHIP",
        help=_("default: Ascend910B2, or else the first chip that takes the case"),
    )


def add_build_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(_("options for your own code"))
    group.add_argument("--timeout", type=_seconds, metavar="SECONDS", help=_("stop it after this long"))
    repeated: dict[str, Any] = {"action": "append", "default": []}
    group.add_argument("-D", dest="defines", metavar="NAME[=VALUE]", help=_("define a C++ macro"), **repeated)
    group.add_argument("-I", dest="includes", type=Path, metavar="DIR", help=_("look for C++ headers here"), **repeated)


def _seconds(text: str) -> float:
    if not 0 < (seconds := float(text)) < 1e9:
        raise ValueError(text)
    return seconds


def build_options(arguments: Namespace) -> dict[str, Any]:
    """As fields of a CheckedConfig."""
    includes = tuple(folder.absolute() for folder in arguments.includes)
    return {"defines": tuple(arguments.defines), "includes": includes, "timeout": arguments.timeout}


def add_project_option(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--project",
        type=lambda text: Path(text).absolute(),
        metavar="DIR",
        help=_("run the operator project in this folder, which holds op_host and op_kernel"),
    )


def add_work_dir_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-w", "--work-dir", type=Path, metavar="DIR", help=_("default: debug_workspace beside the config")
    )


def add_reference_option(parser: ArgumentParser) -> None:
    from ascend_gui.config.reference import with_absolute_path  # `compare` starts sooner without configs

    parser.add_argument(
        "--reference",
        type=lambda text: with_absolute_path(text, Path.cwd()),
        metavar="R",
        help=_("compute the goldens with a NumPy formula, or with FILE.py:FUNC"),
    )


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help=_("print one JSON object and nothing else"))


def add_tensor_options(parser: ArgumentParser) -> None:
    vars(parser)["_negative_number_matcher"] = re.compile(r"-\.?\d")  # as from Python 3.14: -1,2048 is no option
    group = parser.add_argument_group(_("tensor options"))
    group.add_argument("--dtype", type=dtype_named, help=_("needed for a raw file, such as float16"))
    group.add_argument("--golden-dtype", type=dtype_named, metavar="DTYPE", help=_("where it differs from --dtype"))
    group.add_argument("--shape", type=partial(parse_shape, open_axis=True), help=_("such as 8,2048; default: flat"))
    group.add_argument("--format", type=format_named, default="ND", help=_("how the files are laid out, such as NZ"))
    group.add_argument("--golden-format", type=format_named, metavar="FORMAT", help=_("where it differs from --format"))
    group.add_argument(
        "--key",
        "--dump",
        metavar="NAME",
        help=_("one tensor of many: its name, or in DumpTensor text a number from 0, or desc=TAG"),
    )


def add_verdict_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(_("verdict options"))
    group.add_argument("--rule", choices=RULES, help=_("how to judge"))
    group.add_argument("--rtol", "--rel-err-thd", type=float, metavar="X", help=_("relative tolerance"))
    group.add_argument("--atol", "--abs-err-thd", type=float, metavar="X", help=_("absolute tolerance"))
    group.add_argument("--allow", type=share, metavar="SHARE", help=_("share of elements that may fail, from 0 to 1"))
    group.add_argument("--judge-as", type=dtype_named, metavar="DTYPE", help=_("the true dtype, if saved wider"))
    group.add_argument("--report", type=Path, metavar="FILE.html", help=_("also write a page with the heatmaps"))
    add_json_option(parser)


def share(text: str) -> float:
    """Takes 0.001 or 0.1%."""
    number = text.strip().rstrip("%％")
    return float(number) if number == text.strip() else float(f"{number.strip()}e-2")


def chosen_rule(arguments: Namespace, usual: str = "default") -> Rule:
    return Rule(arguments.rule or usual, arguments.rtol, arguments.atol, arguments.allow, arguments.judge_as)


def chosen_reading(arguments: Namespace) -> ReadOptions:
    """How to read the actual."""
    return ReadOptions(arguments.dtype, arguments.shape, arguments.format, arguments.key)


def chosen_inputs(arguments: Namespace) -> Inputs:
    containers = [_container(path) for path in arguments.files]
    return Inputs(containers, chosen_reading(arguments), arguments.golden_dtype, arguments.golden_format)


def _container(path: Path) -> Container:
    if str(path) != "-":
        return open_container(path)
    from ascend_gui.tensors.filetypes.text import MOST_BYTES, decoded

    return container_of_text(decoded(sys.stdin.buffer.read(MOST_BYTES + 1), "stdin"), "stdin")


def chosen_tensors(inputs: Inputs) -> list[Tensor]:
    like, loaders = inputs.like, inputs.loaders()
    try:
        return inputs.open_pair(loaders)
    except UserError as error:
        if inputs.golden_dtype or inputs.golden_format or not like.dtype or own_dtype(loaders[-1]):
            raise
        like.load(loaders[0])  # a fault of the actual needs no such advice
        advice = _("If the golden has another dtype, give --golden-dtype.")
        raise UserError(join_sentences(str(error), advice)) from error
