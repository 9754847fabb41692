"""Element-wise instructions. Each is a row of the table; addressing, checks and the trace are shared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator import arithmetic as do
from ascend_gui.emulator.core import Core, current_core
from ascend_gui.emulator.memory import Access, Region
from ascend_gui.emulator.operands import check_repeats, require_apart, require_in_ub, require_one_dtype
from ascend_gui.emulator.support import Support, require_family, support
from ascend_gui.emulator.tensors import scalar_raw
from ascend_gui.emulator.vector import (
    BinaryRepeatParams,
    Form,
    Strides,
    UnaryRepeatParams,
    by_repeat,
    read_form,
    simplest,
)
from ascend_gui.i18n import N_, _
from ascend_gui.tensors.dtypes import COMPLEX64, FLOAT16, FLOAT32, INT16, INT32, UINT32, Array, DType

_MOST_CHECKED_CALLS = 4096


class _Call(NamedTuple):
    """What the checks of a call leave for its like."""

    writes: tuple[Access, ...]
    reads: tuple[Access, ...]
    steps: list[list[Access]]  # dst, then each source: at once, or repeat by repeat where one reads another's result


@dataclass(frozen=True)
class Row:
    name: str
    summary: str
    compute: do.Compute
    support: Support
    mixed: tuple[DType, DType] | None = None  # a (src, dst) pair that it takes besides equal ones
    moves_bits: bool = False  # so its result is never saturated

    def execute(self, core: Core, form: Form, dst: Region, sources: tuple[Region, ...], *scalar: Any) -> None:
        name, dtype, arguments = self.name, sources[0].dtype, scalar + form.arguments
        constants = scalar and (do.operand_values(scalar_raw(core, name, scalar[0], dtype), dtype),)
        key = name, form.key(), dst.place(), *map(Region.place, sources)
        if call := core.checked_calls.get(key):
            core.record(name, call.writes, call.reads, arguments)
        else:
            if len(core.checked_calls) == _MOST_CHECKED_CALLS:
                core.checked_calls.clear()
            call = core.checked_calls[key] = self._issue(core, form, dst, sources, arguments)
        for target, *reads in call.steps:
            self._apply(core, target, reads, constants)

    def _issue(
        self, core: Core, form: Form, dst: Region, sources: tuple[Region, ...], arguments: tuple[object, ...]
    ) -> _Call:
        name, dtype, adds_to_dst = self.name, sources[0].dtype, self is AXPY
        if (dtype, dst.dtype) != self.mixed:
            require_one_dtype(core, name, dst, *sources)
        self.support.require(core, name, dtype, masked=form.strides is not None)
        target, *reads = accesses = form.accesses(*(operand.pinned() for operand in (dst, *sources)))
        writes, all_reads = (target,), (*reads, target) if adds_to_dst else tuple(reads)
        core.issue(name, writes, all_reads, *arguments)
        if adds_to_dst and dtype is not dst.dtype:
            require_apart(core, name, target, *reads)
        chained = adds_to_dst and check_repeats(core, name, target, target, form.width, may_chain=True)
        for index, read in enumerate(reads):
            may_chain = form.strides is not None and self._accumulates(form.strides, index, dst)
            chained |= check_repeats(core, name, target, read, form.width, may_chain=may_chain)
        steps = zip(*map(by_repeat, accesses), strict=True) if chained else [accesses]
        return _Call(writes, all_reads, [[*map(simplest, step)] for step in steps])

    def _accumulates(self, strides: Sequence[Strides], source: int, dst: Region) -> bool:
        """Whether this is the running total that the chip allows on src1."""
        if not source or (strides[0][1] and strides[2][1]):
            return False
        return self.name in ("Add", "Sub", "Mul", "Max", "Min") and dst.dtype in (FLOAT16, FLOAT32, INT32)

    def _apply(self, core: Core, target: Access, reads: list[Access], constants: tuple[Array, ...]) -> None:
        dtype = target.region.dtype
        values, defined = [], reads[0].defined()
        for read in reads:
            values.append(do.operand_values(read.read(), read.region.dtype))
        if len(reads) > 1:
            defined = defined & reads[1].defined()
        values += constants
        if self is AXPY:
            values.append(do.operand_values(target.read(), dtype))
            defined = defined & target.defined()
        result = self.compute(core, dtype, *values)
        target.write(result if self.moves_bits else do.result_raw(core, result, dtype), defined)


_SUMS = support("G u16 u32 bf16 + b8 b64 c64 | G | G | G | F s32 | G")
_PRODUCTS = support("G u16 u32 bf16 + b64 c64 | G | G | G | F s32 | G")
_EXTREMES = support("G u16 u32 bf16 + b8 b64 | G | G | G | F s32 | G")
_QUOTIENTS = support("G u16 u32 + b64 c64 | F | F | F | F | F")
_BITWISE = support("s16 u16 s32 u32 + b8 b64" + "| s16 u16" * 5)
_INVERSES = support("G u16 u32 + b8 b64" + "| s16 u16" * 5)
_SCALAR_SUMS = support("G bf16 + b8 b64 c64 | G | G | G | F | G")
_SCALAR_PRODUCTS = support("G bf16 + b64 c64 | G | G | G | F | G")
_SCALAR_EXTREMES = support("G bf16 + b8 b64 | G | G | G | | G")
_SHIFTS = support("s16 u16 s32 u32 + b8 b64" + "| s16 u16 s32 u32" * 2 + "| | |")
_FLOATS = support("F | F | F | F | F | F")

BINARY = (
    Row("Add", N_("Adds two tensors element by element."), do.overflowing(np.add), _SUMS),
    Row("Sub", N_("Subtracts the second tensor from the first."), do.overflowing(np.subtract), _SUMS),
    Row("Mul", N_("Multiplies two tensors element by element."), do.overflowing(np.multiply), _PRODUCTS),
    Row("Div", N_("Divides the first tensor by the second."), do.approximate("Div", np.divide), _QUOTIENTS),
    Row("Max", N_("Takes the greater of each two elements."), do.maximum, _EXTREMES),
    Row("Min", N_("Takes the lesser of each two elements."), do.minimum, _EXTREMES),
    Row("And", N_("Bitwise and of two tensors."), do.plain(np.bitwise_and), _BITWISE),
    Row("Or", N_("Bitwise or of two tensors."), do.plain(np.bitwise_or), _BITWISE),
)
AXPY = Row(
    "Axpy",
    N_("Adds the first tensor, times a scalar, to the second."),
    do.axpy,
    support("F bf16 + b64 | F | F | F | F | F"),
    mixed=(FLOAT16, FLOAT32),
)
SHIFT_LEFT = Row("ShiftLeft", N_("Shifts bits left; a signed value keeps its sign bit."), do.shift_left, _SHIFTS)
SHIFT_RIGHT = Row("ShiftRight", N_("Shifts bits right; a signed value keeps its sign."), do.shift_right, _SHIFTS)
WITH_SCALAR = (
    Row("Adds", N_("Adds a scalar to each element."), do.overflowing(np.add), _SCALAR_SUMS),
    Row("Muls", N_("Multiplies each element by a scalar."), do.overflowing(np.multiply), _SCALAR_PRODUCTS),
    Row("Maxs", N_("Takes the greater of each element and a scalar."), do.maximum, _SCALAR_EXTREMES),
    Row("Mins", N_("Takes the lesser of each element and a scalar."), do.minimum, _SCALAR_EXTREMES),
    Row("LeakyRelu", N_("Multiplies negative elements by a scalar."), do.plain(do.leaky_relu), support("F|F|F|F||F")),
    AXPY,
    SHIFT_LEFT,
    SHIFT_RIGHT,
)
UNARY = (
    Row(
        "Abs",
        N_("The magnitude of each element."),
        do.overflowing(np.abs),
        support("G + s8 s64 c64 | F | F s16 | F | F | F"),
        mixed=(COMPLEX64, FLOAT32),
    ),
    Row("Exp", N_("e to the power of each element."), do.approximate("Exp", np.exp), _FLOATS),
    Row("Ln", N_("The natural logarithm of each element."), do.approximate("Ln", np.log), _FLOATS),
    Row("Sqrt", N_("The square root of each element."), do.approximate("Sqrt", np.sqrt), _FLOATS),
    Row(
        "Rsqrt",
        N_("One over the square root of each element."),
        do.estimated("Rsqrt", lambda x: 1 / np.sqrt(x), root=True),
        _FLOATS,
    ),
    Row(
        "Reciprocal",
        N_("One over each element."),
        do.estimated("Reciprocal", np.reciprocal, root=False),
        support("F + b64 | F | F | F | F | F"),
    ),
    Row("Relu", N_("Makes negative elements 0."), do.relu, support("F s32 + s64" + "| F s32" * 3 + "| f16 | F s32")),
    Row("Not", N_("Inverts every bit."), do.plain(do.invert), _INVERSES, moves_bits=True),
)


def _binary(row: Row) -> Callable[..., None]:
    bitwise = row.support is _BITWISE

    def instruction(dst: Region, src0: Region, src1: Region, *extent: Any, **named: Any) -> None:
        core = current_core()
        require_in_ub(core, row.name, dst, src0, src1)
        form = read_form(core, row.name, dst.dtype, BinaryRepeatParams, *extent, **named)
        if bitwise and core.chip.family == "A2" and form.strides is None and dst.dtype in (INT32, UINT32):
            require_one_dtype(core, row.name, dst, src0, src1)
            note = _("{instruction} counts 16-bit halves on this chip, so 32-bit data needs twice the count.")
            core.device.note(note.format(instruction=row.name))
            dst, src0, src1 = (operand.typed(INT16) for operand in (dst, src0, src1))
        row.execute(core, form, dst, (src0, src1))

    return instruction


def _with_scalar(row: Row) -> Callable[..., None]:
    def instruction(dst: Region, src: Region, scalar: Any, *extent: Any, **named: Any) -> None:
        core, chosen = current_core(), row
        require_in_ub(core, row.name, dst, src)
        if row is SHIFT_RIGHT and named.pop("round_en", False):
            require_family(core, row.name, "roundEn", "A2")
            chosen = replace(row, compute=do.shift_right_rounding) if src.dtype.kind == "int" else row
        if row is SHIFT_LEFT or row is SHIFT_RIGHT:
            most = int(src.dtype.largest) if core.chip.family == "950" else src.dtype.bits
            core.require_range(row.name, "scalar", scalar, 0, most)
        form = read_form(core, row.name, dst.dtype, UnaryRepeatParams, *extent, **named)
        chosen.execute(core, form, dst, (src,), scalar)

    return instruction


def _unary(row: Row) -> Callable[..., None]:
    def instruction(dst: Region, src: Region, *extent: Any, **named: Any) -> None:
        core = current_core()
        require_in_ub(core, row.name, dst, src)
        row.execute(core, read_form(core, row.name, src.dtype, UnaryRepeatParams, *extent, **named), dst, (src,))

    return instruction


CALLS = {
    row.name: make(row)
    for rows, make in ((BINARY, _binary), (WITH_SCALAR, _with_scalar), (UNARY, _unary))
    for row in rows
}
