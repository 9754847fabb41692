"""Load3D's index arithmetic: which pixel of an image each cell of the img2col matrix copies.

Execution, the trace and the preview all go through `Img2col.pixel`. Indices are ints, or arrays that broadcast.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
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
        first, width = self.group(channel // self.c0)
        return first * self.taps + (kh * self.across.taps + kw) * width + channel - first

    def tap(self, k: Indices) -> tuple[Indices, Indices, Indices]:
        """The channel, kh and kw of a column."""
        first, width = self.group(k // (self.c0 * self.taps))
        tap, lane = divmod(k - first * self.taps, width)
        return first + lane, *divmod(tap, self.across.taps)

    def pixel(self, m: Indices, k: Indices) -> tuple[Indices, Indices, Indices]:
        """The channel, h and w that a cell copies. Those of padding lie outside the image."""
        (ho, wo), (channel, kh, kw) = divmod(m, self.across.stops), self.tap(k)
        return channel, self.down.at(ho, kh), self.across.at(wo, kw)

    def offset(self, m: Indices, k: Indices) -> Array:
        """Where in L1 a cell comes from, or PAD, or UNDEFINED."""
        channel, h, w = self.pixel(m, k)
        offset = np.where(self.holds(h, w), self.address(channel, h, w), PAD)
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
        moves, edge, down, across = _windows(self, rows)
        h, w, addresses, pitches = _first_row(self, columns, lanes)
        window: Array = image.reshape(-1, lanes).take(moves * pitches + addresses, axis=0, mode="clip")
        if edge.size:
            row, column = divmod(np.flatnonzero(~self.holds(h + down, w + across)), addresses.size)
            window[edge[row], column] = pad
        matrix = window.reshape(len(rows), len(columns))
        matrix[max(self.rows - rows.start, 0) :] = matrix[:, max(self.columns - columns.start, 0) :] = 0
        return matrix

    def holds(self, h: Indices, w: Indices) -> Indices:
        return self.down.holds(h) & self.across.holds(w)

    def address(self, channel: Indices, h: Indices, w: Indices) -> Indices:
        first, width = self.group(channel // self.c0)
        return (h * self.across.size + w) * width + (first * self.pixels + channel - first)

    def group(self, c1: Indices) -> tuple[Indices, Indices]:
        """The first channel of a group, and how many it has."""
        whole, rest = divmod(self.channels, self.c0)
        return c1 * self.c0, np.where(c1 == whole, rest, self.c0) if rest else self.c0


class _Windows(NamedTuple):
    """A row of the matrix reads what row 0 reads, moved by as many pixels as its window is."""

    moves: Array  # in pixels of the flat image, as a column
    edge: Array  # which rows touch padding
    down: Array  # how far those are moved, as columns
    across: Array


class _FirstRow(NamedTuple):
    """What row 0 reads, for each run of lanes. Addresses count such runs."""

    h: Array
    w: Array
    addresses: Array
    pitches: Indices  # from one pixel to the next


@lru_cache(maxsize=64)
def _windows(geometry: Img2col, rows: range) -> _Windows:
    down, across = geometry.down, geometry.across
    ho, wo = divmod(np.arange(rows.start, rows.stop), across.stops)
    edge = np.flatnonzero(down.touches_padding(ho) | across.touches_padding(wo))
    tops, lefts = ho[:, None] * down.stride, wo[:, None] * across.stride
    return _Windows(tops * across.size + lefts, edge, tops[edge], lefts[edge])


@lru_cache(maxsize=64)
def _first_row(geometry: Img2col, columns: range, lanes: int) -> _FirstRow:
    channel, h, w = geometry.pixel(0, np.arange(columns.start, columns.stop, lanes))
    _first, width = geometry.group(channel // geometry.c0)
    return _FirstRow(h, w, geometry.address(channel, h, w) // lanes, width // lanes)


class Taps(NamedTuple):
    """A window of the matrix. As a pattern, it is what the cells that copy a pixel read, row by row."""

    geometry: Img2col
    rows: range
    columns: range

    def cell_offsets(self) -> Array:
        return self.geometry.offset(np.array(self.rows)[:, None], np.array(self.columns)).ravel()

    def selector(self) -> Array:
        offsets = self.cell_offsets()
        return np.extract(offsets >= 0, offsets)

    def extent(self) -> int:
        return self.geometry.channels * self.geometry.pixels
