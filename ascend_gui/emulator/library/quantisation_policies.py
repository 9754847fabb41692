"""The 950's Quantize, AntiQuantize and Dequantize. A policy says which elements share a scale."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.library.declaring import REUSE, TEMP, library_call, only_950, record
from ascend_gui.emulator.library.formula import evaluate, matrix
from ascend_gui.emulator.library.quantisation import dequantised
from ascend_gui.emulator.machine.checks import (
    not_a_multiple,
    require_range,
    require_support,
    require_tensors,
    require_type,
)
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import U32, public
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Axis, Strided
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import FLOAT16, FLOAT32, Array
from ascend_gui.tensors.rounding import RoundMode, to_float, to_hybrid, to_integer, to_whole

_GROUP_UNIT = 32
_NARROW = "s8 e4m3 e5m2 hifloat8 fp4"


@public
class QuantizePolicy(IntEnum):
    PER_TENSOR = 0
    PER_CHANNEL = 1  # a scale for each column
    PER_TOKEN = 2  # for each row
    PER_GROUP = 3  # for each `group_size` neighbours along the axis `k_dim`


@record
class QuantizeParams(NamedTuple):
    m: U32 = 0
    n: U32 = 0
    group_size: U32 = 0


@record
class AscendQuantParam(NamedTuple):
    m: U32 = 0
    n: U32 = 0
    cal_count: U32 = 0
    group_size: U32 = 0


def _forms(older: str, more: str = "") -> list[str]:
    """With the policy in the config, and the older ones with the policy beside it. TEMP has two places."""
    sent = f"bool has_offset = @_config.hasOffset, int32_t k_dim = @_config.kDim{more}"
    operands = "Local<T> dst, Local<S> src"
    newer = f"QuantizeParams params, QuantizePolicy policy = @_config.policy, {sent})"
    found: list[str] = []
    for middle in "{0}, " + f"{TEMP}|", f"{TEMP}, " + "{0}":
        tensors = middle.format("Local<Z> scale, float offset|Local<O> offset")
        found += (
            f"<const auto& _config, T, S>({operands}, {middle.format('float scale, float offset')}, {newer}",
            f"<const auto& _config, T, S, Z, O = Z>({operands}, {tensors}, {newer}",
            f"<T, S, Z, {older}const auto& _config = ascend_gui::usual, const auto& _policy = ascend_gui::usual, O = Z>"
            f"({operands}, {tensors}, AscendQuantParam params, QuantizePolicy policy = @_policy, {sent})",
        )
    return found


def _operands(
    dst: Region, src: Region, numbers: tuple[Any, Any], params: Any, policy: QuantizePolicy, k_dim: int
) -> tuple[list[Access], list[Any]]:
    """The writes and the operands of `evaluate`. Each scale and offset is laid over the elements that it serves."""
    require_tensors(dst, src)
    require_type("params", params, QuantizeParams, AscendQuantParam)
    require_range("policy", policy, 0, QuantizePolicy.PER_GROUP)
    n, size = params.n, params.group_size
    m = params.cal_count // max(n, 1) if isinstance(params, AscendQuantParam) else params.m
    if policy != QuantizePolicy.PER_GROUP:
        shared = Axis(m, int(policy == QuantizePolicy.PER_TOKEN)), Axis(n, int(policy == QuantizePolicy.PER_CHANNEL))
    elif not size or size % _GROUP_UNIT:
        raise not_a_multiple("group_size", size, _GROUP_UNIT)
    else:
        require_range("k_dim", k_dim, 0, 1)
        shared = (Axis(m, -(-n // size)), Axis(n, 0, size, 1)) if k_dim else (Axis(m, 0, size, n), Axis(n, 1))
    laid = (Access(each, Strided(shared)) if isinstance(each, Region) else float(each) for each in numbers)
    return [matrix(dst, m, n)], [matrix(src, m, n), *laid]


@library_call(
    "Quantize",
    *_forms(f"{REUSE}, ", ", RoundMode round_mode = @_config.roundMode"),
    support=only_950(_NARROW, exact=False),
    called_as="Quantize AscendQuant",
    roles="src scale offset",
)
def quantize(
    dst: Region,
    src: Region,
    scale: Any,
    offset: Any,
    params: Any,
    policy: QuantizePolicy = QuantizePolicy.PER_TENSOR,
    has_offset: bool = True,
    k_dim: int = 1,
    round_mode: RoundMode = RoundMode.CAST_RINT,
    temp_buffer: Region | None = None,
) -> None:
    """src * scale + offset, rounded to 8 or 4 bits. A mode that dst's dtype lacks gives way to its usual one."""

    def formula(*values: Any) -> Array:
        kind: Any = np.float16 if in_half else np.float32
        x, factor, shift = (np.asarray(each, kind) for each in values)
        exact = np.asarray(x * factor + shift, np.float32)
        if dtype.is_integral:
            return to_integer(to_whole(exact, mode), dtype)
        exact = to_hybrid(exact, FLOAT32) if mode is RoundMode.CAST_HYBRID else exact
        return dtype.decode(to_float(exact, dtype, mode, saturate=True))

    writes, operands = _operands(dst, src, (scale, offset if has_offset else 0), params, policy, k_dim)
    require_support(dtype := dst.dtype)
    modes = [RoundMode.CAST_ROUND, RoundMode.CAST_HYBRID] if dtype.name == "hifloat8" else [RoundMode.CAST_RINT]
    if dtype.is_integral or dtype.bits == 4:
        modes += RoundMode.CAST_FLOOR, RoundMode.CAST_CEIL, RoundMode.CAST_ROUND, RoundMode.CAST_TRUNC
    mode = RoundMode(round_mode) if round_mode in modes else modes[0]
    is_narrow = isinstance(scale, Region) and scale.dtype.bits == 16 and policy >= QuantizePolicy.PER_TOKEN
    in_half = is_narrow and scale.dtype is FLOAT16
    evaluate(formula, writes, operands, temp_buffer)
    if is_narrow and dtype.is_integral:
        text = _(
            "The inner roundings of Quantize with 16-bit scales are not documented. A result may differ by 1 on a chip."
        )
        current_core().note(NoteKind.APPROXIMATE, text)


