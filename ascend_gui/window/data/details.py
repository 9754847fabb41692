"""The tabs under the heatmap. Only the one in front does any work."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabWidget

from ascend_gui.diff.pictures.histogram import histogram
from ascend_gui.diff.pictures.raster import pixel_cells, rasterize
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.diff.verdict.mismatches import FailingRun, first_runs
from ascend_gui.i18n import _, ngettext
from ascend_gui.jobs import Job
from ascend_gui.window.data.chart import Chart, Row
from ascend_gui.window.data.run_list import RunList
from ascend_gui.window.data.table import CellTable, excerpt
from ascend_gui.window.data.view import View
from ascend_gui.window.state.runner import Runner
from ascend_gui.window.state.session import ignore_failure

_LISTED_RUNS = 1000
_PLOTTED_POINTS = 2048


class Details(QTabWidget):
    chosen = Signal(object)  # a storage index

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self.runner = runner
        self.comparison: Comparison | None = None
        self.view: View | None = None
        self._drawn: object = None
        self.runs, self.histogram, self.row_plot, self.table = RunList(), Chart(), Chart(), CellTable()
        pages = self.runs, self.histogram, self.row_plot, self.table
        for page, title in zip(pages, (_("Mismatches"), _("Histogram"), _("Row plot"), _("Table")), strict=True):
            self.addTab(page, title)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.currentChanged.connect(self._draw)
        self.runs.chosen.connect(self.chosen)
        self.table.chosen.connect(self.chosen)

    def list_runs(self, comparison: Comparison | None) -> None:
        self.comparison = comparison
        self.runner.cancel("runs")
        self._take_runs([])
        if comparison and comparison.mismatches:
            self.runner.start("runs", first_runs(comparison, _LISTED_RUNS + 1), self._take_runs, ignore_failure)

    def follow(self, view: View | None) -> None:
        self.view = view
        self._select_run()
        self._draw()

    def restyle(self) -> None:
        self._drawn = None
        self._draw()

    def _take_runs(self, runs: list[FailingRun]) -> None:
        self.runs.fill(self.comparison, runs[:_LISTED_RUNS])
        counted = ngettext("{count:,} failing range", "{count:,} failing ranges", len(runs))
        if len(runs) > _LISTED_RUNS:
            counted = _("First {count:,} failing ranges")
        self.setTabText(0, counted.format(count=len(self.runs.runs)) if runs else _("Mismatches"))
        self._select_run()

    def _select_run(self) -> None:
        if self.view:
            self.runs.select_run_at(self.view.plane.offset(*self.view.cursor))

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
                page.clear()
        elif page is self.histogram:
            job = histogram(view.layer, view.limits if view.is_whole else None)
            self.runner.start("details", job, self.histogram.draw_histogram, ignore_failure)
        elif page is self.row_plot:
            self.runner.start("details", _row(view), self.row_plot.draw_row, ignore_failure)
        elif page is self.table:
            self.runner.start("details", excerpt(view), self.table.fill, ignore_failure)


def _row(view: View) -> Job[Row]:
    (row, column), width, rasters = view.cursor, view.plane.width, {}
    columns = pixel_cells(0, width, width, _PLOTTED_POINTS)
    for name, layer in view.sides.items():
        rasters[name] = yield from rasterize(layer, view.plane, range(row, row + 1), columns)
    return Row(rasters, column)
