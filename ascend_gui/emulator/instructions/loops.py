"""The 950's copies with several loops: loop mode around a copy between GM and UB, and NDDMA."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np

from ascend_gui.emulator.kernel.tensors import scalar_raw
from ascend_gui.emulator.machine.checks import (
    checked_route,
    not_emulated,
    require_limits,
    require_range,
    require_record,
    require_support,
    require_tensors,
)
from ascend_gui.emulator.machine.core import Core, current_core
from ascend_gui.emulator.machine.declaring import (
    CPP_RECORDS,
    PUBLIC,
    U16,
    U32,
    U64,
    CppRecord,
    Element,
    instruction,
    public,
)
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Grid, Listed
from ascend_gui.emulator.machine.support import Support
from ascend_gui.emulator.machine.trace import with_filler
from ascend_gui.i18n import _

_UNSET = 0xFFFF


@public
class DataCopyMVType(IntEnum):
    UB_TO_OUT = 0
    OUT_TO_UB = 1


@public
@dataclass
class LoopModeParams:
    """Strides go start to start, in bytes. Loop 1 is the inner one."""

    loop1_size: U32 = 0
    loop2_size: U32 = 0
    loop1_src_stride: U64 = 0
    loop1_dst_stride: U64 = 0
    loop2_src_stride: U64 = 0
    loop2_dst_stride: U64 = 0


_ONLY_950 = Support("* | | | | |")


def _route(direction: DataCopyMVType) -> tuple[str, str]:
    require_support()
    require_range("type", direction, 0, 1)
    return ("GM", "UB") if direction else ("UB", "GM")


@instruction("SetLoopModePara", Pipe.S, "(LoopModeParams loop_params, DataCopyMVType type)", support=_ONLY_950)
def set_loop_mode_para(loop_params: LoopModeParams, type: DataCopyMVType) -> None:
    """Puts two loops around each later copy in one direction."""
    core, route = current_core(), _route(type)
    require_record("loop_params", loop_params, LoopModeParams)
    require_limits(loop_params, {name: (0, 2 ** (21 if "size" in name else 40) - 1) for name in vars(loop_params)})
    core.issue((), (), loop_params, type)
    core.registers.loops[route] = replace(loop_params)


@instruction("ResetLoopModePara", Pipe.S, "(DataCopyMVType type)", support=_ONLY_950)
def reset_loop_mode_para(type: DataCopyMVType) -> None:
    """Takes those loops away."""
    core = current_core()
    core.registers.loops.pop(_route(type), None)
    core.issue((), (), type)


def copied_in_loops(core: Core, copy: Callable[..., None], dst: Region, src: Region, *arguments: object) -> bool:
    """Runs a copy once for each turn, if its route has loops."""
    require_tensors(dst, src)
    if not (loops := core.registers.loops.pop(route := (src.memory.kind, dst.memory.kind), None)):
        return False
    for outer, inner in np.ndindex(loops.loop2_size, loops.loop1_size):
        to = outer * loops.loop2_dst_stride + inner * loops.loop1_dst_stride
        whence = outer * loops.loop2_src_stride + inner * loops.loop1_src_stride
        if (to | whence) % (size := src.dtype.sizeof()):
            raise not_emulated(_("A loop stride that ends inside an element"))
        copy(dst[to // size], src[whence // size], *arguments)
    core.registers.loops[route] = loops
    return True


@public
class NdDmaConfig(NamedTuple):
    is_nearest_value_mode: bool = False  # pads with the edge's value
    loop_lp_size: U16 = _UNSET  # for all loops, in place of their own
    loop_rp_size: U16 = _UNSET
    asc_optimize: bool = False


DEFAULT_ND_DMA = PUBLIC["kDefaultNdDmaConfig"] = NdDmaConfig()


@public
@dataclass
class NdDmaLoopInfo:
    """In elements, for each loop from the innermost on."""

    loop_src_stride: Annotated[Sequence[int], "uint64_t[dim]"] = ()
    loop_dst_stride: Annotated[Sequence[int], "uint32_t[dim]"] = ()
    loop_size: Annotated[Sequence[int], "uint32_t[dim]"] = ()
    loop_lp_size: Annotated[Sequence[int], "uint8_t[dim]"] = ()  # padding before and after
    loop_rp_size: Annotated[Sequence[int], "uint8_t[dim]"] = ()


@public
@dataclass
class NdDmaParams:
    loop_info: Annotated[NdDmaLoopInfo, "NdDmaLoopInfo<dim>"] = field(default_factory=NdDmaLoopInfo)
    constant_value: Element = 0


CPP_RECORDS[NdDmaConfig] = CppRecord(members=f"static constexpr uint16_t unsetPad = {_UNSET};", is_aggregate=True)
CPP_RECORDS[NdDmaLoopInfo] = CppRecord(template="uint8_t dim", is_aggregate=True)
CPP_RECORDS[NdDmaParams] = CppRecord(template="typename T, uint8_t dim", is_aggregate=True)


@instruction(
    "NdDma",
    Pipe.MTE2,
    "<T, uint8_t _dim, NdDmaConfig config = kDefaultNdDmaConfig>"
    "(Local<T> dst, Global<T> src, NdDmaParams<T,_dim> params)",
    traits=Trait.MOVES | Trait.FILLS,
    support=_ONLY_950,
    called_as="DataCopy",
)
def copy_nd(dst: Region, src: Region, params: NdDmaParams, config: NdDmaConfig = DEFAULT_ND_DMA) -> None:
    """Copies from GM to UB in up to five loops with any strides, and pads each."""
    checked_route(dst, src, {("GM", "UB")})
    require_support()
    require_record("params", params, NdDmaParams)
    require_record("loop_info", info := params.loop_info, NdDmaLoopInfo)
    require_range("dim", dim := len(info.loop_size), 1, 5)
    sizes, steps, src_steps = (
        _outermost_first(each, dim) for each in (info.loop_size, info.loop_dst_stride, info.loop_src_stride)
    )
    before, after = (
        _outermost_first(own if shared == _UNSET else [shared] * dim, dim)
        for own, shared in ((info.loop_lp_size, config.loop_lp_size), (info.loop_rp_size, config.loop_rp_size))
    )
    whole = Grid(tuple(map(sum, zip(before, sizes, after, strict=True))), steps)
    require_range("loop_size", math.prod(whole.shape), 0, dst.memory.size * 8 // dst.dtype.bits)
    source, padding = Grid(sizes, src_steps), list(zip(before, after, strict=True))
    writes: list[Access] = [Access(dst, Grid(sizes, steps, int(np.dot(before, steps))))]
    read = Access(src, source)
    if whole.shape != sizes and config.is_nearest_value_mode and 0 not in sizes:
        writes, read = [Access(dst, whole)], Access(src, Listed(np.pad(source.selector(), padding, "edge")))
    elif whole.shape != sizes:
        writes.append(Access(dst, Listed(whole.selector()[~np.pad(np.ones(sizes, bool), padding)])))
    current_core().issue(tuple(writes), (read,), params, config, flow=with_filler)
    for filler in writes[1:]:
        filler.write(scalar_raw(params.constant_value, dst.dtype))
    writes[0].copy(read)


def _outermost_first(values: Sequence[int], dim: int) -> tuple[int, ...]:
    for value in values:
        require_range("loop_info", value, 0, 2**40 - 1)
    return tuple(map(int, [*values, *[0] * dim][:dim]))[::-1]


@instruction("NdDmaDci", Pipe.S, "()", support=_ONLY_950)
def nd_dma_dci() -> None:
    """Clears the cache of NDDMA, which the emulator does not have."""
    require_support()
    current_core().issue((), ())
