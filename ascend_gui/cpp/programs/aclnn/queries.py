"""What an interface asks about dtypes, shapes and scalars, with no executor."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from ascend_gui.cpp.programs.aclnn.views import Elements, is_private
from ascend_gui.cpp.project.call import graph_dtype
from ascend_gui.tensors.dtypes import BFLOAT16, FLOAT16, DType, dtype_named

_KINDS = {"bool": 0, "int": 1, "uint": 1, "float": 2, "complex": 3}


def _broadcast(first: list[int], second: list[int]) -> list[int]:
    with suppress(ValueError):
        shape = np.broadcast_shapes(first, second)
        return [True, len(shape), *shape]
    return [False]


def _promoted(first: DType, second: DType) -> str:
    """The name of the dtype in which two meet. An integer does not widen a float, as in PyTorch."""
    low, high = sorted((first, second), key=lambda dtype: _KINDS[dtype.kind])
    if _KINDS[low.kind] < min(_KINDS[high.kind], _KINDS["float"]):
        return high.name
    if {first, second} == {FLOAT16, BFLOAT16}:
        return "float32"
    return np.promote_types(*("float16" if each is BFLOAT16 else each.storage for each in (first, second))).name


def _converted(scalar: Elements, name: str) -> Elements:
    dtype = dtype_named(name)
    return Elements.of(dtype, scalar.values if dtype.kind == "complex" else scalar.values.real)


def _overflows(scalar: Elements, name: str) -> bool:
    dtype, value = dtype_named(name), scalar.values.real[0].item()
    if not dtype.is_integral:
        return bool(np.isfinite(value) and abs(value) > dtype.largest)
    return not (-dtype.largest - 1 if dtype.kind == "int" else 0) <= value <= dtype.largest


QUERIES: dict[str, Callable[..., Any]] = {
    "is contiguous": lambda view: view.is_contiguous,
    "is in storage": lambda view: view.reach.start >= 0 and view.reach.stop <= math.prod(view.storage_shape),
    "is private": is_private,
    "broadcast": _broadcast,
    "promote": lambda first, second: graph_dtype(_promoted(dtype_named(first), dtype_named(second))),
    "convert": lambda scalar, name: dtype_named(name).pack(_converted(scalar, name).raw).tobytes(),
    "overflows": _overflows,
}
