"""The selected element: its place, its values and their bits."""

from collections.abc import Mapping
from html import escape
from textwrap import wrap
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from ascend_gui.diff.element import bit_fields, other_readings, place_of_element
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.presenters.steps.origin import ElementOrigin
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.tensors.text import exact_text
from ascend_gui.window.state.runner import Runner
from ascend_gui.window.widgets.basics import Card, button, column, label, row
from ascend_gui.window.widgets.theme import colours, monospace

_NAME_CHARACTERS = 12


class _Value(NamedTuple):
    name: str
    text: str
    bits: list[tuple[str, str, str]]


class _Facts(NamedTuple):
    values: list[_Value]
    readings: dict[str, str]


class ElementCard(Card):
    def __init__(self, runner: Runner) -> None:
        self.title, self.place = label(bold=True, wrap=True), label(tone="muted", wrap=True)
        self.values, self.readings = _table(), _table()
        self.more = button(_("As other dtypes"), checkable=True)
        self.more.toggled.connect(self.readings.setVisible)
        self.origin = label(wrap=True)
        tip = _("Open the Steps tab at the instruction that made this element (Shift+F12)")
        self.jump = button(_("Show that step"), tip)
        self._origin_part = column(label(_("Origin"), bold=True), self.origin, spacing=2)
        buttons = row(self.jump, self.more, None)
        super().__init__(self.title, self.place, self.values, self._origin_part, buttons, self.readings)
        self.show_origin(None)
        self.runner = runner
        self._facts: _Facts | None = None
        self.readings.hide()
        self.hide()

    def describe(self, index: int | None, sides: Mapping[str, Tensor], inputs: Mapping[str, Tensor]) -> None:
        self.setHidden(index is None or not sides)
        if index is None or not sides:
            self.runner.cancel("element")
            return
        tensor = next(iter(sides.values()))
        layout, position = tensor.arrangement, tensor.arrangement.position(index)
        self.title.setText(_("Element {position}").format(position=format_shape(position)))
        facts = [
            _("byte {byte:,} · block {block:,} · lane {lane}").format(**place_of_element(tensor.dtype, index)._asdict())
        ]
        if not layout.is_data(index):
            facts.append(_("filler, which is not judged"))
        elif tensor.unwritten is not None and tensor.unwritten[index]:
            facts.append(_("never written"))
        self.place.setText(" · ".join(facts))
        self.runner.start("element", _read(index, sides, inputs), self._fill, self.place.setText)

    def show_origin(self, origin: ElementOrigin | None) -> None:
        self.origin.setText(origin.text if origin else "")
        self._origin_part.setVisible(origin is not None)
        self.jump.setVisible(bool(origin and origin.maker))

    def restyle(self) -> None:
        if self._facts:
            self._fill(self._facts)

    def _fill(self, facts: _Facts) -> None:
        self._facts = facts
        values = (_named(name, text) + "".join(_bits(*fields) for fields in bits) for name, text, bits in facts.values)
        self.values.setText(f"<table>{''.join(values)}</table>")
        self.readings.setText(f"<table>{''.join(map(_named, facts.readings, facts.readings.values()))}</table>")


def _table() -> QLabel:
    table = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
    table.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    table.setFont(monospace())
    table.setMinimumWidth(1)
    return table


def _read(index: int, sides: Mapping[str, Tensor], inputs: Mapping[str, Tensor]) -> Job[_Facts]:
    values = []
    for name, tensor in (*sides.items(), *inputs.items()):
        text = exact_text(tensor.values(index, index + 1)[0], tensor.dtype)
        values.append(_Value(name, text, bit_fields(tensor, index) if tensor in sides.values() else []))
        yield 0
    return _Facts(values, other_readings(next(iter(sides.values())), index))


def _named(name: str, text: str) -> str:
    heading = f"<td style='color: {colours().muted}; white-space: pre'>{escape(name[:_NAME_CHARACTERS])} </td>"
    return f"<tr>{heading}<td width='100%'>{escape(text)}</td></tr>"


def _bits(sign: str, exponent: str, mantissa: str) -> str:
    """A table row with the value's bits. It spans both columns, so that 32 bits fit on a line."""
    theme = colours()
    if len(mantissa) > 12:  # in whole bytes, from the right
        mantissa = " ".join(wrap(mantissa[::-1], 8))[::-1]
    parts = (theme.bad, sign), (theme.accent, exponent), (theme.text, mantissa)
    spans = " ".join(f"<span style='color: {colour}'>{bits}</span>" for colour, bits in parts if bits)
    return f"<tr><td colspan='2'>&nbsp;{spans}</td></tr>"
