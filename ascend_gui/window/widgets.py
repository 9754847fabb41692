"""Small parts that all panes are built from. Qt guesses at markup in text, so these say which it is."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QMessageBox,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ascend_gui.i18n import _


def label(text: str = "", tone: str = "", *, wrap: bool = False, bold: bool = False) -> QLabel:
    """Plain text. The tones are muted, good, bad and warning."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("tone", tone)
    if wrap:
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        widget.setMinimumWidth(1)  # or one long path would widen the window
    if bold:
        font = widget.font()
        font.setBold(True)
        widget.setFont(font)
    return widget


def set_tone(widget: QWidget, tone: str) -> None:
    widget.setProperty("tone", tone)
    widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Plain text, made safe for a tooltip."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def row(*widgets: QWidget | None, spacing: int = 6) -> QWidget:
    """Side by side. None is a stretch."""
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        if widget:
            layout.addWidget(widget)
        else:
            layout.addStretch()
    return holder


def captioned(caption: str, widget: QWidget) -> QWidget:
    widget.setAccessibleName(caption)
    return row(label(caption, "muted"), widget)


def ask(parent: QWidget, question: str, buttons: QMessageBox.StandardButton) -> QMessageBox.StandardButton:
    box = QMessageBox(QMessageBox.Icon.Question, "Ascend GUI", question, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    answer = QMessageBox.StandardButton(box.exec())
    box.deleteLater()
    return answer


class Card(QFrame):
    def __init__(self, *widgets: QWidget, margin: int = 11) -> None:
        super().__init__()
        self.setObjectName("card")
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(margin, margin, margin, margin)
        self.column.setSpacing(5)
        for widget in widgets:
            self.column.addWidget(widget)


class TabCard(Card):
    def __init__(self, pages: dict[str, QWidget]) -> None:
        self.tabs = QTabWidget()
        super().__init__(self.tabs, margin=2)
        for title, page in pages.items():
            self.tabs.addTab(page, title)


class Banner(QFrame):
    """Why a command could not be done. It blocks nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.message = label(wrap=True)
        dismiss = QToolButton()
        dismiss.setText(_("Dismiss"))
        dismiss.clicked.connect(self.hide)
        layout = QHBoxLayout(self)
        layout.addWidget(self.message, 1)
        layout.addWidget(dismiss)
        self.hide()

    def announce(self, message: str) -> None:
        self.message.setText(message)
        self.show()
