"""The preview's grids of a convolution: its weights, its output, and the products that make one element of it."""

from functools import cached_property

import numpy as np

from ascend_gui.emulator.instructions.cube.img2col import Indices
from ascend_gui.i18n import _
from ascend_gui.presenters.img2col.grid import CellBlock, CellGrid, Focus, Outline, ShownPlanes
from ascend_gui.presenters.img2col.load_grids import Matrix
from ascend_gui.presenters.img2col.scene import DATA, Scene
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.text import short_number


class Weights(Matrix):
    """The filter of one output channel, as a row with the matrix's columns. A matrix row times it is one output."""

    def __init__(self, scene: Scene, choice: ShownPlanes, *, one_channel: bool) -> None:
        super().__init__(scene, choice, one_channel=one_channel)
        self.rows, self.title = 1, _("Weights of output channel {channel}").format(channel=choice.kernel)

    @cached_property
    def scale(self) -> float:
        return float(np.nanmax(np.abs(self.cells(np.zeros((1, 1)), self._sample(self.columns)).values), initial=0)) or 1

    @property
    def characters(self) -> int:
        return Matrix(self.scene, self.choice, one_channel=self.channel is not None).characters

    def cells(self, rows: Array, columns: Array) -> CellBlock:
        values = self.scene.weights(self.choice.kernel, self.ks[columns])[None]
        return CellBlock(values, np.full(values.shape, DATA))

    def row_label(self, row: int) -> str:
        return "w".rjust(len(super().row_label(self.geometry.rows)), "\N{FIGURE SPACE}")  # as wide as the matrix's

    def focus_at(self, row: int, column: int | None) -> Focus:
        return Focus(None, None if column is None else int(self.ks[column]))

    def marks(self, focus: Focus) -> list[Outline]:
        return [Outline.at("cell", 0, self._place(k)) for _m, k in self._linked_cells(focus) if k in self.ks]


class OutputGrid(CellGrid):
    """One channel of Conv2D's result."""

    is_square, characters = True, 6
    may_shrink, samples = False, 3  # each cell is a whole sum of products

    def __init__(self, scene: Scene, choice: ShownPlanes) -> None:
        super().__init__(scene, choice)
        self.rows, self.columns = self.geometry.down.stops, self.geometry.across.stops
        self.title = _("Output (click for products)")

    def cells(self, rows: Array, columns: Array) -> CellBlock:
        values = self.scene.outputs(self.choice.image, self.choice.kernel, rows.ravel(), columns)
        return CellBlock(values, np.full(values.shape, DATA))

    def focus_at(self, row: int, column: int | None) -> Focus:
        return Focus() if column is None else Focus(row * self.columns + column)

    def marks(self, focus: Focus) -> list[Outline]:
        if focus.pixel:
            return [Outline.at("cell", *divmod(m, self.columns)) for m, _k in self._linked_cells(focus)]
        return [] if focus.m is None else [Outline.at("window", *divmod(focus.m, self.columns))]


class Products(CellGrid):
    """The terms of one output: a row per channel, a column per filter tap, and last their sum."""

    def __init__(self, scene: Scene, choice: ShownPlanes, m: int) -> None:
        super().__init__(scene, choice)
        self.m, self.rows, self.columns = m, self.geometry.channels, self.geometry.taps + 1
        ho, wo = divmod(m, self.geometry.across.stops)
        self.title = _("pixel × weight, for {name}[{position}]").format(
            name=scene.case.outputs[0].name, position=f"{choice.image}, {choice.kernel}, {ho}, {wo}"
        )

    @cached_property
    def characters(self) -> int:
        """Small whole numbers get narrow cells, so that the sums are in sight."""
        texts = self.cells(self._sample(self.rows)[:, None], np.arange(self.columns)).texts
        longest = max(len(text) for row in texts or () for text in row)
        return max(longest, 5) if longest <= 6 else 10

    def cells(self, rows: Array, columns: Array) -> CellBlock:
        k = self._k(rows, np.arange(self.geometry.taps))
        pixels, kinds = self.scene.cells(self.choice.image, self.m, k)
        weights = self.scene.weights(self.choice.kernel, k)
        with np.errstate(all="ignore"):
            products = pixels * weights
            sums = products.sum(axis=1)
        texts = [
            [
                short_number(sums[row])
                if tap == self.geometry.taps
                else f"{short_number(pixels[row, tap], 2)}×{short_number(weights[row, tap], 2)}"
                for tap in columns.tolist()
            ]
            for row in range(len(rows))
        ]
        last = ((0, 0), (0, 1))  # the sums stay uncoloured
        return CellBlock(np.pad(products, last)[:, columns], np.pad(kinds, last)[:, columns], texts)

    def row_label(self, row: int) -> str:
        return f"c={row}"

    def column_label(self, column: int) -> str:
        return "Σ" if column == self.geometry.taps else "{}, {}".format(*divmod(column, self.geometry.across.taps))

    def focus_at(self, row: int, column: int | None) -> Focus:
        return Focus(self.m, None if column in (None, self.geometry.taps) else int(self._k(row, column)))

    def marks(self, focus: Focus) -> list[Outline]:
        taps = (self.geometry.tap(k) for m, k in self._linked_cells(focus) if m == self.m)
        return [Outline.at("cell", int(c), int(kh * self.geometry.across.taps + kw)) for c, kh, kw in taps]

    def _k(self, channel: Indices, tap: Indices) -> Indices:
        return self.geometry.column(channel, *divmod(tap, self.geometry.across.taps))
