"""Numbers in nested brackets, as every kind of printed tensor holds them."""

import math
import re
import string
from collections.abc import Iterator

import numpy as np

from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BOOL, Array, DType
from ascend_gui.tensors.tensor import Tensor

OPENING = re.compile(r"[\[\s]*([-+.\d\]]|(nan|inf|true|false)\b)", re.IGNORECASE)
_PUNCTUATION = str.maketrans(",[]", "   ")
_NO_SPACES = str.maketrans("", "", string.whitespace)
_PIECE = re.compile(r".{1,1000000}[^,]*", re.DOTALL)


class CutShort(UserError):
    """The text ends within a dump."""


def require_closed(body: str) -> str:
    if body.count("[") != body.count("]"):
        raise CutShort(_("Its type or its values are missing or cut short."))
    return body


def _number_words(body: str) -> Iterator[list[str]]:
    """A piece at a time, since the words of a long list take eight times the memory of its text."""
    for piece in _PIECE.finditer(body or " "):
        words = piece[0].translate(_PUNCTUATION).split()
        yield [word for word in words if word != "-"] if "-" in words else words  # it stands where data ran out


def count_numbers(body: str) -> int:
    return sum(map(len, _number_words(body)))


def listed_tensor(body: str, dtype: DType, label: str) -> Tensor:
    raw, inner = np.concatenate([raw_elements(words, dtype) for words in _number_words(body)]), _inner_shape(body)
    whole = inner and 0 not in inner and raw.size % math.prod(inner) == 0
    return Tensor(dtype, (raw.size // math.prod(inner), *inner) if whole else raw.shape, raw, label)


def _inner_shape(body: str) -> tuple[int, ...]:
    """All sizes but the first, from the first list that closes at each depth."""
    tight = body.translate(_NO_SPACES) if body.count("[") > 1 else ""
    depth = len(tight) - len(tight.lstrip("["))
    totals = [tight[: tight.find("]" * level)].count(",") + 1 for level in range(1, min(depth, 16))]
    return tuple(total // part for total, part in zip(totals, [1, *totals], strict=False))[::-1]


def raw_elements(words: list[str], dtype: DType) -> Array:
    if not dtype.is_integral:
        return dtype.encode(np.array(words, complex if dtype.kind == "complex" else float))
    if dtype is BOOL:
        words = [{"true": "1", "false": "0"}.get(word.lower(), word) for word in words]
    numbers, least = list(map(int, words)), -dtype.largest - 1 if dtype.kind == "int" else 0
    if min(numbers, default=0) < least or max(numbers, default=0) > dtype.largest:
        raise UserError(_("A value does not fit {dtype}.").format(dtype=dtype))
    return dtype.encode(np.array(numbers, np.uint64 if dtype.kind == "uint" else np.int64))
