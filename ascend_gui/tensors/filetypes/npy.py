"""NumPy's .npy files."""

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

from ascend_gui.errors import UserError
from ascend_gui.files import stamp
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import element_type, from_array, reshaped
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.filetypes.raw import fitted
from ascend_gui.tensors.shapes import Shape, format_shape
from ascend_gui.tensors.tensor import FileData, Tensor

_MAX_HEADER_BYTES = 1 << 14  # more than NumPy reads
_E5M2 = re.compile(rb"'[<|]f1'")  # as ml_dtypes writes float8_e5m2, which NumPy cannot read back


def is_npy(path: Path) -> bool:
    stamp(path)
    with path.open("rb") as stream:
        return stream.read(len(npy.MAGIC_PREFIX)) == npy.MAGIC_PREFIX


def open_npy(path: Path, dtype: DType | None, shape: Shape | None) -> Tensor:
    """The file must agree with the dtype and shape that are given."""
    data = FileData(path, stamp(path))
    try:
        with path.open("rb") as stream:
            head = stream.read(_MAX_HEADER_BYTES)
        is_e5m2 = _E5M2.search(head.partition(b"}")[0])
        header = io.BytesIO(_E5M2.sub(b"'|V1'", head) if is_e5m2 else head)
        stored_shape, column_major, stored = _npy_header(header)
        data = FileData(path, data.stamp, header.tell())
        element = element_type(path, stored, dtype, "float8_e5m2" if is_e5m2 else stored.name)
        if element.bits >= 8:
            fitted(data, element, stored_shape)  # its message gives the sizes
        _check_npy_shape(data, stored_shape, stored)
        if column_major or not stored.isnative or element.bits < 8:  # NumPy does not pack
            items = np.fromfile(path, stored, math.prod(stored_shape), offset=data.offset)
            array = items.reshape(stored_shape, order="F" if column_major else "C")
            return replace(from_array(array, element, shape, path.name), origin=path)
        return fitted(data, element, reshaped(path, stored_shape, shape))
    except (ValueError, TypeError, SyntaxError, TokenError, RecursionError) as error:  # the header is Python text
        raise UserError(
            _("{file} is a damaged .npy file ({reason}). Save it again.").format(file=path, reason=error)
        ) from error


def _npy_header(stream: BinaryIO) -> tuple[Shape, bool, np.dtype[Any]]:
    major, _minor = npy.read_magic(stream)
    return (npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0)(stream)


def _check_npy_shape(data: FileData, shape: Shape, stored: np.dtype[Any]) -> None:
    """Refuse a damaged header before NumPy allocates the memory that it asks for."""
    is_sound = min(shape, default=0) >= 0 and math.prod(filter(None, shape)) <= sys.maxsize
    if not is_sound or math.prod(shape) * stored.itemsize > data.stamp.size - data.offset:
        raise ValueError(_("it does not hold the shape {shape}").format(shape=format_shape(shape)))
