"""The text that DumpTensor prints to the console."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DType, dtype_named
from ascend_gui.tensors.filetypes.number_lists import OPENING, CutShort, count_numbers, listed_tensor, require_closed
from ascend_gui.tensors.tensor import Tensor

_HEADER = re.compile(r"DumpTensor: *desc=(\d{1,20}),(.*)")
_BODY = re.compile(r"^[ \t]*(\[[^\]]*\](?:\s*,\s*\[[^\]]*\]|[\s,]*\])*)", re.MULTILINE)
_PRINTED_STEP = 1e-6  # six decimals
_SIX_DECIMALS = re.compile(r"\.\d{6}\b")
_MAX_PREFIX = 200


def read_dumps(text: str, path: Path) -> dict[str, Tensor | CutShort]:
    """Each dump under its number from 0, then those of each tag, joined, under `desc=TAG`.

    A log often ends within its last dump. That spoils only this dump and its tag.
    """
    headers = list(_HEADER.finditer(text))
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


def _without_prefixes(text: str, prefix: str) -> str:
    """A logger starts each line as it starts the header's, but for the digits of its time stamp."""
    if not re.search(r"[:\]]", prefix):
        return text
    pattern = r"\d+".join(map(re.escape, re.split(r"\d+", prefix)))
    return re.sub(f"\n{pattern}", "\n", text)


def _dump(header: str, text: str, label: str) -> Tensor:
    named = re.search(r"data_type=(\w+)", header)
    lists = _BODY.finditer(text, 0, text.rfind("]") + 1)  # or each "[" that never closes would be followed to the end
    bodies = [found[1] for found in lists if OPENING.match(found[1])]
    ends_in_list = re.search(r"^[ \t]*\[[-+.,\d\s\[]*\Z", text[text.rfind("]") + 1 :][-4096:], re.MULTILINE)
    stated = re.search(r"dump_size=(\d+)", header)
    size = int(stated[1]) if stated and "shape is" not in text else None
    fitting = [body for body in bodies if size is None or count_numbers(body) == size]
    if not named or not bodies or (ends_in_list and not (size and fitting)):
        raise CutShort(_("Its type or its values are missing or cut short."))
    if not fitting:
        count = count_numbers(require_closed(bodies[0]))
        raise UserError(_("It has {count} values, but its dump_size is {size}.").format(count=count, size=size))
    dtype = dtype_named(named[1])
    dump = listed_tensor(require_closed(_dumped_list(fitting, dtype)), dtype, label)
    return replace(dump, blur=0 if dtype.is_integral else _PRINTED_STEP)


def _dumped_list(bodies: list[str], dtype: DType) -> str:
    """printf may write lists of its own before the values, or after them."""
    if bodies[1:]:
        bodies = [body for body in bodies if bool(_SIX_DECIMALS.search(body)) != dtype.is_integral] or bodies
        bodies = [body for body in bodies if "," in body] or bodies
    if len(set(bodies)) > 1:
        raise UserError(_("Several lists after it could be its values. Delete those that printf wrote."))
    return bodies[0]
