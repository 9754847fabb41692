"""The calls that copy or fill whole fractals."""

from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any

from ascend_gui.emulator.instructions.cube.fractals import move, require_load_operands
from ascend_gui.emulator.instructions.cube.support import LOAD2D, dtype_error
from ascend_gui.emulator.kernel.tensors import scalar_raw
from ascend_gui.emulator.machine.checks import (
    checked_route,
    refuse,
    require_limits,
    require_range,
    require_support,
    unsupported,
)
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import (
    CPP_RECORDS,
    U8,
    U16,
    U32,
    CppRecord,
    Element,
    instruction,
    public,
    register,
)
from ascend_gui.emulator.machine.instruction import Instruction, Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Axis, Grid, Strided
from ascend_gui.emulator.machine.support import Support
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


CPP_RECORDS[LoadData2DParams] = CppRecord(defaults={"repeat_times": 0})


@public
@dataclass
class LoadData2DParamsV2:
    """A block of an NZ matrix, in fractals. The strides go from one column of fractals to the next."""

    m_start_position: U32 = 0
    k_start_position: U32 = 0
    m_step: U16 = 0
    k_step: U16 = 0
    src_stride: int = 0
    dst_stride: U16 = 0
    if_transpose: bool = False
    sid: U8 = 0


@public
@dataclass
class LoadData2dTransposeParams:
    """The start and the source's stride count squares; the gaps count fractals."""

    start_index: U16 = 0
    repeat_times: U8 = 0
    src_stride: U16 = 0
    dst_gap: U16 = 0
    dst_frac_gap: U16 = 0  # between the fractals of one square
    addr_mode: U8 = 0


@public
@dataclass
class LoadData2dTransposeParamsV2:
    """All in fractals."""

    start_index: U16 = 0
    repeat_times: U8 = 0
    src_stride: U16 = 0
    dst_gap: U16 = 0
    dst_frac_gap: U16 = 0
    src_frac_gap: U16 = 0
    addr_mode: U8 = 0


@public
@dataclass
class InitConstValueParams:
    """A block is 32 bytes in L1, and a fractal in L0A and L0B."""

    repeat_times: U16 = 0
    block_num: U16 = 0
    dst_gap: U16 = 0
    init_value: Element = 0


for _record in LoadData2dTransposeParams, LoadData2dTransposeParamsV2:
    _names = [each.name for each in fields(_record)]
    CPP_RECORDS[_record] = CppRecord([" ".join(_names), " ".join(_names[:-1])])
CPP_RECORDS[InitConstValueParams] = CppRecord(["repeat_times block_num dst_gap init_value", "repeat_times init_value"])
_LOAD2D_LIMITS = {"repeat_times": (0, 255), **dict.fromkeys(("start_index", "src_stride", "dst_gap"), (0, 65535))}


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


@instruction(
    "Load2Dv2",
    None,
    "<T>(Local<T> dst, Tensor<T> src, LoadData2DParamsV2 params)",
    traits=Trait.MOVES,
    support=Support("b8 H bf16 fp8 fp4 | | | | |"),
    called_as="LoadData",
)
def load_2d_v2(dst: Region, src: Region, params: LoadData2DParamsV2) -> None:
    """Copies a block of fractals of an NZ matrix, and may transpose it."""
    require_load_operands(dst, src, params, LoadData2DParamsV2)
    require_support(src.dtype)
    route = checked_route(dst, src, {("GM", "L1"), ("L1", "L0A"), ("L1", "L0B")})
    require_limits(params, dict.fromkeys(vars(params), (0, 2**32 - 1)) | dict.fromkeys(("m_step", "k_step"), (0, 255)))
    c0, start = src.dtype.per_block, params.k_start_position * params.src_stride + params.m_start_position
    rows, columns, fractal = params.m_step * FRACTAL_ROWS, params.k_step * c0, FRACTAL_ROWS * c0
    source = Axis(rows, c0, start=start * FRACTAL_ROWS), Axis(columns, 1, c0, params.src_stride * fractal)
    target = Axis(rows, c0), Axis(columns, 1, c0, params.dst_stride * fractal)
    if params.if_transpose and route[0] == "L1":
        if rows % c0 or columns % FRACTAL_ROWS:
            problem = _("a transposed block must be made of whole squares of {side} x {side}.")
            raise fault(problem.format(side=max(c0, FRACTAL_ROWS)))
        target = Axis(rows, 1, c0, params.dst_stride * fractal), Axis(columns, c0)
    move(Access(dst, Strided(target)), Access(src, Strided(source)), params)


