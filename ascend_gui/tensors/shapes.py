"""Shapes as people type them, and what would make a shape fit a file."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import TypeAlias

from ascend_gui.errors import UserError
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import DTYPES, DType

Shape: TypeAlias = tuple[int, ...]
MAX_RANK = 16
_SEPARATOR = r"\s*[,x×*、\s]\s*"


def parse_shape(text: str, *, open_axis: bool = False) -> Shape:
    """Takes `8,2048`, `8x2048`, `[8, 2048]`, `(8, 2048)` or `{8, 2048}`, in ASCII or full-width characters.

    With `open_axis`, one size may be -1, for `filled` to work out.
    """
    plain = unicodedata.normalize("NFKC", text).lower().strip().removeprefix("torch.size")
    inner = plain.strip("[](){}【】 ").removesuffix(",")
    sizes = re.split(_SEPARATOR, inner) if inner else []
    if sizes.count("-1") > open_axis or not all(re.fullmatch(r"[0-9]{1,18}|-1", size) for size in sizes):
        raise UserError(_("“{text}” is not a shape. Write whole sizes, such as 8,2048.").format(text=text))
    return checked_rank(tuple(map(int, sizes)))


def filled(shape: Shape, count: int, file: object) -> Shape:
    """The shape with -1 replaced by the size that gives `count` elements."""
    if -1 not in shape:
        return shape
    rest = -math.prod(shape)
    if not rest or count % rest:
        message = _("{file} has {count:,} elements, which do not fill the shape {shape}.")
        raise UserError(message.format(file=file, count=count, shape=format_shape(shape)))
    return tuple(count // rest if size == -1 else size for size in shape)


def checked_rank(shape: Shape) -> Shape:
    if len(shape) > MAX_RANK:
        raise UserError(_("This shape has {rank} axes; the limit is {limit}.").format(rank=len(shape), limit=MAX_RANK))
    return shape


def round_up(size: int, multiple: int) -> int:
    return size + -size % multiple


def power_of_two(least: float) -> int:
    """The smallest power of two that is not below `least`."""
    return 1 << max(math.ceil(least) - 1, 0).bit_length()


def format_shape(shape: Sequence[int]) -> str:
    return f"[{', '.join(map(str, shape))}]"


def fitting_dtypes(size: int, shape: Shape) -> list[DType]:
    return [dtype for dtype in DTYPES.values() if dtype.nbytes(math.prod(shape)) == size]


def fitting_shapes(size: int, dtype: DType, shape: Shape) -> list[Shape]:
    """The shapes that fill `size` bytes and differ from `shape` along one axis, or else the flat one."""
    count = size * 8 // dtype.bits
    if not count or dtype.nbytes(count) != size:
        return []
    others = [math.prod(shape[:axis] + shape[axis + 1 :]) for axis in range(len(shape))]
    return [
        (*shape[:axis], count // rest, *shape[axis + 1 :])
        for axis, rest in enumerate(others)
        if rest and count % rest == 0
    ] or [(count,)]


def misfit_message(file: object, size: int, dtype: DType, shape: Shape) -> str:
    """Why `size` bytes are not this tensor, and what they could be."""
    sentences = [
        _("{file} has {size:,} bytes, but {dtype} {shape} needs {needed:,}.").format(
            file=file,
            size=size,
            dtype=dtype,
            shape=format_shape(shape),
            needed=dtype.nbytes(math.prod(shape)),
        )
    ]
    if dtypes := fitting_dtypes(size, shape):
        sentences.append(_("Dtypes that fit: {names}.").format(names=", ".join(map(str, dtypes))))
    if shapes := fitting_shapes(size, dtype, shape):
        sentences.append(_("Shapes that fit: {names}.").format(names=", ".join(map(format_shape, shapes))))
    if not dtypes and not shapes:
        sentences.append(_("It may have been cut short; write it again."))
    return join_sentences(*sentences)
