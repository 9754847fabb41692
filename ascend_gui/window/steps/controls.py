"""The attrs of a built-in vector operator, as fields above its picture."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QButtonGroup, QComboBox, QSpinBox, QWidget

from ascend_gui.i18n import _
from ascend_gui.operators.declaration import Attr, Operator
from ascend_gui.window.img2col.controls import number_field
from ascend_gui.window.img2col.flow import Flow
from ascend_gui.window.widgets import button, captioned, label, row, tooltip
from ascend_gui.workflows.steps.edits import is_masked

_ABSENT = -1


class Controls(QWidget):
    edited = Signal(object)  # new values, by attr
    mask_wanted = Signal()

    def __init__(self, operator: Operator) -> None:
        super().__init__()
        self.operator, attrs = operator, {attr.name: attr for attr in operator.attrs}
        self.fields: dict[str, QSpinBox | QComboBox] = {}
        self.count = button(_("Count"), _("The count form: the first calCount elements."), checkable=True)
        self.mask_form = button(_("Mask"), _("The mask form: lanes, repeats and strides."), checkable=True)
        forms = QButtonGroup(self)
        for control in (self.count, self.mask_form):
            forms.addButton(control)
        self.count.clicked.connect(self._drop_mask)
        self.mask_form.clicked.connect(self.mask_wanted)
        self._counted = [captioned(name, self._number(attrs[name], 7)) for name in ("calCount",) if name in attrs]
        self._masked = [captioned(name, self._number(attrs[name], 3)) for name in ("repeatTimes",) if name in attrs]
        for kind in ("BlkStride", "RepStride"):
            own = [attr for attr in operator.attrs if attr.name.endswith(kind)]
            fields = [self._number(attr, 3, f"{attr.name.removesuffix(kind)} ") for attr in own]
            self._masked += [row(label(kind, "muted"), *fields, spacing=4)] if fields else []
        choices = [captioned(attr.name, self._choice(attr)) for attr in operator.attrs if attr.choices]
        switch = [row(self.count, self.mask_form, spacing=4)] if "mask" in attrs else []
        self.setLayout(Flow(*switch, *self._counted, *self._masked, *choices))

    @staticmethod
    def suits(operator: Operator) -> bool:
        return any(attr.name in ("mask", "calCount") for attr in operator.attrs)

    def show_values(self, values: dict[str, Any]) -> None:
        masked = is_masked(values)
        (self.mask_form if masked else self.count).setChecked(True)
        for widget in (*self._counted, *self._masked):
            widget.setVisible(masked == (widget in self._masked))
        for name, field in self.fields.items():
            with QSignalBlocker(field):
                if isinstance(field, QComboBox):
                    field.setCurrentIndex(max(field.findData(values[name]), 0))
                elif type(value := _ABSENT if values[name] is None else values[name]) is int:
                    field.setValue(min(max(value, field.minimum()), field.maximum()))

    def _number(self, attr: Attr, digits: int, prefix: str = "") -> QSpinBox:
        low, high = attr.limits or (0, 255)
        field = number_field(digits, _ABSENT if attr.default is None else low, prefix)
        field.setMaximum(high)
        if attr.default is None:
            field.setSpecialValueText(f"{prefix}–" if prefix else _("all"))
        field.setStyleSheet("padding: 3px 2px;")
        field.valueChanged.connect(partial(self._set_number, attr.name))
        self._register(attr, field)
        return field

    def _choice(self, attr: Attr) -> QComboBox:
        field = QComboBox()
        for choice in (None,) * (attr.default is None) + attr.choices:
            field.addItem(choice or _("default"), choice)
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
