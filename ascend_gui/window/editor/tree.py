"""The editable tree. It holds no data of its own: an edit goes to the text, and the rows follow."""

from collections.abc import Iterator

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QTreeView

from ascend_gui.config.syntax import JsonFault, JsonPath
from ascend_gui.i18n import _
from ascend_gui.window.editor.delegate import FieldDelegate, Index
from ascend_gui.window.editor.rows import COLUMNS, DATA, NAME, VALUE, Cell, ConfigRows, TreeRow
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import tooltip
from ascend_gui.window.widgets.chooser import has_words
from ascend_gui.window.widgets.theme import colours, monospace

_Select = QItemSelectionModel.SelectionFlag
_WIDEST_COLUMN = 17  # digits
_FOCUS_STYLE = """
QTreeView { outline: 0; }
QTreeView::item:selected:focus { border-bottom: 1px solid palette(link); padding-bottom: 2px; }
"""


class ConfigTree(QTreeView):
    moved = Signal()  # the selection or the current cell

    def __init__(self, session: Session) -> None:
        super().__init__(uniformRowHeights=True, indentation=12)
        self.session = session
        self.rows: list[TreeRow] = []
        self._config_rows = ConfigRows()
        self.filtered_out: set[JsonPath] = set()
        self._words = ""
        self._is_following = False  # the current row moves, but the user did not move it
        self._is_updating = False  # the rows and the items disagree
        self.items = QStandardItemModel(self)
        self.items.setHorizontalHeaderLabels([_("Name"), _("Type"), _("Shape / value"), _("Data")])
        self.setModel(self.items)
        self.delegate = FieldDelegate(self, session, self._field_at)
        self.setItemDelegate(self.delegate)
        self.setAccessibleName(_("Config"))
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setEditTriggers(self.editTriggers() | self.EditTrigger.AnyKeyPressed)
        self.setStyleSheet(_FOCUS_STYLE)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(DATA, QHeaderView.ResizeMode.Stretch)
        self.header().setStretchLastSection(False)  # which would never make it narrower than 100
        self.header().setResizeContentsPrecision(40)
        self.restyle()
        self.header().setMinimumSectionSize(50)
        self.selectionModel().currentRowChanged.connect(self._announce)
        self.selectionModel().currentChanged.connect(self._report_move)
        self.selectionModel().selectionChanged.connect(self._report_move)
        session.opened.connect(self._clear)
        session.changed.connect(self._refresh)
        session.judged.connect(self._refresh)
        session.selected.connect(self._follow)

    def restyle(self) -> None:
        self.header().setMaximumSectionSize(self.fontMetrics().horizontalAdvance("0") * _WIDEST_COLUMN)
        self._refill(self.items.invisibleRootItem(), self.rows)

    def _refill(self, parent: QStandardItem, rows: list[TreeRow]) -> None:
        for number, row in enumerate(rows):
            for column, cell in enumerate(row.cells):
                self._filled(parent.child(number, column), cell, column)
            self._refill(parent.child(number), row.children)

    def row_at(self, index: Index) -> TreeRow:
        parent = index.parent()
        return (self.row_at(parent).children if parent.isValid() else self.rows)[index.row()]

    def index_of(self, path: JsonPath, column: int = NAME) -> QModelIndex:
        """The deepest row on the way to `path`."""
        found = QModelIndex()
        for number in _way_to(self.rows, path):
            found = self.items.index(number, NAME, found)
        return found.siblingAtColumn(column)

    def selected_paths(self) -> list[JsonPath]:
        """A row that the filter hides does not count, so that no key changes what cannot be seen."""
        paths = (self.row_at(index).path for index in self.selectionModel().selectedRows())
        return [path for path in paths if path not in self.filtered_out]

    def current_field(self) -> JsonPath | None:
        index = self.currentIndex()
        if not index.isValid() or self.row_at(index).path in self.filtered_out:
            return None
        return self.row_at(index).cells[index.column()].edits

    def go_to(self, path: JsonPath, *, keep_selection: bool = False) -> None:
        """Moves to the cell that shows `path`, or else to its row."""
        # What a sweep tries is edited in the row of its axis or attr, to which its path does not lead.
        index = self.currentIndex() if self.current_field() == path else self.index_of(path)
        if not index.isValid():
            return
        edited = [cell.edits for cell in self.row_at(index).cells]
        column = next((number for number, own in enumerate(edited) if own and path[: len(own)] == own), None)
        index = index.siblingAtColumn(max(self.currentIndex().column(), NAME) if column is None else column)
        self.selectionModel().setCurrentIndex(
            index, _Select.NoUpdate if keep_selection else _Select.ClearAndSelect | _Select.Rows
        )

    def begin_editing(self, path: JsonPath, *, keep_selection: bool = False) -> None:
        self.setFocus()
        self.go_to(path, keep_selection=keep_selection)
        if self.current_field() == path:
            self.edit(self.currentIndex())

    def narrow(self, words: str) -> None:
        """Shows the rows that hold these words, with the rows above and below them."""
        self._words, self.filtered_out = words, set()
        self._narrow(QModelIndex(), self.rows, is_matched=not words)
        if self.currentIndex().isValid() and self.row_at(self.currentIndex()).path in self.filtered_out:
            self.selectionModel().clearCurrentIndex()
        self._report_move()

    def go_to_match(self) -> None:
        """Moves to the value of the first row that holds the filter's words."""
        self.setFocus()
        if self._words and (row := next(filter(self._matches, _descend(self.rows)), None)):
            self.go_to(row.cells[VALUE].edits or row.path)

    def moveCursor(self, action: QTreeView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Tab in a field goes on to the next field, where Qt would go to the next row."""
        index = self.currentIndex()
        if action not in (self.CursorAction.MoveNext, self.CursorAction.MovePrevious) or not index.isValid():
            return super().moveCursor(action, modifiers)
        step = 1 if action == self.CursorAction.MoveNext else -1
        row, columns = index.siblingAtColumn(NAME), COLUMNS[index.column() :: step][1:]
        while row.isValid():
            for column in columns:
                if self.row_at(row).cells[column].edits:
                    return row.siblingAtColumn(column)
            row, columns = self.indexBelow(row) if step > 0 else self.indexAbove(row), COLUMNS[::step]
        return QModelIndex()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left and Right walk along a row's fields. At its ends they fold and unfold it."""
        index, key = self.currentIndex(), event.key()
        is_plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if is_plain and index.isValid() and self.state() != self.State.EditingState:
            fields = [number for number, cell in enumerate(self.row_at(index).cells) if cell.edits]
            if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2) and fields:
                path = self.current_field() or self._field_at(index.siblingAtColumn(fields[0]))
                self.begin_editing(path, keep_selection=True)
                return
            if key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
                ahead = min((number for number in fields if number > index.column()), default=None)
                behind = max((number for number in fields if number < index.column()), default=None)
                column = ahead if key == Qt.Key.Key_Right else behind
                self.selectionModel().setCurrentIndex(index.siblingAtColumn(column or NAME), _Select.NoUpdate)
                if column is not None:
                    return
        super().keyPressEvent(event)

    def _field_at(self, index: Index) -> JsonPath:
        path = self.row_at(index).cells[index.column()].edits
        assert path
        return path

    def _clear(self) -> None:
        self._show([])

    def _refresh(self) -> None:
        """While the text cannot be parsed, the last rows stay, greyed."""
        is_broken = bool(self.session.checked) and isinstance(self.session.document.parsed, JsonFault)
        self.setEnabled(not is_broken)
        if not is_broken:
            self._show(self._config_rows.of(self.session))

    def _show(self, rows: list[TreeRow]) -> None:
        old, self.rows, self._is_updating = self.rows, rows, True
        if rows != old:
            self.scheduleDelayedItemsLayout()  # or each cell that changes has the columns measured again
        self._update(self.items.invisibleRootItem(), old, rows)
        self._is_updating = False
        if rows and not old:
            self.setFirstColumnSpanned(0, QModelIndex(), True)  # an op_type is often long
        if self._words:
            self.narrow(self._words)

    def _update(self, parent: QStandardItem, old: list[TreeRow], rows: list[TreeRow]) -> None:
        """Updates the items in place, which keeps the selection and the unfolded rows."""
        parent.setRowCount(min(len(old), len(rows)))
        for number, row in enumerate(rows):
            was = old[number] if number < len(old) else TreeRow((), [])
            if row == was:
                continue
            if not was.cells:
                parent.appendRow([self._filled(QStandardItem(), cell, column) for column, cell in enumerate(row.cells)])
            for column, (before, cell) in enumerate(zip(was.cells, row.cells, strict=False)):
                if cell != before:
                    self._filled(parent.child(number, column), cell, column)
            self._update(parent.child(number), was.children, row.children)
            if row.unfolded != was.unfolded:
                self.setExpanded(parent.child(number).index(), row.unfolded)

    def _filled(self, item: QStandardItem, cell: Cell, column: int) -> QStandardItem:
        item.setText(cell.text)
        item.setEditable(cell.edits is not None)
        if cell.text or item.toolTip():
            font = monospace() if column == VALUE else self.font()
            font.setBold(cell.bold)
            item.setFont(font)
            item.setToolTip(tooltip(cell.tip))
            item.setForeground(QColor(getattr(colours(), cell.tone)))
        return item

    def _narrow(self, parent: QModelIndex, rows: list[TreeRow], is_matched: bool) -> bool:
        shown = []
        for number, row in enumerate(rows):
            index = self.items.index(number, NAME, parent)
            matches = is_matched or self._matches(row)
            holds_match = self._narrow(index, row.children, matches)
            shown.append(matches or holds_match)
            if not shown[-1]:
                self.filtered_out.add(row.path)
            if self.isRowHidden(number, parent) == shown[-1]:
                self.setRowHidden(number, parent, not shown[-1])
            if holds_match and not matches:
                self.expand(index)
        return any(shown)

    def _matches(self, row: TreeRow) -> bool:
        return has_words(" ".join(cell.text for cell in row.cells), self._words)

    def _report_move(self) -> None:
        if not self._is_updating:
            self.moved.emit()

    def _announce(self, current: QModelIndex) -> None:
        if current.isValid() and not (self._is_following or self._is_updating):
            self._is_following = True
            self.session.select(self.row_at(current).path)
            self._is_following = False

    def _follow(self) -> None:
        if not self._is_following:
            self._is_following = True
            self.go_to(self.session.selection)
            self._is_following = False


def _descend(rows: list[TreeRow]) -> Iterator[TreeRow]:
    for row in rows:
        yield row
        yield from _descend(row.children)


def _way_to(rows: list[TreeRow], path: JsonPath) -> Iterator[int]:
    """Row numbers from the top. The settings of the config lie under its op_type."""
    for number, row in enumerate(rows):
        is_setting = row.path == ("op_type",) and any(path[:1] == child.path for child in row.children)
        if is_setting or path[: len(row.path)] == row.path:
            yield number
            yield from _way_to(row.children, path)
            return
