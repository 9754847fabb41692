"""An operator for each row of the element-wise tables, and Cast, Compare and Select."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from ascend_gui import asc
from ascend_gui.config.problem import Problem
from ascend_gui.emulator.instructions.vector.addressing import REPEAT_BYTES
from ascend_gui.emulator.instructions.vector.casts import round_modes
from ascend_gui.emulator.instructions.vector.elementwise import ELEMENTWISE, Elementwise
from ascend_gui.emulator.instructions.vector.selection import CMPMODE, SelMode
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import running_as
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.i18n import N_, _
from ascend_gui.operators.declaration import Attr, Case, Operator, Slot
from ascend_gui.operators.vector import attrs
from ascend_gui.operators.vector.attrs import BINARY_STRIDES, FORM, SATURATE, UNARY_STRIDES, extent, vector_operator
from ascend_gui.operators.vector.axis_order import in_one_order
from ascend_gui.operators.vector.tiling import Plan
from ascend_gui.tensors.dtypes import INT4, INT16, UINT8
from ascend_gui.tensors.shapes import Shape, round_up

SCALAR = Attr("scalar", "float", 1, N_("The scalar operand, in the tensor's dtype."))
_SHIFT = Attr("scalar", "int", 1, N_("How many bits to shift by."))
_ROUND = Attr("roundEn", "bool", False, N_("Round to nearest, in the mask form on Atlas A2 and A3."))


def _shape(case: Case) -> Shape:
    return attrs.broadcast_shape(case.inputs)


def _elementwise(row: Elementwise) -> Operator:
    binary, bitwise, accumulates = len(row.sources) == 2, row.is_bitwise, Trait.ACCUMULATES in row.traits
    scalar, rounds = [_SHIFT if bitwise else SCALAR] * row.has_scalar, "round_en" in row.signatures[-1]
    strides, call = BINARY_STRIDES if binary else UNARY_STRIDES, running_as(row, row.run)

    def step(case: Case, dst: Region, sources: Sequence[Region], start: int, count: int) -> None:
        in_halves = binary and bitwise and dst.dtype.bits == 32 and current_core().chip.family == "A2"
        if in_halves and not attrs.is_masked(case):
            dst, *sources = (operand.typed(INT16) for operand in (dst, *sources))
            count *= 2
        named = {"round_en": True} if case.attrs.get("roundEn") else {}
        call(dst, *sources, *attrs.values_of(case, scalar), *extent(case, count, strides), **named)

    def constraints(case: Case) -> Iterator[Problem]:
        first, *others = *case.inputs, *case.outputs
        mixed = row.mixed == (first.dtype, others[-1].dtype)
        yield from attrs.dtype_problems(others[-1].dtype if mixed else first.dtype, *others)
        yield from attrs.shape_problems(case, case.inputs)
        if scalar:
            yield from attrs.scalar_problems(case, "scalar", first.dtype)
        if case.attrs.get("roundEn") and not attrs.is_masked(case):
            yield case.attr_problem("roundEn", _("roundEn works only in the mask form. Give a mask."))

    def plan(case: Case) -> Plan:
        return attrs.broadcasting(partial(step, case), case, case.inputs, old_dst=1 if accumulates else None)

    slots = [Slot(name, "int16" if bitwise else "float16") for name in ("xyz" if binary or accumulates else "xz")]
    more = [_ROUND] if rounds else [] if bitwise else [SATURATE]
    return vector_operator(row.name, row.summary, slots, (*scalar, *FORM, *strides, *more), plan, constraints, _shape)


def _cast_step(case: Case, dst: Region, sources: Sequence[Region], start: int, count: int) -> None:
    core, (src,) = current_core(), sources
    if name := case.attrs["roundMode"]:
        mode = asc.RoundMode[name]
    else:
        mode = next(iter(round_modes(core.chip.family, src.dtype, dst.dtype)), asc.RoundMode.CAST_NONE)
        core.note(
            NoteKind.INFO,
            _("The config has no {name}, so {value} was taken.").format(name="roundMode", value=mode.name),
        )
    if INT4 in (src.dtype, dst.dtype) and case.attrs["calCount"] is None:
        count += count % 2
    wider = max(src.dtype.bits, dst.dtype.bits)
    pairs = ("dstRepStride", dst), ("srcRepStride", src)
    contiguous = {key: 8 * operand.dtype.bits // wider for key, operand in pairs if key not in case.given}
    asc.cast(dst, src, mode, *extent(replace(case, attrs=case.attrs | contiguous), count, UNARY_STRIDES))


_CAST = vector_operator(
    "Cast",
    N_("Converts to the output's dtype, as the vector unit does."),
    (Slot("x"), Slot("z", "float32")),
    (
        attrs.mode_attr("roundMode", asc.RoundMode, None, N_("How to round. Absent: the first that the pair has.")),
        *FORM,
        *UNARY_STRIDES[:2],
        *(
            replace(stride, default=None, help=N_("Blocks from one repeat to the next. Absent: no gaps."))
            for stride in UNARY_STRIDES[2:]
        ),
        SATURATE,
    ),
    lambda case: attrs.broadcasting(partial(_cast_step, case), case, case.inputs),
    lambda case: attrs.shape_problems(case, case.inputs),
    _shape,
    exact=True,
)


def _compare(name: str, summary: str, scalar: Sequence[Attr]) -> Operator:
    strides = UNARY_STRIDES if scalar else BINARY_STRIDES
    call: Callable[..., None] = asc.compare_scalar if scalar else asc.compare

    def step(case: Case, dst: Region, sources: Sequence[Region], start: int, count: int) -> None:
        whole = round_up(count, REPEAT_BYTES // sources[0].dtype.sizeof())
        mode = CMPMODE[case.attrs["cmpMode"]]
        call(dst, *sources, *attrs.values_of(case, scalar), mode, *extent(case, whole, strides))
        if whole > count and not attrs.is_masked(case):
            _keep_bits(dst, count)

    def constraints(case: Case) -> Iterator[Problem]:
        yield from attrs.dtype_problems(case.inputs[0].dtype, *case.inputs)
        yield from attrs.dtype_problems(UINT8, *case.outputs)
        yield from attrs.shape_problems(case, case.inputs, like_output=False)
        if scalar:
            yield from attrs.scalar_problems(case, "scalar", case.inputs[0].dtype)

    def plan(case: Case) -> Plan:
        whole = attrs.broadcasting(partial(step, case), case, case.inputs)
        return replace(whole, rates=[*whole.rates[:-1], Fraction(1, 8)])

    return vector_operator(
        name,
        summary,
        (*(Slot(each) for each in ("x" if scalar else "xy")), Slot("z", "uint8", (8, 256))),
        (attrs.mode_attr("cmpMode", CMPMODE, CMPMODE.LT, N_("The relation.")), *scalar, *FORM, *strides),
        plan,
        constraints,
        lambda case: attrs.holding(case, -(-plan(case).units // 8)),
        exact=True,
    )


def _keep_bits(dst: Region, count: int) -> None:
    """Clear the result bits of the lanes that padded the last repeat."""
    note = _("Compare works on whole repeats of 256 bytes. This operator pads the last; your kernel must too.")
    current_core().note(NoteKind.PITFALL, note)
    dst[-(-count // 8)].forget()
    if count % 8:
        dst.raw[count // 8] &= (1 << count % 8) - 1


def _select_mode(case: Case) -> SelMode:
    usual = SelMode(len(case.inputs) - 1)
    return SelMode[case.attrs["selMode"]] if case.attrs["selMode"] else usual


def _select_plan(case: Case) -> Plan:
    mode, (bits, *tensors) = _select_mode(case), case.inputs

    def step(dst: Region, sources: Sequence[Region], start: int, count: int) -> None:
        other = sources[2] if sources[2:] else case.attrs["scalar"] or 0
        asc.select(dst, sources[0], sources[1], other, mode, *extent(case, count, BINARY_STRIDES))

    plan = attrs.broadcasting(step, case, tensors)
    rate = Fraction(1, bits.dtype.bits) if mode else None
    return replace(plan, rates=[rate, *plan.rates[1:]], broadcast=[bits.stored_shape, *plan.broadcast[1:]])


def _select_constraints(case: Case) -> Iterator[Problem]:
    mode, (bits, *tensors) = _select_mode(case), case.inputs
    yield from attrs.dtype_problems(tensors[0].dtype, *tensors, *case.outputs)
    yield from attrs.shape_problems(case, tensors)
    if (mode is SelMode.VSEL_TENSOR_SCALAR_MODE) != (len(tensors) == 1):
        message = _("VSEL_TENSOR_SCALAR_MODE takes one tensor after the bits, and the other modes take two.")
        yield case.attr_problem("selMode", message)
    elif len(tensors) == 1 and case.attrs["scalar"] is not None:
        yield from attrs.scalar_problems(case, "scalar", tensors[0].dtype)
    count = math.prod(attrs.common_shape(tensors) or ()) if case.attrs["calCount"] is None else case.attrs["calCount"]
    needed = count if mode else min(count, REPEAT_BYTES // tensors[0].dtype.sizeof())
    if not attrs.is_masked(case) and bits.size * bits.dtype.bits < needed:
        message = _("{name} must hold {count:,} bits.").format(name=bits.name, count=needed)
        yield Problem(message, (*bits.path, "shape"))


_SELECT = vector_operator(
    "Select",
    N_("Takes each element from x where its bit is 1, and else from y or a scalar."),
    (Slot("selMask", "uint8", (8, 256)), Slot("x"), Slot("y", optional=True), Slot("z")),
    (
        attrs.mode_attr("selMode", SelMode, None, N_("Absent: a bit per element, and y or else the scalar.")),
        replace(SCALAR, default=None, help=N_("What a 0 bit takes where there is no y. Absent: 0.")),
        *FORM,
        *BINARY_STRIDES,
    ),
    _select_plan,
    _select_constraints,
    lambda case: attrs.broadcast_shape(case.inputs[1:]),
    exact=True,
)

_AS_STORED = [
    *map(_elementwise, ELEMENTWISE),
    _CAST,
    _compare("Compare", N_("Compares two tensors, and writes one bit per element."), ()),
    _compare("CompareScalar", N_("Compares each element with a scalar, and writes one bit for it."), (SCALAR,)),
    _SELECT,
]
OPERATORS = list(map(in_one_order, _AS_STORED))
