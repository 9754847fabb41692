"""What all file types share: named members, and tensors that lie somewhere within a file's bytes."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ascend_gui.errors import UserError
from ascend_gui.files import stamp
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import Loader, element_type, reshaped
from ascend_gui.tensors.dtypes import UINT8, Array, DType
from ascend_gui.tensors.layouts import axis_names, layout_of
from ascend_gui.tensors.logical_order import in_logical_order
from ascend_gui.tensors.shapes import Shape, checked_rank, format_shape
from ascend_gui.tensors.tensor import FileData, Reader, Tensor

_MOST_ITEMS, _MOST_LEVELS = 2_000_000, 64  # of nested containers
_NUMBER = re.compile(r"(\d{1,30})")


def file_bytes(path: Path) -> Tensor:
    data = FileData(path, stamp(path))
    return Tensor(UINT8, (data.stamp.size,), data, path.name)


def tensor_within(block: Tensor, offset: int, dtype: DType, shape: Shape) -> Tensor:
    """The tensor that starts `offset` bytes into a block of bytes. Nothing is read yet."""
    size = dtype.nbytes(math.prod(checked_rank(shape)))
    if min(offset, *shape, 0) < 0 or offset + size > block.size:
        raise ValueError(_("it does not hold the shape {shape}").format(shape=format_shape(shape)))
    if isinstance(block.data, FileData):
        return Tensor(dtype, shape, replace(block.data, offset=block.data.offset + offset), block.label)
    if isinstance(block.data, np.ndarray):
        elements = dtype.unpack(block.data[offset : offset + size])[: math.prod(shape)]
        return Tensor(
            dtype, shape, elements if elements.flags.aligned else elements.copy(), block.label, origin=block.path
        )

    @contextmanager
    def reader() -> Iterator[Reader]:
        def read(start: int, stop: int) -> Array:
            return dtype.unpack(read_bytes(offset + dtype.nbytes(start), offset + dtype.nbytes(stop)))

        with block.reader() as read_bytes:
            yield read

    return Tensor(dtype, shape, reader, block.label, origin=block.path)


def in_format(tensor: Tensor, format: str, shape: Shape) -> Tensor:
    """Flat data with the format and the logical or stored shape that its file states."""
    layout, names = layout_of(format, shape, tensor.dtype), axis_names(format)
    stored = reshaped(tensor.label, tensor.shape, layout.storage if layout else shape)
    return replace(tensor, shape=stored, layout=layout, axis_names=names if layout or len(names) == len(shape) else "")


@contextmanager
def reporting_damage(file: object) -> Iterator[None]:
    """A parser meets a damaged file with any of these errors."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, EOFError, RecursionError) as error:
        message = _("{file} is damaged or cut short ({reason}). Save or copy it again.")
        raise UserError(message.format(file=file, reason=error)) from error


def loader_of(open_stored: Callable[[], Tensor], label: str) -> Loader:
    """The loader of a tensor that states its own dtype and shape. What the user gives must agree with them."""
    return partial(_load, open_stored, label)


def _load(open_stored: Callable[[], Tensor], label: str, dtype: DType | None, shape: Shape | None) -> Tensor:
    with reporting_damage(label):
        tensor = open_stored()
    if dtype and dtype is not tensor.dtype:
        tensor = _as_codes(tensor, element_type(label, tensor.dtype.storage, dtype, tensor.dtype.name))
    if shape is not None and shape not in (tensor.shape, tensor.arrangement.shape):
        plain = in_logical_order(tensor)
        tensor = replace(plain, shape=reshaped(label, plain.shape, shape), axis_names="")
    return tensor if tensor.label == label else replace(tensor, label=label)


def _as_codes(tensor: Tensor, dtype: DType) -> Tensor:
    """Integers that hold the bit codes of another dtype, one to each element."""

    @contextmanager
    def reader() -> Iterator[Reader]:
        with tensor.reader() as read:
            yield lambda start, stop: read(start, stop).view(dtype.storage)

    return replace(tensor, dtype=dtype, data=reader, origin=tensor.path)


def member_label(file: str, name: str) -> str:
    return f"{file}: {name}" if name else file


def leaves(root: object, is_leaf: Callable[[object], bool], label: object) -> dict[str, Any]:
    """The leaves of nested dicts, lists and tuples, under names such as `layers.0.weight`."""
    found: dict[str, Any] = {}
    waiting: list[tuple[tuple[str, ...], object]] = [((), root)]
    seen = 0
    while waiting:
        keys, item = waiting.pop()
        if is_leaf(item):
            if (name := ".".join(keys)) in found:
                raise UserError(_("{file} holds two tensors named {name}. Rename one.").format(file=label, name=name))
            found[name] = item
        elif isinstance(item, Mapping | list | tuple):
            seen += len(item)
            if seen > _MOST_ITEMS or len(keys) > _MOST_LEVELS:
                message = _("{file} has over {items:,} items or {levels} levels, or holds itself. Save less in it.")
                raise UserError(message.format(file=label, items=_MOST_ITEMS, levels=_MOST_LEVELS))
            children = item.items() if isinstance(item, Mapping) else enumerate(item)
            waiting += reversed([((*keys, str(key)), child) for key, child in children])
    return found


def name_order(name: str) -> list[str | int]:
    """A sort key under which layer2 comes before layer10, and ATB's folder `before` comes first."""
    parts = _NUMBER.split(f"/{name}".replace("/before/", "//before/"))
    return [int(part) if number % 2 else part.replace("//", "\0") for number, part in enumerate(parts)]


def in_saved_order(names: Iterable[str]) -> list[str]:
    """Hooks fill a dict in the order of execution. Names that are sorted as text, or only count, say more."""
    names = list(names)
    only_count = len({_NUMBER.sub("", name) for name in names}) == 1
    return sorted(names, key=name_order) if only_count or names == sorted(names) else names
