"""The Steps tab: play controls, the list of instructions, and the picture of the current one."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QVBoxLayout, QWidget

from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _, join_sentences
from ascend_gui.presenters.steps.steppable_run import SteppableRun
from ascend_gui.presenters.steps.words import call_text, no_data_text, source_text
from ascend_gui.window.state.session import Session
from ascend_gui.window.steps.buffer_bar import BufferBar
from ascend_gui.window.steps.case_editor import CaseEditor
from ascend_gui.window.steps.convert import ConvertPicture
from ascend_gui.window.steps.fill import FillPicture
from ascend_gui.window.steps.legend import CellLegend
from ascend_gui.window.steps.listing import Listing
from ascend_gui.window.steps.operand_views import OperandViews
from ascend_gui.window.steps.player import Player
from ascend_gui.window.steps.transport import Transport
from ascend_gui.window.widgets.basics import Card, column, label, set_tone
from ascend_gui.window.widgets.theme import monospace


class StepsPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.player = session, Player(self, session.runner)
        self.editor, self.transport, self.listing = CaseEditor(session, self.player), Transport(), Listing()
        self.call, self.source = label(wrap=True), label(tone="muted")
        self.buffer_bar, self.operands, self.caption = BufferBar(), OperandViews(), label()
        self.legend, self.fill, self.convert = CellLegend(self.operands.views), FillPicture(), ConvertPicture()
        self.message = label(wrap=True)  # in place of the steps
        self.fault = label(wrap=True)  # below them
        self._build()
        self._connect()

    def show_run(self, run: SteppableRun | None) -> None:
        failure = self.session.run_failure
        if run:
            try:
                self._load(run)
            except EXPECTED as error:
                run, failure = None, explain(error)
        if not run:
            self.player.unload()
            self.message.setText(failure or self._advice())
            is_wrong = self.session.stop or (self.session.checked and self.session.checked.errors)
            set_tone(self.message, "bad" if is_wrong else "muted")  # the failure may only say “Running…”
        self.fault.setText(run.fault if run else "")
        self._fault_card.setVisible(bool(self.fault.text()))
        self.message.setVisible(run is None)
        self.columns.setVisible(run is not None)
        self.transport.setVisible(run is not None and not self.listing.isHidden())

    def restyle(self) -> None:
        self._show_place()

    def _advice(self) -> str:
        if not self.session.checked:
            return _("Open a config, or start one with File > New, to step through its run.")
        if result := self.session.result:
            return join_sentences(_("This run left no instructions to step through."), *result.notes[-1:])
        return _("Press Run (F5), and then step through the instructions here.")

    def _load(self, run: SteppableRun) -> None:
        result, operator = self.session.result, run.checked.operator
        special: dict[str, FillPicture | ConvertPicture] = {"Fill": self.fill, "ConvertToTensor": self.convert}
        picture = special.get(operator.name) if result and operator else None
        if result and picture:
            picture.load(result)
        self.pictures.setCurrentWidget(picture or self.blocks)
        for widget in (self.transport.repeats, self.transport.pace):
            widget.setVisible(picture is None)
        self.listing.setVisible(picture is not self.convert)  # one call on the host
        self.source.setVisible(run.checked.kernel is not None)
        self.listing.load(run)
        self.player.load(run, needs_values=picture is None)

    def _build(self) -> None:
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._fault_card = Card(self.fault, margin=7)
        self._fault_card.setProperty("tone", "bad")
        for line in (self.source, self.caption):  # a long one is cut, and moves nothing
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.operands.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.blocks = column(self.buffer_bar, self.operands, self.caption, self.legend, spacing=2)
        self.pictures = QStackedWidget()
        self.pictures.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        for picture in (self.blocks, self.fill, self.convert):
            self.pictures.addWidget(picture)
        self.columns = QSplitter(childrenCollapsible=False, handleWidth=10)
        self.columns.addWidget(self.listing)
        self.columns.addWidget(column(self.call, self.source, self.pictures, spacing=3))
        self.columns.setStretchFactor(1, 1)
        self.columns.setSizes([self.fontMetrics().averageCharWidth() * 38, 600])
        rows = QVBoxLayout(self)
        rows.setContentsMargins(9, 7, 9, 5)
        rows.addWidget(self.editor)
        rows.addWidget(self.transport)
        rows.addWidget(self.message, 1)
        rows.addWidget(self.columns, 1)
        rows.addWidget(self._fault_card)

    def _connect(self) -> None:
        player, transport = self.player, self.transport
        player.moved.connect(self._show_place)
        self.listing.chosen.connect(player.go)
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
        self.session.stepped.emit(record.source)
        self._show_call(f"{call_text(buffers, step)};")
        self.source.setText(f"{record.source!s}    {source_text(record)}")
        self.fill.show_step(step)
        if self.pictures.currentWidget() is self.blocks:
            self.buffer_bar.show_buffers(buffers.occupants(step), record)
            self.operands.set_clickable(self.editor.lanes is not None)
            self.operands.show_picture(picture, buffers, step, player.repeat, player.address)
            self.legend.update()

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
        if picture and not picture.grids:
            hint = no_data_text(picture.record)
        elif self.editor.lanes:
            hint = _("Click a lane, or drag over several, to switch it on or off in the mask.")
        else:
            hint = _("Point at a cell to see its value and where it came from.")
        self.caption.setText(cell or self.player.remark or hint)
        tone = "" if cell else "warning" if self.player.remark else "muted"
        if tone != self.caption.property("tone"):
            set_tone(self.caption, tone)
