"""Vector instructions that fill or copy: Duplicate, CreateVecIndex, Brcb and Copy."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.overlap import check_repeats, require_apart
from ascend_gui.emulator.instructions.vector.addressing import (
    MAX_REPEATS,
    UNARY_PARAMS,
    UnaryRepeatParams,
    both_forms,
    by_repeat,
    count_form,
    dst_form,
    is_count_form,
    long_lanes,
    mask_form,
    read_form,
)
from ascend_gui.emulator.instructions.vector.arithmetic import result_raw
from ascend_gui.emulator.kernel.tensors import scalar_raw
from ascend_gui.emulator.machine.checks import (
    require_family,
    require_in_ub,
    require_limits,
    require_one_dtype,
    require_range,
    require_record,
    require_support,
)
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import U16, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Grid, Listed, offsets
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BLOCKS_PER_REPEAT

_DUPLICATE = Support("H bf16 + bool b8 b64 c64 fp4 fp8" + "| H bf16" * 4 + "| f16")
_INDEX = Support("G + s8 s64 | G | G | G | |")
_BRCB = Support("H bf16 b8 b64 | H bf16 | | H | | u16 u32 F")
_DST_STRIDES = "uint16_t dst_block_stride, uint8_t dst_repeat_stride"


@public
@dataclass
class BrcbRepeatParams:
    dst_blk_stride: U16 = 1
    dst_rep_stride: U16 = 8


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
    form = dst_form(core, dst, *extent, **named)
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
    form, dtype = dst_form(core, dst, *extent, **named), dst.dtype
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


@public
@dataclass
class CopyRepeatParams:
    dst_stride: U16 = 0  # between blocks
    src_stride: U16 = 0
    dst_repeat_size: U16 = 8
    src_repeat_size: U16 = 8


_COPY_LIMITS = dict.fromkeys(("dst_stride", "src_stride"), (0, 65535))
_COPY_LIMITS |= dict.fromkeys(("dst_repeat_size", "src_repeat_size"), (0, 4095))
_COPIED = "<T, bool is_set_mask = true>(Local<T> dst, Local<T> src, {})"


@instruction(
    "Copy",
    Pipe.V,
    _COPIED.format("Mask mask, uint8_t repeat_time, CopyRepeatParams repeat_params"),
    _COPIED.format("uint32_t count"),
    traits=Trait.LANES | Trait.KEEPS_BITS,
    support=Support("H bf16 b8 b64 fp8 | H bf16 | H bf16 | | | H"),
)
def copy(
    dst: Region,
    src: Region,
    mask: Any = None,
    repeat_time: Any = None,
    repeat_params: Any = None,
    is_set_mask: bool = True,
    *,
    count: int | None = None,
) -> None:
    """Copies within UB, under a mask and with strides. In counter mode the mask counts the elements of each repeat."""
    core, dtype, params = current_core(), dst.dtype, repeat_params
    require_in_ub(dst, src)
    require_one_dtype(dst, src)
    require_support(dtype)
    if is_count_form(repeat_time):
        require_family(_("the count form"), "950")
        form = count_form(core, dtype, mask if count is None else count)
        write, read = form.accesses(dst, src)
    else:
        require_record("repeat_params", params, CopyRepeatParams)
        require_limits(params, _COPY_LIMITS)
        require_range("repeat_time", repeat_time, 0, MAX_REPEATS)
        strides = (params.dst_stride, params.dst_repeat_size), (params.src_stride, params.src_repeat_size)
        form = mask_form(core, dtype, mask, repeat_time, strides, is_set_mask, (mask, repeat_time, params))
        write, read = form.accesses(dst, src)
        if form.total is not None:
            require_range("mask", form.total, 0, core.chip.ub_bytes // dtype.sizeof())
            patterns = (long_lanes(dtype, form.total, int(repeat_time), *each) for each in strides)
            write, read = map(Access, (dst, src), patterns)
    core.issue((write,), (read,), *form.arguments)
    is_chained = check_repeats(write, read, form.width, may_chain=form.strides is not None)
    for target, source in zip(by_repeat(write), by_repeat(read), strict=True) if is_chained else [(write, read)]:
        target.copy(source)


@instruction(
    "VectorPadding",
    Pipe.V,
    *both_forms("T", "Local<T> dst, Local<T> src, uint8_t pad_mode, bool pad_side", UNARY_PARAMS),
    support=Support("| | | H | |"),
)
def vector_padding(dst: Region, src: Region, pad_mode: int, pad_side: bool, *extent: Any, **named: Any) -> None:
    """Makes the block that pads each block: its edge repeated, its mirror image, or that without the edge."""
    core, size = current_core(), dst.dtype.per_block
    require_in_ub(dst, src)
    require_one_dtype(dst, src)
    require_support(dst.dtype)
    require_range("pad_mode", pad_mode, 0, 2)
    form = read_form(core, dst.dtype, UnaryRepeatParams, *extent, **named)
    write, beside = form.accesses(dst, src)
    block, lane = divmod(offsets(beside.pattern), size)
    mirrored = size - 1 - lane + (0, 0, -1 if pad_side else 1)[pad_mode]
    picked = mirrored if pad_mode else np.full_like(lane, (size - 1) * bool(pad_side))
    exists = (picked >= 0) & (picked < size)
    read = Access(src, Listed(block * size + picked.clip(0, size - 1)))
    core.issue((write,), (read,), pad_mode, bool(pad_side), *form.arguments)
    write.write(np.where(exists, read.read(), 0), read.defined() | ~exists)
