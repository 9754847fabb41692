"""The preview's grids of a load: the padded image, its img2col matrix, and the load window in its buffer."""

from functools import cached_property

import numpy as np

from ascend_gui.emulator.instructions.cube.fractals import L0_BYTES
from ascend_gui.emulator.instructions.cube.img2col import UNDEFINED, Indices, Sweep
from ascend_gui.emulator.instructions.cube.load3d import buffer_format, buffer_layout
from ascend_gui.i18n import _
from ascend_gui.presenters.img2col.grid import CellBlock, CellGrid, Focus, Outline, ShownPlanes
from ascend_gui.presenters.img2col.scene import Scene
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.text import short_number


class FeatureMap(CellGrid):
    is_square = True

    def __init__(self, scene: Scene, choice: ShownPlanes) -> None:
        super().__init__(scene, choice)
        self.down, self.across = self.geometry.down, self.geometry.across
        self.rows, self.columns = self.down.padded, self.across.padded
        is_counting = scene.sources[0].is_counting
        title = _("Counting data: channel {channel}") if is_counting else _("Feature map: channel {channel}")
        self.title = title.format(channel=choice.channel)

    @cached_property
    def scale(self) -> float:
        return self._image_scale(self.choice.channel)

    def cells(self, rows: Array, columns: Array) -> CellBlock:
        image, channel, _kernel = self.choice
        return CellBlock(*self.scene.pixels(image, channel, rows - self.down.before, columns - self.across.before))

    def row_label(self, row: int) -> str:
        return short_number(row - self.down.before)

    def column_label(self, column: int) -> str:
        return short_number(column - self.across.before)

    def focus_at(self, row: int, column: int | None) -> Focus:
        if column is None:
            return Focus()
        return Focus(pixel=(self.choice.channel, row - self.down.before, column - self.across.before))

    def marks(self, focus: Focus) -> list[Outline]:
        if focus.pixel:
            return [self._pixel_mark(*focus.pixel)]
        if focus.m is None:
            return []
        ho, wo = divmod(focus.m, self.across.stops)
        rows, columns = _taps(self.down, ho), _taps(self.across, wo)
        is_dilated = len(rows) * len(columns) < self.down.reach * self.across.reach
        marks = [Outline.at("tap", row, column) for row in rows for column in columns] if is_dilated else []
        marks.append(Outline("window", range(rows.start, rows.stop), range(columns.start, columns.stop)))
        if focus.k is not None:
            marks.append(self._pixel_mark(*self.geometry.pixel(focus.m, focus.k)))
        return marks

    def _pixel_mark(self, _channel: int, h: int, w: int) -> Outline:
        return Outline.at("cell", int(h) + self.down.before, int(w) + self.across.before)


def _taps(sweep: Sweep, stop: int) -> range:
    """The places of these cells in the padded image."""
    first = sweep.at(stop, 0) + sweep.before
    return range(first, first + sweep.reach, sweep.dilation)


class Matrix(CellGrid):
    """The whole matrix, or the columns of one channel."""

    def __init__(self, scene: Scene, choice: ShownPlanes, *, one_channel: bool) -> None:
        super().__init__(scene, choice)
        geometry = self.geometry
        taps = divmod(np.arange(geometry.taps), geometry.across.taps)
        self.ks = geometry.column(choice.channel, *taps) if one_channel else np.arange(geometry.columns)
        self.channel = choice.channel if one_channel else None
        self.rows, self.columns = geometry.rows, len(self.ks)
        title = _("img2col matrix: the columns of channel {channel}") if one_channel else _("img2col matrix")
        self.title = title.format(channel=choice.channel)

    @cached_property
    def scale(self) -> float:
        return self._image_scale(self.channel)

    def cells(self, rows: Array, columns: Array) -> CellBlock:
        return CellBlock(*self.scene.cells(self.choice.image, rows, self.ks[columns]))

    def row_label(self, row: int) -> str:
        return f"m={row}"

    def column_label(self, column: int) -> str:
        return f"k={self.ks[column]}"

    def focus_at(self, row: int, column: int | None) -> Focus:
        return Focus(row, None if column is None else int(self.ks[column]))

    def marks(self, focus: Focus) -> list[Outline]:
        _geometry, rows, columns = self.scene.window
        loaded_rows = range(rows.start, min(rows.stop, self.rows))
        load = Outline("load", loaded_rows, range(self._place(columns.start), self._place(columns.stop)))
        marks = [] if (load.rows, load.columns) == (range(self.rows), range(self.columns)) else [load]
        if focus.m is not None:
            marks.append(Outline("window", range(focus.m, focus.m + 1), range(self.columns)))
        return marks + [Outline.at("cell", m, self._place(k)) for m, k in self._linked_cells(focus) if k in self.ks]

    def _place(self, k: int) -> int:
        return int(np.searchsorted(self.ks, k))


