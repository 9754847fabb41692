"""Colours for JSON, and the line numbers beside it."""

import re

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QSyntaxHighlighter
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from ascend_gui.window.widgets.theme import colours, monospace

_TOKEN = re.compile(
    r"""(?P<muted>//.*|/\*.*?(?:\*/|(?P<open>$)))
      | (?P<good>"(?:[^"\\]|\\.)*"?)(?P<key>\s*:)?
      | (?P<warning>-?\b(?:[0-9][-+.\w]*|true|false|null))""",
    re.VERBOSE,
)
_IN_COMMENT = 1


def units(text: str) -> int:
    """Qt counts text in UTF-16."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


class JsonHighlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        opener = "/*" if self.previousBlockState() == _IN_COMMENT else ""
        line, theme, state = opener + text, colours(), 0
        offset, position = 0, -len(opener)
        for token in _TOKEN.finditer(line):
            kind = next(name for name in ("muted", "good", "warning") if token[name])
            position += units(line[offset : token.start()])
            offset, end = token.start(), position + units(token[kind])
            colour = QColor(theme.accent if token["key"] else getattr(theme, kind))
            self.setFormat(max(position, 0), end - max(position, 0), colour)
            state = _IN_COMMENT if token["open"] is not None else 0
        self.setCurrentBlockState(state)


class LineNumbers(QWidget):
    def __init__(self, editor: QPlainTextEdit) -> None:
        super().__init__(editor)
        self.editor = editor
        self.tones: dict[int, str] = {}  # by line, for those with a problem

    def wanted_width(self) -> int:
        return self.editor.fontMetrics().horizontalAdvance("0" * max(len(str(self.editor.blockCount())), 2)) + 14

    def paintEvent(self, event: QPaintEvent) -> None:
        editor, theme = self.editor, colours()
        with QPainter(self) as painter:
            painter.setFont(editor.font())
            block = editor.cursorForPosition(QPoint(0, 0)).block()
            while block.isValid():
                top = round(editor.blockBoundingGeometry(block).translated(editor.contentOffset()).top())
                if top > self.height():
                    break
                line, height = block.blockNumber() + 1, editor.fontMetrics().height()
                colour = QColor(getattr(theme, self.tones.get(line, "muted")))
                if line in self.tones:
                    painter.fillRect(0, top, 3, height, colour)
                painter.setPen(colour)
                painter.drawText(QRect(0, top, self.width() - 6, height), Qt.AlignmentFlag.AlignRight, str(line))
                block = block.next()


class NumberedText(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.setFont(monospace())
        self.numbers = LineNumbers(self)
        self.blockCountChanged.connect(self.place_numbers)
        self.updateRequest.connect(self._repaint_numbers)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A new line keeps the indent."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            line = self.textCursor().block().text()[: self.textCursor().positionInBlock()]
            self.insertPlainText("\n" + line[: len(line) - len(line.lstrip(" \t"))])
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.place_numbers()

    def place_numbers(self) -> None:
        self.setViewportMargins(self.numbers.wanted_width(), 0, 0, 0)
        self.numbers.setGeometry(0, self.viewport().y(), self.numbers.wanted_width(), self.viewport().height())

    def _repaint_numbers(self) -> None:
        self.numbers.update()
