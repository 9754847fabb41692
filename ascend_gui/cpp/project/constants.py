"""The values of simple C++ expressions, read as text: literals, lists, named constants and their arithmetic."""

import ast
import operator
import re
from collections.abc import Callable
from typing import Any

from ascend_gui.cpp.brackets import STRING

_WORD = re.compile(
    rf"(?P<string>{STRING})|(?P<number>0[xX][\da-fA-F']+|(?:\d[\d']*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[uUlLfF]*"
    r"|(?P<cast>(?<![\w:])[\w:]+\s*<[^(){}]{0,200}>)|(?:\w*::){0,20}(?P<name>\w+)|[{}]"
)
_NAMED = re.compile(
    r"^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+(.+)"
    r"|\b(?:const|constexpr|static|vector)\b[^;=(){}#]{0,200}?\b(\w+)\s*(?:=|(?=\{))([^;]*)",
    re.MULTILINE,
)
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda x, y: x // y if type(x) is type(y) is int else x / y,
    ast.USub: operator.neg,
}
_MAX_DEPTH = 4
_MAX_TEXT = 1 << 16  # characters of one value, with those of each name in it


class Constants:
    def __init__(self, code: str) -> None:
        """`code` has no comments. A name that it defines in two ways stays unknown."""
        self._texts: dict[str, str | None] = {}
        for found in _NAMED.finditer(code.replace("\\\n", " ")):
            name, text = found[1] or found[3], (found[2] or found[4]).strip()
            self._texts[name] = text if self._texts.get(name, text) == text else None

    def value(self, text: str) -> Any:
        """Braces give a list, and a name that is not defined gives itself. None for what is not so simple."""
        self._room = _MAX_TEXT
        try:
            return _evaluated(ast.parse(f"({self._as_python(text, _MAX_DEPTH)})", mode="eval").body)
        except (SyntaxError, ValueError, TypeError, KeyError, ArithmeticError, RecursionError, MemoryError):
            return None

    def _as_python(self, text: str, depth: int) -> str:
        def word(found: re.Match[str]) -> str:
            if name := found["name"]:
                if depth and (meaning := self._texts.get(name)):
                    return f"({self._as_python(meaning, depth - 1)})"
                return {"true": "True", "false": "False"}.get(name, repr(name))
            return found["string"] or (found["number"] or "").replace("'", "") or {"{": "[", "}": "]"}.get(found[0], "")

        self._room -= len(text)
        if self._room < 0:
            raise ValueError
        return _WORD.sub(word, text)


def _evaluated(node: ast.expr) -> Any:
    match node:
        case ast.Constant(int() | float() | str() as value):
            return value
        case ast.List(items) | ast.Tuple(items):
            return [*map(_evaluated, items)]
        case ast.UnaryOp(operation, operand):
            return _OPERATORS[type(operation)](_evaluated(operand))
        case ast.BinOp(left, operation, right):
            return _OPERATORS[type(operation)](_evaluated(left) + 0, _evaluated(right) + 0)  # numbers only
    raise ValueError
