"""A grid of the preview works out only the cells that it is asked for, and says which are linked to a focus."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ascend_gui.presenters.img2col.scene import DATA, Scene
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.text import short_number


class Focus(NamedTuple):
    """A cell of the matrix, a row of it, or a pixel (channel, h, w)."""

    m: int | None = None
    k: int | None = None
    pixel: tuple[int, int, int] | None = None


class Outline(NamedTuple):
    style: Literal["load", "window", "tap", "cell"]
    rows: range
    columns: range

    @classmethod
    def at(cls, style: Literal["window", "tap", "cell"], row: int, column: int) -> "Outline":
        return cls(style, range(row, row + 1), range(column, column + 1))


class CellBlock(NamedTuple):
    values: Array
    kinds: Array  # DATA, PAD or UNDEFINED
    texts: list[list[str]] | None = None  # in place of the values


class ShownPlanes(NamedTuple):
    """Which planes are on show."""

    image: int = 0
    channel: int = 0
    kernel: int = 0


class CellGrid(ABC):
    title: str
    rows: int
    columns: int
    is_square = False  # its cells are pixels
    may_shrink = True  # thousands of cells are quick to compute
    fractal: tuple[int, int] | None = None
    samples = 8  # along each axis, for the colour scale

    def __init__(self, scene: Scene, choice: ShownPlanes) -> None:
        self.scene, self.choice, self.geometry = scene, choice, scene.geometry

    @abstractmethod
    def cells(self, rows: Array, columns: Array) -> CellBlock:
        """The cells at a column of row numbers and a row of column numbers."""

    @abstractmethod
    def focus_at(self, row: int, column: int | None) -> Focus:
        """The focus at a cell, or at the row's label if there is no column."""

    @abstractmethod
    def marks(self, focus: Focus) -> list[Outline]:
        """The outlines for a focus. The last ones should stay visible."""

    def row_label(self, row: int) -> str:
        return str(row)

    def column_label(self, column: int) -> str:
        return str(column)

    def fractal_label(self, row: int, column: int) -> str:
        return ""

    @property
    def characters(self) -> int:
        """How many digits a cell should have room for."""
        is_whole = self.scene.sources[0].is_counting or self.scene.dtype.is_integral
        return max(len(short_number(-self.scale)) if is_whole else 5, len(short_number(self.scene.pad, 2)))

    @cached_property
    def scale(self) -> float:
        """The magnitude of the strongest colour. It comes from a sample, so that scrolling keeps the colours."""
        values, kinds, _texts = self.cells(self._sample(self.rows)[:, None], self._sample(self.columns))
        return _largest(values[kinds == DATA])

    def _image_scale(self, channel: int | None = None) -> float:
        """Of one channel, or else of all."""
        source = self.scene.sources[0]
        channels, h, w = map(self._sample, source.shape[1:])
        sampled = channels[:, None, None] if channel is None else channel
        return _largest(source.at(self.choice.image, sampled, h[:, None], w))

    def _sample(self, size: int) -> Array:
        count = min(self.samples, size)
        return np.arange(count) * (size - 1) // max(count - 1, 1)

    def _linked_cells(self, focus: Focus) -> list[tuple[int, int]]:
        if focus.pixel:
            return self.geometry.copies(*focus.pixel)
        return [] if focus.m is None or focus.k is None else [(focus.m, focus.k)]


def _largest(values: Array) -> float:
    return float(np.abs(values[np.isfinite(values)]).max(initial=0)) or 1
