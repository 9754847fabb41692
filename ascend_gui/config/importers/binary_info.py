"""`*_param.json` and `*_binary.json`, which a build writes: one entry for each compiled kernel."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ascend_gui.config.document import Document
from ascend_gui.config.entries import Entry
from ascend_gui.config.importers.prototypes import read_ops_info
from ascend_gui.config.importers.templates import (
    UNKNOWN_SHAPE,
    Malformed,
    Template,
    assemble,
    attr,
    member,
    objects,
    sizes,
    tensor,
)
from ascend_gui.errors import EXPECTED

_PLACEHOLDERS: tuple[Any, ...] = ("", 0, [], [[]])  # 0 equals 0.0 and false too


def read(document: Document) -> Iterator[Template]:
    top = document.root.value
    op_type = member(top, "op_type", str)
    has_real_values = document.path.stem.lower().endswith("_binary")
    defaults = _defaults(document.path, op_type)
    for entry in objects(top["op_list"], "op_list"):
        attrs = []
        for each in objects(entry.get("attrs"), "attrs"):
            name, value = member(each, "name", str), each.get("value")
            if value is None or (value in _PLACEHOLDERS and not has_real_values):
                value = defaults.get(name)
            attrs.append(attr(name, member(each, "dtype", str), value))
        yield Template(assemble(op_type, _side(entry, "inputs"), _side(entry, "outputs"), attrs))


def _side(entry: Entry, section: str) -> list[Any]:
    indexed = []
    for position, item in enumerate(member(entry, section, list, [])):
        if described := objects(item, section):
            first = described[0]
            presence = member(first, "paramType", str, member(first, "param_type", str, ""))
            made = tensor(
                member(first, "name", str),
                member(first, "dtype", str, ""),
                member(first, "format", str, ""),
                "dynamic" if isinstance(item, list) else presence,
                sizes(first.get("shape", list(UNKNOWN_SHAPE))),
            )
            indexed.append((member(first, "index", int, position), made))
        else:
            indexed.append((position, tensor(f"{section[:-1]}{position}", "float16", "", "optional", None)))
    return [made for _index, made in sorted(indexed, key=lambda pair: pair[0])]


def _defaults(source: Path, op_type: str) -> dict[str, Any]:
    """The attr defaults, from the ops-info of the build whose op_kernel/binary/<soc>/gen holds the source file."""
    if source.parent.name == "gen" and len(source.parents) > 4:
        _gen, soc, _binary, _op_kernel, build, *_above = source.parents
        info = build / "autogen" / f"aic-{soc.name}-ops-info.ini"
        with suppress(Malformed, *EXPECTED):
            for template in read_ops_info(Document.load(info), op_type):
                if template.op_type == op_type:
                    return {each["name"]: each["value"] for each in template.config.get("attrs", ())}
    return {}
