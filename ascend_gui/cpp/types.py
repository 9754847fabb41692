"""How values cross from C++ to Python, as 64-bit words. declarations.py writes them, and arguments.py reads them."""

import re
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any, NamedTuple, get_args

from ascend_gui.emulator.machine.declaring import PUBLIC
from ascend_gui.tensors.dtypes import DTYPES, DType

CPP_TYPES = {
    **{f"{kind}{bits}": f"{kind}{bits}_t" for kind in ("int", "uint") for bits in (8, 16, 32, 64)},
    "bool": "bool",
    "float16": "half",
    "bfloat16": "bfloat16_t",
    "float32": "float",
    "float64": "double",
    "int4": "int4b_t",
    "hifloat8": "hifloat8_t",
    "complex64": "complex64",
    **{f"float8_{name}": f"fp8_{name}_t" for name in ("e4m3fn", "e5m2", "e8m0")},
    **{f"float4_{name}": f"fp4x2_{name}_t" for name in ("e2m1", "e1m2")},
}
DTYPE_CODES = [DTYPES[name] for name in CPP_TYPES]  # a dtype crosses as its place in this list
_ARRAY = re.compile(r"(.+)\[(.+)\]")


class Member(NamedTuple):
    """A field of a parameter record."""

    name: str
    type: str  # in the notation of overloads.py; `dtype` for the record's own template argument
    default: Any


def array_parts(kind: str) -> tuple[str, str] | None:
    """The type of the items of `uint8_t[4]`, and the C++ expression of their number."""
    return (array[1], array[2]) if (array := _ARRAY.fullmatch(kind)) else None


def is_scalar(kind: str) -> bool:
    """Whether a value crosses as a dtype and its bits. Whole numbers cross as themselves."""
    return len(kind) == 1 or kind in ("half", "bfloat16_t", "float", "double")


def public_class(kind: str) -> type | None:
    found = PUBLIC.get(kind.partition("<")[0])
    return found if isinstance(found, type) else None


def is_record(kind: type) -> bool:
    return is_dataclass(kind) or hasattr(kind, "_fields")


def members(record: Any) -> list[Member]:
    if is_dataclass(record):
        return [Member(each.name, _member_type(each.type), each.default) for each in fields(record)]
    types = record.__annotations__
    return [Member(name, _member_type(types[name]), record._field_defaults.get(name)) for name in record._fields]


def _member_type(annotation: Any) -> str:
    if spelt := getattr(annotation, "__metadata__", None):
        return str(spelt[0])
    if annotation is DType or DType in get_args(annotation):
        return "dtype"
    return {int: "int32_t"}.get(annotation) or str(annotation.__name__)


def enum_codes(kind: type[Enum]) -> dict[str, int]:
    """The number of each name: its value, or else its place."""
    places = {member: place for place, member in enumerate(kind)}
    return {
        name: each.value if isinstance(each.value, int) else places[each] for name, each in kind.__members__.items()
    }
