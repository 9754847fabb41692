"""Fields that stand for a value in the config."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QSpinBox, QWidget

_HISTORY_KEYS = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo


def number_field(digits: int = 2, lowest: int = 0, prefix: str = "") -> QSpinBox:
    """Typed in, or stepped by the wheel and the arrow keys."""
    field = QSpinBox(minimum=lowest, maximum=99999, prefix=prefix)
    field.setKeyboardTracking(False)
    field.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    field.setAlignment(Qt.AlignmentFlag.AlignCenter)
    field.setFixedWidth(field.fontMetrics().horizontalAdvance(prefix + "0" * digits) + 16)
    field.setStyleSheet("padding: 3px 2px;")
    leave_undo_to_the_config(field)
    return field


def leave_undo_to_the_config(field: QWidget) -> None:
    """Or the field that was last typed in would take the keys for its own text."""
    field.installEventFilter(_HistoryKeys(field))


class _HistoryKeys(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_claim = event.type() == QEvent.Type.ShortcutOverride
        return is_claim and isinstance(event, QKeyEvent) and any(map(event.matches, _HISTORY_KEYS))
