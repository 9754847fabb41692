"""Opening and comparing tensors that come with no config. The terminal, Python and the window all do it here."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ascend_gui.diff.diagnosis import diagnose
from ascend_gui.diff.diagnosis.findings import Diagnosis, Hints
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, subjob
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.layouts import FORMATS, axis_names, axis_order, format_named, layout_of
from ascend_gui.tensors.loading import DTypeDiffers, DTypeNeeded, from_array, is_npy, open_tensor
from ascend_gui.tensors.shapes import Shape, filled, format_shape
from ascend_gui.tensors.tensor import Tensor

DUMP_SUFFIXES = (".txt", ".log")
TENSOR_SUFFIXES = (".bin", ".npy", *DUMP_SUFFIXES)
Loader: TypeAlias = Callable[[DType | None, Shape | None], Tensor]  # gives one side as it is stored


@dataclass(frozen=True)
class Reading:
    """How to read a file. What is None, the file must say itself."""

    dtype: DType | None = None
    shape: Shape | None = None
    format: str = "ND"
    dump: str | None = None  # which of the dumps in a DumpTensor text

    @classmethod
    def of(cls, tensor: Tensor) -> "Reading":
        """The one that gives this tensor from its file."""
        layout = tensor.layout
        if not layout:
            return cls(tensor.dtype, tensor.shape if len(tensor.shape) > 1 else None, tensor.axis_names or "ND")
        # A format may state its C0, and a logical shape can look like a stored one.
        names = [name for name in FORMATS if name.partition("_C0")[0] == layout.name]
        for name, shape in product(names, (layout.shape, layout.storage)):
            found = layout_of(name, shape, tensor.dtype)
            if found and (found.shape, found.storage) == (layout.shape, layout.storage):
                return cls(tensor.dtype, shape, name)
        return cls(tensor.dtype, layout.storage, layout.name)

    def open(self, path: Path) -> Tensor:
        return self.load(file_loader(path, self.dump))

    def load(self, loader: Loader) -> Tensor:
        """Load data in the shape that it is stored in, and give it its layout."""
        if format_named(self.format) == "ND" and -1 not in (self.shape or ()):
            return loader(self.dtype, self.shape)
        own = loader(self.dtype, None)
        shape = own.shape if self.shape is None else filled(self.shape, own.size, own.label)
        layout = layout_of(self.format, shape, own.dtype)
        tensor = loader(self.dtype, layout.storage if layout else shape)
        return replace(tensor, layout=layout, axis_names=axis_names(self.format))


class TensorFile(NamedTuple):
    path: Path
    reading: Reading

    def open(self) -> Tensor:
        return self.reading.open(self.path)


def loaders_of(sides: Sequence[Path | Loader], dump: str | None) -> list[Loader]:
    """One of the actual's dumps may be compared with a golden that holds just one."""
    is_text = isinstance(sides[0], Path) and sides[0].suffix.lower() in DUMP_SUFFIXES
    return [
        file_loader(side, dump, or_only=is_text and number > 0) if isinstance(side, Path) else side
        for number, side in enumerate(sides)
    ]


def file_loader(path: Path, dump: str | None = None, *, or_only: bool = False) -> Loader:
    if path.suffix.lower() not in DUMP_SUFFIXES or is_npy(path):
        return partial(open_tensor, path)
    from ascend_gui.tensors import dumps

    if dumps.is_parsed_dump(path):
        read = cache(partial(dumps.read_parsed_dump, path))
        return lambda dtype, shape: _in_shape(read(dtype), shape)
    chosen = dumps.chosen_dump(path, dump, or_only=or_only)
    return lambda _dtype, shape: _in_shape(chosen, shape)


def _in_shape(dump: Tensor, shape: Shape | None) -> Tensor:
    return replace(from_array(dump.raw().reshape(dump.shape), dump.dtype, shape, dump.label), blur=dump.blur)


def own_dtype(loader: Loader) -> DType | None:
    """None where the data does not name one."""
    with suppress(DTypeNeeded):
        return loader(None, None).dtype
    return None


def open_pair(
    loaders: Sequence[Loader], like: Reading, golden_dtype: DType | None = None, golden_format: str | None = None
) -> list[Tensor]:
    """The actual, and the golden if there is one."""
    readings = pair_readings(loaders, like, golden_dtype, golden_format)
    return [reading.load(loader) for reading, loader in zip(readings, loaders, strict=True)]


def pair_readings(
    loaders: Sequence[Loader], like: Reading, golden_dtype: DType | None = None, golden_format: str | None = None
) -> list[Reading]:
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
    """The given one, if the golden is raw or holds its bit codes. Else None: it keeps its own, often a wider one."""
    own = own_dtype(golden)
    if not own or not given:
        return given
    if own.kind == "int" and given.is_integral:  # as int4 codes, its larger values would wrap
        return None
    with suppress(DTypeDiffers):
        return golden(given, None).dtype
    return None


def _shaped_like(reading: Reading, loader: Loader, model: Reading, model_loader: Loader) -> Reading:
    """With the logical shape of the other side, in the order of its own axes."""
    other, names = model.load(model_loader), axis_names(reading.format)
    shape = other.arrangement.shape
    if names and len(other.axis_names) == len(shape):
        shape = tuple(shape[axis] for axis in axis_order(other.axis_names, names))
    return _checked(replace(reading, shape=shape), loader)


def _checked(reading: Reading, loader: Loader) -> Reading:
    """Reshaping a file that has all of its format's axes would mix them up."""
    if not axis_names(reading.format):
        return reading
    own, wanted = loader(reading.dtype, None), reading.load(loader)
    if len(own.shape) == len(wanted.shape) and own.shape != wanted.shape:
        message = _("{file} has shape {own}, but as {format} it should have {wanted}. Check the formats and the shape.")
        shapes = {"own": format_shape(own.shape), "wanted": format_shape(wanted.shape)}
        raise UserError(message.format(file=own.label, format=reading.format, **shapes))
    return reading


def compare_and_explain(actual: Tensor, golden: Tensor, rule: Rule, hints: Hints | None = None) -> Job[Diagnosis]:
    comparison = yield from subjob(compare(actual, golden, rule), 0, 0.9)
    return (yield from subjob(diagnose(comparison, hints or Hints()), 0.9, 1))
