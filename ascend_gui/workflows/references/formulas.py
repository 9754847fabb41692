"""Evaluating a NumPy formula: in float64 for the golden, and with each step rounded for the baseline."""

import ast
import math
from copy import deepcopy
from typing import Any

import numpy as np

from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array, DType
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

    def rounded(value: Any) -> Any:
        return dtype.decode(dtype.encode(value)) if _is_float(value) else value

    narrow = {name: value.astype(np.float32) if _is_float(value) else value for name, value in arguments.items()}
    try:
        return evaluate(ast.fix_missing_locations(_Rounding().visit(deepcopy(formula))), narrow | {_ROUND: rounded})
    except (BadReference, RecursionError):
        return []


class _Rounding(ast.NodeTransformer):
    def generic_visit(self, node: ast.AST) -> ast.AST:
        node = super().generic_visit(node)
        return ast.Call(ast.Name(_ROUND, ast.Load()), [node], []) if isinstance(node, ast.BinOp | ast.Call) else node


def _is_float(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f"


def _erf(values: Any) -> Array:
    """NumPy has no error function."""
    return np.asarray(np.frompyfunc(math.erf, 1, 1)(values), np.result_type(values, np.float32))
