"""The calls that set the cube's registers for a later Load3D, Mmad or copy out of L0C."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from ascend_gui.emulator.machine.checks import (
    require_limits,
    require_range,
    require_record,
    require_support,
    require_tensors,
    whole_number,
)
from ascend_gui.emulator.machine.core import Core, current_core, fault
from ascend_gui.emulator.machine.declaring import U8, U16, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _


@public
@dataclass
class LoadDataRepeatParam:
    repeat_stride: U16 = 0  # in fractals
    repeat_time: U8 = 1
    repeat_mode: U8 = 0  # 0 moves the window down, and 1 across


@public
@dataclass
class LoadDataRepeatParamWithStride(LoadDataRepeatParam):
    dst_stride: U16 = 0  # fractals from one column of fractals to the next


@public
class HF32Mode(Enum):
    ENABLE = 0
    DISABLE = 1


@public
class HF32TransMode(Enum):
    NEAREST_ZERO = 0
    NEAREST_EVEN = 1


_LATER = Support("* | * | * | | | *")


def _set(setting: str, value: object, *arguments: object) -> None:
    core = current_core()
    require_support()
    core.issue((), (), *arguments)
    core.registers.cube[setting] = value


def _set_repeat(param: LoadDataRepeatParam, kind: type) -> None:
    require_record("param", param, kind)
    require_limits(param, {"repeat_stride": (0, 65535), "repeat_time": (0, 255), "repeat_mode": (0, 1)})
    _set("repeat", replace(param), param)


@instruction("SetLoadDataRepeat", Pipe.S, "(LoadDataRepeatParam param)", support=_LATER)
def set_load_data_repeat(param: LoadDataRepeatParam) -> None:
    """Makes each later Load3D load several windows, and join them."""
    _set_repeat(param, LoadDataRepeatParam)


@instruction(
    "SetLoadDataRepeatWithStride", Pipe.S, "(LoadDataRepeatParamWithStride param)", support=Support("* | | | | |")
)
def set_load_data_repeat_with_stride(param: LoadDataRepeatParamWithStride) -> None:
    """As SetLoadDataRepeat, with the spacing of the fractals that LoadDataWithStride writes."""
    _set_repeat(param, LoadDataRepeatParamWithStride)


@instruction("SetLoadDataBoundary", Pipe.S, "(uint32_t boundary)", support=Support("| * | | * | |"))
def set_load_data_boundary(boundary: int) -> None:
    """Makes L1 a ring of this many bytes for Load3D; Load3Dv1 counts blocks. 0 turns that off."""
    require_range("boundary", boundary, 0, 2**32 - 1)
    _set("boundary", int(boundary), boundary)


@instruction("SetHF32Mode", Pipe.S, "(HF32Mode hf32_mode)", "(bool hf32_mode)", support=_LATER)
def set_hf32_mode(hf32_mode: HF32Mode | bool) -> None:
    """Makes Mmad round float32 operands to fewer bits first."""
    _set("hf32", hf32_mode in (HF32Mode.ENABLE, True), hf32_mode)


@instruction("SetHF32TransMode", Pipe.S, "(HF32TransMode trans_mode)", "(bool trans_mode)", support=_LATER)
def set_hf32_trans_mode(trans_mode: HF32TransMode | bool) -> None:
    """Chooses how that rounding settles a tie."""
    _set("hf32 ties", trans_mode in (HF32TransMode.NEAREST_ZERO, True), trans_mode)


@instruction("SetMMLayoutTransform", Pipe.S, "(bool mm_layout_mode)", support=_LATER)
def set_mm_layout_transform(mm_layout_mode: bool) -> None:
    """Chooses the order in which Mmad makes its fractals. The values stay the same."""
    _set("by columns", bool(mm_layout_mode), mm_layout_mode)


@instruction("SetMMRowMajor", Pipe.S, "()", support=_LATER, called_as="SetMMRowMajor SetMMColumnMajor")
def set_mm_row_major() -> None:
    """The newer names of SetMMLayoutTransform."""
    _set("by columns", None)


@instruction(
    "SetFixpipeNz2ndFlag",
    Pipe.S,
    "(uint16_t nd_num, uint16_t src_nd_stride, On950<uint32_t,uint16_t> dst_nd_stride)",
    support=_LATER,
)
def set_fixpipe_nz2nd_flag(nd_num: int, src_nd_stride: int, dst_nd_stride: int) -> None:
    """Sets how many matrices a DataCopy out of L0C turns to ND, and their strides."""
    given = {"nd_num": nd_num, "src_nd_stride": src_nd_stride, "dst_nd_stride": dst_nd_stride}
    _set("matrices", [whole_number(*each) for each in given.items()], *given.values())


@instruction("SetFixpipePreQuantFlag", Pipe.S, "(uint64_t config)", support=_LATER)
def set_fix_pipe_pre_quant_flag(config: int) -> None:
    """Sets the one scale and offset of a DataCopy out of L0C."""
    require_range("config", config, 0, 2**64 - 1)
    _set("code", int(config), config)


@instruction(
    "SetFixPipeConfig",
    Pipe.S,
    "<T, bool _set_relu = false>(Local<T> quant_pre, bool _is_unit_flag = false)",
    "<T>(Local<T> _relu_pre, Local<T> quant_pre, bool _is_unit_flag = false)",
    support=_LATER,
)
def set_fix_pipe_config(quant_pre: Region) -> None:
    """Names the tensor in the Fixpipe buffer that has a scale and an offset for each column."""
    require_tensors(quant_pre)
    is_table = quant_pre.memory.name == "FB"  # one in L0C only clears the unit flags
    _set("codes" if is_table else "unit flags", quant_pre.pinned(), quant_pre)


def setting(core: Core, name: str, setter: str) -> Any:
    if name not in core.registers.cube:
        raise fault(_("it needs {call} first.").format(call=setter))
    return core.registers.cube[name]
