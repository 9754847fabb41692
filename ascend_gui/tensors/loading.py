"""Tensors from raw .bin files, .npy files and arrays."""

import io
import math
import re
import sys
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import ArrayLike

from ascend_gui.errors import UserError
from ascend_gui.files import stamp
from ascend_gui.i18n import _
from ascend_gui.tensors.containers import refuse_container
from ascend_gui.tensors.dtypes import Array, DType, dtype_named, find_dtype
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.shapes import Shape, checked_rank, format_shape, misfit
from ascend_gui.tensors.tensor import FileData, Tensor

_MAX_HEADER_BYTES = 1 << 14  # more than NumPy reads
_E5M2 = re.compile(rb"'[<|]f1'")  # as ml_dtypes writes float8_e5m2, which NumPy cannot read back


class DTypeNeeded(UserError):
    """The file does not say what it holds, and a guess could be wrong without showing it."""


class DTypeDiffers(UserError):
    """The file or array names another dtype than the one that was asked for."""


def is_npy(path: Path) -> bool:
    stamp(path)
    with path.open("rb") as stream:
        return stream.read(len(npy.MAGIC_PREFIX)) == npy.MAGIC_PREFIX


def open_tensor(path: Path, dtype: DType | None = None, shape: Shape | None = None) -> Tensor:
    """A raw file is flat unless `shape` is given. An .npy file must agree with what is given."""
    data = FileData(path, stamp(path))
    if is_npy(path):
        return _open_npy(data, dtype, shape)
    refuse_container(path)
    if dtype is None:
        raise DTypeNeeded(
            _("{file} is raw data and does not name its dtype. Give one, such as --dtype float16.").format(file=path)
        )
    return _fitted(data, dtype, (data.stamp.size * 8 // dtype.bits,) if shape is None else shape)


def from_array(array: ArrayLike, dtype: DType | None = None, shape: Shape | None = None, label: str = "") -> Tensor:
    """Shares the array's memory where it is contiguous."""
    values = np.asarray(array)
    dtype = _element_type(label, values.dtype, dtype, values.dtype.name)
    native = values.astype(values.dtype.newbyteorder("="), copy=False)
    return Tensor(dtype, _reshaped(label, values.shape, shape), native.ravel().view(dtype.storage), label)


def torch_elements(tensor: Any) -> tuple[Array, DType]:
    """A CPU torch tensor's own memory, with bit codes for the dtypes that NumPy lacks."""
    import torch

    dtype = dtype_named(str(tensor.dtype))
    is_coded = dtype.kind == "float" and dtype.storage.kind == "u"
    plain = tensor.detach().view(torch.int16 if dtype.bits == 16 else torch.uint8) if is_coded else tensor.detach()
    return plain.numpy(), dtype


def open_laid_out(path: Path, dtype: DType | None, shape: Shape | None, layout: Layout | None) -> Tensor:
    """With a layout, the file holds its storage shape."""
    return replace(open_tensor(path, dtype, layout.storage if layout else shape), layout=layout)


def _open_npy(data: FileData, dtype: DType | None, shape: Shape | None) -> Tensor:
    path = data.path
    try:
        with path.open("rb") as stream:
            head = stream.read(_MAX_HEADER_BYTES)
        is_e5m2 = _E5M2.search(head.partition(b"}")[0])
        header = io.BytesIO(_E5M2.sub(b"'|V1'", head) if is_e5m2 else head)
        stored_shape, column_major, stored = _npy_header(header)
        data = FileData(path, data.stamp, header.tell())
        element = _element_type(path, stored, dtype, "float8_e5m2" if is_e5m2 else stored.name)
        if element.bits >= 8:
            _fitted(data, element, stored_shape)  # its message gives the sizes
        _check_npy_shape(data, stored_shape, stored)
        if column_major or not stored.isnative or element.bits < 8:  # NumPy does not pack
            items = np.fromfile(path, stored, math.prod(stored_shape), offset=data.offset)
            array = items.reshape(stored_shape, order="F" if column_major else "C")
            return replace(from_array(array, element, shape, path.name), origin=path)
        return _fitted(data, element, _reshaped(path, stored_shape, shape))
    except (ValueError, TypeError, SyntaxError, TokenError, RecursionError) as error:  # the header is Python text
        raise UserError(
            _("{file} is a damaged .npy file ({reason}). Save it again.").format(file=path, reason=error)
        ) from error


def _npy_header(stream: BinaryIO) -> tuple[Shape, bool, np.dtype[Any]]:
    major, _minor = npy.read_magic(stream)
    return (npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0)(stream)


def _check_npy_shape(data: FileData, shape: Shape, stored: np.dtype[Any]) -> None:
    """Before NumPy allocates what the header asks for."""
    is_sound = min(shape, default=0) >= 0 and math.prod(filter(None, shape)) <= sys.maxsize
    if not is_sound or math.prod(shape) * stored.itemsize > data.stamp.size - data.offset:
        raise ValueError(_("it does not hold the shape {shape}").format(shape=format_shape(shape)))


def _element_type(source: object, stored: np.dtype[Any], wanted: DType | None, name: str) -> DType:
    own = find_dtype(name)
    if wanted is None and own is None:
        raise DTypeNeeded(
            _("{file} holds {stored} items, which are not numbers that we know. Give its dtype.").format(
                file=source, stored=stored
            )
        )
    if own and wanted in (None, own):
        return own
    assert wanted
    # NumPy saves the types that it lacks as opaque bytes, and people save them as integers.
    holds_codes = (own.is_integral if own else stored.kind == "V") and wanted.storage.name != wanted.name
    if holds_codes and stored.itemsize == wanted.sizeof():
        return wanted
    raise DTypeDiffers(
        _("{file} holds {stored}, not {dtype}. Change the dtype or the file.").format(
            file=source, stored=name, dtype=wanted
        )
    )


def _reshaped(source: object, stored: Shape, wanted: Shape | None) -> Shape:
    if wanted is not None and math.prod(wanted) != math.prod(stored):
        raise UserError(
            _("{file} has shape {stored}, which cannot be read as {shape}.").format(
                file=source, stored=format_shape(stored), shape=format_shape(wanted)
            )
        )
    return checked_rank(stored if wanted is None else wanted)


def _fitted(data: FileData, dtype: DType, shape: Shape) -> Tensor:
    size = data.stamp.size - data.offset
    if size != dtype.nbytes(math.prod(shape)):
        raise UserError(misfit(data.path, size, dtype, shape))
    return Tensor(dtype, shape, data, data.path.name)
