"""The fields above the pictures. Each stands for a value in the config."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QLineEdit, QSpinBox, QVBoxLayout, QWidget

from ascend_gui.config.values import typed_value
from ascend_gui.emulator.instructions.cube.support import LOAD3D, PADDING
from ascend_gui.errors import UserError
from ascend_gui.i18n import N_, _, pgettext
from ascend_gui.operators.declaration import Operator
from ascend_gui.presenters.cpp_text import cpp_type
from ascend_gui.presenters.img2col.scene import SIDES, Scene
from ascend_gui.presenters.img2col.words import register_words
from ascend_gui.tensors.dtypes import DTYPES, find_dtype
from ascend_gui.window.widgets.basics import label, row, tooltip
from ascend_gui.window.widgets.fields import leave_undo_to_the_config, number_field, select_on_click
from ascend_gui.window.widgets.flow_layout import FlowLayout
from ascend_gui.window.widgets.theme import colours, monospace

_HELP = {
    "channels": N_("Channels of the image."),
    "height": N_("Rows of the image."),
    "width": N_("Columns of the image."),
    "dtype": N_("The data's type. It sets C0, the elements in 32 bytes."),
    **dict.fromkeys(SIDES, N_("Pixels of padding on this side.")),
}


class Controls(QWidget):
    edited = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, QWidget] = {}
        self._values: dict[str, Any] = {}
        dtypes = {dtype.name for taken in LOAD3D["L0A"].counted.values() for (dtype,) in taken}
        sides = (self._number(side, prefix=f"{_(side)} ") for side in SIDES)
        flow = FlowLayout(
            self._sizes(pgettext("convolution", "Filter"), "filterH", "filterW"),
            self._sizes(_("Stride"), "strideH", "strideW"),
            self._sizes(_("Dilation"), "dilationFilterH", "dilationFilterW"),
            row(label(_("Pad"), "muted"), *sides, spacing=4),
            self._sizes(_("Image"), "channels", "height", "width", digits=3),
            self._choice("dtype", {name: name for name in DTYPES if name in dtypes}),
        )
        types = {cpp_type(dtype): dtype.name for (dtype,) in PADDING.counted["950"]}
        cast = self._cast = self._choice("loadDataPaddingType", {"T": None, **types})
        self.setter = _chip(
            "SetLoadDataPaddingValue((", cast, ")", self._real("loadDataPaddingValue", _("no call")), ")"
        )
        self.field = _chip("params.padValue =", self._real("padValue", "0"))
        self.setter_fate, self.field_fate = label(), label()
        self.setter_result, self.field_result = label(bold=True), label(bold=True)
        flag = self.fields["isSetPadding"] = QCheckBox("isSetPadding")
        flag.toggled.connect(partial(self._edit, "isSetPadding"))
        flow.addWidget(row(self.setter, self.setter_fate, self.setter_result))
        flow.addWidget(row(flag, self.field, self.field_fate, self.field_result))
        self.setLayout(flow)
        self.restyle()

    def restyle(self) -> None:
        bad = colours().bad
        self.setStyleSheet(
            f"#chip QLineEdit, #chip QComboBox {{ padding: 0 2px; }}"
            f'*[illegal="true"] {{ border-color: {bad}; color: {bad}; }}'
        )

    def show_values(self, operator: Operator, values: dict[str, Any], errors: dict[str, str]) -> None:
        """`errors` has the broken rule of each field to mark."""
        self._values = values
        helps = {**{attr.name: attr.help for attr in operator.attrs}, **_HELP}
        for name, field in self.fields.items():
            with QSignalBlocker(field):
                _fill(field, values[name])
            field.setToolTip(tooltip(errors.get(name) or f"{name}: {_(helps[name])}"))
            if bool(field.property("illegal")) != (name in errors):
                field.setProperty("illegal", name in errors)
                field.style().polish(field)

    def show_winner(self, scene: Scene) -> None:
        is_on = scene.padding.is_set_padding
        register, result = register_words(scene)
        self._cast.setItemText(0, f"T={cpp_type(scene.dtype)}")
        losing = _("has no effect while isSetPadding is on") if is_on else _("is ignored while isSetPadding is off")
        for chip, fate, outcome, wins in (
            (self.setter, self.setter_fate, self.setter_result, not is_on),
            (self.field, self.field_fate, self.field_result, is_on),
        ):
            fate.setText(register if wins else losing)
            outcome.setText(result if wins else "")
            _style(fate, "" if wins else f"color: {colours().muted}")
            _style(chip, _chip_style(wins=wins))

    def _edit(self, name: str, value: object) -> None:
        if value != self._values.get(name):
            self.edited.emit(name, value)

    def _sizes(self, caption: str, *names: str, digits: int = 2) -> QWidget:
        parts: list[QWidget] = []
        for name in names:
            parts += label("×" if parts else caption, "muted"), self._number(name, digits)
        return row(*parts, spacing=4)

    def _number(self, name: str, digits: int = 2, prefix: str = "") -> QWidget:
        field = self.fields[name] = number_field(digits, 0 if name in SIDES else 1, prefix)
        field.setAccessibleName(name)
        field.valueChanged.connect(partial(self._edit, name))
        return field

    def _choice(self, name: str, options: dict[str, str | None]) -> QComboBox:
        field = self.fields[name] = QComboBox()
        field.setAccessibleName(name)
        for text, value in options.items():
            field.addItem(text, value)
        field.currentIndexChanged.connect(partial(self._chosen, name, field))
        return field

    def _real(self, name: str, placeholder: str) -> QWidget:
        field = self.fields[name] = QLineEdit(placeholderText=placeholder)
        field.setAccessibleName(name)
        field.setAlignment(Qt.AlignmentFlag.AlignCenter)
        field.setFixedWidth(field.fontMetrics().horizontalAdvance("-0.00000") + 10)
        field.editingFinished.connect(partial(self._typed, name, field))
        leave_undo_to_the_config(field)
        select_on_click(field)
        return field

    def _chosen(self, name: str, field: QComboBox, index: int) -> None:
        self._edit(name, field.itemData(index))

    def _typed(self, name: str, field: QLineEdit) -> None:
        if field.isModified():
            field.setModified(False)
            try:
                self._edit(name, typed_value(field.text() or ("0" if name == "padValue" else "")))
            except UserError:  # the text goes into the config, whose check then marks the field
                self._edit(name, field.text())


def _fill(field: QWidget, value: Any) -> None:
    if isinstance(field, QSpinBox) and type(value) is int and field.value() != value:
        value = min(max(value, -field.maximum()), field.maximum())
        field.setMinimum(min(field.minimum(), value))  # to show what the config says, even if that is illegal
        field.setValue(value)
    elif isinstance(field, QComboBox):
        dtype = find_dtype(str(value))
        field.setCurrentIndex(0 if value is None else field.findData(dtype.name if dtype else value))
    elif isinstance(field, QLineEdit):
        field.setText("" if value is None else str(value))
    elif isinstance(field, QCheckBox):
        field.setChecked(value is True)


def _chip(*parts: str | QWidget) -> QFrame:
    """A line of C++ with fields in it."""
    widgets = [label(part) if isinstance(part, str) else part for part in parts]
    chip = QFrame()
    chip.setObjectName("chip")
    layout = QVBoxLayout(chip)
    layout.setContentsMargins(7, 2, 5, 2)
    layout.addWidget(row(*widgets, spacing=2))
    for widget in widgets:
        widget.setFont(monospace())
    return chip


def _chip_style(*, wins: bool) -> str:
    theme = colours()
    fill, edge, ink = (theme.tint, theme.accent, theme.accent) if wins else (theme.surface, theme.border, theme.muted)
    return (
        f"#chip {{ background: {fill}; border: 1px solid {edge}; border-radius: 6px; }}"
        f"QLabel {{ color: {ink}; text-decoration: {'none' if wins else 'line-through'}; }}"
    )


def _style(widget: QWidget, sheet: str) -> None:
    if sheet != widget.styleSheet():  # restyling is slow
        widget.setStyleSheet(sheet)
