"""What occupies each of the core's buffers, with the instruction's operands in colour."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ascend_gui.emulator.machine.memory import Access, Memory
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.i18n import _
from ascend_gui.presenters.steps.buffers import Occupant, queue_buffer
from ascend_gui.presenters.steps.grids import State
from ascend_gui.window.steps.cell_styles import CellStyle, cell_styles
from ascend_gui.window.widgets.basics import tooltip
from ascend_gui.window.widgets.drawing import CENTRED, LEFT, smaller
from ascend_gui.window.widgets.theme import colours

_LEAST_SHARE = 0.7  # of the bar, for the part in use: to scale, a few blocks would be invisible


class BufferBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.occupants: dict[Memory, list[Occupant]] = {}
        self.record: Record | None = None
        self._tips: list[tuple[QRectF, str]] = []
        self.setFixedHeight(self.fontMetrics().height() + 6)
        self.setMouseTracking(True)
        self.setAccessibleName(_("Buffers"))

    def show_buffers(self, occupants: dict[Memory, list[Occupant]], record: Record) -> None:
        self.occupants, self.record = occupants, record
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setToolTip(tooltip(next((tip for box, tip in self._tips if box.contains(event.position())), "")))

    def paintEvent(self, event: QPaintEvent) -> None:
        self._tips, width = [], self.width() / max(len(self.occupants), 1)
        with QPainter(self) as painter:
            painter.setFont(smaller(self.font()))
            for index, memory in enumerate(self.occupants):
                self._paint_memory(painter, memory, QRectF(index * width, 0, width - 10, self.height()))

    def _paint_memory(self, painter: QPainter, memory: Memory, area: QRectF) -> None:
        occupants, metrics = self.occupants[memory], QFontMetrics(painter.font())
        painter.setPen(QColor(colours().text))
        painter.drawText(area, LEFT, memory.name)
        bar = area.adjusted(metrics.horizontalAdvance(memory.name) + 6, 0, 0, 0)
        start = min((occupant.start for occupant in occupants), default=0)
        used = max((occupant.stop for occupant in occupants), default=0) - start
        scale = bar.width() * max(used / memory.size, _LEAST_SHARE) / max(used, 1)
        idle = cell_styles(is_written=False)[State.UNTOUCHED]
        idle.cover(painter, bar)
        for occupant in occupants:
            box = QRectF(bar.left() + (occupant.start - start) * scale, 0, occupant.size * scale, bar.height())
            tip = _("{name}: {size} from byte {start:,} of {memory}").format(
                name=occupant.name, size=_size(occupant.size), start=occupant.start, memory=memory.name
            )
            names = f"{occupant.name} · {_size(occupant.size)}", occupant.name
            self._paint_part(painter, box, self._style(memory, occupant), names, tip)
        free = memory.size - sum(occupant.size for occupant in occupants)
        whole = _("{free} of {size} free").format(free=_size(free), size=_size(memory.size))
        names = whole, _("{free} free").format(free=_size(free))
        self._paint_part(painter, bar.adjusted(used * scale, 0, 0, 0), idle, names, whole)

    def _paint_part(self, painter: QPainter, box: QRectF, style: CellStyle, names: tuple[str, str], tip: str) -> None:
        metrics = QFontMetrics(painter.font())
        style.cover(painter, box.adjusted(0, 0, -1 if box.width() > 2 else 1, 0))
        painter.setPen(style.text)
        name = next((name for name in names if metrics.horizontalAdvance(name) + 4 < box.width()), "")
        painter.drawText(box, CENTRED | Qt.TextFlag.TextSingleLine, name)
        self._tips.append((box, tip))

    def _style(self, memory: Memory, occupant: Occupant) -> CellStyle:
        def touch(accesses: tuple[Access, ...]) -> bool:
            own = (access for access in accesses if access.region.memory is memory)
            return any(access.region.address < occupant.stop and occupant.start < access.end() for access in own)

        assert self.record
        is_written = touch(self.record.writes)
        is_used = is_written or touch(self.record.reads + queue_buffer(self.record))
        return cell_styles(is_written=is_written)[State.ACTIVE if is_used else State.MASKED]


def _size(count: int) -> str:
    return f"{count} B" if count < 1024 else f"{count / 1024:.4g} KiB"
