"""Syntax colours, from Pygments, and a text editor with line numbers."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token, is_token_subtype
from PySide6.QtCore import QObject, QPoint, QRect, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QSyntaxHighlighter
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from ascend_gui.window.widgets.theme import colours, monospace


class Language(NamedTuple):
    lexer: str
    multiline: tuple[tuple[str, str], ...]  # how its comments and strings of several lines open and close


JSON, CPP = Language("json", (("/*", "*/"),)), Language("cpp", (("/*", "*/"),))
PYTHON = Language("python", (('"""', '"""'), ("'''", "'''")))
_TONES = {  # the first that fits a token counts
    Token.Comment.Preproc: "keyword",
    Token.Comment.PreprocFile: "good",
    Token.Comment: "muted",
    Token.String: "good",
    Token.Number: "warning",
    Token.Keyword.Constant: "warning",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Name.Decorator: "keyword",
    Token.Name.Tag: "accent",
}
_CALL = re.compile(r"(<[\w:, ]*>)?\(")
_LONGEST_COLOURED = 2000  # characters of a line; a minified file would stall the lexer


def units(text: str) -> int:
    """Qt counts text in UTF-16."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


class Highlighter(QSyntaxHighlighter):
    """Lexes one line at a time, so that typing costs the same in any file. A line's state is what it leaves open."""

    def __init__(self, parent: QObject, language: Language) -> None:
        super().__init__(parent)
        self.language = language

    def highlightBlock(self, text: str) -> None:
        spans, state = _lex(self.language, self.previousBlockState(), text[:_LONGEST_COLOURED])
        for start, length, tone in spans:
            self.setFormat(start, length, QColor(getattr(colours(), tone)))
        self.setCurrentBlockState(state)


@cache
def _lexer(name: str) -> Lexer:
    return get_lexer_by_name(name)


@lru_cache(maxsize=4096)
def _lex(language: Language, state: int, text: str) -> tuple[list[tuple[int, int, str]], int]:
    """The coloured spans of a line, and its state: an index into `multiline`, or -1."""
    opener = language.multiline[state][0] if state >= 0 else ""
    line, lex = f"{opener}{text}\n", _lexer(language.lexer).get_tokens_unprocessed
    state, closed = -1, line
    for index, (opening, closing) in enumerate(language.multiline):
        probe = f"{line}x{closing} y"
        if opening in line and _is_text(lex(probe), len(line)) and not _is_text(lex(probe), len(probe) - 1):
            state, closed = index, probe
    spans = []
    for start, kind, word in lex(closed):
        is_call = is_token_subtype(kind, Token.Name) and _CALL.match(closed, start + len(word))
        tones = (tone for each, tone in _TONES.items() if is_token_subtype(kind, each))
        if tone := next(tones, "accent" if is_call else ""):
            first, last = (units(text[: max(at - len(opener), 0)]) for at in (start, start + len(word)))
            spans.append((first, last - first, tone))
    return spans, state


def _is_text(tokens: Iterable[tuple[int, Any, str]], position: int) -> bool:
    """Whether a position lies in a comment or a string."""
    kinds = [kind for start, kind, _word in tokens if start <= position]
    return is_token_subtype(kinds[-1], Token.Comment) or is_token_subtype(kinds[-1], Token.String)


class LineNumbers(QWidget):
    def __init__(self, editor: QPlainTextEdit) -> None:
        super().__init__(editor)
        self.editor = editor
        self.tones: dict[int, str] = {}  # by line, for the marked lines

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
