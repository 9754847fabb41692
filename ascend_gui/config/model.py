"""What a config says, in types. Reading never fails: what is malformed is left out, and `problems` names it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from ascend_gui.config.document import Document
from ascend_gui.config.syntax import JsonPath
from ascend_gui.errors import UserError
from ascend_gui.files import local_path
from ascend_gui.tensors.dtypes import DType, find_dtype
from ascend_gui.tensors.layouts import Layout, layout_of
from ascend_gui.tensors.shapes import MAX_RANK, Shape

Direction: TypeAlias = Literal["input", "output"]
TENSOR_SECTIONS = ("inputs", "outputs", "params")
OWN_KEYS = ("project", "reference", "sweep")  # ours, beside a tensor's `generate`


@dataclass(frozen=True)
class TensorSpec:
    path: JsonPath
    direction: Direction
    name: str
    dtype: DType | None
    shape: Shape | None
    format: str = "ND"
    data_file: str = ""  # for an output, its golden
    value: Any = None  # a Scalar's value
    ignore: bool = False
    original_shape: Shape | None = None
    defined_part: Layout | None = None  # where the operator leaves the rest undefined, which then counts as filler
    recipe: Any = field(default=None, compare=False)  # the `generate` key

    @property
    def is_param(self) -> bool:
        """Whether the tensor is in the params form, which has no format and gives the direction as `param_type`."""
        return self.path[0] == "params"

    @property
    def is_scalar(self) -> bool:
        return self.shape is None and self.value is not None

    @property
    def is_absent(self) -> bool:
        return self.ignore or (self.shape is None and self.value is None)

    @property
    def is_stored(self) -> bool:
        """Whether the tensor's data comes from a file."""
        return not self.is_absent and not self.is_scalar

    @property
    def layout(self) -> Layout | None:
        return self.defined_part or self.stated_layout

    @property
    def stated_layout(self) -> Layout | None:
        """The layout that the format and shape give. Raises if the shape does not suit the format."""
        if self.dtype is None or self.shape is None:
            return None
        return layout_of(self.format, self.shape, self.dtype, self.original_shape)

    @property
    def stored_shape(self) -> Shape:
        return self.layout.storage if self.layout else self.shape or ()

    @property
    def size(self) -> int:
        """The number of stored elements, with the layout's filler."""
        if len(self.shape or ()) > MAX_RANK:  # the checks refuse it, and its product could take minutes
            return 0
        with suppress(UserError):
            if layout := self.layout:
                return layout.size
        return math.prod(self.shape or ())


@dataclass(frozen=True)
class AttrSpec:
    path: JsonPath
    name: str
    dtype: str
    value: Any


@dataclass(frozen=True)
class Config:
    op_type: str
    tensors: tuple[TensorSpec, ...]  # in the order of the kernel's arguments
    attrs: tuple[AttrSpec, ...]
    data_script: str
    gen_data: bool
    kernel_source: str
    kernel_name: str
    # The copy that the vendor's tool gets lacks our keys, and must still equal its config.
    project: str = field(default="", compare=False)
    reference: str = field(default="", compare=False)

    @property
    def inputs(self) -> list[TensorSpec]:
        return [tensor for tensor in self.tensors if tensor.direction == "input"]

    @property
    def outputs(self) -> list[TensorSpec]:
        return [tensor for tensor in self.tensors if tensor.direction == "output"]

    @property
    def used_inputs(self) -> list[TensorSpec]:
        """Without those that are absent."""
        return [tensor for tensor in self.inputs if not tensor.is_absent]

    @property
    def used_outputs(self) -> list[TensorSpec]:
        return [tensor for tensor in self.outputs if not tensor.is_absent]

    def tensor_at(self, path: JsonPath) -> TensorSpec | None:
        return next((tensor for tensor in self.tensors if tensor.path == path), None)


def read_config(document: Document) -> Config:
    top = _object(document.root.value)
    kernel = _object(top.get("kernel_info"))
    source = kernel.get("kernel_source")
    return Config(
        op_type=_text(top.get("op_type")),
        tensors=tuple(
            _tensor(path, entry)
            for section in TENSOR_SECTIONS
            for path, entry in _entries((section,), top.get(section))
        ),
        attrs=tuple(
            AttrSpec(path, _text(entry.get("name")), _text(entry.get("dtype")), entry.get("value"))
            for path, entry in _entries(("attrs",), top.get("attrs"))
        ),
        data_script=local_path(_text(top.get("data_script"))),
        gen_data=top.get("gen_data") is True,
        kernel_source=local_path(_text(source[0] if isinstance(source, list) and source else source)),
        kernel_name=_text(kernel.get("kernel_name")),
        project=local_path(_text(top.get("project"))),
        reference=_text(top.get("reference")).strip(),
    )


def _entries(path: JsonPath, items: object) -> Iterator[tuple[JsonPath, dict[str, Any]]]:
    """The objects of a list, with those of a nested TensorList in their place."""
    for index, item in enumerate(items if isinstance(items, list) else []):
        if isinstance(item, dict):
            yield (*path, index), item
        elif len(path) == 1:
            yield from _entries((*path, index), item)


def _tensor(path: JsonPath, entry: dict[str, Any]) -> TensorSpec:
    is_output = path[0] == "outputs" or (path[0] == "params" and entry.get("param_type") == "output")
    return TensorSpec(
        path=path,
        direction="output" if is_output else "input",
        name=_text(entry.get("name")),
        dtype=find_dtype(_text(entry.get("dtype"))),
        shape=_shape(entry.get("shape")),
        format=_text(entry.get("format")) or "ND",
        data_file=local_path(_text(entry.get("data_file"))),
        value=entry.get("data_value"),
        ignore=entry.get("ignore") is True,
        original_shape=_shape(entry.get("ori_shape")),
        recipe=entry.get("generate"),
    )


def _shape(value: object) -> Shape | None:
    return tuple(value) if isinstance(value, list) and all(type(size) is int for size in value) else None


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
