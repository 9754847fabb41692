"""Asks which inputs to generate, and with what values."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from ascend_gui.config.entries import bin_name
from ascend_gui.config.model import TensorSpec
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.generating import PATTERNS, RANGED, Recipe, generated_blocks, parse_number
from ascend_gui.window.widgets.basics import label, row, set_tone, tooltip
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.generate import due_inputs

Button = QDialogButtonBox.StandardButton


class RecipeDialog(QDialog):
    """The dialog is reused, so that it opens with the last answers."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Generate data"))
        self.specs: Sequence[TensorSpec] = ()
        self._replaces: list[bool] = []
        self._has_own: list[bool] = []
        self._has_goldens = False
        self.inputs, self.pattern, self.seed = QListWidget(), QComboBox(), QSpinBox(maximum=2**31 - 1)
        for name, title in PATTERNS.items():
            self.pattern.addItem(_(title), name)
        self.low = QLineEdit(placeholderText=_("-1, or -100 for integers"))
        self.high = QLineEdit(placeholderText=_("1, or 100 for integers"))
        self.value = QLineEdit("1")
        self.use_own = QCheckBox(_("Use the range or values that the config gives for an input"))
        self.use_own.setChecked(True)
        self.remark = label(wrap=True)
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        for button in self.buttons.buttons():
            button.setMinimumWidth(96)  # a bold title is wider than Qt reckons
        self._range = row(self.low, label("…", "muted"), self.high)
        self._form = QFormLayout(self)
        self._form.addRow(_("Inputs"), self.inputs)
        self._form.addRow("", self.use_own)
        self._form.addRow(_("Values"), self.pattern)
        self._form.addRow(_("Range"), self._range)
        self._form.addRow(_("Value"), self.value)
        self._form.addRow(_("Seed"), self.seed)
        self._form.addRow(self.remark)
        self._form.addRow(self.buttons)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        for signal in (self.inputs.itemChanged, self.use_own.toggled, self.pattern.currentIndexChanged):
            signal.connect(self._review)
        for line in (self.low, self.high, self.value):
            line.textChanged.connect(self._review)
        self.resize(520, 340)

    def offer(self, checked: CheckedConfig, specs: Sequence[TensorSpec]) -> None:
        """Lists the inputs, and ticks those that would replace none of the user's files."""
        workspace, self.specs = checked.workspace, specs
        due = {spec.path for spec in due_inputs(checked)}
        self._replaces = [spec.path not in due for spec in specs]
        self._has_own = [bool(spec.recipe) for spec in specs]
        self._has_goldens = any(map(workspace.has_data, workspace.config.outputs))
        self.inputs.clear()
        for spec, replaces in zip(specs, self._replaces, strict=True):
            text = _("{name}: replace {file}") if replaces else _("{name}: make {file}")
            item = QListWidgetItem(text.format(name=spec.name, file=spec.data_file or bin_name(spec.name)))
            item.setToolTip(tooltip(str(workspace.candidates(spec)[0])))
            item.setCheckState(Qt.CheckState.Unchecked if replaces else Qt.CheckState.Checked)
            self.inputs.addItem(item)
        self._review()

    def chosen(self) -> list[TensorSpec]:
        return [self.specs[number] for number in self._ticked()]

    def recipe(self) -> Recipe:
        pattern, limits = self.pattern.currentData(), None
        if pattern in RANGED and (self.low.text() or self.high.text()):
            if not (self.low.text() and self.high.text()):
                raise UserError(_("Give both ends of the range, or neither."))
            limits = parse_number(self.low.text()), parse_number(self.high.text())
        value = parse_number(self.value.text()) if pattern == "constant" else 1
        return Recipe(pattern, limits, value, self.seed.value())

    def overrules(self) -> bool:
        return not self.use_own.isChecked()

    def _ticked(self) -> list[int]:
        return [n for n in range(self.inputs.count()) if self.inputs.item(n).checkState() == Qt.CheckState.Checked]

    def _review(self) -> None:
        pattern, ticked = self.pattern.currentData(), self._ticked()
        by_recipe = [self.specs[number] for number in ticked if self.overrules() or not self._has_own[number]]
        self._form.setRowVisible(self.use_own, any(self._has_own))
        self._form.setRowVisible(self._range, pattern in RANGED)
        self._form.setRowVisible(self.value, pattern == "constant")
        self._form.setRowVisible(self.seed, pattern not in ("constant", "counting") or len(by_recipe) < len(ticked))
        replaces = any(self._replaces[number] for number in ticked)
        remark, tone = "", "warning"
        if not ticked:
            remark, tone = _("Tick the inputs to make or replace."), "muted"
        elif self._has_goldens:
            remark = _("The goldens will be stale, since they belong to other inputs.")
        try:
            recipe = self.recipe()
            for dtype in {spec.dtype for spec in by_recipe if spec.dtype}:
                generated_blocks(recipe, dtype, 0)  # which refuses what the dtype cannot follow
        except UserError as error:
            remark, tone = str(error), "bad"
        for field in (self.pattern, self._range, self.value):
            field.setEnabled(bool(by_recipe) or tone == "bad")
        self.remark.setText(remark)
        set_tone(self.remark, tone)
        self.buttons.button(Button.Ok).setText(_("Replace") if replaces else _("Generate"))
        self.buttons.button(Button.Ok).setEnabled(tone != "bad" and bool(ticked))
        self.buttons.button(Button.Cancel if replaces else Button.Ok).setDefault(True)  # Enter never replaces
