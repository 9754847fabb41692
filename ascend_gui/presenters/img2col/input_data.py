"""The preview's data: just the elements that are asked for, from a file or made up."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ascend_gui.config.workspace import Workspace
from ascend_gui.emulator.instructions.cube.img2col import Indices
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _
from ascend_gui.operators.cube.staging import logical_layout
from ascend_gui.operators.declaration import Case, Operand
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.gather import read_chunks
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.shapes import Shape
from ascend_gui.tensors.tensor import Tensor

_PAGE = 1 << 11  # elements


class InputData(NamedTuple):
    shape: Shape  # logical
    fetch: Callable[[tuple[Array, ...]], Array]
    is_counting: bool = False
    remark: str = ""  # why its file could not be used

    def at(self, *position: Indices) -> Array:
        """Values as float64, for coordinates that broadcast. Outside the shape lies filler, which is zero."""
        inside, clipped = np.True_, []
        for along, size in zip(position, self.shape, strict=True):
            clipped.append(np.minimum(np.maximum(along, 0), size - 1))
            inside = inside & (clipped[-1] == along)
        return np.where(inside, self.fetch(tuple(clipped)).astype(np.float64), 0)


def open_source(workspace: Workspace, case: Case, operand: Operand) -> InputData:
    """An input with no usable file counts 1, 2, 3 and so on."""
    spec, layout = next(spec for spec in workspace.config.inputs if spec.path == operand.path), logical_layout(operand)
    try:
        return InputData(layout.shape, partial(_read, workspace.open(spec), layout))
    except EXPECTED as error:
        remark = _("{name} shows counting data. {reason}").format(name=operand.name, reason=explain(error))
        remark = workspace.without_scratch(remark)
        count = partial(_count, Layout.plain(layout.shape), counting_period(case, operand))
        return InputData(layout.shape, count, True, remark if spec.data_file else "")


def counting_period(case: Case, operand: Operand) -> int:
    """Where counting starts again: after each plane of weights, or where the dtype would skip a number."""
    shape, dtype = logical_layout(operand).shape, operand.dtype
    last_exact = int(dtype.largest if dtype.is_integral else 2 ** (dtype.mantissa_bits + 1))
    return min(math.prod(shape[2:] if operand in case.inputs[1:2] else shape), last_exact)


def _count(layout: Layout, period: int, position: tuple[Array, ...]) -> Array:
    return np.asarray(layout.offset(position) % period + 1)


def _read(tensor: Tensor, layout: Layout, position: tuple[Array, ...]) -> Array:
    """Reads only the pages that hold these elements, neighbours together."""
    offsets = np.asarray(layout.offset(position))
    page, within = offsets // _PAGE, offsets & (_PAGE - 1)
    first = int(page.min())
    page = page - first
    is_needed = np.zeros(int(page.max()) + 1, bool)
    is_needed[page] = True
    slots = np.cumsum(is_needed) - 1  # by page, its place among those that are read
    raw = read_chunks(tensor, first + np.flatnonzero(is_needed), _PAGE).take(slots[page] * _PAGE + within)
    return tensor.dtype.decode(np.ravel(raw)).reshape(np.shape(raw))
