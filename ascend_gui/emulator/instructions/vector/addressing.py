"""How the vector unit addresses its operands: 8 blocks of 32 bytes per repeat, under a mask or a count."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ascend_gui.emulator.machine.checks import require_in_ub, require_own_fields, require_range, require_record
from ascend_gui.emulator.machine.core import Core, KernelFault, fault
from ascend_gui.emulator.machine.declaring import CPP_RECORDS, U8, U16, CppRecord, public
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Lanes, Span
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BLOCK_BYTES, DType
from ascend_gui.tensors.shapes import round_up

REPEAT_BYTES = 256
MAX_REPEATS = 255
UB_ADDRESS_BITS = (1 << 20) - 1  # of a pointer into UB, those that are its address on a chip
Mask: TypeAlias = int | Sequence[int]
BINARY_PARAMS, UNARY_PARAMS = "BinaryRepeatParams repeat_params", "UnaryRepeatParams repeat_params"
Strides: TypeAlias = tuple[int, int]  # between blocks, and between repeats


@public
@dataclass
class BinaryRepeatParams:
    dst_blk_stride: U8 = 1
    src0_blk_stride: U8 = 1
    src1_blk_stride: U8 = 1
    dst_rep_stride: U8 = 8
    src0_rep_stride: U8 = 8
    src1_rep_stride: U8 = 8


_RESERVED = "uint32_t blockNumber = 8; bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;"


@public
@dataclass
class UnaryRepeatParams:
    dst_blk_stride: U16 = 1
    src_blk_stride: U16 = 1
    dst_rep_stride: U8 = 8
    src_rep_stride: U8 = 8


CPP_RECORDS[BinaryRepeatParams] = CPP_RECORDS[UnaryRepeatParams] = CppRecord(members=_RESERVED)


def both_forms(types: str, operands: str, strides: str, after_mask: str = "") -> tuple[str, str]:
    """The signatures of an instruction that ends in a count, or in a mask, its repeats and its strides."""
    start = f"<{types}, bool is_set_mask = true>({operands}"
    return f"{start}, int32_t count)", f"{start}, Mask mask, uint8_t repeat_times, {strides}{after_mask})"


class Form(NamedTuple):
    """The count form or the mask form of one call: which lanes of which repeats it covers."""

    width: int  # lanes in a repeat
    mask: int
    repeats: int
    total: int | None  # in counter mode, how many lanes are on
    strides: Sequence[Strides] | None  # of dst, then each source; None in the count form
    arguments: tuple[object, ...]

    def key(self) -> Hashable:
        """A cache key, equal for calls that address their operands alike."""
        return self.width, self.mask, self.repeats, self.total, self.strides and tuple(self.strides)

    def lanes(self, per_block: int, block_stride: int, repeat_stride: int) -> Lanes:
        return Lanes(self.mask, self.repeats, per_block, block_stride, repeat_stride, self.width, self.total)

    def accesses(self, *operands: Region) -> list[Access]:
        if self.strides is None:
            span = Span(self.total or 0)
            return [Access(operand, span) for operand in operands]
        shape = self.mask, self.repeats, self.width, self.total
        pairs = zip(operands, self.strides, strict=False)
        return [Access(operand, _lanes(shape, operand.dtype.bits, strides)) for operand, strides in pairs]

    def in_order(self, operand: Region) -> Access:
        """The access to an operand that has no strides: lane j of repeat r is its element `r * width + j`."""
        return Access(operand, Span(self.total or 0) if self.strides is None else self.lanes(self.width, 1, 1))


@lru_cache(maxsize=256)
def _lanes(shape: tuple[int, int, int, int | None], bits: int, strides: Strides) -> Lanes:
    """A loop's calls share one pattern, which spares time and keeps the trace small."""
    mask, repeats, width, total = shape
    return Lanes(mask, repeats, BLOCK_BYTES * 8 // bits, *strides, width, total)


def is_count_form(repeat_times: object) -> bool:
    """A count may be followed by `is_set_mask`, which then stands where the mask form has its repeats."""
    return repeat_times is None or type(repeat_times) is bool


def read_form(
    core: Core,
    dtype: DType,
    params_type: type,
    /,
    mask: Any = None,
    repeat_times: Any = None,
    repeat_params: Any = None,
    is_set_mask: bool = True,
    *spare: object,
    count: int | None = None,
    **unknown: object,
) -> Form:
    """Reads the last arguments of a call: `count`, or `mask, repeat_times, repeat_params`. `dtype` is its widest."""
    if spare or unknown:
        raise ending_fault("mask, repeat_times, repeat_params")
    if is_count_form(repeat_times):
        return count_form(core, dtype, mask if count is None else count)
    params = params_type() if repeat_params is None else repeat_params
    strides = _strides(params, params_type)
    return mask_form(core, dtype, mask, repeat_times, strides, is_set_mask, (mask, repeat_times, params))


def dst_form(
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
    """Reads the last arguments of a call in which only one operand has strides."""
    require_in_ub(dst)
    if spare or unknown:
        raise ending_fault("mask, repeat_times, dst_block_stride, dst_repeat_stride")
    if is_count_form(repeat_times):
        return count_form(core, dst.dtype, mask if count is None else count)
    require_range("dst_block_stride", dst_block_stride, 1, 65535)
    require_range("dst_repeat_stride", dst_repeat_stride, 0, 255)
    strides = int(dst_block_stride), int(dst_repeat_stride)
    return mask_form(core, dst.dtype, mask, repeat_times, [strides], is_set_mask, (mask, repeat_times, *strides))


def keeps_outer_mask(core: Core, is_set_mask: object) -> bool:
    """Whether a count form that has isSetMask leaves the mask alone. Later chips ignore the flag."""
    return is_set_mask is False and core.chip.family in ("A2", "310P", "910")


def ending_fault(names: str) -> KernelFault:
    return fault(_("it ends in count, or in {names}.").format(names=names))


def _strides(params: Any, params_type: Any) -> tuple[Strides, ...]:
    try:  # `bytes` is the quickest test for whole numbers up to 255, which every instruction takes
        if type(params) is params_type and params.dst_blk_stride:
            require_own_fields(params)
            return _paired(bytes(vars(params).values()))
    except (TypeError, ValueError):
        pass
    require_record("repeat_params", params, params_type)
    for name, value in vars(params).items():
        high = 65535 if params_type is UnaryRepeatParams and "blk" in name else 255
        require_range(name, value, int(name == "dst_blk_stride"), high)
    return _paired(tuple(map(int, vars(params).values())))


@lru_cache(maxsize=256)
def _paired(values: Sequence[int]) -> tuple[Strides, ...]:
    return tuple(zip(values, values[len(values) // 2 :], strict=False))


def count_form(core: Core, dtype: DType, count: Any) -> Form:
    if type(count) is not int or not 0 <= count < 2**31:
        require_range("count", count, 0, 2**31 - 1)
        count = int(count)
    core.registers.counter_mode, core.registers.mask = False, None  # it ends in normal mode with a full mask
    return _counted(dtype.bits, count)


@lru_cache(maxsize=256)
def _counted(bits: int, count: int) -> Form:
    width = REPEAT_BYTES * 8 // bits
    return Form(width, (1 << width) - 1, -(-count // width), count, None, (count,))


def set_mask(core: Core, mask: Any) -> None:
    """A number counts lanes. A list holds bits, even if it has only one word."""
    is_list = isinstance(mask, list | tuple | np.ndarray)
    core.registers.mask = [*mask, *[0] * (len(mask) == 1)] if is_list else [mask]


def mask_form(
    core: Core,
    dtype: DType,
    mask: Any,
    repeats: int,
    strides: Sequence[Strides],
    is_set_mask: bool,
    arguments: tuple[object, ...],
    max_repeats: int = MAX_REPEATS,
) -> Form:
    width = REPEAT_BYTES * 8 // dtype.bits
    if is_set_mask:
        set_mask(core, mask)
    words = core.registers.mask or [width]
    if len(words) > 2:
        raise fault(_("mask is one count of lanes or two 64-bit words."))
    for word in words:
        require_range("mask", word, 0, 2**64 - 1)
    if core.registers.counter_mode:
        require_range("mask", words[0], 0, 2**24)
        total = int(words[0])
        return Form(width, (1 << width) - 1, -(-total // width), total, strides, arguments)
    require_range("repeat_times", repeats, 0, max_repeats)
    bits = (1 << min(int(words[0]), width + 1)) - 1 if len(words) == 1 else int(words[0]) | int(words[1]) << 64
    if bits >> width:
        text = _(
            "The mask of {instruction} names more than the {width} lanes of a {dtype} repeat; the rest is ignored."
        )
        core.note(NoteKind.PITFALL, text.format(instruction=core.instruction.name, width=width, dtype=dtype))
        bits &= (1 << width) - 1
    if not bits or not repeats:
        text = _(
            "{instruction} did nothing: its mask selects no lane, or it has no repeat. Debug builds may stop here."
        )
        core.note(NoteKind.PITFALL, text.format(instruction=core.instruction.name))
    return Form(width, bits, int(repeats), None, strides, arguments)


def simplest(access: Access) -> Access:
    """The same elements by the pattern that is quickest to walk."""
    region, lanes = access
    return Access(region, Span(lanes.extent())) if isinstance(lanes, Lanes) and lanes.is_one_run() else access


def by_repeat(access: Access) -> list[Access]:
    """Splits an access of the mask form into one for each repeat."""
    region, lanes = access
    assert isinstance(lanes, Lanes)
    rests = (None if lanes.limit is None else lanes.limit - done * lanes.width for done in range(lanes.repeats))
    pitch = lanes.repeat_stride * lanes.per_block
    return [Access(region[done * pitch], lanes._replace(repeats=1, limit=rest)) for done, rest in enumerate(rests)]


def long_lanes(dtype: DType, count: int, repeats: int, block_stride: int, repeat_stride: int) -> Lanes:
    """Repeats of any length. In counter mode, the mask of Copy and GatherMask counts the elements of each repeat."""
    width = round_up(max(count, 1), dtype.per_block)
    return Lanes((1 << count) - 1, repeats, dtype.per_block, block_stride, repeat_stride, width)
