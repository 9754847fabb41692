"""Reading and rewriting preprocessed C++: its kernels, its `<<<>>>` launches, and the files that went into it.

The text is bytes read as Latin-1, so that it goes back to the compiler unchanged whatever its encoding.
"""

import os
import re
from typing import NamedTuple

from ascend_gui.emulator.machine.notes import SourceLine

# What ascend_gui/keywords.h turns `__global__` and the kernel types into.
_GLOBAL = "ASCEND_GUI_GLOBAL"
_TYPE = re.compile(r"ASCEND_GUI_TYPE\(([^()]*)\)")
_LINE_MARKER = re.compile(r'^# (\d+) "((?:[^"\\\n]|\\.)*)"([ \d]*)$', re.MULTILINE)
_LITERAL = r'"(?:[^"\\\n]|\\.)*"' + r"|'(?:[^'\\\n]|\\.)'"
_LAUNCH_OR_LITERAL = re.compile(_LITERAL + r"|(?<!operator)<<<")
_FUNCTION_BODY = re.compile(r"\)\s*(?:#.*\s*)*\{")
_LONGEST_FUNCTION = 10_000  # characters
_TOKEN = re.compile(_LITERAL + r"|[(){}\[\]<>,;]")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_TYPES = {"vector": "AIV_ONLY", "cube": "AIC_ONLY", "0,1": "MIX_AIV_1_0", "1,0": "MIX_AIC_1_0"}
_TYPES |= {"1,1": "MIX_AIC_1_1", "1,2": "MIX_AIC_1_2"}
_CUBE_CALL = re.compile(r"\b(?:Mmad|Fixpipe|LoadData|Matmul|MatmulImpl)\s*[<(]")
_ASKS_ITS_CORE = re.compile(r"\b(?:g_coreType|CrossCore\w+Flag|matmul_for_vectors)\b")


class Declared(NamedTuple):
    """A parameter of a kernel or of its template."""

    type: str
    name: str
    has_default: bool


class Entry(NamedTuple):
    """A `__global__` function."""

    name: str
    parameters: list[Declared]
    template: list[Declared]
    kernel_type: str  # a name of asc.KernelType
    source: SourceLine


def included_files(text: str) -> list[str]:
    """All but the system's headers."""
    markers = (marker for marker in _LINE_MARKER.finditer(text) if "3" not in marker[3])
    return [*dict.fromkeys(name for marker in markers if not (name := _file_name(marker)).startswith("<"))]


def _file_name(marker: re.Match[str]) -> str:
    return os.fsdecode(marker[2].encode("latin-1").decode("unicode_escape").encode("latin-1"))


def find_entries(text: str, own_folders: tuple[str, ...]) -> list[Entry]:
    """The kernels that the text defines. `own_folders` hold our headers."""
    entries = []
    for found in re.finditer(rf"\b{_GLOBAL}\b", text):
        start = max(text.rfind(mark, 0, found.start()) for mark in ";{}") + 1
        body = re.compile("[;{]").search(text, found.end())
        if not body or body[0] == ";":
            continue
        head = re.sub(r"^#.*$", "", text[start : body.start()], flags=re.MULTILINE)
        if not (
            function := re.search(r"\bvoid\s+(?:\w+\s+|ASCEND_GUI_TYPE\([^()]*\)\s*)*(\w+)\s*\(", _TYPE.sub("", head))
        ):
            continue
        parameters = _declared(function.string, function.end() - 1)
        template = _declared(head, opening.end() - 1) if (opening := re.search(r"\btemplate\s*<", head)) else []
        stated = _TYPE.findall(text[start : _closing(text, body.start())])
        kernel_type = _stated_type(stated[-1]) if stated else _likely_type(_users_part(text, own_folders))
        entries.append(Entry(function[1], parameters, template, kernel_type, _line_at(text, found.start())))
    return entries


def _stated_type(words: str) -> str:
    words = re.sub(r"\s|.*KERNEL_TYPE_", "", words)
    return _TYPES.get(words, words)


def _likely_type(text: str) -> str:
    """As the vendor's compiler does, go by what the code uses."""
    if not _CUBE_CALL.search(text):
        return "AIV_ONLY"
    return "MIX_AIC_1_2" if _ASKS_ITS_CORE.search(text) and "matmul_on_cube_only" not in text else "AIC_ONLY"


