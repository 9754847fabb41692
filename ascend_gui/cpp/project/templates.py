"""ASCENDC_TPL: a tiling key that packs the kernel's template arguments, each in a field of some bits."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ascend_gui.errors import UserError
from ascend_gui.i18n import _

_RANGE, _LIST = 0, 1  # how a UINT gives its values; any other is a mix
_BITS = {"bool": 1, "dtype": 8, "format": 8, "byte": 8}


class Parameter(NamedTuple):
    kind: str  # uint, bool, dtype, format, byte or setting
    name: str
    values: list[Any]  # for a dtype or format, the first may be ["input" or "output", port] instead
    bits: int = 0

    @property
    def tensor(self) -> tuple[str, int] | None:
        return tuple(self.values[0]) if self.values and isinstance(self.values[0], list) else None


@dataclass
class Template:
    parameters: list[Parameter]
    selections: list[dict[str, Parameter]] = field(default_factory=list)  # the combinations that are built

    @classmethod
    def declared(cls, lists: Sequence[Any]) -> "Template":
        return cls(
            [
                Parameter(kind, name, _uints(*values[1:]), values[0])
                if kind == "uint"
                else Parameter(kind, name, values, _BITS[kind])
                for kind, name, values in lists
            ]
        )

    def select(self, selections: Sequence[Any]) -> None:
        self.selections = [
            {name: Parameter(kind, name, _uints(*values) if kind == "uint" else values) for kind, name, values in each}
            for each in selections
        ]

    def key(self, arguments: Sequence[int]) -> int:
        """A UINT goes in as its place among the declared values, and any other as itself."""
        key = shift = 0
        for parameter, value in zip(self.parameters, arguments, strict=False):
            if parameter.kind == "uint" and value not in parameter.values:
                message = _("ASCENDC_TPL_ARGS_DECL does not list {value} for {name}.")
                raise UserError(message.format(value=value, name=parameter.name))
            key |= (parameter.values.index(value) if parameter.kind == "uint" else int(value)) << shift
            shift += parameter.bits
        return key

    def arguments(self, key: int) -> tuple[list[int], dict[str, Parameter]]:
        """Those that a key holds, and the selection that they belong to."""
        values, rest = list[Any](), key
        for parameter in self.parameters:
            rest, value = divmod(rest, 1 << parameter.bits)
            values.append((parameter.values[value:] or ["?"])[0] if parameter.kind == "uint" else value)
        if rest:  # the key has more bits than the parameters
            values[-1:] = ["?"] * bool(values)
        named = {parameter.name: value for parameter, value in zip(self.parameters, values, strict=True)}
        for selection in self.selections:
            if all(each.tensor or named[name] in each.values for name, each in selection.items() if name in named):
                return values, selection
        message = _("No kernel is built for the tiling key {key} ({arguments}): no ASCENDC_TPL_ARGS_SEL has it.")
        raise UserError(message.format(key=key, arguments=", ".join(f"{name}={each}" for name, each in named.items())))


def _uints(mode: int, *numbers: int) -> list[int]:
    """A range or a mix begins with the count of its ranges, and then their first and last values."""
    if mode == _LIST:
        return list(numbers)
    count, *rest = numbers
    ends, single = rest[: 2 * count], rest[2 * count :]
    ranged = [value for first, last in zip(ends[::2], ends[1::2], strict=False) for value in range(first, last + 1)]
    return ranged if mode == _RANGE else [*ranged, *single]
