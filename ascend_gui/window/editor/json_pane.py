"""The config's text. Qt's copy of it has lost its CRs, so only the span that was typed goes to the document."""

import re

from PySide6.QtCore import QEvent
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QShowEvent,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QTextEdit, QToolTip

from ascend_gui.config.document import Edit
from ascend_gui.config.edits import difference
from ascend_gui.i18n import _
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import tooltip
from ascend_gui.window.widgets.fields import leave_undo_to_the_config
from ascend_gui.window.widgets.highlighting import JSON, Highlighter, NumberedText, units
from ascend_gui.window.widgets.theme import colours

_MAX_MARKS = 200
# Stronger than the theme's, so that a match is seen at once.
_SELECTION_STYLE = "QPlainTextEdit { selection-background-color: palette(link); selection-color: palette(base); }"


def _as_shown(text: str) -> str:
    """Qt would begin a new line at the first three characters too, and drop the bytes that are not UTF-8."""
    return re.sub("[\u2029\ufdd0\ufdd1\udc80-\udcff]", "\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))


class JsonPane(NumberedText):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setUndoRedoEnabled(False)
        self.session = session
        self.shown = ""
        self._is_following = False  # the text or the cursor moves, but the user did not move it
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance(" "))
        self.setAccessibleName("JSON")
        self.setStyleSheet(_SELECTION_STYLE)
        leave_undo_to_the_config(self)
        self.setAcceptDrops(False)  # a dropped file is for the window to open
        self.highlighter = Highlighter(self, JSON)
        self.textChanged.connect(self._send)
        self.cursorPositionChanged.connect(self._announce)
        session.changed.connect(self._refresh)
        session.selected.connect(self._follow)

    def restyle(self) -> None:
        self.highlighter.rehighlight()
        self.place_numbers()
        self._mark_problems()

    def go_to(self, offset: int) -> None:
        """Moves the cursor to a place in the document's text."""
        self._is_following = True
        self.setTextCursor(self._cursor_at(offset))
        self.ensureCursorVisible()
        self._is_following = False

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (checked := self.session.checked):
            line = self.cursorForPosition(event.pos()).blockNumber() + 1
            messages = (each.message for each in checked.problems if each.position(checked.document)[0] == line)
            QToolTip.showText(event.globalPos(), tooltip("\n".join(messages)), self)
            return True
        return super().viewportEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        if self.highlighter.document() is None:  # colouring a long text takes a while, and many never look
            self.highlighter.setDocument(self.document())
        super().showEvent(event)

    def _cursor_at(self, offset: int) -> QTextCursor:
        document = self.session.document
        line, column = document.position(offset)
        cursor = QTextCursor(self.document().findBlockByNumber(line - 1))
        cursor.setPosition(cursor.position() + units(document.text[offset - column + 1 : offset]))
        return cursor

    def _offset(self, shown_offset: int) -> int:
        """Converts a position in the shown text to one in the document."""
        before = self.shown[:shown_offset]
        return self.session.document.offset(before.count("\n") + 1, shown_offset - before.rfind("\n"))

    def _send(self) -> None:
        if self._is_following or not self.session.checked:
            return
        text = self.document().toRawText().replace("\u2029", "\n")  # toPlainText would replace no-break spaces
        if text != self.shown:
            typed = difference(self.shown, text)
            added = typed.text.replace("\n", self.session.document.newline)
            edit = Edit(self._offset(typed.start), self._offset(typed.end), added)
            self.shown = text
            self.session.edit(edit, _("Typing"), typed=True)

    def _refresh(self) -> None:
        text = _as_shown(self.session.document.text) if self.session.checked else ""
        if text != self.shown:
            edit, cursor = difference(self.shown, text), QTextCursor(self.document())
            cursor.setPosition(units(self.shown[: edit.start]))
            cursor.setPosition(units(self.shown[: edit.end]), QTextCursor.MoveMode.KeepAnchor)
            self.shown, self._is_following = text, True
            cursor.insertText(edit.text)
            if self.hasFocus():  # such as after an undo
                self.setTextCursor(cursor)
            self._is_following = False
        self._mark_problems()

    def _mark_problems(self) -> None:
        checked, marks = self.session.checked, []
        self.numbers.tones = {}
        problems = checked.problems[:_MAX_MARKS] if checked else []
        for problem in sorted(problems, key=lambda each: each.severity == "error"):  # errors are drawn over warnings
            tone = "bad" if problem.severity == "error" else "warning"
            cursor = self._cursor_at(problem.start(self.session.document))
            self.numbers.tones[cursor.blockNumber() + 1] = tone
            cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
            style = QTextCharFormat()
            style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            style.setUnderlineColor(QColor(getattr(colours(), tone)))
            mark = QTextEdit.ExtraSelection()
            mark.cursor, mark.format = cursor, style
            marks.append(mark)
        self.setExtraSelections(marks)
        self.numbers.update()

    def _announce(self) -> None:
        if self._is_following or not self.session.checked or not self.hasFocus():
            return
        document, cursor = self.session.document, self.textCursor()
        if self.document().characterCount() - 1 != units(self.shown):
            return  # the typing that moved the cursor has not reached the document yet
        if path := document.root.path_at(document.offset(cursor.blockNumber() + 1, cursor.positionInBlock() + 1)):
            self._is_following = True
            self.session.select(path)
            self._is_following = False

    def _follow(self) -> None:
        if not self._is_following and self.session.checked:
            self.go_to(self.session.document.start_of(self.session.selection))
