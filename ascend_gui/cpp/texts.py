"""The files of a user's folder, and their text."""

import ast
import os
import re
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ascend_gui.cpp.brackets import LITERAL
from ascend_gui.errors import UserError
from ascend_gui.files import real, stamp_if_any
from ascend_gui.i18n import _

MAX_FILES = 20_000
SOURCE_SUFFIXES = (".asc", ".cpp", ".cc", ".cxx")
_MAX_TEXT_BYTES = 16 << 20
_MADE_BY_TOOLS = re.compile(r"\..*|build(_\w+)?|CMakeFiles|__pycache__|debug_workspace|(OP)?PROF_.*|cceprint|npuchk")
_COMMENT_OR_STRING = re.compile(rf"//[^\n]*|/\*.*?(?:\*/|\Z)|{LITERAL}", re.DOTALL)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.MULTILINE)


def text_of(file: Path) -> str:
    """Empty for what is no plain file. Comments in GBK do no harm, since only the code around them is read."""
    if not (found := stamp_if_any(file)) or found.size > _MAX_TEXT_BYTES:
        return ""
    return file.read_text(encoding="utf-8-sig", errors="surrogateescape")


def code_of(file: Path) -> str:
    """C++ without its comments, on the same lines."""
    return _COMMENT_OR_STRING.sub(
        lambda found: "\n" * found[0].count("\n") or " " if found[0][0] == "/" else found[0], text_of(file)
    )


def syntax_tree(script: Path) -> ast.Module:
    """Of a Python script. It is empty if the script cannot be parsed."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the user's escapes
        return ast.parse(text_of(script).encode(errors="replace").decode())
    return ast.Module([], [])


def includes_in(code: str) -> list[str]:
    return _INCLUDE.findall(code)


def with_headers(sources: Iterable[Path], include_dirs: Iterable[Path]) -> dict[Path, str]:
    """The code of these files, and of the user's headers that they include."""
    code: dict[Path, str] = {}
    folders, waiting = list(include_dirs), deque(sources)
    while waiting and len(code) < MAX_FILES:
        if (file := waiting.popleft()) in code:
            continue
        code[file] = code_of(file)
        for name in dict.fromkeys(includes_in(code[file])):
            if header := next(filter(stamp_if_any, (folder / name for folder in (file.parent, *folders))), None):
                waiting.append(real(header))
    return code


def walk(folder: Path) -> Iterator[Path]:
    """Its files and folders, the nearest first, without what builds and profilers left. Links are followed."""
    waiting, count = deque([(folder, frozenset({real(folder)}))]), 0
    while waiting:
        parent, above = waiting.popleft()
        with suppress(PermissionError), os.scandir(parent) as listing:
            for entry in sorted(islice(listing, MAX_FILES + 1), key=lambda entry: entry.name):
                if (count := count + 1) > MAX_FILES:
                    message = _("{folder} holds more than {most:,} files. Give the folder of one program.")
                    raise UserError(message.format(folder=folder, most=MAX_FILES))
                path = Path(entry.path)
                if stamp_if_any(path):
                    yield path
                elif _is_worth_entering(path, above):
                    waiting.append((path, above | {real(path)}))
                    yield path


def _is_worth_entering(path: Path, above: Iterable[Path]) -> bool:
    if not os.path.isdir(path) or _MADE_BY_TOOLS.fullmatch(path.name):  # noqa: PTH112
        return False
    target = real(path)
    return not any(each.is_relative_to(target) for each in above)  # which leads back


def normalised_path(folder: Path, name: str) -> Path:
    """Without `..`, also where the folder does not exist yet."""
    return Path(os.path.normpath(folder / name))
