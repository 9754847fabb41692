"""Finding words in a text editor."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from ascend_gui.i18n import _
from ascend_gui.window.widgets.basics import button, label, row, set_tone


class TextSearch(QLineEdit):
    """Selects a match as the words are typed. Enter goes on, Shift+Enter back, and Esc to the text."""

    def __init__(self, editor: QPlainTextEdit, name: str) -> None:
        super().__init__(placeholderText=_("Find"), clearButtonEnabled=True)
        self.editor = editor
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        self.matches = label()
        back, forward = button("↑", _("Previous match (Shift+Enter)")), button("↓", _("Next match (Enter)"))
        self.bar = row(self, self.matches, back, forward)
        back.clicked.connect(self.find_previous)
        forward.clicked.connect(self.find_next)
        self.textChanged.connect(self._find_here)
        editor.textChanged.connect(self._count)

    def find_next(self) -> None:
        self._find(self.editor.textCursor().selectionEnd())

    def find_previous(self) -> None:
        self._find(self.editor.textCursor().selectionStart(), backward=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.editor.setFocus()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.find_previous()
        else:
            self.find_next()

    def _find_here(self) -> None:
        """A match that still fits the words stays."""
        cursor = self.editor.textCursor()
        cursor.setPosition(cursor.selectionStart())
        self.editor.setTextCursor(cursor)
        self.find_next()
        self._count()

    def _find(self, start: int, *, backward: bool = False) -> None:
        """The search wraps around at the end of the text."""
        document = self.editor.document()
        flags = QTextDocument.FindFlag.FindBackward if backward else QTextDocument.FindFlag(0)
        for position in (start, document.characterCount() - 1 if backward else 0):
            cursor = QTextCursor(document)
            cursor.setPosition(position)
            match = document.find(self.text(), cursor, flags)
            if not match.isNull():
                self.editor.setTextCursor(match)
                return

    def _count(self) -> None:
        words = self.text().lower()
        count = self.editor.toPlainText().lower().count(words) if words else 0
        self.matches.setText(_("{count:,} found").format(count=count) if words else "")
        set_tone(self.matches, "muted" if count else "bad")
