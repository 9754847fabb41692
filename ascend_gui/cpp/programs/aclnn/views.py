"""An aclTensor: a strided view of some storage. And its elements, with what is known of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ascend_gui.cpp.project.call import graph_dtype
from ascend_gui.emulator.kernel.tensors import GlobalAddress
from ascend_gui.emulator.machine.memory import shadow_marks
from ascend_gui.tensors.dtypes import Array, DType, dtype_named
from ascend_gui.tensors.shapes import Shape


class Elements(NamedTuple):
    dtype: DType
    raw: Array
    undefined: Array  # for each element, whether it comes from memory that nothing wrote

    @classmethod
    def of(cls, dtype: DType, values: Any, undefined: Any = False) -> "Elements":
        raw = dtype.encode(np.ravel(values)).reshape(np.shape(values))
        return cls(dtype, raw, np.broadcast_to(undefined, raw.shape))

    @property
    def values(self) -> Array:
        return self.dtype.decode(self.raw.ravel()).reshape(self.raw.shape)


@dataclass(frozen=True)
class View:
    dtype: DType
    shape: Shape
    strides: Shape
    storage: int  # a pointer; or, below zero, the number of a tensor in the workspace
    offset: int  # in elements
    storage_shape: Shape
    original_shape: Shape
    format: str = "ND"
    storage_format: str = "ND"
    original_format: str = "ND"

    @classmethod
    def dense(cls, dtype: DType, shape: Shape, storage: int) -> "View":
        return cls(dtype, shape, _dense_strides(shape), storage, 0, shape, shape)

    @classmethod
    def described(cls, members: Mapping[str, Any]) -> "View":
        fields = {name: tuple(value) if isinstance(value, list) else value for name, value in members.items()}
        named: dict[str, Any] = {**fields, "dtype": dtype_named(members["dtype"])}
        return cls(**named)

    def as_words(self) -> list[Any]:
        """As TensorOf in aclnn.cpp reads it."""
        shapes = [[len(each), *each] for each in (self.shape, self.storage_shape, self.original_shape, self.strides)]
        formats = self.format, self.storage_format, self.original_format
        return [graph_dtype(self.dtype.name), shapes, formats, self.offset, self.storage]

    def reshaped(self, shape: Sequence[int]) -> "View":
        shape = tuple(shape)
        return replace(self, shape=shape, strides=_dense_strides(shape), storage_shape=shape, original_shape=shape)

    def in_format(self, name: str) -> "View":
        return replace(self, format=name, storage_format=name, original_format=name)

    @property
    def stored_shape(self) -> Shape:
        """That of its elements. A private format has more than the view shows."""
        return self.storage_shape if is_private(self.storage_format) else self.shape

    @property
    def size(self) -> int:
        return math.prod(self.stored_shape)

    @property
    def is_contiguous(self) -> bool:
        steps = zip(self.shape, self.strides, _dense_strides(self.shape), strict=False)
        return is_private(self.storage_format) or not self.size or all(n == 1 or a == b for n, a, b in steps)

    @property
    def reach(self) -> range:
        """The elements of the storage from its first to its last."""
        if self.is_contiguous:
            return range(self.offset, self.offset + self.size)
        spans = [(length - 1) * stride for length, stride in zip(self.shape, self.strides, strict=True)]
        before = sum(span for span in spans if span < 0)
        return range(self.offset + before, self.offset + sum(spans) - before + 1)

    def read(self, start: GlobalAddress) -> Elements:
        """`start` is where `reach` begins."""
        data, shadow = self._bytes(start)
        unwritten = self.dtype.unpack(shadow.copy()).view(np.uint8).reshape(-1, self.dtype.sizeof()).min(axis=1) == 0
        return Elements(self.dtype, self._within(self.dtype.unpack(data)).copy(), self._within(unwritten))

    def write(self, start: GlobalAddress, elements: Elements) -> None:
        real, unwritten = shadow_marks(self.dtype)
        marks = np.where(elements.undefined, unwritten, real)
        for target, content in zip(self._bytes(start), (elements.raw, marks), strict=True):
            items = self.dtype.unpack(target)
            self._within(items)[...] = content.reshape(self.stored_shape)
            target[:] = self.dtype.pack(items)[: target.size]

    def _bytes(self, start: GlobalAddress) -> list[Array]:
        first, size = self.dtype.nbytes(start.offset), self.dtype.nbytes(len(self.reach))
        return [each[first : first + size] for each in (start.memory.data, start.memory.shadow)]

    def _within(self, reached: Array) -> Array:
        if self.is_contiguous:
            return reached[: self.size].reshape(self.stored_shape)
        strides = [stride * reached.itemsize for stride in self.strides]
        return as_strided(reached[self.offset - self.reach.start :], self.shape, strides)


def is_private(format: str) -> bool:
    """Whether it is one of the chip's blocked formats."""
    return "FRACTAL" in format or "C0" in format


def _dense_strides(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
