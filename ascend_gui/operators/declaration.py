"""An operator is declared once. Validation, editors, tooltips and the manual all read the declaration."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from ascend_gui.config.model import Config
from ascend_gui.config.problem import Problem, setting_fix
from ascend_gui.config.syntax import JsonPath
from ascend_gui.config.values import fits, holds
from ascend_gui.emulator.machine.chips import CHIPS, Chip
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import Array, DType
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.shapes import Shape, format_shape

_PYTHON_TYPES = {"int": (int,), "float": (int, float), "bool": (bool,), "string": (str,)}


@dataclass(frozen=True)
class Attr:
    name: str
    dtype: Literal["int", "float", "bool", "string", "list_int"]
    default: Any  # None: the attr may be absent, and its help says what that means
    help: str
    limits: tuple[int, int] | None = None  # of a number, or of each item of a list
    choices: tuple[str, ...] = ()
    respell: Callable[[Any], Any] = lambda value: value  # turns other spellings into the declared one

    def declared(self, value: Any) -> Any:
        """The value as the operator reads it. As in C++, 0 and 1 do for a bool; infinity and NaN may be text."""
        if self.dtype == "bool" and type(value) is int and value in (0, 1):
            return bool(value)
        if self.dtype == "float" and isinstance(value, str) and fits(value, "float"):
            return float(value)
        return self.respell(value)

    def value_error(self, value: Any) -> str | None:
        value = self.declared(value)
        is_list = self.dtype == "list_int"
        items = value if is_list and isinstance(value, list) else [value]
        types = _PYTHON_TYPES[self.dtype.removeprefix("list_")]
        if is_list != isinstance(value, list) or any(type(item) not in types for item in items):
            return _("{name} must be of type {dtype}.").format(name=self.name, dtype=self.dtype)
        if self.limits and any(not self.limits[0] <= item <= self.limits[1] for item in items):
            low, high = self.limits
            return _("{name} must be from {low} to {high}.").format(name=self.name, low=low, high=high)
        if self.choices and value not in self.choices:
            return _("{name} must be one of {names}.").format(name=self.name, names=", ".join(self.choices))
        return None


@dataclass(frozen=True)
class Slot:
    """A tensor of an operator. The dtype, shape and format are those of a new config."""

    name: str
    dtype: str = "float16"
    shape: Shape | None = (8, 2048)
    format: str = "ND"
    optional: bool = False


class Operand(NamedTuple):
    """A tensor or Scalar that is present in a valid config."""

    path: JsonPath
    name: str
    dtype: DType
    shape: Shape  # () for a Scalar
    format: str
    value: Any  # None unless a Scalar
    layout: Layout | None

    @property
    def stored_shape(self) -> Shape:
        return self.layout.storage if self.layout else self.shape

    @property
    def storage_order(self) -> Hashable:
        """A key that is equal for operands whose elements are stored in the same order. None is row-major."""
        return self.layout and (self.layout.storage, self.layout.axes)

    @property
    def size(self) -> int:
        return math.prod(self.stored_shape)

    @property
    def number(self) -> Any:
        """A real Scalar's value, as its dtype holds it."""
        if self.dtype.kind == "float":
            return self.dtype.decode(self.dtype.encode([float(self.value)])).item()
        return int(self.value) if self.dtype.is_integral else self.value


@dataclass(frozen=True)
class Case:
    """A config bound to an operator: tensors by position, and attrs with their defaults filled in."""

    inputs: list[Operand]
    outputs: list[Operand]
    attrs: dict[str, Any]
    given: dict[str, JsonPath]  # where the config sets each attr that has not taken its default

    def attr_problem(self, name: str, message: str) -> Problem:
        return Problem(message, self.given.get(name, ("attrs",)))


