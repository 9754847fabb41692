"""How the vector unit addresses its operands: 8 blocks of 32 bytes per repeat, under a mask or a count."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from ascend_gui.emulator.core import Core, KernelFault, current_core
from ascend_gui.emulator.memory import Access, Region
from ascend_gui.emulator.patterns import Lanes, Span
from ascend_gui.emulator.support import require_family
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BLOCK_BYTES, DType

REPEAT_BYTES = 256
MAX_REPEATS = 255
Mask: TypeAlias = int | Sequence[int]
Strides: TypeAlias = tuple[int, int]  # between blocks, and between repeats


@dataclass
class BinaryRepeatParams:
    dst_blk_stride: int = 1
    src0_blk_stride: int = 1
    src1_blk_stride: int = 1
    dst_rep_stride: int = 8
    src0_rep_stride: int = 8
    src1_rep_stride: int = 8


@dataclass
class UnaryRepeatParams:
    dst_blk_stride: int = 1
    src_blk_stride: int = 1
    dst_rep_stride: int = 8
    src_rep_stride: int = 8


class SaturationMode(Enum):
    FLOAT = "FLOAT"  # float16 and bfloat16 arithmetic, and casts to narrow floats
    INT = "INT"  # integer arithmetic
    CAST = "CAST"  # casts to integers


def set_saturation_flag(mode: SaturationMode, enable: bool) -> None:
    core = current_core()
    core.require_type("SetSaturationFlag", "mode", mode, SaturationMode)
    if saturates(core, mode) != bool(enable) and mode is SaturationMode.FLOAT and core.chip.family in ("310P", "910"):
        require_family(core, "SetSaturationFlag", _("results that do not saturate"), "A2", "950")
    core.issue("SetSaturationFlag", (), (), mode, enable)
    core.registers[mode.value] = bool(enable)


def saturates(core: Core, mode: SaturationMode) -> bool:
    if (chosen := core.registers.get(mode._value_)) is not None:
        return bool(chosen)
    return mode is SaturationMode.CAST or (mode is SaturationMode.FLOAT and core.chip.family in ("310P", "910"))


def set_mask_count() -> None:
    _set_register("SetMaskCount", "counter_mode", True)


def set_mask_norm() -> None:
    _set_register("SetMaskNorm", "counter_mode", False)


def reset_mask() -> None:
    _set_register("ResetMask", "mask", None)


def set_vector_mask(*words: Any, dtype: DType | None = None, mode: object = None, **named: int) -> None:
    """`(length)`, or `(mask_high, mask_low)`: the other way round from an instruction's mask."""
    given = [word for word in words if not isinstance(word, DType | Enum)]
    given += [named[key] for key in ("length", "len", "mask_high", "mask_low") if key in named]
    core = current_core()
    if len(given) not in (1, 2):
        raise core.fault("SetVectorMask", _("it takes (length) or (mask_high, mask_low)."))
    for word in given:
        core.require_range("SetVectorMask", "mask", word, 0, 2**64 - 1)
    _set_register("SetVectorMask", "mask", given[::-1], *given)


def _set_register(instruction: str, register: str, value: object, *arguments: int) -> None:
    core = current_core()
    core.issue(instruction, (), (), *arguments)
    core.registers[register] = value


class Form(NamedTuple):
    """Which lanes of which repeats one call covers."""

    width: int  # lanes in a repeat
    mask: int
    repeats: int
    total: int | None  # in counter mode, how many lanes are on
    strides: Sequence[Strides] | None  # of dst, then each source; None in the count form
    arguments: tuple[object, ...]

    def key(self) -> Hashable:
        """Equal for calls that address their operands alike."""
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
        """An operand that has no strides: lane j of repeat r is its element `r * width + j`."""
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
    instruction: str,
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
    """From the end of a call: `count`, or `mask, repeat_times, repeat_params`. `dtype` is its widest."""
    if spare or unknown:
        raise ending_fault(core, instruction, "mask, repeat_times, repeat_params")
    if is_count_form(repeat_times):
        return count_form(core, instruction, dtype, mask if count is None else count)
    params = params_type() if repeat_params is None else repeat_params
    strides = _strides(core, instruction, params, params_type)
    return mask_form(core, instruction, dtype, mask, repeat_times, strides, is_set_mask, (mask, repeat_times, params))


