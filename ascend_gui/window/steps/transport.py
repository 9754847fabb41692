"""Play, step and scrub: by instruction, and by repeat."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSlider, QWidget

from ascend_gui.i18n import _
from ascend_gui.window.widgets.basics import button, label
from ascend_gui.window.widgets.play_button import PlayButton

_STEP_MS = 600


class Scrubber(QWidget):
    moved = Signal(int)
    nudged = Signal(int)  # by 1 or -1

    def __init__(self, name: str, back_help: str, forward_help: str, first: int) -> None:
        """`first` is the number shown for the first position."""
        super().__init__()
        self.first, self.count = first, label()
        self.back, self.forward = button("◀", back_help), button("▶", forward_help)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName(name)
        self.slider.valueChanged.connect(self.moved)
        self.back.clicked.connect(self._go_back)
        self.forward.clicked.connect(self._go_forward)
        line = QHBoxLayout(self)
        line.setContentsMargins(0, 0, 0, 0)
        line.setSpacing(4)
        for widget in (self.back, self.forward, self.slider, self.count):
            line.addWidget(widget, int(widget is self.slider))
        for control in (self.back, self.forward):
            control.setAutoRepeat(True)

    def show_place(self, place: int, count: int, text: str) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, count - 1)
            self.slider.setPageStep(max(count // 20, 1))
            self.slider.setValue(place)
        self.slider.setEnabled(count > 1)
        last = count - 1 + self.first
        widest = self.fontMetrics().horizontalAdvance(text.format(number=last, last=last)) + 8
        self.count.setMinimumWidth(max(widest, self.count.minimumWidth()))  # or the sliders would move under the hand
        self.count.setText(text.format(number=place + self.first, last=last))

    def _go_back(self) -> None:
        self.nudged.emit(-1)

    def _go_forward(self) -> None:
        self.nudged.emit(1)


class Transport(QWidget):
    """The row of play controls. The page places `pace` and `repeats` below the operands."""

    def __init__(self) -> None:
        super().__init__()
        self.play = PlayButton(_("Play or pause (F7)"), _STEP_MS)
        self.pace = QComboBox()
        self.pace.addItems([_("Play by repeat"), _("Play by instruction")])
        self.pace.setAccessibleName(_("What Play steps by"))
        self.steps = Scrubber(_("Instruction"), _("Previous instruction (F9)"), _("Next instruction (F10)"), 1)
        self.repeats = Scrubber(_("Repeat"), _("Previous repeat (Shift+F11)"), _("Next repeat (F11)"), 0)
        self.cores = QComboBox(maxVisibleItems=20)
        self.cores.setAccessibleName(_("Core"))
        self.chip = button(_("Chip"), _("Show the picture of the chip"), checkable=True)
        self.play.timer.timeout.connect(self._beat)
        self.play.toggled.connect(self._rewind)
        line = QHBoxLayout(self)
        line.setContentsMargins(0, 0, 0, 0)
        line.addWidget(self.play)
        line.addWidget(self.steps, 1)
        line.addWidget(self.cores)
        line.addWidget(self.chip)

    def list_cores(self, cores: Iterable[int]) -> None:
        self.cores.clear()
        for core in cores:
            self.cores.addItem(_("Core {core}").format(core=core), core)
        self.cores.setVisible(self.cores.count() > 1)

    def show_place(self, step: int, steps: int, repeat: int, repeats: int) -> None:
        self.steps.show_place(step, steps, _("{number:,} of {last:,}"))
        self.repeats.show_place(repeat, repeats, _("Repeat {number:,} (0–{last:,})"))
        for control in (self.repeats, self.pace):
            control.setVisible(repeats > 1)

    def _is_at_end(self) -> bool:
        sliders = [self.steps.slider] if self.pace.currentIndex() else [self.steps.slider, self.repeats.slider]
        return all(slider.value() == slider.maximum() for slider in sliders)

    def _rewind(self, is_playing: bool) -> None:
        if is_playing and self._is_at_end():
            self.steps.moved.emit(0)

    def _beat(self) -> None:
        (self.steps if self.pace.currentIndex() else self.repeats).nudged.emit(1)
        if self._is_at_end():
            self.play.setChecked(False)
