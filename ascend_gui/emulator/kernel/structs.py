"""Tiling data, declared as pyasc declares it."""

from dataclasses import dataclass
from typing import Any

from ascend_gui.emulator.machine.checks import type_problem
from ascend_gui.emulator.machine.declaring import public
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DType


@public
@dataclass
class Field:
    dtype: DType
    default: Any = 0
    name: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.dtype, DType):
            raise TypeError(type_problem("dtype", self.dtype, DType))


@public
@dataclass
class StructField:
    struct_type: type["Struct"]
    name: str | None = None


@public
class Struct:
    """Tiling data. A value that is stored in a field takes the field's dtype."""

    def __init__(self, **values: Any) -> None:
        fields = {key: getattr(type(self), key) for key in dir(type(self))}
        for key, member in fields.items():
            if isinstance(member, Field | StructField):
                default = member.default if isinstance(member, Field) else member.struct_type()
                setattr(self, key, values.pop(key, default))
        if values:
            raise TypeError(_("{struct} has no field {name}.").format(struct=type(self).__name__, name=min(values)))

    def __setattr__(self, key: str, value: Any) -> None:
        if isinstance(member := getattr(type(self), key, None), Field):
            value = member.dtype.decode(member.dtype.encode([value or 0])).item()
        super().__setattr__(key, value)
