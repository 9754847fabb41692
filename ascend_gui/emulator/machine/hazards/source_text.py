"""What a kernel's own text tells, in Python or C++: the names of its buffers, and which of its loops poll."""

import linecache
import re
from pathlib import Path

from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.files import CPP_SUFFIXES, HEADER_SUFFIXES

_OWNER = r"(?:self\.|this->)?"
_LOOP = re.compile(r"\s*(?:\}\s*)?(while|do|for)\b(.*)")
_ENDLESS = re.compile(r"\s*\(?\s*(?:True|true|1|;\s*;)\s*\)?\s*(?:[:{]|$)")
_SCALAR_READ = re.compile(r"get_?value", re.IGNORECASE)
_LONGEST_LINE = 500  # the rest of a generated line would only make the patterns slow


def is_python(source: SourceLine) -> bool:
    return Path(source.file).suffix.lower() not in (*CPP_SUFFIXES, *HEADER_SUFFIXES)


def line_text(source: SourceLine) -> str:
    return "".join(_lines(source.file)[source.line - 1 : source.line])


def first_argument(source: SourceLine, function: str) -> str:
    """The variable that a call starts with, such as the dst of an instruction. Empty if the line shows none."""
    name = "_?".join(function.replace("_", ""))  # as Ascend C or as pyasc spells it
    text = " ".join(_lines(source.file)[source.line - 1 : source.line + 1])
    call = re.search(rf"{name}\s*(?:<[^()]*>)?\s*\(\s*(?:\w+\s*=\s*)?{_OWNER}([\w.]+)\s*[,\[]", text, re.IGNORECASE)
    return call[1] if call else ""


def declared_tensor(source: SourceLine) -> str:
    """The name that a line gives to a tensor which it places by hand."""
    named = re.search(r"^\s*(?:self\.)?(\w+) = (?:asc\.)?LocalTensor\(|LocalTensor<.*?>\s*(\w+)", line_text(source))
    return named[1] or named[2] if named else ""


def is_polling(source: SourceLine) -> bool:
    """Whether a read serves a loop that goes on until the value changes.

    The run cannot tell: cores take turns, so the first look often finds the value there already.
    """
    if not (lines := _lines(source.file))[source.line - 1 : source.line]:
        return False
    own = lines[source.line - 1]
    assigned = re.search(r"\b(\w+)\s*[+|&]?=[^=]", own)
    for header in (own, *lines[source.line : source.line + 1], *_enclosing_lines(lines[: source.line])):
        if not (loop := _LOOP.match(header)):
            continue
        keyword, condition = loop.groups()
        tests_value = _SCALAR_READ.search(condition) or (assigned and re.search(rf"\b{assigned[1]}\b", condition))
        if keyword == "do" or _ENDLESS.match(condition) or (keyword == "while" and tests_value):
            return True
    return False


def _enclosing_lines(lines: list[str]) -> list[str]:
    """The headers of the blocks around the last line, by their indentation."""
    headers, depth = [], _indentation(lines[-1])
    for line in reversed(lines):
        if line.strip(" \t\r\n{") and not line.lstrip().startswith(("#", "//")) and _indentation(line) < depth:
            headers.append(line)
            depth = _indentation(line)
    return headers


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _lines(file: str) -> list[str]:
    try:
        return [line[:_LONGEST_LINE] for line in Path(file).read_text("utf-8", "replace").split("\n")]
    except OSError:  # a notebook's cell has no file
        return linecache.getlines(file)
