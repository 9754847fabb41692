"""How each field of a config is typed: its choices, what the text means, and a line of help."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ascend_gui.config.edits import written
from ascend_gui.config.entries import format_spelling
from ascend_gui.config.model import AttrSpec, TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.config.values import ATTR_DTYPES, attr_dtype, typed_value
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.operators.declaration import Attr
from ascend_gui.tensors.dtypes import DTYPES, find_dtype
from ascend_gui.tensors.layouts import FORMATS
from ascend_gui.tensors.shapes import parse_shape
from ascend_gui.workflows.configs.check import CheckedConfig

_FILE_KEYS = ("data_file", "data_script", "kernel_source")
_TEXT_KEYS = ("name", "op_type", "kernel_name", "reference")
_BOOLEANS = ("true", "false")


@dataclass(frozen=True)
class FieldType:
    parse: Callable[[str], Any] = str  # raises UserError
    choices: Sequence[str] = ()
    hint: Callable[[Any], str] = lambda value: ""
    is_file: bool = False
    text: str | None = None  # to start from, where that is not the JSON value


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else written(value)


def declared_attr(checked: CheckedConfig, name: str) -> Attr | None:
    return next((attr for attr in checked.operator.attrs if attr.name == name), None) if checked.operator else None


def size_text(spec: TensorSpec) -> str:
    count = math.prod(spec.shape or ())
    if not spec.dtype:
        return _("{count:,} elements").format(count=count)
    return _("{count:,} elements, {size:,} bytes").format(count=count, size=spec.dtype.nbytes(spec.size))


def field_at(checked: CheckedConfig, path: JsonPath) -> FieldType:
    key, old = path[-1], checked.document.value_at(path)
    tensor = checked.config.tensor_at(path[:-1])
    attr = next((spec for spec in checked.config.attrs if spec.path == path[:-1]), None)
    if own := (tensor and _tensor_field(tensor, key)) or (attr and _attr_field(checked, attr, key)):
        return own
    if key in ("ignore", "gen_data"):
        return FieldType(partial(typed_value, dtype="bool"), _BOOLEANS)
    if key in _FILE_KEYS and not isinstance(old, list):
        return FieldType(lambda text: text.strip().strip('"'), is_file=True)  # Windows copies a path with quotes
    return FieldType() if key in _TEXT_KEYS or isinstance(old, str) else FieldType(_json_or_text)


def _tensor_field(spec: TensorSpec, key: str | int) -> FieldType | None:
    if key == "dtype":
        return FieldType(lambda text: str(find_dtype(text) or text), list(DTYPES))
    if key == "format":
        return FieldType(str.strip, list(map(format_spelling, FORMATS)))
    if key == "param_type":
        return FieldType(str.strip, ("input", "output") if spec.is_param else ("required", "optional"))
    if key in ("shape", "ori_shape"):
        return FieldType(
            _shape, hint=lambda shape: "" if shape is None else size_text(replace(spec, shape=tuple(shape)))
        )
    if key == "data_value":
        return FieldType(typed_value, _BOOLEANS if spec.dtype and spec.dtype.kind == "bool" else ())
    return None


def _attr_field(checked: CheckedConfig, spec: AttrSpec, key: str | int) -> FieldType | None:
    if key == "dtype":
        return FieldType(str.strip, ATTR_DTYPES)
    if key != "value":
        return None
    dtype, declared = attr_dtype(spec.dtype) or "", declared_attr(checked, spec.name)
    choices = {"bool": _BOOLEANS, "data_type": tuple(DTYPES)}.get(dtype, ())
    parse = partial(typed_value, dtype=dtype) if dtype else _json_or_text
    if not declared:
        return FieldType(parse, choices)
    return FieldType(
        parse,
        declared.choices or choices,
        lambda value: (value is not None and declared.value_error(value)) or _(declared.help),
    )


def _shape(text: str) -> list[int] | None:
    if not text.strip():
        raise UserError(_("Write whole sizes, such as 8,2048, or null for no shape."))
    return None if text.strip().lower() in ("null", "none") else list(parse_shape(text))


def _json_or_text(text: str) -> Any:
    with suppress(UserError):
        return typed_value(text, "list_string" if '"' in text and text.startswith("[") else "")
    return text
