"""The editor of one source file, with the lines that a run marks."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QTextCursor, QTextFormat
from PySide6.QtWidgets import QTextEdit

from ascend_gui.i18n import _
from ascend_gui.window.state.source_files import SourceFile
from ascend_gui.window.widgets.basics import column
from ascend_gui.window.widgets.drawing import CENTRED, blend
from ascend_gui.window.widgets.highlighting import CPP, PYTHON, Highlighter, NumberedText
from ascend_gui.window.widgets.text_search import TextSearch
from ascend_gui.window.widgets.theme import colours, monospace

_INDENT = "    "


class LineMark(NamedTuple):
    line: int
    tone: str  # a colour of the theme
    tag: str = ""  # stands at the end of the line


class SourceEditor(NumberedText):
    clicked = Signal(int, bool)  # the line, and whether the click was on its number

    def __init__(self, file: SourceFile) -> None:
        super().__init__()
        self.file = file
        self._marks: list[tuple[QTextCursor, LineMark]] = []  # a cursor follows its line through edits
        self._current: list[tuple[QTextCursor, LineMark]] = []
        file.setDefaultFont(monospace())
        self.setDocument(file)
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance(_INDENT))
        self.setAccessibleName(_("Source of {file}").format(file=file.path.name))
        self.setAcceptDrops(False)  # a dropped file is for the window to open
        self.highlighter = Highlighter(self, PYTHON if file.path.suffix.lower() == ".py" else CPP)
        self.highlighter.setDocument(file)
        self.search = TextSearch(self, _("Find in the source"))
        self.page = column(self.search.bar, self)
        self.search.bar.hide()
        self.numbers.installEventFilter(self)
        self.numbers.setCursor(Qt.CursorShape.PointingHandCursor)
        self.numbers.setToolTip(_("Click a line number to go to its instructions."))
        self.place_numbers()

    @property
    def marks(self) -> list[LineMark]:
        return [mark._replace(line=cursor.blockNumber() + 1) for cursor, mark in self._marks + self._current]

    def restyle(self) -> None:
        self.highlighter.rehighlight()
        self.place_numbers()
        self._colour_lines()

    def set_marks(self, marks: list[LineMark]) -> None:
        self._marks = self._anchored(marks)
        self._colour_lines()

    def set_current(self, line: int | None, *, reveals: bool) -> None:
        """Marks the line of the current step. Once the text is edited, the run's line numbers no longer fit it."""
        is_known = line is not None and not self.file.isModified()
        self._current = self._anchored([LineMark(line, "accent")]) if line and is_known else []
        self._colour_lines()
        if line and is_known and reveals:
            self.reveal(line)

    def reveal(self, line: int) -> None:
        """Scrolls a line to the middle if it is out of sight. The text cursor stays where it is."""
        bar, rows = self.verticalScrollBar(), self.viewport().height() // self.fontMetrics().lineSpacing()
        if not bar.value() < line < bar.value() + rows - 1:
            bar.setValue(line - rows // 2)

    def go_to(self, line: int) -> None:
        self.reveal(line)
        for cursor, _mark in self._anchored([LineMark(line, "")]):
            self.setTextCursor(cursor)

    def start_search(self) -> None:
        self.search.bar.show()
        self.search.setFocus()
        self.search.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Tab and not event.modifiers():  # Python refuses a tab among spaces
            self.insertPlainText(_INDENT)
        elif event.key() == Qt.Key.Key_Escape:
            self.search.bar.hide()
        else:
            super().keyPressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            self.clicked.emit(self.textCursor().blockNumber() + 1, False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # The event is tested first, since Qt sends others here while the editor is still being built.
        if isinstance(event, QMouseEvent) and event.type() == event.Type.MouseButtonRelease and watched is self.numbers:
            self.clicked.emit(self.cursorForPosition(event.position().toPoint()).blockNumber() + 1, True)
        return super().eventFilter(watched, event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            for cursor, mark in self._marks:
                end = QTextCursor(cursor)
                end.movePosition(QTextCursor.MoveOperation.EndOfBlock)
                line, width = self.cursorRect(end), painter.fontMetrics().horizontalAdvance(mark.tag) + 10
                box = QRectF(min(line.right() + 4, self.viewport().width() - width), line.top(), width, line.height())
                painter.fillRect(box, self._background(cursor, mark))
                painter.setPen(QColor(getattr(colours(), mark.tone)))
                painter.drawText(box, CENTRED, mark.tag)

    def _anchored(self, marks: list[LineMark]) -> list[tuple[QTextCursor, LineMark]]:
        blocks = ((self.file.findBlockByNumber(mark.line - 1), mark) for mark in marks)
        return [(QTextCursor(block), mark) for block, mark in blocks if block.isValid()]

    def _background(self, cursor: QTextCursor, mark: LineMark) -> QColor:
        is_current = any(each.block() == cursor.block() for each, _mark in self._current)
        return QColor(colours().tint) if is_current else blend(getattr(colours(), mark.tone), 0.14)

    def _colour_lines(self) -> None:
        selections = []
        for cursor, mark in self._marks + self._current:
            selection = QTextEdit.ExtraSelection()
            selection.cursor = cursor
            selection.format.setBackground(self._background(cursor, mark))
            selection.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            selections.append(selection)
        self.setExtraSelections(selections)
        self.numbers.tones = {mark.line: mark.tone for mark in reversed(self.marks)}
        self.numbers.update()
