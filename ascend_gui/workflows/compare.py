"""Comparing tensor files that come with no config."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ascend_gui.diff.comparison import Comparison
from ascend_gui.diff.diagnosis import Hints, diagnose
from ascend_gui.diff.rules import Rule
from ascend_gui.diff.scan import compare
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, stage
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.layouts import FORMATS, format_named, layout_of
from ascend_gui.tensors.loading import from_array, holds_numbers, open_tensor
from ascend_gui.tensors.shapes import Shape
from ascend_gui.tensors.tensor import Tensor

DUMP_SUFFIXES = (".txt", ".log")
TENSOR_SUFFIXES = (".bin", ".npy", *DUMP_SUFFIXES)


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
            return cls(tensor.dtype, tensor.shape if len(tensor.shape) > 1 else None)
        # A format may state its C0, and a logical shape can look like a stored one.
        names = [name for name in FORMATS if name.partition("_C0")[0] == layout.name]
        for name, shape in product(names, (layout.shape, layout.storage)):
            found = layout_of(name, shape, tensor.dtype)
            if found and (found.shape, found.storage) == (layout.shape, layout.storage):
                return cls(tensor.dtype, shape, name)
        return cls(tensor.dtype, layout.storage, layout.name)

    def open(self, path: Path) -> Tensor:
        if path.suffix.lower() in DUMP_SUFFIXES:
            dump = self._choose_dump(path)
            array = dump.raw().reshape(dump.shape)
            return self.arrange(lambda shape: replace(from_array(array, dump.dtype, shape, dump.label), blur=dump.blur))
        return self.arrange(lambda shape: open_tensor(path, self.dtype, shape))

    def arrange(self, load: Callable[[Shape | None], Tensor]) -> Tensor:
        """Load data in the shape that it is stored in, and give it its layout."""
        if format_named(self.format) == "ND":
            return load(self.shape)
        own = load(None)
        layout = layout_of(self.format, own.shape if self.shape is None else self.shape, own.dtype)
        return replace(load(layout.storage if layout else self.shape), layout=layout)

    def _choose_dump(self, path: Path) -> Tensor:
        from ascend_gui.tensors.dumps import read_dumps

        dumps = read_dumps(path)
        if len(dumps) == 1:
            return dumps["0"]
        if self.dump in dumps:
            return dumps[self.dump]
        numbers = sum(map(str.isdigit, dumps))
        choices = ", ".join([f"0…{numbers - 1}", *list(dumps)[numbers:][:8]])
        message = _("{file} holds {count} dumps. Choose with --dump: {choices}.")
        raise UserError(message.format(file=path, count=numbers, choices=choices))


class TensorFile(NamedTuple):
    path: Path
    reading: Reading

    def open(self) -> Tensor:
        return self.reading.open(self.path)


def names_its_dtype(path: Path) -> bool:
    return path.suffix.lower() in DUMP_SUFFIXES or holds_numbers(path)


def explained(comparison: Comparison, hints: Hints | None = None) -> Job[Comparison]:
    diagnosis = yield from diagnose(comparison, hints or Hints())
    return replace(comparison, causes=diagnosis.causes, notes=comparison.notes + diagnosis.notes)


def compare_and_explain(actual: Tensor, golden: Tensor, rule: Rule, hints: Hints | None = None) -> Job[Comparison]:
    comparison = yield from stage(compare(actual, golden, rule), 0, 0.9)
    return (yield from stage(explained(comparison, hints), 0.9, 1))
