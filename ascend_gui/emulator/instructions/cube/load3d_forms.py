"""The other ways to call Load3D: with packed parameters, with a stride, and the first version."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from ascend_gui.emulator.instructions.cube.fractals import require_load_operands
from ascend_gui.emulator.instructions.cube.img2col import Sweep, Taps
from ascend_gui.emulator.instructions.cube.load3d import (
    DEFAULT_CONFIG,
    IsResetLoad3dConfig,
    LoadData3DParamsV2,
    copy_window,
    load_windows,
    read_registers,
    window_errors,
)
from ascend_gui.emulator.instructions.cube.settings import LoadDataRepeatParamWithStride
from ascend_gui.emulator.instructions.cube.support import LOAD3D, LOAD3D_V1
from ascend_gui.emulator.machine.checks import not_emulated, refuse, require_limits, require_support
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import U8, U16, U64, Element, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Axis, Strided
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BLOCK_BYTES
from ascend_gui.tensors.layouts import FRACTAL_ROWS


@public
@dataclass
class LoadData3DParamsV2Pro:
    """It takes the image and the pad value from the registers."""

    channel_size: U16 = 0
    en_transpose: bool = False
    en_small_k: bool = False  # no chip has it
    filter_size_w: bool = False
    filter_size_h: bool = False
    f_matrix_ctrl: bool = False
    ext_config: U64 = 0
    filter_config: U64 = 0x010101010101


@public
@dataclass
class LoadData3DParamsV1:
    pad_list: Annotated[Sequence[int], "uint8_t[4]"] = (0, 0, 0, 0)
    l1_h: U16 = 0
    l1_w: U16 = 0
    c1_index: U16 = 0  # with the next two, the first column
    fetch_filter_w: U8 = 0
    fetch_filter_h: U8 = 0
    left_top_w: Annotated[int, "int16_t"] = 0  # the corner of the first row's window, in the image
    left_top_h: Annotated[int, "int16_t"] = 0
    stride_w: U8 = 0
    stride_h: U8 = 0
    filter_w: U8 = 0
    filter_h: U8 = 0
    dilation_filter_w: U8 = 0
    dilation_filter_h: U8 = 0
    jump_stride: U8 = 0  # fractals in dst from one repeat to the next
    repeat_mode: U8 = 0  # 0 moves across, and 1 down
    repeat_time: U8 = 0
    c_size: U8 = 0
    pad_value: Element = 0

    @classmethod
    def of(cls, window: Taps, pad_value: float = 0) -> "LoadData3DParamsV1":
        """The load of the first 16 rows of a window."""
        (geometry, rows, columns), later = window, vars(LoadData3DParamsV2.of(window, pad_value))
        (ho, wo), (channel, kh, kw) = divmod(rows.start, geometry.across.stops), geometry.tap(columns.start)
        later.update(filter_w=geometry.across.taps, filter_h=geometry.down.taps)  # it has no bit for 256 more
        return cls(
            **{name: later[name] for name in later.keys() & cls.__dataclass_fields__},
            c1_index=int(channel) // geometry.c0,
            fetch_filter_w=int(kw),
            fetch_filter_h=int(kh),
            left_top_w=geometry.across.at(wo, 0),
            left_top_h=geometry.down.at(ho, 0),
            jump_stride=1,
            repeat_time=-(-len(columns) // geometry.c0),
        )


_EXTENTS = "k_extension", "m_extension", "k_start_pt", "m_start_pt"  # 16 bits each, from the lowest
_FILTER = "stride_w", "stride_h", "filter_w", "filter_h", "dilation_filter_w", "dilation_filter_h"  # 8 bits each
_V1_LIMITS = {
    **dict.fromkeys(("filter_w", "filter_h", "repeat_time"), (1, 255)),
    **dict.fromkeys(("left_top_w", "left_top_h"), (-255, 32767)),
    **dict.fromkeys(("fetch_filter_w", "fetch_filter_h"), (0, 254)),
    **dict.fromkeys(("repeat_mode", "c_size"), (0, 1)),
    "c1_index": (0, 4095),
    "jump_stride": (1, 127),
}
_CONFIGURED = (
    "<T, IsResetLoad3dConfig config = IS_RESER_LOAD3D_DEFAULT_CONFIG>(Local<T> dst, Local<T> src, {}<T> params)"
)
_LOADS = Trait.MOVES | Trait.FILLS


def _as_v2(params: Any, **more: Any) -> LoadData3DParamsV2:
    shared = vars(params).keys() & LoadData3DParamsV2.__dataclass_fields__
    return LoadData3DParamsV2(**{name: getattr(params, name) for name in shared}, **more)


def _repeat_stride() -> int:
    repeat = current_core().registers.cube.get("repeat")
    if not isinstance(repeat, LoadDataRepeatParamWithStride):
        raise fault(_("it needs {call} first.").format(call="SetLoadDataRepeatWithStride"))
    return repeat.dst_stride


@instruction(
    "Load3DPro",
    Pipe.MTE1,
    "<T>(Local<T> dst, Local<T> src, LoadData3DParamsV2Pro params)",
    traits=_LOADS,
    support=LOAD3D["L0A"],
    called_as="LoadData",
)
def load_3d_pro(dst: Region, src: Region, params: LoadData3DParamsV2Pro) -> None:
    """Load3D with its parameters packed in two words."""
    require_load_operands(dst, src, params, LoadData3DParamsV2Pro)
    fields = {name: params.ext_config >> 16 * at & 0xFFFF for at, name in enumerate(_EXTENTS)}
    fields |= {name: params.filter_config >> 8 * at & 0xFF for at, name in enumerate(_FILTER)}
    stride = _repeat_stride() if current_core().chip.family == "950" else None
    load_windows(dst, src, _as_v2(params, **fields), IsResetLoad3dConfig(False, False), (params,), stride)


@instruction(
    "LoadDataWithStride",
    Pipe.MTE1,
    _CONFIGURED.format("LoadData3DParamsV2"),
    traits=_LOADS,
    support=Support("* | | | | |"),
)
def load_data_with_stride(
    dst: Region, src: Region, params: LoadData3DParamsV2, config: IsResetLoad3dConfig = DEFAULT_CONFIG
) -> None:
    """Load3D with the spacing of fractals that SetLoadDataRepeatWithStride gave."""
    require_load_operands(dst, src, params, LoadData3DParamsV2)
    require_support()
    load_windows(dst, src, params, config, (params, config), _repeat_stride())


@instruction(
    "Load3Dv1",
    Pipe.MTE1,
    _CONFIGURED.format("LoadData3DParamsV1"),
    traits=_LOADS,
    support=LOAD3D_V1,
    called_as="LoadData",
)
def load_3d_v1(
    dst: Region, src: Region, params: LoadData3DParamsV1, config: IsResetLoad3dConfig = DEFAULT_CONFIG
) -> None:
    """Copies a row or a column of fractals of an image's img2col matrix, one in each repeat."""
    require_load_operands(dst, src, params, LoadData3DParamsV1)
    require_support(src.dtype)
    require_limits(params, _V1_LIMITS)
    if params.c_size:
        raise not_emulated("cSize = 1")
    c0, is_down, taps = src.dtype.per_block, params.repeat_mode, params.filter_h * params.filter_w
    first = params.c1_index * taps + params.fetch_filter_h * params.filter_w + params.fetch_filter_w  # in fractals
    height, width = (params.repeat_time, 1) if is_down else (1, params.repeat_time)
    (geometry, _rows, _columns), pad = read_registers(dst, src, _as_v2(params), config)
    geometry = replace(geometry, channels=-(-(first + width) // taps) * c0)
    top = _stop(geometry.down, params.left_top_h) * geometry.across.stops + _stop(geometry.across, params.left_top_w)
    window = Taps(geometry, range(top, top + height * FRACTAL_ROWS), range(first * c0, (first + width) * c0))
    for _field, error in window_errors(window, src.dtype):
        refuse(error)
    if dst.memory.name == "L0B":
        current_core().note(NoteKind.ASSUMED, _("Assumed: Load3Dv1 writes the same fractals to L0B as to L0A."))
    jump = params.jump_stride * FRACTAL_ROWS * c0
    axes = Axis(len(window.rows), c0, FRACTAL_ROWS, jump), Axis(len(window.columns), 1, c0, jump)
    copy_window(Access(dst, Strided(axes)), src, window, pad, (params, config), boundary_unit=BLOCK_BYTES)


def _stop(sweep: Sweep, corner: int) -> int:
    """At which of its stops the filter has this corner."""
    stop, rest = divmod(corner + sweep.before, sweep.stride)
    if rest or stop < 0:
        problem = _("the filter never stops at {corner}: it starts at {first} and moves by {stride}.")
        raise fault(problem.format(corner=corner, first=-sweep.before, stride=sweep.stride))
    return stop
