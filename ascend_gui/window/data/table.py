"""The numbers around the cursor, as a table that copies as text."""

from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QTableView

from ascend_gui.diff.pictures.layers import FAILS, PRESENT, LayerCells
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.window.data.cells import cell_text, judged_cells
from ascend_gui.window.data.view import View
from ascend_gui.window.widgets.theme import colours, monospace

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_SIDE = 256


class Excerpt(NamedTuple):
    view: View
    rows: range
    columns: range
    cells: LayerCells

    def text(self, row: int, column: int) -> str:
        marks = int(self.cells.marks[row, column])
        return cell_text(self.view.layer, self.cells.values[row, column], marks) if marks else ""


def excerpt(view: View) -> Job[Excerpt]:
    (row, column), plane = view.cursor, view.plane
    rows, columns = _around(row, plane.height), _around(column, plane.width)
    yield 0
    return Excerpt(view, rows, columns, judged_cells(view.layer, view.errors, plane, rows, columns))


def _around(at: int, size: int) -> range:
    start = max(0, min(at - _SIDE // 2, size - _SIDE))
    return range(start, min(start + _SIDE, size))


class _Model(QAbstractTableModel):
    excerpt: Excerpt | None = None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.excerpt.rows) if self.excerpt else 0

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.excerpt.columns) if self.excerpt else 0

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not self.excerpt or role != Qt.ItemDataRole.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return self.excerpt.view.row_name(self.excerpt.rows.start + section)
        return str(self.excerpt.columns.start + section)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        assert self.excerpt
        if role == Qt.ItemDataRole.DisplayRole:
            return self.excerpt.text(index.row(), index.column())
        if role == Qt.ItemDataRole.ForegroundRole:
            marks = self.excerpt.cells.marks[index.row(), index.column()]
            return QColor(colours().bad if marks & FAILS else colours().text if marks & PRESENT else colours().muted)
        return Qt.AlignmentFlag.AlignCenter if role == Qt.ItemDataRole.TextAlignmentRole else None


class CellTable(QTableView):
    chosen = Signal(object)  # a storage index

    def __init__(self) -> None:
        super().__init__()
        self.cells = _Model(self)
        self.setModel(self.cells)
        self.setFont(monospace())
        self.setAccessibleName(_("Table"))
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.activated.connect(self._choose)

    def fill(self, excerpt: Excerpt | None) -> None:
        self.cells.beginResetModel()
        self.cells.excerpt = excerpt
        self.cells.endResetModel()
        if excerpt:
            row, column = excerpt.view.cursor
            index = self.cells.index(row - excerpt.rows.start, column - excerpt.columns.start)
            self.setCurrentIndex(index)
            self.scrollTo(index, self.ScrollHint.PositionAtCenter)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and self.cells.excerpt:
            QApplication.clipboard().setText(self._selected_text(self.cells.excerpt))
        else:
            super().keyPressEvent(event)

    def _choose(self, index: QModelIndex) -> None:
        if shown := self.cells.excerpt:
            self.chosen.emit(shown.view.plane.offset(shown.rows[index.row()], shown.columns[index.column()]))

    def _selected_text(self, excerpt: Excerpt) -> str:
        chosen, selection = np.zeros(excerpt.cells.marks.shape, bool), self.selectionModel().selection()
        for box in map(selection.at, range(selection.count())):
            chosen[box.top() : box.bottom() + 1, box.left() : box.right() + 1] = True
        lines = (
            "\t".join(excerpt.text(row, column) for column in np.flatnonzero(chosen[row]).tolist())
            for row in np.flatnonzero(chosen.any(axis=1)).tolist()
        )
        return "".join(f"{line}\n" for line in lines)
