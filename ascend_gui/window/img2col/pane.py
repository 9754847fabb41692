"""The img2col tab: a live picture of the open Load3D or Conv2D config."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QVBoxLayout, QWidget

from ascend_gui.config.document import Document
from ascend_gui.config.problems import Problem
from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.i18n import _, join_sentences
from ascend_gui.operators.declaration import Case
from ascend_gui.window.commands import Command
from ascend_gui.window.img2col.controls import Controls, number_field
from ascend_gui.window.img2col.flow import Flow
from ascend_gui.window.img2col.stage import Stage
from ascend_gui.window.img2col.view import ZOOM_STEP
from ascend_gui.window.session import Session
from ascend_gui.window.theme import monospace
from ascend_gui.window.widgets import button, captioned, label, row
from ascend_gui.workflows.check import Checked
from ascend_gui.workflows.img2col import controls, words
from ascend_gui.workflows.img2col.grid import Choice, Focus, Sheet
from ascend_gui.workflows.img2col.products import Output, Products
from ascend_gui.workflows.img2col.scene import CountingData, Scene, applies, bound, teaching_config
from ascend_gui.workflows.img2col.sheets import Buffer, FeatureMap, Matrix

_FORMULAS = 5


class Img2colPane(QWidget):
    wanted = Signal()  # its tab should come to the front

    def __init__(self, session: Session, start_new: Callable[[Document], None]) -> None:
        super().__init__()
        self.session, self.start_new = session, start_new
        self.scene: Scene | None = None
        self.controls, self.stage = Controls(), Stage()
        self.error, self.warning = label(tone="bad", wrap=True), label(tone="warning", wrap=True)
        self._goldens = controls.GoldenWatch()
        self._example: CountingData | None = None  # while the open config is our own example
        self._editing = ""  # the control whose edit is under way
        self._products_row = 0
        self.setMinimumSize(480, 360)
        self._page = QWidget(self)  # in no layout, or each new text would make the whole tab repaint
        self._build()
        self.controls.edited.connect(self._edit)
        self.stage.focused.connect(self._explain)
        self.stage.output.picked.connect(self._show_products)
        session.opened.connect(self._start_afresh)
        session.changed.connect(self._refresh)
        self._refresh()

    def applies(self) -> bool:
        return applies(self.session.checked)

    def commands(self) -> list[Command]:
        return [
            Command("view.img2col", _("img2col preview"), partial(self.teach, "Load3D"), starts_group=True),
            Command("view.conv2d", _("Conv2D preview"), partial(self.teach, "Conv2D")),
            Command("edit.copy_ascend_c", _("Copy Load3D as Ascend C"), self.copy_code, enabled=self.applies),
        ]

    def teach(self, op_type: str) -> None:
        """Shows the open config if it is of this operator, and else a small example."""
        checked = self.session.checked
        if not (checked and checked.operator and checked.operator.name == op_type):
            self.start_new(teaching_config(op_type))
            if self.session.checked is not checked:
                self._example = CountingData()
                self._refresh()
        if self.applies():
            self.wanted.emit()

    def restyle(self) -> None:
        self._refresh()

    def copy_code(self) -> None:
        if self.scene:
            QGuiApplication.clipboard().setText(words.ascend_c(self.scene))
            self.session.said.emit(_("Copied the load as Ascend C."))
        else:
            self.session.failed.emit(self.error.text() or self.warning.text())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._page.resize(event.size())

    def _build(self) -> None:
        self.formulas = [label() for _index in range(_FORMULAS)]
        self.explanation = label(wrap=True)
        for line in (*self.formulas, self.explanation):
            line.setFont(monospace())
        self.explanation.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.explanation.setFixedHeight(2 * self.explanation.fontMetrics().lineSpacing() + 2)
        self.copy_button = button(_("Copy as Ascend C"), _("Copies the parameters of this load as C++."))
        self.copy_button.clicked.connect(self.copy_code)
        column = QVBoxLayout(self._page)
        column.setContentsMargins(9, 7, 9, 5)
        column.setSpacing(5)
        for widget in (self.controls, self.error, self.warning):
            column.addWidget(widget)
        column.addLayout(self._build_view_bar())
        column.addWidget(self.stage, 1)
        column.addLayout(Flow(*self.formulas))
        footer = row(self.explanation, self.copy_button)
        column.addWidget(footer)

    def _build_view_bar(self) -> Flow:
        self.modes = {
            "channel": button(_("Matrix"), _("The columns that copy one channel."), checkable=True),
            "all": button(_("All channels"), _("Every column, in the order C1, Kh, Kw, C0."), checkable=True),
            "buffer": button("", _("The load window as fractals, each with its first byte."), checkable=True),
            "products": button(_("Products"), _("The terms of the output that you clicked."), checkable=True),
        }
        group = QButtonGroup(self)
        for control in self.modes.values():
            group.addButton(control)
        self.modes["channel"].setChecked(True)
        group.buttonClicked.connect(self._draw)
        self.planes = {name: number_field(3) for name in Choice._fields}
        captions = _("Batch"), _("Channel"), _("Output channel")
        self._pickers = [captioned(*pair) for pair in zip(captions, self.planes.values(), strict=True)]
        for field in self.planes.values():
            field.valueChanged.connect(self._draw)
        self.play_button = button(_("▶ Play"), _("Walks the window over the image."), checkable=True)
        self.play_button.toggled.connect(self.stage.play)
        zooms = button("−", _("Zoom out (Ctrl+wheel)")), button("+", _("Zoom in (Ctrl+wheel)"))
        for control, factor in zip(zooms, (1 / ZOOM_STEP, ZOOM_STEP), strict=True):
            control.setAccessibleName(_("Zoom in") if factor > 1 else _("Zoom out"))
            control.clicked.connect(partial(self._zoom, factor))
        return Flow(row(*self.modes.values(), spacing=4), *self._pickers, row(self.play_button, *zooms, spacing=4))

    @property
    def choice(self) -> Choice:
        return Choice._make(field.value() for field in self.planes.values())

    def _start_afresh(self) -> None:
        self._goldens, self.scene = controls.GoldenWatch(), None
        self._example = None
        self.play_button.setChecked(False)
        self.stage.focus = Focus(0)
        for view in self.stage.views:
            view.zoom = 1
            view.show_sheet(None)

    def _edit(self, name: str, value: object) -> None:
        checked = self.session.checked
        if checked and checked.operator and self.applies() and (case := bound(checked)):
            edit = controls.change(checked.document, checked.operator, case, name, value)
            self._editing = "" if _config_errors(checked) else name
            self.session.edit(edit, _("Set {name}").format(name=name))
            self._editing = ""

    def _refresh(self) -> None:
        checked = self.session.checked
        if checked and self._example and self.session.untitled and self._example.renew(checked):
            self.session.recheck()  # which comes back here
            return
        errors, warnings, scene = _config_errors(checked) if checked else [], [], None
        case = bound(checked) if checked and self.applies() else None
        if checked and case:
            warnings += self._show_settings(checked, case)
            try:
                scene = Scene.of(checked, self.session.chip)
            except UserError as error:
                warnings.append(str(error))
        self.scene = scene
        self.controls.setEnabled(case is not None)
        for widget in (self.stage, self.copy_button, *self.formulas, self.explanation):
            widget.setEnabled(scene is not None)
        if scene:
            warnings += self._show_scene(scene)
        for line, messages in ((self.error, [error.message for error in errors[:1]]), (self.warning, warnings)):
            line.setText(join_sentences(*messages))
            line.setVisible(bool(messages))

    def _show_settings(self, checked: Checked, case: Case) -> list[str]:
        assert checked.operator
        values = controls.settings(checked.operator, case)
        errors = {
            name: error.message
            for error in reversed(_config_errors(checked))
            for name in ((self._editing,) if self._editing else controls.blamed(case, error))
        }
        self.controls.show_values(checked.operator, values, errors)
        message = _(
            "The golden {file} is stale: the settings have changed since it was written. Undo, or write it again."
        )
        return [message.format(file=file.name) for file in self._goldens.stale(checked.workspace, values)]

    def _show_scene(self, scene: Scene) -> list[str]:
        self.controls.show_winner(scene)
        for line, text in zip(self.formulas, words.formulas(scene), strict=True):
            line.setText(text)
        counts = (
            scene.sources[0].shape[0],
            scene.geometry.channels,
            scene.sources[1].shape[0] if scene.is_convolution else 1,
        )
        for picker, field, count in zip(self._pickers, self.planes.values(), counts, strict=True):
            with QSignalBlocker(field):
                field.setMaximum(count - 1)
            picker.setVisible(count > 1)
        self.modes["buffer"].setText(_("As in {buffer}").format(buffer=scene.buffer))
        if not scene.is_convolution and self.modes["products"].isChecked():
            self.modes["channel"].setChecked(True)
        for widget in (self.modes["products"], self.stage.output):
            widget.setVisible(scene.is_convolution)
        self._draw()
        return [*words.remarks(scene), *(source.remark for source in scene.sources if source.remark)]

    def _draw(self) -> None:
        if scene := self.scene:
            self.stage.image.show_sheet(FeatureMap(scene, self.choice))
            self.stage.output.show_sheet(Output(scene, self.choice) if scene.is_convolution else None)
            self.stage.matrix.show_sheet(self._main_sheet(scene))
            m = self.stage.focus.m  # a column or a pixel would now mean another one
            self.stage.set_focus(Focus(None if m is None else min(m, scene.geometry.rows - 1)))

    def _main_sheet(self, scene: Scene) -> Sheet:
        if self.modes["buffer"].isChecked():
            return Buffer(scene, self.choice)
        if self.modes["products"].isChecked():
            return Products(scene, self.choice, min(self._products_row, scene.geometry.rows - 1))
        return Matrix(scene, self.choice, one_channel=self.modes["channel"].isChecked())

    def _show_products(self, focus: Focus) -> None:
        if focus.m is not None:
            self._products_row, self.stage.focus = focus.m, focus
            self.modes["products"].click()

    def _zoom(self, factor: float) -> None:
        for view in self.stage.views:
            view.zoom_by(factor)

    def _explain(self) -> None:
        scene, focus = self.scene, self.stage.focus
        if not scene:
            return
        if focus.k is not None and (channel := int(scene.geometry.tap(focus.k)[0])) != self.choice.channel:
            with QSignalBlocker(self.planes["channel"]):
                self.planes["channel"].setValue(channel)
            self.stage.image.show_sheet(FeatureMap(scene, self.choice))
            for view in self.stage.views:
                if view.sheet:
                    view.sheet.choice = self.choice
        try:
            self.explanation.setText(words.explanation(scene, self.choice, focus))
        except EXPECTED as error:
            self.explanation.setText(explain(error))


def _config_errors(checked: Checked) -> list[Problem]:
    """A missing data file is no obstacle here."""
    return [error for error in checked.errors if not error.about_data]
