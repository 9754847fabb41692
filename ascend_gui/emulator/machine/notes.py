"""What a run tells the user besides its result."""

from enum import Enum
from pathlib import Path
from typing import NamedTuple


class SourceLine(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{Path(self.file).name}:{self.line}"


class NoteKind(Enum):
    INFO = "info"  # about the run itself
    APPROXIMATE = "approximate"  # a chip may differ in the last bits
    ASSUMED = "assumed"  # the vendor does not say what a chip does
    PITFALL = "pitfall"  # the chip does this too, but the kernel's author may not expect it
    UNWRITTEN = "unwritten"


class Note(str):
    """A note is its own text, and also has a kind and the kernel's line that caused it."""

    kind: NoteKind
    source: SourceLine | None

    @classmethod
    def of(cls, kind: NoteKind, text: str, source: SourceLine | None = None) -> "Note":
        note = cls(text)
        note.kind, note.source = kind, source
        return note

    @property
    def severity(self) -> str:
        return "warning" if self.kind in (NoteKind.PITFALL, NoteKind.UNWRITTEN) else "info"
