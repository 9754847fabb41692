"""One case of a sweep: why it failed, and the values around its first mismatch."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ascend_gui.i18n import _
from ascend_gui.window.sweep.grid import FAILS
from ascend_gui.window.widgets.theme import colours
from ascend_gui.workflows.sweep.trial import Excerpt

_DIGITS = 8


class ExcerptView(QWidget):
    """Rows of actual values, golden values and indices, above a bar that stands for the whole output."""

    def __init__(self) -> None:
        super().__init__()
        self.excerpt: Excerpt | None = None
        self.restyle()

    def restyle(self) -> None:
        self.setMinimumHeight(self._row_height * 4 + 6)

    @property
    def _row_height(self) -> int:
        return self.fontMetrics().height() + 10

    def show_excerpt(self, excerpt: Excerpt | None) -> None:
        self.excerpt = excerpt
        self.setVisible(excerpt is not None)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (excerpt := self.excerpt):
            return
        theme, metrics, height = colours(), self.fontMetrics(), self._row_height
        captions = _("Actual"), _("Golden"), "", _("Whole output")
        left, width = max(map(metrics.horizontalAdvance, captions)) + 10, metrics.horizontalAdvance("0" * _DIGITS)
        actual, golden, fails = zip(*excerpt.elements(), strict=True)
        count = min(max((self.width() - left) // width, 1), len(fails))
        first = fails.index(True) if any(fails) else 0
        start = max(min(first - count // 2, len(fails) - count), 0)
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.muted))
            for row, caption in enumerate(captions):
                painter.drawText(QRect(0, row * height, left, height), Qt.AlignmentFlag.AlignVCenter, caption)
            small = self.font()
            small.setPointSizeF(small.pointSizeF() * 0.85)
            painter.setFont(small)
            for column, at in enumerate(range(start, start + count)):
                cells = (
                    (
                        _number(actual[at]),
                        *((FAILS, "white") if fails[at] else (theme.backdrop, theme.text)),
                    ),
                    (_number(golden[at]), theme.backdrop, theme.text),
                    (str(excerpt.start + at), theme.surface, theme.muted),
                )
                for row, (text, fill, ink) in enumerate(cells):
                    rect = QRect(left + column * width, row * height, width - 2, height - 2)
                    painter.fillRect(rect, QColor(fill))
                    painter.setPen(QColor(ink))
                    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)
            bar = QRectF(left, 3 * height + 6, self.width() - left, height - 12)
            painter.fillRect(bar, QColor(theme.border))
            step = bar.width() / max(len(excerpt.failing_bins), 1)
            for number in (number for number, is_failing in enumerate(excerpt.failing_bins) if is_failing):
                painter.fillRect(QRectF(left + number * step, bar.top(), step + 0.5, bar.height()), QColor(FAILS))


def _number(value: complex) -> str:
    return (
        str(int(value))
        if isinstance(value, int) and abs(value) < 10**_DIGITS
        else f"{value:.{2 if isinstance(value, complex) else 4}g}"
    )
