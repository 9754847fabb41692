"""Fields that are typed in."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractScrollArea, QLineEdit, QSpinBox, QWidget

_HISTORY_KEYS = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo


def number_field(digits: int = 2, lowest: int = 0, prefix: str = "") -> QSpinBox:
    """A number that is typed in, or stepped by the wheel and the arrow keys."""
    field = QSpinBox(minimum=lowest, maximum=99999, prefix=prefix)
    field.setKeyboardTracking(False)
    field.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    field.setAlignment(Qt.AlignmentFlag.AlignCenter)
    field.setFixedWidth(field.fontMetrics().horizontalAdvance(prefix + "0" * digits) + 16)
    field.setStyleSheet("padding: 3px 2px;")
    leave_undo_to_the_config(field)
    select_on_click(field)
    return field


def finish_typing(near: QWidget) -> None:
    """Commits the field that is being typed in. Menus, shortcuts and tool buttons leave the focus in it."""
    typing = near.window().focusWidget()
    if typing and not isinstance(typing, QAbstractScrollArea):  # text panes and lists have nothing to commit
        typing.clearFocus()
        if typing.isVisible():
            typing.setFocus()


def select_on_click(field: QSpinBox | QLineEdit) -> None:
    """A click selects the number, so that typing replaces it."""
    line = field.findChild(QLineEdit) or field
    line.installEventFilter(_Selecting(field))


def leave_undo_to_the_config(field: QWidget) -> None:
    """Lets Undo and Redo reach the config, and not the field's own text."""
    field.installEventFilter(_HistoryKeys(field))


class _Selecting(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonRelease:
            field = self.parent()
            assert isinstance(field, QSpinBox | QLineEdit)
            if isinstance(watched, QLineEdit) and not watched.hasSelectedText():
                field.selectAll()
        return False


class _HistoryKeys(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_claim = event.type() == QEvent.Type.ShortcutOverride
        return is_claim and isinstance(event, QKeyEvent) and any(map(event.matches, _HISTORY_KEYS))
