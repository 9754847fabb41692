"""The editor of a cell. We parse its text ourselves: Qt's number editors round 1e-5 to 0 and stop at 32 bits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from PySide6.QtCore import QAbstractItemModel, QEvent, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPalette
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from ascend_gui.config.syntax import JsonPath
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.window.editor.axis_fields import any_field_at
from ascend_gui.window.editor.fields import FieldType, as_text
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import label, set_tone
from ascend_gui.window.widgets.theme import colours

Index = QModelIndex | QPersistentModelIndex
_MIN_WIDTH = 170


@dataclass(frozen=True)
class Entered:
    """An object, which a signal carries as it is. A list's 64-bit integers would be converted."""

    path: JsonPath
    value: object


class _Choices(QComboBox):
    """A pick from the open list ends the edit. The arrow keys alone only step through it."""

    picked = Signal()

    def __init__(self, parent: QWidget, field: FieldType, line: QLineEdit) -> None:
        super().__init__(parent, maxVisibleItems=14)
        self.setLineEdit(line)  # one of our own: PySide can lose track of the one that Qt would make
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setCompleter(cast(QCompleter, None))  # it would turn FRACTAL_Z into FRACTAL_ZZ
        self.addItems(list(field.choices))
        self._was_open = False
        self.activated.connect(self._activated)

    def showPopup(self) -> None:
        self._was_open = True
        super().showPopup()

    def _activated(self) -> None:
        if self._was_open:
            self.picked.emit()


class _Editing(QObject):
    """One open editor, with the line of help below it."""

    def __init__(self, session: Session, path: JsonPath, parent: QWidget) -> None:
        assert session.checked
        self.path, self.document, self.field = path, session.document, any_field_at(session.checked, path)
        self.viewport, self.line = parent, QLineEdit(parent)
        self.widget = _Choices(parent, self.field, self.line) if self.field.choices else self.line
        super().__init__(self.widget)
        old = self.document.value_at(path)
        self.old_text = "" if old is None and path[-1] != "shape" else as_text(old)
        if self.field.text is not None:
            self.old_text = self.field.text
        if isinstance(self.widget, _Choices):
            self.widget.setCurrentIndex(self.widget.findText(self.old_text))
        self.line.setMaxLength(max(self.line.maxLength(), 2 * len(self.old_text)))
        self.line.setText(self.old_text)
        self.line.selectAll()
        self.hint = label(wrap=True)
        self.hint.setParent(parent)
        self.hint.setObjectName("card")
        self.hint.setContentsMargins(6, 3, 6, 3)
        self.line.textChanged.connect(self.explain)

    def explain(self) -> bool:
        """Returns whether the text can be used."""
        try:
            text, tone = self.field.hint(self.field.parse(self.line.text())), "muted"
        except UserError as error:
            text, tone = str(error), "bad"
        self.hint.setText(text)
        set_tone(self.hint, tone)
        room, cell = self.viewport.rect(), self.widget.geometry()
        width = min(self.hint.fontMetrics().horizontalAdvance(text) + 24, room.width())
        height = self.hint.heightForWidth(width)
        top = cell.bottom() + 2 if cell.bottom() + height < room.height() else cell.top() - height - 1
        self.hint.setGeometry(min(cell.left(), room.width() - width), top, width, height)
        self.hint.setVisible(bool(text))
        return tone != "bad"


class FieldDelegate(QStyledItemDelegate):
    entered = Signal(object)
    browsed = Signal()

    def __init__(self, parent: QObject, session: Session, path_at: Callable[[Index], JsonPath]) -> None:
        super().__init__(parent)
        self.session, self.path_at = session, path_at
        self.editing: dict[QObject, _Editing] = {}

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        """A cell keeps the colour of its problem when it is selected, and loses every colour when it is disabled."""
        super().initStyleOption(option, index)
        palette = option.palette
        ink = palette.text() if option.state & QStyle.StateFlag.State_Enabled else QColor(colours().muted)
        for role in (QPalette.ColorRole.Text, QPalette.ColorRole.HighlightedText):
            palette.setBrush(role, ink)
        option.palette = palette

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editing = _Editing(self.session, self.path_at(index), parent)
        editor = editing.widget
        self.editing[editor] = editing
        if isinstance(editor, _Choices):
            editor.picked.connect(lambda: self._finish(editor))
        elif editing.field.is_file:
            icon = editor.style().standardIcon(QStyle.StandardPixmap.SP_DirOpenIcon)
            browse = editor.addAction(icon, QLineEdit.ActionPosition.TrailingPosition)
            browse.setToolTip(_("Choose a file…"))
            browse.triggered.connect(lambda: self._finish(editor))
            browse.triggered.connect(self.browsed, Qt.ConnectionType.QueuedConnection)
        return editor

    def destroyEditor(self, editor: QWidget, index: Index) -> None:
        hint = self.editing.pop(editor).hint
        hint.hide()
        hint.deleteLater()
        super().destroyEditor(editor, index)

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        cell, room = option.rect, self.editing[editor].viewport.width()
        width = min(max(cell.width(), _MIN_WIDTH * (2 if self.editing[editor].field.is_file else 1)), room)
        editor.setGeometry(min(cell.left(), room - width), cell.top(), width, cell.height())
        self.editing[editor].explain()

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Does nothing, so that a new verdict does not erase what is being typed."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        editing, session = self.editing[editor], self.session
        text = editing.line.text()
        is_touched = text != editing.old_text or editing.line.isModified()
        if is_touched and session.checked and session.document.text == editing.document.text:
            try:
                self.entered.emit(Entered(editing.path, editing.field.parse(text)))
            except UserError as error:
                session.failed.emit(str(error))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Text that cannot be used stays in its editor, beside the reason."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and watched in self.editing:
            is_leaving = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab, Qt.Key.Key_Backtab)
            editing = self.editing[watched]
            if is_leaving and editing.line.text() != editing.old_text and not editing.explain():
                return True
        return super().eventFilter(watched, event)

    def _finish(self, editor: QWidget) -> None:
        self.commitData.emit(editor)
        self.closeEditor.emit(editor, self.EndEditHint.NoHint)