class Buffer(CellGrid):
    """The load window in L0A or L0B: whole fractals, each with its place in memory."""

    def __init__(self, scene: Scene, choice: ShownPlanes) -> None:
        super().__init__(scene, choice)
        geometry, self.window_rows, self.window_columns = scene.window
        name, sizes = buffer_format(scene.chip, scene.buffer), (len(self.window_rows), len(self.window_columns))
        self.layout = buffer_layout(name, *sizes, geometry.c0, transposed=scene.is_transposed)
        self.rows, self.columns = self.layout.padded
        self.bytes = scene.dtype.nbytes(self.layout.size)
        self.fits = self.bytes <= L0_BYTES  # else it is loaded in tiles, each with addresses of its own
        self.fractal = (FRACTAL_ROWS, geometry.c0) if scene.buffer == "L0A" else (geometry.c0, FRACTAL_ROWS)
        title = _("The load window in {buffer}, transposed ({format})")
        title = title if scene.is_transposed else _("The load window in {buffer} ({format})")
        self.title = title.format(buffer=scene.buffer, format=name.removeprefix("FRACTAL_"))

    @cached_property
    def scale(self) -> float:
        return self._image_scale()

    def cells(self, rows: Array, columns: Array) -> CellBlock:
        m, k = self._in_matrix(rows, columns)
        values, kinds = self.scene.cells(self.choice.image, m, k)
        return CellBlock(
            values, np.where((m < self.window_rows.stop) & (k < self.window_columns.stop), kinds, UNDEFINED)
        )

    def row_label(self, row: int) -> str:
        m, k = self._in_matrix(row, 0)
        return f"k={k}" if self.scene.is_transposed else f"m={m}"

    def column_label(self, column: int) -> str:
        m, k = self._in_matrix(0, column)
        return f"m={m}" if self.scene.is_transposed else f"k={k}"

    def fractal_label(self, row: int, column: int) -> str:
        address = self.scene.dtype.nbytes(self.layout.offset((row, column)))
        return _("byte {address:,}").format(address=address) if self.fits else ""

    def address(self, m: int, k: int) -> int | None:
        """The byte that holds a cell of the matrix, if the load window has it."""
        place = self._place(m, k)
        return self.layout.offset(place) * self.scene.dtype.bits // 8 if place else None

    def focus_at(self, row: int, column: int | None) -> Focus:
        m, k = self._in_matrix(row, column or 0)
        if m >= self.geometry.rows or k >= self.geometry.columns or not self._place(m, k):
            return Focus()
        if column is None:
            return Focus() if self.scene.is_transposed else Focus(m)
        return Focus(m, k)

    def marks(self, focus: Focus) -> list[Outline]:
        marks = []
        if focus.m is not None and focus.m in self.window_rows:
            line = range(focus.m - self.window_rows.start, focus.m - self.window_rows.start + 1)
            marks.append(Outline("window", *self._turned(line, range(len(self.window_columns)))))
        places = (self._place(*cell) for cell in self._linked_cells(focus))
        return marks + [Outline.at("cell", *place) for place in places if place]

    def _turned(self, first: Indices, second: Indices) -> tuple[Indices, Indices]:
        return (second, first) if self.scene.is_transposed else (first, second)

    def _in_matrix(self, row: Indices, column: Indices) -> tuple[Indices, Indices]:
        i, j = self._turned(row, column)
        return self.window_rows.start + i, self.window_columns.start + j

    def _place(self, m: int, k: int) -> tuple[int, int] | None:
        is_loaded = m in self.window_rows and k in self.window_columns
        return self._turned(m - self.window_rows.start, k - self.window_columns.start) if is_loaded else None
