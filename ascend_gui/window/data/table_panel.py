"""A table of many comparisons, with a plot of their errors."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSortFilterProxyModel, Qt, Signal
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QHeaderView, QLineEdit, QTreeView, QVBoxLayout, QWidget

from ascend_gui.diff.pictures.colours import MARKS
from ascend_gui.diff.pictures.layers import FAILS
from ascend_gui.i18n import _
from ascend_gui.tensors.filetypes.members import name_order
from ascend_gui.window.widgets.basics import label, row, set_tone, tooltip
from ascend_gui.window.widgets.theme import colour_plot, colours
from ascend_gui.workflows.compare.error_plot import ErrorPlot
from ascend_gui.workflows.compare.table import Table, headings

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_NUMBER, _NAME, _SHAPE, _VERDICT, _ERROR = range(5)
_ROOT = QModelIndex()


class _Rows(QAbstractTableModel):
    """A job adds rows to the table in its own thread. Only the first `count` are on show."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table, self.count = Table(), 0

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return _ERROR + 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return ["#", *headings()[:-1], _("Error")][section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        entry = self.table.rows[index.row()]
        if role == Role.DisplayRole:
            return [str(index.row() + 1), *entry.cells()][index.column()]
        if role == Role.ToolTipRole:
            return tooltip(f"{entry.name}\n{entry.message}".strip())
        if role == Role.ForegroundRole and index.column() == _VERDICT:
            return QColor({True: colours().good, False: colours().bad, None: colours().muted}[entry.passes])
        if role == Role.FontRole and entry is self.table.divergence:
            font = QFont()
            font.setBold(True)
            return font
        return None


class _ShownRows(QSortFilterProxyModel):
    def __init__(self, rows: _Rows) -> None:
        super().__init__(rows)
        self.rows, self.text, self.only_failing = rows, "", False
        self.setSourceModel(rows)

    def filterAcceptsRow(self, number: int, parent: Index) -> bool:
        entry = self.rows.table.rows[number]
        return self.text in entry.name.casefold() and (entry.passes is False or not self.only_failing)

    def lessThan(self, left: Index, right: Index) -> bool:
        return bool(self._key(left) < self._key(right))

    def _key(self, index: Index) -> Any:
        entry, column = self.rows.table.rows[index.row()], index.column()
        if column == _ERROR:
            return -1 if entry.error is None else entry.error
        return index.row() if column == _NUMBER else name_order(entry.cells()[column - 1])


class TablePanel(QWidget):
    chosen = Signal(object)  # a TableRow

    def __init__(self) -> None:
        super().__init__()
        self.headline, self.summary = label(bold=True, wrap=True), label(wrap=True)
        self.filter = QLineEdit(placeholderText=_("Filter by name"), clearButtonEnabled=True)
        self.only_failing = QCheckBox(_("Only failing"))
        self.rows = _Rows(self)
        self.shown = _ShownRows(self.rows)
        self.view = QTreeView(rootIsDecorated=False, uniformRowHeights=True, allColumnsShowFocus=True)
        self.view.setModel(self.shown)
        self.plot = pg.PlotWidget(enableMenu=False)
        self.points, self.cursor_line = pg.ScatterPlotItem(pen=None), pg.InfiniteLine()
        self._build()
        self.filter.textChanged.connect(self._filter)
        self.only_failing.toggled.connect(self._filter)
        self.view.selectionModel().currentRowChanged.connect(self._choose)
        self.points.sigClicked.connect(self._choose_point)

    @property
    def table(self) -> Table:
        return self.rows.table

    def show_table(self, table: Table, *, is_complete: bool = True) -> None:
        self.rows.beginResetModel()
        self.rows.table, self.rows.count = table, 0
        self.rows.endResetModel()
        self.cursor_line.hide()
        self.sync(is_complete=is_complete)

    def sync(self, *, is_complete: bool = False) -> None:
        """Show the rows that the table has gained. There is no Pass until it is complete."""
        table, count = self.table, len(self.table.rows)
        if count > self.rows.count:
            self.rows.beginInsertRows(_ROOT, self.rows.count, count - 1)
            self.rows.count = count
            self.rows.endInsertRows()
            for column in (_NUMBER, _SHAPE, _VERDICT, _ERROR):
                self.view.resizeColumnToContents(column)
        self.headline.setText(f"{table.headline if is_complete else _('Comparing…')}: {table.count_text}")
        set_tone(self.headline, {True: "good", False: "bad", None: "muted"}[table.passed if is_complete else None])
        self.summary.setText(
            "\n".join(filter(None, [table.divergence_text * (is_complete or bool(table.divergence)), *table.notes]))
        )
        self.setToolTip(tooltip(table.title))
        self.restyle()

    def select(self, number: int) -> None:
        """The row with this number in the table. A filter that hides it is cleared."""
        if not self.shown.filterAcceptsRow(number, _ROOT):
            self.filter.clear()
            self.only_failing.setChecked(False)
        self.view.setCurrentIndex(index := self.shown.mapFromSource(self.rows.index(number, _NAME)))
        self.view.scrollTo(index, QAbstractItemView.ScrollHint.PositionAtCenter)

    def restyle(self) -> None:
        rows = self.table.rows[: self.rows.count]
        plot, brushes = ErrorPlot.of(rows), (pg.mkBrush(MARKS[FAILS].colour), pg.mkBrush(colours().accent))
        self.points.setData(
            [number + 1 for number in plot.heights],
            list(plot.heights.values()),
            brush=[brushes[bool(rows[number].passes)] for number in plot.heights],
            size=[12 if rows[number] is self.table.divergence else 6 for number in plot.heights],
        )
        self.cursor_line.setPen(pg.mkPen(colours().muted, style=Qt.PenStyle.DashLine))
        self.plot.getAxis("left").setTicks([plot.ticks])
        self.plot.setRange(xRange=(0, len(rows) + 1), yRange=(plot.bottom, plot.top))
        self.plot.setVisible(len(plot.heights) > 2)
        colour_plot(self.plot)

    def _build(self) -> None:
        self.plot.addItem(self.cursor_line)
        self.plot.addItem(self.points)
        self.plot.setMouseEnabled(y=False)
        self.plot.setFixedHeight(8 * self.fontMetrics().height())
        self.plot.setAccessibleName(_("Relative error"))
        self.filter.setAccessibleName(_("Filter by name"))
        self.view.setAccessibleName(_("Tensors"))
        self.view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.view.header().setStretchLastSection(False)
        self.view.header().setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        self.view.header().setResizeContentsPrecision(200)
        self.view.header().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.view.setSortingEnabled(True)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(9, 8, 3, 4)
        for widget in (self.headline, self.summary, self.plot, row(self.filter, self.only_failing), self.view):
            self.column.addWidget(widget)

    def _filter(self) -> None:
        self.shown.text, self.shown.only_failing = self.filter.text().casefold(), self.only_failing.isChecked()
        self.shown.invalidate()

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            number = self.shown.mapToSource(index).row()
            self.cursor_line.setPos(number + 1)
            self.cursor_line.show()
            self.chosen.emit(self.table.rows[number])

    def _choose_point(self, _item: object, points: Any) -> None:
        self.select(round(points[0].pos().x()) - 1)
