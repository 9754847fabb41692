"""Element-wise instructions. Each is a row of the table; addressing, checks and the trace are shared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.instructions.overlap import check_repeats, require_apart
from ascend_gui.emulator.instructions.vector import arithmetic as do
from ascend_gui.emulator.instructions.vector.addressing import (
    BINARY_PARAMS,
    UNARY_PARAMS,
    BinaryRepeatParams,
    Form,
    Strides,
    UnaryRepeatParams,
    both_forms,
    by_repeat,
    keeps_outer_mask,
    mask_form,
    read_form,
    simplest,
)
from ascend_gui.emulator.kernel.tensors import scalar_raw
from ascend_gui.emulator.machine.checks import (
    require_family,
    require_in_ub,
    require_one_dtype,
    require_range,
    require_support,
    require_type,
)
from ascend_gui.emulator.machine.core import Core, current_core
from ascend_gui.emulator.machine.declaring import PUBLIC, public, register
from ascend_gui.emulator.machine.hazards.local_races import Footprint
from ascend_gui.emulator.machine.instruction import Instruction, Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.support import BEFORE_950, Support
from ascend_gui.emulator.machine.trace import snapshot
from ascend_gui.i18n import N_, _
from ascend_gui.tensors.dtypes import COMPLEX64, FLOAT16, FLOAT32, INT16, INT32, UINT32, Array, DType

_MOST_CHECKED_CALLS = 4096


@public
class BinaryConfig(NamedTuple):
    scalar_tensor_index: int = 1  # which of two tensors stands for the scalar


DEFAULT_BINARY_CONFIG = PUBLIC["DEFAULT_BINARY_CONFIG"] = BinaryConfig()
_OTHER_SCALARS = (  # the 950's forms, with the scalar first or in a tensor
    *both_forms("T", "Local<T> dst, T first, Local<T> src", UNARY_PARAMS),
    *(
        form.replace(">(", ", BinaryConfig config = DEFAULT_BINARY_CONFIG, T>(")
        for form in both_forms("V = void", "Local<T> dst, Local<T> src, Local<T> scalar", UNARY_PARAMS)
    ),
)


class _CheckedCall(NamedTuple):
    """The accesses of a call that has passed its checks. A later call with the same operands uses them again."""

    writes: tuple[Access, ...]
    reads: tuple[Access, ...]
    steps: list[list[Access]]  # dst, then each source: at once, or repeat by repeat where one reads another's result
    footprints: list[Footprint] | None


@dataclass(eq=False, kw_only=True)
class Elementwise(Instruction):
    compute: do.Compute
    mixed: tuple[DType, DType] | None = None  # a (src, dst) pair that it takes besides equal ones
    converts: bool = False  # its support lists (src, dst) pairs
    is_bitwise: bool = False  # so its result is never saturated
    keeps_bits_apart: bool = False  # each bit comes from the bits in its place, so shadows go bit by bit
    has_running_total: bool = False  # src1 may be what the repeat before wrote
    has_scalar: bool = False

    def execute(self, core: Core, form: Form, dst: Region, sources: tuple[Region, ...], *scalar: Any) -> None:
        dtype, arguments = sources[0].dtype, scalar + form.arguments
        constants = scalar and (do.operand_values(scalar_raw(scalar[0], dtype), dtype),)
        key = self, form.key(), *[(each.memory, each.dtype, each.address, each.size) for each in (dst, *sources)]
        if (call := core.checked_calls.get(key)) and call.footprints is not None:
            core.record_again(call.footprints, call.writes, call.reads, snapshot(arguments))
        else:
            if len(core.checked_calls) == _MOST_CHECKED_CALLS:
                core.checked_calls.clear()
            call = core.checked_calls[key] = self._issue(core, form, dst, sources, arguments)
        for target, *reads in call.steps:
            self._apply(core, target, reads, constants)

    def _issue(
        self, core: Core, form: Form, dst: Region, sources: tuple[Region, ...], arguments: tuple[object, ...]
    ) -> _CheckedCall:
        dtype, adds_to_dst = sources[0].dtype, Trait.ACCUMULATES in self.traits
        require_one_dtype(*[dst] * (not self.converts and (dtype, dst.dtype) != self.mixed), *sources)
        require_support(dtype, *[dst.dtype] * self.converts, masked=form.strides is not None)
        target, *reads = form.accesses(*(operand.pinned() for operand in (dst, *sources)))
        writes, all_reads = (target,), (*reads, target) if adds_to_dst else tuple(reads)
        core.issue(writes, all_reads, *arguments)
        if adds_to_dst and dtype is not dst.dtype:
            require_apart(target, *reads)
        chained = adds_to_dst and check_repeats(target, target, form.width, may_chain=True)
        for index, read in enumerate(reads):
            may_chain = form.strides is not None and self._accumulates(form.strides, index, dst)
            chained |= check_repeats(target, read, form.width, may_chain=may_chain)
        accesses = [target, *all_reads]
        steps = zip(*map(by_repeat, accesses), strict=True) if chained else [accesses]
        return _CheckedCall(writes, all_reads, [[*map(simplest, step)] for step in steps], core.footprints)

    def _accumulates(self, strides: Sequence[Strides], source: int, dst: Region) -> bool:
        """Whether this source is src1 as a running total, which may overlap dst."""
        if not source or (strides[0][1] and strides[2][1]):
            return False
        return self.has_running_total and dst.dtype in (FLOAT16, FLOAT32, INT32)

    def _apply(self, core: Core, target: Access, reads: list[Access], constants: tuple[Array, ...]) -> None:
        dtype = target.region.dtype
        values: list[Array] = []
        defined: Array | bool = True
        for read in reads:
            raw, is_real = read.read_with_shadow()
            values.append(do.operand_values(raw, read.region.dtype))
            defined = is_real if defined is True else defined & is_real
        result = self.compute(core, dtype, *values, *constants)
        if defined is not True and self.keeps_bits_apart:
            target.write_bits(result, _real_bits(core, target, reads, values, self.name == "Or"))
        else:
            target.write(result if self.is_bitwise else do.result_raw(core, result, dtype), defined)


def _real_bits(core: Core, target: Access, reads: list[Access], values: list[Array], is_or: bool) -> Array:
    """Of And, Or and Not. Whatever x holds, `x & 0`, `x | 1` and `x & ~x` are real."""
    known = [each.real_bits() for each in reads]
    real = known[0] & known[-1]
    for bits, value in zip(known, values, strict=True):
        real |= bits & (value if is_or else ~value)
    places = {(each.region.memory, each.region.address) for each in reads}
    if len(reads) == 1:
        core.inverted = {*places, (target.region.memory, target.region.address)}
    elif places == core.inverted:
        real |= values[0] ^ values[1]
        core.inverted = set()
    return real


_SUMS = Support("G u16 u32 bf16 + b8 b64 c64 | G | G | G | F s32 | G")
_PRODUCTS = Support("G u16 u32 bf16 + b64 c64 | G | G | G | F s32 | G")
_EXTREMES = Support("G u16 u32 bf16 + b8 b64 | G | G | G | F s32 | G")
_QUOTIENTS = Support("G u16 u32 + b64 c64 | F | F | F | F | F", approximate="*")
_BITWISE = Support("s16 u16 s32 u32 + b8 b64" + "| s16 u16" * 5)
_INVERSES = Support("G u16 u32 + b8 b64" + "| s16 u16" * 5)
_SCALAR_SUMS = Support("G bf16 + b8 b64 c64 | G | G | G | F | G")
_SCALAR_PRODUCTS = Support("G bf16 + b64 c64 | G | G | G | F | G")
_SCALAR_EXTREMES = Support("G bf16 + b8 b64 | G | G | G | | G")
_SHIFTS = Support("s16 u16 s32 u32 + b8 b64" + "| s16 u16 s32 u32" * 2 + "| | |")
_FLOATS = Support("F | F | F | F | F | F", approximate="*")

_TWO, _ONE = "Local<T> dst, Local<T> src0, Local<T> src1", "Local<T> dst, Local<T> src"


def binary(name: str, summary: str, compute: do.Compute, support: Support, **more: Any) -> Elementwise:
    def run(dst: Region, src0: Region, src1: Region, *extent: Any, **named: Any) -> None:
        core = current_core()
        require_in_ub(dst, src0, src1)
        wider = src0.dtype if src0.dtype.bits > dst.dtype.bits else dst.dtype
        form = read_form(core, wider, BinaryRepeatParams, *extent, **named)
        if row.is_bitwise and core.chip.family == "A2" and form.strides is None and dst.dtype in (INT32, UINT32):
            require_one_dtype(dst, src0, src1)
            text = _("{instruction} counts 16-bit halves on this chip, so 32-bit data needs twice the count.")
            core.note(NoteKind.PITFALL, text.format(instruction=name))
            dst, src0, src1 = (operand.typed(INT16) for operand in (dst, src0, src1))
        row.execute(core, form, dst, (src0, src1))

    types, operands = ("T, U", _TWO.replace("T> src", "U> src")) if {"mixed", "converts"} & {*more} else ("T", _TWO)
    row = _declare(name, summary, compute, support, both_forms(types, operands, BINARY_PARAMS), run, **more)
    return row


def with_scalar(name: str, summary: str, compute: do.Compute, support: Support, **more: Any) -> Elementwise:
    def run(dst: Region, src: Any, scalar: Any = None, *extent: Any, first: Any = None, **named: Any) -> None:
        core, chosen = current_core(), row
        if reverse and isinstance(src, Region) and isinstance(scalar, Region):
            src, scalar = with_element(src, scalar, named.pop("config", DEFAULT_BINARY_CONFIG))
        if reverse and (first is not None or isinstance(scalar, Region)):
            require_family(_("a scalar before the tensor"), "950")
            chosen, (src, scalar) = reverse, (scalar, src) if first is None else (src, first)
        require_in_ub(dst, src)
        if rounding and named.pop("round_en", False):
            require_family("roundEn", "A2")
            chosen = replace(row, compute=rounding) if src.dtype.kind == "int" else row
        if row.support is _SHIFTS:
            require_range("scalar", scalar, 0, int(src.dtype.largest) if core.chip.family == "950" else src.dtype.bits)
        is_counted = len(extent) < 3 and "repeat_times" not in named and "mixed" not in more
        if is_counted and keeps_outer_mask(core, named.get("is_set_mask", extent[1:] and extent[1])):
            form = mask_form(core, dst.dtype, None, 1, ((1, 8), (1, 8)), False, (named.get("count", *extent[:1]),))
        else:
            form = read_form(core, dst.dtype, UnaryRepeatParams, *extent, **named)
        chosen.execute(core, form, dst, (src,), scalar)

    rounding, either_side = more.pop("rounding", None), more.pop("either_side", False)
    types, operands = (
        ("T, U", "Local<T> dst, Local<U> src, U scalar") if "mixed" in more else ("T", f"{_ONE}, T scalar")
    )
    signatures: tuple[str, ...] = both_forms(
        types, operands, UNARY_PARAMS, ", bool round_en = false" if rounding else ""
    )
    signatures += _OTHER_SCALARS * either_side
    row = _declare(name, summary, compute, support, signatures, run, has_scalar=True, **more)
    reverse = either_side and replace(row, compute=lambda core, dtype, x, scalar: compute(core, dtype, scalar, x))
    return row


def with_element(left: Any, right: Any, config: BinaryConfig) -> tuple[Any, Any]:
    """The two operands, where the scalar is given as the first element of a tensor."""
    require_family(_("a tensor as the scalar"), "950")
    require_type("config", config, BinaryConfig)
    return (left, right.get_value(0)) if config.scalar_tensor_index else (left.get_value(0), right)


def unary(name: str, summary: str, compute: do.Compute, support: Support, **more: Any) -> Elementwise:
    def run(dst: Region, src: Region, *extent: Any, **named: Any) -> None:
        core = current_core()
        require_in_ub(dst, src)
        row.execute(core, read_form(core, src.dtype, UnaryRepeatParams, *extent, **named), dst, (src,))

    row = _declare(name, summary, compute, support, both_forms("T", _ONE, UNARY_PARAMS), run, **more)
    return row


def _declare(
    name: str,
    summary: str,
    compute: do.Compute,
    support: Support,
    signatures: tuple[str, ...],
    run: Callable[..., None],
    traits: Trait = Trait.NONE,
    python_name: str = "",
    **more: Any,
) -> Elementwise:
    row = Elementwise(name, Pipe.V, signatures, Trait.LANES | traits, support, summary, compute=compute, **more)
    register(row, run, python_name)
    return row


_total = partial(binary, has_running_total=True)
_either_side = partial(with_scalar, either_side=True)
_shift = partial(with_scalar, support=_SHIFTS, is_bitwise=True)
_bitwise = partial(binary, support=_BITWISE, is_bitwise=True, keeps_bits_apart=True)
ELEMENTWISE = (
    _total("Add", N_("Adds two tensors element by element."), do.overflowing(np.add), _SUMS),
    _total("Sub", N_("Subtracts the second tensor from the first."), do.overflowing(np.subtract), _SUMS),
    _total("Mul", N_("Multiplies two tensors element by element."), do.overflowing(np.multiply), _PRODUCTS),
    binary("Div", N_("Divides the first tensor by the second."), do.approximate(np.divide), _QUOTIENTS),
    _total("Max", N_("Takes the greater of each two elements."), do.maximum, _EXTREMES),
    _total("Min", N_("Takes the lesser of each two elements."), do.minimum, _EXTREMES),
    _bitwise("And", N_("Bitwise and of two tensors."), do.plain(np.bitwise_and), python_name="bitwise_and"),
    _bitwise("Or", N_("Bitwise or of two tensors."), do.plain(np.bitwise_or), python_name="bitwise_or"),
    _either_side("Adds", N_("Adds a scalar to each element."), do.overflowing(np.add), _SCALAR_SUMS),
    _either_side("Muls", N_("Multiplies each element by a scalar."), do.overflowing(np.multiply), _SCALAR_PRODUCTS),
    _either_side("Maxs", N_("Takes the greater of each element and a scalar."), do.maximum, _SCALAR_EXTREMES),
    _either_side("Mins", N_("Takes the lesser of each element and a scalar."), do.minimum, _SCALAR_EXTREMES),
    with_scalar(
        "LeakyRelu", N_("Multiplies negative elements by a scalar."), do.plain(do.leaky_relu), Support("F|F|F|F||F")
    ),
    with_scalar(
        "Axpy",
        N_("Adds the first tensor, times a scalar, to the second."),
        do.axpy,
        Support("F bf16 + b64 | F | F | F | F | F", approximate=BEFORE_950),
        mixed=(FLOAT16, FLOAT32),
        traits=Trait.ACCUMULATES,
    ),
    _shift("ShiftLeft", N_("Shifts bits left; a signed value keeps its sign bit."), do.shift_left),
    _shift(
        "ShiftRight",
        N_("Shifts bits right; a signed value keeps its sign."),
        do.shift_right,
        rounding=do.shift_right_rounding,
    ),
    unary(
        "Abs",
        N_("The magnitude of each element."),
        do.overflowing(np.abs),
        Support("G + s8 s64 c64 | F | F s16 | F | F | F"),
        mixed=(COMPLEX64, FLOAT32),
    ),
    unary("Exp", N_("e to the power of each element."), do.approximate(np.exp), _FLOATS),
    unary("Ln", N_("The natural logarithm of each element."), do.approximate(np.log), _FLOATS),
    unary("Sqrt", N_("The square root of each element."), do.approximate(np.sqrt), _FLOATS),
    unary(
        "Rsqrt",
        N_("One over the square root of each element."),
        do.estimated(lambda x: 1 / np.sqrt(x), root=True),
        _FLOATS,
    ),
    unary(
        "Reciprocal",
        N_("One over each element."),
        do.estimated(np.reciprocal, root=False),
        Support("F + b64 | F | F | F | F | F", approximate="*"),
    ),
    unary("Relu", N_("Makes negative elements 0."), do.relu, Support("F s32 + s64" + "| F s32" * 3 + "| f16 | F s32")),
    unary(
        "Not",
        N_("Inverts every bit."),
        do.plain(do.invert),
        _INVERSES,
        is_bitwise=True,
        keeps_bits_apart=True,
        python_name="bitwise_not",
    ),
)
