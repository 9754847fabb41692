"""Test cases, which have shapes: msopst's, acl_op.json, and the config of msprof op."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ascend_gui.config.document import Document
from ascend_gui.config.entries import Entry
from ascend_gui.config.importers.templates import (
    UNKNOWN_SHAPE,
    Malformed,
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
)
from ascend_gui.i18n import _

_SIDES = ("input_desc", "output_desc")
_MAX_VARIANTS = 10_000


def has_shapes(items: list[Any]) -> bool:
    cases = [item for item in items if isinstance(item, dict)]
    described = (each for case in cases for side in _SIDES if isinstance(case.get(side), list) for each in case[side])
    return any("case_name" in case for case in cases) or any(
        isinstance(each, dict) and "shape" in each for each in described
    )


def read(document: Document) -> Iterator[Template]:
    for case in objects(document.root.value, "op"):
        op_type = member(case, "op", str)
        sides = [objects(case.get(side), side) for side in _SIDES]
        variants = [
            [_variants(each, f"{stem}{position}", document.path.parent) for position, each in enumerate(side)]
            for stem, side in zip(("input", "output"), sides, strict=True)
        ]
        attrs = [
            attr(member(each, "name", str), member(each, "type", str), each.get("value"))
            for each in objects(case.get("attr"), "attr")
        ]
        notes = [
            _("The values that the source gives for {name} are not carried over: a config keeps data in files.").format(
                name=column[0]["name"]
            )
            for each, column in zip(sides[0], variants[0], strict=True)
            if isinstance(each.get("value", each.get("const_value")), list)
        ]
        for index in range(combinations(op_type, [*variants[0], *variants[1]])):
            inputs, outputs = (
                _grouped(side, [dict(pick(column, index)) for column in columns])
                for side, columns in zip(sides, variants, strict=True)
            )
            yield Template(assemble(op_type, inputs, outputs, attrs), member(case, "case_name", str, ""), notes)


def _variants(described: Entry, unnamed: str, folder: Path) -> list[Entry]:
    """The product of a tensor's lists, in msopst's order. Distributions and ranges change only the data."""
    name, presence = member(described, "name", str, unnamed), member(described, "param_type", str, "")
    lists: tuple[list[Any], ...] = texts(described, "format"), _shapes(described), texts(described, "type")
    if math.prod(map(len, lists)) > _MAX_VARIANTS:
        raise Malformed(_("{name} has more than {limit:,} combinations.").format(name=name, limit=_MAX_VARIANTS))
    original = described.get("ori_shape", described.get("origin_shape"))
    variants = []
    for format, shape, dtype in itertools.product(*lists):
        if dtype == "UNDEFINED":
            variants.append(tensor(name, "float16", "", "optional", None))
            continue
        entry = tensor(name, _unless_fuzz(dtype), _unless_fuzz(format), presence.replace("dynamic", ""), shape)
        if isinstance(file := described.get("value"), str) and _unless_fuzz(file):
            entry["data_file"] = (folder / file).as_posix()
        if isinstance(original, list) and len(original) != len(shape) and all(type(size) is int for size in original):
            entry["ori_shape"] = original
        variants.append(entry)
    return variants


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
    """Gives the params form. Outputs have no golden there."""
    top = document.root.value
    for case in objects(top["test_cases"], "test_cases"):
        params, notes = [], []
        for each in objects(case.get("param_desc"), "param_desc"):
            direction, file = member(each, "param_type", str), member(each, "data_path", str, "null")
            if direction not in ("input", "output"):
                notes.append(_("The {kind} parameter is left out: a config has no such kind.").format(kind=direction))
                continue
            entry = tensor(member(each, "name", str), member(each, "type", str, ""), "", "", _shapes(each)[0])
            if file != "null":
                entry["data_file"] = (document.path.parent / file).as_posix()
            if direction == "output":
                entry["data_file"] = None
            params.append(
                {key: entry[key] for key in ("name", "dtype", "shape", "data_file")} | {"param_type": direction}
            )
        config = {"op_type": member(top, "kernel_name", str), "data_script": "", "gen_data": False, "params": params}
        yield Template(config, member(case, "case_name", str, ""), notes)
