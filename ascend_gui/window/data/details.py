"""The tabs under the heatmap. Only the one in front does any work."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QTabWidget, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ascend_gui.diff.colours import MARKS
from ascend_gui.diff.comparison import Comparison
from ascend_gui.diff.histogram import Histogram, histogram
from ascend_gui.diff.layers import FAILS, Layer, Values
from ascend_gui.diff.mismatches import FailingRun, first_runs, run_headings, run_row
from ascend_gui.diff.plane import Plane
from ascend_gui.diff.raster import Raster, pixel_cells, rasterize
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.window.data.table import Table
from ascend_gui.window.runner import Runner
from ascend_gui.window.theme import colours, monospace

_LISTED_RUNS = 1000
_PLOTTED_POINTS = 2048


@dataclass(frozen=True)
class View:
    """What the heatmap shows."""

    layer: Layer
    limits: tuple[float, float]
    plane: Plane
    cursor: tuple[int, int]
    sides: dict[str, Values]


class RunList(QTreeWidget):
    chosen = Signal(object)  # a storage index

    def __init__(self) -> None:
        super().__init__()
        self.runs: list[FailingRun] = []
        self.setHeaderLabels(run_headings())
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setFont(monospace())
        self.setAccessibleName(_("Mismatches"))
        self.header().setSectionResizeMode(self.header().ResizeMode.Stretch)
        self.currentItemChanged.connect(self._choose)
        self.itemClicked.connect(self._choose)

    def fill(self, comparison: Comparison | None, runs: list[FailingRun]) -> None:
        self.clear()
        self.runs = runs
        self.addTopLevelItems([QTreeWidgetItem(run_row(comparison, run)) for run in runs if comparison])

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.runs:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                painter.setFont(QApplication.font())
                painter.drawText(
                    self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, _("Failing elements are listed here.")
                )

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item and self.hasFocus():
            self.chosen.emit(self.runs[self.indexOfTopLevelItem(item)].start)


class Chart(QWidget):
    """Its plot is made on first use, which keeps the start fast."""

    def __init__(self) -> None:
        super().__init__()
        self.plot: Any = None
        QVBoxLayout(self).setContentsMargins(0, 4, 8, 0)

    def cleared(self) -> Any:
        if not self.plot:
            self.plot = pg.PlotWidget(background=colours().surface, enableMenu=False)
            self.plot.addLegend(offset=(-4, 1), labelTextColor=colours().text, brush=colours().surface, colCount=2)
            for side in ("left", "bottom"):
                self.plot.getAxis(side).setPen(colours().border)
                self.plot.getAxis(side).setTextPen(colours().muted)
            layout = self.layout()
            assert layout
            layout.addWidget(self.plot)
        self.plot.clear()
        self.plot.enableAutoRange()
        return self.plot

    def draw_histogram(self, counts: Histogram) -> None:
        """Heights are logarithms, so that one element among millions still shows."""
        plot, edges = self.cleared(), counts.edges
        for numbers, colour in (
            (counts.passing + counts.failing, colours().accent),
            (counts.failing, MARKS[FAILS].colour),
        ):
            heights = np.log10(np.maximum(10 * numbers, 1))
            plot.addItem(
                pg.BarGraphItem(x0=edges[:-1], x1=edges[1:], height=heights, brush=colour, pen=colours().surface)
            )
        plot.getAxis("left").setTicks(
            [[(power + 1, f"{10**power:,}") for power in range(0, 13, 1 + (counts.passing.max() > 1e5))]]
        )

    def draw_rows(self, rasters: dict[str, Raster]) -> None:
        """Each point's low and high, so that a spike in a long row survives."""
        plot = self.cleared()
        for (name, raster), colour in zip(
            reversed(rasters.items()), (colours().warning, colours().accent), strict=False
        ):
            values = np.stack([raster.low[0], raster.high[0]], axis=1).ravel().astype(float)
            plot.plot(np.repeat(raster.columns, 2), values, pen=colour, name=name, connect="finite")


class Details(QTabWidget):
    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self.runner = runner
        self.comparison: Comparison | None = None
        self.view: View | None = None
        self._drawn: object = None
        self.runs, self.histogram, self.row_plot, self.table = RunList(), Chart(), Chart(), Table()
        pages = self.runs, self.histogram, self.row_plot, self.table
        for page, title in zip(pages, (_("Mismatches"), _("Histogram"), _("Row plot"), _("Table")), strict=True):
            self.addTab(page, title)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.currentChanged.connect(self._draw)

    def list_runs(self, comparison: Comparison | None) -> None:
        self.comparison = comparison
        self.runner.cancel("runs")
        self._take_runs([])
        if comparison and comparison.mismatches:
            self.runner.start("runs", first_runs(comparison, _LISTED_RUNS + 1), self._take_runs, str)

    def follow(self, view: View | None) -> None:
        self.view = view
        self._draw()

    def _take_runs(self, runs: list[FailingRun]) -> None:
        self.runs.fill(self.comparison, runs[:_LISTED_RUNS])
        counted = (
            _("Mismatches (first {count:,} runs)") if len(runs) > _LISTED_RUNS else _("Mismatches (runs: {count:,})")
        )
        self.setTabText(0, counted.format(count=len(self.runs.runs)) if runs else _("Mismatches"))

    def _draw(self) -> None:
        view, page = self.view, self.currentWidget()
        wanted = page, view and (view.layer if page is self.histogram else view)
        if wanted == self._drawn:
            return
        self._drawn = wanted
        self.runner.cancel("details")
        if not view:
            self.table.fill(None)
            if isinstance(page, Chart):
                page.cleared()
        elif page is self.histogram:
            self.runner.start("details", histogram(view.layer, *view.limits), self.histogram.draw_histogram, str)
        elif page is self.row_plot:
            self.runner.start("details", _rows(view), self.row_plot.draw_rows, str)
        elif page is self.table:
            self.runner.start("details", self.table.excerpt(view.layer, view.plane, view.cursor), self.table.fill, str)


def _rows(view: View) -> Job[dict[str, Raster]]:
    width, row, rasters = view.plane.width, view.cursor[0], {}
    for name, layer in view.sides.items():
        rasters[name] = yield from rasterize(
            layer, view.plane, range(row, row + 1), pixel_cells(0, width, width, _PLOTTED_POINTS)
        )
    return rasters
