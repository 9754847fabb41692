"""The boxes and arrows from which the chip and the pipes are drawn."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from ascend_gui.window.widgets.drawing import CENTRED
from ascend_gui.window.widgets.theme import colours

_HEAD_LENGTH, _HEAD_ANGLE, _CORNER = 7, 26, 6


def draw_box(
    painter: QPainter, box: QRectF, fill: QColor, texts: Sequence[str], colour: str, border: QPen | None = None
) -> None:
    """A rounded box with the first of the texts that fits. The last is shortened if none does."""
    painter.setPen(border or QPen(Qt.PenStyle.NoPen))
    painter.setBrush(fill)
    painter.drawRoundedRect(box, 3, 3)
    if texts:
        metrics, room = painter.fontMetrics(), int(box.width()) - 4
        text = next((text for text in texts if metrics.horizontalAdvance(text) <= room), None)
        painter.setPen(QColor(colour))
        painter.drawText(box, CENTRED, text or metrics.elidedText(texts[-1], Qt.TextElideMode.ElideMiddle, room))


def curve(start: QRectF, end: QRectF, *, is_vertical: bool) -> QPainterPath:
    """A curve between the facing sides of two boxes."""
    first, last = start.center(), end.center()
    if is_vertical or first.x() == last.x():
        is_down = first.y() < last.y()
        first.setY(start.bottom() if is_down else start.top())
        last.setY(end.top() if is_down else end.bottom())
        pull = QPointF(0, (last.y() - first.y()) * 0.6)
    else:
        is_forward = first.x() < last.x()
        first.setX(start.right() if is_forward else start.left())
        last.setX(end.left() if is_forward else end.right())
        pull = QPointF((last.x() - first.x()) * 0.6, 0)
    path = QPainterPath(first)
    path.cubicTo(first + pull, last - pull, last)
    return path


def elbows(points: Sequence[QPointF]) -> QPainterPath:
    """Straight lines through the points, with rounded corners."""
    path = QPainterPath(points[0])
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        arms = [QLineF(corner, end) for end in (before, after)]
        start, end = (arm.pointAt(min(_CORNER / max(arm.length(), 1), 0.5)) for arm in arms)
        path.lineTo(start)
        path.quadTo(corner, end)
    path.lineTo(points[-1])
    return path


def draw_arrow(painter: QPainter, path: QPainterPath, colour: str, *, is_dashed: bool = False) -> None:
    painter.strokePath(path, QPen(QColor(colour), 1.5, Qt.PenStyle.DashLine if is_dashed else Qt.PenStyle.SolidLine))
    tip = path.currentPosition()
    back = QLineF(tip, path.pointAtPercent(max(1 - 3 / max(path.length(), 1), 0))).angle()
    corners = (QLineF.fromPolar(_HEAD_LENGTH, back + turn).translated(tip).p2() for turn in (-_HEAD_ANGLE, _HEAD_ANGLE))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawPolygon(QPolygonF([tip, *corners]))


def draw_note(painter: QPainter, left: QPointF, text: str, colour: str, limit: float) -> None:
    """Text on a plain background, to the right of a point, and no further right than `limit`."""
    metrics = painter.fontMetrics()
    width, height = metrics.horizontalAdvance(text) + 6, metrics.height()
    box = QRectF(min(left.x(), limit - width), left.y() - height / 2, width, height)
    draw_box(painter, box, QColor(colours().surface), [text], colour)
