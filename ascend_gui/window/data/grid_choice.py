"""The choice of the hardware's unit whose borders are drawn over the heatmap."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from ascend_gui.diff.pictures import grids
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BLOCKS_PER_REPEAT
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.window.widgets.basics import captioned, choice, fill_row
from ascend_gui.window.widgets.fields import select_on_click


class GridChoice(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.unit = choice(
            {
                "": _("none"),
                "blocks": _("blocks"),
                "repeats": _("repeats"),
                "fractals": _("fractals"),
                "cores": _("cores"),
            }
        )
        self.cores = QSpinBox(minimum=1, maximum=256, value=8)
        select_on_click(self.cores)
        self.cores.setToolTip(_("The number of cores that share the tensor equally."))
        fill_row(self, captioned(_("Grid"), self.unit), self.cores)
        self.cores.hide()
        self.unit.currentIndexChanged.connect(self.changed)
        self.cores.valueChanged.connect(self.changed)

    @property
    def is_of_cores(self) -> bool:
        return bool(self.unit.currentData() == "cores")

    def grouping(self, tensor: Tensor) -> grids.Grouping | None:
        groupings = {
            "blocks": grids.every(tensor.dtype.per_block),
            "repeats": grids.every(BLOCKS_PER_REPEAT * tensor.dtype.per_block),
            "fractals": grids.fractals(tensor),
            "cores": grids.every(-(-tensor.size // self.cores.value())),
        }
        return groupings.get(self.unit.currentData())
