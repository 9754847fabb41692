"""The forms of DataCopy that change a matrix's layout on its way."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

import numpy as np

from ascend_gui.emulator.instructions.across_cores import reached
from ascend_gui.emulator.machine.checks import checked_route, require_family, require_limits, require_record
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import U16, U32, U64, public
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Axis, Strided
from ascend_gui.emulator.machine.trace import with_filler
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import UINT8
from ascend_gui.tensors.layouts import FRACTAL_ROWS

_Wide = Annotated[int, "On950<uint64_t, uint16_t>"]
_SMALL_C0 = 4


class Conversion(ABC):
    """The parameters of a DataCopy that changes the layout on its way."""

    @abstractmethod
    def copy(self, dst: Region, src: Region, enable_small_c0: bool = False) -> None: ...


@public
@dataclass
class Nd2NzParams(Conversion):
    nd_num: U16 = 0
    n_value: U16 = 0
    d_value: _Wide = 0
    src_nd_matrix_stride: _Wide = 0
    src_d_value: _Wide = 0
    dst_nz_c0_stride: U16 = 0  # in blocks
    dst_nz_n_stride: U16 = 0  # in blocks
    dst_nz_matrix_stride: _Wide = 0

    def copy(self, dst: Region, src: Region, enable_small_c0: bool = False) -> None:
        core, route = current_core(), checked_route(dst, src, {("GM", "L1"), ("GM", "UB"), ("UB", "L1")})
        if route != ("GM", "L1"):
            require_family(_("the ND-to-NZ copy from {0} to {1}").format(*route), "950", "A2", "310P")
        elif core.chip.family in ("310B", "910"):
            text = _("The vendor's pages list no ND-to-NZ copy for {chip}, but its headers have one. It ran here.")
            core.note(NoteKind.ASSUMED, text.format(chip=core.chip.name))
        _to_nz(reached(core, dst, src), src, self, is_small=enable_small_c0)


@public
@dataclass
class Dn2NzParams(Conversion):
    """As Nd2NzParams, for a source that is stored column by column."""

    dn_num: U16 = 0
    n_value: U16 = 0
    d_value: U32 = 0
    src_dn_matrix_stride: U64 = 0
    src_d_value: U64 = 0
    dst_nz_c0_stride: U16 = 0
    dst_nz_n_stride: U16 = 0
    dst_nz_matrix_stride: U32 = 0

    def copy(self, dst: Region, src: Region, enable_small_c0: bool = False) -> None:
        checked_route(dst, src, {("GM", "L1")})
        require_family("Dn2NzParams", "950")
        _to_nz(dst, src, self, is_small=enable_small_c0)


def _to_nz(dst: Region, src: Region, params: Nd2NzParams | Dn2NzParams, *, is_small: bool) -> None:
    core = current_core()
    require_record("intri_params", params, type(params))
    if src.dtype.bits < 8:  # its parameters count bytes
        dst, src = dst.typed(UINT8), src.typed(UINT8)
    wide, fields = 2**40 - 1 if core.chip.family == "950" else 65535, vars(params)
    count, height, width = list(fields.values())[:3]
    matrix_stride = 16384 if dst.memory.kind == "L1" and core.chip.family != "950" else wide
    # A stride that is never taken may be 0.
    lows = 0, 0, 0, 0, height > 1, width > src.dtype.per_block, height > 1 and not is_small, 0
    highs = 4095, 16384, _SMALL_C0 if is_small else wide, wide, wide, 16384, 16384, matrix_stride if count > 1 else wide
    require_limits(params, {name: (int(low), high) for name, low, high in zip(fields, lows, highs, strict=True)})
    nd, nz, *spare = nz_patterns(src.dtype.per_block, is_small, isinstance(params, Dn2NzParams), *fields.values())
    target, source, fillers = Access(dst, nz), Access(src, nd), [Access(dst, pattern) for pattern in spare]
    core.issue((target, *fillers), (source,), params, flow=with_filler)
    for filler in fillers:
        filler.write(np.zeros((), dst.dtype.storage))
    target.copy(source)


@lru_cache(maxsize=64)
def nz_patterns(c0: int, is_small: bool, by_column: bool, *fields: int) -> list[Strided]:
    """The patterns of the source, of the target, and of the filler in the target's last blocks if there is any."""
    params = Nd2NzParams(*fields)
    count, height, width = params.nd_num, params.n_value, params.d_value
    down, along = (1, params.src_d_value) if by_column else (params.src_d_value, 1)
    nd = Axis(count, params.src_nd_matrix_stride), Axis(height, down), Axis(width, along)
    c0, pitch = (_SMALL_C0, _SMALL_C0) if is_small else (c0, params.dst_nz_n_stride * c0)
    rows = Axis(count, params.dst_nz_matrix_stride), Axis(height, pitch)
    across = Axis(width, 1, c0, params.dst_nz_c0_stride * c0)
    spare = [Strided((*rows, across._replace(start=width, length=-width % c0)))] if width % c0 else []
    return [Strided(nd), Strided((*rows, across)), *spare]


@public
@dataclass
class Nz2NdParamsFull(Conversion):
    nd_num: U16 = 1
    n_value: U16 = 0
    d_value: U16 = 0
    src_nd_matrix_stride: U16 = 1  # in 256 elements
    src_n_stride: U16 = 0  # in 16 elements, from one column of fractals to the next
    dst_d_stride: U16 = 0
    dst_nd_matrix_stride: U16 = 1

    def copy(self, dst: Region, src: Region, enable_small_c0: bool = False) -> None:
        checked_route(dst, src, {("UB", "GM")})
        require_family("Nz2NdParamsFull", "950", "A2", "310P")
        require_record("intri_params", self, Nz2NdParamsFull)
        require_limits(self, dict.fromkeys(vars(self), (0, 65535)))
        side, count, height, width = FRACTAL_ROWS, self.nd_num, self.n_value, self.d_value
        across = Axis(width, 1, side, self.src_n_stride * side)
        source = Access(src, Strided((Axis(count, self.src_nd_matrix_stride * side**2), Axis(height, side), across)))
        nd = Axis(count, self.dst_nd_matrix_stride), Axis(height, self.dst_d_stride), Axis(width, 1)
        current_core().issue((target := Access(dst, Strided(nd)),), (source,), self)
        target.copy(source)
