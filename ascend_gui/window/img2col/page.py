"""What the img2col tab holds: a live picture of the open Load3D or Conv2D config."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ascend_gui.config.problem import Problem
from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.i18n import _, join_sentences
from ascend_gui.operators.declaration import Case
from ascend_gui.presenters.img2col import controls, words
from ascend_gui.presenters.img2col.code import ascend_c
from ascend_gui.presenters.img2col.grid import CellGrid, Focus
from ascend_gui.presenters.img2col.load_grids import Buffer, FeatureMap, Matrix
from ascend_gui.presenters.img2col.products import OutputGrid, Products, Weights
from ascend_gui.presenters.img2col.scene import Scene, bound_case, has_img2col
from ascend_gui.window.img2col.controls import Controls
from ascend_gui.window.img2col.linked_views import LinkedViews
from ascend_gui.window.img2col.view_bar import ViewBar
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import button, label, row
from ascend_gui.window.widgets.flow_layout import FlowLayout
from ascend_gui.window.widgets.theme import monospace
from ascend_gui.workflows.configs.check import CheckedConfig

_FORMULAS = 5


class Img2colPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.scene: Scene | None = None
        self.controls, self.bar, self.views = Controls(), ViewBar(), LinkedViews()
        self.error, self.warning = label(tone="bad", wrap=True), label(tone="warning", wrap=True)
        self.formulas, self.explanation = [label() for _index in range(_FORMULAS)], label(wrap=True)
        self.copy_button = button(_("Copy as Ascend C"), _("Copies the parameters of this load as C++."))
        self._goldens = controls.GoldenWatch()
        self._editing = ""  # the control whose edit is under way
        self._products_row = 0
        self._build()
        self._connect()
        self.start_afresh()

    def start_afresh(self) -> None:
        self._goldens, self.scene = controls.GoldenWatch(), None
        self._products_row = 0
        self.bar.reset()
        self.views.clear()

    def refresh(self) -> None:
        checked = self.session.checked
        case = bound_case(checked) if checked and has_img2col(checked) else None
        self.scene, warnings = None, []
        if checked and case:
            warnings += self._show_settings(checked, case)
            try:
                self.scene = Scene.of(checked, self.session.chip)
            except UserError as error:
                warnings.append(str(error))
        self.controls.setEnabled(case is not None)
        for widget in (self.views, self.copy_button, *self.formulas, self.explanation):
            widget.setEnabled(self.scene is not None)
        if self.scene:
            warnings += self._show_scene(self.scene)
        errors = [error.message for error in _config_errors(checked)] if checked else []
        for line, messages in ((self.error, errors[:1]), (self.warning, warnings)):
            line.setText(join_sentences(*messages))
            line.setVisible(bool(messages))

    def restyle(self) -> None:
        self.refresh()

    def copy_code(self) -> None:
        if self.scene:
            QGuiApplication.clipboard().setText(ascend_c(self.scene))
            self.session.said.emit(_("Copied the load as Ascend C."))
        else:
            self.session.failed.emit(self.error.text() or self.warning.text())

    def _build(self) -> None:
        for line in (*self.formulas, self.explanation):
            line.setFont(monospace())
        self.explanation.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.explanation.setFixedHeight(2 * self.explanation.fontMetrics().lineSpacing() + 2)
        column = QVBoxLayout(self)
        column.setContentsMargins(9, 7, 9, 5)
        column.setSpacing(5)
        for widget in (self.controls, self.error, self.warning, self.bar):
            column.addWidget(widget)
        column.addWidget(self.views, 1)
        column.addLayout(FlowLayout(*self.formulas))
        column.addWidget(row(self.explanation, self.copy_button))

    def _connect(self) -> None:
        bar, views = self.bar, self.views
        self.controls.edited.connect(self._edit)
        bar.mode_chosen.connect(self._draw_matrix)
        bar.plane_chosen.connect(self._draw)
        bar.zoomed.connect(views.zoom_by)
        bar.settings.toggled.connect(self.controls.setVisible)
        bar.play.toggled.connect(views.start_walk)
        bar.play.timer.timeout.connect(views.step)
        views.focused.connect(self._explain)
        views.output.picked.connect(self._show_products)
        self.copy_button.clicked.connect(self.copy_code)

    def _edit(self, name: str, value: object) -> None:
        checked = self.session.checked
        if checked and checked.operator and has_img2col(checked) and (case := bound_case(checked)):
            edit = controls.change(checked.document, checked.operator, case, name, value)
            self._editing = "" if _config_errors(checked) else name
            self.session.edit(edit, _("Set {name}").format(name=name))
            self._editing = ""

    def _show_settings(self, checked: CheckedConfig, case: Case) -> list[str]:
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
        self.bar.fit(scene)
        for view in (self.views.output, self.views.weights):
            view.setVisible(scene.is_convolution)
        self._draw()
        return [*words.remarks(scene), *(source.remark for source in scene.sources if source.remark)]

    def _draw(self) -> None:
        if scene := self.scene:
            self.views.image.show_grid(FeatureMap(scene, self.bar.choice))
            self.views.output.show_grid(OutputGrid(scene, self.bar.choice) if scene.is_convolution else None)
            self._draw_matrix()

    def _draw_matrix(self) -> None:
        if scene := self.scene:
            self.views.matrix.show_grid(self._main_grid(scene))
            weights = Weights(scene, self.bar.choice, one_channel=self.bar.mode == "channel")
            self.views.weights.show_grid(weights if scene.is_convolution else None)
            m = self.views.focus.m  # a column or a pixel would now mean another one
            self.views.set_focus(Focus(None if m is None else min(m, scene.geometry.rows - 1)))

    def _main_grid(self, scene: Scene) -> CellGrid:
        if self.bar.mode == "buffer":
            return Buffer(scene, self.bar.choice)
        if self.bar.mode == "products":
            return Products(scene, self.bar.choice, min(self._products_row, scene.geometry.rows - 1))
        return Matrix(scene, self.bar.choice, one_channel=self.bar.mode == "channel")

    def _show_products(self, focus: Focus) -> None:
        if focus.m is not None:
            self._products_row, self.views.focus = focus.m, focus
            self.bar.modes["products"].click()

    def _explain(self) -> None:
        scene, focus = self.scene, self.views.focus
        if not scene:
            return
        if focus.k is not None and (channel := int(scene.geometry.tap(focus.k)[0])) != self.bar.choice.channel:
            self.bar.show_channel(channel)
            self.views.image.show_grid(FeatureMap(scene, self.bar.choice))
        try:
            self.explanation.setText(words.explanation(scene, self.bar.choice, focus))
        except EXPECTED as error:
            self.explanation.setText(explain(error))


def _config_errors(checked: CheckedConfig) -> list[Problem]:
    """A missing data file does not stop the preview."""
    return [error for error in checked.errors if not error.about_data]