@library_call(
    "AntiQuantize",
    *_forms(""),
    support=only_950(_NARROW, exact=False),
    called_as="AntiQuantize AscendAntiQuant",
    roles="src scale offset",
)
def anti_quantize(
    dst: Region,
    src: Region,
    scale: Any,
    offset: Any,
    params: Any,
    policy: QuantizePolicy = QuantizePolicy.PER_TENSOR,
    has_offset: bool = True,
    k_dim: int = 1,
    temp_buffer: Region | None = None,
) -> None:
    """(src + offset) * scale, from 8 or 4 bits."""
    writes, operands = _operands(dst, src, (scale, offset if has_offset else 0), params, policy, k_dim)
    require_support(src.dtype)
    evaluate(lambda x, factor, shift: (x + shift) * factor, writes, operands, temp_buffer)


@library_call(
    "Dequantize",
    *_forms(""),
    support=only_950("s32 f32", exact=False),
    called_as="Dequantize AscendDequant",
    roles="src scale",
)
def dequantize(
    dst: Region,
    src: Region,
    scale: Any,
    offset: Any,
    params: Any,
    policy: QuantizePolicy = QuantizePolicy.PER_TENSOR,
    has_offset: bool = False,
    k_dim: int = 1,
    temp_buffer: Region | None = None,
) -> None:
    """src * scale. The vendor reserves the offset."""
    writes, operands = _operands(dst, src, (scale, 0), params, policy, k_dim)
    require_support(src.dtype)
    evaluate(dequantised, writes, operands[:2], temp_buffer)
