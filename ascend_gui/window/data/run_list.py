"""The first runs of failing elements, as a list."""

from bisect import bisect_right

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QTreeWidget, QTreeWidgetItem

from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.diff.verdict.mismatches import FailingRun, run_headings, run_row
from ascend_gui.i18n import _
from ascend_gui.window.widgets.theme import colours, monospace


class RunList(QTreeWidget):
    chosen = Signal(object)  # a storage index

    def __init__(self) -> None:
        super().__init__()
        self.runs: list[FailingRun] = []
        self._none_fails = False
        self.setHeaderLabels(run_headings())
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setFont(monospace())
        self.setAccessibleName(_("Mismatches"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setSectionResizeMode(self.header().ResizeMode.Stretch)
        self.currentItemChanged.connect(self._choose)
        self.itemClicked.connect(self._choose)

    def fill(self, comparison: Comparison | None, runs: list[FailingRun]) -> None:
        self.clear()
        self.runs, self._none_fails = runs, bool(comparison and not comparison.mismatches)
        self.setHeaderHidden(not runs)
        if comparison and runs:
            rows = [run_row(comparison, run) for run in runs]
            self.addTopLevelItems([QTreeWidgetItem(cells) for cells in rows])
            widest = max((cells[0] for cells in rows), key=len)
            self.header().setSectionResizeMode(0, self.header().ResizeMode.Interactive)
            self.setColumnWidth(0, self.fontMetrics().horizontalAdvance(f"{widest:<14}  "))

    def select_run_at(self, index: int) -> None:
        """Select the failing run that holds this element, if there is one."""
        row = bisect_right(self.runs, index, key=lambda run: run.start) - 1
        is_inside = row >= 0 and index < self.runs[row].start + self.runs[row].length
        with QSignalBlocker(self):
            self.setCurrentIndex(self.model().index(row if is_inside else -1, 0))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.runs:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                painter.setFont(QApplication.font())
                text = _("No element fails.") if self._none_fails else _("Failing elements are listed here.")
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, text)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item and self.hasFocus():
            self.chosen.emit(self.runs[self.indexOfTopLevelItem(item)].start)
