"""Definitions read from the text of op_host, for all that may not build or run the user's code."""

import re
from typing import Any

from ascend_gui.cpp.brackets import closing
from ascend_gui.cpp.project.constants import Constants
from ascend_gui.cpp.project.definition import Definition
from ascend_gui.cpp.project.folder import Project

_CLASS = re.compile(r"\b(?:class|struct)\s+(\w+)\s*(?:\bfinal\s*)?:\s*(?:public\s+)?(?:\w*::)*OpDef\s*\{")
_CHAIN = re.compile(r"(?:\b(\w+)\s*(?:\.|->)\s*)?\b(?=(?:Input|Output|Attr|AICore)\s*\()")
_CALL = re.compile(r"\s*(?:\.\s*)?(\w+)\s*\(")
_COLUMNS = "DataType", "DataTypeList", "Format", "FormatList"


def read_definitions(project: Project) -> list[Definition]:
    """A definition that a macro or a loop makes is not found, or lacks those parts."""
    code = "\n".join(project.host_code().values())
    constants = Constants(code)
    bodies = {found[1]: code[found.end() : closing(code, found.end() - 1)] for found in _CLASS.finditer(code)}
    definitions = (_definition(op_type, body, constants) for op_type, body in bodies.items())
    return [definition for definition in definitions if definition.ports]


def _definition(op_type: str, body: str, constants: Constants) -> Definition:
    by_owner: dict[str, list[Any]] = {}
    core: list[Any] = []
    end = 0
    while start := _CHAIN.search(body, end):
        chain, end = _chain(body, start.end(), constants)
        match chain:
            case [["AICore"], *calls]:
                core += calls
            case [[kind, str(name)], *calls]:
                readable = [call for call in calls if call[0] not in _COLUMNS or isinstance([*call, 0][1], list)]
                by_owner.setdefault(start[1] or "this", []).append([kind, name, readable])
    chips = [
        ["AddConfig", call[1], by_owner.get(str(call[-1]), [])]
        for call in core
        if call[0] == "AddConfig" and call[1:] and isinstance(call[1], str)
    ]
    return Definition.of(op_type, by_owner.get("this", []), chips)


def _chain(code: str, position: int, constants: Constants) -> tuple[list[list[Any]], int]:
    """The calls of `Input("x").ParamType(REQUIRED)`, and where they end. Arguments that cannot be read are left out."""
    calls = []
    while call := _CALL.match(code, position):
        position = closing(code, call.end() - 1) + 1
        calls.append([call[1], *(constants.value("{" + code[call.end() : position - 1] + "}") or [])])
    return calls, position
