"""Cast and its kin. Lanes and the mask follow the wider of the two dtypes."""

from functools import cache
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.overlap import check_repeats
from ascend_gui.emulator.instructions.vector.addressing import (
    UNARY_PARAMS,
    Form,
    UnaryRepeatParams,
    both_forms,
    count_form,
    read_form,
)
from ascend_gui.emulator.instructions.vector.arithmetic import note_saturation
from ascend_gui.emulator.instructions.vector.settings import SaturationMode, saturates
from ascend_gui.emulator.machine.checks import (
    require_in_ub,
    require_one_dtype,
    require_range,
    require_support,
    unsupported,
)
from ascend_gui.emulator.machine.core import Core, current_core, fault
from ascend_gui.emulator.machine.declaring import instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.support import FAMILIES, Support, by_family, dtypes
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import COMPLEX64, FLOAT16, FLOAT32, INT4, INT32, Array, DType
from ascend_gui.tensors.rounding import RoundMode, to_float, to_hybrid, to_integer, to_whole

_LETTERS = "NRFCAZOH"  # of the modes, in order; 5 stands for RFCAZ
_PAIRS = {  # sources > targets: 950 | A2 and A3 | 310B | 310P | 910 | Kirin
    "s4 > f16": "N | N | | | |",
    "b8 > f16": "N | N | N | N | N |",
    "s16 > f16": "5 | 5N | 5N | N | N |",
    "s16 > f32": "N | N | N | | |",
    "f16 > s4": "5 | 5N | | N | |",
    "f16 > s8": "5 | 5N | 5N | FCAZN | FCAZN |",
    "f16 > u8": "5 | 5N | 5N | FCAZN | FCAZN | C",
    "f16 > s16": "5 | 5 | 5 | R | |",
    "f16 > s32": "5 | 5 | 5 | 5 | 5 | F",
    "f16 > f32": "N | N | N | N | N |",
    "bf16 > s32": "5 | 5 | 5 | | |",
    "bf16 > f32": "N | N | N | | | N",
    "s32 > s16": "N | N | N | N | |",
    "s32 > f16": "5NO | 5NO | N | 5NO | |",
    "s32 > f32": "5 | 5N | 5N | N | N | C",
    "s32 > s64": "N | N | N | | |",
    "s64 > s32": "N | N | N | | |",
    "f32 > s16 f32 s64": "5 | 5 | 5 | | |",
    "f32 > f16": "5ON | 5ON | 5ON | ON | ON |",
    "f32 > bf16": "5 | 5 | 5 | | | A",
    "f32 > s32": "5 | 5 | 5 | 5 | 5 |",
    "s64 > f32": "5 | 5 | 5 | | |",
}
_PAIRS_OF_950 = {
    "N": "s4 > s16 bf16, s8 > s16 s32, u8 > u16 u32, s16 > s4 u8 s32 u32, u16 > u8 u32, s32 > u8 u16, "
    "u32 > u8 s16 u16, fp4 > bf16, hifloat8 > F, float8_e5m2 float8_e4m3fn > f32",
    "5": "f16 > bf16, bf16 > f16 fp4, s64 > f64, f64 > bf16 f32, c64 > c64",
    "R": "f32 > float8_e5m2 float8_e4m3fn",
    "AH": "F > hifloat8",
    "Z": "f64 > s32 s64",
}
_ROWS = _PAIRS | {pair: f"{modes}|||||" for modes, pairs in _PAIRS_OF_950.items() for pair in pairs.split(",")}


@cache
def _modes(family: str) -> dict[tuple[DType, DType], list[RoundMode]]:
    return {
        (source, target): [mode for mode in RoundMode if _LETTERS[mode] in by_family(row)[family].replace("5", "RFCAZ")]
        for pair, row in _ROWS.items()
        for source in dtypes(pair.partition(">")[0])
        for target in dtypes(pair.partition(">")[2])
    }


def round_modes(family: str, source: DType, target: DType) -> list[RoundMode]:
    return _modes(family).get((source, target), []) if family in FAMILIES else []


public(RoundMode)
_SIGNATURES = both_forms("T, U", "Local<T> dst, Local<U> src, RoundMode round_mode", UNARY_PARAMS)


