"""Vector instructions that fill or rearrange: Duplicate, CreateVecIndex, Brcb, Gather and Transpose."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from ascend_gui.emulator.arithmetic import result_raw
from ascend_gui.emulator.core import Core, current_core
from ascend_gui.emulator.memory import Access, Region
from ascend_gui.emulator.operands import require_apart, require_in_ub, require_one_dtype
from ascend_gui.emulator.patterns import Grid, Listed, Span, offsets
from ascend_gui.emulator.support import support
from ascend_gui.emulator.tensors import scalar_raw
from ascend_gui.emulator.vector import MAX_REPEATS, Form, count_form, ending_fault, is_count_form, mask_form
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BLOCKS_PER_REPEAT, UINT32, Array

_DUPLICATE = support("H bf16 + bool b8 b64 c64 fp4 fp8" + "| H bf16" * 4 + "| f16")
_INDEX = support("G + s8 s64 | G | G | G | |")
_BRCB = support("H bf16 b8 b64 | H bf16 | | H | | u16 u32 F")
_GATHER = support("H bf16 b64 + b8 | H bf16 | H b8 | H | |")
_SQUARE = support("|".join(["s16 u16 f16"] * 6))
_PERMUTE = support("H bf16 b8 fp8 | H b8 | | H b8 | | H b8")


@dataclass
class BrcbRepeatParams:
    dst_blk_stride: int = 1
    dst_rep_stride: int = 8


class TransposeType(IntEnum):
    TRANSPOSE_ND2ND_B16 = 0
    TRANSPOSE_NCHW2NHWC = 1
    TRANSPOSE_NHWC2NCHW = 2


@dataclass
class TransposeParamsExt:
    n_size: int = 0
    c_size: int = 0
    h_size: int = 0
    w_size: int = 0
    transpose_type: TransposeType = TransposeType.TRANSPOSE_ND2ND_B16


def _dst_form(
    core: Core,
    name: str,
    dst: Region,
    /,
    mask: Any = None,
    repeat_times: Any = None,
    dst_block_stride: int = 1,
    dst_repeat_stride: int = 8,
    is_set_mask: bool = True,
    *spare: object,
    count: int | None = None,
    **unknown: object,
) -> Form:
    require_in_ub(core, name, dst)
    if spare or unknown:
        raise ending_fault(core, name, "mask, repeat_times, dst_block_stride, dst_repeat_stride")
    if is_count_form(repeat_times):
        return count_form(core, name, dst.dtype, mask if count is None else count)
    core.require_range(name, "dst_block_stride", dst_block_stride, 1, 65535)
    core.require_range(name, "dst_repeat_stride", dst_repeat_stride, 0, 255)
    strides = int(dst_block_stride), int(dst_repeat_stride)
    return mask_form(core, name, dst.dtype, mask, repeat_times, [strides], is_set_mask, (mask, repeat_times, *strides))


def duplicate(dst: Region, scalar: Any, *extent: Any, **named: Any) -> None:
    """Ends in `count`, or in `mask, repeat_times, dst_block_stride, dst_repeat_stride`."""
    core = current_core()
    form = _dst_form(core, "Duplicate", dst, *extent, **named)
    _DUPLICATE.require(core, "Duplicate", dst.dtype, masked=form.strides is not None)
    (write,), raw = form.accesses(dst), scalar_raw(core, "Duplicate", scalar, dst.dtype)
    core.issue("Duplicate", (write,), (), scalar, *form.arguments)
    write.write(raw)


def create_vec_index(dst: Region, first_value: Any, *extent: Any, **named: Any) -> None:
    """Counts up from `first_value`. Its arguments end as Duplicate's do."""
    name, core = "CreateVecIndex", current_core()
    form, dtype = _dst_form(core, name, dst, *extent, **named), dst.dtype
    _INDEX.require(core, name, dtype, masked=form.strides is not None)
    (write,), first = form.accesses(dst), scalar_raw(core, name, first_value, dtype)
    core.issue(name, (write,), (), first_value, *form.arguments)
    slots = offsets(form.in_order(dst).pattern)
    values = first + slots.astype(dtype.storage if dtype.is_integral else np.float64)
    if core.chip.family == "A2" and not dtype.is_integral and slots.size:
        # It adds a block's length to the block before, and then a repeat's, rounding each time.
        values = dtype.encode(first + np.arange(dtype.per_block, dtype=np.float64))
        for steps in (BLOCKS_PER_REPEAT, form.repeats):
            rows = np.full((steps, values.size), values.size, dtype.storage)
            rows[0] = values
            values = np.add.accumulate(rows).ravel()
        values = values[slots]
    write.write(result_raw(core, values, dtype))


