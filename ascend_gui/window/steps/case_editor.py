"""The Steps tab's ways of editing a built-in operator's config: fields above the picture, and clicks in it."""

from typing import Any

from PySide6.QtWidgets import QVBoxLayout, QWidget

from ascend_gui.config.edits import set_value
from ascend_gui.config.syntax import JsonFault
from ascend_gui.emulator.machine.patterns import Lanes
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.operators.declaration import Operator
from ascend_gui.presenters.steps.edits import attr_values, in_mask_form, is_masked, masked_lanes, toggled, with_attrs
from ascend_gui.window.state.session import Session
from ascend_gui.window.steps.fill_switches import FillSwitches
from ascend_gui.window.steps.player import Player
from ascend_gui.window.steps.vector_fields import VectorFields
from ascend_gui.window.widgets.basics import discard


class CaseEditor(QWidget):
    def __init__(self, session: Session, player: Player) -> None:
        super().__init__()
        self.session, self.player = session, player
        self.switches = FillSwitches()
        self.vector: VectorFields | None = None
        self.switches.edited.connect(self._set_attrs)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.addWidget(self.switches)

    @property
    def lanes(self) -> Lanes | None:
        """The lanes of the current instruction, if a click can switch them."""
        run = self.player.run
        return masked_lanes(run.checked, run.trace[self.player.step]) if run and run.checked else None

    def refresh(self) -> None:
        """The fields follow the config, even one that cannot run."""
        checked = self.session.checked
        if checked and isinstance(checked.document.parsed, JsonFault):  # half-typed text decides nothing
            return
        operator = checked.operator if checked else None
        self._offer_fields(operator)
        is_fill = operator is not None and operator.name == "Fill"
        self.switches.setVisible(is_fill)
        self.setVisible(is_fill or self.vector is not None)
        if checked and self.vector:
            self.vector.show_values(attr_values(checked))
        if checked and is_fill:
            self.switches.show_values(checked)

    def toggle_lanes(self, lanes: Lanes, chosen: set[int], first: int) -> None:
        if self.session.checked and (own := self.lanes) and own.width == lanes.width:
            try:
                self._set_attrs(toggled(attr_values(self.session.checked), own, chosen, first))
            except UserError as error:
                self.session.said.emit(str(error))

    def set_output_dtype(self, dtype: str) -> None:
        checked = self.session.checked
        if checked and checked.config.outputs:
            edit = set_value(checked.document, (*checked.config.outputs[0].path, "dtype"), dtype)
            self.session.edit(edit, _("Set {name}").format(name="dtype"))

    def _offer_fields(self, operator: Operator | None) -> None:
        if self.vector and self.vector.operator is not operator:
            discard(self.vector)
            self.vector = None
        if operator and not self.vector and VectorFields.suits(operator):
            self.vector = VectorFields(operator)
            self.vector.edited.connect(self._set_attrs)
            self.vector.mask_wanted.connect(self._take_mask_form)
            self._column.addWidget(self.vector)

    def _take_mask_form(self) -> None:
        run = self.player.run
        if self.session.checked and not is_masked(attr_values(self.session.checked)):
            every = (masked_lanes(run.checked, record) for record in run.trace) if run and run.checked else ()
            self._set_attrs(in_mask_form(next(filter(None, every), None)))

    def _set_attrs(self, values: dict[str, Any]) -> None:
        checked = self.session.checked
        if checked and checked.operator:
            self.session.edit(with_attrs(checked, values), _("Set {name}").format(name=next(iter(values))))
        self.refresh()  # a switch that changed nothing goes back
