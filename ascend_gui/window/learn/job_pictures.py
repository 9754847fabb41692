"""The pictures of the Start tab's three jobs, drawn in the theme's colours on a canvas of 200 x 80."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ascend_gui.window.widgets.theme import colours

_WIDTH, _HEIGHT = 200, 80
_FAILS = "#ff1f5b"


class JobPicture(QWidget):
    def __init__(self, draw: Callable[[QPainter], None]) -> None:
        super().__init__()
        self.draw = draw
        self.setMinimumHeight(6 * self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        scale = min(self.width() / _WIDTH, self.height() / _HEIGHT)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate((self.width() - scale * _WIDTH) / 2, 0)
            painter.scale(scale, scale)
            font = painter.font()
            font.setPixelSize(11)
            painter.setFont(font)
            self.draw(painter)


def _box(painter: QPainter, box: QRectF, fill: str, text: str = "", ink: str = "") -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(box, 2, 2)
    painter.setPen(QColor(ink or colours().text))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def project(painter: QPainter) -> None:
    """Source, and the cases of its sweep."""
    theme = colours()
    for line, (indent, length) in enumerate(((0, 60), (8, 66), (16, 44), (16, 58), (8, 36), (0, 8))):
        _box(painter, QRectF(4 + indent, 7 + 12 * line, length, 5), theme.accent if line == 3 else theme.border)
    for case in range(20):
        box, fails = QRectF(100 + case % 5 * 20, 2 + case // 5 * 20, 17, 17), case in (8, 13)
        _box(painter, box, *((_FAILS, "✗", "white") if fails else (theme.tint, "✓", theme.good)))


def comparison(painter: QPainter) -> None:
    """A heatmap whose last columns fail."""
    for cell in range(6 * 15):
        line, place = divmod(cell, 15)
        _box(painter, QRectF(3 + 13 * place, 2 + 13 * line, 11, 11), _FAILS if place > 12 else colours().tint)


def course(painter: QPainter) -> None:
    """A tile on its way from GM through UB."""
    theme = colours()
    _box(painter, QRectF(0, 2, 30, 18), theme.surface, "GM", theme.muted)
    _box(painter, QRectF(0, 50, 30, 24), theme.surface, "UB", theme.muted)
    for tile in range(8):
        _box(painter, QRectF(34 + 20 * tile, 2, 18, 18), theme.accent if tile == 1 else theme.tint)
    _box(painter, QRectF(62, 20, 2, 30), theme.accent)
    _box(painter, QRectF(70, 61, 100, 2), theme.accent)
    _box(painter, QRectF(43, 50, 40, 24), theme.accent, "x", theme.surface)
    _box(painter, QRectF(97, 50, 42, 24), theme.tint, "Muls")
    _box(painter, QRectF(152, 50, 40, 24), theme.good, "y", theme.surface)