def ending_fault(core: Core, instruction: str, names: str) -> KernelFault:
    return core.fault(instruction, _("it ends in count, or in {names}.").format(names=names))


def _strides(core: Core, instruction: str, params: Any, params_type: Any) -> tuple[Strides, ...]:
    try:  # `bytes` is the quickest test for whole numbers up to 255, which every instruction takes
        if type(params) is params_type and params.dst_blk_stride:
            core.require_own_fields(instruction, params)
            return _paired(bytes(vars(params).values()))
    except (TypeError, ValueError):
        pass
    core.require_record(instruction, "repeat_params", params, params_type)
    for name, value in vars(params).items():
        high = 65535 if params_type is UnaryRepeatParams and "blk" in name else 255
        core.require_range(instruction, name, value, int(name == "dst_blk_stride"), high)
    return _paired(tuple(map(int, vars(params).values())))


@lru_cache(maxsize=256)
def _paired(values: Sequence[int]) -> tuple[Strides, ...]:
    return tuple(zip(values, values[len(values) // 2 :], strict=False))


def count_form(core: Core, instruction: str, dtype: DType, count: Any) -> Form:
    if type(count) is not int or not 0 <= count < 2**31:
        core.require_range(instruction, "count", count, 0, 2**31 - 1)
        count = int(count)
    core.registers["counter_mode"] = core.registers["mask"] = None  # it ends in normal mode with a full mask
    width = REPEAT_BYTES * 8 // dtype.bits
    return Form(width, (1 << width) - 1, -(-count // width), count, None, (count,))


def mask_form(
    core: Core,
    instruction: str,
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
        core.registers["mask"] = list(mask) if isinstance(mask, (list, tuple)) else [mask]
    words = core.registers.get("mask") or [width]
    if len(words) > 2:
        raise core.fault(instruction, _("mask is one count of lanes or two 64-bit words."))
    for word in words:
        core.require_range(instruction, "mask", word, 0, 2**64 - 1)
    if core.registers.get("counter_mode"):
        core.require_range(instruction, "mask", words[0], 0, 2**24)
        total = int(words[0])
        return Form(width, (1 << width) - 1, -(-total // width), total, strides, arguments)
    core.require_range(instruction, "repeat_times", repeats, 0, max_repeats)
    bits = (1 << min(int(words[0]), width + 1)) - 1 if len(words) == 1 else int(words[0]) | int(words[1]) << 64
    if bits >> width:
        note = _(
            "The mask of {instruction} names more than the {width} lanes of a {dtype} repeat; the rest is ignored."
        )
        core.device.note(note.format(instruction=instruction, width=width, dtype=dtype))
        bits &= (1 << width) - 1
    if not bits or not repeats:
        note = _(
            "{instruction} did nothing: its mask selects no lane, or it has no repeat. Debug builds may stop here."
        )
        core.device.note(note.format(instruction=instruction))
    return Form(width, bits, int(repeats), None, strides, arguments)


def simplest(access: Access) -> Access:
    """The same elements by the pattern that is quickest to walk."""
    region, lanes = access
    return Access(region, Span(lanes.extent())) if isinstance(lanes, Lanes) and lanes.is_one_run() else access


def by_repeat(access: Access) -> list[Access]:
    """A mask-form access as one for each repeat."""
    region, lanes = access
    assert isinstance(lanes, Lanes)
    rests = (None if lanes.limit is None else lanes.limit - done * lanes.width for done in range(lanes.repeats))
    pitch = lanes.repeat_stride * lanes.per_block
    return [Access(region[done * pitch], lanes._replace(repeats=1, limit=rest)) for done, rest in enumerate(rests)]
