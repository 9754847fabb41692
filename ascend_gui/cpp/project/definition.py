"""An operator's definition: the calls in its OpDef, which the host program reports or which are read as text."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any, NamedTuple, TypeAlias

from ascend_gui.emulator.machine.chips import Chip, chip_named
from ascend_gui.errors import UserError
from ascend_gui.tensors.dtypes import find_dtype

Calls: TypeAlias = Sequence[Sequence[Any]]  # each is [name, argument...]; that of a port ends in the port's own calls
MAX_ROWS = 10_000
_PRESENCES = {"OPTIONAL": "optional", "VIRTUAL": "optional", "DYNAMIC": "dynamic"}
_ATTR_DTYPES = {"Int": "int", "Float": "float", "Bool": "bool", "String": "string", "ListListInt": "list_list_int"}
_ATTR_DTYPES |= {"ListInt": "list_int", "ListFloat": "list_float", "ListBool": "list_bool"}


@dataclass(frozen=True)
class Port:
    """An input or an output. It holds one tensor; none if it is optional; or a TensorList if it is dynamic."""

    name: str
    calls: Mapping[str, Sequence[Any]]  # the arguments of each

    @property
    def presence(self) -> str:
        """`required`, `optional` or `dynamic`."""
        return _PRESENCES.get(str(self.argument("ParamType")), "required")

    @property
    def is_scalar(self) -> bool:
        return "Scalar" in self.calls

    @property
    def is_on_host(self) -> bool:
        """Whether host code may read its values."""
        return any(call in self.calls for call in ("ValueDepend", "Scalar", "ScalarList"))

    def argument(self, call: str) -> Any:
        return next(iter(self.calls.get(call, ())), None)

    def follows(self, aspect: str) -> str | None:
        """The input whose DTYPE, FORMAT or SHAPE it has."""
        name, how, *_default = *(self.calls.get("Follow") or [None]), "ALL"
        return name if how in ("ALL", aspect) else None


class Attr(NamedTuple):
    name: str
    dtype: str  # as a config spells it
    default: Any  # None where it has none
    is_optional: bool


class Row(NamedTuple):
    """One combination that the operator is built for, with an item for each port: the inputs, then the outputs."""

    dtypes: Sequence[str]  # as a config spells them; empty where the definition has none
    formats: Sequence[str]


@dataclass(frozen=True)
class Definition:
    op_type: str
    inputs: Sequence[Port]
    outputs: Sequence[Port]
    attrs: Sequence[Attr]
    chips: Mapping[str, Calls] = field(default_factory=dict)  # by the name in AddConfig: what differs there
    settings: Mapping[str, str] = field(default_factory=dict)  # of ExtendCfgInfo

    @classmethod
    def of(cls, op_type: str, calls: Calls, core_calls: Calls = ()) -> "Definition":
        parts: dict[str, dict[str, dict[str, Sequence[Any]]]] = {"Input": {}, "Output": {}, "Attr": {}}
        for kind, name, own in (call for call in calls if call[0] in parts):
            parts[kind].setdefault(name, {}).update({call: arguments for call, *arguments in own})
        inputs, outputs = ([Port(*part) for part in parts[kind].items()] for kind in ("Input", "Output"))
        chips = {call[1]: call[2] for call in core_calls if call[0] == "AddConfig"}
        settings = {call[1]: call[2] for call in calls if call[0] == "ExtendCfgInfo"}
        return cls(op_type, inputs, outputs, [_attr(*part) for part in parts["Attr"].items()], chips, settings)

    @property
    def ports(self) -> list[Port]:
        return [*self.inputs, *self.outputs]

    def on(self, chip: Chip) -> "Definition":
        """With what AddConfig changes for this chip."""
        calls = next((calls for name, calls in self.chips.items() if family_of(name) == chip.family), ())
        changes = Definition.of(self.op_type, calls)
        inputs, outputs = (
            [Port(port.name, {**port.calls, **_calls_of(port.name, changed)}) for port in side]
            for side, changed in ((self.inputs, changes.inputs), (self.outputs, changes.outputs))
        )
        return Definition(self.op_type, inputs, outputs, self.attrs, self.chips, changes.settings)

    def rows(self, given: Sequence[str | None] = ()) -> Iterator[Row]:
        """`given` has a dtype or None for the first ports, and keeps only the rows that agree with it."""
        return islice(self._rows([*given, *[None] * len(self.ports)]), MAX_ROWS)

    def _rows(self, given: Sequence[str | None]) -> Iterator[Row]:
        ports = self.ports
        count = max((len(port.argument(call) or ()) for port in ports for call in ("DataType", "Format")), default=0)
        for index in range(count or 1):
            dtypes = [[*map(_dtype_name, _choices(port, "DataType", index))] for port in ports]
            dtypes = [[each for each in own if given[at] in (None, each) or not each] for at, own in enumerate(dtypes)]
            formats = [[each.removeprefix("FORMAT_") or "ND" for each in _choices(p, "Format", index)] for p in ports]
            for chosen in product(*dtypes, *formats):
                row = Row(self._followed(chosen[: len(ports)], "DTYPE"), self._followed(chosen[len(ports) :], "FORMAT"))
                if all(not dtype or wanted in (None, dtype) for dtype, wanted in zip(row.dtypes, given, strict=False)):
                    yield row

    def _followed(self, values: Sequence[str], aspect: str) -> list[str]:
        result, names = list(values), [port.name for port in self.inputs]
        for at, port in enumerate(self.ports):
            if (leader := port.follows(aspect)) in names:
                result[at] = result[names.index(leader)]
        return result


def family_of(spelling: str) -> str | None:
    with suppress(UserError):
        return chip_named(spelling.lower()).family
    return None


def _calls_of(name: str, ports: Sequence[Port]) -> Mapping[str, Sequence[Any]]:
    return next((port.calls for port in ports if port.name == name), {})


def _choices(port: Port, call: str, row: int) -> list[str]:
    """DataType has an item for each row. Any item of DataTypeList goes with any row."""
    if column := port.argument(call):
        return [str(column[row % len(column)])]
    return [*map(str, port.argument(f"{call}List") or [""])]


def _dtype_name(spelling: str) -> str:
    return str(find_dtype(spelling) or spelling.removeprefix("DT_").lower())


def _attr(name: str, calls: Mapping[str, Sequence[Any]]) -> Attr:
    kind = next((call for call in calls if call in _ATTR_DTYPES), "Int")
    is_optional = "OPTIONAL" in calls.get("AttrType", ())
    return Attr(name, _ATTR_DTYPES[kind], next(iter(calls.get(kind, ())), None), is_optional)
