"""The errors of a table's rows on a logarithmic axis, for the window's plot and the report's."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ascend_gui.workflows.compare.table import TableRow

_MOST_DECADES, _MOST_TICKS = 16, 6


class ErrorPlot(NamedTuple):
    heights: dict[int, float]  # by row number: log10 of the error. Zero lies at `bottom`, and infinity at `top`.
    bottom: int
    top: int
    ticks: list[tuple[int, str]]

    @classmethod
    def of(cls, rows: Sequence[TableRow]) -> "ErrorPlot":
        errors = {number: row.error for number, row in enumerate(rows) if row.error is not None}
        powers = [math.log10(error) for error in errors.values() if 0 < error < math.inf]
        highest = math.ceil(max(powers, default=0))
        lowest = max(math.floor(min(powers, default=-3)), highest - _MOST_DECADES)
        step = max(math.ceil((highest - lowest + 1) / _MOST_TICKS), 1)
        ticks = [(power, f"1e{power}" if power else "1") for power in range(highest, lowest - 1, -step)]
        ends = {0: lowest - step, math.inf: highest + step}
        ticks += [(height, "∞" if error else "0") for error, height in ends.items() if error in errors.values()]
        heights = {
            number: ends[error] if error in ends else max(math.log10(error), lowest) for number, error in errors.items()
        }
        levels = [lowest - (lowest == highest), *(height for height, _text in ticks)]
        return cls(heights, min(levels), max(levels), ticks)
