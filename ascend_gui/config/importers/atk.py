"""The test cases of ATK. They list inputs and attrs, but no outputs."""

from collections.abc import Iterator
from typing import Any

from ascend_gui.config.document import Document
from ascend_gui.config.entries import Entry, scalar_entry
from ascend_gui.config.importers.recipes import is_limit
from ascend_gui.config.importers.templates import Template, assemble, attr, member, objects, sizes, tensor
from ascend_gui.i18n import _


def is_atk(items: list[Any]) -> bool:
    return any(isinstance(item, dict) and "inputs" in item and {"id", "api_type"} & item.keys() for item in items)


def read(document: Document) -> Iterator[Template]:
    for case in objects(document.root.value, "inputs"):
        inputs: list[Any] = []
        attrs = []
        for position, item in enumerate(member(case, "inputs", list)):
            if not (parts := objects(item, "inputs")):
                continue
            name, kind = member(parts[0], "name", str, f"input{position}"), member(parts[0], "type", str)
            if kind.startswith("tensor"):
                is_list = isinstance(item, list)
                inputs.append(
                    [_tensor(each, f"{name}{n}") for n, each in enumerate(parts)] if is_list else _tensor(item, name)
                )
                continue
            dtype, values = member(parts[0], "dtype", str), [each.get("range_values") for each in parts]
            if isinstance(item, list):
                attrs.append(attr(name, f"list_{dtype}", values))
            elif kind == "scalar":
                inputs.append(scalar_entry(name, tensor(name, dtype, "", "")["dtype"], values[0]))
            else:
                attrs.append(attr(name, dtype.removeprefix("attr_"), values[0]))
        shaped = (each for each in inputs if isinstance(each, dict) and each["shape"])
        like: Entry = next(shaped, {"dtype": "", "shape": [-2]})
        output = tensor("out", like["dtype"], "", "", like["shape"]) | {"data_file": ""}
        name = member(case, "aclnn_name", str, "") or member(case, "name", str).rpartition(".")[2]
        note = _("ATK lists no outputs. This config has one, like its first input.")
        yield Template(assemble(name, inputs, [output], attrs), str(case.get("id", "")), [note], guesses_outputs=True)


def _tensor(described: Entry, name: str) -> Entry:
    shape = None if described.get("shape") is None else sizes(described["shape"]) or [1]
    entry: Entry = tensor(name, member(described, "dtype", str, ""), "", "", shape)
    limits = described.get("range_values")
    is_range = isinstance(limits, list) and len(limits) == 2 and all(map(is_limit, limits))
    return entry | {"generate": {"range": sorted(limits)}} if is_range and shape and limits else entry
