"""The Data tab: the selected tensor, or an output against its golden."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QComboBox, QSpinBox, QSplitter, QVBoxLayout, QWidget

from ascend_gui.diff import grids
from ascend_gui.diff.diagnosis import Finding
from ascend_gui.diff.layers import Errors, Layer, Values
from ascend_gui.diff.rules import RULES, Rule
from ascend_gui.errors import EXPECTED, UserError
from ascend_gui.i18n import N_, _
from ascend_gui.tensors.dtypes import BLOCKS_PER_REPEAT
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.window.commands import Command
from ascend_gui.window.data.canvas import Canvas
from ascend_gui.window.data.details import Details, View
from ascend_gui.window.data.exports import Exports
from ascend_gui.window.data.inspector import Inspector
from ascend_gui.window.data.navigator import Navigator
from ascend_gui.window.data.reading_dialog import ask_readings
from ascend_gui.window.data.sidebar import Sidebar
from ascend_gui.window.data.slicer import Slicer
from ascend_gui.window.data.source_bar import SourceBar
from ascend_gui.window.flow import Flow
from ascend_gui.window.session import Session
from ascend_gui.window.widgets import button, captioned, row
from ascend_gui.workflows.sources import Source

ACTUAL, GOLDEN, ERROR, BOTH = range(4)
_MODES = N_("Actual"), N_("Golden"), N_("Error"), N_("Side by side")
_MEASURES = {"absolute": N_("absolute"), "relative": N_("relative"), "ulp": N_("ULP")}
_GRIDS = {
    "": N_("none"),
    "blocks": N_("blocks"),
    "repeats": N_("repeats"),
    "fractals": N_("fractals"),
    "cores": N_("cores"),
}


class DataPane(QSplitter):
    wanted = Signal()
    element_selected = Signal()  # `navigator.index` is new

    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=4)
        self.session = session
        self.inspector = Inspector(session)
        self.sides: dict[int, Values] = {}  # by mode
        self.errors: Errors | None = None
        self.is_flipped = False
        self._last_files: list[partial[Source]] = []
        self.canvas, self.details = Canvas(session.runner), Details(session.runner)
        self.heatmap = self.canvas.heatmap
        self.sources, self.slicer = SourceBar(self.inspector), Slicer()
        self.navigator, self.sidebar = Navigator(session), Sidebar(session)
        self.exports = Exports(self.canvas, self.inspector)
        self.rule_box, self.measure, self.grid = (
            QComboBox(),
            _choice(_MEASURES),
            _choice(_GRIDS),
        )
        self.rule_box.addItems(RULES)  # their names are the same in every language
        self.cores = QSpinBox(minimum=1, maximum=256, value=8)
        self.cores.setToolTip(_("The number of cores that share the tensor equally."))
        self.modes = QButtonGroup(self)
        for mode, title in enumerate(_MODES):
            self.modes.addButton(button(_(title), f"{_(title)} (Ctrl+{mode + 1})", checkable=True), mode)
        self.modes.button(ERROR).setChecked(True)
        self._build()
        self._connect()

    def commands(self) -> list[Command]:
        modes = [
            Command(f"view.mode_{mode}", _(title), self.modes.button(mode).click, (f"Ctrl+{mode + 1}",))
            for mode, title in enumerate(_MODES)
        ]
        return [
            *modes,
            Command(
                "view.zoom_in", _("Zoom in"), partial(self.heatmap.zoom, 2), ("Ctrl+=", "Ctrl++"), starts_group=True
            ),
            Command("view.zoom_out", _("Zoom out"), partial(self.heatmap.zoom, 0.5), ("Ctrl+-",)),
            Command("view.fit", _("Fit to window"), self.heatmap.fit, ("Ctrl+0",)),
            *self.navigator.commands(),
            Command("data.again", _("Compare again"), self.inspector.compare_again, ("Ctrl+F5",), starts_group=True),
            Command(
                "data.reopen", _("Back to the last tensor files"), self._reopen, (), lambda: bool(self._last_files)
            ),
            *self.exports.commands(),
        ]

    def toolbar_widgets(self) -> list[QWidget]:
        return [captioned(_("Rule"), self.rule_box)]

    def open_files(self, paths: list[Path]) -> None:
        if len(paths) > 2:
            raise UserError(_("Give one config, or one or two tensor files."))
        if readings := ask_readings(self, paths):
            self._open([partial(Source.of_file, *each) for each in readings])

    def open_tensors(self, tensors: Sequence[Tensor]) -> None:
        self._open([partial(Source.of_tensor, tensor) for tensor in tensors])

    def _open(self, sources: list[partial[Source]]) -> None:
        if self.session.checked and self.session.history.isClean():
            self.session.open(None)
        self._last_files = sources
        self.inspector.open_loose(sources)

    def _reopen(self) -> None:
        self._open(self._last_files)
        self.wanted.emit()

    def _build(self) -> None:
        self.measure_field = captioned(_("Show"), self.measure)
        top = QWidget()
        column = QVBoxLayout(top)
        column.setContentsMargins(9, 8, 9, 0)
        column.addLayout(Flow(self.sources, row(*self.modes.buttons(), spacing=4), gap=6))
        grid = row(captioned(_("Grid"), self.grid), self.cores)
        column.addLayout(Flow(self.slicer, grid, self.measure_field, self.navigator, gap=6))
        column.addWidget(self.slicer.others)
        column.addWidget(self.canvas, 1)
        self.addWidget(top)
        self.addWidget(self.details)
        self.setStretchFactor(0, 1)
        self.setSizes([520, 160])
        self.cores.hide()
        self.navigator.hide()

    def _connect(self) -> None:
        inspector = self.inspector
        inspector.sighted.connect(self._take_sighting)
        inspector.explained.connect(self._show_verdict)
        inspector.listed.connect(self._show_rule)
        self.rule_box.activated.connect(self._choose_rule)
        self.sidebar.rule_edited.connect(inspector.set_rule)
        self.sidebar.theory_chosen.connect(inspector.try_theory)
        self.sidebar.highlighted.connect(self._highlight)
        self.measure.activated.connect(self._choose_measure)
        for signal in (self.modes.idClicked, self.slicer.changed):
            signal.connect(self._draw)
        for signal in (self.grid.activated, self.cores.valueChanged):
            signal.connect(self._draw_grid)
        self.canvas.flipped.connect(self._flip)
        self.canvas.drawn.connect(self._follow_cursor)
        self.canvas.picked.connect(self.navigator.go)
        self.details.runs.chosen.connect(self.navigator.go)
        self.navigator.moved.connect(self._reveal_cursor)

    @property
    def _tensor(self) -> Tensor | None:
        return next((layer.tensor for layer in self.sides.values()), None)

    def _take_sighting(self) -> None:
        sighting, comparison = self.inspector.sighting, self.inspector.comparison
        self.details.list_runs(comparison)
        self._show_verdict()
        if sighting is None:  # the last picture stays until the next is ready
            self.navigator.start(None, None)
            return
        self.sides = {mode: Values(tensor) for mode, tensor in enumerate((sighting.actual, sighting.golden)) if tensor}
        self.errors = Errors(comparison, self.measure.currentData()) if comparison else None
        self.navigator.start(self._tensor.arrangement if self._tensor else None, comparison)
        for mode, each in enumerate(self.modes.buttons()):
            each.setVisible(len(self.sides) > 1)
            each.setEnabled(mode in self.sides or comparison is not None)
        self._draw()
        self._describe_element()

    def _show_verdict(self) -> None:
        inspector, sighting = self.inspector, self.inspector.sighting
        if sighting is None:
            self.sidebar.show_pending(_("Comparing…"), inspector.sides)
        elif comparison := inspector.diagnosed or sighting.comparison:
            self.sidebar.show_verdict(comparison, inspector.sides, inspector.notes, is_theory=bool(inspector.theory))
        else:
            self.sidebar.show_message(_("No verdict"), inspector.why_no_verdict, inspector.notes)

    def _draw(self) -> None:
        mode = self.modes.checkedId()
        if self.is_flipped:
            mode = ACTUAL if mode == GOLDEN else GOLDEN
        shown = [each for each in ((ACTUAL, GOLDEN) if mode == BOTH and self.errors else (mode,)) if each in self.sides]
        layers: dict[str, Layer] = {_(_MODES[each]): self.sides[each] for each in shown or list(self.sides)[:1]}
        on_scale: list[Layer] = [*(self.sides if self.errors else layers).values()]
        if mode == ERROR and self.errors:
            layers, on_scale = {"": self.errors}, [self.errors]
        self.measure_field.setVisible(self.modes.checkedId() == ERROR and self.errors is not None)
        tensor = next((layer.tensor for layer in layers.values()), None)
        if not tensor or not tensor.size:
            self.canvas.show_nothing(_("This tensor is empty.") if tensor else self.inspector.why_no_verdict)
            return
        self.slicer.set_layout(tensor.arrangement)
        self.canvas.show_layers(self.slicer.plane, layers, on_scale)
        self.canvas.name_rows(self.slicer.row_name)
        self._draw_grid()

    def _draw_grid(self) -> None:
        kind, tensor = self.grid.currentData(), self._tensor
        writers = self.inspector.writing_cores() if kind == "cores" else None
        self.cores.setVisible(kind == "cores" and not writers)
        if tensor:
            groupings = {
                "blocks": grids.every(tensor.dtype.per_block),
                "repeats": grids.every(BLOCKS_PER_REPEAT * tensor.dtype.per_block),
                "fractals": grids.fractals(tensor),
                "cores": writers or grids.every(-(-tensor.size // self.cores.value())),
            }
            self.canvas.set_grid(groupings.get(kind), _("core {number}") if kind == "cores" else "")

    def _reveal_cursor(self) -> None:
        index = self.navigator.index
        assert index is not None
        self.slicer.bring_into_view(index)
        if cell := self.canvas.plane.cell(index):
            self.heatmap.reveal(*cell)
        self._follow_cursor()
        self._describe_element()

    def _follow_cursor(self) -> None:
        canvas, index = self.canvas, self.navigator.index
        canvas.set_cursor(index)
        layer, cell = next(iter(canvas.layers.values()), None), canvas.heatmap.overlay.cursor or (0, 0)
        sides = {_(_MODES[mode]): side for mode, side in self.sides.items() if self.errors or side is layer}
        self.details.follow(View(layer, canvas.limits, canvas.plane, cell, sides) if layer and canvas.scale else None)

    def _describe_element(self) -> None:
        tensor, checked, spec, inputs = self._tensor, self.session.checked, self.inspector.spec, {}
        sides = {
            _(_MODES[mode]): side.tensor for mode, side in self.sides.items() if self.errors or side.tensor is tensor
        }
        if checked and spec and spec.direction == "output":
            for other in [
                each for each in checked.config.inputs if (each.shape, each.format) == (spec.shape, spec.format)
            ][:4]:
                with suppress(*EXPECTED):
                    inputs[other.name] = checked.workspace.open(other)
        same_size = {name: each for name, each in inputs.items() if tensor and each.shape == tensor.shape}
        if len(sides) == 1:
            sides = dict.fromkeys([_("Value")], *sides.values())
        self.sidebar.element.describe(self.navigator.index, sides, same_size)
        self.element_selected.emit()

    def _flip(self, held: bool) -> None:
        self.is_flipped = held and self.errors is not None and self.modes.checkedId() != BOTH
        self._draw()

    def _highlight(self, cause: Finding | None) -> None:
        if self.errors:
            self.errors = Errors(self.errors.comparison, self.measure.currentData(), cause.covers if cause else None)
            self.modes.button(ERROR).click()

    def _choose_measure(self) -> None:
        if self.errors:
            self.errors = Errors(self.errors.comparison, self.measure.currentData(), self.errors.explained)
            self._draw()

    def _choose_rule(self) -> None:
        self.inspector.set_rule(Rule(self.rule_box.currentText()))

    def _show_rule(self) -> None:
        self.rule_box.setCurrentText(self.inspector.request.rule.name)


def _choice(titles: dict[str, str]) -> QComboBox:
    box = QComboBox()
    for key, title in titles.items():
        box.addItem(_(title), key)
    return box
