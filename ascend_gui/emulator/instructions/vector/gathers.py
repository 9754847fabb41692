"""Instructions whose addresses come from data: Gather, Gatherb, Scatter and GatherMask."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.overlap import note_reading_first, require_read_first, shares_bytes, work_space
from ascend_gui.emulator.instructions.vector.addressing import MAX_REPEATS, Mask, dst_form, long_lanes, mask_form
from ascend_gui.emulator.instructions.vector.arithmetic import result_raw
from ascend_gui.emulator.instructions.vector.settings import left_by
from ascend_gui.emulator.machine.checks import (
    require_in_ub,
    require_limits,
    require_one_dtype,
    require_range,
    require_record,
    require_support,
)
from ascend_gui.emulator.machine.core import Core, current_core, fault, out_of_bounds
from ascend_gui.emulator.machine.declaring import U8, U16, instruction, public
from ascend_gui.emulator.machine.hazards.findings import HazardKind
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Grid, Lanes, Listed, Span
from ascend_gui.emulator.machine.support import Support
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BIT, BLOCK_BYTES, BLOCKS_PER_REPEAT, UINT32, Array, DType

# Which of each 2 or 4 elements the built-in patterns of GatherMask keep
_PATTERNS = {1: (0, 2), 2: (1, 2), 3: (0, 4), 4: (1, 4), 5: (2, 4), 6: (3, 4), 7: (0, 1)}


@public
@dataclass
class GatherRepeatParams:
    dst_blk_stride: U8 = 1
    dst_rep_stride: U16 = 8


@public
@dataclass
class GatherMaskParams:
    src0_block_stride: U8 = 1
    repeat_times: U16 = 0
    src0_repeat_stride: U16 = 8
    src1_repeat_stride: U8 = 8


@public
class GatherMaskMode(IntEnum):
    """Reserved by the vendor; it changes nothing."""

    VERSION_V1 = DEFAULT = 0
    VERSION_V2 = 1


def _elements(core: Core, operand: str, table: Access, base: int, size: int) -> Array:
    """Turns a table of offsets in bytes into offsets in elements of that size."""
    require_range(f"{operand}_base", base, 0, 2**32 - 1)
    if table.region.dtype is not UINT32:
        raise fault(_("{name} must be uint32, not {dtype}.").format(name=f"{operand}_offset", dtype=table.region.dtype))
    if table.pattern.extent() > table.region.size:
        raise out_of_bounds(table.region, table.pattern.extent())
    if table.defined() is not True:
        place = core.place(Pipe.V)
        message = _("{place} takes addresses from memory that nothing wrote.").format(place=place)
        core.report(
            HazardKind.UNDEFINED, [place], message, _("Write all the offsets that the count or the mask covers.")
        )
    furthest = int(table.read().max(initial=0))
    if core.chip.family in ("950", "310B") and size < 4:
        require_range(f"{operand}_offset", furthest, 0, size * 2**16 - 1)
    require_range(f"{operand}_base + {operand}_offset", int(base) + furthest, 0, core.chip.ub_bytes - 1)
    starts = table.read() + np.uint32(base)
    if (ragged := starts & np.uint32(size - 1)).any():
        problem = _("offsets count bytes, and {offset} is not a multiple of the element's {size}.")
        raise fault(problem.format(offset=starts[ragged.argmax()], size=size))
    return np.asarray(starts // np.uint32(size))


_GATHERED = "<T>(Local<T> dst, Local<T> src, Local<uint32_t> src_offset, uint32_t src_base, {})"


@instruction(
    "Gather",
    Pipe.V,
    _GATHERED.format("uint32_t count"),
    _GATHERED.format("Mask mask, uint8_t repeat_times, uint16_t dst_rep_stride"),
    traits=Trait.LANES,
    support=Support("H bf16 b64 + b8 | H bf16 | H b8 | H | |"),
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
    form = dst_form(core, dst, mask, repeat_times, 1, dst_rep_stride, count=count)
    require_support(dst.dtype, masked=form.strides is not None)
    (write,), table = form.accesses(dst), form.in_order(src_offset)
    read = Access(src, Listed(_elements(core, "src", table, src_base, src.dtype.sizeof())))
    arguments = form.arguments if form.strides is None else (mask, repeat_times, dst_rep_stride)
    core.issue((write,), (read, table), src_base, *arguments)
    if count is None or count > dst.dtype.per_block * BLOCKS_PER_REPEAT:
        require_read_first(write, read)
    elif shares_bytes(write, read):
        note_reading_first()
    write.write(read.read(), read.defined() & table.defined())


@instruction(
    "Gatherb",
    Pipe.V,
    "<T>(Local<T> dst, Local<T> src0, Local<uint32_t> offset, uint8_t repeat_times, GatherRepeatParams repeat_params)",
    traits=Trait.REPEATS,
    support=Support("H bf16 b8 b64 | H bf16 | H bf16 b8 s64 | | |"),
)
def gatherb(dst: Region, src0: Region, offset: Region, repeat_times: int, repeat_params: GatherRepeatParams) -> None:
    """Picks 32-byte blocks by their offsets in bytes, eight to a repeat."""
    core, params = current_core(), repeat_params
    require_in_ub(dst, src0, offset)
    require_one_dtype(dst, src0)
    require_support(dst.dtype)
    require_record("repeat_params", params, GatherRepeatParams)
    require_limits(params, {"dst_blk_stride": (0, 255), "dst_rep_stride": (0, 65535)})
    require_range("repeat_times", repeat_times, 0, MAX_REPEATS)
    size, table = dst.dtype.per_block, Access(offset, Span(int(repeat_times) * BLOCKS_PER_REPEAT))
    blocks = _elements(core, "src", table, 0, BLOCK_BYTES).reshape(-1, BLOCKS_PER_REPEAT, 1)
    read = Access(src0, Listed(blocks * size + np.arange(size)))
    steps = params.dst_rep_stride * size, (params.dst_blk_stride or 1) * size, 1
    write = Access(dst, Grid((len(blocks), BLOCKS_PER_REPEAT, size), steps))
    core.issue((write,), (read, table), repeat_times, params)
    require_read_first(write, read)
    known = table.defined()
    write.write(read.read(), read.defined() & (known is True or np.reshape(known, blocks.shape).repeat(size, axis=2)))


_SCATTERED = "<T>(Local<T> dst, Local<T> src, Local<uint32_t> dst_offset, uint32_t dst_base, {})"


@instruction(
    "Scatter",
    Pipe.V,
    _SCATTERED.format("uint32_t count"),
    _SCATTERED.format("Mask mask, uint8_t repeat_times, uint8_t src_rep_stride"),
    support=Support("H bf16 b64 + b8 | | H b8 | H | |"),
)
def scatter(
    dst: Region,
    src: Region,
    dst_offset: Region,
    dst_base: int,
    mask: Any = None,
    repeat_times: Any = None,
    src_rep_stride: int = 8,
    *,
    count: int | None = None,
) -> None:
    """Puts each element at its offset in bytes."""
    core = current_core()
    require_in_ub(dst, src, dst_offset)
    require_one_dtype(dst, src)
    form = dst_form(core, src, mask, repeat_times, 1, src_rep_stride, count=count)
    require_support(dst.dtype, masked=form.strides is not None)
    (read,), table = form.accesses(src), form.in_order(dst_offset)
    places = _elements(core, "dst", table, dst_base, dst.dtype.sizeof())
    write = Access(dst, Listed(places))
    arguments = form.arguments if form.strides is None else (mask, repeat_times, src_rep_stride)
    core.issue((write,), (read, table), dst_base, *arguments)
    require_read_first(write, read)
    if not (is_alone := np.bincount(places)[places] == 1).all():
        text = _(
            "Scatter has equal offsets. Which element lands there on a chip is unknown, so it counts as unwritten."
        )
        core.note(NoteKind.PITFALL, text)
    write.write(read.read(), read.defined() & table.defined() & is_alone)


@dataclass(frozen=True, eq=False)
class _Kept:
    """The flow of GatherMask: the position in its source, and so in its pattern, of each result."""

    positions: Array

    def __call__(self, record: Record, write: int, position: int) -> list[Array]:
        return [self.positions[[position]]] * len(record.reads)


_FILTERED = (
    "<{}, GatherMaskMode gather_mask_mode = GatherMaskMode::DEFAULT>(Local<T> dst, Local<T> src0, {} src1_pattern, "
    "bool reduce_mode, uint32_t mask, GatherMaskParams params, uint64_t& kept)"
)


@instruction(
    "GatherMask",
    Pipe.V,
    _FILTERED.format("T, U", "Local<U>"),
    _FILTERED.format("T", "uint8_t"),
    support=Support("H bf16 b8 | H bf16 | H | H | |"),
)
def gather_mask(
    dst: Region,
    src0: Region,
    src1_pattern: Region | int,
    reduce_mode: bool,
    mask: int,
    params: GatherMaskParams,
    gather_mask_mode: GatherMaskMode = GatherMaskMode.DEFAULT,
) -> int:
    """Packs the elements whose bit is 1, in a tensor or a built-in pattern, and gives their number."""
    core, dtype = current_core(), src0.dtype
    require_in_ub(dst, src0)
    require_one_dtype(dst, src0)
    require_support(dtype)
    require_record("params", params, GatherMaskParams)
    require_limits(params, {name: (0, 255 if name in _BYTE_FIELDS else 65535) for name in vars(params)})
    lanes = _filtered_lanes(core, dtype, reduce_mode, mask, params)
    reads = [Access(src0, lanes)]
    if isinstance(src1_pattern, Region):
        require_in_ub(src1_pattern)
        in_bits = lanes._replace(per_block=BLOCK_BYTES * 8, block_stride=1, repeat_stride=params.src1_repeat_stride)
        reads.append(Access(src1_pattern.typed(BIT), in_bits))
        if in_bits.extent() > reads[1].region.memory.size * 8 - src1_pattern.address * 8:
            raise out_of_bounds(reads[1].region, in_bits.extent())
        kept = np.flatnonzero(reads[1].read())
    else:
        require_range("src1_pattern", src1_pattern, 1, 6 if core.chip.family == "310P" else 7)
        first, period = _PATTERNS[int(src1_pattern)]
        kept = np.flatnonzero(lanes.slots() % period == first)
    write, pattern = Access(dst, Span(kept.size)), [src1_pattern] * (len(reads) == 1)
    core.issue((write,), tuple(reads), *pattern, bool(reduce_mode), mask, params, flow=_Kept(kept))
    defined = np.broadcast_to(reads[0].defined(), lanes.selector().shape)[kept]
    if reads[1:] and (known := reads[1].defined()) is not True:  # after an unknown bit, no place is sure
        defined = defined & np.logical_and.accumulate(known)[kept]
    write.write(reads[0].read()[kept], bool(defined.all()) or defined)
    core.registers.results["kept"] = kept.size
    return kept.size


_BYTE_FIELDS = "src0_block_stride", "src1_repeat_stride"


def _filtered_lanes(core: Core, dtype: DType, is_counted: bool, mask: int, params: GatherMaskParams) -> Lanes:
    width, strides = BLOCKS_PER_REPEAT * dtype.per_block, (params.src0_block_stride, params.src0_repeat_stride)
    require_range("mask", mask, 0, core.chip.ub_bytes // dtype.sizeof() if is_counted else 2**32 - 1)
    core.registers.counter_mode = False
    if core.chip.family == "A2":  # it leaves its count in the mask register
        core.registers.mask = [mask, 0]
    if is_counted and core.chip.family == "310P":  # the mask counts the elements of all repeats
        return long_lanes(dtype, width, -(-int(mask) // width), *strides)._replace(limit=int(mask))
    return long_lanes(dtype, int(mask) if is_counted else width, params.repeat_times, *strides)


@public
def get_gather_mask_remain_count() -> int:
    """How many elements the last GatherMask kept."""
    return int(left_by("GatherMask", "kept"))


@dataclass(frozen=True)
class _Weighted:
    """The flow of BilinearInterpolation. Each of its reads is shaped (rows, terms, lanes)."""

    terms: int
    lanes: int

    def __call__(self, record: Record, write: int, position: int) -> list[Array]:
        row, lane = divmod(position, self.lanes)
        return [(row * self.terms + np.arange(self.terms)) * self.lanes + lane] * len(record.reads)


@instruction(
    "BilinearInterpolation",
    Pipe.V,
    "<T>(Local<T> dst, Local<T> src0, Local<uint32_t> src0_offset, Local<T> src1, Mask mask, uint8_t h_repeat, "
    "bool repeat_mode, uint16_t dst_blk_stride, uint16_t v_r_offset, uint8_t v_repeat, "
    "Local<uint8_t> shared_tmp_buffer)",
    support=Support("f16 | f16 | | f16 | |", approximate="950 310P"),
)
def bilinear_interpolation(
    dst: Region,
    src0: Region,
    src0_offset: Region,
    src1: Region,
    mask: Mask,
    h_repeat: int,
    repeat_mode: bool,
    dst_blk_stride: int,
    v_r_offset: int,
    v_repeat: int,
    shared_tmp_buffer: Region,
) -> None:
    """Gathers blocks, multiplies each repeat or each block by a weight, and sums each `h_repeat` repeats."""
    core, dtype = current_core(), dst.dtype
    require_in_ub(dst, src0, src0_offset, src1, shared_tmp_buffer)
    require_one_dtype(dst, src0, src1)
    require_support(dtype)
    require_range("h_repeat", h_repeat, 1, MAX_REPEATS)
    require_range("dst_blk_stride", dst_blk_stride, 1, 65535)
    require_range("v_r_offset", v_r_offset, 0, 65535)
    form = mask_form(core, dtype, mask, v_repeat, [(int(dst_blk_stride), int(v_r_offset) // dtype.per_block)], True, ())
    (write,), turns = form.accesses(dst), np.arange(form.repeats * int(h_repeat)).reshape(-1, int(h_repeat), 1)
    block, lane = divmod(form.lanes(form.width, 1, 0)._replace(repeats=1).selector(), dtype.per_block)
    blocks = turns * BLOCKS_PER_REPEAT + block
    table, weights = (
        Access(src0_offset, Listed(blocks)),
        Access(src1, Listed(blocks if repeat_mode else turns + 0 * block)),
    )
    data = Access(src0, Listed(_elements(core, "src0", table, 0, BLOCK_BYTES) * dtype.per_block + lane))
    size = (turns.size * BLOCKS_PER_REPEAT + src1.size) * BLOCK_BYTES if core.chip.family == "A2" else 0
    work, arguments = (
        work_space(shared_tmp_buffer, size),
        (mask, h_repeat, repeat_mode, dst_blk_stride, v_r_offset, v_repeat),
    )
    flow = _Weighted(int(h_repeat), lane.size)
    core.issue((write, *work), (data, table, weights), *arguments, shared_tmp_buffer, flow=flow)
    sums, known = np.add.accumulate(data.read() * weights.read(), axis=1)[:, -1], data.defined() & weights.defined()
    for each in work:
        each.spoil()
    write.write(result_raw(core, sums.ravel(), dtype), known is True or np.all(known, axis=1).ravel())
