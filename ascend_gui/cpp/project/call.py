"""One call of an operator: its tensors and attrs, checked against the definition and laid out for the host."""

import struct
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from ascend_gui.config.values import fits
from ascend_gui.cpp.project.definition import Attr, Definition, Row
from ascend_gui.emulator.kernel.tensors import GlobalAddress
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import FLOAT32, DType
from ascend_gui.tensors.layouts import axis_names
from ascend_gui.tensors.shapes import Shape

_GRAPH_DTYPES = {"float32": "DT_FLOAT", "float64": "DT_DOUBLE", "bfloat16": "DT_BF16"}
_ZEROS = {"int": 0, "float": 0.0, "bool": False, "string": ""}
_ROWS_SHOWN = 8


class HostError(UserError):
    """Host code crashed, or did not end."""

    source: SourceLine | None = None


class Refused(HostError):
    """The operator does not take this case: its definition or one of its host functions says so."""


class Operand(NamedTuple):
    dtype: DType
    shape: Shape  # logical
    address: GlobalAddress | None = None  # only the kernel needs it, and host code that reads the values
    format: str = "ND"
    storage_shape: Shape | None = None  # where the format makes it differ
    is_on_host: bool = False  # an aclnn interface gave its values


class Call(NamedTuple):
    """Each port of the definition has a list of operands: empty if it is absent, and longer for a TensorList."""

    op_type: str
    inputs: Sequence[Sequence[Operand]]
    outputs: Sequence[Sequence[Operand]]
    attrs: Mapping[str, Any]  # by name; one that is left out has its default
    typed_attrs: Sequence[tuple[str, Any]] | None = (
        None  # in place of those: each dtype and value, as a launcher gave it
    )

    @property
    def ports(self) -> list[Sequence[Operand]]:
        return [*self.inputs, *self.outputs]


def graph_dtype(name: str) -> str:
    return _GRAPH_DTYPES.get(name, f"DT_{name.upper()}")


def row_of(definition: Definition, call: Call) -> Row:
    """The combination of dtypes that the call takes, with its own formats. A chip has no kernel for any other."""
    given = [operands[0].dtype.name if operands else None for operands in call.ports]
    if not (row := next(definition.rows(given), None)):
        rows = dict.fromkeys(", ".join(row.dtypes) for row in definition.rows())
        message = _("{operator} is not defined for {given}. Its ({names}) may be: {rows}.")
        raise Refused(
            message.format(
                operator=definition.op_type,
                given=", ".join(
                    f"{p.name}: {dtype}" for p, dtype in zip(definition.ports, given, strict=False) if dtype
                ),
                names=", ".join(port.name for port in definition.ports),
                rows="; ".join([*rows][:_ROWS_SHOWN]) + "; …" * (len(rows) > _ROWS_SHOWN),
            )
        )
    dtypes = [own or defined for own, defined in zip(given, row.dtypes, strict=True)]
    return Row(dtypes, [ours[0].format if ours else other for ours, other in zip(call.ports, row.formats, strict=True)])


def as_words(definition: Definition, call: Call, numbers: Mapping[str, int]) -> list[Any]:
    """In the order in which ReadCase of the host program takes them. `numbers` are those of dtypes and formats."""

    def tensor(operand: Operand) -> list[Any]:
        origin = axis_names(operand.format) or "ND"
        formats = [numbers.get(f"FORMAT_{name}", numbers["FORMAT_ND"]) for name in (origin, operand.format)]
        shapes = _counted(operand.shape), _counted(operand.storage_shape or operand.shape)
        return [numbers[graph_dtype(operand.dtype.name)], *formats, *shapes]

    sides = [_counted([_counted([*map(tensor, port)]) for port in side]) for side in (call.inputs, call.outputs)]
    if (typed := call.typed_attrs) is None:
        typed = [(attr.dtype, _attr_value(definition, attr, call.attrs)) for attr in definition.attrs]
    attrs = [_packed(value, dtype) for dtype, value in typed]
    return [*sides, _counted([value.ljust(8, b"\0") for value in attrs])]


def _counted(items: Sequence[Any]) -> list[Any]:
    return [len(items), *items]


def _attr_value(definition: Definition, attr: Attr, given: Mapping[str, Any]) -> Any:
    value = attr.default if given.get(attr.name) is None else given[attr.name]
    if value is None and attr.is_optional:
        return _ZEROS.get(attr.dtype, [])
    if value is None:
        message = _("{operator} needs the attr {name}, of dtype {dtype}. Add it to the config.")
        raise UserError(message.format(operator=definition.op_type, name=attr.name, dtype=attr.dtype))
    if not fits(value, attr.dtype) and not (attr.dtype == "bool" and value in (0, 1)):
        raise UserError(_("{name} must be of type {dtype}.").format(name=attr.name, dtype=attr.dtype))
    return value


def _packed(value: Any, dtype: str) -> bytes:
    """As gert::RuntimeAttrs holds it: a list follows its length, and a list of lists has their offsets."""
    if dtype.startswith("list_"):
        items = [_packed(item, dtype.removeprefix("list_")) for item in value or ()]
        offsets = [*accumulate(map(len, items), initial=8 + 8 * len(items))][:-1] if "list_list" in dtype else []
        return struct.pack(f"<{1 + len(offsets)}Q", len(items), *offsets) + b"".join(items)
    if dtype == "string":
        return str(value or "").encode(errors="replace") + b"\0"
    if dtype == "float":
        return FLOAT32.encode([float(value)]).tobytes()
    if dtype == "double":
        return struct.pack("<d", value)
    return struct.pack("?", value) if dtype == "bool" else struct.pack("<Q", value % (1 << 64))
