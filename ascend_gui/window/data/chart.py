"""A histogram, or the values along a row."""

from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ascend_gui.diff.pictures.colours import MARKS
from ascend_gui.diff.pictures.histogram import Histogram
from ascend_gui.diff.pictures.layers import FAILS
from ascend_gui.diff.pictures.raster import Raster
from ascend_gui.window.widgets.theme import colour_plot, colours


class Row(NamedTuple):
    sides: dict[str, Raster]  # by name, the actual first
    cursor: int  # a column


class Chart(QWidget):
    """Its plot is made on first use, which keeps the start fast."""

    def __init__(self) -> None:
        super().__init__()
        self.plot: Any = None
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 4, 8, 0)

    def clear(self) -> None:
        if not self.plot:
            self.plot = pg.PlotWidget(enableMenu=False)
            self.plot.addLegend(offset=(-4, 1), colCount=2)
            colour_plot(self.plot)
            self._column.addWidget(self.plot)
        self.plot.clear()
        self.plot.enableAutoRange()

    def draw_histogram(self, counts: Histogram) -> None:
        """Heights are logarithms, so that one element among millions still shows."""
        self.clear()
        lefts, rights, totals = counts.edges[:-1], counts.edges[1:], counts.passing + counts.failing
        for numbers, colour in ((totals, colours().accent), (counts.failing, MARKS[FAILS].colour)):
            heights = np.log10(np.maximum(10 * numbers, 1))
            self.plot.addItem(pg.BarGraphItem(x0=lefts, x1=rights, height=heights, brush=colour, pen=colours().surface))
        digits = len(str(totals.max()))
        powers = range(0, digits, -(-digits // 4))
        self.plot.getAxis("left").setTicks([[(power + 1, f"{10**power:,}") for power in powers]])

    def draw_row(self, row: Row) -> None:
        """Each point's low and high, so that a spike in a long row survives."""
        self.clear()
        self.plot.addItem(pg.InfiniteLine(row.cursor, pen=pg.mkPen(colours().muted, style=Qt.PenStyle.DashLine)))
        for depth, ((name, raster), colour) in enumerate(
            zip(row.sides.items(), (colours().accent, colours().warning), strict=False)
        ):
            values = np.stack([raster.low[0], raster.high[0]], axis=1).ravel().astype(float)
            curve = self.plot.plot(np.repeat(raster.columns, 2), values, pen=colour, name=name, connect="finite")
            curve.setZValue(-depth)
