"""Whole tensors and attrs: making them, copying them, and turning one kind into another."""

import itertools
import re
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ascend_gui.config import edits
from ascend_gui.config.document import Document, Edit
from ascend_gui.config.model import Direction, TensorSpec, read_config
from ascend_gui.config.syntax import JsonPath
from ascend_gui.config.workspace import file_name

Entry = dict[str, Any]


def tensor_entry(
    name: str, dtype: str, shape: Sequence[object] | None, format: str = "ND", *, optional: bool = False
) -> Entry:
    """The JSON entry of a tensor. Without a shape it is an absent input, written as in the vendor's samples."""
    return {
        "name": name,
        "dtype": dtype,
        "format": format_spelling(format),
        "ignore": False,
        "shape": None if shape is None else list(shape),
        "param_type": "optional" if optional or shape is None else "required",
        "data_file": None if shape is None else bin_name(name),
    }


def format_spelling(format: str) -> str:
    return "NZ" if format == "FRACTAL_NZ" else format  # ascendebug alone spells it so


def as_param(entry: Entry, direction: str) -> Entry:
    """A tensor's entry in the params form."""
    return {key: entry[key] for key in ("name", "dtype", "shape", "data_file")} | {"param_type": direction}


def scalar_entry(name: str, dtype: str, value: object) -> Entry:
    return {"name": name, "dtype": dtype, "shape": None, "param_type": "required", "data_value": value}


def config_entry(op_type: str, inputs: Sequence[object], outputs: Sequence[object], attrs: Sequence[Entry]) -> Entry:
    config = {"op_type": op_type, "data_script": "", "gen_data": False, "inputs": inputs, "outputs": outputs}
    return config | {"attrs": attrs} if attrs else config


def new_document(config: Entry, path: Path) -> Document:
    return Document(edits.written(config, "\n") + "\n", path.absolute())


def bin_name(name: str) -> str:
    return f"{file_name(name)}.bin"


def free_name(name: str, taken: Collection[str]) -> str:
    stem = re.sub(r"[0-9]+$", "", name)
    names = itertools.chain([name], (f"{stem}{number}" for number in itertools.count(1)))
    return next(name for name in names if name not in taken)


def add_tensor(document: Document, direction: Direction) -> Edit:
    """Add a tensor like the last one that has a shape, since most operators repeat their shapes."""
    config = read_config(document)
    model = next((spec for spec in reversed(config.tensors) if spec.shape and spec.dtype), None)
    name = free_name("x" if direction == "input" else "y", {spec.name for spec in config.tensors})
    entry = tensor_entry(name, str(model.dtype), model.shape) if model else tensor_entry(name, "float16", (8, 2048))
    if direction == "output":
        entry["data_file"] = ""
    if document.root.child("params"):
        return edits.add_entry(document, "params", as_param(entry, direction))
    return edits.add_entry(document, f"{direction}s", entry)


def add_attr(document: Document) -> Edit:
    return edits.set_attr(document, free_name("attr", {attr.name for attr in read_config(document).attrs}), "int", 0)


def duplicate(document: Document, *paths: JsonPath) -> Edit:
    """Copy entries. Each copy gets its own name and file."""
    config, copies = read_config(document), []
    taken = {spec.name for spec in config.tensors} | {attr.name for attr in config.attrs}
    for path in paths:
        node = document.root.find(path)
        assert node
        copy = Document(document.text[node.start : node.end], document.path)
        values: dict[JsonPath, object] = {}
        places = [(member.key,) for member in node.children] if isinstance(node.value, list) else [()]
        for place in places:
            if isinstance(old := copy.value_at((*place, "name")), str):
                name = free_name(old, taken)
                taken.add(name)
                values[(*place, "name")] = name
                if copy.value_at((*place, "data_file")):
                    values[(*place, "data_file")] = bin_name(name)
        copies.append(edits.insert_after(document, node, copy.apply(edits.set_values(copy, values)).text))
    return edits.together(document, copies)


def to_scalar(document: Document, spec: TensorSpec) -> Edit:
    zero = False if spec.dtype and spec.dtype.kind == "bool" else 0
    values = {"shape": None, "data_value": zero} | _presence(spec, "required")
    return _refit(document, spec, values, without=("data_file", "format", "ignore"))


def to_tensor(document: Document, spec: TensorSpec) -> Edit:
    values: Entry = {"shape": list(spec.shape or [1]), "data_file": spec.data_file or bin_name(spec.name)}
    if not spec.is_param:
        values |= {"format": spec.format, "ignore": False}
    return _refit(document, spec, values, without=("data_value",))


def to_absent(document: Document, spec: TensorSpec) -> Edit:
    values = {"shape": None, "data_file": None} | _presence(spec, "optional")
    return _refit(document, spec, values, without=("data_value",))


def _presence(spec: TensorSpec, param_type: str) -> Entry:
    return {} if spec.is_param else {"param_type": param_type}


def _refit(document: Document, spec: TensorSpec, values: Entry, without: Sequence[str]) -> Edit:
    return edits.combined(
        document,
        *(partial(edits.set_value, path=(*spec.path, key), value=value) for key, value in values.items()),
        lambda changed: edits.remove(changed, *((*spec.path, key) for key in without)),
    )
