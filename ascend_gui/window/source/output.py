"""The Output tab: what a kernel prints, and why a run failed. Each `file:line` in it is a link."""

import os
import re

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QSyntaxHighlighter, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from ascend_gui.bundled import resource
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.i18n import _
from ascend_gui.presenters.source_lines import faulty_line, first_error, named_lines
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.highlighting import units
from ascend_gui.window.widgets.theme import colours, monospace

_MOST_LINES, _LONGEST_SEARCHED = 10_000, 1000  # the second counts the characters of a line
_INCLUDED_FROM_OURS = re.compile(r"^(?:In file included| +) from .*\bgenerated\.cpp:\d+[:,]\n", re.MULTILINE)


class OutputPane(QPlainTextEdit):
    wanted = Signal()  # its tab should come to the front

    def __init__(self, session: Session) -> None:
        super().__init__(readOnly=True, maximumBlockCount=_MOST_LINES)
        self.session = session
        self.error = ""  # the line that sums up a failure
        self.links = _Links(self)
        self.setFont(monospace())
        self.setAccessibleName(_("Output"))
        self.setPlaceholderText(_("What your kernel prints appears here, and so do the compiler's messages."))
        self.viewport().setMouseTracking(True)
        session.printed.connect(self._append, Qt.ConnectionType.QueuedConnection)
        session.commanded.connect(self._start)
        session.opened.connect(self._start)
        session.ran.connect(self._show_failure)

    def restyle(self) -> None:
        self.links.rehighlight()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        is_link = self._line_at(event.position().toPoint()) is not None
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_link else Qt.CursorShape.IBeamCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if not self.textCursor().hasSelection() and (line := self._line_at(event.position().toPoint())):
            self.session.line_wanted.emit(line)

    def links_in(self, text: str) -> list[tuple[range, SourceLine]]:
        """The spans count in Qt's units."""
        found = named_lines(text[:_LONGEST_SEARCHED], self.session.sources.paths)
        return [(range(units(text[: span.start]), units(text[: span.stop])), line) for span, line in found]

    def _line_at(self, point: QPoint) -> SourceLine | None:
        cursor = self.cursorForPosition(point)
        return next(
            (line for span, line in self.links_in(cursor.block().text()) if cursor.positionInBlock() in span), None
        )

    def _start(self) -> None:
        self.error = ""
        self.clear()

    def _append(self, text: str) -> None:
        if text and self.document().isEmpty():
            self.wanted.emit()
        self.moveCursor(QTextCursor.MoveOperation.End)
        self.insertPlainText(self._shortened(text))

    def _shortened(self, text: str) -> str:
        text = _INCLUDED_FROM_OURS.sub("", text).replace(f"{resource('cpp')}{os.sep}", "")
        return self.session.shortened(text)

    def _show_failure(self) -> None:
        """The verdict's card says why a run failed. Here are the details: the compiler's words, or the calls."""
        stop, checked, paths = self.session.stop, self.session.checked, self.session.sources.paths
        if not stop or (checked and checked.operator):
            return
        place, lines = faulty_line(stop.message, paths), self.toPlainText().splitlines()
        said = (line for line in lines if "error" in line and faulty_line(line[:_LONGEST_SEARCHED], paths) == place)
        self.error = next(said, "") if place else ""
        if not self.error and "\n" in stop.message:
            self.error = first_error(self._shortened(stop.message))
            self._append("\n" * bool(self.document().lastBlock().text()) + stop.message)
        if self.error:
            self.links.rehighlight()
            self.wanted.emit()
            self.verticalScrollBar().setValue(self.document().find(self.error).block().firstLineNumber())


class _Links(QSyntaxHighlighter):
    def __init__(self, pane: OutputPane) -> None:
        super().__init__(pane.document())
        self.pane = pane

    def highlightBlock(self, text: str) -> None:
        if text == self.pane.error:
            self.setFormat(0, units(text), QColor(colours().bad))
        link = QTextCharFormat()
        link.setForeground(QColor(colours().accent))
        link.setFontUnderline(True)
        for span, _line in self.pane.links_in(text):
            self.setFormat(span.start, len(span), link)
