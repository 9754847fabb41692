"""The values that a config itself gives: of Scalars, attrs and generated inputs."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ascend_gui.config.model import AttrSpec, TensorSpec
from ascend_gui.config.problem import excerpt
from ascend_gui.config.values import holds
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.generating import Recipe, generated_blocks, whole_elements
from ascend_gui.tensors.tensor import Tensor

MAX_BYTES = 4 << 30  # of the tensors of one run


def generated_tensor(spec: TensorSpec, seed: int = 0) -> Tensor:
    """An input in memory, with the values that `generate` writes by default."""
    assert spec.dtype
    if spec.dtype.nbytes(spec.size) > MAX_BYTES:
        raise UserError(_("{name} is larger than 4 GiB. Use a smaller shape.").format(name=spec.name))
    raw, start = np.empty(spec.size, spec.dtype.storage), 0
    for block in input_blocks(spec, Recipe(seed=seed), spec.recipe):
        raw[start : start + block.size] = block
        start += block.size
    return Tensor(spec.dtype, spec.stored_shape, raw, spec.name, layout=spec.layout)


def with_ties(tensor: Tensor, other: Tensor) -> Tensor:
    """With the other's elements at about a third of the places."""
    is_tied = np.random.default_rng(0).integers(3, size=tensor.size, dtype=np.uint8) == 0
    return replace(tensor, data=np.where(is_tied, other.raw(), tensor.raw()))


def scalar_tensor(spec: TensorSpec) -> Tensor:
    """The value of a Scalar. Infinity and NaN come as text, and a complex value as [re, im]."""
    dtype, value = spec.dtype, spec.value
    assert dtype
    number = (
        int(value) if dtype.is_integral else complex(*map(float, value)) if isinstance(value, list) else float(value)
    )
    return Tensor(dtype, (1,), dtype.encode(number).ravel(), spec.name)


def attr_value(attr: AttrSpec) -> Any:
    """An attr's value. JSON has no infinity or NaN, so a config writes them as text."""
    if "float" not in attr.dtype.lower():
        return attr.value
    items = attr.value if isinstance(attr.value, list) else [attr.value]
    numbers = [float(item) if isinstance(item, str) else item for item in items]
    return numbers if isinstance(attr.value, list) else numbers[0]


def input_blocks(spec: TensorSpec, recipe: Recipe, own: dict[str, Any] | None) -> Iterator[Array]:
    assert spec.dtype
    if own and "values" in own:
        return iter([_listed(spec, own["values"])])
    if own:
        limits = tuple(own["range"]) if "range" in own else None
        recipe = replace(recipe, pattern=own.get("pattern", "uniform"), limits=limits)
    try:
        return generated_blocks(recipe, spec.dtype, spec.size, spec.name, spec.layout)
    except UserError as error:
        raise UserError(f"{spec.name}: {error}") from error


def _listed(spec: TensorSpec, values: list[Any]) -> Array:
    """The values that a config lists. They fill its shape as written, which may be a layout's logical shape."""
    dtype, layout, count = spec.dtype, spec.layout, math.prod(spec.shape or ())
    assert dtype
    if len(values) != count:
        message = _("The shape of {name} has the size {count:,}, but its list of values {listed:,}. Make them agree.")
        raise UserError(message.format(name=spec.name, count=count, listed=len(values)))
    for value in values:
        if not holds(dtype, value):
            message = _("{value} is not a value of {dtype}.").format(value=excerpt(value), dtype=dtype)
            raise UserError(f"{spec.name}: {message}")
    raw = whole_elements(dtype, values) if dtype.is_integral else dtype.encode(np.array(values, np.float64))
    return layout.to_storage(raw) if layout and layout.shape == spec.shape else raw
