"""Test cases, which have shapes: msopst's, acl_op.json, and the config of msprof op."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ascend_gui.config.document import Document
from ascend_gui.config.entries import Entry, as_param
from ascend_gui.config.importers.recipes import Variant, data_variants
from ascend_gui.config.importers.templates import (
    MAX_VARIANTS,
    UNKNOWN_SHAPE,
    Template,
    assemble,
    attr,
    combinations,
    member,
    objects,
    pick,
    sizes,
    tensor,
    texts,
    too_many,
)
from ascend_gui.config.reference import Function, function_in
from ascend_gui.files import is_foreign, local_path
from ascend_gui.i18n import _

_SIDES = ("input_desc", "output_desc")


def is_cases(items: list[Any]) -> bool:
    """Whether the JSON holds test cases. Prototypes, in contrast, have no case names and no shapes."""
    cases = [item for item in items if isinstance(item, dict)]
    described = (each for case in cases for side in _SIDES if isinstance(case.get(side), list) for each in case[side])
    has_shapes = any(isinstance(each, dict) and "shape" in each for each in described)
    return has_shapes or any("case_name" in case for case in cases)


def read(document: Document) -> Iterator[Template]:
    for case in objects(document.root.value, "op"):
        yield from _read_case(case, document.path.parent)


def _read_case(case: Entry, folder: Path) -> Iterator[Template]:
    op_type, case_name = member(case, "op", str), member(case, "case_name", str, "")
    inputs, outputs = (objects(case.get(side), side) for side in _SIDES)
    input_columns = [_variants(each, f"input{position}", folder) for position, each in enumerate(inputs)]
    output_columns = [_variants(each, f"output{position}", folder) for position, each in enumerate(outputs)]
    data_columns = [data_variants(each, column[0]["name"]) for each, column in zip(inputs, input_columns, strict=True)]
    attrs = [
        attr(member(each, "name", str), member(each, "type", str), each.get("value"))
        for each in objects(case.get("attr"), "attr")
    ]
    count, data_count = combinations(op_type, input_columns + output_columns), max(map(len, data_columns), default=1)
    if count * data_count > MAX_VARIANTS:
        raise too_many(op_type)
    for index, data_index in itertools.product(range(count), range(data_count)):
        data = [pick(column, data_index) for column in data_columns]
        made_inputs = [_with_data(pick(column, index), own) for column, own in zip(input_columns, data, strict=True)]
        made_outputs = [dict(pick(column, index)) for column in output_columns]
        config = assemble(op_type, _grouped(inputs, made_inputs), _grouped(outputs, made_outputs), attrs)
        yield Template(config | _reference(case, folder), case_name, [own.note for own in data if own.note])


def _reference(case: Entry, folder: Path) -> Entry:
    """msopst's golden function. Without a name, it is named after its file."""
    function = function_in(member(case, "calc_expect_func_file", str, ""), folder)
    return {"reference": str(Function(function.file, function.name or function.file.stem, True))} if function else {}


def _with_data(entry: Entry, data: Variant) -> Entry:
    return dict(entry) if entry["shape"] is None else entry | data.keys


def _variants(described: Entry, unnamed: str, folder: Path) -> list[Entry]:
    """The product of a tensor's formats, shapes and dtypes, in msopst's order."""
    name, presence = member(described, "name", str, unnamed), member(described, "param_type", str, "")
    lists: tuple[list[Any], ...] = texts(described, "format"), _shapes(described), texts(described, "type")
    if math.prod(map(len, lists)) > MAX_VARIANTS:
        raise too_many(name)
    original = described.get("ori_shape", described.get("origin_shape"))
    variants = []
    for format, shape, dtype in itertools.product(*lists):
        if dtype == "UNDEFINED":
            variants.append(tensor(name, "float16", "", "optional", None))
            continue
        entry = tensor(name, _unless_fuzz(dtype), _unless_fuzz(format), presence.lower().replace("dynamic", ""), shape)
        if isinstance(file := described.get("value"), str) and _unless_fuzz(file):
            entry["data_file"] = _located(folder, file)
        if isinstance(original, list) and len(original) != len(shape) and all(type(size) is int for size in original):
            entry["ori_shape"] = original
        variants.append(entry)
    return variants


def _located(folder: Path, file: str) -> str:
    file = local_path(file)
    return file if is_foreign(file) else (folder / file).as_posix()


def _unless_fuzz(word: str) -> str:
    return "" if word == "fuzz" else word


def _shapes(described: Entry) -> list[list[int]]:
    def listed(value: Any) -> list[list[int]]:
        if value in (None, "fuzz"):
            return [list(UNKNOWN_SHAPE)]
        is_several = isinstance(value, list) and value and isinstance(value[0], list)
        return [sizes(each) for each in (value if is_several else [value])]

    shapes, typical = listed(described.get("shape")), described.get("typical_shape")
    is_dynamic = any(size < 0 for shape in shapes for size in shape)
    return listed(typical) if is_dynamic and typical else shapes


def _grouped(described: list[Entry], entries: list[Entry]) -> list[Any]:
    """Neighbours with the same `dynamic_input` are one TensorList."""
    grouped: list[Any] = []
    lists = [member(each, "dynamic_input", str, "") for each in described]
    for name, run in itertools.groupby(zip(lists, entries, strict=True), key=lambda pair: pair[0]):
        members = [entry for _name, entry in run]
        grouped += [members] if name else members
    return grouped


def read_profile(document: Document) -> Iterator[Template]:
    """Read an `msprof op` config into the params form. Its outputs have no golden."""
    top = document.root.value
    for case in objects(top["test_cases"], "test_cases"):
        params, notes = [], []
        for each in objects(case.get("param_desc"), "param_desc"):
            direction, file = member(each, "param_type", str), member(each, "data_path", str, "null")
            if direction not in ("input", "output"):
                notes.append(_("The {kind} parameter is left out: a config has no such kind.").format(kind=direction))
                continue
            name = member(each, "name", str)
            entry = as_param(tensor(name, member(each, "type", str, ""), "", "", _shapes(each)[0]), direction)
            if direction == "output":
                entry["data_file"] = None
            elif file != "null":
                entry["data_file"] = _located(document.path.parent, file)
            else:
                entry |= data_variants(each, name)[0].keys
            params.append(entry)
        config = {"op_type": member(top, "kernel_name", str), "data_script": "", "gen_data": False, "params": params}
        yield Template(config, member(case, "case_name", str, ""), notes)
