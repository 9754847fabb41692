"""Evaluating a NumPy formula: in float64 for the golden, and with each step rounded for the baseline."""

import ast
import math
from copy import deepcopy
from typing import Any

import numpy as np

from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import FLOAT16, Array, DType
from ascend_gui.workflows.references.process import BadReference

_ROUND = "<round>"  # no input can have this name in a formula


def evaluate(formula: ast.Expression, arguments: dict[str, Any]) -> list[Array]:
    """One array for each output."""
    names = {"np": np, "math": math, "erf": _erf} | arguments
    try:
        with np.errstate(all="ignore"):
            result = eval(compile(formula, "<formula>", "eval"), names)
        return [np.asarray(each) for each in (result if isinstance(result, tuple) else [result])]
    except (Exception, SystemExit) as error:
        reason = f"{type(error).__name__}: {error}"
        raise BadReference(_("The reference failed: {reason}").format(reason=reason)) from error


def evaluate_rounding(formula: ast.Expression, arguments: dict[str, Any], dtype: DType) -> list[Array]:
    """Each operation computes in float32 and rounds to `dtype`. Empty if the formula fails that way."""
    kind = _Halves if dtype is FLOAT16 else np.ndarray

    def rounded(value: Any) -> Any:
        return np.asarray(dtype.decode(dtype.encode(np.asarray(value)))).view(kind) if _is_float(value) else value

    narrow = {name: each.astype(np.float32).view(kind) if _is_float(each) else each for name, each in arguments.items()}
    try:
        return evaluate(ast.fix_missing_locations(_Rounding().visit(deepcopy(formula))), narrow | {_ROUND: rounded})
    except (BadReference, RecursionError):
        return []


class _Halves(np.ndarray[Any, Any]):
    """Sums as a chip's own instructions do in float16: up a tree of neighbours, with each node rounded."""

    def sum(self, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: bool = False, **more: Any) -> Any:  # type: ignore[override]
        plain = np.asarray(self)
        exact = plain.sum(axis, dtype, out, keepdims=keepdims, **more)
        if dtype or more or not _is_float(plain) or not plain.size:
            return exact
        axes = np.ravel(range(plain.ndim) if axis is None else axis).astype(int).tolist()
        rows = np.moveaxis(plain, axes, range(-len(axes), 0)).reshape(exact.size, -1).astype(np.float16)
        while (length := rows.shape[1]) > 1:
            rows = np.hstack([rows[:, : length - 1 : 2] + rows[:, 1::2], rows[:, length - length % 2 :]])
        return rows.astype(np.float32).reshape(exact.shape)


class _Rounding(ast.NodeTransformer):
    def generic_visit(self, node: ast.AST) -> ast.AST:
        node = super().generic_visit(node)
        return ast.Call(ast.Name(_ROUND, ast.Load()), [node], []) if isinstance(node, ast.BinOp | ast.Call) else node


def _is_float(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f"


def _erf(values: Any) -> Array:
    """NumPy has no error function."""
    return np.asarray(np.frompyfunc(math.erf, 1, 1)(values), np.result_type(values, np.float32))
