"""A switch for each bit of Fill's `core_mask`."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ascend_gui.emulator.machine.chips import DSPS
from ascend_gui.i18n import _, pgettext
from ascend_gui.presenters.steps.edits import attr_values
from ascend_gui.window.widgets.basics import button, label, row
from ascend_gui.window.widgets.flow_layout import FlowLayout
from ascend_gui.workflows.configs.check import CheckedConfig


class FillSwitches(QWidget):
    edited = Signal(object)  # new values, by attr

    def __init__(self) -> None:
        super().__init__()
        self._mask, self.hex = 0, label()
        self.private = button(_("Private memory"), _("No core_mask: one core fills its own memory."), checkable=True)
        self.private.clicked.connect(self._toggle_private)
        self.cores = []
        for core in range(max(chip.vector_cores for chip in DSPS)):
            help_text = _("Whether core {core} shares the work: bit {core} of core_mask.").format(core=core)
            control = button(str(core), help_text, checkable=True)
            control.clicked.connect(partial(self._toggle, core))
            self.cores.append(control)
        cores = row(label(pgettext("which, not how many", "Cores"), "muted"), *self.cores, spacing=4)
        self.setLayout(FlowLayout(cores, self.private, self.hex))

    def show_values(self, checked: CheckedConfig) -> None:
        mask = attr_values(checked).get("core_mask")
        self._mask = mask if type(mask) is int and mask > 0 else 0
        self.private.setChecked(mask is None)
        self.hex.setText(f"core_mask = {self._mask:#b} = {self._mask:#x}" if self._mask else "")
        for core, control in enumerate(self.cores):
            is_on = bool(self._mask >> core & 1)
            control.setChecked(is_on)
            control.setEnabled(is_on or not checked.chip or core < checked.chip.vector_cores)

    def _toggle(self, core: int, _is_on: bool = False) -> None:
        self.edited.emit({"core_mask": (self._mask ^ (1 << core)) or None})

    def _toggle_private(self) -> None:
        self.edited.emit({"core_mask": None if self._mask else 1})