@instruction(
    "LoadDataWithTranspose",
    Pipe.MTE1,
    "<T>(Local<T> dst, Local<T> src, LoadData2dTransposeParams params)",
    "<T>(Local<T> dst, Local<T> src, LoadData2dTransposeParamsV2 params)",
    traits=Trait.MOVES | Trait.REPEATS,
    support=Support("b8 H bf16 | s4 b8 H bf16 | b8 H bf16 | | | s8 f16 |"),
)
def load_data_with_transpose(dst: Region, src: Region, params: Any) -> None:
    """Joins fractals to squares, transposes each square, and splits it again."""
    require_load_operands(dst, src, params, LoadData2dTransposeParams, LoadData2dTransposeParamsV2)
    require_support(src.dtype)
    only_right = current_core().chip.family == "950" or src.dtype.bits == 4
    checked_route(dst, src, {("L1", "L0B"), *[("L1", "L0A")] * (not only_right)})
    require_limits(params, dict.fromkeys(vars(params), (0, 65535)) | {"repeat_times": (0, 255), "addr_mode": (0, 1)})
    c0, repeats = src.dtype.per_block, params.repeat_times
    side, fractal = max(c0, FRACTAL_ROWS), FRACTAL_ROWS * c0
    unit = side**2 if isinstance(params, LoadData2dTransposeParams) else fractal
    stride = -params.src_stride if params.addr_mode else params.src_stride
    require_range("start_index", params.start_index, max(-stride * (repeats - 1), 0), 65535)

    def square(gap: int) -> tuple[Axis, Axis]:
        return Axis(side, c0, FRACTAL_ROWS, (1 + gap) * fractal), Axis(side, 1, c0, (1 + gap) * fractal)

    walk = Axis(repeats, stride * unit, start=1 - repeats if stride < 0 else 0)
    lowest = params.start_index + min(0, (repeats - 1) * stride)
    source = Strided((walk, *square(getattr(params, "src_frac_gap", 0))[::-1]))
    target = Strided((Axis(repeats, (1 + params.dst_gap) * fractal), *square(params.dst_frac_gap)))
    move(Access(dst, target), Access(Region.__getitem__(src, lowest * unit), source), params)


_FILLS = Trait.MOVES | Trait.FILLS | Trait.REPEATS


@instruction(
    "InitConstValue",
    Pipe.MTE2,
    "<T>(Local<T> dst, InitConstValueParams<T> init_const_value_params)",
    traits=_FILLS,
    support=Support("H bf16 | H bf16 | H bf16 | s16 u16 f16 | f16 | s8 f16 | f16"),
    called_as="InitConstValue Fill",
)
def init_const_value(dst: Region, init_const_value_params: InitConstValueParams) -> None:
    """Writes one value to blocks of L1, L0A or L0B. For the last two it runs on MTE1."""
    params, family = init_const_value_params, current_core().chip.family
    require_load_operands(dst, dst, params, InitConstValueParams)
    require_support(dst.dtype)
    require_limits(params, dict.fromkeys(("repeat_times", "block_num", "dst_gap"), (0, 32767)))
    if dst.memory.name not in ("L1", *("L0A", "L0B") * (family != "950")):
        raise unsupported(_("a tensor in {memory}").format(memory=dst.memory.name), lambda other: False)
    block, count, gap = (
        dst.dtype.per_block * (1 if dst.memory.name == "L1" else FRACTAL_ROWS),
        params.block_num,
        params.dst_gap,
    )
    if family in ("310P", "910"):  # each repeat fills one fractal
        block, count, gap = dst.dtype.per_block * FRACTAL_ROWS, 1, 0
    write = Access(dst, Grid((params.repeat_times, count * block), ((count + gap) * block, 1)))
    (_fill if dst.memory.name == "L1" else _fill_l0)(write, params)


def _fill(write: Access, params: InitConstValueParams) -> None:
    raw = scalar_raw(params.init_value, write.region.dtype)
    current_core().issue((write,), (), params)
    write.write(raw)


_fill_l0 = register(
    Instruction("L0::InitConstValue", Pipe.MTE1, (), _FILLS),
    _fill,
)