@dataclass(frozen=True)
class Operator:
    name: str
    summary: str
    inputs: tuple[Slot, ...]
    outputs: tuple[Slot, ...]
    attrs: tuple[Attr, ...]
    constraints: Callable[[Case], Iterable[Problem]]  # the rules for every chip
    output_shapes: Callable[[Case], Sequence[Shape]]  # for a case that meets them
    chip_error: Callable[[Case, Chip], str | None]  # why a chip cannot run such a case
    run: Callable[[Case, Device, Sequence[Region], Sequence[Region]], Job[None]]  # inputs, then outputs
    exact: bool = False  # it only moves or converts data
    chips: tuple[Chip, ...] = CHIPS  # one of each family that it may run on
    defined_part: Callable[[Case], Layout | None] = lambda case: None  # of the output, if the chip defines only a part
    padded_outputs: Callable[[Case], Array | None] = lambda case: None  # those that padding reaches, as stored

    def bind(self, config: Config) -> Case:
        inputs, outputs = (
            [
                Operand(spec.path, spec.name, spec.dtype, spec.shape or (), spec.format, spec.value, spec.stated_layout)
                for spec in specs
                if spec.dtype and not spec.is_absent
            ]
            for specs in (config.inputs, config.outputs)
        )
        values = {attr.name: attr.value for attr in config.attrs if attr.value is not None}
        given = {attr.name: (*attr.path, "value") for attr in config.attrs if attr.name in values}
        if "scalar" not in values and self._ends_in_scalar(inputs):
            scalar = inputs.pop()
            values["scalar"], given["scalar"] = scalar.number, scalar.path
        attrs = {attr.name: attr.declared(values.get(attr.name, attr.default)) for attr in self.attrs}
        return Case(inputs, outputs, attrs, given)

    def _ends_in_scalar(self, inputs: Sequence[Operand]) -> bool:
        """Whether a Scalar after the tensors replaces the attr `scalar`, as in the instruction's arguments."""
        is_spare = len(inputs) > sum(not slot.optional for slot in self.inputs)
        is_taken = any(attr.name == "scalar" for attr in self.attrs)
        return is_spare and is_taken and holds(inputs[-1].dtype, inputs[-1].value)

    def with_defined_parts(self, config: Config, case: Case) -> Config:
        """The config with the defined part of its output marked, so undefined elements are not judged."""
        output, part = case.outputs[0].path, self.defined_part(case)
        tensors = (replace(spec, defined_part=part) if spec.path == output else spec for spec in config.tensors)
        return replace(config, tensors=tuple(tensors)) if part else config

    def unread_attrs(self, config: Config) -> list[str]:
        read = {attr.name for attr in self.attrs}
        return [attr.name for attr in config.attrs if attr.name not in read]

    def problems(self, case: Case) -> list[Problem]:
        """The config's problems for this operator. Each kind of check runs only if the earlier ones pass."""
        return list(self._signature_problems(case)) or list(self.constraints(case)) or list(self._shape_problems(case))

    def _signature_problems(self, case: Case) -> Iterator[Problem]:
        for section, slots, given in (
            ("inputs", self.inputs, case.inputs),
            ("outputs", self.outputs, case.outputs),
        ):
            if given and not slots:
                yield Problem(_("{operator} takes no input tensor.").format(operator=self.name), (section,))
            elif not sum(not slot.optional for slot in slots) <= len(given) <= len(slots):
                message = _("{operator} takes {names} as its {section}, but the config lists {count}.").format(
                    section=section,
                    operator=self.name,
                    names=", ".join(s.name for s in slots),
                    count=len(given),
                )
                yield Problem(message, (section,))
        for attr in self.attrs:
            if (value := case.attrs[attr.name]) is not None and (error := attr.value_error(value)):
                yield case.attr_problem(attr.name, error)

    def _shape_problems(self, case: Case) -> Iterator[Problem]:
        for output, shape in zip(case.outputs, self.output_shapes(case), strict=False):
            if output.shape != shape:
                message = _("{operator} gives {name} the shape {right}, not {shape}.").format(
                    operator=self.name,
                    name=output.name,
                    right=format_shape(shape),
                    shape=format_shape(output.shape),
                )
                path = (*output.path, "shape")
                yield Problem(message, path, fixes=(setting_fix(path, list(shape)),))
