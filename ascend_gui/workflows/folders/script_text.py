"""The arrays that a data script writes, worked out from its text. Only shapes, dtypes and ranges are followed."""

import ast
import math
import operator
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.cpp.texts import syntax_tree
from ascend_gui.tensors.dtypes import FLOAT32, FLOAT64, DType, dtype_named, find_dtype
from ascend_gui.tensors.shapes import MAX_RANK, Shape

_MAX_STEPS, _MAX_LISTED = 20_000, 64
_MAX_SPELT = 1 << 14  # characters of a value, or one that doubles on each line would fill the memory
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_KEEPING = {"numpy", "cpu", "detach", "copy", "clone", "contiguous", "from_numpy", "ascontiguousarray"}
_CASTS = {
    "half": "float16",
    "float": "float32",
    "double": "float64",
    "int": "int32",
    "long": "int64",
    "bfloat16": "bfloat16",
}
_SHAPED = {"ones", "zeros", "empty", "full", "random", "random_sample", "standard_normal", "rand", "randn"}
_FAILURES = ArithmeticError, LookupError, TypeError, ValueError


@dataclass(frozen=True)
class StatedArray:
    shape: Shape | None
    dtype: DType | None
    recipe: dict[str, Any] | None = None  # as a config's `generate` key
    is_sure: bool = True  # else a call that we do not follow made it, and it is assumed to be like its arguments


class WrittenFile(NamedTuple):
    name: str  # as the script spells it; only its last part if the folder is computed
    array: StatedArray
    line: int


