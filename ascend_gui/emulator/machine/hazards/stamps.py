"""Who last touched each part of a tensor in GM, and when.

A stamp is a number that holds a call's site and its step. One stamp covers a cell of bytes, which is as large as the
accesses so far allow. So the stamps grow with the tensor, and never with the length of the run.
"""

from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.patterns import Grid, Pattern, Span, offsets
from ascend_gui.emulator.machine.strided_views import view_of
from ascend_gui.tensors.dtypes import Array

STEP_BITS, SITE_BITS = 36, 14  # then comes the core's number
_LARGEST_CELL = 512
_MOST_PENDING = 1 << 16
_STAMP_BYTES = 8


class Cells(NamedTuple):
    """Some bytes of a memory, in pieces of one size."""

    numbers: Array  # rising
    size: int

    @property
    def ends(self) -> tuple[int, int]:
        """The addresses of the first byte and the last."""
        return self.numbers.item(0) * self.size, (self.numbers.item(-1) + 1) * self.size - 1

    def addresses(self) -> Array:
        return np.ravel(self.numbers[:, None] * self.size + np.arange(self.size))

    def bytes_in(self, data: Array) -> Array:
        """A copy of those that lie within the data."""
        whole, (first, last) = data.size // self.size, self.ends
        if last + 1 - first == self.numbers.size * self.size:  # no gap
            return data[first : last + 1].copy()
        rows, rest = data[: whole * self.size].reshape(whole, self.size), data[whole * self.size :]
        picked = rows.take(self.numbers[self.numbers < whole], 0).ravel()
        return np.concatenate([picked, rest]) if rest.size and whole in self.numbers else picked