@instruction("Cast", Pipe.V, *_SIGNATURES, traits=Trait.LANES)
def cast(dst: Region, src: Region, round_mode: RoundMode, *extent: Any, **named: Any) -> None:
    """Converts to dst's dtype. Each chip has its own pairs of dtypes, and modes for each pair."""
    core = current_core()
    require_in_ub(dst, src)
    require_range("round_mode", round_mode, 0, len(RoundMode) - 1)
    source, target, mode = src.dtype, dst.dtype, RoundMode(round_mode)
    if mode not in (modes := round_modes(core.chip.family, source, target)):
        what = _("{source} to {target}").format(source=source, target=target)
        if modes:
            what = _("{pair} with {mode}, only with {modes}").format(
                pair=what, mode=mode.name, modes=", ".join(mode.name for mode in modes)
            )
        raise unsupported(what, lambda family: mode in round_modes(family, source, target))
    wider = source if source.bits > target.bits else target
    form = read_form(core, wider, UnaryRepeatParams, *extent, **named)
    _check_form(form, source, target)
    write, read = form.accesses(dst, src)
    core.issue((write,), (read,), mode, *form.arguments)
    check_repeats(write, read, form.width)
    write.write(_converted(core, read.read(), source, target, mode), read.defined())


@instruction(
    "Truncate",
    Pipe.V,
    "<T, RoundMode round_mode>(Local<T> dst, Local<T> src, uint32_t count)",
    traits=Trait.LANES,
    support=Support("F bf16 | | | | |"),
)
def truncate(dst: Region, src: Region, count: int, round_mode: RoundMode) -> None:
    """Rounds to whole numbers, and keeps the dtype."""
    core = current_core()
    require_in_ub(dst, src)
    require_one_dtype(dst, src)
    require_support(src.dtype)
    require_range("round_mode", round_mode, RoundMode.CAST_RINT, RoundMode.CAST_TRUNC)
    write, read = count_form(core, src.dtype, count).accesses(dst, src)
    core.issue((write,), (read,), RoundMode(round_mode), count)
    write.write(dst.dtype.encode(to_whole(src.dtype.decode(read.read()), RoundMode(round_mode))), read.defined())


def _check_form(form: Form, *types: DType) -> None:
    if form.strides and any(dtype.bits == 64 and not dtype.is_integral for dtype in types):
        raise fault(_("float64 and complex64 have only the count form."))
    even_lanes = int("01" * (form.width // 2), 2)
    if INT4 in types and ((form.total or 0) % 2 or (form.mask ^ form.mask >> 1) & even_lanes):
        raise fault(_("int4 elements go in pairs, so the count or the mask must too."))


def _converted(core: Core, raw: Array, source: DType, target: DType, mode: RoundMode) -> Array:
    if target is COMPLEX64:
        return _converted(core, raw.view(np.float32), FLOAT32, FLOAT32, mode).view(np.complex64)
    values = source.decode(raw)
    if target.is_integral:
        whole = values if source.is_integral else to_whole(values, mode)
        return to_integer(whole, target, saturate=saturates(core, SaturationMode.CAST))
    if source is target:  # float32, which is rounded to a whole number
        whole = to_whole(values, mode)
        return np.where(values == 0, 0, whole).astype(np.float32) if core.chip.family == "A2" else whole
    if (source, target) == (INT32, FLOAT16) and core.chip.family != "310B":
        values, mode = values * _deq_scale(core), RoundMode.CAST_RINT
    if mode is RoundMode.CAST_HYBRID:
        core.note(
            NoteKind.ASSUMED,
            _("CAST_HYBRID follows the vendor's text, which may move a value that needed no rounding."),
        )
        values = to_hybrid(raw, source)
    saturate = target.bits < 32 and saturates(core, SaturationMode.FLOAT)
    if saturate:
        note_saturation(core, values, target)
    directed = mode in (RoundMode.CAST_FLOOR, RoundMode.CAST_CEIL, RoundMode.CAST_TRUNC, RoundMode.CAST_ODD)
    can_overflow = directed and not saturate and target.bits > 8 and source.largest > target.largest
    if can_overflow and ((np.abs(values) > target.largest) & np.isfinite(values)).any():
        text = _("Cast overflowed with {mode}. Whether a chip then gives infinity or the largest value is unknown.")
        core.note(NoteKind.ASSUMED, text.format(mode=mode.name))
    return to_float(values, target, mode, saturate=saturate)


def _deq_scale(core: Core) -> float:
    core.note(
        NoteKind.ASSUMED,
        _(
            "Cast from int32 to float16 ignores its mode and multiplies by the scale of SetDeqScale, "
            "which is 1 here until set. Its inner rounding is not documented."
        ),
    )
    return core.registers.deq_scale
