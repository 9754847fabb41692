"""The text that DumpTensor prints to the console, and the .txt files of show_kernel_debug_data."""

import json
import math
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from ascend_gui.errors import UserError
from ascend_gui.files import stamp
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import DTypeNeeded, Loader, from_array
from ascend_gui.tensors.dtypes import BOOL, Array, DType, dtype_named
from ascend_gui.tensors.shapes import Shape
from ascend_gui.tensors.tensor import Tensor

_MAX_BYTES = 256_000_000
_HEADER = re.compile(r"DumpTensor: *desc=(\d{1,20}),(.*)")
_BODY = re.compile(r"^[ \t]*(\[[^\]]*\](?:\s*,\s*\[[^\]]*\]|[\s,]*\])*)", re.MULTILINE)
_OPENING = re.compile(r"[\[\s]*([-+.\d\]]|(nan|inf|true|false)\b)", re.IGNORECASE)
_PUNCTUATION = str.maketrans(",[]", "   ")
_PRINTED_STEP = 1e-6  # six decimals
_SIX_DECIMALS = re.compile(r"\.\d{6}\b")
_PARSED = re.compile(r"\s*(\[[-+.,\w\s\[\]]*\]\s*|[-+.\w][-+.,\w\s]*,\s*)", re.ASCII)
_MAX_PREFIX = 200


class CutShort(UserError):
    """The text ends within a dump."""


def members(path: Path) -> dict[str, Loader]:
    if not _is_parsed_dump(path):
        return {key: partial(_loaded, dump) for key, dump in read_dumps(path).items()}
    read = cache(partial(_read_parsed_dump, path))
    return {"": lambda dtype, shape: _loaded(read(dtype), dtype, shape)}


def _loaded(dump: Tensor | CutShort, _dtype: DType | None, shape: Shape | None) -> Tensor:
    if isinstance(dump, CutShort):
        raise dump
    return replace(from_array(dump.raw().reshape(dump.shape), dump.dtype, shape, dump.label), blur=dump.blur)


def read_text(path: Path) -> str:
    if stamp(path).size > _MAX_BYTES:
        raise UserError(_("{file} is larger than 256 MB, the limit for dump text. Cut it down.").format(file=path))
    data = path.read_bytes()
    text = data.decode(json.detect_encoding(data), "replace")  # only printf's own text can be other than ASCII
    return "\n".join(text.splitlines())


def read_dumps(path: Path) -> dict[str, Tensor | CutShort]:
    """Each dump under its number from 0, then those of each tag, joined, under `desc=TAG`.

    A log often ends within its last dump. That spoils only this dump and its tag.
    """
    text = read_text(path)
    headers = list(_HEADER.finditer(text))
    if not headers:
        raise UserError(_("{file} holds no DumpTensor output.").format(file=path))
    dumps: dict[str, Tensor | CutShort] = {}
    by_tag: dict[str, list[Tensor]] = {}
    spoilt = {}
    for number, header in enumerate(headers):
        end = headers[number + 1].start() if number + 1 < len(headers) else len(text)
        prefix = text[max(header.start() - _MAX_PREFIX, 0) : header.start()].rpartition("\n")[2]
        tag, rest = f"desc={header[1]}", _without_prefixes(text[header.end() : end], prefix)
        try:
            dumps[str(number)] = dump = _dump(header[2], rest, f"{path.name} #{number} ({tag})")
            by_tag.setdefault(tag, []).append(dump)
        except (ValueError, OverflowError, UserError) as error:
            line = text.count("\n", 0, header.start()) + 1
            message = _("{file}:{line}: this dump cannot be read. {reason}").format(file=path, line=line, reason=error)
            if not (number and header is headers[-1] and isinstance(error, CutShort)):
                raise UserError(message) from error
            dumps[str(number)] = spoilt[tag] = CutShort(message)
    for tag, parts in by_tag.items():
        if len(parts) == 1:
            dumps[tag] = parts[0]
        elif all(part.dtype is parts[0].dtype for part in parts):
            raw = np.concatenate([part.raw() for part in parts])
            alike = all(part.shape == parts[0].shape for part in parts)
            shape = (len(parts), *parts[0].shape) if alike else raw.shape
            dumps[tag] = replace(parts[0], shape=shape, data=raw, label=f"{path.name} ({tag} × {len(parts)})")
    return dumps | spoilt


