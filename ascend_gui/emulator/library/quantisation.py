"""Between floats and small integers, by a scale and an offset."""

from collections.abc import Sequence
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.library.declaring import CONFIG, REUSE, TEMP, chips, library_call, record
from ascend_gui.emulator.library.formula import evaluate, matrix
from ascend_gui.emulator.library.namespaces import ADV
from ascend_gui.emulator.machine.checks import not_emulated, require_support, require_tensors
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import U32, public
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Grid
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import FLOAT16, INT8, Array
from ascend_gui.tensors.rounding import to_integer
from ascend_gui.tensors.shapes import round_up


@public
class DeQuantMode(Enum):
    DEQUANT_WITH_SINGLE_ROW = 0
    DEQUANT_WITH_MULTI_ROW = 1


@record
class DequantParams(NamedTuple):
    m: U32 = 0
    n: U32 = 0
    cal_count: U32 = 0


@record
class AntiQuantShapeInfo(NamedTuple):
    offset_height: U32 = 0
    offset_width: U32 = 0
    scale_height: U32 = 0
    scale_width: U32 = 0


class QuantConfig(NamedTuple):
    """pyasc's. It tells the compiler the counts that the call has too."""

    calc_count: int = 0
    offset_count: int = 0
    scale_count: int = 0
    work_local_size: int = 0


ADV.own["QuantConfig"] = QuantConfig


def _row_or_number(value: Any, columns: int) -> Any:
    return matrix(value, 1, columns) if isinstance(value, Region) else float(value)


def _whole_rows(count: int, width: int) -> int:
    if not width or count % width:
        raise fault(_("{count} elements are no whole number of rows of {width}.").format(count=count, width=width))
    return count // width


_QUANT = f"<T, {REUSE}, {CONFIG}>(Local<int8_t> dst, Local<T> src, {TEMP}|"


@library_call(
    "AscendQuant",
    f"{_QUANT}, float scale, float offset, uint32_t count|)",
    f"{_QUANT}, Local<T> scale, T offset|Local<T> offset)",
    f"{_QUANT}, Local<T> scale, T offset, uint32_t scale_count, uint32_t count)",
    f"{_QUANT}, Local<T> scale, Local<T> offset, uint32_t scale_count, uint32_t _offset_count, uint32_t count)",
    support=chips(later="bf16", also="310P 910 Kirin", exact=True),
    work=(1, 1),
)
def quant(
    dst: Region,
    src: Region,
    scale: Any,
    offset: Any,
    count: int | None = None,
    temp_buffer: Region | None = None,
    scale_count: int | None = None,
    **_speed: Any,
) -> None:
    """src * scale + offset, rounded to int8. As on a chip, each step is in half precision."""

    def formula(*values: Any) -> Array:
        x, factor, shift = (np.asarray(each, np.float16) for each in values)
        return to_integer(np.rint(x * factor + shift), INT8)

    require_tensors(dst, src)
    require_support(src.dtype)
    if dst.dtype is not INT8:
        raise not_emulated(f"AscendQuant → {dst.dtype}")
    count = src.size if count is None else count
    width = (scale_count or scale.size) if isinstance(scale, Region) else count
    rows = _whole_rows(count, width) if count else 0
    operands = [matrix(src, rows, width), _row_or_number(scale, width), _row_or_number(offset, width)]
    evaluate(formula, [matrix(dst, rows, width)], operands, temp_buffer, in_place=True)


def dequantised(x: Array, factor: Any) -> Array:
    if np.asarray(factor).dtype.kind == "u":  # a word whose low half is a float
        factor = factor.astype(np.uint32).view(np.float32)
    return np.asarray(x.astype(np.float32) * np.asarray(factor, np.float32))


_DEQUANT = "<T, S, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>(Local<T> dst, Local<int32_t> src"


@library_call(
    "AscendDequant",
    f"{_DEQUANT}, Local<S> scale, {TEMP}|, DequantParams params|uint32_t count|)",
    f"{_DEQUANT}, S scale, {TEMP}|, DequantParams params)",
    support=chips("F bf16", also="310P Kirin", exact=True),
    work=(1, 1),
)
def dequant(
    dst: Region,
    src: Region,
    scale: Any,
    params: DequantParams | None = None,
    temp_buffer: Region | None = None,
    count: int | None = None,
    mode: DeQuantMode = DeQuantMode.DEQUANT_WITH_SINGLE_ROW,
) -> None:
    """Multiplies int32 elements by a scale for each column, or by one for all."""
    require_tensors(dst, src)
    require_support(dst.dtype)
    rows, width, used = params or (1, src.size, scale.size if count is None else count)
    is_folded = rows == 1 and used and not used % dst.dtype.per_block and not width % used
    if mode is DeQuantMode.DEQUANT_WITH_SINGLE_ROW and is_folded:
        rows, width = width // used, used
    write = matrix(dst, rows, used, round_up(width, dst.dtype.per_block))
    evaluate(
        dequantised, [write], [matrix(src, rows, used, width), _row_or_number(scale, used)], temp_buffer, in_place=True
    )


@library_call(
    "AscendAntiQuant",
    "<I, T, bool is_transposed>(Local<T> dst, Local<I> src, Local<T> offset|, Local<T> scale, "
    f"{TEMP}|, uint32_t k, AntiQuantShapeInfo shape_info = {{}}, uint32_t[2] scale_shape = @scale.shape_info.shape)",
    f"<I, T, bool is_transposed>(Local<T> dst, Local<I> src, T offset|, T scale, {TEMP}|, uint32_t k, "
    "AntiQuantShapeInfo _shape_info = {})",
    support=chips("f16 bf16", also="310P Kirin", exact=True),
)
def anti_quant(
    dst: Region,
    src: Region,
    scale: Any,
    k: int,
    offset: Any = 0.0,
    shape_info: AntiQuantShapeInfo | None = None,
    temp_buffer: Region | None = None,
    is_transposed: bool = False,
    scale_shape: Sequence[int] = (0, 0),
) -> None:
    """(src + offset) * scale. Each row of scales serves a group of rows of the source, or of its transpose."""

    def formula(x: Array, shift: Any, factor: Any) -> Array:
        is_half = dst.dtype is FLOAT16 and current_core().chip.family != "950"
        return np.asarray((x + shift).astype(np.float16 if is_half else np.float32) * np.asarray(factor, np.float64))

    require_tensors(dst, src)
    require_support(dst.dtype)
    n = _whole_rows(src.size, k)
    groups = 1
    if isinstance(scale, Region):
        groups = (shape_info or (0,) * 4)[2 + is_transposed] or scale_shape[is_transposed] or scale.size // n
    size = _whole_rows(k, groups)
    if is_transposed:
        data, shared = Grid((n, groups, size), (k, size, 1)), Grid((n, groups, 1), (groups, 1, 0))
    else:
        data, shared = Grid((groups, size, n), (size * n, n, 1)), Grid((groups, 1, n), (n, 0, 1))
    numbers = [Access(each, shared) if isinstance(each, Region) else float(each) for each in (offset, scale)]
    evaluate(formula, [Access(dst, data)], [Access(src, data), *numbers], temp_buffer)
