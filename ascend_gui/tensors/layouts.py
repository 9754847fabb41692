"""Fractal layouts: each pads some logical axes, splits them in two, and stores the parts in another order."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from ascend_gui.errors import UserError, suggest
from ascend_gui.i18n import _
from ascend_gui.tensors.boxes import Axis
from ascend_gui.tensors.dtypes import Array, DType
from ascend_gui.tensors.shapes import Shape, format_shape

Index = TypeVar("Index", int, Array)
FRACTAL_ROWS = 16


class _Recipe(NamedTuple):
    logical: str  # a letter per axis; axes before them are batches
    storage: str  # a letter that stands twice is split: its outer part, then its inner part
    by_c0: str = ""  # the axis that is split by C0; any other is split by 16
    merged: int = 1  # how many leading storage axes the vendor writes as one


_RECIPES = {
    "FRACTAL_NZ": _Recipe("mn", "nmmn", "n"),
    "FRACTAL_ZZ": _Recipe("mk", "mkmk", "k"),
    "FRACTAL_ZN": _Recipe("kn", "knnk", "k"),
    "NC1HWC0": _Recipe("nchw", "nchwc", "c"),
    "NDC1HWC0": _Recipe("ncdhw", "ndchwc", "c"),
    "FRACTAL_Z": _Recipe("nchw", "chwnnc", "c", merged=3),
    "FRACTAL_Z_3D": _Recipe("ncdhw", "dchwnnc", "c", merged=4),
    "DN": _Recipe("mn", "nm"),
}
_PLAIN = ("ND", "NCHW", "NHWC", "HWCN", "NDHWC", "NCDHW", "DHWCN", "NC", "NCL")
FORMATS = (*_PLAIN, *_RECIPES, "NC1HWC0_C04", *(f"FRACTAL_NZ_C0_{c0}" for c0 in (2, 4, 8, 16, 32)))
_ALIASES = {
    **{name: f"FRACTAL_{name}" for name in ("NZ", "ZZ", "ZN")},
    "5HD": "NC1HWC0",
    "FRACZ": "FRACTAL_Z",
    "ROW_MAJOR": "ND",
    "COLUMN_MAJOR": "DN",
}


def find_format(spelling: str) -> str | None:
    """One of `FORMATS`, by any vendor spelling."""
    name = re.sub(r"(?i)^((ACL_|C_)?FORMAT_|CubeFormat::)", "", spelling.strip())
    # In zN and nZ the capital is the order of the fractals, which the usual names put first.
    name = {"zN": "NZ", "nZ": "ZN"}.get(name, name).upper()
    name = _ALIASES.get(name, name)
    return name if name in FORMATS else None


def format_named(spelling: str) -> str:
    if name := find_format(spelling):
        return name
    advice = suggest(spelling, (*FORMATS, "NZ", "ZZ", "ZN"))
    raise UserError(_("“{name}” is not a format. {advice}").format(name=spelling, advice=advice))


def axis_names(spelling: str) -> str:
    """A format's logical axes, such as NHWC, or NCHW for NC1HWC0. Empty for ND and the formats of matrices."""
    name = (find_format(spelling) or "ND").partition("_C0")[0]
    names = _RECIPES[name].logical.upper() if name in _RECIPES else name
    return names if "C" in names else ""


def axis_order(names: str, wanted: str) -> list[int]:
    """The transposition from one order of named axes to another."""
    if sorted(names) != sorted(wanted):
        message = _("The axes {first} cannot be matched with {second}. Check the format of each side.")
        raise UserError(message.format(first=wanted, second=names))
    return [names.index(name) for name in wanted]


