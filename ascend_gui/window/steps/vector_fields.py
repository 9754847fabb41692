"""The attrs of a built-in vector operator, as fields above its picture."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QButtonGroup, QComboBox, QSpinBox, QWidget

from ascend_gui.i18n import _
from ascend_gui.operators.declaration import Attr, Operator
from ascend_gui.presenters.steps.edits import is_masked
from ascend_gui.window.widgets.basics import button, captioned, label, row, tooltip
from ascend_gui.window.widgets.fields import number_field
from ascend_gui.window.widgets.flow_layout import FlowLayout

_ABSENT = -1


class VectorFields(QWidget):
    edited = Signal(object)  # new values, by attr
    mask_wanted = Signal()

    def __init__(self, operator: Operator) -> None:
        super().__init__()
        self.operator = operator
        attrs = {attr.name: attr for attr in operator.attrs}
        self.fields: dict[str, QSpinBox | QComboBox] = {}
        self.count = button(_("Count"), _("The count form: the first calCount elements."), checkable=True)
        self.mask_form = button(_("Mask"), _("The mask form: lanes, repeats and strides."), checkable=True)
        forms = QButtonGroup(self)
        for control in (self.count, self.mask_form):
            forms.addButton(control)
        self.count.clicked.connect(self._drop_mask)
        self.mask_form.clicked.connect(self.mask_wanted)
        self._counted = [captioned("calCount", self._number(attrs["calCount"], 7))] if "calCount" in attrs else []
        self._masked = (
            [captioned("repeatTimes", self._number(attrs["repeatTimes"], 3))] if "repeatTimes" in attrs else []
        )
        for kind in ("BlkStride", "RepStride"):
            if strides := [attr for attr in operator.attrs if attr.name.endswith(kind)]:
                fields = [self._number(attr, 3, f"{attr.name.removesuffix(kind)} ") for attr in strides]
                self._masked.append(row(label(kind, "muted"), *fields, spacing=4))
        choices = [captioned(attr.name, self._choice(attr)) for attr in operator.attrs if attr.choices]
        switch = [row(self.count, self.mask_form, spacing=4)] if "mask" in attrs else []
        self.setLayout(FlowLayout(*switch, *self._counted, *self._masked, *choices))

    @staticmethod
    def suits(operator: Operator) -> bool:
        return any(attr.name in ("mask", "calCount") for attr in operator.attrs)

    def show_values(self, values: dict[str, Any]) -> None:
        masked = is_masked(values)
        (self.mask_form if masked else self.count).setChecked(True)
        for widget in (*self._counted, *self._masked):
            widget.setVisible(masked == (widget in self._masked))
        for name, field in self.fields.items():
            value = values[name]
            with QSignalBlocker(field):
                if isinstance(field, QComboBox):
                    field.setCurrentIndex(max(field.findData(value), 0))
                elif value is None:
                    field.setValue(_ABSENT)
                elif type(value) is int:
                    field.setValue(min(max(value, field.minimum()), field.maximum()))

    def _number(self, attr: Attr, digits: int, prefix: str = "") -> QSpinBox:
        low, high = attr.limits or (0, 255)
        field = number_field(digits, _ABSENT if attr.default is None else low, prefix)
        field.setMaximum(high)
        if attr.default is None:
            field.setSpecialValueText(f"{prefix}–" if prefix else _("all"))
        field.valueChanged.connect(partial(self._set_number, attr.name))
        self._register(attr, field)
        return field

    def _choice(self, attr: Attr) -> QComboBox:
        field = QComboBox()
        if attr.default is None:
            field.addItem(_("default"), None)
        for choice in attr.choices:
            field.addItem(choice, choice)
        field.activated.connect(partial(self._set_choice, attr.name, field))
        self._register(attr, field)
        return field

    def _register(self, attr: Attr, field: QSpinBox | QComboBox) -> None:
        self.fields[attr.name] = field
        field.setAccessibleName(attr.name)
        field.setToolTip(tooltip(f"{attr.name}: {_(attr.help)}"))

    def _set_number(self, name: str, value: int) -> None:
        self.edited.emit({name: None if value == _ABSENT else value})

    def _set_choice(self, name: str, field: QComboBox, index: int) -> None:
        self.edited.emit({name: field.itemData(index)})

    def _drop_mask(self) -> None:
        self.edited.emit({"mask": [0, 0]})
