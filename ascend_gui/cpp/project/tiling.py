"""What a TilingFunc decided, and the structs that its data is made of."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ascend_gui.cpp.brackets import closing
from ascend_gui.cpp.project.constants import Constants
from ascend_gui.cpp.types import CPP_TYPES

_NUMBERS = {cpp: name for name, cpp in CPP_TYPES.items() if name in np.sctypeDict}
_NUMBERS |= {"int": "int32", "unsigned": "uint32", "unsigned int": "uint32", "size_t": "uint64", "char": "int8"}
_MEMBERS = re.compile(r"(?:\w*::)*(unsigned int|\w+)\s+(\w.*)", re.DOTALL)
_DECLARATOR = re.compile(r"\s*(\w+)\s*((?:\[[^\]]*\]\s*)*)(?:=.*)?", re.DOTALL)


@dataclass(frozen=True)
class Tiling:
    key: int
    block_dim: int
    fields: Mapping[str, Any]  # a number, or a list of them; one of an inner struct is named `outer.inner`
    data: bytes = b""
    workspace: int = 0  # bytes, with the system's part
    needs_atomic: bool = False

    def as_json(self) -> dict[str, Any]:
        return {"key": self.key, "block_dim": self.block_dim, "fields": _strict(self.fields)}


class Field(NamedTuple):
    type: str  # a NumPy dtype, or a struct
    shape: tuple[int, ...]


Structs: TypeAlias = dict[str, dict[str, Field]]


def declarations(structs: Structs, known: set[str]) -> str:
    """The structs as C++, each after those that it holds, without the `known` ones."""

    def declared(name: str) -> str:
        if name in known or name not in structs:
            return ""
        known.add(name)
        inner = "".join(declared(field.type) for field in structs[name].values())
        members = (
            f"    {CPP_TYPES.get(field.type, field.type)} {member}{list(field.shape) or ''};\n"
            for member, field in structs[name].items()
        )
        return f"{inner}struct {name} {{\n{''.join(members)}}};\n"

    known = set(known)
    return "".join(map(declared, structs))


def structs_in(code: str) -> Structs:
    """The plain structs of C++ without comments. A member that cannot be read has no type."""
    constants, structs = Constants(code), Structs()
    for found in re.finditer(r"\b(?:struct|class)\s+(?:alignas\s*\(\w+\)\s*)?(\w+)\s*\{", code):
        body = re.sub(r"\{[^{}]*\}|\bpublic\s*:|#.*", "", code[found.end() : closing(code, found.end() - 1)])
        fields = structs[found[1]] = {}
        for members in filter(None, (_MEMBERS.fullmatch(statement.strip()) for statement in body.split(";"))):
            for named in filter(None, map(_DECLARATOR.fullmatch, members[2].split(","))):
                sizes = map(constants.value, re.findall(r"\[([^]]*)\]", named[2]))
                fields[named[1]] = Field(_NUMBERS.get(members[1], members[1]), tuple(sizes))
    return structs


def fields_of(data: bytes, name: str, structs: Structs) -> dict[str, Any]:
    """Where the struct is not known, or is not of this size, the data is given as 32-bit words."""
    for is_aligned in True, False:  # the second for `#pragma pack(1)`
        with suppress(KeyError, TypeError, ValueError, RecursionError):
            if (layout := _layout(name, structs, is_aligned=is_aligned)).itemsize == len(data):
                return _flat(np.frombuffer(data, layout).reshape(()), "")
    return {"words": np.frombuffer(data + bytes(-len(data) % 4), np.uint32).tolist()} if data else {}


def _layout(name: str, structs: Structs, *, is_aligned: bool) -> np.dtype[Any]:
    if name in CPP_TYPES:
        return np.dtype(name)
    members = structs[name].items()
    return np.dtype([(m, _layout(f.type, structs, is_aligned=is_aligned), f.shape) for m, f in members], is_aligned)


def _flat(value: np.ndarray[Any, Any], name: str) -> dict[str, Any]:
    if not value.dtype.names:  # by way of text, so that the float32 nearest to 0.1 reads as 0.1
        return {name: (value.astype(str).astype(float) if value.dtype.kind == "f" else value).tolist()}
    parts = (_flat(value[member], f"{name}.{member}".lstrip(".")) for member in value.dtype.names)
    return {key: item for part in parts for key, item in part.items()}


def _strict(value: Any) -> Any:
    """JSON has no infinity or NaN."""
    if isinstance(value, Mapping):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(_strict, value)]
    return str(value) if isinstance(value, float) and not np.isfinite(value) else value
