"""The editable tree. It holds no data of its own: an edit goes to the text, and the rows follow."""

import json
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeView,
    QWidget,
)

from ascend_gui.config.edits import set_value
from ascend_gui.config.syntax import JsonPath
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.shapes import parse_shape
from ascend_gui.window.editor.rows import Row, as_text, config_rows
from ascend_gui.window.session import Session
from ascend_gui.window.theme import colours, monospace
from ascend_gui.window.widgets import tooltip

Index = QModelIndex | QPersistentModelIndex
_ROW = Qt.ItemDataRole.UserRole


class ConfigTree(QTreeView):
    def __init__(self, session: Session) -> None:
        super().__init__(uniformRowHeights=True, indentation=14, allColumnsShowFocus=True)
        self.session = session
        self.items = QStandardItemModel(self)
        self.items.setHorizontalHeaderLabels([_("Name"), _("Type"), _("Shape / value"), _("Data")])
        self.setModel(self.items)
        self.setItemDelegate(_FieldEditor(self))
        self.setEditTriggers(self.editTriggers() | self.EditTrigger.AnyKeyPressed | self.EditTrigger.SelectedClicked)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setMaximumSectionSize(150)
        self.selectionModel().currentRowChanged.connect(self._announce)
        session.opened.connect(self._clear)
        session.changed.connect(self._refresh)
        session.judged.connect(self._refresh)
        session.selected.connect(self._follow)

    def row_at(self, index: Index) -> Row:
        row: Row = index.sibling(index.row(), 0).data(_ROW)
        return row

    def index_of(self, path: JsonPath, column: int = 0) -> QModelIndex:
        """The deepest row on the way to `path`."""
        found, candidates = QModelIndex(), [self.items.index(row, 0) for row in range(self.items.rowCount())]
        while candidates:
            index = candidates.pop(0)
            own = self.row_at(index).path
            if path[: len(own)] == own:
                found = index
                candidates = [self.items.index(row, 0, index) for row in range(self.items.rowCount(index))]
        return found.siblingAtColumn(column)

    def _clear(self) -> None:
        self.items.setRowCount(0)

    def _refresh(self) -> None:
        self._update(self.items.invisibleRootItem(), config_rows(self.session))

    def _update(self, parent: QStandardItem, rows: list[Row]) -> None:
        """In place, so that the selection and what is unfolded stay."""
        known = parent.rowCount()
        parent.setRowCount(min(known, len(rows)))
        for number, row in enumerate(rows):
            if number >= known:
                parent.appendRow([QStandardItem() for _cell in row.cells])
            first = parent.child(number)
            first.setData(row, _ROW)
            for column, cell in enumerate(row.cells):
                item = parent.child(number, column)
                font = monospace() if column == 2 else self.font()
                font.setBold(row.is_heading)
                item.setFont(font)
                item.setText(cell.text)
                item.setToolTip(tooltip(cell.tip))
                item.setEditable(cell.edits is not None)
                item.setForeground(QColor(getattr(colours(), cell.tone)))
            self._update(first, row.children)
            if number >= known and row.is_heading and row.path != ("op_type",):
                self.expand(first.index())

    def _announce(self, current: QModelIndex) -> None:
        if current.isValid():
            self.session.select(self.row_at(current).path)

    def _follow(self) -> None:
        index = self.index_of(self.session.selection)
        if index.isValid() and index != self.currentIndex().siblingAtColumn(0):
            self.setCurrentIndex(index)


class _FieldEditor(QStyledItemDelegate):
    """Text that we parse ourselves: Qt's number editors would round 1e-5 to 0 and stop at 32 bits."""

    def __init__(self, tree: ConfigTree) -> None:
        super().__init__(tree)
        self.tree = tree

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        return QLineEdit(as_text(self._field(index)[1]), parent)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Left empty, or a verdict that arrives would wipe what is being typed."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QLineEdit)
        session, (path, old) = self.tree.session, self._field(index)
        if editor.text() == as_text(old):
            return
        try:
            value = _parsed(editor.text(), path, old)
        except UserError as error:
            session.failed.emit(str(error))
        else:
            session.edit(set_value(session.document, path, value), _("Change {key}").format(key=path[-1]))

    def _field(self, index: Index) -> tuple[JsonPath, Any]:
        path = self.tree.row_at(index).cells[index.column()].edits
        assert path
        node = self.tree.session.document.root.find(path)
        return path, node.value if node else ""


def _parsed(text: str, path: JsonPath, old: Any) -> Any:
    if path[-1] == "shape" and text != "null":
        return parse_shape(text)
    if path[-1] in ("name", "dtype", "data_file") or (isinstance(old, str) and old):
        return text
    try:
        return json.loads(text)
    except ValueError:
        if isinstance(old, str):
            return text
        raise UserError(
            _("“{text}” is not a number, list, true or false, so nothing changed.").format(text=text)
        ) from None
