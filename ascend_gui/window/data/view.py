"""What the heatmap shows, for the tabs under it to follow."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ascend_gui.diff.pictures.layers import ErrorLayer, Layer, ValueLayer
from ascend_gui.diff.pictures.plane import Plane


@dataclass(frozen=True)
class View:
    layer: Layer
    errors: ErrorLayer | None
    limits: tuple[float, float]  # of the values on the plane
    plane: Plane
    cursor: tuple[int, int]
    sides: dict[str, ValueLayer]
    row_name: Callable[[int], str] = field(compare=False)

    @property
    def is_whole(self) -> bool:
        return self.plane.height * self.plane.width >= self.layer.tensor.size
