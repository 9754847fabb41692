"""Built-in operators. Each module here offers its declarations as `OPERATORS`."""

import importlib
import pkgutil
from functools import cache

from ascend_gui.operators.declaration import Operator

_NEWER_NAMES = {"compares": "comparescalar"}


@cache
def all_operators() -> list[Operator]:
    modules = (importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return [operator for module in modules for operator in getattr(module, "OPERATORS", ())]


def find_operator(op_type: str) -> Operator | None:
    """Ignores case, underscores and a trailing `Custom`."""
    name = _NEWER_NAMES.get(_folded(op_type), _folded(op_type))
    return next((operator for operator in all_operators() if _folded(operator.name) == name), None)


def _folded(name: str) -> str:
    return name.lower().replace("_", "").removesuffix("custom")
