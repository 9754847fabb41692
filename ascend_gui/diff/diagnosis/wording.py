"""Indices, axes and shares in words."""

import math

import numpy as np

from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.tensor import Tensor

LISTED_RANGES = 6


def ranges(numbers: Array) -> Array:
    """Sorted numbers as rows of (first, last)."""
    breaks = np.flatnonzero(np.diff(numbers) > 1)
    return np.stack([numbers[np.append(0, breaks + 1)], numbers[np.append(breaks, -1)]], axis=1)


def listed(numbers: Array) -> str:
    """Sorted numbers as `0-3, 8, 10-11`, cut short after a few ranges."""
    found = ranges(numbers)
    texts = [f"{first}-{last}" if last > first else f"{first}" for first, last in found[:LISTED_RANGES].tolist()]
    return ", ".join([*texts, "…"] if len(found) > LISTED_RANGES else texts)


def axis_name(tensor: Tensor, axis: int) -> str:
    """Such as `axis 1 (columns)`, or `axis 1 (C)` where the format names it."""
    rank = len(tensor.arrangement.shape)
    names = tensor.axis_names if len(tensor.axis_names) == rank else (_("rows"), _("columns")) if rank == 2 else ()
    return (
        _("axis {axis} ({name})").format(axis=axis, name=names[axis]) if names else _("axis {axis}").format(axis=axis)
    )


def percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{math.floor(100 * share)}%" if share >= 0.01 else f"{100 * share:.1g}%"


def factor_text(factor: float) -> str:
    """With enough digits to tell it from 1."""
    return f"{factor:.{min(max(4, 2 - math.floor(math.log10(abs(factor - 1) or 1))), 9)}g}"
