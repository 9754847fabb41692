"""LoadData, which is Load2D or Load3D by its parameters."""

from dataclasses import dataclass
from functools import lru_cache

from ascend_gui.emulator.instructions.cube.fractals import move, require_load_operands
from ascend_gui.emulator.instructions.cube.load3d import (
    DEFAULT_CONFIG,
    IsResetLoad3dConfig,
    LoadData3DParamsV2,
    load_3d,
)
from ascend_gui.emulator.instructions.cube.support import LOAD2D, dtype_error
from ascend_gui.emulator.machine.checks import (
    refuse,
    require_limits,
)
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import U8, U16, instruction, public
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Axis, Strided
from ascend_gui.i18n import _
from ascend_gui.tensors.layouts import FRACTAL_ROWS


@public
@dataclass
class LoadData2DParams:
    """In fractals. The source's stride goes start to start; the gap goes from an end to the next start."""

    start_index: U16 = 0
    repeat_times: U8 = 1
    src_stride: U16 = 0
    sid: U8 = 0
    dst_gap: U16 = 0
    if_transpose: bool = False
    addr_mode: U8 = 0  # 1 walks the source backwards


_LOAD2D_LIMITS = {"repeat_times": (0, 255), **dict.fromkeys(("start_index", "src_stride", "dst_gap"), (0, 65535))}


@public
def load_data(
    dst: Region,
    src: Region,
    params: LoadData2DParams | LoadData3DParamsV2,
    config: IsResetLoad3dConfig = DEFAULT_CONFIG,
) -> None:
    """Load2D or Load3D, by its parameters. `config` is the template argument of the C++ call."""
    if isinstance(params, LoadData3DParamsV2):
        load_3d(dst, src, params, config)
    else:
        load_2d(dst, src, params)


@instruction(
    "Load2D",
    None,
    "<T>(Local<T> dst, Tensor<T> src, LoadData2DParams params)",
    traits=Trait.MOVES | Trait.REPEATS,
    support=LOAD2D,
    called_as="LoadData",
)
def load_2d(dst: Region, src: Region, params: LoadData2DParams) -> None:
    """Copies whole fractals towards L0A or L0B, and may transpose each."""
    require_load_operands(dst, src, params, LoadData2DParams)
    core, dtype = current_core(), src.dtype
    refuse(dtype_error("Load2D", LOAD2D, core.chip, dtype))
    is_950, from_gm, to_l1 = core.chip.family == "950", src.memory.is_global, dst.memory.name == "L1"
    to_l0 = dst.memory.name in ("L0A", "L0B")
    if not ((from_gm and to_l1) or (to_l0 and (src.memory.name == "L1" or (from_gm and not is_950)))):
        message = _("{chip} cannot load from {source} to {target}.")
        refuse(message.format(chip=core.chip.name, source=src.memory.name, target=dst.memory.name))
    require_limits(params, _LOAD2D_LIMITS)
    if params.if_transpose and (from_gm or dtype.bits != 16):
        refuse(_("ifTranspose works only for 16-bit data in L1."))
    stride = -params.src_stride if params.addr_mode else params.src_stride
    if params.addr_mode and (not to_l1 or params.start_index + (params.repeat_times - 1) * stride < 0):
        refuse(_("addrMode 1 is for GM to L1, and may not walk back past the source's start."))
    if is_950 and params.dst_gap:
        core.note(NoteKind.PITFALL, _("The 950 ignores the dstGap of Load2D."))
    c0, gap = dtype.per_block, 0 if is_950 else params.dst_gap
    target, source = _walks(params.repeat_times, stride, gap, c0, transposed=bool(params.if_transpose))
    lowest = params.start_index + min(0, (params.repeat_times - 1) * stride)
    move(Access(dst, target), Access(src[lowest * FRACTAL_ROWS * c0 :], source), params)


@lru_cache(maxsize=64)
def _walks(repeats: int, stride: int, gap: int, c0: int, *, transposed: bool) -> tuple[Strided, Strided]:
    """The patterns of the target, and of the source from its lowest fractal."""
    fractal, within = FRACTAL_ROWS * c0, (Axis(FRACTAL_ROWS, c0), Axis(c0, 1))
    forth = Axis(repeats, (1 + gap) * fractal)
    walk = Axis(repeats, stride * fractal, start=1 - repeats if stride < 0 else 0)
    return Strided((forth, *within)), Strided((walk, *(within[::-1] if transposed else within)))
