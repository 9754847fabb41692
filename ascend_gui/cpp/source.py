"""Reading and rewriting preprocessed C++: its kernels, its `<<<>>>` launches, and the files that went into it.

The text is bytes read as Latin-1, so that it goes back to the compiler unchanged whatever its encoding.
"""

import os
import re
from bisect import bisect
from functools import cache
from typing import NamedTuple

from ascend_gui.cpp.brackets import CLOSERS, LITERAL, closing
from ascend_gui.emulator.machine.notes import SourceLine

# What ascend_gui/keywords.h turns `__global__` and the kernel types into.
_GLOBAL = "ASCEND_GUI_GLOBAL"
_TYPE = re.compile(r"ASCEND_GUI_TYPE\(([^()]*)\)")
# These two begin with plain text and look behind it, since re finds such a beginning ten times as fast.
_GLOBAL_WORD = re.compile(rf"{_GLOBAL}\b(?<!\w{_GLOBAL})")
_LINE_MARKER = re.compile(r'# (?<![^\n]# )(\d{1,10}) "((?:[^"\\\n]|\\.)*)"([ \d]*)$', re.MULTILINE)
_USING_STATUS = re.compile(r"(using[ \t:]+ge::GraphFailed)\(\)")  # host/types.h makes GRAPH_FAILED a call
_ESCAPE = re.compile(r"\\(?:([0-3][0-7]{2})|(.))")
_LAUNCH_OR_LITERAL = re.compile(LITERAL + r"|(?<!operator)<<<")
_GAP = r"\s*(?:#.*\n\s*)*"  # blanks and line markers
_LAUNCH_END = re.compile(rf"((?:(?!<<<)[^;])*?)>>>{_GAP}\(")
_FUNCTION_BODY = re.compile(rf"\){_GAP}\{{")
_FUNCTION_NAME = re.compile(r"\bvoid\s+(?:\w+\s+){0,20}(\w+)\s*\(")
_END_OF_HEAD = re.compile("[;{]")
_LONGEST_FUNCTION, _LONGEST_NAME = 10_000, 2000  # characters; a name has its template arguments
_TOKEN = re.compile(LITERAL + r"|[(){}\[\]<>,]")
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
    name = _ESCAPE.sub(lambda escape: escape[2] or chr(int(escape[1], 8)), marker[2])
    return os.fsdecode(name.encode("latin-1"))


def find_entries(text: str, own_folders: tuple[str, ...]) -> list[Entry]:
    """The kernels that the text defines. `own_folders` hold our headers."""
    entries, markers, done = [], list(_LINE_MARKER.finditer(text)), 0
    likely_type = cache(lambda: _likely_type(_users_part(text, markers, own_folders)))
    for found in _GLOBAL_WORD.finditer(text):
        if found.start() < done:
            continue
        start = max(done, *(text.rfind(mark, done, found.start()) + 1 for mark in ";{}"))
        done = body.start() if (body := _END_OF_HEAD.search(text, found.end())) else len(text)
        head = re.sub(r"^#.*$", "", text[start:done], flags=re.MULTILINE)
        if not (body and body[0] == "{" and (function := _FUNCTION_NAME.search(_TYPE.sub("", head)))):
            continue
        parameters = _declared(function.string, function.end() - 1)
        template = _declared(head, opening.end() - 1) if (opening := re.search(r"\btemplate\s*<", head)) else []
        stated = _TYPE.findall(text, start, closing(text, done))
        kernel_type = _stated_type(stated[-1]) if stated else likely_type()
        entries.append(Entry(function[1], parameters, template, kernel_type, _line_at(text, markers, found.start())))
    return entries


def _stated_type(words: str) -> str:
    words = "".join(words.split()).rpartition("KERNEL_TYPE_")[2]
    return _TYPES.get(words, words)


def _likely_type(text: str) -> str:
    """As the vendor's compiler does, go by what the code uses."""
    if not _CUBE_CALL.search(text):
        return "AIV_ONLY"
    return "MIX_AIC_1_2" if _ASKS_ITS_CORE.search(text) and "matmul_on_cube_only" not in text else "AIC_ONLY"


