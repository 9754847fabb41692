"""Calls of host code that Python answers: facts about the chip, and the high-level library's host functions.

In C++, such a function is one line: `return Ask("GetExpTmpSize", {shape.GetDims(), bytes}).Number();`.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])
HOST_CALLS: dict[str, Callable[..., Any]] = {}


def host_call(name: str) -> Callable[[Function], Function]:
    """The function gets the Device and the arguments. It gives whole numbers, bytes or text, or a list of them."""

    def declare(function: Function) -> Function:
        HOST_CALLS[name] = function
        return function

    return declare


def reply_line(answer: Any) -> str:
    """As the C++ class Reply reads it."""
    if isinstance(answer, str):
        answer = answer.encode()
    if isinstance(answer, bytes):
        return f"{len(answer)} {answer.hex()}"
    return " ".join(map(reply_line, answer)) if isinstance(answer, list | tuple) else str(int(answer))
