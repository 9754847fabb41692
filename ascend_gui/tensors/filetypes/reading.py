"""Opening one tensor, or an actual and its golden, as the user describes them. All three front ends do it here."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ascend_gui.errors import UserError
from ascend_gui.files import real
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import DTypeDiffers, DTypeNeeded, Loader
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.filetypes.containers import Container, open_container
from ascend_gui.tensors.layouts import FORMATS, axis_names, axis_order, format_named, layout_of
from ascend_gui.tensors.shapes import Shape, filled, format_shape
from ascend_gui.tensors.tensor import Tensor


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. What is None, the file must say itself."""

    dtype: DType | None = None
    shape: Shape | None = None
    format: str = "ND"
    member: str | None = None  # which tensor, in a file that holds several

    @classmethod
    def of(cls, tensor: Tensor) -> "ReadOptions":
        """The options that read this tensor from its file."""
        layout, member = tensor.layout, tensor.member or None
        if not layout:
            return cls(tensor.dtype, tensor.shape if len(tensor.shape) > 1 else None, tensor.axis_names or "ND", member)
        # A format may state its C0, and a logical shape can look like a stored one.
        names = [name for name in FORMATS if name.partition("_C0")[0] == layout.name]
        for name, shape in product(names, (layout.shape, layout.storage)):
            found = layout_of(name, shape, tensor.dtype)
            if found and (found.shape, found.storage) == (layout.shape, layout.storage):
                return cls(tensor.dtype, shape, name, member)
        return cls(tensor.dtype, layout.storage, layout.name, member)

    def open(self, path: Path) -> Tensor:
        return self.load(open_container(path).loader(self.member))

    def load(self, loader: Loader) -> Tensor:
        """Load data in the shape that it is stored in, and give it its layout."""
        if format_named(self.format) == "ND" and -1 not in (self.shape or ()):
            return loader(self.dtype, self.shape)
        own = loader(self.dtype, None)
        if self.shape and format_named(self.format) == "ND":  # the file may state a layout of its own
            return loader(self.dtype, filled(self.shape, math.prod(own.arrangement.shape), own.label))
        shape = own.shape if self.shape is None else filled(self.shape, own.size, own.label)
        layout = layout_of(self.format, shape, own.dtype)
        tensor = loader(self.dtype, layout.storage if layout else shape)
        return replace(tensor, layout=layout, axis_names=axis_names(self.format))


class TensorFile(NamedTuple):
    path: Path
    reading: ReadOptions

    def loader(self) -> Loader:
        return open_container(self.path).loader(self.reading.member)

    def open(self) -> Tensor:
        return self.reading.load(self.loader())


@dataclass(frozen=True)
class Inputs:
    """The actual, and the golden if there is one, as the user names and describes them."""

    containers: Sequence[Container]
    like: ReadOptions = field(default_factory=ReadOptions)  # of the actual
    golden_dtype: DType | None = None
    golden_format: str | None = None

    @property
    def are_many(self) -> bool:
        """Whether they are paired by name, and not compared as two tensors."""
        if len(self.containers) < 2 or self.like.member or any("" in side.members for side in self.containers):
            return False
        return not all(side.is_one_tensor() for side in self.containers)

    def loaders(self) -> list[Loader]:
        """A side of one tensor gives that tensor, if the key names a member of the other side."""
        key = self.like.member
        lacks_key = [not key or not side.has(key) for side in self.containers]
        return [
            side.loader(None if lacks and not all(lacks_key) and len(side.members) == 1 else key)
            for side, lacks in zip(self.containers, lacks_key, strict=True)
        ]

    def open_pair(self, loaders: Sequence[Loader] | None = None) -> list[Tensor]:
        loaders = loaders or self.loaders()
        readings = pair_readings(loaders, self.like, self.golden_dtype, self.golden_format)
        return [reading.load(loader) for reading, loader in zip(readings, loaders, strict=True)]

    def open_like_actual(self, other: Container) -> Tensor:
        """A further tensor, such as a baseline. Like the golden, it keeps a dtype of its own."""
        return Inputs([self.containers[0], other], self.like).open_pair()[1]


def own_dtype(loader: Loader) -> DType | None:
    """The dtype that the data itself names, if any."""
    with suppress(DTypeNeeded):
        return loader(None, None).dtype
    return None


def pair_readings(
    loaders: Sequence[Loader], like: ReadOptions, golden_dtype: DType | None = None, golden_format: str | None = None
) -> list[ReadOptions]:
    """`like` describes the actual. The golden follows it in all that neither it nor the user says otherwise."""
    if len(loaders) == 1:
        return [like]
    dtype = golden_dtype or _golden_dtype(loaders[1], like.dtype)
    golden = replace(like, dtype=dtype, format=golden_format or like.format)
    if format_named(golden.format) == format_named(like.format):
        return [like, golden]
    if like.shape is not None:
        return [_checked(like, loaders[0]), _shaped_like(golden, loaders[1], like, loaders[0])]
    is_flat = [len(loader(each.dtype, None).shape) < 2 for loader, each in zip(loaders, (like, golden), strict=True)]
    if is_flat == [True, False]:
        return [_shaped_like(like, loaders[0], golden, loaders[1]), golden]
    return [like, _shaped_like(golden, loaders[1], like, loaders[0]) if is_flat == [False, True] else golden]


def _golden_dtype(golden: Loader, given: DType | None) -> DType | None:
    """The given dtype, if the golden is raw or holds its bit codes. Else None, and the golden keeps its own."""
    if not given or not (own := own_dtype(golden)):
        return given
    if own.kind == "int" and given.is_integral:  # as int4 codes, its larger values would wrap
        return None
    with suppress(DTypeDiffers):
        return golden(given, None).dtype
    return None


def _shaped_like(reading: ReadOptions, loader: Loader, model: ReadOptions, model_loader: Loader) -> ReadOptions:
    """`reading` with the logical shape of the other side, its axes put in this side's order."""
    other, names = model.load(model_loader), axis_names(reading.format)
    shape = other.arrangement.shape
    if names and len(other.axis_names) == len(shape):
        shape = tuple(shape[axis] for axis in axis_order(other.axis_names, names))
    return _checked(replace(reading, shape=shape), loader)


def _checked(reading: ReadOptions, loader: Loader) -> ReadOptions:
    """Refuse to reshape a file that has all of its format's axes, since that would mix them up."""
    if not axis_names(reading.format):
        return reading
    own, wanted = loader(reading.dtype, None), reading.load(loader)
    if len(own.shape) == len(wanted.shape) and own.shape != wanted.shape:
        message = _("{file} has shape {own}, but as {format} it should have {wanted}. Check the formats and the shape.")
        shapes = {"own": format_shape(own.shape), "wanted": format_shape(wanted.shape)}
        raise UserError(message.format(file=own.label, format=reading.format, **shapes))
    return reading


def refuse_same_file(actual: Tensor, golden: Tensor) -> None:
    """A file always agrees with itself, so its Pass would say nothing."""
    first, second = actual.path, golden.path
    is_one_file = first and second and first.samefile(second) and real(first) == real(second)  # not a hard link's twin
    if is_one_file and ReadOptions.of(actual) == ReadOptions.of(golden):
        raise UserError(_("Both sides are the same data. Choose another for one of them."))
