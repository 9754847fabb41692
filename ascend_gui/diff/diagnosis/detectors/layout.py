"""The right values, stored in another order of axes."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength
from ascend_gui.diff.diagnosis.findings import Theory
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import FRACTAL_ROWS, Layout
from ascend_gui.tensors.shapes import format_shape


class _LayoutGuess(NamedTuple):
    """One side is stored in `layout`, and the other in plain rows."""

    layout: Layout
    is_actual: bool

    def origin(self, at: Array) -> Array:
        layout = self.layout
        if not self.is_actual:
            return np.asarray(layout.offset(np.unravel_index(at, layout.shape)))
        return np.where(layout.is_data(at), np.ravel_multi_index(layout.position(at), layout.shape, "clip"), -1)


def detect(clues: Clues) -> Claim | None:
    if clues.fill or clues.spread.fails.mean() < 0.2:
        return None
    for views in (_named(clues), _swaps(clues)):
        for view in clues.displacements.promising(views):
            if explains := clues.displacements.explained_by(view.origin, known=0.1):
                return _claim(clues, view, explains)
    return None


def _named(clues: Clues) -> Iterator[_LayoutGuess]:
    declared = clues.pair.actual.layout
    shapes = [declared.shape] if declared else dict.fromkeys([clues.pair.shape, clues.shape])
    for shape in (shape for shape in shapes if math.prod(shape) == clues.size):
        names = ["FRACTAL_NZ", "FRACTAL_ZZ", "FRACTAL_ZN"] if len(shape) > 1 else []
        names += ["NC1HWC0", "FRACTAL_Z"] if len(shape) == 4 else []
        layouts = [Layout.of(name, shape, c0) for name in names for c0 in dict.fromkeys((clues.block, FRACTAL_ROWS))]
        # One that is mostly filler is just a row pitch.
        layouts = [layout for layout in layouts if layout.size < 4 * clues.size]
        fixed = max(len(shape) - 4, 0)
        orders = list(itertools.permutations(range(fixed, len(shape))))[1:]
        layouts += [Layout.transposed(shape, (*range(fixed), *order)) for order in orders]
        yield from (_LayoutGuess(layout, is_actual) for is_actual in (True, False) for layout in layouts)


def _swaps(clues: Clues) -> Iterator[_LayoutGuess]:
    """Whatever the shape: [batch, m, n, piece] stored as [batch, n, m, piece].

    The first piece is in place, and the second comes from n pieces on.
    """
    size, opening = clues.size, clues.opening
    if opening.at[0]:
        return
    for piece in (piece for piece in clues.runs.first_starts if size % piece == 0 and piece < opening.at.size):
        pieces = size // piece
        counts = np.array([n for n in clues.divisors if 1 < n < pieces and pieces % n == 0], int)
        second = opening.where(np.full(counts.size, piece))
        for n in counts[clues.displacements.holds(second, counts * piece)][:8].tolist():
            for m in reversed([m for m in clues.divisors if m > 1 and pieces % (m * n) == 0]):
                yield _swap(clues, m, n, piece)


def _swap(clues: Clues, m: int, n: int, piece: int) -> _LayoutGuess:
    """Under the name NZ where it is that."""
    batches = clues.size // (m * n * piece)
    batch = (batches,) if batches > 1 else ()
    if piece in (clues.block, FRACTAL_ROWS) and m % FRACTAL_ROWS == 0:
        return _LayoutGuess(Layout.of("FRACTAL_NZ", (*batch, m, n * piece), piece), is_actual=True)
    if piece in (clues.block, FRACTAL_ROWS) and n % FRACTAL_ROWS == 0:
        return _LayoutGuess(Layout.of("FRACTAL_NZ", (*batch, n, m * piece), piece), is_actual=False)
    shape, first = (*batch, m, n, piece) if piece > 1 else (*batch, m, n), len(batch)
    order = (*range(first), first + 1, first, *range(first + 2, len(shape)))
    return _LayoutGuess(Layout.transposed(shape, order), is_actual=True)


def _claim(clues: Clues, view: _LayoutGuess, explains: float) -> Claim:
    layout, pair = view.layout, clues.pair
    if layout.name == "transposed":
        title = _("View as transposed")
        summary = (
            _("The actual is the golden transposed: it holds the axes of {shape} in the order {order}.")
            if view.is_actual
            else _("The golden is the actual transposed: it holds the axes of {shape} in the order {order}.")
        )
    else:
        title = _("View as {format}").format(format=layout.name)
        summary = (
            _("The values are right, but the actual is stored as {format} {storage} and the golden as plain {shape}.")
            if view.is_actual
            else _(
                "The values are right, but the golden is stored as {format} {storage} and the actual as plain {shape}."
            )
        )
    summary = summary.format(
        format=layout.name,
        shape=format_shape(layout.shape),
        storage=format_shape(layout.storage),
        order=format_shape(np.argsort(layout.order).tolist()),
    )
    laid_out, plain = (pair.actual, pair.golden) if view.is_actual else (pair.golden, pair.actual)
    sides = replace(laid_out, shape=layout.storage, layout=layout), replace(plain, shape=layout.shape, layout=None)
    theory = Theory(title, *(sides if view.is_actual else sides[::-1])) if layout.size == clues.size else None
    fix = _("Check the output's format and any transpose flag, or convert on the way out (nz2nd in Fixpipe).")
    return Claim(Strength.VALUES, explains, summary, fix, theory=theory)
