"""What the preview shows of a scene: which grid, and which planes."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QButtonGroup, QToolButton, QWidget

from ascend_gui.i18n import _
from ascend_gui.presenters.img2col.grid import ShownPlanes
from ascend_gui.presenters.img2col.scene import Scene
from ascend_gui.window.img2col.view import ZOOM_STEP
from ascend_gui.window.widgets.basics import button, captioned, row
from ascend_gui.window.widgets.fields import number_field
from ascend_gui.window.widgets.flow_layout import FlowLayout
from ascend_gui.window.widgets.play_button import PlayButton

_BEAT_MS = 400


class ViewBar(QWidget):
    mode_chosen = Signal()
    plane_chosen = Signal()
    zoomed = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.modes = {
            "channel": button(_("Matrix"), _("The columns that copy one channel."), checkable=True),
            "all": button(_("All channels"), _("Every column, in the order C1, Kh, Kw, C0."), checkable=True),
            "buffer": button("", _("The load window as fractals, each with its first byte."), checkable=True),
            "products": button(_("Products"), _("The terms of the output that you clicked."), checkable=True),
        }
        group = QButtonGroup(self)
        for control in self.modes.values():
            group.addButton(control)
        group.buttonClicked.connect(self.mode_chosen)
        self.planes = {name: number_field(3) for name in ShownPlanes._fields}
        captions = _("Batch"), _("Channel"), _("Output channel")
        self._pickers = [captioned(*pair) for pair in zip(captions, self.planes.values(), strict=True)]
        for field in self.planes.values():
            field.valueChanged.connect(self.plane_chosen)
        self.play = PlayButton(_("Walks the window over the image."), _BEAT_MS)
        self.zoom_out = self._zoom_button("−", _("Zoom out (Ctrl+wheel)"), 1 / ZOOM_STEP)
        self.zoom_in = self._zoom_button("+", _("Zoom in (Ctrl+wheel)"), ZOOM_STEP)
        self.settings = button(_("Settings"), _("Show the settings. Without them, the pictures have more room."))
        self.settings.setCheckable(True)
        self.settings.setChecked(True)
        tools = row(self.play, self.zoom_out, self.zoom_in, self.settings, spacing=4)
        self.setLayout(FlowLayout(row(*self.modes.values(), spacing=4), *self._pickers, tools))

    @property
    def mode(self) -> str:
        return next(name for name, control in self.modes.items() if control.isChecked())

    @property
    def choice(self) -> ShownPlanes:
        return ShownPlanes._make(field.value() for field in self.planes.values())

    def reset(self) -> None:
        self.play.setChecked(False)
        self.modes["channel"].setChecked(True)
        for field in self.planes.values():
            field.setValue(0)

    def fit(self, scene: Scene) -> None:
        kernels = scene.sources[1].shape[0] if scene.is_convolution else 1
        counts = scene.sources[0].shape[0], scene.geometry.channels, kernels
        for picker, field, count in zip(self._pickers, self.planes.values(), counts, strict=True):
            with QSignalBlocker(field):
                field.setMaximum(count - 1)
            picker.setVisible(count > 1)
        self.modes["buffer"].setText(_("As in {buffer}").format(buffer=scene.buffer))
        self.modes["products"].setVisible(scene.is_convolution)
        if self.mode == "products" and not scene.is_convolution:
            self.modes["channel"].setChecked(True)

    def show_channel(self, channel: int) -> None:
        with QSignalBlocker(self.planes["channel"]):
            self.planes["channel"].setValue(channel)

    def _zoom_button(self, text: str, tip: str, factor: float) -> QToolButton:
        control = button(text, tip)
        control.clicked.connect(partial(self._zoom, factor))
        return control

    def _zoom(self, factor: float, _is_down: bool = False) -> None:
        self.zoomed.emit(factor)
