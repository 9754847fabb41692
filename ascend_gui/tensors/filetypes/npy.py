"""NumPy's .npy files."""

import io
import math
import re
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

from ascend_gui.errors import UserError
from ascend_gui.files import stamp
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import Loader, element_type, from_array, reshaped
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.filetypes.members import file_bytes, tensor_within
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.logical_order import in_logical_order
from ascend_gui.tensors.shapes import Shape, format_shape, misfit_message
from ascend_gui.tensors.tensor import Tensor

MAX_HEADER_BYTES = 1 << 14  # more than NumPy reads
_E5M2 = re.compile(rb"'[<|]f1'")  # as ml_dtypes writes float8_e5m2, which NumPy cannot read back


def is_npy(path: Path) -> bool:
    stamp(path)
    with path.open("rb") as stream:
        return stream.read(len(npy.MAGIC_PREFIX)) == npy.MAGIC_PREFIX


def members(path: Path) -> dict[str, Loader]:
    return {"": partial(open_npy, path)}


def open_npy(path: Path, dtype: DType | None, shape: Shape | None) -> Tensor:
    return replace(tensor_in(file_bytes(path), path, dtype, shape), label=path.name)


def tensor_in(block: Tensor, name: object, dtype: DType | None, shape: Shape | None) -> Tensor:
    """The tensor in the bytes of an .npy file. It must agree with the dtype and shape that are given."""
    try:
        head = block.raw(0, min(block.size, MAX_HEADER_BYTES)).tobytes()
        is_e5m2 = _E5M2.search(head.partition(b"}")[0])
        header = io.BytesIO(_E5M2.sub(b"'|V1'", head) if is_e5m2 else head)
        stored_shape, column_major, stored = _npy_header(header)
        start, size = header.tell(), block.size - header.tell()
        element = element_type(name, stored, dtype, "float8_e5m2" if is_e5m2 else stored.name)
        if element.bits >= 8 and size != element.nbytes(math.prod(stored_shape)):
            raise UserError(misfit_message(name, size, element, stored_shape))
        _check_npy_shape(size, stored_shape, stored)
        if not stored.isnative or element.bits < 8:  # NumPy does not pack
            items = block.raw(start, start + math.prod(stored_shape) * stored.itemsize).view(stored)
            array = items.reshape(stored_shape, order="F" if column_major else "C")
            return replace(from_array(array, element, shape, str(name)), origin=block.path)
        tensor = tensor_within(block, start, element, stored_shape)
        if column_major and tensor.size:
            layout = Layout.transposed(stored_shape, range(len(stored_shape))[::-1])
            tensor = in_logical_order(replace(tensor, shape=layout.storage, layout=layout))
        return replace(tensor, shape=reshaped(name, stored_shape, shape), label=str(name))
    except (ValueError, TypeError, SyntaxError, TokenError, RecursionError) as error:  # the header is Python text
        raise UserError(
            _("{file} is a damaged .npy file ({reason}). Save it again.").format(file=name, reason=error)
        ) from error


def _npy_header(stream: BinaryIO) -> tuple[Shape, bool, np.dtype[Any]]:
    major, _minor = npy.read_magic(stream)
    return (npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0)(stream)


def _check_npy_shape(size: int, shape: Shape, stored: np.dtype[Any]) -> None:
    """Refuse a damaged header before NumPy allocates the memory that it asks for."""
    is_sound = min(shape, default=0) >= 0 and math.prod(filter(None, shape)) <= sys.maxsize
    if not is_sound or math.prod(shape) * stored.itemsize > size:
        raise ValueError(_("it does not hold the shape {shape}").format(shape=format_shape(shape)))
