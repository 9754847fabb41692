"""Choosing one of many rows, by typing a few words of it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ascend_gui.i18n import _
from ascend_gui.window.widgets.basics import tooltip

_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def has_words(text: str, words: str) -> bool:
    return all(word in text.casefold() for word in words.casefold().split())


def choose(parent: QWidget, title: str, rows: Sequence[tuple[str, str]]) -> int | None:
    """Each row is a name and what it means. Returns the chosen row's index, or None when cancelled."""
    dialog = Chooser(parent, title, rows)
    chosen = dialog.list.currentIndex().row() if dialog.exec() else None
    dialog.deleteLater()
    return chosen


class Chooser(QDialog):
    def __init__(self, parent: QWidget, title: str, rows: Sequence[tuple[str, str]]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.filter = QLineEdit(placeholderText=_("Filter"))
        self.list = QTreeWidget(columnCount=2)
        self.filter.setAccessibleName(_("Filter"))
        self.list.setAccessibleName(title)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.items = [QTreeWidgetItem(self.list, list(row)) for row in rows]
        for item in self.items:
            item.setToolTip(1, tooltip(item.text(1)))
        self.list.resizeColumnToContents(0)
        self.list.setColumnWidth(0, min(self.list.columnWidth(0) + 12, 260))
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        layout = QVBoxLayout(self)
        for widget in (self.filter, self.list, self.buttons):
            layout.addWidget(widget)
        self.filter.textChanged.connect(self._narrow)
        self.list.itemDoubleClicked.connect(self.accept)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._narrow("")
        self.resize(720, 440)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _MOVES:
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _narrow(self, words: str) -> None:
        for item in self.items:
            item.setHidden(not has_words(f"{item.text(0)} {item.text(1)}", words))
        shown = [item for item in self.items if not item.isHidden()]
        if shown:
            name = words.strip().casefold()
            self.list.setCurrentItem(
                max(shown, key=lambda item: (item.text(0).casefold() == name, has_words(item.text(0), words)))
            )
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(bool(shown))
