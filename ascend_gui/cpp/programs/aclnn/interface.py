"""The translation units of an aclnn interface that is written by hand.

Its headers declare many functions that only CANN's library defines. Each gets a body here that calls Python.
So the interface links, and what is not emulated stops the run only if it is reached.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ascend_gui.cpp.brackets import closing
from ascend_gui.cpp.build import Unit
from ascend_gui.cpp.programs.aclnn.level0 import LEVEL0_NAMES
from ascend_gui.cpp.project.folder import Project
from ascend_gui.cpp.texts import code_of, with_headers

INNER, _FIRST_PHASE = "aclnnInner", "GetWorkspaceSize"  # a generated interface that one by hand may wrap
_DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\n)*.*", re.MULTILINE)
_END = re.compile(r'"(?:\\.|[^"\\\n])*"|[;{}]')
_SCOPE = re.compile(r'(?:\bnamespace\s*([\w:]*)|\bextern\s*"C(?:\+\+)?")\s*$')
_FUNCTION = re.compile(
    r"(?P<result>[\w:<>,\s*&]*?[\w>][\s*&]+)(?:\w+::)*(?P<name>\w+)\s*\((?P<parameters>.*)\)", re.DOTALL
)
_PARAMETER = re.compile(r"(?:<[^<>]*>|\([^()]*\)|\{[^{}]*\}|[^,])+")
_NO_RESULT = re.compile(r"\b(template|typedef|using|return|static|inline|constexpr)\b")
_OF_ONE_LINE = re.compile(r"\b[A-Z][A-Z_0-9]+\([^()\n]*\)[ \t]*$", re.MULTILINE)  # a macro with no semicolon


class _Function(NamedTuple):
    scope: str
    result: str
    name: str
    parameters: list[str]
    line: int
    has_body: bool

    @property
    def key(self) -> tuple[str, int]:
        return self.name, len(self.parameters)


def interface_code(project: Project) -> dict[Path, dict[Path, str]]:
    """The code of each source and of its headers."""
    includes = project.interface_options()[1]
    code = {file: with_headers([file], includes) for file in project.interface_sources()}
    # The build may leave out a source of which CANN's library has a copy.
    headers = {file: text for files in code.values() for file, text in files.items()}
    needed = (file for file, text in headers.items() if {each.name for each in functions_in(text)} - LEVEL0_NAMES)
    others = {file.with_suffix(".cpp") for file in needed} - {*code, *project.host_sources()}
    return code | {file: with_headers([file], includes) for file in sorted(others) if "opdev/" in code_of(file)}


def interface_units(
    project: Project, code: Mapping[Path, Mapping[Path, str]], generated: tuple[Path, ...]
) -> list[Unit]:
    defines, includes = project.interface_options()
    functions = {file: [*functions_in(text)] for files in code.values() for file, text in files.items()}
    done = {each.key for found in functions.values() for each in found if each.has_body and "static" not in each.result}
    units, written = [], set[tuple[str, str, str]]()
    for source, files in code.items():
        bodies = []
        for file, function in [(header, each) for header in files for each in functions[header]]:
            signature = function.scope, function.name, re.sub(r"\w+\s*(,|$)|\s", "", ",".join(function.parameters))
            if function.key not in done and signature not in written and not _NO_RESULT.search(function.result):
                written.add(signature)
                bodies.append(_body(function, file))
        after = "#include <ascend_gui/aclnn/opdev.h>\n" * bool(bodies) + "\n".join(bodies)
        units.append(Unit(source, defines, (*includes, *generated), after=after, has_kernels=False))
    return units


def _body(function: _Function, file: Path) -> str:
    names = [found[1] for each in function.parameters if (found := re.search(r"[\w>][\s*&]+(\w+)\s*$", each))]
    result = re.sub(r"\b(extern|ACLNN_API)\b", "", function.result)
    name, place = function.name, "{__FILE__, __LINE__}"
    names = [each for each in names if each != "const"]
    if not name.startswith(INNER):
        call = f'Level0<{result}>("{name}", {", ".join([place, *names])})'
    elif name.endswith(_FIRST_PHASE):
        nothing = "::ascend_gui::host::Json::List({})"
        call = f'Gather("{name.removesuffix(_FIRST_PHASE)}", {", ".join([place, nothing, *names])})'
    else:
        call = f"Run({', '.join([*names[:3], place])})"
    text = f"{result} {function.name}({', '.join(function.parameters)})"
    text += f" {{ return ::ascend_gui::aclnn::{call}; }}"
    text = f"namespace {function.scope} {{ {text} }}" if function.scope else text
    return f'#line {function.line} "{file.as_posix()}"\n{" ".join(text.split())}'


def functions_in(code: str) -> Iterator[_Function]:
    """Those outside any class."""
    for pattern in _DIRECTIVE, _OF_ONE_LINE:
        code = pattern.sub(lambda found: "\n" * found[0].count("\n"), code)
    scopes: list[str] = []
    start = position = 0
    while end := _END.search(code, position):
        position, head = end.end(), code[start : end.start()]
        if end[0][0] == '"' or head.count("(") > head.count(")"):
            continue
        if end[0] == "}":
            scopes = scopes[:-1]
        elif end[0] == "{" and (scope := _SCOPE.search(head)):
            scopes.append(scope[1] or "")
        else:
            if found := _FUNCTION.fullmatch(re.sub(r'extern\s*"C"|\bnoexcept\b', "", head).strip()):
                parameters = [each.partition("=")[0] for each in _PARAMETER.findall(found["parameters"].strip())]
                line = code.count("\n", 0, start + head.find(found["name"])) + 1
                name = "::".join(filter(None, scopes))
                if end[0] == "{" or not any(re.match(r'\s*["\d{]', each) for each in parameters):  # else a variable
                    yield _Function(name, found["result"], found["name"], parameters, line, end[0] == "{")
            position = closing(code, end.start()) + 1 if end[0] == "{" else position
        start = position
