"""The fields of named axes and of the values to sweep. What is typed in them is a change, not one JSON value."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ascend_gui.config import axes
from ascend_gui.config.edits import Change, remove, set_nested, written
from ascend_gui.config.model import TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.config.values import typed_list
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import dtype_named
from ascend_gui.tensors.shapes import checked_rank, parse_shape
from ascend_gui.window.editor.fields import FieldType, field_at
from ascend_gui.workflows.configs.check import CheckedConfig

AXES: JsonPath = ("sweep", "axis")  # a row is at (*AXES, name); no such key is stored
DTYPES: JsonPath = ("sweep", "dtypes")
_AXIS = re.compile(r"(?:(?P<name>[^\W\d]\w*)=?)?(?P<length>(?<![^=])[0-9]{1,18})?")


class Typed(NamedTuple):
    change: Change
    resizes: bool = False


def listed(values: Any) -> str:
    """The values to sweep, as they are typed."""
    items = values if isinstance(values, list) else [] if values is None else [values]
    return ", ".join(item if isinstance(item, str) else written(item) for item in items)


def shows_axes(checked: CheckedConfig) -> bool:
    """Axes serve a sweep. A built-in operator that has none shows plain shapes, which say more."""
    return not checked.operator or checked.runs_users_code or bool(checked.document.root.child("sweep"))


def any_field_at(checked: CheckedConfig, path: JsonPath) -> FieldType:
    known, stored = axes.axes_of(checked.document, checked.config), checked.document.value_at(path)
    match path:
        case ("sweep", "axis", str(axis), "name"):
            hint = _("The name of another axis ties the two.")
            return FieldType(partial(_renaming, axis), hint=lambda _value: hint, text=axis)
        case ("sweep", "axis", str(axis), "length"):
            hint = _("Every tensor with this axis follows.")
            return FieldType(partial(_resizing, axis), hint=lambda _value: hint, text=str(known.lengths[axis]))
        case ("sweep", "sizes", _axis):
            return _list_field(path, stored, _sizes, _("Lengths to sweep, such as 1, 7, 64. Empty: the usual edges."))
        case ("sweep", "dtypes"):
            return _list_field(path, stored, _dtypes, _("Dtypes to sweep, such as float16, float32."))
        case ("sweep", "attrs", _name):
            hint = _("Values to sweep, such as 0.5, 2; or the axes whose product it is, such as B*N.")
            return _list_field(path, stored, partial(_attr_values, known), hint)
    field, spec = field_at(checked, path), checked.config.tensor_at(path[:-1])
    if not (spec and path[-1] == "shape" and spec.path in known.names):
        return field
    return replace(_shape_field(field, spec, known), text=known.text(spec) if shows_axes(checked) else field.text)


def _renaming(axis: str, text: str) -> Typed:
    return Typed(partial(axes.rename, old=axis, new=axes.checked_name(text.strip())), resizes=True)


def _resizing(axis: str, text: str) -> Typed:
    if len(sizes := _sizes(text)) != 1:
        raise UserError(_("Write one length, such as 2048."))
    return Typed(partial(axes.resize, axis=axis, length=sizes[0]), resizes=True)


def _sizes(text: str) -> list[int]:
    sizes = [size for part in re.split("[,，]", text) for size in parse_shape(part)]
    if 0 in sizes:
        raise UserError(_("A length is 1 or more."))
    return sizes


def _dtypes(text: str) -> list[str]:
    return [dtype_named(word).name for word in re.split(r"[\s,，]+", text) if word]


def _attr_values(known: axes.Axes, text: str) -> list[Any] | str:
    parts = [part.strip() for part in text.split("*")]
    return "*".join(parts) if known.lengths.keys() >= set(parts) else typed_list(text)


def _list_field(path: JsonPath, stored: Any, parse: Callable[[str], object], hint: str) -> FieldType:
    def typed(text: str) -> Typed:
        value = parse(text)
        return Typed(partial(set_nested, path=path, value=value) if value else lambda document: remove(document, path))

    return FieldType(typed, hint=lambda _value: hint, text=listed(stored))


def _shape_field(plain: FieldType, spec: TensorSpec, known: axes.Axes) -> FieldType:
    """Takes plain numbers, or the names of axes, as in `B, K=64`."""

    def parse(text: str) -> Any:
        try:
            return plain.parse(text)
        except UserError:
            inner = re.sub(r"\s*=\s*", "=", unicodedata.normalize("NFKC", text)).strip("[](){} ,")
            parts = [_AXIS.fullmatch(part) for part in re.split(r"\s*[,×*\s]\s*", inner)]
            if not all(part and part[0] for part in parts) or not any(part and part["name"] for part in parts):
                raise
        names, lengths, own = [], dict(known.lengths), spec.shape or ()
        shape = []
        for at, part in enumerate(filter(None, parts)):
            name, given = part["name"], part["length"] and int(part["length"])
            if not (
                length := given or lengths.get(name) or (own[at] if len(parts) == len(own) and given is None else 0)
            ):
                raise UserError(_("Give {name} a length, as in {name}=64.").format(name=name or "N"))
            if name and lengths.setdefault(name, length) != length:
                raise UserError(
                    _("{name} has the length {length}. Change it under Axes.").format(name=name, length=lengths[name])
                )
            names.append(name)
            shape.append(length)
        return Typed(partial(axes.name_axes, spec=spec, names=tuple(names), shape=checked_rank(tuple(shape))), True)

    def described(value: Any) -> str:
        return _("A new name unties an axis, and a number fixes it.") if isinstance(value, Typed) else plain.hint(value)

    return replace(plain, parse=parse, hint=described)
