"""The text is the document: an edit replaces one span of it, so all other bytes survive a save."""

import bisect
import codecs
import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ascend_gui.config.syntax import JsonFault, JsonPath, Node, Parsed, parse
from ascend_gui.errors import UserError
from ascend_gui.files import replacing, stamp
from ascend_gui.i18n import _

MAX_BYTES = 16_000_000
BOM = "\ufeff"
_NEWLINE = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Document:
    text: str
    path: Path
    encoding: str = "utf-8"
    bom: str = ""

    @classmethod
    def load(cls, path: Path) -> "Document":
        if stamp(path).size > MAX_BYTES:
            raise UserError(_("{file} is larger than 16 MB, the limit for a config.").format(file=path))
        data = path.read_bytes()
        encoding = json.detect_encoding(data).removesuffix("-sig")
        if encoding in ("utf-16", "utf-32"):  # name the byte order, so that a save keeps it
            encoding += "-le" if data.startswith(codecs.BOM_LE) else "-be"
        try:
            text = data.decode(encoding, "surrogateescape")  # a comment in GBK is kept as its bytes
        except UnicodeDecodeError as error:
            raise UserError(
                _("{file} is not Unicode text (see byte {offset}). Save it as UTF-8.").format(
                    file=path, offset=error.start
                )
            ) from error
        if "\0" in text:
            raise UserError(_("{file} is binary data, not Unicode text. Give a JSON config.").format(file=path))
        return cls(text.removeprefix(BOM), path.absolute(), encoding, BOM if text.startswith(BOM) else "")

    def save(self) -> None:
        with replacing(self.path) as stream:
            stream.write((self.bom + self.text).encode(self.encoding, "surrogateescape"))

    def apply(self, edit: Edit) -> "Document":
        return replace(self, text=self.text[: edit.start] + edit.text + self.text[edit.end :])

    def inverse(self, edit: Edit) -> Edit:
        """The edit that takes `self.apply(edit)` back to this document."""
        return Edit(edit.start, edit.start + len(edit.text), self.text[edit.start : edit.end])

    @cached_property
    def parsed(self) -> Parsed | JsonFault:
        try:
            return parse(self.text)
        except JsonFault as fault:
            return fault.with_traceback(None)

    @cached_property
    def root(self) -> Node:
        """The root node. It is empty if the text cannot be parsed."""
        return self.parsed.root if isinstance(self.parsed, Parsed) else Node(None, 0, 0)

    def value_at(self, path: JsonPath) -> Any:
        """The value at a path, or None if there is none."""
        value = self.root.value
        for step in path:
            if isinstance(value, dict):
                value = value.get(step)
            elif isinstance(value, list) and isinstance(step, int) and step < len(value):
                value = value[step]
            else:
                return None
        return value

    def start_of(self, path: JsonPath) -> int:
        """The offset of the member at a path, or else of its deepest parent that exists."""
        *_above, node = self.root.along(path)
        return node.key_start

    @cached_property
    def newline(self) -> str:
        first = _NEWLINE.search(self.text)
        return first[0] if first else "\n"

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in _NEWLINE.finditer(self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 1."""
        line = bisect.bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def offset(self, line: int, column: int) -> int:
        """The inverse of `position`."""
        return self._line_starts[min(line, len(self._line_starts)) - 1] + column - 1
