"""Built-in operators. Each module here offers its declarations as `OPERATORS`."""

import copyreg
import importlib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from ascend_gui.operators.declaration import Operator

_VECTOR = ("vector.elementwise", "vector.reductions", "vector.data_movement")
_NEWER_NAMES = {"compares": "comparescalar"}


def _declared(*first: str) -> Iterator[Operator]:
    """Every operator. Each module is imported only when it is reached."""
    folder = Path(__file__).parent
    found = (".".join(file.relative_to(folder).with_suffix("").parts) for file in sorted(folder.rglob("[!_]*.py")))
    for name in dict.fromkeys([*first, *found]):
        yield from getattr(importlib.import_module(f"{__name__}.{name}"), "OPERATORS", ())


@cache
def all_operators() -> list[Operator]:
    return list(_declared(*_VECTOR))


@lru_cache
def find_operator(op_type: str) -> Operator | None:
    """The operator of a name, ignoring case, underscores and a trailing `Custom`."""
    name = _NEWER_NAMES.get(_folded(op_type), _folded(op_type))
    return next(
        (operator for operator in _declared(*_VECTOR, "convert_to_tensor", "fill") if _folded(operator.name) == name),
        None,
    )


# An operator holds lambdas, so it goes to a child process by its name.
copyreg.pickle(Operator, lambda operator: (find_operator, (operator.name,)))  # type: ignore[arg-type, return-value]


def _folded(name: str) -> str:
    return name.lower().replace("_", "").removesuffix("custom")
