"""Types, names and values as Ascend C spells them."""

from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

import numpy as np

from ascend_gui.emulator.machine.declaring import CPP_NAMES
from ascend_gui.emulator.machine.overloads import camel_case
from ascend_gui.tensors.dtypes import DType

_TYPES = {
    "float16": "half",
    "float32": "float",
    "int4": "AscendC::int4b_t",
    "float8_e4m3fn": "fp8_e4m3fn_t",
    "float8_e5m2": "fp8_e5m2_t",
}
_MOST_IN_ORDER = 6  # members of a struct that kernels write as a plain list


def cpp_type(dtype: DType) -> str:
    return _TYPES.get(dtype.name, f"{dtype.name}_t")


def cpp_value(value: Any) -> str:
    if isinstance(value, Enum):
        scope = CPP_NAMES.get(type(value), type(value).__name__)
        return value.name if scope.startswith("::") else f"{scope}::{value.name}"
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, DType):
        return cpp_type(value)
    if is_dataclass(value) or hasattr(value, "_asdict"):
        return _braced(_members(value))
    if isinstance(value, list | tuple | np.ndarray):
        return _braced([cpp_value(each) for each in value])
    return str(value)


def _members(struct: Any) -> list[str]:
    """A small struct's members in order. For a large one, only those that differ from their defaults, by name."""
    if is_dataclass(struct):
        defaults = {each.name: each.default for each in fields(struct)}
    else:
        defaults = dict.fromkeys(struct._fields)
    members = {name: getattr(struct, name) for name in defaults if name != "dtype"}
    if len(members) <= _MOST_IN_ORDER:
        return [cpp_value(value) for value in members.values()]
    return [f".{camel_case(name)} = {cpp_value(value)}" for name, value in members.items() if value != defaults[name]]


def _braced(parts: list[str]) -> str:
    return "{" + ", ".join(parts) + "}"
