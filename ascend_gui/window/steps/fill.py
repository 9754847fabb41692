"""Fill's picture: the output in the colours of the cores that fill it, under a switch for each bit of `core_mask`."""

from functools import partial

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ascend_gui.emulator.chips import DSPS
from ascend_gui.i18n import _, pgettext
from ascend_gui.window.img2col.flow import Flow
from ascend_gui.window.steps.blocks import short
from ascend_gui.window.steps.inks import CENTRED, LEFT, NEVER_WRITTEN, RIGHT, core_colour, smaller, wash
from ascend_gui.window.theme import colours
from ascend_gui.window.widgets import button, label, row
from ascend_gui.workflows.check import Checked
from ascend_gui.workflows.results import Result
from ascend_gui.workflows.steps.edits import attr_values

_MOST_CELLS = 2048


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
            self.cores.append(control := button(str(core), help_text, checkable=True))
            control.clicked.connect(partial(self._toggle, core))
        self.setLayout(
            Flow(
                row(label(pgettext("which, not how many", "Cores"), "muted"), *self.cores, spacing=4),
                self.private,
                self.hex,
            )
        )

    def show_values(self, checked: Checked) -> None:
        mask = attr_values(checked).get("core_mask")
        self._mask = mask if type(mask) is int and mask > 0 else 0
        self.private.setChecked(mask is None)
        self.hex.setText(f"core_mask = {self._mask:#b} = {self._mask:#x}" if self._mask else "")
        for core, control in enumerate(self.cores):
            control.setChecked(is_on := bool(self._mask >> core & 1))
            control.setEnabled(is_on or not checked.chip or core < checked.chip.vector_cores)

    def _toggle(self, core: int, _is_on: bool = False) -> None:
        self.edited.emit({"core_mask": self._mask ^ 1 << core or None})

    def _toggle_private(self) -> None:
        self.edited.emit({"core_mask": None if self._mask else 1})


class FillPicture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shares: list[tuple[int, range]] = []  # by step: the core, and its elements
        self.elements, self.step, self.value = 0, 0, 0
        self.setAccessibleName(_("The output, by the core that fills it"))

    def load(self, result: Result) -> None:
        tensor, self.shares = result.outputs[0].tensor, []
        for record in result.trace or ():
            region, pattern = record.writes[0]
            start = region.address // tensor.dtype.sizeof()
            self.shares.append((record.core, range(start, start + pattern.extent())))
        self.elements, self.value = tensor.size, tensor.values(0, 1)[0].item()

    def show_step(self, step: int) -> None:
        self.step = step
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.elements:
            with QPainter(self) as painter:
                painter.setFont(smaller(self.font()))
                self._paint_cells(painter, self._paint_shares(painter))

    def _paint_shares(self, painter: QPainter) -> int:
        """Gives the height that they took."""
        metrics, left, top = QFontMetrics(painter.font()), 0, 0
        line = metrics.height() + 8
        for step, (core, share) in enumerate(self.shares):
            text = _("core {core}: {first:,} to {last:,}") if share else _("core {core}: nothing")
            text = text.format(core=core, first=share.start, last=share.stop - 1)
            width = metrics.horizontalAdvance(text) + 16
            left, top = (0, top + line) if left and left + width > self.width() else (left, top)
            painter.fillRect(box := QRectF(left, top, width, line - 3), self._colour(step))
            painter.setPen(QColor(colours().text))
            painter.drawText(box, CENTRED, text)
            left += width + 4
        return top + line + 4

    def _paint_cells(self, painter: QPainter, top: int) -> None:
        theme, metrics = colours(), QFontMetrics(painter.font())
        each = 1 << ((self.elements - 1) // _MOST_CELLS).bit_length()  # elements in a cell
        cells, columns = -(-self.elements // each), 8
        gutter = metrics.horizontalAdvance(f"{self.elements:,}") + 10
        room = self.height() - top - metrics.height() * (each > 1)
        while columns < 64 and -(-cells // columns) * (metrics.height() * (1.4 if columns < 16 else 0.9)) > room:
            columns *= 2
        rows = -(-cells // columns)
        width, height = (self.width() - gutter) / columns, max(min(room // rows, 3 * metrics.height()), 2)
        text = short(self.value, int(width / metrics.horizontalAdvance("0"))) if height >= metrics.ascent() else ""
        for cell in range(cells):
            line, column = divmod(cell, columns)
            left, right = (gutter + round(at * width) for at in (column, column + 1))
            box = QRectF(left, top + line * height, right - left - 1, height - 1)
            step = next((step for step, (_core, share) in enumerate(self.shares) if cell * each in share), None)
            painter.fillRect(box, wash(theme.muted, 0.08) if step is None else self._colour(step))
            painter.setPen(QColor(theme.muted if step is None else theme.text))
            painter.drawText(box, CENTRED, text and (NEVER_WRITTEN if step is None else text.strip("…")))
            if not column and not line % -(-metrics.ascent() // height):
                painter.setPen(QColor(theme.muted))
                painter.drawText(QRectF(0, box.top() - 8, gutter - 6, height + 15), RIGHT, f"{cell * each:,}")
        if each > 1:
            note = _("Each cell stands for {count:,} elements.").format(count=each)
            painter.setPen(QColor(theme.muted))
            painter.drawText(QRectF(gutter, top + rows * height, self.width(), metrics.height()), LEFT, note)

    def _colour(self, step: int) -> QColor:
        return core_colour(self.shares[step][0], 0.5 if step == self.step else 0.27)
