"""What a program says about its own result."""

import io
import re
from typing import TextIO

_FAILURE = re.compile(
    r"(?<![a-z])(fail(ed|s|ure)?|mismatch(ed|es)?|incorrect|wrong|(not|n't) (pass|match|equal|correct)\w*)(?![a-z])"
    r"|\[error\]|^\s*error\s*[:!]|result error|失败|不通过|未通过|不一致|不正确|结果错误",
    re.IGNORECASE,
)
_NONE_OF_THEM = re.compile(
    r"\b(0|no|zero)\s+(\w+\s+)?(fail|mismatch|wrong|incorrect)\w*"
    r"|(fail|mismatch|wrong|incorrect|error|失败|不一致)[\w ]{0,12}?\s*[:=：]\s*0(\.0*)?(?![\d.a-z])",
    re.IGNORECASE,
)
_SUCCESS = re.compile(
    r"(?<![a-z])pass(ed)?(?![a-z])|\[success\]|^\W*success\W*$|通过|正确"
    r"|(result|compar|verif|check|accuracy|precision|test|case).*\b(success\w*|correct|ok|match\w*)",
    re.IGNORECASE,
)
_MAX_LINE = 500
_MAX_KEPT = 1000


class Printed(io.TextIOBase):
    """Stands in for standard output, and keeps the lines that give a verdict."""

    def __init__(self, shown: TextIO | None) -> None:
        self.failure = ""  # the first
        self.successes: list[str] = []
        self._shown, self._line = shown, ""

    def write(self, text: str) -> int:
        if self._shown:
            self._shown.write(text)
        *lines, rest = (self._line + text).split("\n")
        self._line = rest[:_MAX_LINE]
        for line in lines:
            self._read(line[:_MAX_LINE].strip())
        return len(text)

    def flush(self) -> None:
        if self._shown and not self._shown.closed:
            self._shown.flush()

    def finish(self) -> None:
        if self._line:
            self.write("\n")
        self._shown = None

    def _read(self, line: str) -> None:
        if _FAILURE.search(_NONE_OF_THEM.sub("", line)):
            self.failure = self.failure or line
        elif _SUCCESS.search(line) and len(self.successes) < _MAX_KEPT:
            self.successes.append(line)
