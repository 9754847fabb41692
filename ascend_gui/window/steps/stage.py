"""An instruction's operands, one above the other, with the cell under the pointer linked to those it came from."""

from functools import partial
from html import escape

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from ascend_gui.presenters.steps.buffers import Buffers
from ascend_gui.presenters.steps.sheets import Picture, Sheet
from ascend_gui.presenters.steps.words import cell_text, heading
from ascend_gui.window.steps.blocks import BlockView
from ascend_gui.window.widgets.drawing import smaller
from ascend_gui.window.widgets.theme import colours

_MOST_OPERANDS = 4
_USUAL_ROWS, _MOST_ROWS = 8, 24  # that an operand asks for
_TALLEST = 1.9  # a row, in lines of text


class Stage(QWidget):
    described = Signal(str)  # the cell in focus; empty for none
    lanes_picked = Signal(object, object, int)  # the Lanes, those that were swept, and the first of them

    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.buffers, self.step, self.repeat = Buffers([]), 0, 0
        self.pinned: int | None = None  # a cell of the destination that stays in focus
        self.views = [BlockView(self) for _index in range(_MOST_OPERANDS)]
        self.headings = [QLabel(self, textFormat=Qt.TextFormat.RichText) for _view in self.views]
        for view in self.views:
            view.hovered.connect(partial(self._focus, view))
            view.swept.connect(partial(self._pick, view))
        self.setMinimumHeight(8 * self.fontMetrics().height())

    def show_picture(self, picture: Picture, buffers: Buffers, step: int, repeat: int, address: int | None) -> None:
        """`address` names the element of the destination to put in focus."""
        is_new, theme = picture is not self.picture, colours()
        self.picture, self.buffers, self.step, self.repeat = picture, buffers, step, repeat
        for index, (view, title) in enumerate(zip(self.views, self.headings, strict=True)):
            for widget in (view, title):
                widget.setVisible(index < len(picture.sheets))
        for view, title, sheet in zip(self.views, self.headings, picture.sheets, strict=False):
            view.show_sheet(sheet, picture.values(sheet, repeat), repeat)
            title.setText(
                f"<b style='color: {theme.good if sheet is picture.target else theme.accent}'>{sheet.operand.role}</b>"
                f"&nbsp; <b>{escape(buffers.view(sheet.region, step))}</b>"
                f"&nbsp; <span style='color: {theme.muted}'>{escape(heading(sheet))}</span>"
            )
        self.pinned = None if address is None or not picture.target else picture.target.cell_at(address)
        if is_new:
            self._arrange()
        self._follow_repeat()
        self._focus(self.views[0], None)

    def set_clickable(self, is_clickable: bool) -> None:
        for view in self.views:
            view.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_clickable else Qt.CursorShape.ArrowCursor)

    def restyle(self) -> None:
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        self._follow_repeat()

    def _shown(self) -> list[tuple[BlockView, Sheet]]:
        return list(zip(self.views, self.picture.sheets, strict=False)) if self.picture else []

    def _arrange(self) -> None:
        """Rows are as tall as lets every operand show a whole repeat, and what room is left shows more of them."""
        sheets, text = [sheet for _view, sheet in self._shown()], self.fontMetrics().height()
        above = text + 5  # an operand, for its heading
        room = self.height() - above * len(sheets)
        rows = [_wanted_rows(sheet) for sheet in sheets]
        lowest = QFontMetrics(smaller(self.font())).ascent() + 2
        height = min(max(room // max(sum(rows), 1), lowest), round(text * _TALLEST))
        while sum(rows) * height > room and max(rows, default=0) > 1:
            rows[rows.index(max(rows))] -= 1
        scrolling = sum(sheet.lines.size > count for sheet, count in zip(sheets, rows, strict=True))
        spare, top = max(room // height - sum(rows), 0) // max(scrolling, 1), 0
        for index, (view, title, sheet) in enumerate(zip(self.views, self.headings, sheets, strict=False)):
            tall = min(rows[index] + spare, max(sheet.lines.size, 1)) * height
            title.setGeometry(0, top + 2, self.width(), above - 3)
            view.setGeometry(0, top + above, self.width(), tall)
            view.set_rows(sheet.lines.size, height)
            top += above + tall

    def _follow_repeat(self) -> None:
        for view, sheet in self._shown():
            view.reveal(sheet.lines_in(self.repeat))
        if self.picture and self.picture.target and self.pinned is not None:
            linked = self._linked(self.picture.target, self.pinned)
            for view, sheet in self._shown():
                if (cells := linked.get(sheet)) and cells[0] < sheet.size:
                    line = sheet.line(cells[0])
                    view.reveal(range(line, line + 1))

    def _linked(self, sheet: Sheet, cell: int) -> dict[Sheet, list[int]]:
        """The cell itself and, for one of the destination, those that it was made from."""
        assert self.picture
        made = self.picture.sources(cell, self.repeat) if sheet is self.picture.target else {}
        return {source: cells.tolist() for source, cells in made.items()} | {sheet: [cell]}

    def _focus(self, view: BlockView, cell: int | None) -> None:
        if not (picture := self.picture):
            return
        sheet, cell = (picture.target, self.pinned) if cell is None else (view.sheet, cell)
        linked, text = {}, ""
        if sheet and cell is not None:
            linked = self._linked(sheet, cell)
            text = cell_text(self.buffers, self.step, picture, self.repeat, sheet, cell)
        for each, shown in self._shown():
            each.mark(set(linked.get(shown, ())))
        self.described.emit(text)

    def _pick(self, view: BlockView, first: int, last: int) -> None:
        sheet = view.sheet
        if sheet and sheet.lanes and (start := sheet.lane(first, self.repeat)) is not None:
            swept = (sheet.lane(cell, self.repeat) for cell in range(min(first, last), max(first, last) + 1))
            self.lanes_picked.emit(sheet.lanes, {lane for lane in swept if lane is not None}, start)


def _wanted_rows(sheet: Sheet) -> int:
    in_repeat = len(sheet.lines_in(0)) if sheet.lanes else 0
    return max(min(max(in_repeat, _USUAL_ROWS), _MOST_ROWS, sheet.lines.size), 1)
