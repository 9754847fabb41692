"""The attrs and rules that vector operators share: the count form, the mask form and its strides."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import partial
from typing import Any

import numpy as np

from ascend_gui import asc
from ascend_gui.config.problem import Problem
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.i18n import N_, _
from ascend_gui.jobs import Job
from ascend_gui.operators.declaration import Attr, Case, Operand, Operator, Slot
from ascend_gui.operators.vector.tiling import Plan, dry_run, run_plan
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.rounding import integer_limits
from ascend_gui.tensors.shapes import Shape, format_shape


def _mask_words(value: Any) -> Any:
    """The mask as unsigned words. A config's integers are signed, so a word may be written as negative."""
    if isinstance(value, list) and len(value) == 2:
        return [word + 2**64 if type(word) is int and -(2**63) <= word < 0 else word for word in value]
    return [value] if type(value) is int else value


COUNT = Attr("calCount", "int", None, N_("How many elements to compute. Absent: all."), (0, 2**31 - 1))
REPEATS = Attr("repeatTimes", "int", 1, N_("Repeats of 256 bytes, in the mask form."), (0, 255))
MASK = Attr(
    "mask",
    "list_int",
    None,
    N_("Lanes to compute: [count] or [low bits, high bits]."),
    (0, 2**64 - 1),
    respell=_mask_words,
)
FORM = (COUNT, MASK, REPEATS)
SATURATE = Attr("saturate", "bool", None, N_("Hold results that overflow at the limits. Absent: the chip's default."))


def strides(*operands: str, block_limit: int = 65535) -> tuple[Attr, ...]:
    """The stride attrs of these operands, in the order of RepeatParams."""
    between_blocks = N_("Blocks from the start of one block to the next.")
    between_repeats = N_("Blocks from the start of one repeat to the next.")
    return (
        *(Attr(f"{name}BlkStride", "int", 1, between_blocks, (int(name == "dst"), block_limit)) for name in operands),
        *(Attr(f"{name}RepStride", "int", 8, between_repeats, (0, 255)) for name in operands),
    )


BINARY_STRIDES, UNARY_STRIDES = strides("dst", "src0", "src1", block_limit=255), strides("dst", "src")


def mode_attr(name: str, modes: type[IntEnum], default: IntEnum | None, help: str) -> Attr:
    """An attr that takes a mode's number, or its name in any case, with or without its scope and CAST_."""
    names = {int(mode): mode.name for mode in modes}

    def respell(value: Any) -> Any:
        if isinstance(value, str):
            bare = re.split(r"::|\.", value)[-1].upper()
            return next((known for known in names.values() if known in (bare, f"CAST_{bare}")), value)
        return names.get(value, str(value)) if type(value) is int else value

    first = None if default is None else default.name
    return Attr(name, "string", first, help, choices=tuple(names.values()), respell=respell)


def is_masked(case: Case) -> bool:
    return any(case.attrs.get("mask") or ())


def mask_of(case: Case) -> Any:
    mask = case.attrs["mask"]
    return mask[0] if len(mask) == 1 else mask


def values_of(case: Case, attrs: Iterable[Attr]) -> list[Any]:
    return [case.attrs[attr.name] for attr in attrs]


def extent(case: Case, count: int, attrs: Sequence[Attr]) -> tuple[Any, ...]:
    """The last arguments of a call: the count, or the mask, repeats and strides."""
    if not is_masked(case):
        return (count,)
    values = values_of(case, attrs)
    records = {6: asc.BinaryRepeatParams, 4: asc.UnaryRepeatParams}
    rest = [records[len(values)](*values)] if len(values) in records else values
    return mask_of(case), case.attrs["repeatTimes"], *rest


def common_shape(operands: Sequence[Operand]) -> Shape | None:
    """The stored shape that the operands broadcast to. A fractal layout needs an equal one, or one element."""
    if len({operand.layout for operand in operands if operand.size != 1}) > 1:
        return None
    try:
        return np.broadcast_shapes(*(operand.stored_shape for operand in operands))
    except ValueError:
        return None


def broadcast_shape(operands: Sequence[Operand]) -> Shape:
    return next((operand.shape for operand in operands if operand.layout), common_shape(operands) or ())


def holding(case: Case, size: int) -> Shape:
    """The output's own shape if it has this many elements, or else a flat shape."""
    return case.outputs[0].shape if case.outputs[0].size == size else (size,)


def dtype_problems(wanted: DType, *operands: Operand) -> Iterator[Problem]:
    for operand in operands:
        if operand.dtype is not wanted:
            message = _("{name} must have the dtype {dtype}.").format(name=operand.name, dtype=wanted)
            yield Problem(message, (*operand.path, "dtype"))