def _is_parsed_dump(path: Path) -> bool:
    """Whether it holds only values, in brackets or each with a comma after it, as show_kernel_debug_data writes."""
    text = read_text(path)
    return bool(_PARSED.fullmatch(text) and _OPENING.match(text))


def _read_parsed_dump(path: Path, dtype: DType | None) -> Tensor:
    """`dtype` serves where no index_dtype.json in a folder above names it. The values have all their digits."""
    if not (dtype := _indexed_dtype(path) or dtype):
        message = _("{file} does not name its dtype, nor does an index_dtype.json. Give one, such as --dtype float16.")
        raise DTypeNeeded(message.format(file=path))
    try:
        return _tensor(_closed(read_text(path)), dtype, path.name)
    except (ValueError, OverflowError, UserError) as error:
        message = _("{file}:{line}: this dump cannot be read. {reason}")
        raise UserError(message.format(file=path, line=1, reason=error)) from error


def _indexed_dtype(path: Path) -> DType | None:
    tag = re.search(r"_index_(\d+)_loop_", path.name)
    for folder in path.absolute().parents[:3]:
        with suppress(OSError, ValueError, LookupError, TypeError, UserError):
            return dtype_named(str(json.loads(read_text(folder / "index_dtype.json"))[tag and tag[1]]))
    return None


def _without_prefixes(text: str, prefix: str) -> str:
    """A logger starts each line as it starts the header's, but for the digits of its time stamp."""
    if not re.search(r"[:\]]", prefix):
        return text
    pattern = r"\d+".join(map(re.escape, re.split(r"\d+", prefix)))
    return re.sub(f"\n{pattern}", "\n", text)


def _dump(header: str, text: str, label: str) -> Tensor:
    named = re.search(r"data_type=(\w+)", header)
    lists = _BODY.finditer(text, 0, text.rfind("]") + 1)  # or each "[" that never closes would be followed to the end
    bodies = [found[1] for found in lists if _OPENING.match(found[1])]
    ends_in_list = re.search(r"^[ \t]*\[[-+.,\d\s\[]*\Z", text[text.rfind("]") + 1 :][-4096:], re.MULTILINE)
    stated = re.search(r"dump_size=(\d+)", header)
    size = int(stated[1]) if stated and "shape is" not in text else None
    fitting = [body for body in bodies if size is None or len(_words(body)) == size]
    if not named or not bodies or (ends_in_list and not (size and fitting)):
        raise CutShort(_("Its type or its values are missing or cut short."))
    if not fitting:
        count = len(_words(_closed(bodies[0])))
        raise UserError(_("It has {count} values, but its dump_size is {size}.").format(count=count, size=size))
    dtype = dtype_named(named[1])
    dump = _tensor(_closed(_dumped_list(fitting, dtype)), dtype, label)
    return replace(dump, blur=0 if dtype.is_integral else _PRINTED_STEP)


def _dumped_list(bodies: list[str], dtype: DType) -> str:
    """printf may write lists of its own before the values, or after them."""
    if bodies[1:]:
        bodies = [body for body in bodies if bool(_SIX_DECIMALS.search(body)) != dtype.is_integral] or bodies
        bodies = [body for body in bodies if "," in body] or bodies
    if len(set(bodies)) > 1:
        raise UserError(_("Several lists after it could be its values. Delete those that printf wrote."))
    return bodies[0]


def _closed(body: str) -> str:
    if body.count("[") != body.count("]"):
        raise CutShort(_("Its type or its values are missing or cut short."))
    return body


def _words(body: str) -> list[str]:
    words = body.translate(_PUNCTUATION).split()
    return [word for word in words if word != "-"] if "-" in words else words  # it stands where data ran out


def _tensor(body: str, dtype: DType, label: str) -> Tensor:
    words, inner = _words(body), _inner_shape(body)
    whole = inner and 0 not in inner and len(words) % math.prod(inner) == 0
    shape = (len(words) // math.prod(inner), *inner) if whole else (len(words),)
    return Tensor(dtype, shape, _raw(words, dtype), label)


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
