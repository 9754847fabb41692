"""msprobe's dump.json: the tensors of each call, in the order of execution, with their statistics."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ascend_gui.errors import EXPECTED
from ascend_gui.files import stamp, stamp_if_any
from ascend_gui.tensors.dtypes import DType, find_dtype
from ascend_gui.tensors.filetypes.members import leaves, reporting_damage
from ascend_gui.tensors.shapes import Shape

_DATA, _TASK = re.compile(rb'"data"\s*:'), re.compile(rb'"(task|dump_data_dir)"\s*:')
_FIGURES = "Max", "Min", "Mean", "Norm"
_ROLES = {"input_args": "input", "input_kwargs": "kwargs"}  # as in the names of its files


class Statistics(NamedTuple):
    dtype: DType | None
    shape: Shape
    figures: dict[str, float]
    file: str | None  # in dump_tensor_data, if the tensor was saved too


def is_dump_json(path: Path) -> bool:
    if path.suffix.lower() != ".json" or not stamp_if_any(path):
        return False
    with path.open("rb") as stream:
        head = stream.read(4096)
    return bool(_DATA.search(head)) and (path.name == "dump.json" or bool(_TASK.search(head)))


def read_statistics(path: Path) -> dict[str, Statistics]:
    """By the names that msprobe gives the tensors' files."""
    with reporting_damage(path):
        calls = json.loads(path.read_bytes())["data"]
        last_inner = _last_inner_calls(list(calls), path.with_name("construct.json"))
        found = []
        for number, (call, roles) in enumerate(calls.items()):
            for name, entry in _tensors_of(call, roles, path):
                # A module's output comes after the calls within it, wherever its entry stands.
                is_output = name.startswith(f"{call}.output")
                place = (last_inner[call], 1, -number) if is_output else (number, 0, 0)
                found.append((place, name, _statistics(entry)))
    return {name: statistics for _place, name, statistics in sorted(found, key=lambda each: each[0])}


def _tensors_of(call: str, roles: Any, path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, entry in leaves(
        roles, lambda item: isinstance(item, dict) and {"dtype", "shape"} <= item.keys(), path
    ).items():
        role, dot, rest = name.partition(".")
        yield f"{call}.{_ROLES.get(role, role)}{dot}{rest}", entry


def _statistics(entry: dict[str, Any]) -> Statistics:
    figures = {name: float(entry[name]) for name in _FIGURES if isinstance(entry.get(name), int | float | str)}
    file = entry.get("data_name")
    shape = tuple(map(int, entry["shape"]))
    return Statistics(find_dtype(str(entry["dtype"])), shape, figures, file if isinstance(file, str) else None)


def _last_inner_calls(calls: list[str], construct: Path) -> dict[str, int]:
    """For each call, the number of the last one within it, or its own. construct.json names each call's parent."""
    parents: dict[str, Any] = {}
    with suppress(*EXPECTED, ValueError, TypeError):
        stamp(construct)  # refuses a pipe
        parents = dict(json.loads(construct.read_bytes()))
    last: dict[str, int] = {}
    for number, call in enumerate(calls):
        while isinstance(call, str) and last.get(call) != number:
            last[call], call = number, parents.get(call)  # type: ignore[assignment]
    return last