def _users_part(text: str, own_folders: tuple[str, ...]) -> str:
    markers = list(_LINE_MARKER.finditer(text))
    ends = [*(marker.start() for marker in markers[1:]), len(text)]
    parts = zip(markers, ends, strict=True)
    return "".join(text[marker.end() : end] for marker, end in parts if not _file_name(marker).startswith(own_folders))


def _line_at(text: str, position: int) -> SourceLine:
    *_earlier, marker = _LINE_MARKER.finditer(text, 0, position)
    return SourceLine(_file_name(marker), int(marker[1]) + text.count("\n", marker.end(), position) - 1)


def _closing(text: str, opening: int) -> int:
    """The position of the bracket that closes the one at `opening`."""
    depth, opener = 0, text[opening]
    for token in _TOKEN.finditer(text, opening):
        depth += (token[0] == opener) - (token[0] == _CLOSERS[opener])
        if not depth:
            return token.start()
    return len(text)


def _declared(text: str, opening: int) -> list[Declared]:
    inside, parts, start, depth = text[opening + 1 : _closing(text, opening)] + ",", [], 0, 0
    for token in _TOKEN.finditer(inside):
        depth += (token[0] in _CLOSERS) - (token[0] in _CLOSERS.values())
        if token[0] == "," and not depth:
            declaration, equals, _default = inside[start : token.start()].partition("=")
            if named := re.fullmatch(r"\s*(.*?\S)\s*\b(\w+)\s*(?:\[\w*\])?\s*", declaration, re.DOTALL):
                parts.append(Declared(named[1], named[2], bool(equals)))
            elif declaration.strip() not in ("", "void"):
                parts.append(Declared(declaration.strip(), "", bool(equals)))
            start = token.end()
    return parts


def plain_cpp(text: str) -> str:
    """Turns `k<T><<<n, l, s>>>(x)` into `Launch("k", n, l, s) << [&] { k<T>(x); }`, and keeps every line's number."""
    text, pieces, done = _TYPE.sub(lambda mark: "\n" * mark[0].count("\n"), text).replace(_GLOBAL, ""), list[str](), 0
    for found in _LAUNCH_OR_LITERAL.finditer(text) if "<<<" in text else ():
        call = found[0] == "<<<" and re.compile(r"([^;]*?)>>>\s*(?:#.*\s*)*\(").match(text, found.end())
        if call and (kernel := _kernel_before(text, found.start())):
            (start, name), end = kernel, _closing(text, call.end() - 1) + 1
            launch = f'::ascend_gui::Launch("{name}", {call[1]}) << [&] {{ '
            pieces += text[done:start], launch, text[start : found.start()], text[call.end(1) + 3 : end], "; }"
            done = end
    return "".join([*pieces, text[done:]])


def without_launchers(text: str) -> str:
    """Empties each function that launches a kernel. The vendor's build of an operator skips such host code too."""
    launches = (
        [found.start() for found in _LAUNCH_OR_LITERAL.finditer(text) if found[0] == "<<<"] if "<<<" in text else []
    )
    for launch in reversed(launches):
        bodies = [
            found.end() - 1 for found in _FUNCTION_BODY.finditer(text, max(launch - _LONGEST_FUNCTION, 0), launch)
        ]
        if start := next((body for body in bodies if _closing(text, body) > launch), None):
            end = _closing(text, start)
            blank = re.sub(r"(?m)^(?!#).+", lambda line: " " * len(line[0]), text[start + 1 : end])
            text = text[: start + 1] + blank + text[end:]
    return text


def _kernel_before(text: str, launch: int) -> tuple[int, str] | None:
    """Where the kernel's name starts, and that name without its namespace and template arguments."""
    start = max(text.rfind(";", 0, launch), 0)
    head, depth = text[start:launch].rstrip(), 0
    if head.endswith(">"):
        for token in reversed(list(re.finditer("[<>]", head))):
            depth += 1 if token[0] == ">" else -1
            if not depth:
                head = head[: token.start()]
                break
    name = re.search(r"(?:\w*::)*(\w+)\s*$", head)
    return name and (start + name.start(), name[1])
