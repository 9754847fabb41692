"""Sets of elements, each given by a test of flat storage indices."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ascend_gui.tensors.dtypes import Array

ElementSet: TypeAlias = Callable[[Array], Array]


def everywhere(at: Array) -> Array:
    return np.ones(at.shape, bool)


def onward(start: int) -> ElementSet:
    return lambda at: at >= start


def span(start: int, stop: int) -> ElementSet:
    return lambda at: (at >= start) & (at < stop)


def columns_from(row: int, column: int) -> ElementSet:
    """Of each row of this length, from `column` on."""
    return lambda at: at % row >= column
