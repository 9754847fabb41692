"""The cases of a sweep. Each is the config with some of its values replaced."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ascend_gui.config.axes import axes_of, first_input, settable_values
from ascend_gui.config.document import Document
from ascend_gui.config.edits import set_values, written
from ascend_gui.config.input_names import holds_indices
from ascend_gui.config.model import TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.errors import UserError, suggest
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.shapes import Shape, format_shape
from ascend_gui.workflows.configs.check import CheckedConfig

_SAMPLED = 1 << 16  # elements of a user's file that give the range of its values


@dataclass(frozen=True, slots=True)
class Case:
    shape: Shape  # of the first input
    dtype: DType  # likewise
    values: dict[JsonPath, object]  # all that it changes in the config
    lengths: dict[str, int] = field(default_factory=dict)  # of the named axes
    attrs: dict[str, Any] = field(default_factory=dict)  # those that the sweep varies
    other_axes: tuple[str, ...] = ()  # those that the first input lacks
    is_off_grid: bool = False  # its shapes are not those that the named axes give
    other_shapes: Mapping[str, list[int]] | None = None  # of the inputs that broadcast
    budget: float = field(default=math.inf, compare=False)  # it is left out if it would take more instructions
    steps: int = field(default=0, compare=False)  # the instructions that it is expected to take, at most

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def settings(self) -> dict[str, Any]:
        return {**(self.other_shapes or {}), **self.attrs}

    @property
    def title(self) -> str:
        others = {name: self.lengths[name] for name in self.other_axes} | self.settings
        return ", ".join(filter(None, [f"{self.dtype} {format_shape(self.shape)}", equations(others)]))

    def applied(self, document: Document) -> Document:
        return document.apply(set_values(document, self.values))


def equations(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {written(value)}" for name, value in values.items())


class CaseMaker:
    def __init__(self, checked: CheckedConfig, dtype_rows: Sequence[Mapping[str, DType]] = ()) -> None:
        """`dtype_rows` are the combinations in the operator's definition, by tensor name."""
        self.checked, self.config, self.dtype_rows = checked, checked.config, dtype_rows
        if not (first := first_input(self.config)) or not first.dtype:
            raise UserError(_("{file} has no tensor to sweep.").format(file=checked.document.path))
        self.first, self.own_dtype = first, first.dtype
        self.axes = axes_of(checked.document, self.config)
        self.first_axes = self.axes.names.get(first.path, ())
        self.stored = [spec for spec in self.config.tensors if spec.is_stored]

    def at_lengths(self, lengths: Mapping[str, int], dtype: DType, attrs: Mapping[str, Any]) -> Case:
        whole = self.axes.lengths | dict(lengths)
        values = self.axes.values_at(self.config, whole)
        case = self.finished(self.axes.shape_of(self.first, whole), dtype, attrs, values)
        return replace(case, lengths=whole, other_axes=tuple(name for name in whole if name not in self.first_axes))

    def at_shape(self, shape: Shape, dtype: DType, attrs: Mapping[str, Any]) -> Case:
        """The tensors that had the first input's shape take this one. Tied axes follow, counted from the last."""
        lengths = self.lengths_at(shape)
        values = self.axes.values_at(self.config, lengths)
        values |= {(*spec.path, "shape"): list(shape) for spec in self.stored if spec.shape == self.first.shape}
        values |= {path: math.prod(shape) for path, names in self.axes.followers.items() if names == self.first_axes}
        return replace(self.finished(shape, dtype, attrs, values), lengths=lengths)

    def lengths_at(self, shape: Shape) -> dict[str, int]:
        """With more axes than the config has, the leading ones count as one. Missing ones have length 1."""
        rank = len(self.first_axes)
        padded = (1,) * (rank - len(shape)) + shape
        cut = len(padded) - rank + 1
        sizes = (math.prod(padded[:cut]), *padded[cut:])
        return {name: size for name, size in zip(self.first_axes, sizes, strict=False) if name}

    def finished(self, shape: Shape, dtype: DType, attrs: Mapping[str, Any], values: dict[JsonPath, object]) -> Case:
        """Adds the dtypes and attrs, and drops the files that no longer fit. What `values` has already stays."""
        places = settable_values(self.config)
        if unknown := next((name for name in attrs if name not in places), None):
            message = _("The config has no attr or Scalar {name}. {advice}")
            raise UserError(message.format(name=unknown, advice=suggest(unknown, places) if places else ""))
        values = self._dtype_values(dtype) | values | {places[name]: value for name, value in attrs.items()}
        document = self.checked.document
        values = {path: value for path, value in values.items() if document.value_at(path) != value}
        changed = {path[:-1] for path in values}
        for spec in self.stored:
            if spec.data_file and (spec.direction == "output" or spec.path in changed):
                values[(*spec.path, "data_file")] = ""
            if spec.path in changed and spec.path in self._ranges:
                values.setdefault((*spec.path, "generate"), {"range": self._ranges[spec.path]})
            if limits := self._index_range(spec, shape):
                values |= {(*spec.path, "generate"): {"range": limits}, (*spec.path, "data_file"): ""}
        return Case(shape, dtype, values, attrs=dict(attrs))

    def _index_range(self, spec: TensorSpec, shape: Shape) -> list[float] | None:
        """Indices point along the first input's shortest axis that holds them. Where it shrinks, so must they."""
        limits, own = (spec.recipe or {}).get("range") or self._ranges.get(spec.path), self.first.shape or ()
        if not limits or not holds_indices(spec.name, spec.dtype) or len(shape) != len(own):
            return None
        holding = [(length, new) for length, new in zip(own, shape, strict=True) if limits[1] < length]
        last = min(holding, key=lambda pair: pair[0])[1] - 1 if holding else limits[1]
        return [min(limits[0], last), last] if last < limits[1] else None

    def _dtype_values(self, dtype: DType) -> dict[JsonPath, object]:
        """The definition's row for this dtype, or else the dtype for all that share the first input's."""
        if dtype is self.own_dtype:
            return {}
        row = next((row for row in self.dtype_rows if row.get(self.first.name) is dtype), {})
        shared = {spec.name: dtype for spec in self.config.tensors if spec.dtype is self.own_dtype}
        if dtype.is_integral or self.own_dtype.is_integral:  # a Scalar's value may not fit
            shared = {spec.name: dtype for spec in self.stored if spec.name in shared}
        chosen = row or shared
        return {(*spec.path, "dtype"): chosen[spec.name].name for spec in self.config.tensors if spec.name in chosen}

    @cached_property
    def _ranges(self) -> dict[JsonPath, list[float]]:
        """An input that has a file keeps the range of its values, since an operator may be defined only there."""
        ranges = {spec.path: self._range_in_file(spec) for spec in self.config.inputs if spec.is_stored}
        return {path: limits for path, limits in ranges.items() if limits}

    def _range_in_file(self, spec: TensorSpec) -> list[float] | None:
        workspace = self.checked.workspace
        if (
            spec.recipe
            or spec.path in workspace.in_memory
            or not spec.dtype
            or spec.dtype.kind not in ("float", "int", "uint")
        ):
            return None
        with suppress(UserError, OSError):
            values = workspace.open(spec).values(0, min(spec.size, _SAMPLED))
            if (finite := values[np.isfinite(values)]).size and finite.max() > finite.min():  # constants hide bugs
                return [finite.min().item(), finite.max().item()]
        return None