@dataclass(frozen=True)
class Layout:
    name: str
    shape: Shape  # logical
    storage: Shape
    axes: tuple[tuple[int, ...], ...]  # for each logical axis its storage axes, the outer one first
    assumed: bool = False  # the given shape could have been logical too

    @classmethod
    def of(cls, name: str, shape: Shape, c0: int, *, assumed: bool = False) -> "Layout":
        """The layout of a logical shape, with `c0` as the elements in a block."""
        recipe = _RECIPES[name]
        batch = len(shape) - len(recipe.logical)
        storage = [*shape[:batch], *(0 for _letter in recipe.storage)]
        axes: list[tuple[int, ...]] = [(axis,) for axis in range(batch)]
        for letter, size in zip(recipe.logical, shape[batch:], strict=True):
            axes.append(tuple(batch + place for place, other in enumerate(recipe.storage) if other == letter))
            inner = 1 if len(axes[-1]) == 1 else c0 if letter == recipe.by_c0 else FRACTAL_ROWS
            storage[axes[-1][-1]] = inner
            storage[axes[-1][0]] = -(-size // inner)
        return cls(name, shape, tuple(storage), tuple(axes), assumed)

    @classmethod
    @lru_cache(maxsize=256)  # each comparison asks for it several times
    def plain(cls, shape: Shape) -> "Layout":
        return cls("ND", shape, shape, tuple((axis,) for axis in range(len(shape))))

    @classmethod
    def transposed(cls, shape: Shape, order: Sequence[int], name: str = "transposed") -> "Layout":
        """Stored with its logical axes in this order."""
        storage = tuple(shape[axis] for axis in order)
        return cls(name, shape, storage, tuple((order.index(axis),) for axis in range(len(shape))))

    @classmethod
    def permuted(cls, name: str, shape: Shape) -> "Layout":
        """NHWC, HWCN or another order of the letters of a logical NCHW shape."""
        return cls.transposed(shape, ["NCHW".index(letter) for letter in name], name)

    def reordered(self, order: Sequence[int]) -> "Layout":
        """The same storage, with its logical axes transposed."""
        return replace(self, shape=tuple(self.shape[at] for at in order), axes=tuple(self.axes[at] for at in order))

    @property
    def size(self) -> int:
        """Stored elements, filler included."""
        return math.prod(self.storage)

    @property
    def padded(self) -> Shape:
        return tuple(math.prod(self.storage[axis] for axis in parts) for parts in self.axes)

    @property
    def order(self) -> list[int]:
        """The transposition that takes storage to logical order."""
        return [axis for parts in self.axes for axis in parts]

    def parts(self, axis: int) -> list[Axis]:
        """The storage axes of a logical one, the outer one first."""
        return [Axis(self.storage[part], math.prod(self.storage[part + 1 :])) for part in self.axes[axis]]

    def to_logical(self, stored: Array) -> Array:
        return stored.reshape(self.storage).transpose(self.order).reshape(self.padded)[tuple(map(slice, self.shape))]

    def to_storage(self, logical: Array) -> Array:
        """Flat, with zeros as filler."""
        whole = logical.reshape(self.shape)
        if self.padded != self.shape:
            whole = np.pad(whole, [(0, full - size) for full, size in zip(self.padded, self.shape, strict=True)])
        return whole.reshape([self.storage[axis] for axis in self.order]).transpose(np.argsort(self.order)).ravel()

    def offset(self, position: "tuple[Index, ...]") -> Index | int:
        """Where logical coordinates are stored. Arrays broadcast."""
        offset: Index | int = 0
        for along, parts in zip(position, self.axes, strict=True):
            for axis in reversed(parts):
                offset = offset + along % self.storage[axis] * math.prod(self.storage[axis + 1 :])
                along = along // self.storage[axis]
        return offset

    def is_data(self, offset: Array | int) -> Array:
        """Whether stored elements are real ones, as against filler."""
        position = self.position(np.asarray(offset))
        return np.asarray(np.all([along < size for along, size in zip(position, self.shape, strict=True)], axis=0))

    def position(self, offset: Index) -> "tuple[Index, ...]":
        """The logical coordinates of a stored element. Those of filler lie beyond `shape`."""
        position = []
        for parts in self.axes:
            along = offset * 0
            for axis in parts:
                along = along * self.storage[axis] + offset // math.prod(self.storage[axis + 1 :]) % self.storage[axis]
            position.append(along)
        return tuple(position)


def layout_of(spelling: str, shape: Shape, dtype: DType, original: Shape | None = None) -> Layout | None:
    """What `shape` means beside a format: the vendor's tools write the logical one or the stored one.

    None where elements simply lie in row-major order, or the format is not one that we know.
    """
    name, _marker, stated = (find_format(spelling) or "").partition("_C0")
    if name not in _RECIPES:
        return None
    recipe, c0 = _RECIPES[name], int(stated.lstrip("_") or dtype.per_block)
    if stored := _as_storage(name, shape, original, (c0,) if stated else (c0, FRACTAL_ROWS)):
        return stored
    if len(shape) == len(recipe.logical) or len(recipe.logical) == 2 < len(shape):
        return Layout.of(name, shape, c0)
    raise UserError(
        _("{format} needs a shape with the axes {axes}, not {shape}.").format(
            format=name, axes=", ".join(recipe.logical.upper()), shape=format_shape(shape)
        )
    )


def _as_storage(name: str, shape: Shape, original: Shape | None, usual_c0: tuple[int, ...]) -> Layout | None:
    recipe = _RECIPES[name]
    written = len(recipe.storage) - recipe.merged + 1
    is_fractal = name.startswith("FRACTAL")
    if not recipe.by_c0 or len(shape) < written or original == shape or not all(shape):
        return None
    if is_fractal and not (shape[-2] == FRACTAL_ROWS and shape[-1] in usual_c0):
        return None
    if original and len(original) >= len(recipe.logical):
        layout = Layout.of(name, original, shape[-1])
        if layout.storage[-written + 1 :] == shape[-written + 1 :] and layout.size == math.prod(shape):
            return layout
    batch, (first, *rest) = shape[:-written], shape[-written:]
    sizes = list(zip(recipe.storage, (first, *[1] * (recipe.merged - 1), *rest), strict=True))
    logical = (math.prod(size for other, size in sizes if other == letter) for letter in recipe.logical)
    return Layout.of(name, (*batch, *logical), shape[-1], assumed=is_fractal)
