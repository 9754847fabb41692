"""The colours of every picture, in the window, the report and the terminal."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.layers import EXPLAINED, FAILS, FILLER, INFINITE, NAN, PRESENT, UNWRITTEN
from ascend_gui.diff.raster import Raster
from ascend_gui.i18n import N_
from ascend_gui.tensors.dtypes import Array


class Mark(NamedTuple):
    colour: str
    symbol: str
    name: str


# A later mark covers an earlier one. The colour of FAILS means that and nothing else.
MARKS = {
    FILLER: Mark("#f6dfa4", "~", N_("filler")),
    UNWRITTEN: Mark("#a8aeb8", "/", N_("never written")),
    INFINITE: Mark("#f59e0b", "I", N_("Inf")),
    NAN: Mark("#7c3aed", "N", N_("NaN")),
    FAILS: Mark("#ff1f5b", "X", N_("fails")),
    EXPLAINED: Mark("#111827", "#", N_("explained")),
}
NEGATIVE, ZERO, POSITIVE = "#0f766e", "#edf1f7", "#27509b"
_SHADES = 255


class Scale(NamedTuple):
    """Values of both signs spread from zero; those of one sign use the whole of its colour."""

    low: float
    high: float

    @classmethod
    def covering(cls, rasters: Sequence[Raster]) -> "Scale":
        """Failing elements have their own colour, and would flatten the shades of the rest."""
        lows, highs = zip(*(raster.limits(ignoring=FAILS) for raster in rasters), strict=True)
        return cls(min(lows), max(highs))

    def shades(self, values: Array) -> Array:
        low, high = self
        if low < 0 < high:
            signed = values / max(-low, high)
        else:
            signed = (values - (high if low < 0 else low)) / (high - low or 1)
        shades: Array = (np.fmin(np.fmax(signed, -1), 1) * 127 + 127.5).astype(np.uint8)
        return shades

    def ramp(self, steps: int) -> Array:
        """RGBA from low to high, for a colour bar."""
        ramp: Array = _palette()[self.shades(np.linspace(self.low, self.high, steps))]
        return ramp


def paint(raster: Raster, scale: Scale) -> Array:
    """RGBA pixels."""
    with np.errstate(all="ignore"):
        marks = raster.marks.astype(np.uint16)  # NumPy 1 does not widen an array for a scalar
        codes = np.where(_covered()[raster.marks], marks + _SHADES, scale.shades(raster.values))
    pixels: Array = _palette().view(np.uint32).take(codes)[..., None].view(np.uint8)
    return pixels


def marks_in(raster: Raster) -> list[Mark]:
    shown = {top_mark(flags) for flags in np.flatnonzero(np.bincount(raster.marks.ravel())).tolist()}
    return [mark for mark in reversed(MARKS.values()) if mark in shown]


def top_mark(flags: int) -> Mark | None:
    """Filler gives way to real elements in the same pixel."""
    shown = flags & ~FILLER if flags & PRESENT else flags
    return next((mark for flag, mark in reversed(MARKS.items()) if shown & flag), None)


def _channels(colour: str) -> list[int]:
    return [*bytes.fromhex(colour[1:]), 255]


@cache
def _covered() -> Array:
    return np.array([not flags or top_mark(flags) is not None for flags in range(256)])


@cache
def _palette() -> Array:
    """The shades, then a colour for each set of flags."""
    stops = np.array([_channels(colour) for colour in (NEGATIVE, ZERO, POSITIVE)])
    shades = np.stack([np.interp(np.arange(_SHADES), (0, 127, 254), channel) for channel in stops.T], axis=1)
    marks = [_channels(mark.colour) if (mark := top_mark(flags)) else [0] * 4 for flags in range(256)]
    return np.concatenate([shades, marks]).round().astype(np.uint8)
