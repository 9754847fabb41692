"""The text that DumpTensor prints to the console."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ascend_gui.errors import UserError
from ascend_gui.files import stamp
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BOOL, Array, DType, dtype_named
from ascend_gui.tensors.tensor import Tensor

_MAX_BYTES = 256_000_000
_HEADER = re.compile(r"DumpTensor: *desc=(\d{1,20}),(.*)")
_BODY = re.compile(r"^[ \t]*(\[[^\]]*\](?:\s*,\s*\[[^\]]*\]|[\s,]*\])*)", re.MULTILINE)
_OPENING = re.compile(r"[\[\s]*([-+.\d\]]|(nan|inf|true|false)\b)", re.IGNORECASE)
_PUNCTUATION = str.maketrans(",[]", "   ")
_PRINTED_STEP = 1e-6  # six decimals


def read_dumps(path: Path) -> dict[str, Tensor]:
    """Each dump under its number from 0, then the repeats of each tag, joined, under `desc=TAG`."""
    if stamp(path).size > _MAX_BYTES:
        raise UserError(_("{file} is larger than 256 MB, the limit for dump text. Cut it down.").format(file=path))
    data = path.read_bytes()
    text = data.decode(json.detect_encoding(data), "replace")  # only printf's own text can be other than ASCII
    text = "\n".join(text.splitlines())
    headers = list(_HEADER.finditer(text))
    if not headers:
        raise UserError(_("{file} holds no DumpTensor output.").format(file=path))
    dumps: dict[str, Tensor] = {}
    by_tag: dict[str, list[Tensor]] = {}
    for number, header in enumerate(headers):
        end = headers[number + 1].start() if number + 1 < len(headers) else len(text)
        try:
            dump = _dump(header[2], text[header.end() : end], f"{path.name} #{number} (desc={header[1]})")
        except (ValueError, OverflowError, UserError) as error:
            line = text.count("\n", 0, header.start()) + 1
            message = _("{file}:{line}: this dump cannot be read. {reason}")
            raise UserError(message.format(file=path, line=line, reason=error)) from error
        dumps[str(number)] = dump
        by_tag.setdefault(f"desc={header[1]}", []).append(dump)
    for tag, parts in by_tag.items():
        if len(parts) > 1 and all(part.dtype is parts[0].dtype for part in parts):
            raw = np.concatenate([part.raw() for part in parts])
            alike = all(part.shape == parts[0].shape for part in parts)
            shape = (len(parts), *parts[0].shape) if alike else raw.shape
            dumps[tag] = replace(parts[0], shape=shape, data=raw, label=f"{path.name} ({tag} × {len(parts)})")
    return dumps


def _dump(header: str, text: str, label: str) -> Tensor:
    named = re.search(r"data_type=(\w+)", header)
    # Lines of printf such as "[INFO] ..." may stand before the values, or after them.
    lists = _BODY.finditer(text, 0, text.rfind("]") + 1)  # or each "[" that never closes would be followed to the end
    body = next((found[1] for found in lists if _OPENING.match(found[1])), None)
    if not named or not body or body.count("[") != body.count("]"):
        raise UserError(_("Its type or its values are missing or cut short."))
    dtype = dtype_named(named[1])
    words = body.translate(_PUNCTUATION).split()
    if "-" in words:  # it stands where data ran out
        words = [word for word in words if word != "-"]
    stated = re.search(r"dump_size=(\d+)", header)
    if stated and int(stated[1]) != len(words) and "shape is" not in text:
        raise UserError(
            _("It has {count} values, but its dump_size is {size}.").format(count=len(words), size=stated[1])
        )
    inner = _inner_shape(body)
    whole = inner and 0 not in inner and len(words) % math.prod(inner) == 0
    shape = (len(words) // math.prod(inner), *inner) if whole else (len(words),)
    return Tensor(dtype, shape, _raw(words, dtype), label, blur=0 if dtype.is_integral else _PRINTED_STEP)


def _inner_shape(body: str) -> tuple[int, ...]:
    """All sizes but the first, from the first list that closes at each depth."""
    tight = "".join(body.split()) if body.count("[") > 1 else ""
    depth = len(tight) - len(tight.lstrip("["))
    totals = [tight[: tight.find("]" * level)].count(",") + 1 for level in range(1, min(depth, 16))]
    return tuple(total // part for total, part in zip(totals, [1, *totals], strict=False))[::-1]


def _raw(words: list[str], dtype: DType) -> Array:
    if not dtype.is_integral:
        return dtype.encode(np.array(words, float))
    if dtype is BOOL:
        words = [{"true": "1", "false": "0"}.get(word.lower(), word) for word in words]
    numbers, least = list(map(int, words)), -dtype.largest - 1 if dtype.kind == "int" else 0
    if min(numbers, default=0) < least or max(numbers, default=0) > dtype.largest:
        raise UserError(_("A value does not fit {dtype}.").format(dtype=dtype))
    return dtype.encode(np.array(numbers, np.uint64 if dtype.kind == "uint" else np.int64))
