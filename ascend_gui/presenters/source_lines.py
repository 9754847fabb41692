"""The user's source files, and the lines of them that a message names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.errors import EXPECTED
from ascend_gui.files import CODE_SUFFIXES

_MOST_FILES, _LONGEST_PATH = 200, 4096
_LINE_NUMBER = re.compile(r"\.\w+:(\d{1,10})")


def source_files(files: Iterable[Path]) -> list[Path]:
    return [file for file in dict.fromkeys(files) if file.suffix.lower() in CODE_SUFFIXES]


def sources_below(folder: Path) -> list[Path]:
    """The C++ files of a project or program, kernels first. Empty if the folder is too large to list."""
    from ascend_gui.cpp.texts import walk

    with suppress(*EXPECTED):
        files = (file for file in source_files(walk(folder)) if file.suffix != ".py")
        in_order = sorted(files, key=lambda file: ("op_kernel" not in file.parts, "op_host" not in file.parts))
        return in_order[:_MOST_FILES]
    return []


def named_lines(text: str, files: Sequence[Path]) -> Iterator[tuple[range, SourceLine]]:
    """Each `file:line` in the text that names one of these files, with its place in the text.

    A project often has two files of one name. The longest matching path wins, and then the earlier file.
    """
    for match in _LINE_NUMBER.finditer(text):
        end = match.start(1) - 1
        before = text[max(end - _LONGEST_PATH, 0) : end].replace("\\", "/")
        lengths = [_matching_length(before, file) for file in files]
        if longest := max(lengths, default=0):
            yield range(end - longest, match.end()), SourceLine(str(files[lengths.index(longest)]), int(match[1]))


def _matching_length(text: str, file: Path) -> int:
    """The length of the longest tail of the path with which the text ends, or 0."""
    tails = (Path(*file.parts[start:]).as_posix() for start in range(len(file.parts)))
    whole_words = (tail for tail in tails if text.endswith(tail) and not re.match(r"[\w/]", text[: -len(tail)][-1:]))
    return len(next(whole_words, ""))


def first_error(message: str) -> str:
    """The line that sums up a failure. The others quote the source."""
    return message.partition("\n")[0]


def faulty_line(message: str, files: Sequence[Path]) -> SourceLine | None:
    return next((line for _span, line in named_lines(message, files)), None)
