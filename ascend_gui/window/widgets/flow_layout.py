"""Widgets in a row that wraps, so that the controls fit a narrow pane."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtWidgets import QLayout, QLayoutItem, QWidget

_LINE_GAP = 4


class FlowLayout(QLayout):
    def __init__(self, *widgets: QWidget, gap: int = 14) -> None:
        super().__init__()
        self._gap = gap
        self._items: list[QLayoutItem] = []
        self._heights: dict[int, int] = {}  # by width; Qt asks many times for each layout
        self.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if index < len(self._items) else None

    def sizeHint(self) -> QSize:
        return QSize()

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation.Horizontal

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self._heights[width] = max((box.bottom() + 1 for _item, box in self._places(width)), default=0)
        return self._heights[width]

    def invalidate(self) -> None:
        self._heights = {}
        super().invalidate()

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        for item, box in self._places(rect.width()):
            item.setGeometry(box.translated(rect.topLeft()))

    def _places(self, width: int) -> list[tuple[QLayoutItem, QRect]]:
        sizes = [(item, item.sizeHint()) for item in self._items if not item.isEmpty()]
        line = max((size.height() for _item, size in sizes), default=0)
        x, y, places = 0, 0, []
        for item, size in sizes:
            if x and x + size.width() > width:
                x, y = 0, y + line + _LINE_GAP
            places.append((item, QRect(QPoint(x, y + (line - size.height()) // 2), size)))
            x += size.width() + self._gap
        return places
