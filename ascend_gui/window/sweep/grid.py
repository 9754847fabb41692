"""The grid of a sweep's cases. It is painted, since it may have thousands of cells."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from ascend_gui.i18n import _
from ascend_gui.window.widgets.basics import tooltip
from ascend_gui.window.widgets.theme import colours
from ascend_gui.workflows.sweep.grid import SYMBOLS, Block, grid_of
from ascend_gui.workflows.sweep.results import Sweep

FAILS = "#ff1f5b"
_MARGIN, _GAP = 8, 2
_STEPS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class _Label(NamedTuple):
    rect: QRect
    text: str
    is_column: bool


def status_colours(status: str) -> tuple[QColor, QColor]:
    """A cell's fill, and its symbol."""
    theme = colours()
    if status in ("mismatch", "hazard"):
        return QColor(FAILS), QColor("white")
    ink = QColor({"pass": theme.good, "fault": theme.warning}.get(status, theme.muted))
    fill = QColor(ink)
    fill.setAlphaF(0.35 if status == "fault" else 0.16)
    return fill, ink


class CaseGrid(QWidget):
    chosen = Signal()  # `current` is new
    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sweep: Sweep | None = None
        self.current: int | None = None
        self.cells: dict[int, QRect] = {}
        self._blocks: list[Block] = []
        self._labels: list[_Label] = []
        self.setAccessibleName(_("Cases"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_sweep(self, sweep: Sweep | None) -> None:
        self.sweep, self.current, self._blocks = sweep, None, grid_of(sweep) if sweep else []
        self.restyle()

    def choose(self, index: int | None) -> None:
        self.current = index
        self.update()
        self.chosen.emit()

    def restyle(self) -> None:
        """Lays the blocks out. Columns that do not fit go on below."""
        metrics, top = self.fontMetrics(), _MARGIN
        self.cells, self._labels = {}, []
        labels = [text for block in self._blocks for text in (block.corner, *block.rows)]
        margin = min(max(map(metrics.horizontalAdvance, labels), default=0), self.width() // 3) + 2 * _MARGIN
        height = metrics.height() + 10
        for block in self._blocks:
            lines: list[dict[str, tuple[int, int]]] = [{}]
            left = margin
            for column in block.columns:
                width = max(metrics.horizontalAdvance(column) * 4 // 5 + 5, height)
                if lines[-1] and left + width > self.width() - _MARGIN:
                    lines.append({})
                    left = margin
                lines[-1][column], left = (left, width), left + width + _GAP
            for line in lines:
                corner = block.corner if line is lines[0] else block.corner.removeprefix(block.title).lstrip(", ")
                self._labels.append(_Label(QRect(_MARGIN, top, margin - 2 * _MARGIN, height), corner, False))
                self._labels += [_Label(QRect(x, top, width, height), text, True) for text, (x, width) in line.items()]
                for text, cells in block.rows.items():
                    if shown := [column for column in line if column in cells]:
                        top += height + _GAP
                        self._labels.append(_Label(QRect(_MARGIN, top, margin - 2 * _MARGIN, height), text, False))
                        self.cells |= {cells[each]: QRect(line[each][0], top, line[each][1], height) for each in shown}
                top += height
            top += 2 * _MARGIN
        self.setMinimumHeight(top)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.restyle()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, small = colours(), self.font()
        small.setPointSizeF(small.pointSizeF() * 0.8)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(event.rect(), QColor(theme.surface))
            painter.setPen(QColor(theme.muted))
            for rect, text, is_column in (each for each in self._labels if each.rect.intersects(event.rect())):
                painter.setFont(small if is_column else self.font())
                across = Qt.AlignmentFlag.AlignHCenter if is_column else Qt.AlignmentFlag.AlignRight
                shown = (
                    text
                    if is_column
                    else self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width() + 1)
                )
                painter.drawText(rect, across | Qt.AlignmentFlag.AlignVCenter, shown)
            painter.setFont(self.font())
            for index, rect in self.cells.items():
                if self.sweep and rect.intersects(event.rect()):
                    outcome = self.sweep.outcomes[index]
                    fill, ink = status_colours(outcome.status) if outcome else (QColor(theme.backdrop),) * 2
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(fill)
                    painter.drawRoundedRect(rect, 3, 3)
                    painter.setPen(ink)
                    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, SYMBOLS[outcome.status] if outcome else "")
            if self.current is not None:
                painter.setPen(QPen(QColor(theme.text), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(self.cells[self.current].adjusted(-1, -1, 1, 1), 4, 4)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.sweep and (index := self._case_at(event.pos())) is not None:
            outcome = self.sweep.outcomes[index]
            text = f"{self.sweep.cases[index].title}\n{outcome.message if outcome else ''}"
            QToolTip.showText(event.globalPos(), tooltip(text.strip()), self, self.cells[index])
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self._case_at(event.position().toPoint())) is not None:
            self.choose(index)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (index := self._case_at(event.position().toPoint())) is not None:
            self.choose(index)
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        elif (step := _STEPS.get(Qt.Key(event.key()))) and self.cells:
            self.choose(min(self.cells) if self.current is None else self._neighbour(self.current, *step))
        else:
            super().keyPressEvent(event)

    def _case_at(self, point: QPoint) -> int | None:
        return next((index for index, rect in self.cells.items() if rect.contains(point)), None)

    def _neighbour(self, index: int, across: int, down: int) -> int:
        moves = {other: rect.topLeft() - self.cells[index].topLeft() for other, rect in self.cells.items()}
        ahead = [
            other
            for other, move in moves.items()
            if (move.y() * down > 0 if down else not move.y() and move.x() * across > 0)
        ]
        return min(ahead, key=lambda other: (abs(moves[other].y()), abs(moves[other].x())), default=index)
