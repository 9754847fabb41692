"""Named axes. Tensors that share an axis change together; the shapes in the config stay plain numbers."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from ascend_gui.config.document import Document, Edit
from ascend_gui.config.edits import difference, set_nested, set_values
from ascend_gui.config.model import Config, TensorSpec, read_config
from ascend_gui.config.syntax import JsonPath
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.layouts import axis_names
from ascend_gui.tensors.shapes import Shape

Names: TypeAlias = tuple[str | None, ...]  # None is an axis of fixed length
MAX_AXES = 12  # that get a name by themselves
_LETTERS = "NBMKPQRSTUVW"
_SIZE_WORDS = re.compile(r"len|size|count|total|num|elem|row|col|width|height|batch|hidden|^[bchkmnw]$", re.I)
_OTHER_WORDS = re.compile(r"tile|block|core|buf|stride|repeat|byte|type|group", re.I)
_ROW_WORDS = re.compile(r"col|width|hidden", re.I)


@dataclass(frozen=True)
class Axes:
    names: dict[JsonPath, Names]  # of each tensor
    lengths: dict[str, int]
    followers: dict[JsonPath, tuple[str, ...]]  # the attrs and Scalars whose value is a product of axes

    def shape_of(self, spec: TensorSpec, lengths: Mapping[str, int]) -> Shape:
        shape = spec.shape or ()
        names = self.names.get(spec.path, (None,) * len(shape))
        return tuple(lengths.get(name, size) if name else size for name, size in zip(names, shape, strict=True))

    def values_at(self, config: Config, lengths: Mapping[str, int]) -> dict[JsonPath, object]:
        """The shapes, attrs and Scalars at these lengths."""
        whole = self.lengths | dict(lengths)
        named = (spec for spec in config.tensors if spec.path in self.names)
        values: dict[JsonPath, object] = {(*spec.path, "shape"): list(self.shape_of(spec, whole)) for spec in named}
        return values | {path: math.prod(map(whole.__getitem__, names)) for path, names in self.followers.items()}

    def text(self, spec: TensorSpec) -> str:
        sizes = zip(self.names[spec.path], spec.shape or (), strict=True)
        return f"[{', '.join(name or str(size) for name, size in sizes)}]"


def sweep_setting(document: Document, key: str) -> dict[str, Any]:
    value = document.value_at(("sweep", key))
    return value if isinstance(value, dict) else {}


def first_input(config: Config) -> TensorSpec | None:
    """The tensor that a sweep varies. An operator with no input has its output varied."""
    return next((spec for spec in (*config.inputs, *config.outputs) if spec.is_stored), None)


def axes_of(document: Document, config: Config) -> Axes:
    """The names that the config stores. Of the other axes, those of equal length are one."""
    stored, first = sweep_setting(document, "axes"), first_input(config)
    specs = [spec for spec in (*config.inputs, *config.outputs) if _has_plain_shape(spec)]
    lengths: dict[str, int] = {}
    names = {spec.path: given for spec in specs if (given := _stored_names(spec, stored.get(spec.name), lengths))}
    for spec in (spec for spec in specs if spec.path not in names):
        may_name_ones = bool(first and spec.shape == first.shape)  # in another shape, a 1 is there to broadcast
        names[spec.path] = _default_names(spec, lengths, may_name_ones)
    in_order = {name: lengths[name] for spec in specs for name in names[spec.path] if name}
    return Axes(
        names, in_order, dict(_followers(document, config, names.get(first.path, ()) if first else (), in_order))
    )


def settable_values(config: Config) -> dict[str, JsonPath]:
    """Where the value of each attr and Scalar is."""
    scalars = {spec.name: (*spec.path, "data_value") for spec in config.inputs if spec.is_scalar}
    return scalars | {attr.name: (*attr.path, "value") for attr in config.attrs}


def resize(document: Document, axis: str, length: int) -> Edit:
    config = read_config(document)
    axes = axes_of(document, config)
    return _changed(document, axes.values_at(config, {axis: length}), axes)


def rename(document: Document, old: str, new: str) -> Edit:
    """The name of another axis ties the two, at that axis's length."""
    config = read_config(document)
    axes, sizes = axes_of(document, config), sweep_setting(document, "sizes")

    def renamed(names: Names) -> Any:
        return tuple(checked_name(new) if name == old else name for name in names)

    values = axes.values_at(config, {old: axes.lengths.get(new, axes.lengths[old])})
    if old in sizes:
        values["sweep", "sizes"] = {new if name == old else name: each for name, each in sizes.items()}
    names, followers = ({path: renamed(each) for path, each in both.items()} for both in (axes.names, axes.followers))
    return _changed(document, values, Axes(names, {}, followers))


