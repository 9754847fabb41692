"""The Kernel tab: a lesson's own copy of its kernel, saved as it is typed."""

import keyword
import re
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QSyntaxHighlighter

from ascend_gui.errors import EXPECTED, explain
from ascend_gui.files import replacing
from ascend_gui.i18n import _
from ascend_gui.window.widgets.highlighting import NumberedText, units
from ascend_gui.window.widgets.theme import colours

_INDENT = "    "
# Each group is named after its colour.
_TOKEN = re.compile(
    rf'(?P<muted>#.*)|(?P<good>".*")|(?P<warning>\b[0-9][.\w]*)|(?P<accent>\b(?:{"|".join(keyword.kwlist)})\b)'
)


class _Highlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        for token in _TOKEN.finditer(text):
            colour = QColor(getattr(colours(), str(token.lastgroup)))
            self.setFormat(units(text[: token.start()]), units(token[0]), colour)


class KernelPane(NumberedText):
    edited = Signal()
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.file: Path | None = None
        self._saved = ""
        self.setAccessibleName(_("Kernel"))
        self.setAcceptDrops(False)
        self.highlighter = _Highlighter(self.document())
        self.textChanged.connect(self._save)

    def restyle(self) -> None:
        self.highlighter.rehighlight()

    def load(self, file: Path | None) -> None:
        self.file, self._saved = file, file.read_text("utf-8", "replace") if file else ""
        with QSignalBlocker(self):
            self.setPlainText(self._saved)

    def replace_all(self, text: str) -> None:
        """Replaces the text, as one undo step."""
        self.selectAll()
        self.insertPlainText(text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Tab and not event.modifiers():  # Python refuses a tab among spaces
            self.insertPlainText(_INDENT)
        else:
            super().keyPressEvent(event)

    def _save(self) -> None:
        if self.file and (text := self.toPlainText()) != self._saved:
            try:
                with replacing(self.file, durable=False) as stream:
                    stream.write(text.encode())
            except EXPECTED as error:
                self.failed.emit(explain(error))
            else:
                self._saved = text
                self.edited.emit()
