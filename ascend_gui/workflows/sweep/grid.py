"""A sweep's cases as rows and columns, for the window, the terminal and the report."""

from dataclasses import dataclass, field

from ascend_gui.config.axes import axes_of, first_input
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.workflows.sweep.cases import equations
from ascend_gui.workflows.sweep.results import Sweep

SYMBOLS = {"pass": "✓", "uncompared": "○", "mismatch": "✗", "hazard": "▲", "fault": "!", "refused": "–"}


@dataclass
class Block:
    """The cases of one dtype. Each dtype has its own columns, since its edges lie at other lengths."""

    title: str
    axis: str  # the one along the columns; empty if they are whole shapes
    columns: list[str] = field(default_factory=list)
    rows: dict[str, dict[str, int]] = field(default_factory=dict)  # the index of the case, by row and column

    @property
    def corner(self) -> str:
        return f"{self.title}, {self.axis} =" if self.axis else self.title


def grid_of(sweep: Sweep) -> list[Block]:
    config, blocks = sweep.checked.config, dict[tuple[str, str], Block]()
    first = first_input(config)
    names = axes_of(sweep.checked.document, config).names.get(first.path, ()) if first else ()
    columns_axis = "" if sweep.lists_shapes else next(filter(None, reversed(names)), "")
    for index, case in enumerate(sweep.cases):
        last = "" if case.is_off_grid else columns_axis
        block = blocks.setdefault((case.dtype.name, last), Block(case.dtype.name, last))
        column = str(case.lengths[last]) if last else format_shape(case.shape)
        label = row = equations(
            {name: size for name, size in case.lengths.items() if last and name != last} | case.settings
        )
        repeats = 1
        while column in block.rows.setdefault(row, {}):  # a case file may list one shape several times
            repeats += 1
            row = f"{label} ({repeats})".strip()
        block.rows[row][column] = index
    for block in blocks.values():
        columns = list(dict.fromkeys(column for cells in block.rows.values() for column in cells))
        block.columns = sorted(columns, key=int) if block.axis else columns
    return list(blocks.values())


def wrapped(blocks: list[Block], most: int) -> list[Block]:
    """With at most so many columns to a block. Rows that have no case in a part are left out of it."""
    parts = []
    for block in blocks:
        for start in range(0, len(block.columns), most):
            columns = block.columns[start : start + most]
            rows = {label: cells for label, cells in block.rows.items() if any(map(cells.__contains__, columns))}
            parts.append(Block(block.title, block.axis, columns, rows))
    return parts
