"""What the heatmap shows, for the tabs under it to follow."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ascend_gui.diff.pictures.layers import Errors, Layer, Values
from ascend_gui.diff.pictures.plane import Plane


@dataclass(frozen=True)
class View:
    layer: Layer
    errors: Errors | None
    limits: tuple[float, float]  # of the values on the plane
    plane: Plane
    cursor: tuple[int, int]
    sides: dict[str, Values]
    row_name: Callable[[int], str] = field(compare=False)

    @property
    def is_whole(self) -> bool:
        return self.plane.height * self.plane.width >= self.layer.tensor.size
