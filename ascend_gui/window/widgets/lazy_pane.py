"""A tab that costs nothing until it is needed."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget


class LazyPane(QWidget):
    wanted = Signal()  # its tab should come to the front

    def __init__(self) -> None:
        super().__init__()
        self.page: QWidget | None = None

    def hold(self, page: QWidget) -> None:
        self.page = page
        page.setParent(self)  # in no layout, or each new text would lay out the whole window again
        page.resize(self.size())
        page.show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.page:
            self.page.resize(event.size())