def shape_problems(case: Case, operands: Sequence[Operand], *, like_output: bool = True) -> Iterator[Problem]:
    """Report shapes that do not broadcast. The mask form is exempt: its strides say what is read."""
    if is_masked(case):
        return
    if common_shape(operands) is None:
        shapes = ", ".join(f"{operand.format} {format_shape(operand.shape)}" for operand in operands)
        message = _("The inputs do not broadcast to one shape: {shapes}.").format(shapes=shapes)
        yield Problem(message, (*operands[-1].path, "shape"))
    elif like_output:
        model, output = max(operands, key=lambda operand: operand.size), case.outputs[0]
        if model.storage_order != output.storage_order:
            message = _("{name} must be stored as {model} is, in {format} with fractals of the same size.")
            yield Problem(
                message.format(name=output.name, model=model.name, format=model.format), (*output.path, "format")
            )


def scalar_problems(case: Case, name: str, dtype: DType) -> Iterator[Problem]:
    value = case.attrs[name]
    low, high = integer_limits(dtype) if dtype.is_integral else (-1e308, 1e308)
    if dtype.is_integral and not (low <= value <= high and value == int(value)):
        message = _("{name} must be a whole number from {low} to {high}, to go with {dtype}.")
        yield case.attr_problem(name, message.format(name=name, low=low, high=high, dtype=dtype))
    elif type(value) is int and not low <= value <= high:
        yield case.attr_problem(name, _("{name} is too large for any float.").format(name=name))


def vector_operator(
    name: str,
    summary: str,
    slots: Sequence[Slot],
    attrs: Sequence[Attr],
    plan: Callable[[Case], Plan],
    constraints: Callable[[Case], Iterable[Problem]],
    shape: Callable[[Case], Shape],
    *,
    exact: bool = False,
) -> Operator:
    """Declare a vector operator. The last slot is the output. `plan` and `shape` describe the count form."""

    def problems(case: Case) -> Iterator[Problem]:
        yield from (own := list(constraints(case)))
        if len(case.attrs.get("mask") or ()) > 2:
            yield case.attr_problem("mask", _("mask is one count of lanes or two 64-bit words."))
        elif not own and not is_masked(case) and (case.attrs.get("calCount") or 0) > (size := plan(case).units):
            message = _("calCount is more than the {size:,} elements there are.")
            yield case.attr_problem("calCount", message.format(size=size))

    def run(case: Case, device: Device, inputs: Sequence[Region], outputs: Sequence[Region]) -> Job[None]:
        chosen = replace(plan(case), setup=partial(_set_saturation, case))
        _note_assumptions(case, attrs, device)
        if is_masked(case):
            chosen = replace(chosen, units=1, rates=(), broadcast=())
        elif case.attrs.get("calCount") is not None:
            chosen = replace(chosen, units=case.attrs["calCount"])
        return run_plan(chosen, case, device, inputs[: len(case.inputs)], outputs[0])

    def output_shapes(case: Case) -> list[Shape]:
        return [case.outputs[0].shape if is_masked(case) else shape(case)]

    chip_error = partial(dry_run, run)
    return Operator(
        name, summary, tuple(slots[:-1]), (slots[-1],), tuple(attrs), problems, output_shapes, chip_error, run, exact
    )


def broadcasting(step: Any, case: Case, operands: Sequence[Operand], **more: Any) -> Plan:
    """The plan of an operator whose output has an element for each of its inputs'."""
    shape = common_shape(operands) or ()
    return Plan(step, math.prod(shape), [1] * (len(case.inputs) + 1), [shape] * len(case.inputs), **more)


def _set_saturation(case: Case) -> None:
    if (saturate := case.attrs.get("saturate")) is not None:
        modes, dtype = asc.SaturationMode, case.outputs[0].dtype
        for_integers = modes.CAST if "roundMode" in case.attrs else modes.INT
        asc.set_saturation_flag(for_integers if dtype.is_integral else modes.FLOAT, saturate)


def _note_assumptions(case: Case, attrs: Sequence[Attr], device: Device) -> None:
    if case.attrs.get("mask") is not None and not is_masked(case):
        device.note(
            NoteKind.ASSUMED,
            _("Assumed: an empty or all-zero mask selects the count form. On the chip it selects no lane."),
        )
    for attr in attrs:
        if attr.name not in case.given and attr.default is not None and not attr.limits and attr.name != "roundEn":
            device.note(
                NoteKind.INFO,
                _("The config has no {name}, so {value} was taken.").format(name=attr.name, value=attr.default),
            )
    if is_masked(case):
        idle = ["calCount"] if "calCount" in case.given else []
    else:
        changed = [attr.name for attr in attrs if case.attrs[attr.name] != attr.default]
        idle = [name for name in changed if "mask" in case.attrs and name.endswith(("Stride", "repeatTimes"))]
    if idle:
        note = _("The mask form ignores {names}.") if is_masked(case) else _("The count form ignores {names}.")
        device.note(NoteKind.PITFALL, note.format(names=", ".join(idle)))