def brcb(dst: Region, src0: Region, repeat_times: int, repeat_params: BrcbRepeatParams | None = None) -> None:
    """Fills a block with each element, eight to a repeat."""
    core, params = current_core(), BrcbRepeatParams() if repeat_params is None else repeat_params
    core.require_record("Brcb", "repeat_params", params, BrcbRepeatParams)
    require_in_ub(core, "Brcb", dst, src0)
    require_one_dtype(core, "Brcb", dst, src0)
    _BRCB.require(core, "Brcb", dst.dtype)
    core.require_range("Brcb", "repeat_times", repeat_times, 0, MAX_REPEATS)
    core.require_range("Brcb", "dst_blk_stride", params.dst_blk_stride, 1, 65535)
    core.require_range("Brcb", "dst_rep_stride", params.dst_rep_stride, 0, 65535)
    size = dst.dtype.per_block
    shape = int(repeat_times), BLOCKS_PER_REPEAT, size
    write = Access(dst, Grid(shape, (int(params.dst_rep_stride) * size, int(params.dst_blk_stride) * size, 1)))
    read = Access(src0, Grid(shape, (BLOCKS_PER_REPEAT, 1, 0)))
    core.issue("Brcb", (write,), (read,), repeat_times, params)
    require_apart(core, "Brcb", write, read)
    write.write(read.read(), read.defined())


def gather(
    dst: Region,
    src: Region,
    src_offset: Region,
    src_base: int,
    mask: Any = None,
    repeat_times: Any = None,
    dst_rep_stride: int = 8,
    *,
    count: int | None = None,
) -> None:
    """Offsets and their base count bytes. Ends in `count`, or in `mask, repeat_times, dst_rep_stride`."""
    core = current_core()
    require_in_ub(core, "Gather", dst, src, src_offset)
    require_one_dtype(core, "Gather", dst, src)
    form = _dst_form(core, "Gather", dst, mask, repeat_times, 1, dst_rep_stride, count=count)
    _GATHER.require(core, "Gather", dst.dtype, masked=form.strides is not None)
    core.require_range("Gather", "src_base", src_base, 0, 2**32 - 1)
    if src_offset.dtype is not UINT32:
        raise core.fault("Gather", _("src_offset must be uint32, not {dtype}.").format(dtype=src_offset.dtype))
    (write,), table = form.accesses(dst), form.in_order(src_offset)
    core.require_within("Gather", table)
    read = Access(src, Listed(_elements(core, table.read(), int(src_base), src.dtype.sizeof())))
    arguments = form.arguments if form.strides is None else (mask, repeat_times, dst_rep_stride)
    core.issue("Gather", (write,), (read, table), src_base, *arguments)
    require_apart(core, "Gather", write, read)
    write.write(read.read(), read.defined() & table.defined())


def _elements(core: Core, byte_offsets: Array, base: int, size: int) -> Array:
    furthest = int(byte_offsets.max(initial=0))
    if core.chip.family in ("950", "310B") and size < 4:
        core.require_range("Gather", "src_offset", furthest, 0, size * 2**16 - 1)
    core.require_range("Gather", "src_base + src_offset", base + furthest, 0, core.chip.ub_bytes - 1)
    starts = byte_offsets + np.uint32(base)
    if (ragged := starts & np.uint32(size - 1)).any():
        problem = _("offsets count bytes, and {offset} is not a multiple of the element's {size}.")
        raise core.fault("Gather", problem.format(offset=starts[ragged.argmax()], size=size))
    return np.asarray(starts // np.uint32(size))


def transpose(
    dst: Region, src: Region, shared_tmp_buffer: Region | None = None, params: TransposeParamsExt | None = None
) -> None:
    """One 16 x 16 matrix; or, with `params`, NCHW to NHWC or back."""
    core = current_core()
    require_in_ub(core, "Transpose", dst, src)
    require_one_dtype(core, "Transpose", dst, src)
    if shared_tmp_buffer is not None:
        require_in_ub(core, "Transpose", shared_tmp_buffer)
    if params is not None:
        core.require_record("Transpose", "params", params, TransposeParamsExt)
        core.require_range("Transpose", "transpose_type", params.transpose_type, 0, len(TransposeType) - 1)
    if params and params.transpose_type:
        _PERMUTE.require(core, "Transpose", dst.dtype)
        channels, pixels = int(params.c_size), int(params.h_size * params.w_size)
        core.require_range("Transpose", "n_size", params.n_size, 0, 65535)
        core.require_range("Transpose", "c_size", channels, 0, 4095)
        core.require_range("Transpose", "h_size * w_size", pixels, 0, 4095)
        if pixels % dst.dtype.per_block:
            problem = _("a plane of {size} bytes is not a multiple of 32.")
            raise core.fault("Transpose", problem.format(size=dst.dtype.nbytes(pixels)))
        from_nchw = params.transpose_type == TransposeType.TRANSPOSE_NCHW2NHWC
        images, (rows, columns) = int(params.n_size), (channels, pixels) if from_nchw else (pixels, channels)
    else:
        _SQUARE.require(core, "Transpose", dst.dtype)
        images, rows, columns = 1, 16, 16
    shape = images, columns, rows
    write = Access(dst, Span(images * rows * columns))
    read = Access(src, Grid(shape, (rows * columns, 1, columns)))
    core.issue("Transpose", (write,), (read,), *([params] if params else []))
    if dst.address != src.address or (params and params.transpose_type):
        require_apart(core, "Transpose", write, read)
    defined = read.defined()
    write.write(read.read().ravel(), defined if isinstance(defined, bool) else defined.ravel())
