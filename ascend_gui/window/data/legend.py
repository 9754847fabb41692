"""The colour bar, and the marks that are in the picture."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ascend_gui.diff.colours import MARKS, Mark, Scale
from ascend_gui.i18n import _

_SWATCH, _GAP = 13, 5


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scale: Scale | None = None
        self.marks: list[Mark] = []
        texts = "-8.888e-08", *(_(mark.name) for mark in MARKS.values())
        self.setFixedWidth(_SWATCH + _GAP + max(map(self.fontMetrics().horizontalAdvance, texts)) + 2)

    def explain(self, scale: Scale | None, marks: list[Mark]) -> None:
        self.scale, self.marks = scale, marks
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.scale:
            return
        line = self.fontMetrics().height() + _GAP
        bar = QRect(0, 8 + line * len(self.marks) + _GAP, _SWATCH, 0)
        is_flat = self.scale.low == self.scale.high
        bar.setBottom(bar.top() + _SWATCH - 1 if is_flat else max(self.height() - 24, bar.top() + 2 * line))
        ramp = self.scale.ramp(256)[::-1].tobytes()
        with QPainter(self) as painter:
            texts = [(8 + row * line, _(mark.name)) for row, mark in enumerate(self.marks)]
            for (top, _name), mark in zip(texts, self.marks, strict=True):
                painter.fillRect(0, top, _SWATCH, _SWATCH, QColor(mark.colour))
            painter.drawImage(bar, QImage(ramp, 1, 256, QImage.Format.Format_RGBA8888))
            texts += [(bar.top(), f"{self.scale.high:.4g}")]
            texts += [] if is_flat else [(bar.bottom() - _SWATCH, f"{self.scale.low:.4g}")]
            for top, text in texts:
                painter.drawText(
                    QRect(_SWATCH + _GAP, top - 4, self.width(), _SWATCH + 8), Qt.AlignmentFlag.AlignVCenter, text
                )
