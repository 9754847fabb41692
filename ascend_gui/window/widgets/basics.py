"""Small parts that all panes are built from. Qt guesses at markup in text, so these say which it is."""

import html
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QMessageBox,
    QSizePolicy,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ascend_gui.i18n import _
from ascend_gui.window.widgets.fields import finish_typing

_ACROSS = 6  # pixels between the widgets of a row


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


def heading(text: str = "") -> QLabel:
    widget = label(text, bold=True)
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * 1.6)
    widget.setFont(font)
    return widget


class _ToolButton(QToolButton):
    def __init__(self) -> None:
        super().__init__()
        self.clicked.connect(self._finish_typing)  # first, so before whatever the button does

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):  # Qt takes only Space
            self.click()
        else:
            super().keyPressEvent(event)

    def _finish_typing(self) -> None:
        finish_typing(self)


def button(text: str, tip: str = "", *, checkable: bool = False) -> QToolButton:
    widget = _ToolButton()
    widget.setText(text)
    widget.setToolTip(tooltip(tip))
    widget.setAccessibleName(text if text[:1].isalpha() else tip)
    widget.setCheckable(checkable)
    return widget


def choice(titles: Mapping[str, str]) -> QComboBox:
    """Each item's data is its key."""
    box = QComboBox()
    for key, title in titles.items():
        box.addItem(title, key)
    return box


def link(text: str, follow: Callable[[], object], tip: str = "") -> QToolButton:
    widget = _ToolButton()
    widget.setObjectName("link")
    widget.setText(text.replace("&", "&&"))
    widget.setToolTip(tip)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.clicked.connect(lambda: follow())
    return widget


def set_tone(widget: QWidget, tone: str) -> None:
    widget.setProperty("tone", tone)
    widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Plain text, made safe for a tooltip."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def row(*widgets: QWidget | None, spacing: int = _ACROSS) -> QWidget:
    """Widgets side by side. None is a stretch."""
    return _boxed(QWidget(), QHBoxLayout(), widgets, 0, spacing)


def fill_row(holder: QWidget, *widgets: QWidget | None) -> None:
    """Makes `holder` itself a `row`."""
    _boxed(holder, QHBoxLayout(), widgets, 0, _ACROSS)


def column(*widgets: QWidget | None, margin: int = 0, spacing: int = 4) -> QWidget:
    return _boxed(QWidget(), QVBoxLayout(), widgets, margin, spacing)


def _boxed(
    holder: QWidget, layout: QBoxLayout, widgets: Sequence[QWidget | None], margin: int, spacing: int
) -> QWidget:
    holder.setLayout(layout)
    layout.setContentsMargins(margin, margin, margin, margin)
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
    if buttons & QMessageBox.StandardButton.Yes:
        box.setDefaultButton(QMessageBox.StandardButton.Cancel)  # a stray Enter must not run or replace anything
    box.setTextFormat(Qt.TextFormat.PlainText)
    answer = QMessageBox.StandardButton(box.exec())
    box.deleteLater()
    return answer


def confirm(parent: QWidget, question: str) -> bool:
    answers = QMessageBox.StandardButton
    return ask(parent, question, answers.Yes | answers.Cancel) == answers.Yes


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
    """A bar that shows an error, or with `calm` a notice. It is not modal."""

    def __init__(self, *, calm: bool = False, is_narrow: bool = False) -> None:
        super().__init__()
        self.setObjectName("card" if calm else "banner")
        self.message = label(wrap=True)
        self.buttons: list[QToolButton] = []
        whole, self._line = (QVBoxLayout if is_narrow else QHBoxLayout)(self), QHBoxLayout()
        whole.addWidget(self.message, 1)
        whole.addLayout(self._line)
        self._line.addStretch()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def announce(self, message: str, answers: Mapping[str, Callable[[], object]] | None = None) -> None:
        for old in self.buttons:
            discard(old)
        answers = {**(answers or {}), _("Dismiss"): self.hide}
        self.buttons = [self._add_answer(title, answer) for title, answer in answers.items()]
        self.message.setText(message)
        self.show()

    def _add_answer(self, title: str, answer: Callable[[], object]) -> QToolButton:
        widget = button(title)
        widget.clicked.connect(self.hide)
        widget.clicked.connect(lambda: answer())
        self._line.addWidget(widget)
        return widget


def discard(widget: QWidget) -> None:
    """Deletes a widget later, since its click may still be in progress."""
    widget.hide()
    widget.deleteLater()


def later(owner: QObject, act: Callable[[], object], milliseconds: int = 0) -> None:
    """Calls `act` from the event loop, unless `owner` is gone by then."""
    timer = QTimer(owner, singleShot=True)
    timer.timeout.connect(act)
    timer.timeout.connect(timer.deleteLater)
    timer.start(milliseconds)