class ScriptText:
    def __init__(self, file: Path) -> None:
        self.files: dict[str, WrittenFile] = {}  # by base name
        self.constants: dict[str, Any] = {}  # the numbers, lists and texts that it names, which may be attrs
        self._globals: dict[str, Any] = {"__name__": "__main__"}
        self._steps = 0
        with suppress(RecursionError, MemoryError, TimeoutError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self._block(syntax_tree(file).body, self._globals)

    def _block(self, body: list[ast.stmt], names: dict[str, Any]) -> tuple[Any] | None:
        """Gives what a `return` gives. Where a condition is unknown, its first branch is taken."""
        for node in body:
            self._count_step()
            inner: list[ast.stmt] = []
            match node:
                case ast.FunctionDef(name=name):
                    names[name] = node
                case (
                    ast.Assign(targets=[target, *_], value=value)
                    | ast.AnnAssign(target=target, value=ast.expr() as value)
                ):
                    self._assign(target, self._value(value, names), names)
                case ast.Expr(value=value):
                    self._value(value, names)
                case ast.Return(value=ast.expr() as value):
                    return (self._value(value, names),)
                case ast.If(test=test):
                    inner = node.orelse if self._value(test, names) is False else node.body
                case ast.With() | ast.For() | ast.Try():
                    inner = node.body
            if returned := self._block(inner, names):
                return returned
        return None

    def _assign(self, target: ast.expr, value: Any, names: dict[str, Any]) -> None:
        if isinstance(target, ast.Name):
            names[target.id] = value
            self._note(target.id, value)
        elif isinstance(target, ast.Tuple):
            values = value if isinstance(value, list) and len(value) == len(target.elts) else [value] * len(target.elts)
            for each, own in zip(target.elts, values, strict=True):
                self._assign(each, own, names)

    def _note(self, name: str, value: Any) -> None:
        if all(isinstance(each, int | float | str) for each in (value if isinstance(value, list) else [value])):
            self.constants[name] = value

    def _value(self, node: ast.expr, names: dict[str, Any]) -> Any:
        """A number, text, list, dict, dtype or StatedArray. None where it is unknown."""
        self._count_step()
        with suppress(*_FAILURES):
            value = self._known_value(node, lambda each: self._value(each, names), names)
            may_grow = not isinstance(node, ast.Name) and isinstance(value, str | list | dict)
            return None if may_grow and len(repr(value)) > _MAX_SPELT else value
        return None

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise TimeoutError

    def _known_value(self, node: ast.expr, of: Callable[[ast.expr], Any], names: dict[str, Any]) -> Any:
        match node:
            case ast.Constant(value=constant):
                return constant
            case ast.Name(id=name):
                return names.get(name, self._globals.get(name, find_dtype("bool") if name == "bool" else None))
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return [of(item) for item in items]
            case ast.Dict(keys=keys, values=values):
                return {of(key): of(value) for key, value in zip(keys, values, strict=True) if key}
            case ast.JoinedStr(values=parts):
                return "".join(str(of(part.value if isinstance(part, ast.FormattedValue) else part)) for part in parts)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return _like([value]) if isinstance(value := of(operand), StatedArray) else -value
            case ast.BinOp(left=left, op=sign, right=right) | ast.Compare(left=left, ops=[sign], comparators=[right]):
                return _combined(sign, of(left), of(right))
            case ast.Subscript(value=whole, slice=index):
                return (
                    _like([value], is_sure=False) if isinstance(value := of(whole), StatedArray) else value[of(index)]
                )
            case ast.Attribute(value=owner, attr=name):
                if not isinstance(array := of(owner), StatedArray):
                    return find_dtype(name.removesuffix("_"))
                return {"shape": list(array.shape or ()), "dtype": array.dtype}.get(name, _like([array], is_sure=False))
            case ast.Call():
                return self._call(node, of)
        return None

    def _call(self, node: ast.Call, of: Callable[[ast.expr], Any]) -> Any:
        given = [
            each for item in node.args for each in (of(item.value) if isinstance(item, ast.Starred) else [of(item)])
        ]
        named = {keyword.arg: of(keyword.value) for keyword in node.keywords if keyword.arg}
        for key, value in named.items():
            self._note(key, value)
        if isinstance(node.func, ast.Name) and isinstance(function := of(node.func), ast.FunctionDef):
            parameters = [each.arg for each in function.args.args]
            defaults = zip(reversed(parameters), map(of, reversed(function.args.defaults)), strict=False)
            own = dict.fromkeys(parameters) | dict(defaults) | dict(zip(parameters, given, strict=False))
            # An option that is unknown here, such as one of argparse's, is taken to have its default.
            own |= {key: value for key, value in named.items() if value is not None}
            return (self._block(function.body, own) or [None])[0]
        name = node.func.attr if isinstance(node.func, ast.Attribute) else ast.unparse(node.func)
        owner = of(node.func.value) if isinstance(node.func, ast.Attribute) else None
        if name == "join":
            return "/".join(part for part in given if isinstance(part, str))
        if name in ("tofile", "save"):
            file, array = given[0], owner if name == "tofile" else given[1]
            array = array if isinstance(array, StatedArray) else StatedArray(None, None, is_sure=False)
            if isinstance(file, str) and file:
                self.files[Path(file).name] = WrittenFile(file, array, node.lineno)
            return None
        is_torch = "torch" in ast.unparse(node.func) and not owner
        return _made(name, [owner, *given] if isinstance(owner, StatedArray) else given, named, is_torch=is_torch)


def _made(name: str, given: list[Any], named: dict[str, Any], *, is_torch: bool) -> Any:
    """What a call of NumPy, torch or TensorFlow gives. For a method, `given` begins with its array."""
    first = given[0] if given else None
    stated = (find_dtype(each) if isinstance(each, str) else each for each in (named.get("dtype"), *given[1:]))
    dtype = next((each for each in stated if isinstance(each, DType)), None)
    usual = dtype or (FLOAT32 if is_torch else FLOAT64)
    if isinstance(first, StatedArray):
        if name in ("astype", "to", "type", "cast", "array", "asarray", "tensor", "constant", *_KEEPING, *_CASTS):
            kept = None if name == "astype" else first.dtype
            return _converted(first, dtype_named(_CASTS[name]) if name in _CASTS else dtype or kept)
        if name in ("reshape", "view", "flatten", "ravel") and first.shape:
            shape = _shape(given[1] if len(given) == 2 else given[1:] or [-1], is_open=True)
            rest = -math.prod(shape)
            return replace(first, shape=tuple(math.prod(first.shape) // rest if size == -1 else size for size in shape))
        if name == "uniform_":
            return replace(first, recipe=_range(*given[1:3]))
        if name in ("matmul", "dot"):
            return _combined(ast.MatMult(), first, given[1])
    elif name in ("uniform", "randint", "integers", "normal"):
        if isinstance(first, list):  # TensorFlow has the shape first
            given = [
                named.get("minval", (*given, 0)[1]),
                named.get("maxval", (*given, 1, 1)[2] if given[1:] else 1),
                first,
            ]
        numbers = (
            [each for each in given[:2] if isinstance(each, int | float)] if given[2:] or "size" in named else given[:1]
        )
        low, high = (0, *numbers)[-2:] if numbers else (named.get("low", 0), named.get("high", 1))
        shape = _shape(named.get("size", given[-1] if len(given) < 3 and given else (*given, None, None, None)[2]))
        if name == "normal":
            return StatedArray(shape, usual)
        is_whole = name != "uniform"
        return StatedArray(shape, dtype or (dtype_named("int64") if is_whole else usual), _range(low, high - is_whole))
    elif name in _SHAPED:
        shape = _shape(
            named.get(
                "size",
                named.get("shape", given if name in ("rand", "randn") and not isinstance(first, list) else first),
            )
        )
        return StatedArray(shape, usual, _range(0, 1) if name in ("rand", "random", "random_sample") else None)
    elif name in ("array", "asarray", "tensor", "constant") and (values := np.asarray(first)).dtype.kind in "bif":
        recipe = {"values": values.ravel().tolist()} if values.size <= _MAX_LISTED else None
        return StatedArray(values.shape or (1,), dtype or find_dtype(values.dtype.name), recipe)
    elif name in ("list", "tuple") and isinstance(first, list):
        return first
    return _like([*given, *named.values()], is_sure=isinstance(getattr(np, name, None), np.ufunc))


def _combined(sign: ast.AST, left: Any, right: Any) -> Any:
    if isinstance(sign, ast.MatMult) and isinstance(left, StatedArray) and isinstance(right, StatedArray):
        return StatedArray(left.shape and right.shape and (*left.shape[:-1], right.shape[-1]), left.dtype)
    if isinstance(left, StatedArray) or isinstance(right, StatedArray):
        return _like([left, right], is_sure=left is not None and right is not None)
    if isinstance(sign, ast.Div) and isinstance(right, str):  # of paths
        return f"{left}/{right}"
    if isinstance(sign, ast.Eq | ast.NotEq | ast.Add) or all(
        isinstance(each, int | float) and abs(each) < 1 << 63 for each in (left, right)
    ):
        return None if left is None or right is None else _OPERATORS[type(sign)](left, right)
    return None


def _converted(array: StatedArray, dtype: DType | None) -> StatedArray:
    """Random floats never reach their upper limit, so the whole numbers that they are cut to end below it."""
    limits = (array.recipe or {}).get("range")
    if limits and limits[1] > 0 and dtype and dtype.is_integral and array.dtype and not array.dtype.is_integral:
        low = math.trunc(limits[0])
        return replace(array, dtype=dtype, recipe={"range": [low, max(math.ceil(limits[1]) - 1, low)]})
    return replace(array, dtype=dtype)


def _like(values: list[Any], *, is_sure: bool = True) -> StatedArray | None:
    if not (arrays := [each for each in values if isinstance(each, StatedArray)]):
        return None
    with suppress(*_FAILURES):
        shape = np.broadcast_shapes(*(array.shape for array in arrays))  # type: ignore[arg-type]
        return StatedArray(
            shape, arrays[0].dtype, is_sure=is_sure and all(array.is_sure and array.shape for array in arrays)
        )
    return StatedArray(arrays[0].shape, arrays[0].dtype, is_sure=False)


def _shape(value: Any, *, is_open: bool = False) -> Shape:
    sizes = value if isinstance(value, list) else [value]
    if len(sizes) > MAX_RANK or not all(type(size) is int and (size > 0 or (is_open and size == -1)) for size in sizes):
        raise ValueError
    return tuple(sizes) or (1,)


def _range(low: Any, high: Any) -> dict[str, Any] | None:
    is_known = all(isinstance(each, int | float) and math.isfinite(each) for each in (low, high))
    return {"range": sorted([low, high])} if is_known else None
