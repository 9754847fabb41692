"""Fill's picture: the output in the colours of the cores that fill it."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ascend_gui.i18n import _
from ascend_gui.tensors.shapes import power_of_two
from ascend_gui.tensors.text import TOO_LONG, number_in_width
from ascend_gui.window.steps.cell_styles import core_colour
from ascend_gui.window.widgets.drawing import CENTRED, LEFT, RIGHT, digits_in, smaller
from ascend_gui.window.widgets.theme import colours
from ascend_gui.workflows.run.results import Result

_MOST_CELLS = 2048
_ROW_HEIGHTS = {8: 1.4, 16: 0.9, 32: 0.9, 64: 0}  # the least, in lines of text, by the number of columns


class FillPicture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shares: list[tuple[int, range]] = []  # by step: the core, and its elements
        self.elements, self.step, self.value = 0, 0, 0
        self.setAccessibleName(_("The output, by the core that fills it"))

    def load(self, result: Result) -> None:
        tensor, self.shares = result.outputs[0].tensor, []
        for record in result.trace or ():
            region, pattern = record.writes[0]
            start = region.address // tensor.dtype.sizeof()
            self.shares.append((record.core, range(start, start + pattern.extent())))
        self.elements, self.value = tensor.size, tensor.values(0, 1)[0].item()

    def show_step(self, step: int) -> None:
        self.step = step
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.elements:
            with QPainter(self) as painter:
                painter.setFont(smaller(self.font()))
                self._paint_cells(painter, self._paint_shares(painter))

    def _paint_shares(self, painter: QPainter) -> int:
        """Returns the height used."""
        metrics, left, top = QFontMetrics(painter.font()), 0, 0
        line = metrics.height() + 8
        for step, (core, share) in enumerate(self.shares):
            text = _("core {core}: {first:,} to {last:,}") if share else _("core {core}: nothing")
            text = text.format(core=core, first=share.start, last=share.stop - 1)
            width = metrics.horizontalAdvance(text) + 16
            if left and left + width > self.width():
                left, top = 0, top + line
            box = QRectF(left, top, width, line - 3)
            painter.fillRect(box, self._colour(step))
            painter.setPen(QColor(colours().text))
            painter.drawText(box, CENTRED, text)
            left += width + 4
        return top + line + 4

    def _paint_cells(self, painter: QPainter, top: int) -> None:
        metrics = painter.fontMetrics()
        each = power_of_two(self.elements / _MOST_CELLS)  # elements in a cell
        gutter = metrics.horizontalAdvance(f"{self.elements:,}") + 10
        room = self.height() - top - (metrics.height() if each > 1 else 0)
        rows, columns = _grid(-(-self.elements // each), max(room, 0) / metrics.height())
        width, height = (self.width() - gutter) / columns, max(min(room // rows, 3 * metrics.height()), 2)
        edges = [gutter + round(column * width) for column in range(columns + 1)]
        text = number_in_width(self.value, digits_in(width, metrics)) if height >= metrics.ascent() else TOO_LONG
        painter.setPen(QColor(colours().text))
        for step, (_core, share) in enumerate(self.shares):
            colour = self._colour(step)
            for cell in range(-(-share.start // each), -(-share.stop // each)):  # cells that start in this share
                row, column = divmod(cell, columns)
                box = QRectF(edges[column], top + row * height, edges[column + 1] - edges[column] - 1, height - 1)
                painter.fillRect(box, colour)
                if text != TOO_LONG:
                    painter.drawText(box, CENTRED, text)
        painter.setPen(QColor(colours().muted))
        for row in range(0, rows, -(-metrics.ascent() // height)):
            box = QRectF(0, top + row * height - 8, gutter - 6, height + 15)
            painter.drawText(box, RIGHT, f"{row * columns * each:,}")
        if each > 1:
            note = _("Each cell stands for {count:,} elements.").format(count=each)
            painter.drawText(QRectF(gutter, top + rows * height, self.width(), metrics.height()), LEFT, note)

    def _colour(self, step: int) -> QColor:
        return core_colour(self.shares[step][0], 0.5 if step == self.step else 0.27)


def _grid(cells: int, lines_of_text: float) -> tuple[int, int]:
    """Rows and columns: as few columns as let the rows fit so many lines."""
    columns = next(count for count, height in _ROW_HEIGHTS.items() if -(-cells // count) * height <= lines_of_text)
    return -(-cells // columns), columns
