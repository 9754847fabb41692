"""Tensors as PyTorch, NumPy, MindSpore and PTO's TPRINT print them."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DType, dtype_named
from ascend_gui.tensors.filetypes.number_lists import (
    CutShort,
    count_numbers,
    listed_tensor,
    raw_elements,
    require_closed,
)
from ascend_gui.tensors.tensor import Tensor

_START = re.compile(
    r"\b(?P<call>tensor|array)\((?=\s*([-\[\d]|nan|inf|True|False))|\bTensor\(shape=|\[TPRINT \w+\] Data Type:"
)
_NUMBER = r"(?:0x[\da-f]+|[-+]?(?:\d+(?:\.\d*)?(?:e[-+]?\d+)?|nan|inf))"
_TILE_ROW = re.compile(rf"\s*{_NUMBER}(?:[\s|]+{_NUMBER})*[\s|]*", re.IGNORECASE)
_TILE_OTHER = re.compile(r"[-|\s]*|.*(Shape|Batch).*")
_NUMPY_DECIMALS = 8  # with fewer, NumPy has printed every digit that the value has


def printed_tensors(text: str) -> list[Callable[[], Tensor]]:
    """A parser for each, so that one tensor that is shortened does not spoil the others."""
    starts = [found.start() for found in _START.finditer(text)]
    parts = (text[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=False))
    return [partial(_tile if part.startswith("[") else _call, part) for part in parts]


def bare_list(text: str, dtype: DType) -> Tensor:
    """Values in brackets or with commas. NumPy's `print` parts them with spaces."""
    if "..." in text:
        raise UserError(_("Most values are left out. Print them after set_printoptions(threshold=sys.maxsize)."))
    text = re.sub(r"(?<=[\d.])\s+(?=[-+][\d.e+-]+j)", "", require_closed(text))  # within a complex number
    text = re.sub(r"(?<=[\w.\]])\s+(?=[-+\w.\[])", ",", text)
    tensor = listed_tensor(text, dtype, "")
    row_lengths = {count_numbers(row) for row in re.findall(r"\[([^\[\]]*)\]", text)}
    if len(row_lengths) > 1:
        raise UserError(_("Its rows differ in length."))
    return tensor


def _call(text: str) -> Tensor:
    """Such as `tensor([[1.5000, 2.0000]], device='npu:0', dtype=torch.float16)`."""
    found = re.match(r"Tensor\(shape=[^=]*=(\w+), value=([^()]*)\)|\w+\(([^()=]*?)(?:\)|,\s*(\w+=[^\0]*))", text)
    if not found or not (body := found[2] or found[3] or "").strip():
        raise CutShort(_("Its type or its values are missing or cut short."))
    is_torch = text.startswith("t")
    named = re.search(r"dtype=([\w.]+)", re.sub(r"(size|shape)=\([^()]*\)", "", found[4] or "").partition(")")[0])
    dtype = dtype_named(found[1] or (named[1] if named else _unnamed_dtype(body, is_torch)))
    tensor = bare_list(body, dtype)
    blur = 0 if dtype.is_integral else _printed_step(body, 1 if is_torch else _NUMPY_DECIMALS)
    return replace(tensor, shape=tensor.shape if "[" in body or tensor.size != 1 else (), blur=blur)


def _unnamed_dtype(body: str, is_torch: bool) -> str:
    """Each library leaves out the dtype where it is its default."""
    if "j" in body:
        return "complex64" if is_torch else "complex128"
    if re.search(r"[.n]", body):
        return "float32" if is_torch else "float64"
    return "bool" if "e" in body else "int64"


def _printed_step(body: str, least_decimals: int) -> float:
    """The worth of the last printed digit of the largest number. With under `least_decimals`, nothing was rounded."""
    decimals = max(map(len, re.findall(r"\.(\d+)", body)), default=0)
    exponent = max(map(int, re.findall(r"e([-+]\d{1,3})", body)), default=0)
    return 10.0 ** (exponent - decimals) if decimals >= least_decimals else 0


def _tile(text: str) -> Tensor:
    """A header, the shape, and a line for each row. Only the valid part of a tile is kept."""
    header, *lines = text.splitlines()
    dtype = dtype_named(re.split(r"[:,]", header)[1])
    words: list[str] = []
    shapes = [tuple(map(int, sizes.split(","))) for sizes in re.findall(r"Shape: \[([\d, ]+)\]", "".join(lines[:1]))]
    for line in lines:
        if shapes and len(words) >= math.prod(shapes[0]):
            break
        if _TILE_ROW.fullmatch(line):
            words += line.replace("|", " ").split()
        elif not _TILE_OTHER.fullmatch(line):
            break
    if not shapes or len(words) != math.prod(shapes[0]):
        raise CutShort(_("Its type or its values are missing or cut short."))
    if words and words[0].startswith("0x"):
        raw = np.array([int(word, 16) for word in words], f"u{dtype.sizeof()}").view(dtype.storage)
    else:
        raw = raw_elements(words, dtype)
    valid = raw.reshape(shapes[0])[tuple(map(slice, shapes[-1]))]
    return Tensor(dtype, valid.shape, valid.ravel(), blur=_printed_step(" ".join(words), 1))
