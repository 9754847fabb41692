"""The controls that choose which axes of a tensor are drawn."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QSlider, QSpinBox, QWidget

from ascend_gui.diff.pictures.plane import Plane, main_axes
from ascend_gui.i18n import _
from ascend_gui.tensors.layouts import Layout
from ascend_gui.window.data.axis import Labels
from ascend_gui.window.widgets.basics import captioned, discard, fill_row
from ascend_gui.window.widgets.fields import select_on_click

_LARGEST = 2**31 - 1  # of a spin box


class AxisSlider(QWidget):
    """An axis that is not drawn: folded into the rows, or held at one index."""

    changed = Signal()

    def __init__(self, title: str, size: int) -> None:
        super().__init__()
        self.hold = QCheckBox(title)
        self.hold.setToolTip(_("Show one slice of this axis. Otherwise all its slices are stacked in the rows."))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.number = QSpinBox()
        select_on_click(self.number)
        for control in (self.slider, self.number):
            control.setRange(0, min(size - 1, _LARGEST))
            control.setAccessibleName(title)
        self.slider.valueChanged.connect(self.number.setValue)
        self.number.valueChanged.connect(self._slide)
        self.hold.clicked.connect(self.changed)
        fill_row(self, self.hold, self.slider, self.number)

    def propose(self, index: int) -> None:
        if not self.hold.isChecked():
            with QSignalBlocker(self.slider), QSignalBlocker(self.number):
                self.slider.setValue(min(index, _LARGEST))
                self.number.setValue(min(index, _LARGEST))

    def _slide(self, index: int) -> None:
        self.slider.setValue(index)
        self.hold.setChecked(True)
        self.changed.emit()


class Slicer(QWidget):
    """The row of axis choices. `others` holds the sliders, which go below it."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.stored = Layout.plain(())
        self.order, self.rows, self.columns = QComboBox(), QComboBox(), QComboBox()
        self.order.addItems([_("logical"), _("storage")])
        self.order.setToolTip(_("Show the tensor by its logical axes, or as it lies in memory."))
        self.fold = QSpinBox(minimum=1)
        select_on_click(self.fold)
        self.fold.setKeyboardTracking(False)
        self.fields = {
            box: captioned(title, box)
            for title, box in (
                (_("Order"), self.order),
                (_("Rows"), self.rows),
                (_("Columns"), self.columns),
                (_("Width"), self.fold),
            )
        }
        self.sliders: dict[int, AxisSlider] = {}
        self.others = QWidget()
        self._others_grid = QGridLayout(self.others)
        self._others_grid.setContentsMargins(0, 0, 0, 0)
        fill_row(self, *self.fields.values())
        for box in (self.rows, self.columns):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.activated.connect(self._choose_axes)
        self.order.activated.connect(self._choose_order)
        self.fold.valueChanged.connect(self.changed)
        self._list_axes()

    @property
    def arrangement(self) -> Layout:
        return Layout.plain(self.stored.storage) if self.order.currentIndex() else self.stored

    @property
    def is_flat(self) -> bool:
        return self.rows.currentData() is None

    @property
    def plane(self) -> Plane:
        if self.is_flat:
            return Plane.folded(self.stored.size, self.fold.value())
        return Plane.across(self.arrangement, self.rows.currentData(), self.columns.currentData(), self._held())

    def set_layout(self, layout: Layout) -> None:
        if layout != self.stored:
            self.stored = layout
            self.order.setCurrentIndex(0)
            self._list_axes()

    def row_labels(self) -> Labels:
        """Names a row of the present plane by its flat index, or by its coordinates on the axes that run down."""
        plane, layout = self.plane, self.arrangement
        if self.is_flat:
            return Labels(lambda row: str(plane.offset(row, 0)))
        axes = [*(axis for axis in self.sliders if axis not in self._held()), self.rows.currentData()]

        def name(row: int) -> str:
            position = layout.position(plane.offset(row, 0))
            return ", ".join(str(position[axis]) for axis in axes)  # with a bare comma, 5,150 reads as one number

        return Labels(name, layout.padded[axes[-1]] if len(axes) > 1 else None)

    def bring_into_view(self, index: int) -> None:
        position = self.arrangement.position(index)
        for axis in self._held():
            self.sliders[axis].number.setValue(position[axis])

    def follow(self, index: int) -> None:
        """Move the unused sliders to this element, so that ticking an axis shows its slice."""
        position = self.arrangement.position(index)
        for axis, slider in self.sliders.items():
            slider.propose(position[axis])

    def _held(self) -> dict[int, int]:
        return {axis: slider.number.value() for axis, slider in self.sliders.items() if slider.hold.isChecked()}

    def _list_axes(self) -> None:
        layout, axes = self.arrangement, main_axes(self.arrangement)
        for box, usual in zip((self.rows, self.columns), axes or (None, None), strict=True):
            box.clear()
            for axis, size in enumerate(layout.shape):
                if axes and size > 1:
                    box.addItem(_("axis {number}").format(number=axis), axis)
            box.setCurrentIndex(box.findData(usual))
        self.rows.addItem(_("flat"))
        self.rows.setCurrentIndex(self.rows.currentIndex() if axes else 0)
        with QSignalBlocker(self.fold):
            self.fold.setMaximum(min(max(layout.size, 1), _LARGEST))
            self.fold.setValue(Plane.folded(layout.size).width)
        self._list_others()

    def _list_others(self) -> None:
        for slider in self.sliders.values():
            discard(slider)
        drawn = self.rows.currentData(), self.columns.currentData()
        self.sliders = {
            axis: AxisSlider(_("axis {number}").format(number=axis), size)
            for axis, size in enumerate(self.arrangement.shape)
            if size > 1 and axis not in drawn and not self.is_flat
        }
        for number, slider in enumerate(self.sliders.values()):
            slider.changed.connect(self.changed)
            self._others_grid.addWidget(slider, *divmod(number, 3))
        self.others.setHidden(not self.sliders)
        self.fields[self.order].setHidden(self.stored.name == "ND" and self.stored.storage == self.stored.shape)
        self.fields[self.rows].setHidden(self.rows.count() == 1)
        self.fields[self.columns].setHidden(self.is_flat)
        self.fields[self.fold].setHidden(not self.is_flat)

    def _choose_order(self) -> None:
        self._list_axes()
        self.changed.emit()

    def _choose_axes(self) -> None:
        if self.rows.currentData() == self.columns.currentData():
            other = self.columns if self.sender() is self.rows else self.rows
            last = self.columns.count() - 1
            other.setCurrentIndex(last - 1 if other.currentIndex() == last else last)
        self._list_others()
        self.changed.emit()
