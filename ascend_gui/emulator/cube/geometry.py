"""Load3D's index arithmetic: which pixel of an image each cell of the img2col matrix copies.

Execution, the trace and the preview all go through `Img2col.pixel`. Indices are ints, or arrays that broadcast.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ascend_gui.tensors.dtypes import Array

Indices: TypeAlias = Any
PAD, UNDEFINED = -1, -2  # in place of an offset: outside the image, and outside the matrix


class Sweep(NamedTuple):
    """How the filter moves along one axis of the image."""

    size: int
    before: int = 0  # padding
    after: int = 0
    taps: int = 1
    stride: int = 1
    dilation: int = 1

    @property
    def padded(self) -> int:
        return self.before + self.size + self.after

    @property
    def reach(self) -> int:
        """Pixels from the first tap to the last."""
        return self.dilation * (self.taps - 1) + 1

    @property
    def stops(self) -> int:
        """Ho or Wo. Below 1 the filter does not fit."""
        return (self.padded - self.reach) // self.stride + 1

    def at(self, stop: Indices, tap: Indices) -> Indices:
        return stop * self.stride - self.before + tap * self.dilation

    def holds(self, pixel: Indices) -> Indices:
        return (pixel >= 0) & (pixel < self.size)

    def readers(self, pixel: int) -> list[tuple[int, int]]:
        """Each (stop, tap) that lands on a pixel."""
        found = ((divmod(pixel - self.at(0, tap), self.stride), tap) for tap in range(self.taps))
        return [(stop, tap) for (stop, rest), tap in found if not rest and 0 <= stop < self.stops]

    def touches_padding(self, stops: Array) -> Array:
        return np.asarray(~self.holds(self.at(stops, 0)) | ~self.holds(self.at(stops, self.taps - 1)))


@dataclass(frozen=True)
class Img2col:
    """One image in L1, as [C1][H][W][C0]. Channels past the last whole C0 follow as a narrower group."""

    down: Sweep
    across: Sweep
    channels: int
    c0: int

    @property
    def rows(self) -> int:
        """M"""
        return self.down.stops * self.across.stops

    @property
    def columns(self) -> int:
        """K"""
        return self.channels * self.taps

    @property
    def taps(self) -> int:
        return self.down.taps * self.across.taps

    @property
    def pixels(self) -> int:
        return self.down.size * self.across.size

    def column(self, channel: Indices, kh: Indices, kw: Indices) -> Indices:
        first, width = self._group(channel // self.c0)
        return first * self.taps + (kh * self.across.taps + kw) * width + channel - first

    def tap(self, k: Indices) -> tuple[Indices, Indices, Indices]:
        """The channel, kh and kw of a column."""
        first, width = self._group(k // (self.c0 * self.taps))
        tap, lane = divmod(k - first * self.taps, width)
        return first + lane, *divmod(tap, self.across.taps)

    def pixel(self, m: Indices, k: Indices) -> tuple[Indices, Indices, Indices]:
        """The channel, h and w that a cell copies. Those of padding lie outside the image."""
        (ho, wo), (channel, kh, kw) = divmod(m, self.across.stops), self.tap(k)
        return channel, self.down.at(ho, kh), self.across.at(wo, kw)

    def offset(self, m: Indices, k: Indices) -> Array:
        """Where in L1 a cell comes from, or PAD, or UNDEFINED."""
        channel, h, w = self.pixel(m, k)
        offset = np.where(self.holds(h, w), self._address(channel, h, w), PAD)
        return np.where((m < self.rows) & (k < self.columns), offset, UNDEFINED)

    def copies(self, channel: int, h: int, w: int) -> list[tuple[int, int]]:
        """Each (m, k) that copies a pixel."""
        return [
            (ho * self.across.stops + wo, int(self.column(channel, kh, kw)))
            for ho, kh in self.down.readers(h)
            for wo, kw in self.across.readers(w)
        ]

    def gather(self, image: Array, rows: range, columns: range, pad: object) -> Array:
        """A window of the matrix, from a flat image. Undefined cells are zero."""
        lanes = math.gcd(self.c0, self.channels, columns.start, len(columns))  # that always move together
        m, k = np.arange(rows.start, rows.stop), np.arange(columns.start, columns.stop, lanes)
        # A row reads what row 0 reads, moved by as many pixels as its window is.
        (channel, h, w), (_channel, tops, lefts) = self.pixel(0, k), self.pixel(m, 0)
        moves = (tops + self.down.before) * self.across.size + lefts + self.across.before
        index = moves[:, None] * (self._group(channel // self.c0)[1] // lanes) + self._address(channel, h, w) // lanes
        window: Array = image.reshape(-1, lanes).take(index, axis=0, mode="clip")
        ho, wo = divmod(m, self.across.stops)
        edge = np.flatnonzero(self.down.touches_padding(ho) | self.across.touches_padding(wo))
        row, column = np.nonzero(~self.holds(*self.pixel(m[edge, None], k)[1:]))
        window[edge[row], column] = pad
        window[m >= self.rows] = window[:, k >= self.columns] = 0
        return window.reshape(len(rows), len(columns))

    def holds(self, h: Indices, w: Indices) -> Indices:
        return self.down.holds(h) & self.across.holds(w)

    def _address(self, channel: Indices, h: Indices, w: Indices) -> Indices:
        first, width = self._group(channel // self.c0)
        return (h * self.across.size + w) * width + (first * self.pixels + channel - first)

    def _group(self, c1: Indices) -> tuple[Indices, Indices]:
        """The first channel of a group, and how many it has."""
        whole, rest = divmod(self.channels, self.c0)
        return c1 * self.c0, np.where(c1 == whole, rest, self.c0) if rest else self.c0


class Taps(NamedTuple):
    """A window of the matrix. As a pattern, it is what the cells that copy a pixel read, row by row."""

    geometry: Img2col
    rows: range
    columns: range

    def cell_offsets(self) -> Array:
        return self.geometry.offset(np.array(self.rows)[:, None], np.array(self.columns)).ravel()

    def index(self) -> Array:  # type: ignore[override]
        offsets = self.cell_offsets()
        return np.extract(offsets >= 0, offsets)

    def extent(self) -> int:
        return self.geometry.channels * self.geometry.pixels