def name_axes(document: Document, spec: TensorSpec, names: Names, shape: Shape) -> Edit:
    """Give one tensor its axes. A new name unties an axis from the other tensors."""
    axes = axes_of(document, read_config(document))
    wanted = axes.names | {spec.path: names}
    kept = {name for each in wanted.values() for name in each}
    followers = {path: each for path, each in axes.followers.items() if kept.issuperset(each)}
    return _changed(document, {(*spec.path, "shape"): list(shape)}, Axes(wanted, {}, followers))


def checked_name(name: str) -> str:
    if not name.isidentifier():
        raise UserError(_("“{name}” cannot name an axis. Use letters and digits, such as N.").format(name=name))
    return name


def _changed(document: Document, values: Mapping[JsonPath, object], wanted: Axes) -> Edit:
    """Set these values. The names are stored only where they would not come out the same by themselves."""
    new = document.apply(
        set_values(document, {at: each for at, each in values.items() if document.value_at(at) != each})
    )
    config = read_config(new)
    if axes_of(new, config).names != wanted.names:
        names = {spec.name: list(wanted.names[spec.path]) for spec in config.tensors if spec.path in wanted.names}
        new = new.apply(set_nested(new, ("sweep", "axes"), names))
    found = axes_of(new, config).followers
    for name, path in settable_values(config).items():
        if found.get(path) != (product := wanted.followers.get(path)):
            new = new.apply(set_nested(new, ("sweep", "attrs", name), "*".join(product) if product else []))
    return difference(document.text, new.text)


def _has_plain_shape(spec: TensorSpec) -> bool:
    """The sizes of a fractal layout's storage depend on each other, so they get no names."""
    with suppress(UserError):
        is_logical = not spec.original_shape and (not spec.stated_layout or spec.stated_layout.shape == spec.shape)
        return spec.is_stored and is_logical and min(spec.shape or [0]) > 0
    return False


def _stored_names(spec: TensorSpec, given: object, lengths: dict[str, int]) -> Names | None:
    """None if they no longer fit the shape. Adds their lengths."""
    shape = spec.shape or ()
    if not isinstance(given, list) or len(given) != len(shape):
        return None
    names = tuple(name if isinstance(name, str) and name.isidentifier() else None for name in given)
    known = dict(lengths)
    if any(name and known.setdefault(name, size) != size for name, size in zip(names, shape, strict=True)):
        return None
    lengths.update(known)
    return names


def _default_names(spec: TensorSpec, lengths: dict[str, int], may_name_ones: bool) -> Names:
    """The last axis is named first, so that it is N. Adds the lengths of new axes."""
    shape, letters = spec.shape or (), axis_names(spec.format)
    names: list[str | None] = [None] * len(shape)
    for axis in (-1, *range(len(shape) - 1)):
        if shape[axis] == 1 and not may_name_ones:
            continue
        free = (
            letter
            for letter in (letters[axis] if len(letters) == len(shape) else "") + _LETTERS
            if letter not in lengths
        )
        # Two axes of length 1 in one tensor are equal by chance.
        equal = (name for name, size in lengths.items() if size == shape[axis] and (size > 1 or name not in names))
        if name := next(itertools.chain(equal, free if len(lengths) < MAX_AXES else ()), None):
            names[axis], lengths[name] = name, shape[axis]
    return tuple(names)


def _followers(
    document: Document, config: Config, first: Names, lengths: dict[str, int]
) -> Iterator[tuple[JsonPath, tuple[str, ...]]]:
    """A kernel without a TilingFunc is told its sizes by attrs such as `totalLength`, which must follow the axes."""
    stated, whole = sweep_setting(document, "attrs"), tuple(filter(None, first))
    for name, path in settable_values(config).items():
        value, products = document.value_at(path), []
        if isinstance(stated.get(name), str):
            products = [tuple(part.strip() for part in stated[name].split("*"))]
        elif name not in stated and _SIZE_WORDS.search(name) and not _OTHER_WORDS.search(name):
            products = [whole[-1:] if _ROW_WORDS.search(name) else (), whole, *((axis,) for axis in lengths)]
        for product in products:
            is_known = product and lengths.keys() >= set(product) and type(value) is int
            if is_known and math.prod(map(lengths.__getitem__, product)) == value:
                yield path, product
                break
