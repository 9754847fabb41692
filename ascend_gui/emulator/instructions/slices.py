"""The form of DataCopy that copies a slice of a tensor with several axes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ascend_gui.emulator.machine.checks import (
    checked_route,
    require_limits,
    require_range,
    require_record,
    require_support,
)
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import U32, instruction, public
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Grid
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DType


@public
@dataclass
class SliceInfo:
    """One axis, in elements. The innermost comes first."""

    start_index: U32 = 0
    end_index: U32 = 31  # the last one
    stride: U32 = 0  # the gap between pieces
    burst_len: U32 = 32  # blocks in a piece of the innermost axis
    shape_value: U32 = 0  # the axis's whole length


@instruction(
    "SliceCopy",
    None,
    "<T>(Tensor<T> dst, Tensor<T> src, SliceInfo[dim_value] slice_list1, SliceInfo[dim_value] slice_list2, "
    "uint32_t dim_value = 1)",
    traits=Trait.MOVES | Trait.KEEPS_BITS,
    support=Support("* | * | * | * | |"),
    called_as="DataCopy",
)
def copy_slices(
    dst: Region, src: Region, slice_list1: Sequence[SliceInfo], slice_list2: Sequence[SliceInfo], dim_value: int = 1
) -> None:
    """Copies a slice between GM and UB. The first list describes dst, and the second src."""
    checked_route(dst, src, {("GM", "UB"), ("UB", "GM")})
    require_support()
    require_range("dim_value", dim_value, 1, min(len(slice_list1), len(slice_list2), 8))
    lists = list(slice_list1[:dim_value]), list(slice_list2[:dim_value])
    to, whence = (_grid(axes, src.dtype) for axes in lists)
    if math.prod(to.shape) != math.prod(whence.shape):
        problem = _("the slice of dst has {first:,} elements, but that of src has {second:,}.")
        raise fault(problem.format(first=math.prod(to.shape), second=math.prod(whence.shape)))
    target, source = Access(dst, to), Access(src, whence)
    current_core().issue((target,), (source,), *lists, dim_value)
    defined = source.defined()
    target.write(source.read().reshape(to.shape), defined is True or np.reshape(defined, to.shape))


def _grid(axes: Sequence[SliceInfo], dtype: DType) -> Grid:
    for axis in axes:
        require_record("slice_list", axis, SliceInfo)
        require_limits(axis, {"end_index": (axis.start_index, 2**32 - 1), "stride": (0, 2**32 - 1)})
        require_limits(axis, {"burst_len": (1, 65535), "shape_value": (int(axis is not axes[-1]), 2**32 - 1)})
    piece = axes[0].burst_len * dtype.per_block
    loops, start, pitch = [(piece, 1)], 0, 1
    for axis in axes:
        step = piece + axis.stride
        loops.insert(0, ((axis.end_index - axis.start_index + 1 + axis.stride) // step, step * pitch))
        start, pitch, piece = start + axis.start_index * pitch, pitch * axis.shape_value, 1
    shape, steps = zip(*loops, strict=True)
    return Grid(shape, steps, start)
