"""The numbers around the cursor, as a table that copies as text."""

from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QTableView

from ascend_gui.diff.layers import FAILS, PRESENT, Cells, Layer, read_cells
from ascend_gui.diff.plane import Plane
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.window.data.overlay import cell_text
from ascend_gui.window.theme import colours, monospace

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_SIDE = 256


class Excerpt(NamedTuple):
    layer: Layer
    rows: range
    columns: range
    cells: Cells
    cursor: tuple[int, int]


class _Model(QAbstractTableModel):
    excerpt: Excerpt | None = None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.excerpt.rows) if self.excerpt else 0

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.excerpt.columns) if self.excerpt else 0

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self.excerpt and role == Qt.ItemDataRole.DisplayRole:
            return str(
                (self.excerpt.rows if orientation == Qt.Orientation.Vertical else self.excerpt.columns).start + section
            )
        return None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        assert self.excerpt
        value, marks = (array[index.row(), index.column()] for array in self.excerpt.cells)
        if role == Qt.ItemDataRole.DisplayRole:
            return cell_text(self.excerpt.layer, value, marks) if marks else ""
        if role == Qt.ItemDataRole.ForegroundRole:
            return QColor(colours().bad if marks & FAILS else colours().text if marks & PRESENT else colours().muted)
        return Qt.AlignmentFlag.AlignCenter if role == Qt.ItemDataRole.TextAlignmentRole else None


class Table(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.cells = _Model(self)
        self.setModel(self.cells)
        self.setFont(monospace())
        self.setAccessibleName(_("Table"))
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)

    @staticmethod
    def excerpt(layer: Layer, plane: Plane, cursor: tuple[int, int]) -> Job[Excerpt]:
        rows, columns = (
            range(size)[max(0, min(at - _SIDE // 2, size - _SIDE)) :][:_SIDE]
            for at, size in zip(cursor, (plane.height, plane.width), strict=True)
        )
        yield 0
        return Excerpt(layer, rows, columns, read_cells(layer, plane, rows, columns), cursor)

    def fill(self, excerpt: Excerpt | None) -> None:
        self.cells.beginResetModel()
        self.cells.excerpt = excerpt
        self.cells.endResetModel()
        if excerpt:
            index = self.cells.index(excerpt.cursor[0] - excerpt.rows.start, excerpt.cursor[1] - excerpt.columns.start)
            self.setCurrentIndex(index)
            self.scrollTo(index, self.ScrollHint.PositionAtCenter)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        lines: dict[int, list[str]] = {}
        for index in sorted(self.selectedIndexes(), key=lambda index: (index.row(), index.column())):
            lines.setdefault(index.row(), []).append(index.data())
        QApplication.clipboard().setText("".join("\t".join(line) + "\n" for line in lines.values()))
