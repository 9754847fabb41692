"""Ops-info files and msopgen prototypes: columns of dtypes and formats, with attr defaults but no shapes."""

import configparser
import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ascend_gui.config.document import Document
from ascend_gui.config.entries import Entry
from ascend_gui.config.importers.templates import (
    Malformed,
    Template,
    assemble,
    attr,
    combinations,
    member,
    objects,
    pick,
    tensor,
    texts,
)
from ascend_gui.i18n import _

_DTYPE_SETS = ("all", "numbertype", "realnumbertype", "quantizedtype", "basictype", "indexnumbertype")
_QUOTED = re.compile(r"""^(["'])(.*)\1$""")
_INI_KEYS = {key.lower(): key for key in ("name", "paramType", "dtype", "format", "list", "type", "defaultValue")}
_GROUP = re.compile(r"(input|output)([0-9]{1,9})")


class _Port(NamedTuple):
    name: str
    presence: str
    dtypes: list[str]
    formats: list[str]


def is_ops_info(document: Document) -> bool:
    top = document.root.value
    if isinstance(top, dict):
        return any(isinstance(groups, dict) and ("input0" in groups or "output0" in groups) for groups in top.values())
    return top is None and bool(re.search(r"(?i)(?:^|[\r\n])[ \t]*(input|output)0\.\w+[ \t]*=", document.text))


def read_ops_info(document: Document, wanted: str = "") -> Iterator[Template]:
    """Read an ops-info file. If it has the wanted operator, the others are skipped: there may be thousands."""
    operators = document.root.value or _ini(document.text)
    alike = {op_type: groups for op_type, groups in operators.items() if op_type.casefold() == wanted.casefold()}
    for op_type, groups in (alike or operators).items():
        if not isinstance(groups, dict):
            continue
        sides: dict[str, list[_Port]] = {"input": [], "output": []}
        for match in sorted(filter(None, map(_GROUP.fullmatch, groups)), key=lambda match: int(match[2])):
            group = member(groups, match[0], dict)
            name, presence = member(group, "name", str, match[0]), member(group, "paramType", str, "")
            sides[match[1]].append(_Port(name, presence, texts(group, "dtype"), texts(group, "format")))
        attrs = []
        for name in filter(None, texts(member(groups, "attr", dict, {}), "list")):
            key = f"attr_{name}"
            spellings = (each for each in (key, *groups) if each in groups and each.lower() == key.lower())
            group = member(groups, next(spellings, key), dict, {})
            attrs.append(attr(name, member(group, "type", str, ""), group.get("defaultValue")))
        yield from _templates(op_type, sides["input"], sides["output"], attrs)


def _ini(text: str) -> dict[str, dict[str, Entry]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, delimiters="=", inline_comment_prefixes="#;")
    parser.optionxform = str  # type: ignore[assignment, method-assign]  # the documented way to keep case
    # An indent would continue the line above, and configparser takes quadratic time over a run of blanks.
    lines = (re.sub(r"(\s{80})\s+", r"\1", line.strip()) for line in io.StringIO(text, newline=None))
    try:
        parser.read_file(lines)
    except configparser.ParsingError as error:
        line = getattr(error, "lineno", None) or error.errors[0][0]
        message = _("Line {line} is neither an [Operator] heading nor a key=value under one.")
        raise Malformed(message.format(line=line)) from error
    operators: dict[str, dict[str, Entry]] = {}
    for op_type in parser.sections():
        for name, value in parser.items(op_type):
            group, _dot, key = name.partition(".")
            groups = operators.setdefault(op_type.strip(), {})
            kind, bar, attr_name = group.partition("_")  # two attrs may differ in case alone
            groups.setdefault(kind.lower() + bar + attr_name, {})[_INI_KEYS.get(key.lower(), key)] = _QUOTED.sub(
                r"\2", value
            )
    return operators


def read_msopgen(document: Document) -> Iterator[Template]:
    for operator in objects(document.root.value, "op"):
        attrs = [
            attr(member(each, "name", str), texts(each, "type")[0], each.get("default_value"))
            for each in objects(operator.get("attr", operator.get("attr_desc")), "attr")
        ]
        inputs, outputs = (_ports(operator, key) for key in ("input_desc", "output_desc"))
        yield from _templates(member(operator, "op", str), inputs, outputs, attrs)


def _ports(operator: Entry, key: str) -> list[_Port]:
    """The inputs or outputs of a prototype. A repeated name replaces the earlier one, as in msopgen."""
    ports = (
        _Port(
            member(each, "name", str), member(each, "param_type", str, ""), texts(each, "type"), texts(each, "format")
        )
        for each in objects(operator.get(key), key)
    )
    return list({port.name: port for port in ports}.values())


def _templates(op_type: str, inputs: list[_Port], outputs: list[_Port], attrs: list[Entry]) -> Iterator[Template]:
    columns = [column for port in (*inputs, *outputs) for column in (port.dtypes, port.formats)]
    for index in range(combinations(op_type, columns)):
        made_inputs, made_outputs = ([_tensor(port, index) for port in side] for side in (inputs, outputs))
        yield Template(assemble(op_type, made_inputs, made_outputs, attrs))


def _tensor(port: _Port, index: int) -> Any:
    dtype = pick(port.dtypes, index)
    return tensor(port.name, "" if dtype.lower() in _DTYPE_SETS else dtype, pick(port.formats, index), port.presence)
