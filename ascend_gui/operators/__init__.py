"""Built-in operators. Each module here offers its declarations as `OPERATORS`."""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache, lru_cache

from ascend_gui.operators.declaration import Operator

_VECTOR = ("elementwise", "reducing", "moving")
_NEWER_NAMES = {"compares": "comparescalar"}


def _declared(*first: str) -> Iterator[Operator]:
    """Imports each module only when it is reached."""
    for name in dict.fromkeys([*first, *(module.name for module in pkgutil.iter_modules(__path__))]):
        yield from getattr(importlib.import_module(f"{__name__}.{name}"), "OPERATORS", ())


@cache
def all_operators() -> list[Operator]:
    return list(_declared(*_VECTOR))


@lru_cache
def find_operator(op_type: str) -> Operator | None:
    """Ignores case, underscores and a trailing `Custom`."""
    name = _NEWER_NAMES.get(_folded(op_type), _folded(op_type))
    return next((operator for operator in _declared(*_VECTOR, "hosted") if _folded(operator.name) == name), None)


def _folded(name: str) -> str:
    return name.lower().replace("_", "").removesuffix("custom")
