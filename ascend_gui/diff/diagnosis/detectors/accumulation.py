"""A sum in a narrow type loses more and more of what is added to it."""

import math

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength
from ascend_gui.i18n import _


def detect(clues: Clues) -> Claim | None:
    return None if clues.dtype.is_integral else _stalled(clues) or _running_sum(clues)


def _stalled(clues: Clues) -> Claim | None:
    """A narrow sum stops growing at the power of two where half its step exceeds what is added."""
    value = clues.fill and clues.fill.value
    if not value or abs(value) < 256 or abs(math.frexp(value)[0]) != 0.5:
        return None
    summary = _(
        "The actual stops at {value:g} where the golden goes on, as a sum does once its steps round to nothing."
    )
    is_beyond = np.all(clues.failing.golden / value > 0.5)
    return Claim(Strength.VALUES, 1, summary.format(value=value), _fix()) if is_beyond else None


def _running_sum(clues: Clues) -> Claim | None:
    """Each step along the row is right to a rounding of the sum, and the error is what those leave."""
    near = clues.opening.head(1 << 16)
    if clues.fill or near.fails.sum() < 16:
        return None
    error, size = near.actual - near.golden, np.abs(near.golden[1:]) + clues.typical
    steps, moves = np.abs(np.diff(error)) / size, np.abs(np.diff(near.golden)) / size
    wanders = 0 < 4 * np.median(steps) < np.median(np.abs(error[1:]) / size) and np.median(moves) < 0.25
    is_rounding = np.quantile(steps, 0.98) < 2**-7 and np.mean(np.diff(near.golden) > 0) > 0.95
    if not (wanders and is_rounding and np.median(steps) > 2**-15):
        return None
    summary = _("The golden rises slowly, like a running sum, and the error builds up along it in small steps.")
    return Claim(Strength.SIGNATURE, 1, summary, _fix())


def _fix() -> str:
    return _("Keep the sum in float32, or add in pairs.")
