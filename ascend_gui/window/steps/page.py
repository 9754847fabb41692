"""The Steps tab: play controls, the chip, the operands of the current instruction, and all instructions."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QTabWidget, QVBoxLayout, QWidget

from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _, join_sentences
from ascend_gui.presenters.steps.chip import ChipScene
from ascend_gui.presenters.steps.grids import MOST_COLUMNS
from ascend_gui.presenters.steps.matrices import matrices
from ascend_gui.presenters.steps.pipes import Schedule
from ascend_gui.presenters.steps.steppable_run import SteppableRun
from ascend_gui.presenters.steps.words import call_text, no_data_text
from ascend_gui.window.state.empty_state import EmptyState
from ascend_gui.window.state.session import Session
from ascend_gui.window.steps.case_editor import CaseEditor
from ascend_gui.window.steps.chip_view import ChipView
from ascend_gui.window.steps.convert import ConvertPicture
from ascend_gui.window.steps.fill import FillPicture
from ascend_gui.window.steps.legend import CellLegend
from ascend_gui.window.steps.listing import Listing
from ascend_gui.window.steps.matrix_view import MatrixView
from ascend_gui.window.steps.operand_views import OperandViews
from ascend_gui.window.steps.pipes_view import PipesView
from ascend_gui.window.steps.player import Player
from ascend_gui.window.steps.transport import Transport
from ascend_gui.window.widgets.basics import Card, button, column, label, later, row, set_tone
from ascend_gui.window.widgets.flow_layout import FlowLayout
from ascend_gui.window.widgets.theme import monospace


class StepsPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.player = session, Player(self, session.runner)
        self.editor, self.transport, self.listing = CaseEditor(session, self.player), Transport(), Listing()
        self.call = label(wrap=True)
        self.chip, self.operands, self.matrices, self.caption = ChipView(), OperandViews(), MatrixView(), label()
        self.as_blocks = button(_("As blocks"), _("Show the matrices as they lie in memory"), checkable=True)
        self.explanation, self.pipes, self.tabs = label(wrap=True), PipesView(), QTabWidget()
        self.legend, self.fill, self.convert = CellLegend(self.operands.views), FillPicture(), ConvertPicture()
        self.empty = EmptyState(session)  # in place of the steps
        self.fault = label(wrap=True)  # below them
        self._is_arranged = False
        self._build()
        self._connect()

    def show_run(self, run: SteppableRun | None, *, is_chosen: bool) -> None:
        """Beside a kernel of the user's stands the verdict's card, which says why a run failed."""
        session = self.session
        has_card = bool(session.sources.paths)
        failure = "" if has_card else session.run_failure
        if run:
            try:
                self._load(run, is_chosen)
            except EXPECTED as error:
                run, failure = None, explain(error)
        if not run:
            self.player.unload()
            is_wrong = failure and (session.stop or (session.checked and session.checked.errors))
            self.empty.say(failure or self._advice(), "bad" if is_wrong else "muted")
        self.fault.setText(run.fault if run else "")
        self._fault_card.setVisible(bool(self.fault.text()) and not has_card)
        self.empty.setVisible(run is None)
        self.rows.setVisible(run is not None)
        self.transport.setVisible(run is not None and not self.tabs.isHidden())

    def show_in_pipes(self, step: int) -> None:
        self.tabs.setCurrentWidget(self.pipes)
        self.player.go(step)

    def restyle(self) -> None:
        self._fold()
        self._show_place()
        later(self, self._share_height)  # once the page has its new size

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fold()

    def _fold(self) -> None:
        """Half a block to a line, where a whole one would leave its cells no room for a number."""
        is_roomy = self.width() > (5 * MOST_COLUMNS + 12) * self.fontMetrics().horizontalAdvance("0")
        self.player.fold_at(MOST_COLUMNS if is_roomy else MOST_COLUMNS // 2)

    def _advice(self) -> str:
        if not self.session.can_run():
            return _("Open a config, or start one with File > New, to step through its run.")
        if result := self.session.result or self.session.program_result:
            return join_sentences(_("This run left no instructions to step through."), *result.notes[-1:])
        return _("The instructions of a run appear here, one step at a time.")

    def _load(self, run: SteppableRun, is_chosen: bool) -> None:
        result, operator = self.session.result, run.operator
        special: dict[str, FillPicture | ConvertPicture] = {"Fill": self.fill, "ConvertToTensor": self.convert}
        picture = special.get(operator.name) if result and operator else None
        if result and picture:
            picture.load(result)
        self.pictures.setCurrentWidget(picture or self.blocks)
        self.transport.chip.setVisible(picture is None)
        self.tabs.setVisible(picture is not self.convert)  # one call on the host
        self.transport.list_cores(run.buffers.steps_by_core)
        self.chip.show_scene(None)
        self.pipes.show_step(None, Schedule(), 0, ())
        if not self._is_arranged:  # the picture of a mask needs the whole height
            self.transport.chip.setChecked(picture is None and self.editor.vector is None)
            self.tabs.setCurrentWidget(self.listing if operator else self.pipes)
        self._fit_chip()
        self.listing.load(run)
        self.player.load(run, needs_values=picture is None, is_chosen=is_chosen)

    def _build(self) -> None:
        self._fault_card = Card(self.fault, margin=7)
        self._fault_card.setProperty("tone", "bad")
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # a long one moves nothing
        self.transport.repeats.slider.setFixedWidth(4 * self.fontMetrics().height())
        self.transport.repeats.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.explanation.setAlignment(Qt.AlignmentFlag.AlignTop)
        for picture in (self.operands, self.matrices, self.explanation):
            picture.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        footer = QWidget()
        footer.setLayout(FlowLayout(self.legend, self.as_blocks, row(self.transport.pace, self.transport.repeats)))
        self.blocks = column(self.operands, self.matrices, self.explanation, self.caption, footer, spacing=1)
        self.pictures = QStackedWidget()
        self.pictures.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        for page in (self.blocks, self.fill, self.convert):
            self.pictures.addWidget(page)
        self.tabs.addTab(self.pipes, _("Pipes"))
        self.tabs.addTab(self.listing, _("Instructions"))
        self.tabs.setMinimumHeight(5 * self.fontMetrics().height())
        self.rows = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        for part in (self.chip, column(self.call, self.pictures, spacing=2), self.tabs):
            self.rows.addWidget(part)
        self.rows.setStretchFactor(1, 1)
        self.rows.setCollapsible(2, True)
        rows = QVBoxLayout(self)
        rows.setContentsMargins(9, 7, 9, 5)
        rows.addWidget(self.editor)
        rows.addWidget(self.transport)
        rows.addWidget(self.empty, 1)
        rows.addWidget(self.rows, 1)
        rows.addWidget(self._fault_card)

    def _connect(self) -> None:
        player, transport = self.player, self.transport
        player.moved.connect(self._show_place)
        player.analysed.connect(self._show_flow)
        self.session.opened.connect(self._arrange_afresh)
        self.listing.chosen.connect(player.go)
        self.chip.chosen.connect(player.go)
        self.pipes.chosen.connect(player.go)
        transport.cores.activated.connect(self._choose_core)
        transport.chip.clicked.connect(self._toggle_chip)
        self.as_blocks.clicked.connect(self._show_place)
        self.matrices.described.connect(self._describe)
        transport.steps.moved.connect(player.go)
        transport.steps.nudged.connect(player.nudge_step)
        transport.repeats.moved.connect(player.go_to_repeat)
        transport.repeats.nudged.connect(player.nudge_repeat)
        self.operands.described.connect(self._describe)
        self.operands.lanes_picked.connect(self.editor.toggle_lanes)
        self.convert.dtype_chosen.connect(self.editor.set_output_dtype)

    def _show_place(self) -> None:
        player = self.player
        if not player.picture or not player.run:
            return
        buffers, step, picture, record = player.run.buffers, player.step, player.picture, player.picture.record
        self.transport.show_place(step, len(buffers.trace), player.repeat, picture.repeats)
        self.listing.select(step)
        self.session.stepped.emit(record.source, player.is_chosen)
        self._show_call(f"{call_text(buffers, step)};")
        self.transport.cores.setCurrentIndex(self.transport.cores.findData(record.core))
        self.fill.show_step(step)
        if self.pictures.currentWidget() is self.blocks:
            has_matrices = bool(matrices(picture))
            as_matrices = has_matrices and not self.as_blocks.isChecked()
            self.as_blocks.setVisible(has_matrices)
            self.matrices.setVisible(as_matrices)
            self.operands.setVisible(bool(picture.grids) and not as_matrices)
            self.explanation.setVisible(not picture.grids)
            self.explanation.setText("" if picture.grids else no_data_text(record))
            if as_matrices:
                self.matrices.show_step(picture, buffers, step, player.address)
            else:
                self.operands.set_clickable(self.editor.lanes is not None)
                self.operands.show_picture(picture, buffers, step, player.repeat, player.address)
            self.legend.renew()
        self._show_core()

    def _show_core(self) -> None:
        player, step = self.player, self.player.step
        if player.run and player.flow:
            self.pipes.show_step(player.flow, player.schedules[player.run.trace[step].core], step, player.run.hazards)
            if not self.chip.isHidden():
                self.chip.show_scene(ChipScene(player.flow, step), player.run.rival_of(step))

    def _show_flow(self) -> None:
        self._show_core()
        if not self._is_arranged:
            self._is_arranged = True
            self._share_height()

    def _arrange_afresh(self) -> None:
        """Within one config, the panes stay as the user has set them."""
        self._is_arranged = False

    def _share_height(self) -> None:
        whole, line = sum(self.rows.sizes()), self.fontMetrics().height()
        chip = 0 if self.chip.isHidden() else min(self.chip.wanted_height(), whole * 4 // 9)
        lanes = max(len(self.pipes.lanes), 2)
        tabs = min(9 * line if self.listing.isVisible() else int((2.4 * lanes + 4) * line), whole * 3 // 10)
        self.rows.setSizes([chip, whole - chip - tabs, tabs])

    def _fit_chip(self) -> None:
        self.chip.setVisible(self.transport.chip.isChecked() and not self.transport.chip.isHidden())

    def _toggle_chip(self) -> None:
        self._fit_chip()
        self._show_core()
        self._share_height()

    def _choose_core(self) -> None:
        self.player.go_to_core(self.transport.cores.currentData())

    def _show_call(self, text: str) -> None:
        """Uses a large font if the call fits on one line."""
        large = monospace()
        large.setPointSizeF(large.pointSizeF() * 1.2)
        large.setBold(True)
        metrics = QFontMetrics(large)
        self.call.setFont(large if metrics.horizontalAdvance(text) < self.call.width() else monospace())
        self.call.setMinimumHeight(metrics.height())
        self.call.setText(text)

    def _describe(self, cell: str) -> None:
        picture = self.player.picture
        if picture and not self.matrices.isHidden():
            hint = _("Each box is a fractal, and the line shows their order in memory. Point at a cell for its value.")
        elif picture and not picture.grids:
            hint = ""
        elif self.editor.lanes:
            hint = _("Click a lane, or drag over several, to switch it on or off in the mask.")
        else:
            hint = _("Point at a cell to see its value and where it came from.")
        self.caption.setText(cell or self.player.remark or hint)
        tone = "" if cell else "warning" if self.player.remark else "muted"
        if tone != self.caption.property("tone"):
            set_tone(self.caption, tone)
