"""One or two heatmaps on one camera, with their legend."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from ascend_gui.diff.pictures.colours import Scale, marks_in
from ascend_gui.diff.pictures.grids import Grouping
from ascend_gui.diff.pictures.layers import ErrorLayer, Layer
from ascend_gui.diff.pictures.overview import overview
from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.diff.pictures.raster import Pyramid
from ascend_gui.jobs import Job, subjob
from ascend_gui.window.data.axis import Labels
from ascend_gui.window.data.heatmap import Heatmap, Shown
from ascend_gui.window.data.legend import Legend
from ascend_gui.window.state.empty_state import EmptyState
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import label
from ascend_gui.window.widgets.theme import DARK, colours

_KEPT_PYRAMIDS = 5


class Canvas(QWidget):
    picked = Signal(object)  # a storage index
    flipped = Signal(bool)
    drawn = Signal()  # `scale` is new

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.runner = session.runner
        self.plane = Plane.folded(1)
        self.row_labels = Labels()
        self.errors: ErrorLayer | None = None  # with them, the numbers of a side show which fail
        self.layers: dict[str, Layer] = {}  # by title
        self.scale: Scale | None = None
        self.limits = 0.0, 0.0  # of the first layer
        self.heatmaps: list[Heatmap] = []
        self.titles = [label(tone="muted"), label(tone="muted")]
        self.legend = Legend()
        self.empty = EmptyState(session)
        self._on_scale: Sequence[Layer] = ()
        self._pyramids: dict[Layer, Pyramid] = {}
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(0)
        self.grid.setRowStretch(1, 1)
        self.grid.addWidget(self.legend, 1, 2)
        self.grid.addWidget(self.empty, 1, 0, 1, 3)
        for column, title in enumerate(self.titles):
            self.grid.addWidget(title, 0, column, Qt.AlignmentFlag.AlignHCenter)
        self.heatmap = self._add_heatmap()
        self.show_nothing("")

    @property
    def is_drawn(self) -> bool:
        """False while it shows a message, or the last picture in place of one that is on its way."""
        return bool(self.layers) and all(layer in self._pyramids for layer in self._on_scale)

    def show_nothing(self, message: str) -> None:
        self.runner.cancel("overview")
        self.layers, self.scale, self._pyramids = {}, None, {}
        self.empty.say(message)
        self._arrange()
        for heatmap in self.heatmaps:
            heatmap.display(None)
        self.drawn.emit()

    def show_layers(
        self, plane: Plane, row_labels: Labels, layers: dict[str, Layer], on_scale: Sequence[Layer]
    ) -> None:
        """`on_scale` holds all layers that share one colour scale, shown or not."""
        if plane != self.plane:
            self._pyramids = {}
        self.plane, self.row_labels, self.layers, self._on_scale = plane, row_labels, layers, on_scale
        if len(layers) > len(self.heatmaps):
            self._add_heatmap()
        self._arrange()
        self.runner.cancel("overview")
        if missing := [layer for layer in on_scale if layer not in self._pyramids]:
            self.runner.start("overview", _overviews(missing, plane), self._draw, self.show_nothing)
        else:
            self._draw({})

    def restyle(self) -> None:
        if self.is_drawn:
            self._draw({})

    def set_grid(self, grouping: Grouping | None, caption: str) -> None:
        for heatmap in self.heatmaps:
            heatmap.overlay.grouping, heatmap.overlay.caption = grouping, caption
            heatmap.redraw()

    def set_cursor(self, index: int | None) -> None:
        cell = None if index is None else self.plane.cell(index)
        for heatmap in self.heatmaps:
            heatmap.overlay.cursor = cell
            heatmap.viewport().update()

    def _add_heatmap(self) -> Heatmap:
        """The second heatmap is made on first use, which keeps the start fast."""
        heatmap = Heatmap(self.runner, f"heatmap {len(self.heatmaps)}")
        if self.heatmaps:
            heatmap.set_plane(self.heatmap.plane)
            heatmap.camera.setRange(self.heatmap.camera.viewRect(), padding=0)
        heatmap.picked.connect(self._pick)
        heatmap.flipped.connect(self.flipped)
        heatmap.camera.sigRangeChanged.connect(self._share_camera)
        self.grid.addWidget(heatmap, 1, len(self.heatmaps))
        self.heatmaps.append(heatmap)
        return heatmap

    def _arrange(self) -> None:
        self.empty.setVisible(not self.layers)
        self.legend.setVisible(bool(self.layers))
        for column, title in enumerate(self.titles):
            title.setVisible(len(self.layers) > 1)
            self.grid.setColumnStretch(column, column < len(self.layers))
        for title, text in zip(self.titles, self.layers, strict=False):
            title.setText(text)
        for column, heatmap in enumerate(self.heatmaps):
            heatmap.setVisible(column < len(self.layers))

    def _draw(self, fresh: dict[Layer, Pyramid]) -> None:
        wanted = {layer: fresh.get(layer) or self._pyramids[layer] for layer in self._on_scale}
        others = [item for item in self._pyramids.items() if item[0] not in wanted]
        self._pyramids = dict([*others, *wanted.items()][-_KEPT_PYRAMIDS:])
        self.scale = Scale.covering([pyramid.base for pyramid in wanted.values()], is_dark=colours() is DARK)
        self.limits = wanted[next(iter(self.layers.values()))].base.limits()
        for heatmap in self.heatmaps:
            heatmap.row_axis.labels = self.row_labels
            heatmap.set_plane(self.plane)
        for heatmap, layer in zip(self.heatmaps, self.layers.values(), strict=False):
            heatmap.display(Shown(layer, wanted[layer], self.scale, self.errors))
        marks = (mark for layer in self.layers.values() for mark in marks_in(wanted[layer].base, self.scale))
        self.legend.explain(self.scale, list(dict.fromkeys(marks)))
        self.drawn.emit()

    def _share_camera(self, camera: object, ranges: list[list[float]]) -> None:
        for heatmap in self.heatmaps:
            if heatmap.camera is not camera and heatmap.plane == self.plane and heatmap.camera.viewRange() != ranges:
                heatmap.camera.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def _pick(self, cell: tuple[int, int]) -> None:
        if 0 <= cell[0] < self.plane.height and 0 <= cell[1] < self.plane.width:
            self.picked.emit(self.plane.offset(*cell))


def _overviews(layers: Sequence[Layer], plane: Plane) -> Job[dict[Layer, Pyramid]]:
    pyramids = {}
    for done, layer in enumerate(layers):
        pyramids[layer] = yield from subjob(overview(layer, plane), done / len(layers), (done + 1) / len(layers))
    return pyramids
