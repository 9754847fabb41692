"""CastDeq, and the scales that it, Cast and AddDeqRelu read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from ascend_gui.emulator.instructions.quantisation import quant_code, scales, to_byte
from ascend_gui.emulator.instructions.vector.addressing import UNARY_PARAMS, UnaryRepeatParams, read_form
from ascend_gui.emulator.instructions.vector.casts import cast
from ascend_gui.emulator.kernel.tensors import scalar_raw
from ascend_gui.emulator.machine.checks import (
    require_in_ub,
    require_range,
    require_record,
    require_support,
    whole_number,
)
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import CPP_RECORDS, CppRecord, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Lanes, Span
from ascend_gui.emulator.machine.support import Support
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import FLOAT16, FLOAT32, UINT64, Array
from ascend_gui.tensors.rounding import RoundMode

_LANES = 16  # of int16 in a block, each with its own code


@public
@dataclass
class VdeqInfo:
    scale: Annotated[Sequence[float], "float[16]"] = (0,) * _LANES
    offset: Annotated[Sequence[int], "int16_t[16]"] = (0,) * _LANES
    sign_mode: Annotated[Sequence[bool], "bool[16]"] = (False,) * _LANES


CPP_RECORDS[VdeqInfo] = CppRecord(names={"scale": "vdeqScale", "offset": "vdeqOffset", "sign_mode": "vdeqSignMode"})


@instruction(
    "SetDeqScale",
    Pipe.S,
    "(half scale)",
    "(float scale, int16_t offset, bool sign_mode)",
    "<T>(Local<T> vdeq, VdeqInfo vdeq_info)",
)
def set_deq_scale(
    scale: Any = None, offset: Any = None, sign_mode: bool = False, *, vdeq: Any = None, vdeq_info: Any = None
) -> None:
    """Sets the factor from int32 to float16; or the scale and offset of CastDeq, for all lanes or for each of 16."""
    core = current_core()
    if isinstance(scale, Region):
        vdeq, vdeq_info = scale, offset if vdeq_info is None else vdeq_info
    if vdeq is not None:
        require_in_ub(vdeq)
        require_record("vdeq_info", vdeq_info, VdeqInfo)
        codes = list(map(quant_code, vdeq_info.scale, vdeq_info.offset, vdeq_info.sign_mode))
        require_range("len(vdeq_info.scale)", len(codes), _LANES, _LANES)
        core.issue((table := Access(vdeq.typed(UINT64), Span(_LANES)),), (), vdeq_info)
        table.write(np.array(codes, np.uint64))
        core.registers.deq_codes = table
    elif offset is None:
        core.registers.deq_scale = float(scalar_raw(scale, FLOAT16))
        core.issue((), (), scale)
    else:
        core.registers.deq_codes = quant_code(
            float(scalar_raw(scale, FLOAT32)), whole_number("offset", offset), sign_mode
        )
        core.issue((), (), scale, offset, sign_mode)


_FLAGS = "bool is_vec_deq = true, bool half_block = true>(Local<T> dst, Local<U> src"
_BYTES = "s16,s8 s16,u8"


@instruction(
    "CastDeq",
    Pipe.V,
    f"<T, U, {_FLAGS}, uint32_t count)",
    f"<T, U, bool is_set_mask = true, {_FLAGS}, Mask mask, uint8_t repeat_times, {UNARY_PARAMS})",
    support=Support(f"{_BYTES} s32,f16 | {_BYTES} s32,f16 | | {_BYTES} | |", approximate="*"),
    called_as="CastDeq CastDequant",
)
def cast_deq(
    dst: Region, src: Region, *extent: Any, is_vec_deq: bool = True, half_block: bool = True, **named: Any
) -> None:
    """Scales int32 to float16; or int16 to bytes, which fill one half of each block."""
    core = current_core()
    require_in_ub(dst, src)
    require_support(src.dtype, dst.dtype)
    ending = 1 if len(extent) < 2 or type(extent[1]) is bool else 4
    flags = [is_vec_deq, half_block]
    flags[: len(extent[ending:])] = extent[ending:]  # pyasc takes them by position too
    is_vec_deq, half_block = flags
    if dst.dtype is FLOAT16:
        cast(dst, src, RoundMode.CAST_RINT, *extent[:ending], **named)
        return
    form = read_form(core, src.dtype, UnaryRepeatParams, *extent[:ending], **named)
    (block, repeat), source = form.strides or ((1, 8), (1, 8))
    write = Access(dst[_LANES * half_block], form.lanes(_LANES, 2 * block, 2 * repeat))
    read, setting = Access(src, lanes := form.lanes(_LANES, *source)), core.registers.deq_codes
    if setting is None or isinstance(setting, Access) != is_vec_deq:
        raise fault(
            _("call SetDeqScale first: with a tensor if isVecDeq is true, and else with a scale and an offset.")
        )
    core.issue((write,), (read, *[setting] * is_vec_deq), *form.arguments, flow=_by_lane, write_alignment=_LANES)
    codes = setting.read()[lanes.slots() % _LANES] if is_vec_deq else np.array([setting], np.uint64)
    write.write(to_byte(read.read() * scales(codes), codes).view(dst.dtype.storage), read.defined())


def _by_lane(record: Record, write: int, position: int) -> list[Array]:
    lanes = record.reads[0].pattern
    assert isinstance(lanes, Lanes)
    return [np.array([position]), lanes.slots()[[position]] % _LANES][: len(record.reads)]
