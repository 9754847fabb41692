"""The axes of a heatmap."""

import math
from collections.abc import Callable
from typing import NamedTuple

import pyqtgraph as pg

from ascend_gui.tensors.shapes import power_of_two, round_up
from ascend_gui.window.widgets.theme import colours


class Labels(NamedTuple):
    name_of: Callable[[int], str] = str
    period: int | None = None  # the cells in each slice, where several are stacked


class CellAxis(pg.AxisItem):
    """Ticks in the middle of whole cells."""

    def __init__(self, orientation: str) -> None:
        super().__init__(orientation, pen=colours().border, textPen=colours().muted, maxTickLength=3)
        self.labels = Labels()
        self.setStyle(maxTextLevel=0, tickTextOffset=3, hideOverlappingLabels=False)

    def tickValues(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((minVal, maxVal))
        pixels = 30 if self.orientation == "left" else 24 + 8 * len(str(int(high)))  # for each label
        apart = (high - low) * pixels / max(size, 1)
        cells = range(math.ceil(low - 0.5), math.ceil(high - 0.5))
        return [(apart, [cell + 0.5 for cell in ticked(cells, apart, self.labels.period)])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self.labels.name_of(int(value)) for value in values]


def ticked(cells: range, apart: float, period: int | None = None) -> list[int]:
    """Round numbers at least `apart`, counted from the start of each period."""
    if not period or period < 2 * apart:
        unit = period or 1
        return list(_multiples(unit * power_of_two(apart / unit), cells.start, cells.stop))
    step = power_of_two(apart)
    return [
        start + within
        for start in range(cells.start // period * period, cells.stop, period)
        for within in _multiples(step, max(cells.start - start, 0), min(cells.stop - start, int(period - apart) + 1))
    ]


def _multiples(step: int, start: int, stop: int) -> range:
    return range(round_up(start, step), stop, step)
