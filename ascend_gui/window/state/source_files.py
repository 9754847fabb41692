"""The source files of the user's kernel, with the edits that have not been saved."""

import re
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QTextCursor, QTextDocument
from PySide6.QtWidgets import QPlainTextDocumentLayout

from ascend_gui.config.document import Document
from ascend_gui.config.edits import difference
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.files import Stamp, stamp_if_any
from ascend_gui.window.widgets.highlighting import units

# Qt drops bytes that are not UTF-8, such as a GBK comment's, and starts a new line at the other characters.
# Private-use characters stand in for them, so that a save writes them back.
_UNSAFE = *range(0xDC80, 0xDD00), 0x2029, 0xFDD0, 0xFDD1
_TO_SHOWN = {code: 0x10FE00 + index for index, code in enumerate(_UNSAFE)}
_FROM_SHOWN = {shown: code for code, shown in _TO_SHOWN.items()}


class SourceFile(QTextDocument):
    def __init__(self, parent: QObject, path: Path) -> None:
        super().__init__(parent)
        self.setDocumentLayout(QPlainTextDocumentLayout(self))
        self.path = path
        self.failure = ""  # why the file could not be read
        self.has_foreign_bytes = False
        self._disk = Document("", path)
        self._encoding = ""  # as the user named it
        self._stamp: Stamp | None = None
        self.setUndoRedoEnabled(False)
        self.reload()
        self.setUndoRedoEnabled(True)

    @property
    def is_outdated(self) -> bool:
        """Whether another program has changed the file since it was read or saved."""
        return stamp_if_any(self.path) != self._stamp

    @property
    def text(self) -> str:
        return self.toRawText().replace("\u2029", "\n")  # toPlainText would replace no-break spaces

    def replace_text(self, text: str) -> None:
        """One undo step. It replaces only what differs, so that the cursor and the scroll position stay."""
        old, cursor = self.text, QTextCursor(self)
        edit = difference(old, text)
        cursor.setPosition(units(old[: edit.start]))
        cursor.setPosition(units(old[: edit.end]), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(edit.text)

    @property
    def draft(self) -> dict[str, str]:
        """The unsaved text, and the text on disk that it was made from."""
        return {"text": self.text, "base": self._disk.text.translate(_TO_SHOWN)}

    def restore(self, draft: dict[str, str]) -> None:
        """If the file has changed since the draft was made, a save asks before it replaces that."""
        self.replace_text(str(draft.get("text", self.text)))
        if draft.get("base") != self.draft["base"]:
            self._stamp = None

    def read_as(self, encoding: str) -> None:
        self._encoding = encoding
        self.reload()
        self.clearUndoRedoStacks()  # the older texts stand for other bytes

    def reload(self) -> None:
        self._stamp, self.failure = stamp_if_any(self.path), ""
        try:
            self._disk = Document.load(self.path)
            if self._encoding:
                text = self.path.read_bytes().decode(self._encoding, "surrogateescape")
                self._disk = Document(text, self.path, self._encoding)
        except EXPECTED as error:
            self.failure = explain(error)
        else:
            self.has_foreign_bytes = bool(re.search("[\udc80-\udcff]", self._disk.text))
            self.replace_text(self._disk.text.replace("\r\n", "\n").replace("\r", "\n").translate(_TO_SHOWN))
            self.setModified(False)

    def save(self) -> None:
        """Keeps the file's encoding, BOM and kind of line ending."""
        replace(self._disk, text=self.text.translate(_FROM_SHOWN).replace("\n", self._disk.newline)).save()
        self._stamp, self.failure = stamp_if_any(self.path), ""
        self.setModified(False)


class SourceFiles(QObject):
    """A file is read when it is first shown."""

    listed = Signal()  # `paths` is new
    modified_changed = Signal()
    edited = Signal()
    saved = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.paths: list[Path] = []  # the kernel's own file comes first
        self._open: dict[Path, SourceFile] = {}

    @property
    def modified(self) -> list[SourceFile]:
        return [file for file in self._open.values() if file.isModified()]

    def get(self, path: Path) -> SourceFile:
        if path not in self._open:
            self._open[path] = SourceFile(self, path)
            self._open[path].modificationChanged.connect(self.modified_changed)
            self._open[path].contentsChanged.connect(self.edited)
        return self._open[path]

    def offer(self, paths: list[Path]) -> None:
        """Lists these files, and those with unsaved edits."""
        paths = list(dict.fromkeys([*paths, *(file.path for file in self.modified)]))
        if paths != self.paths:
            self.paths = paths
            self.listed.emit()
            for path in self._open.keys() - paths:
                self._open.pop(path).deleteLater()

    def discard_edits(self) -> None:
        for file in self.modified:
            file.reload()
            file.setModified(False)  # also if the file is gone

    def reload_outdated(self) -> None:
        for file in self._open.values():
            if file.is_outdated and not file.isModified():
                file.reload()

    def save(self) -> None:
        for file in self.modified:
            file.save()
            self.saved.emit()
