"""Vector instructions that fill or rearrange: Duplicate, CreateVecIndex, Brcb, Gather and Transpose."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.overlap import require_apart
from ascend_gui.emulator.instructions.vector.addressing import (
    MAX_REPEATS,
    Form,
    both_forms,
    count_form,
    ending_fault,
    is_count_form,
    mask_form,
)
from ascend_gui.emulator.instructions.vector.arithmetic import result_raw
from ascend_gui.emulator.kernel.tensors import scalar_raw
from ascend_gui.emulator.machine.checks import (
    require_in_ub,
    require_one_dtype,
    require_range,
    require_record,
    require_support,
)
from ascend_gui.emulator.machine.core import Core, current_core, fault, out_of_bounds
from ascend_gui.emulator.machine.declaring import U16, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Grid, Listed, Span, offsets
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BLOCKS_PER_REPEAT, UINT32, Array

_DUPLICATE = Support("H bf16 + bool b8 b64 c64 fp4 fp8" + "| H bf16" * 4 + "| f16")
_INDEX = Support("G + s8 s64 | G | G | G | |")
_BRCB = Support("H bf16 b8 b64 | H bf16 | | H | | u16 u32 F")
_GATHER = Support("H bf16 b64 + b8 | H bf16 | H b8 | H | |")
_DST_STRIDES = "uint16_t dst_block_stride, uint8_t dst_repeat_stride"
_SQUARE = Support("|".join(["s16 u16 f16"] * 6))
_PERMUTE = Support("H bf16 b8 fp8 | H b8 | | H b8 | | H b8")


@public
@dataclass
class BrcbRepeatParams:
    dst_blk_stride: U16 = 1
    dst_rep_stride: U16 = 8


@public
class TransposeType(IntEnum):
    TRANSPOSE_ND2ND_B16 = 0
    TRANSPOSE_NCHW2NHWC = 1
    TRANSPOSE_NHWC2NCHW = 2


@public
@dataclass
class TransposeParamsExt:
    n_size: U16 = 0
    c_size: U16 = 0
    h_size: U16 = 0
    w_size: U16 = 0
    transpose_type: TransposeType = TransposeType.TRANSPOSE_ND2ND_B16


def _dst_form(
    core: Core,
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
    require_in_ub(dst)
    if spare or unknown:
        raise ending_fault("mask, repeat_times, dst_block_stride, dst_repeat_stride")
    if is_count_form(repeat_times):
        return count_form(core, dst.dtype, mask if count is None else count)
    require_range("dst_block_stride", dst_block_stride, 1, 65535)
    require_range("dst_repeat_stride", dst_repeat_stride, 0, 255)
    strides = int(dst_block_stride), int(dst_repeat_stride)
    return mask_form(core, dst.dtype, mask, repeat_times, [strides], is_set_mask, (mask, repeat_times, *strides))


@instruction(
    "Duplicate",
    Pipe.V,
    *both_forms("T", "Local<T> dst, T scalar", _DST_STRIDES),
    traits=Trait.LANES,
    support=_DUPLICATE,
)
def duplicate(dst: Region, scalar: Any, *extent: Any, **named: Any) -> None:
    """Writes one scalar to every element."""
    core = current_core()
    form = _dst_form(core, dst, *extent, **named)
    require_support(dst.dtype, masked=form.strides is not None)
    (write,), raw = form.accesses(dst), scalar_raw(scalar, dst.dtype)
    core.issue((write,), (), scalar, *form.arguments)
    write.write(raw)


@instruction(
    "CreateVecIndex",
    Pipe.V,
    *both_forms("T", "Local<T> dst, T first_value", _DST_STRIDES),
    traits=Trait.LANES,
    support=_INDEX,
)
def create_vec_index(dst: Region, first_value: Any, *extent: Any, **named: Any) -> None:
    """Counts up from `first_value`."""
    core = current_core()
    form, dtype = _dst_form(core, dst, *extent, **named), dst.dtype
    require_support(dtype, masked=form.strides is not None)
    (write,), first = form.accesses(dst), scalar_raw(first_value, dtype)
    core.issue((write,), (), first_value, *form.arguments)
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


@instruction(
    "Brcb",
    Pipe.V,
    "<T>(Local<T> dst, Local<T> src0, uint8_t repeat_times, BrcbRepeatParams repeat_params)",
    traits=Trait.REPEATS,
    support=_BRCB,
)
def brcb(dst: Region, src0: Region, repeat_times: int, repeat_params: BrcbRepeatParams | None = None) -> None:
    """Fills a block with each element, eight to a repeat."""
    core, params = current_core(), BrcbRepeatParams() if repeat_params is None else repeat_params
    require_record("repeat_params", params, BrcbRepeatParams)
    require_in_ub(dst, src0)
    require_one_dtype(dst, src0)
    require_support(dst.dtype)
    require_range("repeat_times", repeat_times, 0, MAX_REPEATS)
    require_range("dst_blk_stride", params.dst_blk_stride, 1, 65535)
    require_range("dst_rep_stride", params.dst_rep_stride, 0, 65535)
    size = dst.dtype.per_block
    shape = int(repeat_times), BLOCKS_PER_REPEAT, size
    write = Access(dst, Grid(shape, (int(params.dst_rep_stride) * size, int(params.dst_blk_stride) * size, 1)))
    read = Access(src0, Grid(shape, (BLOCKS_PER_REPEAT, 1, 0)))
    core.issue((write,), (read,), repeat_times, params)
    require_apart(write, read)
    write.copy(read)


_GATHERED = "<T>(Local<T> dst, Local<T> src, Local<uint32_t> src_offset, uint32_t src_base, {})"


@instruction(
    "Gather",
    Pipe.V,
    _GATHERED.format("uint32_t count"),
    _GATHERED.format("Mask mask, uint8_t repeat_times, uint16_t dst_rep_stride"),
    traits=Trait.LANES,
    support=_GATHER,
)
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
    """Picks elements by their offsets in bytes."""
    core = current_core()
    require_in_ub(dst, src, src_offset)
    require_one_dtype(dst, src)
    form = _dst_form(core, dst, mask, repeat_times, 1, dst_rep_stride, count=count)
    require_support(dst.dtype, masked=form.strides is not None)
    require_range("src_base", src_base, 0, 2**32 - 1)
    if src_offset.dtype is not UINT32:
        raise fault(_("src_offset must be uint32, not {dtype}.").format(dtype=src_offset.dtype))
    (write,), table = form.accesses(dst), form.in_order(src_offset)
    if table.pattern.extent() > src_offset.size:
        raise out_of_bounds(src_offset, table.pattern.extent())
    read = Access(src, Listed(_elements(core, table.read(), int(src_base), src.dtype.sizeof())))
    arguments = form.arguments if form.strides is None else (mask, repeat_times, dst_rep_stride)
    core.issue((write,), (read, table), src_base, *arguments)
    require_apart(write, read)
    write.write(read.read(), read.defined() & table.defined())


def _elements(core: Core, byte_offsets: Array, base: int, size: int) -> Array:
    furthest = int(byte_offsets.max(initial=0))
    if core.chip.family in ("950", "310B") and size < 4:
        require_range("src_offset", furthest, 0, size * 2**16 - 1)
    require_range("src_base + src_offset", base + furthest, 0, core.chip.ub_bytes - 1)
    starts = byte_offsets + np.uint32(base)
    if (ragged := starts & np.uint32(size - 1)).any():
        problem = _("offsets count bytes, and {offset} is not a multiple of the element's {size}.")
        raise fault(problem.format(offset=starts[ragged.argmax()], size=size))
    return np.asarray(starts // np.uint32(size))


@instruction(
    "Transpose",
    Pipe.V,
    "<T>(Local<T> dst, Local<T> src)",
    "<T>(Local<T> dst, Local<T> src, Local<uint8_t> shared_tmp_buffer, TransposeParamsExt params)",
    support=_SQUARE,
)
def transpose(
    dst: Region, src: Region, shared_tmp_buffer: Region | None = None, params: TransposeParamsExt | None = None
) -> None:
    """Transposes one 16 x 16 matrix; or, with `params`, turns NCHW into NHWC or back."""
    core = current_core()
    require_in_ub(dst, src)
    require_one_dtype(dst, src)
    if shared_tmp_buffer is not None:
        require_in_ub(shared_tmp_buffer)
    if params is not None:
        require_record("params", params, TransposeParamsExt)
        require_range("transpose_type", params.transpose_type, 0, len(TransposeType) - 1)
    if params and params.transpose_type:
        require_support(dst.dtype, support=_PERMUTE)
        channels, pixels = int(params.c_size), int(params.h_size * params.w_size)
        require_range("n_size", params.n_size, 0, 65535)
        require_range("c_size", channels, 0, 4095)
        require_range("h_size * w_size", pixels, 0, 4095)
        if pixels % dst.dtype.per_block:
            problem = _("a plane of {size} bytes is not a multiple of 32.")
            raise fault(problem.format(size=dst.dtype.nbytes(pixels)))
        from_nchw = params.transpose_type == TransposeType.TRANSPOSE_NCHW2NHWC
        images, (rows, columns) = int(params.n_size), (channels, pixels) if from_nchw else (pixels, channels)
    else:
        require_support(dst.dtype)
        images, rows, columns = 1, 16, 16
    shape = images, columns, rows
    write = Access(dst, Span(images * rows * columns))
    read = Access(src, Grid(shape, (rows * columns, 1, columns)))
    core.issue((write,), (read,), *([params] if params else []))
    if dst.address != src.address or (params and params.transpose_type):
        require_apart(write, read)
    defined = read.defined()
    write.write(read.read().ravel(), defined if isinstance(defined, bool) else defined.ravel())
