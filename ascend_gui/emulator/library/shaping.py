"""Calls that spread, pad, count or pick elements."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.kernel.tensors import scalar_raw
from ascend_gui.emulator.library.declaring import REUSE, TEMP, chips, library_call, record
from ascend_gui.emulator.library.formula import begin, evaluate, matrix, require_whole_blocks
from ascend_gui.emulator.library.tilings import sent, sizes
from ascend_gui.emulator.machine.checks import require_one_dtype, require_range, require_support, require_tensors
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import PUBLIC, U16, U32
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Grid, Span
from ascend_gui.emulator.machine.trace import with_filler
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array

MOVES = Trait.MOVES | Trait.KEEPS_BITS


@record
class PadParams(NamedTuple):
    left_pad: U16 = 0
    right_pad: U16 = 0
    pad_value: int = 0


@record
class DropOutShapeInfo(NamedTuple):
    first_axis: U32 = 0
    src_last_axis: U32 = 0
    mask_last_axis: U32 = 0


PUBLIC["UnPadParams"] = PadParams  # library.h has the same names
PUBLIC["SelectWithBytesMaskShapeInfo"] = DropOutShapeInfo


def require_pair(dst: Region, src: Region) -> None:
    require_tensors(dst, src)
    require_one_dtype(dst, src)
    require_support(src.dtype)


def move(target: Access, source: Access, temp_buffer: Region | None, *fillers: Access, value: Any = 0) -> None:
    work = begin([target, *fillers], [source], temp_buffer, [], with_filler)
    raw, real = source.read().copy(), source.defined()
    for each in work:
        each.spoil()
    target.write(raw, real)
    for filler in fillers:
        filler.write(scalar_raw(value, target.region.dtype))


def _packed(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(int(np.prod(shape[axis + 1 :])) for axis in range(len(shape)))


@library_call(
    "Broadcast",
    f"<T, int32_t _rank, int32_t _axis, {REUSE}>(Local<T> dst, Local<T> src, uint32_t[_rank] dst_shape, "
    f"uint32_t[_rank] src_shape, {TEMP}|)",
    "<T, int _rank = -1, uint32_t* _dst = nullptr, uint32_t* _src = nullptr, bool _padded = false>(Local<T> dst, "
    "Local<T> src, uint32_t[_tiling->rank] dst_shape, uint32_t[_tiling->rank] src_shape, BroadcastTiling* _tiling, "
    "bool is_padded = @_tiling->is_padded)",
    support=chips("b8 H bf16", later="bool b64", also="310P Kirin", exact=True),
    traits=MOVES,
    called_as="Broadcast BroadCast",
)
def broadcast(
    dst: Region,
    src: Region,
    dst_shape: Sequence[int],
    src_shape: Sequence[int],
    temp_buffer: Region | None = None,
    is_padded: bool = False,
) -> None:
    """Repeats the source along its axes of size 1."""
    require_pair(dst, src)
    pairs = list(zip(src_shape, dst_shape, strict=False))
    if len(src_shape) != len(dst_shape) or any(size not in (1, wanted) for size, wanted in pairs):
        raise fault(_("the shape {small} does not broadcast to {large}.").format(small=src_shape, large=dst_shape))
    is_by_rows = len(pairs) == 2 and src_shape[0] < dst_shape[0] and src_shape[1] > 1
    if is_by_rows and current_core().chip.family != "950":
        require_whole_blocks(src_shape[1], src.dtype)
    stored = [*src_shape[:-1], src_shape[-1] + -src_shape[-1] % src.dtype.per_block * is_padded]
    steps = tuple(step * (size > 1) for step, size in zip(_packed(stored), src_shape, strict=True))
    shape = tuple(map(int, dst_shape))
    move(Access(dst, Grid(shape, _packed(shape))), Access(src, Grid(shape, steps)), temp_buffer)


_PADDING = f"<T>(Local<T> dst, Local<T> src, PadParams params, {TEMP}|"
_PADDED_TYPES = chips("H", later="b8 bf16", exact=True)


@library_call(
    "Pad",
    f"{_PADDING}, {sent('PadTiling', 'srcHeight srcWidth srcOriWidth')})",
    support=_PADDED_TYPES,
    traits=MOVES | Trait.FILLS,
)
def pad(
    dst: Region, src: Region, params: PadParams, tiling: Any = None, temp_buffer: Region | None = None, **given: Any
) -> None:
    """Fills each row up to a whole number of blocks."""
    require_pair(dst, src)
    rows, width, used = sizes(tiling, given, "srcHeight srcWidth srcOriWidth")
    pitch, (left, right, value) = width + -width % src.dtype.per_block, params
    require_range("right_pad", right, 0, pitch - used)
    require_range("left_pad", left, 0, (pitch - used - right) * (pitch != width))
    before, middle, after = (
        Access(dst, Grid((rows, size), (pitch, 1), start))
        for start, size in ((0, left), (left, used), (left + used, right))
    )
    move(
        middle, matrix(src, rows, used, width), temp_buffer, *[before] * bool(left), *[after] * bool(right), value=value
    )


@library_call("UnPad", f"{_PADDING}, {sent('UnPadTiling', 'srcHeight srcWidth')})", support=_PADDED_TYPES, traits=MOVES)
def un_pad(
    dst: Region, src: Region, params: PadParams, tiling: Any = None, temp_buffer: Region | None = None, **given: Any
) -> None:
    """Drops the padding at the end of each row."""
    require_pair(dst, src)
    rows, width = sizes(tiling, given, "srcHeight srcWidth")
    require_range("right_pad", params.right_pad, 0, min(src.dtype.per_block, width) - 1)
    used = width - params.right_pad
    move(matrix(dst, rows, used), matrix(src, rows, used, width), temp_buffer)


@library_call(
    "Arange",
    "<T>(Local<T> dst, T first, T step, int32_t count)",
    support=chips("G", later="s64"),
    called_as="Arange ArithProgression",
)
def arange(dst: Region, first: Any, step: Any, count: int) -> None:
    """first, first + step, first + 2 * step, and so on."""
    require_tensors(dst)
    require_support(dst.dtype)
    require_range("count", count, 0, 2**31 - 1)
    numbers = [dst.dtype.decode(scalar_raw(each, dst.dtype)).item() for each in (first, step)]
    evaluate(lambda start, rise: start + rise * np.arange(count), [Access(dst, Span(int(count)))], numbers)


_SELECT = f"<T, U, bool _reuse = true>(Local<T> dst, {{}}, Local<U> mask, {TEMP}|, DropOutShapeInfo info)"


@library_call(
    "SelectWithBytesMask",
    _SELECT.format("Local<T> src0, T src1"),
    _SELECT.format("T src0, Local<T> src1"),
    support=chips(exact=True),
    work=(1, 1),
    called_as="SelectWithBytesMask Select",
)
def select_with_bytes_mask(
    dst: Region, src0: Any, src1: Any, mask: Region, info: DropOutShapeInfo, temp_buffer: Region | None = None
) -> None:
    """src0 where an element of the mask is 0, and src1 elsewhere."""
    require_pair(dst, src0 if isinstance(src0, Region) else src1)
    rows, width, pitch = info
    require_range("mask_last_axis", pitch, width, 2**31 - 1)
    operands = [matrix(each, rows, width) if isinstance(each, Region) else float(each) for each in (src0, src1)]
    operands.append(matrix(mask, rows, width, pitch))
    write = matrix(dst, rows, width)
    evaluate(
        lambda first, second, on: np.where(on, second, first), [write], operands, temp_buffer, chooser=2, in_place=True
    )


@library_call(
    "DropOut",
    "<T, bool _clears = false, uint32_t mode = 0>(Local<T> dst, Local<T> src, Local<uint8_t> mask, "
    f"{TEMP}|, float keep_prob, DropOutShapeInfo info)",
    support=chips(later="bf16", also="310P Kirin"),
)
def drop_out(
    dst: Region,
    src: Region,
    mask: Region,
    keep_prob: float,
    info: DropOutShapeInfo,
    temp_buffer: Region | None = None,
    mode: int = 0,
) -> None:
    """src / keep_prob where the mask is set, and 0 elsewhere. The mask has a byte or a bit for each element."""
    require_pair(dst, src)
    require_range("mode", mode, 0, 4)
    rows, width, pitch = info
    has_bits = mode > 2 if mode else width > pitch
    per_byte = 8 if has_bits else 1
    data = Grid((rows, width // per_byte, per_byte), (width, per_byte, 1))

    def formula(x: Array, zero: float, marks: Array) -> Array:
        return np.where(marks >> np.arange(8, dtype=np.uint64) & 1 if has_bits else marks, x / keep_prob, zero)

    operands = [Access(src, data), 0.0, Access(mask, Grid((rows, width // per_byte, 1), (pitch, 1, 0)))]
    evaluate(formula, [Access(dst, data)], operands, temp_buffer, chooser=2, in_place=True)
