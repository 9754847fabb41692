"""An instruction's operands, one above the other, with the cell under the pointer linked to those it came from."""

from functools import partial
from html import escape

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from ascend_gui.presenters.steps.buffers import Buffers
from ascend_gui.presenters.steps.grids import OperandGrid, StepGrids
from ascend_gui.presenters.steps.words import cell_text, heading
from ascend_gui.window.steps.blocks import BlockView
from ascend_gui.window.widgets.drawing import smaller
from ascend_gui.window.widgets.theme import colours

_MOST_OPERANDS = 4
_USUAL_ROWS, _MOST_ROWS = 8, 24  # for one operand
_TALLEST = 1.9  # a row, in lines of text


class OperandViews(QWidget):
    described = Signal(str)  # the cell in focus; empty for none
    lanes_picked = Signal(object, object, int)  # the Lanes, those that were swept, and the first of them

    def __init__(self) -> None:
        super().__init__()
        self.picture: StepGrids | None = None
        self.buffers, self.step, self.repeat = Buffers([]), 0, 0
        self.pinned: int | None = None  # a cell of the destination that stays in focus
        self.views = [BlockView(self) for _index in range(_MOST_OPERANDS)]
        self.headings = [QLabel(self, textFormat=Qt.TextFormat.RichText) for _view in self.views]
        for view in self.views:
            view.hovered.connect(partial(self._focus, view))
            view.swept.connect(partial(self._pick, view))
        self.setMinimumHeight(5 * self.fontMetrics().height())

    def show_picture(self, picture: StepGrids, buffers: Buffers, step: int, repeat: int, address: int | None) -> None:
        """`address` names the element of the destination to put in focus."""
        is_new, theme = picture is not self.picture, colours()
        self.picture, self.buffers, self.step, self.repeat = picture, buffers, step, repeat
        for index, (view, title) in enumerate(zip(self.views, self.headings, strict=True)):
            for widget in (view, title):
                widget.setVisible(index < len(picture.grids))
        for view, title, grid in zip(self.views, self.headings, picture.grids, strict=False):
            view.show_grid(grid, picture.values(grid, repeat), repeat)
            title.setText(
                f"<b style='color: {theme.good if grid is picture.target else theme.accent}'>{grid.operand.role}</b>"
                f"&nbsp; <b>{escape(buffers.view(grid.region, step))}</b>"
                f"&nbsp; <span style='color: {theme.muted}'>{escape(heading(grid))}</span>"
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

    def _shown(self) -> list[tuple[BlockView, OperandGrid]]:
        return list(zip(self.views, self.picture.grids, strict=False)) if self.picture else []

    def _arrange(self) -> None:
        """Picks a row height at which every operand shows a whole repeat. Spare room shows more rows."""
        grids, text = [grid for _view, grid in self._shown()], self.fontMetrics().height()
        above = max(text, *(title.sizeHint().height() for title in self.headings)) + 5  # a Chinese heading is taller
        room = self.height() - above * len(grids)
        rows = [_wanted_rows(grid) for grid in grids]
        lowest = QFontMetrics(smaller(self.font())).ascent() + 2
        height = min(max(room // max(sum(rows), 1), lowest), round(text * _TALLEST))
        if sum(rows) * height > room:  # they must scroll anyway, so the rows may as well be easy to read
            height = text + 3
        while sum(rows) * height > room and max(rows, default=0) > 1:
            rows[rows.index(max(rows))] -= 1
        scrolling = sum(grid.lines.size > count for grid, count in zip(grids, rows, strict=True))
        spare, top = max(room // height - sum(rows), 0) // max(scrolling, 1), 0
        for index, (view, title, grid) in enumerate(zip(self.views, self.headings, grids, strict=False)):
            tall = min(rows[index] + spare, max(grid.lines.size, 1)) * height
            title.setGeometry(0, top + 2, self.width(), above - 3)
            view.setGeometry(0, top + above, self.width(), tall)
            view.set_rows(grid.lines.size, height)
            top += above + tall

    def _follow_repeat(self) -> None:
        for view, grid in self._shown():
            view.reveal(grid.lines_in(self.repeat))
        if self.picture and self.picture.target and self.pinned is not None:
            linked = self._linked(self.picture.target, self.pinned)
            for view, grid in self._shown():
                if (cells := linked.get(grid)) and cells[0] < grid.size:
                    line = grid.line(cells[0])
                    view.reveal(range(line, line + 1))

    def _linked(self, grid: OperandGrid, cell: int) -> dict[OperandGrid, list[int]]:
        """The cell itself and, if it is in the destination, its source cells."""
        assert self.picture
        made = self.picture.sources(cell, self.repeat) if grid is self.picture.target else {}
        return {source: cells.tolist() for source, cells in made.items()} | {grid: [cell]}

    def _focus(self, view: BlockView, cell: int | None) -> None:
        if not (picture := self.picture):
            return
        grid, cell = (picture.target, self.pinned) if cell is None else (view.grid, cell)
        linked, text = {}, ""
        if grid and cell is not None:
            linked = self._linked(grid, cell)
            text = cell_text(self.buffers, self.step, picture, self.repeat, grid, cell)
        for each, shown in self._shown():
            each.mark(set(linked.get(shown, ())))
        self.described.emit(text)

    def _pick(self, view: BlockView, first: int, last: int) -> None:
        grid = view.grid
        if grid and grid.lanes and (start := grid.lane(first, self.repeat)) is not None:
            swept = (grid.lane(cell, self.repeat) for cell in range(min(first, last), max(first, last) + 1))
            self.lanes_picked.emit(grid.lanes, {lane for lane in swept if lane is not None}, start)


def _wanted_rows(grid: OperandGrid) -> int:
    in_repeat = len(grid.lines_in(0)) if grid.lanes else 0
    return max(min(max(in_repeat, _USUAL_ROWS), _MOST_ROWS, grid.lines.size), 1)