def _users_part(text: str, markers: list[re.Match[str]], own_folders: tuple[str, ...]) -> str:
    ends = [*(marker.start() for marker in markers[1:]), len(text)]
    parts = zip(markers, ends, strict=True)
    return "".join(text[marker.end() : end] for marker, end in parts if not _file_name(marker).startswith(own_folders))


def _line_at(text: str, markers: list[re.Match[str]], position: int) -> SourceLine:
    marker = markers[bisect(markers, position, key=lambda each: each.start()) - 1]
    return SourceLine(_file_name(marker), int(marker[1]) + text.count("\n", marker.end(), position) - 1)


def _declared(text: str, opening: int) -> list[Declared]:
    inside, parts, start, depth = text[opening + 1 : closing(text, opening)] + ",", [], 0, 0
    for token in _TOKEN.finditer(inside):
        depth += (token[0] in CLOSERS) - (token[0] in CLOSERS.values())
        if token[0] == "," and not depth:
            declaration, equals, _default = inside[start : token.start()].partition("=")
            if named := re.fullmatch(r"(.*?\S)\s*\b(\w+)\s*(?:\[\w*\])?", declaration.strip(), re.DOTALL):
                parts.append(Declared(named[1], named[2], bool(equals)))
            elif declaration.strip() not in ("", "void"):
                parts.append(Declared(declaration.strip(), "", bool(equals)))
            start = token.end()
    return parts


def plain_cpp(text: str) -> str:
    """Turns `k<T><<<n, l, s>>>(x)` into `Launch("k", n, l, s) << [&] { k<T>(x); }`, and keeps every line's number."""
    text = _USING_STATUS.sub(r"\1", text)
    text, pieces, done = _TYPE.sub(lambda mark: "\n" * mark[0].count("\n"), text).replace(_GLOBAL, ""), list[str](), 0
    for at in _launches(text):
        call = at >= done and _LAUNCH_END.match(text, at + len("<<<"))
        if call and (kernel := _kernel_before(text, at, done)):
            (start, name), end = kernel, closing(text, call.end() - 1) + 1
            launch = f'::ascend_gui::Launch("{name}", {call[1]}) << [&] {{ '
            pieces += text[done:start], launch, text[start:at], text[call.end(1) + len(">>>") : end], "; }"
            done = end
    return "".join([*pieces, text[done:]])


def without_launchers(text: str) -> str:
    """Empties each function that launches a kernel. The vendor's build of an operator skips such host code too."""
    pieces, done, previous = list[str](), 0, 0
    for at in _launches(text):
        before = _FUNCTION_BODY.finditer(text, max(at - _LONGEST_FUNCTION, previous, done), at)
        if start := next((body.end() for body in before if closing(text, body.end() - 1) > at), None):
            end = closing(text, start - 1)
            pieces += text[done:start], re.sub(r"(?m)^(?!#).+", lambda line: " " * len(line[0]), text[start:end])
            done = end
        previous = at
    return "".join([*pieces, text[done:]])


def _launches(text: str) -> list[int]:
    """The position of each `<<<`."""
    return [found.start() for found in _LAUNCH_OR_LITERAL.finditer(text) if found[0] == "<<<"] if "<<<" in text else []


def _kernel_before(text: str, launch: int, earliest: int) -> tuple[int, str] | None:
    """Where the kernel's name starts, and that name without its namespace and template arguments."""
    start = max(earliest, launch - _LONGEST_NAME)
    head, depth = text[start:launch].rstrip(), 0
    if head.endswith(">"):
        for token in reversed(list(re.finditer("[<>]", head))):
            depth += 1 if token[0] == ">" else -1
            if not depth:
                head = head[: token.start()].rstrip()
                break
    backwards = re.match(r"(\w+)(?:::\w*)*", head[::-1])
    return backwards and (start + len(head) - backwards.end(), backwards[1][::-1])
