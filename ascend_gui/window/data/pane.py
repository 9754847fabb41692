"""The Data tab: the selected tensor, or an output against its golden."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QButtonGroup, QComboBox, QPushButton, QVBoxLayout, QWidget

from ascend_gui.config.model import TensorSpec
from ascend_gui.diff.comparison import Comparison
from ascend_gui.diff.rules import RULES, Rule
from ascend_gui.diff.scan import compare
from ascend_gui.errors import EXPECTED
from ascend_gui.i18n import _
from ascend_gui.tensors.loading import open_tensor
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.window.commands import Command
from ascend_gui.window.data.heatmap import Heatmap
from ascend_gui.window.data.sidebar import Sidebar
from ascend_gui.window.session import Session
from ascend_gui.window.widgets import captioned, label, row
from ascend_gui.workflows.results import Result, judge


class DataPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.loose: Sequence[Tensor] = ()
        self.actual: Tensor | None = None
        self.golden: Tensor | None = None
        self.comparison: Comparison | None = None
        self.heatmap, self.sidebar, self.title = Heatmap(session.runner), Sidebar(), label(bold=True)
        self.rule_box = QComboBox()
        self.rule_box.addItems(RULES)
        self.rule_box.currentIndexChanged.connect(self._judge)
        self.modes = QButtonGroup(self)
        for number, title in enumerate((_("Actual"), _("Golden"), _("Error"))):
            button = QPushButton(title)
            button.setCheckable(True)
            button.setChecked(True)
            self.modes.addButton(button, number)
            button.setChecked(True)
        self.modes.idClicked.connect(self._draw)
        layout = QVBoxLayout(self)
        layout.addWidget(row(self.title, None, *self.modes.buttons()))
        layout.addWidget(self.heatmap, 1)
        session.opened.connect(self._forget_loose)
        session.ran.connect(self._judge)
        session.selected.connect(self._show_selection)
        session.judged.connect(self._show_selection)

    def commands(self) -> list[Command]:
        return [Command("view.fit", _("Fit to window"), self.heatmap.fit, ("Ctrl+0",))]

    def toolbar_widgets(self) -> list[QWidget]:
        return [captioned(_("Rule"), self.rule_box)]

    def open_files(self, paths: list[Path]) -> None:
        self.open_tensors([open_tensor(path) for path in paths[:2]])

    def open_tensors(self, tensors: Sequence[Tensor]) -> None:
        self.loose = tensors
        self._judge()

    def _forget_loose(self) -> None:
        self.loose = ()

    def _judge(self) -> None:
        session, rule = self.session, Rule(self.rule_box.currentText())
        session.runner.cancel("compare")
        session.set_verdicts({})
        if len(self.loose) == 2:
            session.runner.start("compare", compare(self.loose[0], self.loose[1], rule), self._compared, self._failed)
        elif session.result and not self.loose:
            session.runner.start("compare", judge(session.result, rule), self._judged, self._failed)

    def _compared(self, comparison: Comparison) -> None:
        self.session.set_verdicts({(): comparison})

    def _judged(self, result: Result) -> None:
        self.session.set_verdicts({each.spec.path: each.comparison for each in result.outputs if each.comparison})

    def _failed(self, message: str) -> None:
        self.sidebar.show_message(_("No verdict"), message, [])

    def _selected_spec(self) -> TensorSpec | None:
        if not self.session.checked or self.loose:
            return None
        config, selection = self.session.checked.config, self.session.selection
        chosen = (spec for spec in config.tensors if selection[: len(spec.path)] == spec.path)
        return next(chosen, next(iter(config.outputs), None))

    def _show_selection(self) -> None:
        session, spec, result = self.session, self._selected_spec(), self.session.result
        self.actual, self.golden, *_none = *self.loose, None, None
        source, notes = self.actual.label if self.actual else "", []
        if spec and session.checked:
            try:
                self.golden = session.checked.workspace.open(spec)
            except EXPECTED:
                self.golden = None  # the list of problems says why
            if result and spec.direction == "output":
                self.actual = next((each.tensor for each in result.outputs if each.spec.path == spec.path), None)
                source, notes = (
                    _("{source} on {chip}").format(source=result.source, chip=result.chip),
                    result.notes,
                )
        self.title.setText(spec.name if spec else source)
        self.comparison = session.verdicts.get(spec.path if spec else ())
        if self.comparison:
            sides = _("{actual} against {golden}").format(actual=source, golden=self.comparison.pair.golden.label)
            self.sidebar.show_verdict(self.comparison, sides, notes)
        else:
            self.sidebar.show_message(_("No verdict"), session.run_failure or _("Nothing was compared."), notes)
        self._draw()

    def _draw(self) -> None:
        sources = self.actual, self.golden, self.comparison and self.comparison.pair
        for button, source in zip(self.modes.buttons(), sources, strict=True):
            button.setEnabled(source is not None)
        self.heatmap.display(sources[self.modes.checkedId()] or self.actual or self.golden)