class Stamps:
    """Of one kind of access to one memory. `keeps_two` also keeps the last stamp of another core."""

    __slots__ = ("_cell", "_keeps_two", "_layers", "_pending", "_size", "high", "low")

    def __init__(self, size: int, *, keeps_two: bool) -> None:
        self.low, self.high = size, 0  # the bytes between which all accesses lie
        self._size, self._keeps_two, self._cell = size + -size % _LARGEST_CELL, keeps_two, _LARGEST_CELL
        self._layers: list[Array] = []
        # Most accesses are never looked for, as they lie beyond all earlier ones or are reads of an input.
        self._pending: list[tuple[Access, int]] = []

    def add(self, access: Access, start: int, end: int, stamp: int) -> None:
        if start < self.low:
            self.low = start
        if end > self.high:
            self.high = end
        self._pending.append((access, stamp))
        if len(self._pending) == _MOST_PENDING:
            self._store_pending()

    def any_between(self, start: int, end: int) -> bool:
        """False if no access lies between these addresses."""
        if start >= self.high or self.low >= end:
            return False
        self._store_pending()
        return bool(np.count_nonzero(self._layers[0][start // self._cell : -(-end // self._cell)]))

    def latest(self, access: Access) -> list[int]:
        """The last stamp of each site among the bytes of an access."""
        self._store_pending()
        cells, found = self._cells(access), set()
        for layer in self._layers:
            stamps = _view(layer, cells).ravel()
            changes = stamps[1:] != stamps[:-1]
            found.add(stamps.item(0))
            if np.count_nonzero(changes):
                found.update(_distinct(stamps[1:][changes]).tolist())
        return list({stamp >> STEP_BITS: stamp for stamp in sorted(found) if stamp}.values())

    def stamped(self, access: Access, first: int, last: int) -> Cells:
        """The bytes of an access whose stamps lie in this range."""
        cells = self._cells(access)
        if isinstance(cells, slice):
            index = np.arange(cells.start, cells.stop)
        else:
            index = _distinct(cells.selector() if isinstance(cells, Grid) else cells)
        found = (layer[index] for layer in self._layers)
        return Cells(index[reduce(or_, ((first <= stamps) & (stamps <= last) for stamps in found))], self._cell)

    def _store_pending(self) -> None:
        for access, stamp in self._pending:
            cells = self._cells(access)
            if not self._layers:
                self._layers.append(self._blank())
            if self._keeps_two and np.count_nonzero(old := _view(self._layers[0], cells)):
                self._keep_other_cores(cells, old, stamp)
            _store(self._layers[0], cells, stamp)
        self._pending.clear()

    def _keep_other_cores(self, cells: "_Index", old: Array, stamp: int) -> None:
        others = (old >> STEP_BITS + SITE_BITS != stamp >> STEP_BITS + SITE_BITS) & (old != 0)
        if np.count_nonzero(others):
            if len(self._layers) == 1:
                self._layers.append(self._blank())
            _store(self._layers[1], cells, np.where(others, old, _view(self._layers[1], cells)))

    def _blank(self) -> Array:
        return np.zeros(self._size // self._cell, np.int64)

    def _cells(self, access: Access) -> "_Index":
        """Which cells an access covers. They are first split, if it covers only part of one."""
        (region, pattern), start = access, access.region.address
        if type(pattern) is Span:
            end = min(start - (-pattern.length * region.dtype.bits // 8), self._size)
            cell = self._split(start | end)
            return slice(start // cell, end // cell)
        if type(pattern) is Grid and pattern.shape == (1,):  # a scalar, whose every index would be a new pattern
            cell = self._split((end := access.end()) | (start := end - region.dtype.sizeof()))
            return slice(start // cell, end // cell)
        if runs := _runs(pattern, region.dtype.bits):
            (*counts, length), (*strides, _byte), start = runs.shape, runs.steps, start + runs.start
            cell = self._split(reduce(or_, strides, start | length))
            if not counts:
                return slice(start // cell, (start + length) // cell)
            return Grid((*counts, length // cell), (*(stride // cell for stride in strides), 1), start // cell)
        length = region.dtype.sizeof()
        cell = self._split(start | length)
        firsts = (start + offsets(pattern).astype(np.int64) * region.dtype.bits // 8) // cell
        return np.add.outer(firsts, np.arange(length // cell))

    def _split(self, boundaries: int) -> int:
        """Makes the cell's size divide these addresses, which come joined by OR. Gives that size."""
        if boundaries % self._cell:
            self._cell = boundaries & -boundaries
            for number, coarse in enumerate(self._layers):
                self._layers[number], used = self._blank(), np.flatnonzero(coarse)  # the rest takes no memory yet
                self._layers[number].reshape(coarse.size, -1)[used] = coarse[used, None]
        return self._cell


_Index = slice | Grid | Array


@lru_cache(maxsize=256)
def _runs(pattern: Pattern, bits: int) -> Grid | None:
    """A regular pattern in bytes, with a run of adjacent bytes as its last loop."""
    if bits < 8 or not (view := view_of(pattern, bits // 8)):
        return None
    loops = sorted(
        (stride, count) for stride, count in zip(view.strides, view.loops, strict=True) if count > 1 and stride
    )
    length = bits // 8
    while loops and loops[0][0] == length:
        length *= loops.pop(0)[1]
    loops.reverse()
    return Grid((*(count for _, count in loops), length), (*(stride for stride, _ in loops), 1), view.start)


def _distinct(numbers: Array) -> Array:
    """In rising order. They mostly are already, and then this is many times as fast as np.unique."""
    rising = np.sort(numbers, axis=None, kind="stable")
    return rising.compress(np.concatenate([[True], rising[1:] != rising[:-1]]))


def _view(layer: Array, cells: _Index) -> Array:
    if isinstance(cells, Grid):
        strides = [step * _STAMP_BYTES for step in cells.steps]
        return np.ndarray(cells.shape, np.int64, layer, cells.start * _STAMP_BYTES, strides)
    return layer[cells]


def _store(layer: Array, cells: _Index, stamps: Array | int) -> None:
    if isinstance(cells, Grid):
        _view(layer, cells)[...] = stamps
    else:
        layer[cells] = stamps
