"""The colours of every picture, in the window, the report and the terminal."""

import numpy as np

from ascend_gui.diff.raster import FAILS, INFINITE, NAN, PRESENT, UNWRITTEN, Raster
from ascend_gui.i18n import N_
from ascend_gui.tensors.dtypes import Array

# Later marks cover earlier ones. The colour of FAILS means that and nothing else.
MARKS = {
    UNWRITTEN: ("#a8aeb8", "/", N_("never written")),
    INFINITE: ("#f59e0b", "∞", "Inf"),
    NAN: ("#7c3aed", "?", "NaN"),
    FAILS: ("#ff1f5b", "", N_("fails")),
}
NEGATIVE, ZERO, POSITIVE = "#0f766e", "#edf1f7", "#27509b"


def _channels(colour: str) -> list[int]:
    return [*bytes.fromhex(colour[1:]), 255]


def paint(raster: Raster, scale: float) -> Array:
    """RGBA pixels, with `scale` as the magnitude of the strongest colour."""
    stops = np.array([_channels(colour) for colour in (NEGATIVE, ZERO, POSITIVE)])
    ramp = np.stack([np.interp(np.arange(255), (0, 127, 254), channel) for channel in stops.T], axis=1)
    levels = np.rint(np.clip(raster.values / (scale or 1), -1, 1) * 127 + 127).astype(np.uint8)
    pixels: Array = ramp.astype(np.uint8)[levels]
    for flag, (colour, _symbol, _name) in MARKS.items():
        pixels[raster.marks & flag != 0] = _channels(colour)
    pixels[raster.marks & PRESENT == 0] = 0
    return pixels
