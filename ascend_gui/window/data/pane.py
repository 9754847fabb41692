"""The Data tab: the selected tensor, or an output against its golden."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QSplitter, QVBoxLayout, QWidget

from ascend_gui.diff.diagnosis.findings import Finding
from ascend_gui.diff.pictures.layers import ErrorLayer, Layer, ValueLayer
from ascend_gui.diff.verdict.rules import RULES, Rule, rule_title
from ascend_gui.i18n import N_, _
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.tensors.text import tensor_text
from ascend_gui.window.data.canvas import Canvas
from ascend_gui.window.data.details import Details
from ascend_gui.window.data.exports import Exports
from ascend_gui.window.data.grid_choice import GridChoice
from ascend_gui.window.data.inspector import Inspector
from ascend_gui.window.data.loose_files import LooseFiles
from ascend_gui.window.data.many_tensors import ManyTensors
from ascend_gui.window.data.navigator import Navigator
from ascend_gui.window.data.recent import RecentTensors
from ascend_gui.window.data.sidebar import Sidebar
from ascend_gui.window.data.slicer import Slicer
from ascend_gui.window.data.source_bar import SourceBar
from ascend_gui.window.data.view import View
from ascend_gui.window.state.commands import Command
from ascend_gui.window.state.session import Session
from ascend_gui.window.state.settings import Settings
from ascend_gui.window.widgets.basics import button, captioned, choice, fill_row, row
from ascend_gui.window.widgets.flow_layout import FlowLayout

ACTUAL, GOLDEN, ERROR, BOTH = range(4)
_MODES = N_("Actual"), N_("Golden"), N_("Error"), N_("Side by side")


class DataPane(QWidget):
    wanted = Signal()

    def __init__(self, session: Session, settings: Settings) -> None:
        super().__init__()
        self.session = session
        self.inspector = Inspector(session)
        self.sides: dict[int, ValueLayer] = {}  # by mode
        self.errors: ErrorLayer | None = None
        self.is_flipped = False
        self.columns = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=4)
        self.many = ManyTensors(self.columns, self.inspector)
        self.loose = LooseFiles(self, self.inspector, RecentTensors(settings), self.many)
        self.canvas, self.details = Canvas(session), Details(session.runner)
        self.heatmap = self.canvas.heatmap
        self.sources, self.slicer = SourceBar(self.inspector), Slicer()
        self.navigator, self.sidebar = Navigator(session), Sidebar(session)
        self.exports = Exports(self.canvas, self.inspector, self.many)
        self.measure = choice({"absolute": _("absolute"), "relative": _("relative"), "ulp": _("ULP")})
        self.grid, self.rule_box = GridChoice(), choice({name: rule_title(name) for name in RULES})
        self.modes = QButtonGroup(self)
        for mode, title in enumerate(_MODES):
            self.modes.addButton(button(_(title), f"{_(title)} (Ctrl+{mode + 1})", checkable=True), mode)
        self.modes.button(ERROR).setChecked(True)
        self._is_mode_chosen = False
        self._build()
        self._connect()

    def commands(self) -> list[Command]:
        zoom = self.heatmap.zoom
        modes = [
            Command(f"view.mode_{mode}", _(title), self.modes.button(mode).click, (f"Ctrl+{mode + 1}",))
            for mode, title in enumerate(_MODES)
        ]
        return [
            *modes,
            Command("view.zoom_in", _("Zoom in"), partial(zoom, 2), ("Ctrl+=", "Ctrl++"), starts_group=True),
            Command("view.zoom_out", _("Zoom out"), partial(zoom, 0.5), ("Ctrl+-",)),
            Command("view.fit", _("Fit to window"), self.heatmap.fit, ("Ctrl+0",)),
            Command("view.outputs", _("Table of outputs"), self.many.toggle_outputs, (), self.session.has_config),
            *self.navigator.commands(),
            Command("data.again", _("Compare again"), self._compare_again, ("Ctrl+F5",), starts_group=True),
            *self.loose.commands(),
            *self.exports.commands(),
        ]

    def toolbar_widgets(self) -> list[QWidget]:
        return [captioned(_("Rule"), self.rule_box)]

    def open_tensors(self, tensors: Sequence[Tensor]) -> None:
        self.loose.open_tensors(tensors)

    def _compare_again(self) -> None:
        self.many.compare_again()
        self.inspector.compare_again()

    def _build(self) -> None:
        self.measure_field = captioned(_("Show"), self.measure)
        top = QWidget()
        column = QVBoxLayout(top)
        column.setContentsMargins(9, 8, 9, 0)
        column.addLayout(FlowLayout(self.sources, row(*self.modes.buttons(), spacing=4), gap=6))
        column.addLayout(FlowLayout(self.slicer, self.grid, self.measure_field, self.navigator, gap=6))
        column.addWidget(self.slicer.others)
        column.addWidget(self.canvas, 1)
        rows = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=4)
        rows.addWidget(top)
        rows.addWidget(self.details)
        rows.setStretchFactor(0, 1)
        rows.setSizes([520, 160])
        self.columns.addWidget(rows)
        fill_row(self, self.columns)
        for widget in (self.sources, self.slicer, self.grid, self.measure_field, self.navigator, *self.modes.buttons()):
            widget.hide()

    def _connect(self) -> None:
        inspector = self.inspector
        inspector.pair_changed.connect(self._take_pair)
        inspector.explained.connect(self._show_verdict)
        inspector.listed.connect(self._show_rule)
        self.rule_box.activated.connect(self._choose_rule)
        self.sidebar.rule_edited.connect(inspector.set_rule)
        self.sidebar.theory_chosen.connect(inspector.try_theory)
        self.sidebar.highlighted.connect(self._highlight)
        self.measure.activated.connect(self._choose_measure)
        self.modes.idClicked.connect(self._choose_mode)
        self.slicer.changed.connect(self._draw)
        self.grid.changed.connect(self._draw_grid)
        self.loose.opened.connect(self.wanted)
        self.many.changed.connect(self.canvas.drawn)  # which brings the export commands up to date
        self.canvas.flipped.connect(self._flip)
        self.canvas.drawn.connect(self._follow_cursor)
        self.canvas.picked.connect(self.navigator.go)
        self.canvas.picked.connect(self.sidebar.reveal_element)
        self.details.chosen.connect(self.navigator.go)
        self.navigator.moved.connect(self._reveal_cursor)

    @property
    def _tensor(self) -> Tensor | None:
        return next((layer.tensor for layer in self.sides.values()), None)

    def _take_pair(self) -> None:
        opened_pair, comparison = self.inspector.opened_pair, self.inspector.comparison
        self.details.list_runs(comparison)
        self._show_verdict()
        if opened_pair is None:  # the last picture stays until the next is ready
            self.navigator.start(None, None)
            return
        self.sides = {
            mode: ValueLayer(tensor) for mode, tensor in enumerate((opened_pair.actual, opened_pair.golden)) if tensor
        }
        self.errors = ErrorLayer(comparison, self.measure.currentData()) if comparison else None
        self.navigator.start(self._tensor.arrangement if self._tensor else None, comparison)
        for mode, each in enumerate(self.modes.buttons()):
            each.setVisible(len(self.sides) > 1)
            each.setEnabled(mode in self.sides or comparison is not None)
        if comparison and not self._is_mode_chosen:  # where there is no error, its picture would be one grey slab
            self.modes.button(ACTUAL if comparison.passed and not comparison.metrics["max_abs"] else ERROR).setChecked(
                True
            )
        self._draw()
        self._describe_element()

    def _choose_mode(self) -> None:
        self._is_mode_chosen = True
        self._draw()

    def _show_verdict(self) -> None:
        inspector, opened_pair = self.inspector, self.inspector.opened_pair
        if opened_pair is None:
            self.sidebar.show_pending(_("Comparing…"), inspector.sides)
        elif comparison := inspector.diagnosed or opened_pair.comparison:
            self.sidebar.show_verdict(
                comparison, inspector.sides, inspector.notes, inspector.reservation, is_theory=bool(inspector.theory)
            )
        elif self.session.stop and not inspector.comparisons.loose:
            self.sidebar.show_stop()
        elif self.session.is_running:
            self.sidebar.show_message(self.session.run_failure, "", [])
        else:
            tensor = opened_pair.actual or opened_pair.golden
            basis = tensor_text(tensor) if tensor else ""
            self.sidebar.show_message(_("No verdict"), inspector.why_no_verdict, inspector.notes, basis)
        is_failing = opened_pair is None or (opened_pair.comparison and not opened_pair.comparison.passed)
        if not is_failing and (verdict := inspector.run_verdict):
            self.sidebar.show_run_verdict(verdict)

    def _layers(self) -> dict[str, Layer]:
        """The layers that the mode asks for, by title. Without a comparison, one side at most."""
        mode = self.modes.checkedId()
        if self.is_flipped:
            mode = ACTUAL if mode == GOLDEN else GOLDEN
        if self.errors and mode == ERROR:
            return {"": self.errors}
        if self.errors and mode == BOTH:
            shown = [ACTUAL, GOLDEN]
        else:
            shown = [mode] if mode in self.sides else list(self.sides)[:1]
        return {_(_MODES[side]): self.sides[side] for side in shown}

    def _draw(self) -> None:
        layers = self._layers()
        self.measure_field.setVisible(self.modes.checkedId() == ERROR and self.errors is not None)
        first = next(iter(layers.values()), None)
        has_picture = bool(first and first.tensor.size)
        self.slicer.setVisible(has_picture)
        self.slicer.others.setVisible(has_picture and bool(self.slicer.sliders))
        self.grid.setVisible(has_picture)
        self.details.setVisible(has_picture)
        if not first or not has_picture:
            self.canvas.show_nothing(_("This tensor is empty.") if first else _("There is nothing to draw yet."))
            return
        are_sides_alike = self.errors and first is not self.errors  # so that flipping between them keeps the colours
        self.slicer.set_layout(first.tensor.arrangement)
        on_scale = list(self.sides.values()) if are_sides_alike else [first]
        self.canvas.errors = self.errors
        self.canvas.show_layers(self.slicer.plane, self.slicer.row_labels(), layers, on_scale)
        self._draw_grid()

    def _draw_grid(self) -> None:
        traced = self.inspector.writing_cores() if self.grid.is_of_cores else None
        self.grid.cores.setVisible(self.grid.is_of_cores and not traced)
        if tensor := self._tensor:
            caption = _("core {number}") if self.grid.is_of_cores else ""
            self.canvas.set_grid(traced or self.grid.grouping(tensor), caption)

    def _reveal_cursor(self) -> None:
        index = self.navigator.index
        assert index is not None
        self.slicer.bring_into_view(index)
        if cell := self.canvas.plane.cell(index):
            self.heatmap.reveal(*cell)
        self._follow_cursor()
        self._describe_element()

    def _named_sides(self, alone: Tensor | None) -> dict[str, ValueLayer]:
        """Both sides if they were compared. Otherwise only one, since their elements need not correspond."""
        return {_(_MODES[mode]): side for mode, side in self.sides.items() if self.errors or side.tensor is alone}

    def _follow_cursor(self) -> None:
        canvas = self.canvas
        canvas.set_cursor(self.navigator.index)
        layer = next(iter(canvas.layers.values()), None)
        if not layer or not canvas.scale:
            self.details.follow(None)
            return
        cell, sides = canvas.heatmap.overlay.cursor or (0, 0), self._named_sides(layer.tensor)
        view = View(layer, self.errors, canvas.limits, canvas.plane, cell, sides, canvas.row_labels.name_of)
        self.details.follow(view)
        if self.navigator.index is not None:
            self.slicer.follow(self.navigator.index)

    def _describe_element(self) -> None:
        tensor = self._tensor
        sides = {name: side.tensor for name, side in self._named_sides(tensor).items()}
        if tensor and len(sides) == 1:
            sides = {_("Value"): tensor}
        self.sidebar.element.describe(self.navigator.index, sides, self.inspector.inputs_like(tensor) if tensor else {})
        self.session.select_element(self.inspector.shown_output, self.navigator.index)

    def _flip(self, held: bool) -> None:
        self.is_flipped = held and self.errors is not None and self.modes.checkedId() != BOTH
        self._draw()

    def _highlight(self, cause: Finding | None) -> None:
        if self.errors:
            self.errors = ErrorLayer(
                self.errors.comparison, self.measure.currentData(), cause.covers if cause else None
            )
            self.modes.button(ERROR).click()

    def _choose_measure(self) -> None:
        if self.errors:
            self.errors = ErrorLayer(self.errors.comparison, self.measure.currentData(), self.errors.explained)
            self._draw()

    def _choose_rule(self) -> None:
        self.inspector.set_rule(Rule(self.rule_box.currentData()))

    def _show_rule(self) -> None:
        self.rule_box.setCurrentIndex(self.rule_box.findData(self.inspector.request.rule.name))
