"""Tensors from NumPy arrays and torch tensors."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array, DType, dtype_named, find_dtype
from ascend_gui.tensors.shapes import Shape, checked_rank, format_shape
from ascend_gui.tensors.tensor import Tensor

# Opens one tensor, with the dtype and the shape if they are given.
Loader: TypeAlias = Callable[[DType | None, Shape | None], Tensor]


class DTypeNeeded(UserError):
    """The file does not say what it holds, and a guess could be wrong without showing it."""


class DTypeDiffers(UserError):
    """The file or array names another dtype than the one that was asked for."""


def from_array(array: ArrayLike, dtype: DType | None = None, shape: Shape | None = None, label: str = "") -> Tensor:
    """Shares the array's memory where it is contiguous."""
    values = np.asarray(array)
    dtype = element_type(label, values.dtype, dtype, values.dtype.name)
    native = values.astype(values.dtype.newbyteorder("="), copy=False)
    return Tensor(dtype, reshaped(label, values.shape, shape), native.ravel().view(dtype.storage), label)


def torch_elements(tensor: Any) -> tuple[Array, DType]:
    """A CPU torch tensor's own memory, with bit codes for the dtypes that NumPy lacks."""
    import torch

    dtype = dtype_named(str(tensor.dtype))
    is_coded = dtype.kind == "float" and dtype.storage.kind == "u"
    plain = tensor.detach().view(torch.int16 if dtype.bits == 16 else torch.uint8) if is_coded else tensor.detach()
    return plain.numpy(), dtype


def element_type(source: object, stored: np.dtype[Any], wanted: DType | None, name: str) -> DType:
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


def reshaped(source: object, stored: Shape, wanted: Shape | None) -> Shape:
    if wanted is not None and math.prod(wanted) != math.prod(stored):
        raise UserError(
            _("{file} has shape {stored}, which cannot be read as {shape}.").format(
                file=source, stored=format_shape(stored), shape=format_shape(wanted)
            )
        )
    return checked_rank(stored if wanted is None else wanted)
