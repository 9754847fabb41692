"""Text that holds tensors, from a file, a pipe or the clipboard."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from ascend_gui.errors import UserError
from ascend_gui.files import stamp
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import DTypeNeeded, Loader
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.filetypes.dump_names import indexed_dtype
from ascend_gui.tensors.filetypes.dump_text import read_dumps
from ascend_gui.tensors.filetypes.members import loader_of
from ascend_gui.tensors.filetypes.number_lists import OPENING, CutShort
from ascend_gui.tensors.filetypes.printed import bare_list, printed_tensors
from ascend_gui.tensors.shapes import Shape
from ascend_gui.tensors.tensor import Tensor

MOST_BYTES = 256_000_000
# A copy from a web page has no-break spaces.
_RESPELT = {"\xa0": " ", **dict.fromkeys(("\r\n", *"\r\v\f\x85\u2028\u2029"), "\n")}
_ONLY_VALUES = re.compile(r"\s*(\[[-+.,\w\s\[\]]*\]\s*|[-+.\w][-+.,\w\s]*,\s*)", re.ASCII)


def members(path: Path) -> dict[str, Loader]:
    return members_in(read_text(path), path)


def read_text(path: Path) -> str:
    _check_size(stamp(path).size, path)
    return decoded(path.read_bytes(), path)


def decoded(data: bytes, source: object) -> str:
    _check_size(len(data), source)
    return data.decode(json.detect_encoding(data), "replace")  # only printf's own text can be other than ASCII


def _check_size(size: int, source: object) -> None:
    if size > MOST_BYTES:
        raise UserError(_("{file} is larger than 256 MB, the limit for dump text. Cut it down.").format(file=source))


def members_in(text: str, source: Path) -> dict[str, Loader]:
    """Each tensor under its number from 0. `source` names the text in labels and messages."""
    for odd, usual in _RESPELT.items():  # unlike `splitlines`, this copies nothing where there is nothing to change
        text = text.replace(odd, usual)
    if dumps := read_dumps(text, source):
        return {key: partial(_load, partial(_whole, dump)) for key, dump in dumps.items()}
    if parsers := printed_tensors(text):
        labels = [f"{source.name} #{number}" for number in range(len(parsers))] if parsers[1:] else [source.name]
        return {
            str(number): partial(_load, cache(partial(_parsed, parse, label)))
            for number, (parse, label) in enumerate(zip(parsers, labels, strict=True))
        }
    if not (_ONLY_VALUES.fullmatch(text) and OPENING.match(text)):
        raise UserError(_("{file} holds no DumpTensor output and no printed tensor.").format(file=source))
    parse_as = cache(partial(_only_values, text, source))
    return {"": lambda dtype, shape: _load(partial(parse_as, dtype), dtype, shape)}


def _load(parse: Callable[[], Tensor], _dtype: DType | None, shape: Shape | None) -> Tensor:
    """Text holds values and not bit codes, so a dtype that it names always counts."""
    tensor = parse()
    return loader_of(lambda: tensor, tensor.label)(None, shape)


def _whole(dump: Tensor | CutShort) -> Tensor:
    if isinstance(dump, CutShort):
        raise dump
    return dump


def _parsed(parse: Callable[[], Tensor], label: str) -> Tensor:
    try:
        return replace(parse(), label=label)
    except (ValueError, OverflowError, IndexError, UserError) as error:
        raise UserError(_("{file}: this tensor cannot be read. {reason}").format(file=label, reason=error)) from error


def _only_values(text: str, source: Path, dtype: DType | None) -> Tensor:
    """As show_kernel_debug_data writes them, with all their digits. `dtype` serves where no index names one."""
    if not (dtype := indexed_dtype(source) or dtype):
        message = _("{file} does not name its dtype, nor does an index_dtype.json. Give one, such as --dtype float16.")
        raise DTypeNeeded(message.format(file=source))
    return _parsed(partial(bare_list, text, dtype), source.name)
