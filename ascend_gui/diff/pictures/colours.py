"""The colours of every picture, in the window, the report and the terminal."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.pictures.layers import EXPLAINED, FAILS, FILLER, INFINITE, NAN, PRESENT, UNWRITTEN
from ascend_gui.diff.pictures.raster import Raster
from ascend_gui.i18n import N_, _
from ascend_gui.tensors.dtypes import Array


class MarkStyle(NamedTuple):
    colour: str
    dark_colour: str  # in the dark theme
    symbol: str
    name: str


# A later mark covers an earlier one. The colour of FAILS means that and nothing else.
MARKS = {
    FILLER: MarkStyle("#f6dfa4", "#54482a", "~", N_("filler")),
    UNWRITTEN: MarkStyle("#a8aeb8", "#697180", "/", N_("never written")),
    INFINITE: MarkStyle("#f59e0b", "#f59e0b", "I", N_("Inf")),
    NAN: MarkStyle("#7c3aed", "#a678ff", "N", N_("NaN")),
    FAILS: MarkStyle("#ff1f5b", "#ff1f5b", "X", N_("fails")),
    EXPLAINED: MarkStyle("#111827", "#f3f4f6", "#", N_("explained")),
}
# Where most pixels fail, these take the place of FAILS: from far below the golden to far above it.
_FAILING_SHADES = "#3d0718", "#6e1433", "#93435c", "#b5818f", "#ffd0dc", "#ffa0b9", "#ff668f", "#ff1f5b"
NEGATIVE, ZERO, POSITIVE = "#0f766e", "#edf1f7", "#27509b"
_STOPS, _DARK_STOPS = (NEGATIVE, ZERO, POSITIVE), ("#2aa396", "#272d39", "#5b8fe0")
_SHADES = 255
_ZERO_SHADE = _SHADES // 2


class Scale(NamedTuple):
    """A colour scale. It is centred on zero if there are values of both signs."""

    low: float
    high: float
    is_dark: bool = False  # drawn on a dark surface
    steps: tuple[float, ...] = ()  # the errors at which a failing pixel takes the next shade; empty for one colour

    @classmethod
    def covering(cls, rasters: Sequence[Raster], *, is_dark: bool = False) -> "Scale":
        """The scale of the passing elements. Failing ones have their own colour, and would hide small errors."""
        lows, highs = zip(*(raster.limits(ignoring=FAILS) for raster in rasters), strict=True)
        return cls(min(lows), max(highs), is_dark, _failing_steps(rasters[0]))

    def shades(self, values: Array) -> Array:
        low, high = self.low, self.high
        if low < 0 < high:
            signed = values / max(-low, high)
        else:
            signed = (values - (high if low < 0 else low)) / (high - low or 1)
        shades: Array = (np.fmin(np.fmax(signed, -1), 1) * _ZERO_SHADE + (_ZERO_SHADE + 0.5)).astype(np.uint8)
        return shades

    def failing_shades(self, raster: Raster) -> Array:
        """For each pixel, its place in `failing_marks`, or -1 if it keeps its usual colour."""
        level = np.searchsorted(self.steps, raster.high)
        shades = np.where(-raster.low >= raster.high, len(self.steps) - level, len(self.steps) + 1 + level)
        return np.where(raster.marks & (FAILS | NAN | INFINITE | EXPLAINED) == FAILS, shades, -1)

    @property
    def failing_marks(self) -> list[MarkStyle]:
        sizes = ["", *(f" > {step:g}" for step in self.steps)]
        names = [*(_("too low") + size for size in reversed(sizes)), *(_("too high") + size for size in sizes)]
        return list(map(MarkStyle, _FAILING_SHADES, _FAILING_SHADES, "dcbaABCD", names))

    def marks(self, raster: Raster) -> Array:
        """The flags to draw. Among shaded failures, NaN and infinity show their own colours."""
        if not self.steps:
            return raster.marks
        return np.where(raster.marks & (NAN | INFINITE), raster.marks & ~np.uint8(FAILS), raster.marks)

    def colour_of(self, mark: MarkStyle) -> str:
        return mark.dark_colour if self.is_dark else mark.colour

    def ramp(self, steps: int) -> Array:
        """RGBA from low to high, for a colour bar."""
        ramp: Array = _palette(self.is_dark)[self.shades(np.linspace(self.low, self.high, steps))]
        return ramp


def _failing_steps(raster: Raster) -> tuple[float, ...]:
    """Even on a logarithmic scale. One colour would hide all structure where most pixels fail."""
    errors = raster.high[(raster.marks & FAILS != 0) & (raster.high > 0)]
    if errors.size <= max(np.count_nonzero(raster.marks & PRESENT) / 2, 8):
        return ()
    low, high = np.quantile(errors[:: errors.size // 4096 | 1], [0.05, 0.99]).tolist()
    return tuple(float(f"{step:.2g}") for step in np.geomspace(min(low, high / 4), high, 5)[1:-1])


def paint(raster: Raster, scale: Scale) -> Array:
    """RGBA pixels."""
    with np.errstate(all="ignore"):
        marks = scale.marks(raster).astype(np.uint16)  # NumPy 1 does not widen an array for a scalar
        codes = np.where(_covered()[marks], marks + _SHADES, scale.shades(raster.values))
    if scale.steps:
        shades = scale.failing_shades(raster)
        codes = np.where(shades < 0, codes, shades + _SHADES + 256)
    pixels: Array = _palette(scale.is_dark).view(np.uint32).take(codes)[..., None].view(np.uint8)
    return pixels


def marks_in(raster: Raster, scale: Scale) -> list[MarkStyle]:
    """The marks that a picture shows, for its legend."""
    shown = {top_mark(flags) for flags in np.flatnonzero(np.bincount(scale.marks(raster).ravel())).tolist()}
    marks = [mark for mark in reversed(MARKS.values()) if mark in shown]
    if not scale.steps:
        return marks
    used = np.flatnonzero(np.bincount(scale.failing_shades(raster).ravel() + 1)[1:])
    return [scale.failing_marks[shade] for shade in used[::-1]] + [mark for mark in marks if mark != MARKS[FAILS]]


def top_mark(flags: int) -> MarkStyle | None:
    """The mark that a pixel with these flags shows. Real elements hide filler."""
    shown = flags & ~FILLER if flags & PRESENT else flags
    return next((mark for flag, mark in reversed(MARKS.items()) if shown & flag), None)


def _channels(colour: str) -> list[int]:
    return [*bytes.fromhex(colour[1:]), 255]


@cache
def _covered() -> Array:
    return np.array([not flags or top_mark(flags) is not None for flags in range(256)])


@cache
def _palette(is_dark: bool) -> Array:
    """RGBA of the shades, then a colour for each set of flags, then the shades of failures."""
    stops = np.array([_channels(colour) for colour in (_DARK_STOPS if is_dark else _STOPS)])
    shades = [np.interp(np.arange(_SHADES), (0, _ZERO_SHADE, _SHADES - 1), channel) for channel in stops.T]
    marks = np.zeros((256, 4))
    for flags in range(256):
        if mark := top_mark(flags):
            marks[flags] = _channels(mark.dark_colour if is_dark else mark.colour)
    return np.concatenate([np.transpose(shades), marks, list(map(_channels, _FAILING_SHADES))]).round().astype(np.uint8)
