"""CANN's own level-0 operators, on which an interface leans before and after its kernel. NumPy does their work."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from ascend_gui.cpp.programs.aclnn.views import Elements, View, is_private
from ascend_gui.tensors.dtypes import INT32, Array, dtype_named
from ascend_gui.tensors.layouts import FRACTAL_ROWS, Layout, axis_names, axis_order

# It gets the arguments without the executor. Wrong ones raise what NumPy raises.
Computation: TypeAlias = Callable[..., Elements | tuple[Elements, ...]]


def _moving(move: Callable[..., Any]) -> Computation:
    def run(x: Elements, *others: Any) -> Elements:
        given = [each.values.ravel().tolist() if isinstance(each, Elements) else each for each in others]
        return Elements(x.dtype, np.asarray(move(x.raw, *given)), np.asarray(move(x.undefined, *given)))

    return run


def _elementwise(compute: Callable[..., Any]) -> Computation:
    def run(*operands: Elements) -> Elements:
        undefined = reduce(np.logical_or, (each.undefined for each in operands))
        return Elements.of(operands[0].dtype, compute(*(each.values for each in operands)), undefined)

    return run


def _reducing(compute: Callable[..., Any]) -> Computation:
    def run(x: Elements, axes: Sequence[int], keeps_axes: bool, is_noop_without_axes: bool = True) -> Elements:
        where: dict[str, Any] = {"axis": tuple(axes) if axes or is_noop_without_axes else None, "keepdims": keeps_axes}
        values = x.values.astype(np.float64) if x.dtype.kind == "float" else x.values
        return Elements.of(x.dtype, compute(values, **where), np.any(x.undefined, **where))

    return run


def _broadcast(x: Array, *others: Sequence[int]) -> Array:
    return np.broadcast_to(x, others[-1])


def _slice(x: Array, starts: Sequence[int], sizes: Sequence[int]) -> Array:
    return x[
        tuple(slice(start, start + size if size >= 0 else None) for start, size in zip(starts, sizes, strict=True))
    ]


def _pad(
    x: Elements, widths: Elements, filler: Elements | None = None, mode: str = "constant", is_paired: bool = True
) -> Elements:
    pairs = widths.values.reshape(-1, 2) if is_paired else widths.values.reshape(2, -1).T
    pairs = np.pad(pairs, [(x.raw.ndim - len(pairs), 0), (0, 0)])
    kept = tuple(slice(max(-before, 0), min(after, 0) or None) for before, after in pairs)  # a negative width cuts

    def padded(array: Array, value: Any) -> Array:
        options: dict[str, Any] = {"constant_values": value} if mode == "constant" else {}
        return np.pad(array[kept], np.maximum(pairs, 0), **options, mode={"circular": "wrap"}.get(mode, mode))  # type: ignore[call-overload,no-any-return]

    value = x.dtype.encode(filler.values.ravel())[0] if filler else 0
    return Elements(x.dtype, padded(x.raw, value), padded(x.undefined, False))


def _sort(x: Elements, axis: int, is_descending: bool, *_stable_and_dtype: Any) -> tuple[Elements, ...]:
    if is_descending:  # equal values keep their order
        order = x.raw.shape[axis] - 1 - np.flip(np.argsort(np.flip(x.values, axis), axis, kind="stable"), axis)
    else:
        order = np.argsort(x.values, axis, kind="stable")
    undefined = np.broadcast_to(x.undefined.any(axis, keepdims=True), order.shape)
    return Elements(x.dtype, np.take_along_axis(x.raw, order, axis), undefined), Elements.of(INT32, order, undefined)


def _linear_index(indices: Elements, target: Elements, axis: int, is_flat: bool) -> Elements:
    """Indices of a scatter as int32, with none below zero. Flat ones count through the whole target."""
    places = indices.values + (indices.values < 0) * target.raw.shape[axis]
    if is_flat and places.ndim > 2:
        raise NotImplementedError
    if is_flat and places.ndim == 2:
        position = [*np.indices(places.shape)]
        position[axis] = places
        places = position[0] * target.raw.shape[1] + position[1]
    shape = -1 if is_flat else places.shape
    return Elements.of(INT32, places.reshape(shape), indices.undefined.reshape(shape))


def _concatenate(members: Sequence[Elements], axis: int) -> Elements:
    raw, undefined = [each.raw for each in members], [each.undefined for each in members]
    return Elements(members[0].dtype, np.concatenate(raw, axis), np.concatenate(undefined, axis))


def _cast(x: Elements, dtype: str) -> Elements:
    wanted = dtype_named(dtype)
    return Elements.of(wanted, x.values if wanted.kind == "complex" else x.values.real, x.undefined)


COMPUTATIONS: dict[str, Computation] = {
    **dict.fromkeys(["Contiguous", "TensorMove"], lambda x, *_target: x),
    **dict.fromkeys(["Cast", "CastOnlyForConvBackward"], _cast),
    **dict.fromkeys(["BroadcastTo", "Expand"], _moving(_broadcast)),
    **dict.fromkeys(["Pad", "PadV3"], _pad),
    "Transpose": _moving(np.transpose),
    "Slice": _moving(_slice),
    "ConcatD": _concatenate,
    "Fill": lambda shape, value, *_shape: _moving(lambda x, dims: np.full(dims, x.flat[0]))(value, shape),
    "ZerosLike": lambda x: Elements.of(x.dtype, np.zeros(x.raw.shape)),
    "OnesLike": lambda x: Elements.of(x.dtype, np.ones(x.raw.shape)),
    "Sort": _sort,
    "LinearIndex": _linear_index,
    "Add": _elementwise(np.add),
    "Sub": _elementwise(np.subtract),
    "Mul": _elementwise(np.multiply),
    "Div": _elementwise(np.divide),
    "RealDiv": _elementwise(np.divide),
    "Maximum": _elementwise(np.maximum),
    "Minimum": _elementwise(np.minimum),
    "Pow": _elementwise(np.power),
    "Square": _elementwise(np.square),
    "Abs": _elementwise(np.abs),
    "Neg": _elementwise(np.negative),
    "ReduceSumOp": _reducing(np.sum),
    "ReduceMean": _reducing(np.mean),
    "ReduceMax": _reducing(np.max),
    "ReduceMin": _reducing(np.min),
}
# For INFER_SHAPE, where a project's kernel does the work of one of these. Only the shape of the result counts.
SHAPES: dict[str, Computation] = {
    "PadV3": lambda x, widths, _mode, is_paired: _pad(x, widths, is_paired=is_paired),
    "PadV3Grad": lambda x, widths, _mode, is_paired: _pad(x, widths._replace(raw=-widths.raw), is_paired=is_paired),
}
KEEPING_FORMAT = {"Contiguous", "Cast", "CastOnlyForConvBackward", "Transpose", "Slice", "ZerosLike"}  # others give ND
WITH_TARGET = {("TensorMove", 2), ("BroadcastTo", 3)}  # with so many arguments, the second one takes the result


def _shaped(x: View, change: Callable[[Array], Array]) -> View:
    if not x.is_contiguous:
        raise ValueError("the tensor is not contiguous")
    return x.reshaped(change(np.broadcast_to(False, x.shape)).shape)


def _reshape(x: View, shape: Sequence[int]) -> View:
    view = _shaped(x, lambda array: array.reshape(shape))
    return view if len(shape) == len(x.shape) else view.in_format("ND")


def _squeeze(x: View, axes: int | Sequence[int]) -> View:
    ones = [axis for axis in np.ravel(axes).tolist() or range(len(x.shape)) if x.shape[axis] == 1]
    return _shaped(x, lambda array: array.squeeze(tuple(ones)))


def _unsqueeze(x: View, axes: int | Sequence[int]) -> View:
    return _shaped(x, lambda array: np.expand_dims(array, np.ravel(axes).tolist()))


# These move no data, and give another view of the same storage. None where there is work to do after all.
VIEWS: dict[str, Callable[..., View | None]] = {
    "Reshape": _reshape,
    "SqueezeNd": _squeeze,
    "UnsqueezeNd": _unsqueeze,
    "Contiguous": lambda x: x if is_private(x.storage_format) else x.reshaped(x.shape) if x.is_contiguous else None,
    **dict.fromkeys(["Cast", "CastOnlyForConvBackward"], lambda x, dtype: x if x.dtype is dtype_named(dtype) else None),
    **dict.fromkeys(
        ["TransData", "TransDataSpecial"], lambda x, name, _groups: x if x.storage_format == name else None
    ),
}
LEVEL0_NAMES = {*COMPUTATIONS, *VIEWS, "ViewCopy"}


def converted(x: View, name: str, groups: int, *, is_special: bool) -> tuple[View, Computation]:
    """TransData, between a plain format and a private one. The special form has a C0 of 16 for 32-bit dtypes too."""
    if groups > 1 or is_private(name) == is_private(x.storage_format):
        raise NotImplementedError
    plain, private = (x.storage_format, name) if is_private(name) else (name, x.storage_format)
    shape = x.shape if is_private(name) else x.original_shape
    names, wanted = axis_names(plain), axis_names(private)
    if not is_private(name) and names and axis_names(x.original_format):
        shape = tuple(shape[axis] for axis in axis_order(axis_names(x.original_format), names))
    order = axis_order(names, wanted) if names and wanted else list(range(len(shape)))
    c0 = max(x.dtype.per_block, FRACTAL_ROWS * is_special) if is_private(name) else x.storage_shape[-1]
    layout, view = Layout.of(private, tuple(shape[axis] for axis in order), c0), x.reshaped(shape).in_format(plain)
    if not is_private(name):
        return view, _moving(lambda stored: layout.to_logical(stored).transpose(np.argsort(order)))
    stored = (-1, *layout.storage[-3:]) if name.startswith("FRACTAL_Z") else layout.storage
    view = replace(view, storage_format=name, storage_shape=np.broadcast_to(False, layout.size).reshape(stored).shape)
    return view, _moving(lambda logical: layout.to_storage(logical.transpose(order)))
