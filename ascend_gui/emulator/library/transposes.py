"""The library's Transpose: between the layouts of attention's heads, and of plain axes. And TransData."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.vector.transposes import TransposeType
from ascend_gui.emulator.kernel.python_only import DataFormat
from ascend_gui.emulator.library.declaring import TEMP, chips, library_call
from ascend_gui.emulator.library.shaping import MOVES, move, require_pair
from ascend_gui.emulator.library.tilings import sent, sizes
from ascend_gui.emulator.machine.checks import not_emulated, require_range
from ascend_gui.emulator.machine.core import fault
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Grid, Listed, Span
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.shapes import round_up

_SHAPE = "param0 param1 param2 param3"  # where our tiling keeps it, with zeros for axes that it lacks
Place = Callable[[Sequence[Array], Sequence[int]], Array]  # the offsets of [batch, head, row, column] in a layout


def _nz(matrix: Array, row: Array, column: Array, rows: int, columns: int) -> Array:
    rows, columns = round_up(rows, FRACTAL_ROWS), round_up(columns, FRACTAL_ROWS)
    band, within = np.divmod(column, FRACTAL_ROWS)
    return np.asarray(matrix * rows * columns + (band * rows + row) * FRACTAL_ROWS + within)


def _by_head(at: Sequence[Array], size: Sequence[int]) -> Array:
    return _nz(at[0] * size[1] + at[1], at[2], at[3], size[2], size[3])


def _by_row(at: Sequence[Array], size: Sequence[int]) -> Array:
    return _nz(at[0] * size[2] + at[2], at[1], at[3], size[1], size[3])


def _merged(at: Sequence[Array], size: Sequence[int]) -> Array:
    return _nz(at[0], at[2], at[1] * size[3] + at[3], size[2], size[1] * size[3])


def _plain(*order: int) -> Place:
    return lambda at, size: np.asarray(
        np.ravel_multi_index([at[axis] for axis in order], [size[axis] for axis in order])
    )


_OF_HEADS: dict[str, tuple[Place, Place]] = {  # the source's layout, and the result's
    "NZ2ND_0213": (_by_head, _plain(0, 2, 1, 3)),
    "NZ2NZ_0213": (_by_head, _by_row),
    "NZ2NZ_012_WITH_N": (_merged, _by_head),
    "NZ2ND_012_WITH_N": (_merged, _plain(0, 1, 2, 3)),
    "NZ2ND_012_WITHOUT_N": (_by_head, _plain(0, 2, 1, 3)),
    "NZ2NZ_012_WITHOUT_N": (_by_head, _merged),
}
_ORDERS = {"ND2ND_ONLY": (0, 2, 1), "ND2ND_021": (0, 2, 1), "ND2ND_102": (1, 0, 2), "ND2ND_210": (2, 1, 0)}


@library_call(
    "ConfusionTranspose",
    f"<T>(Local<T> dst, Local<T> src, {TEMP}|, TransposeType kind, {sent('ConfusionTransposeTiling', _SHAPE)})",
    support=chips("H", later="b8 bf16", exact=True),
    traits=MOVES,
    called_as="ConfusionTranspose Transpose",
)
def transpose(
    dst: Region, src: Region, kind: TransposeType, tiling: Any = None, temp_buffer: Region | None = None, **given: Any
) -> None:
    """Swaps axes, or splits or merges the heads of a tensor in NZ."""
    require_pair(dst, src)
    shape, name = [size for size in sizes(tiling, given, _SHAPE) if size], TransposeType(kind).name.partition("_")[2]
    if name in _ORDERS and len(shape) in (2, 3):
        offsets = np.arange(np.prod(shape)).reshape(-1, *shape[-2:]).transpose(_ORDERS[name]).ravel()
        move(Access(dst, Span(offsets.size)), Access(src, Listed(offsets)), temp_buffer)
    elif name in _OF_HEADS and len(shape) == 4:
        source, target = (Listed(place(list(np.indices(shape)), shape).ravel()) for place in _OF_HEADS[name])
        move(Access(dst, target), Access(src, source), temp_buffer)
    else:
        raise not_emulated(f"{TransposeType(kind).name} {shape}")


_BLOCKED = {  # the axes of each format. Capitals count whole fractals, and h stands for H and W
    DataFormat["NDC1HWC0"]: "nNdChc",
    DataFormat["FRACTAL_Z_3D"]: "dChNnc",
}


@library_call(
    "TransData",
    f"<const auto& _config, T, U, S>(Local<T> dst, Local<T> src, {TEMP}|, TransDataParams<U,S> _params, "
    "int32_t src_format = @_config.srcFormat, int32_t dst_format = @_config.dstFormat, "
    "int64_t[5] shape = @ascend_gui::Ncdhw{_params})",
    support=chips("s16 u16 f16 bf16", also="", exact=True),
    traits=MOVES | Trait.FILLS,
    work=(1, 1),
)
def trans_data(
    dst: Region, src: Region, src_format: int, dst_format: int, shape: Sequence[int], temp_buffer: Region | None = None
) -> None:
    """Between NCDHW, whose planes are padded to whole blocks, and NDC1HWC0 or FRACTAL_Z_3D."""
    require_pair(dst, src)
    is_blocking = src_format == DataFormat["NCDHW"]
    plain, blocked = (src_format, dst_format) if is_blocking else (dst_format, src_format)
    if plain != DataFormat["NCDHW"] or blocked not in _BLOCKED:
        raise fault(_("it goes only between NCDHW and NDC1HWC0 or FRACTAL_Z_3D."))
    (n, c, d, h, w), axes = shape, _BLOCKED[DataFormat(blocked)]
    require_range("size", n * c * d * h * w, 1, dst.memory.size)
    n0 = FRACTAL_ROWS if axes[0] == "d" else 1
    lengths = -(-n // n0), n0, -(-c // FRACTAL_ROWS), FRACTAL_ROWS, d, h * w
    order = ["NnCcdh".index(axis) for axis in axes]
    places = np.arange(np.prod(lengths)).reshape([lengths[axis] for axis in order]).transpose(np.argsort(order))
    places = places.reshape(lengths[0] * n0, -1, d, h * w)
    plane = round_up(h * w, FRACTAL_ROWS)
    rows, fractals = Grid((n, c, d, h * w), (c * d * plane, d * plane, plane, 1)), Listed(places[:n, :c])
    if is_blocking:
        filler = Access(dst, Listed(np.setdiff1d(places, fractals.offsets)))
        move(Access(dst, fractals), Access(src, rows), temp_buffer, *[filler] * (places.size > fractals.offsets.size))
    else:
        move(Access(dst, rows), Access(src, fractals), temp_buffer)
