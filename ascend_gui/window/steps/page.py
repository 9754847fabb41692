"""What the Steps tab holds: the transport, the list of instructions, and the picture of the one at hand."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QVBoxLayout, QWidget

from ascend_gui.config.edits import set_value
from ascend_gui.config.syntax import JsonFault
from ascend_gui.emulator.patterns import Lanes
from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.i18n import _, join_sentences
from ascend_gui.window.session import Session
from ascend_gui.window.steps.buffer_bar import BufferBar
from ascend_gui.window.steps.controls import Controls
from ascend_gui.window.steps.convert import ConvertPicture
from ascend_gui.window.steps.fill import FillPicture, FillSwitches
from ascend_gui.window.steps.legend import Legend
from ascend_gui.window.steps.listing import Listing
from ascend_gui.window.steps.player import Player
from ascend_gui.window.steps.stage import Stage
from ascend_gui.window.steps.transport import Transport
from ascend_gui.window.theme import monospace
from ascend_gui.window.widgets import column, label, set_tone
from ascend_gui.workflows.results import Result
from ascend_gui.workflows.steps.edits import attr_values, in_mask_form, is_masked, toggled, with_attrs
from ascend_gui.workflows.steps.operands import lanes_of
from ascend_gui.workflows.steps.words import call_text, source_text


class Page(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.player = session, Player(self, session)
        self.transport, self.listing, self.stage, self.buffer_bar = Transport(), Listing(), Stage(), BufferBar()
        self.fill, self.switches, self.convert = FillPicture(), FillSwitches(), ConvertPicture()
        self.legend = Legend(self.stage.views)
        self.controls: Controls | None = None
        self.message, self.call, self.source, self.caption = label(wrap=True), label(wrap=True), label(), label()
        self._build()
        self._connect()

    def show_settings(self) -> None:
        """The fields follow the config, even one that cannot run."""
        checked = self.session.checked
        if checked and isinstance(checked.document.parsed, JsonFault):  # half-typed text decides nothing
            return
        operator = checked.operator if checked else None
        if self.controls and self.controls.operator is not operator:
            self.controls.hide()
            self.controls.deleteLater()
            self.controls = None
        if operator and not self.controls and Controls.suits(operator):
            self.controls = Controls(operator)
            self.controls.edited.connect(self._edit)
            self.controls.mask_wanted.connect(self._take_mask_form)
            self.rows.insertWidget(0, self.controls)
        self.switches.setVisible(is_fill := operator is not None and operator.name == "Fill")
        if checked and self.controls:
            self.controls.show_values(attr_values(checked))
        if checked and is_fill:
            self.switches.show_values(checked)

    def show_run(self, kernel: object) -> None:
        result, failure = self.session.result, self.session.run_failure
        if result and result.trace:
            try:
                self._load(result, kernel)
            except EXPECTED as error:
                result, failure = None, explain(error)
        has_steps = bool(result and result.trace)
        if not has_steps:
            self.player.unload()
            self.transport.play.setChecked(False)
            self.message.setText(failure or self._advice(result))
            set_tone(self.message, "bad" if failure else "muted")
        self.message.setHidden(has_steps)
        self.columns.setVisible(has_steps)
        self.transport.setVisible(has_steps and not self.listing.isHidden())

    def restyle(self) -> None:
        self.listing.load(self.player.buffers)
        self._show_place()

    def _advice(self, result: Result | None) -> str:
        if not self.session.checked:
            return _("Open a config, or start one with File > New, to step through its run.")
        if result:
            return join_sentences(_("This run left no instructions to step through."), *result.notes[-1:])
        return _("Press Run (F5), and then step through the instructions here.")

    def _load(self, result: Result, kernel: object) -> None:
        name, player = result.checked.operator.name if result.checked.operator else "", self.player
        own: dict[str, FillPicture | ConvertPicture] = {"Fill": self.fill, "ConvertToTensor": self.convert}
        if name in own:
            own[name].load(result)
        self.pictures.setCurrentWidget(own.get(name, self.blocks))
        for widget in (self.transport.repeats, self.transport.pace):
            widget.setVisible(name not in own)
        self.listing.setVisible(name != "ConvertToTensor")  # one call on the host
        player.load(result, kernel, needs_values=name not in own)
        self.listing.load(player.buffers)
        player.go(player.step, player.repeat)

    def _build(self) -> None:
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        set_tone(self.source, "muted")
        for line in (self.source, self.caption):  # a long one is cut, and moves nothing
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.stage.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.blocks = column(self.buffer_bar, self.stage, self.caption, self.legend, spacing=2)
        self.pictures = QStackedWidget()
        self.pictures.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        for picture in (self.blocks, self.fill, self.convert):
            self.pictures.addWidget(picture)
        self.columns = QSplitter(childrenCollapsible=False, handleWidth=10)
        self.columns.addWidget(self.listing)
        self.columns.addWidget(column(self.call, self.source, self.pictures, spacing=3))
        self.columns.setStretchFactor(1, 1)
        self.columns.setSizes([self.fontMetrics().averageCharWidth() * 38, 600])
        self.rows = QVBoxLayout(self)
        self.rows.setContentsMargins(9, 7, 9, 5)
        for widget in (self.switches, self.transport, self.message, self.columns):
            self.rows.addWidget(widget, int(widget in (self.message, self.columns)))

    def _connect(self) -> None:
        player, transport = self.player, self.transport
        player.moved.connect(self._show_place)
        self.listing.chosen.connect(player.go)
        transport.steps.moved.connect(player.go)
        transport.steps.nudged.connect(player.nudge_step)
        transport.repeats.moved.connect(player.go_to_repeat)
        transport.repeats.nudged.connect(player.nudge_repeat)
        self.stage.described.connect(self._describe)
        self.stage.lanes_picked.connect(self._toggle_lanes)
        self.switches.edited.connect(self._edit)
        self.convert.dtype_chosen.connect(self._set_target)

    def _show_place(self) -> None:
        player = self.player
        buffers, step, picture = player.buffers, player.step, player.picture
        if not picture or not player.result:
            return
        record = picture.record
        self.transport.show_place(step, len(buffers.trace), player.repeat, picture.repeats)
        self.listing.select(step)
        self._show_call(f"{call_text(buffers, step)};")
        self.source.setText(f"{record.place}    {source_text(record)}")
        self.source.setVisible(player.result.checked.kernel is not None)  # a built-in's lines are in the list
        self.fill.show_step(step)
        if self.pictures.currentWidget() is self.blocks:
            self.buffer_bar.show_buffers(buffers.occupants(step), record)
            self.stage.set_clickable(self._masked_lanes() is not None)
            self.stage.show_picture(picture, buffers, step, player.repeat, player.address)
            self.legend.update()

    def _show_call(self, text: str) -> None:
        """Large where it fits a line."""
        large = monospace()
        large.setPointSizeF(large.pointSizeF() * 1.2)
        large.setBold(True)
        metrics = QFontMetrics(large)
        self.call.setFont(large if metrics.horizontalAdvance(text) < self.call.width() else monospace())
        self.call.setMinimumHeight(metrics.height())
        self.call.setText(text)

    def _describe(self, cell: str) -> None:
        picture = self.player.picture
        if picture and not picture.sheets:
            hint = _("This instruction moves no data.")
        elif self._masked_lanes():
            hint = _("Click a lane, or drag over several, to switch it on or off in the mask.")
        else:
            hint = _("Point at a cell to see its value and where it came from.")
        self.caption.setText(cell or self.player.remark or hint)
        tone = "" if cell else "warning" if self.player.remark else "muted"
        if tone != self.caption.property("tone"):
            set_tone(self.caption, tone)

    def _masked_lanes(self, step: int | None = None) -> Lanes | None:
        """The lanes of a step, if the config's `mask` decides them."""
        result = self.player.result
        operator = result.checked.operator if result else None
        if not operator or all(attr.name != "mask" for attr in operator.attrs):
            return None
        record = self.player.buffers.trace[self.player.step if step is None else step]
        return lanes_of(record) if record.name == operator.name else None

    def _toggle_lanes(self, lanes: Lanes, chosen: set[int], first: int) -> None:
        if self.session.checked and (own := self._masked_lanes()) and own.width == lanes.width:
            try:
                self._edit(toggled(attr_values(self.session.checked), own, chosen, first))
            except UserError as error:
                self.session.said.emit(str(error))

    def _take_mask_form(self) -> None:
        if self.session.checked and not is_masked(attr_values(self.session.checked)):
            steps = range(len(self.player.buffers.trace) if self.player.result else 0)
            self._edit(in_mask_form(next(filter(None, map(self._masked_lanes, steps)), None)))

    def _edit(self, values: dict[str, Any]) -> None:
        checked = self.session.checked
        if checked and checked.operator:
            self.session.edit(with_attrs(checked, values), _("Set {name}").format(name=next(iter(values))))
        self.show_settings()  # a switch that changed nothing goes back

    def _set_target(self, dtype: str) -> None:
        checked = self.session.checked
        if checked and checked.config.outputs:
            edit = set_value(checked.document, (*checked.config.outputs[0].path, "dtype"), dtype)
            self.session.edit(edit, _("Set {name}").format(name="dtype"))
