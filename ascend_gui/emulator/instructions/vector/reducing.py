"""What all reductions share. Sums go up a balanced tree of neighbouring lanes, and every node is rounded."""

from typing import NamedTuple

import numpy as np

from ascend_gui.emulator.instructions.vector import arithmetic as do
from ascend_gui.emulator.machine.core import Core
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.patterns import Lanes
from ascend_gui.tensors.dtypes import Array, DType
from ascend_gui.tensors.rounding import integer_limits

RESULTS = {"Sum": "sum", "Max": "greatest element", "Min": "least element"}  # by the kind of reduction
_COMBINE = {"Sum": do.overflowing(np.add), "Max": do.maximum, "Min": do.minimum}


class RepeatRows(NamedTuple):
    """The source of a reduction as a matrix, with a row for each repeat."""

    values: Array  # neutral in the lanes that are off; may be a view of the memory
    on: Array | bool  # True if all are
    real: Array | bool


def repeat_rows(read: Access, kind: str, dtype: DType) -> RepeatRows:
    lanes = read.pattern
    assert isinstance(lanes, Lanes)
    shape, raw, defined = (lanes.repeats, lanes.width), read.read(), read.defined()
    if raw.size == lanes.repeats * lanes.width:
        values = raw.reshape(shape).astype(dtype.storage, copy=False)
        return RepeatRows(values, True, defined is True or np.reshape(defined, shape))
    low, high = integer_limits(dtype) if dtype.is_integral else (-np.inf, np.inf)
    values = np.full(shape, {"Sum": 0, "Max": low, "Min": high}[kind], dtype.storage)
    on, real, slots = np.zeros(shape, bool), np.ones(shape, bool), lanes.slots()
    values.ravel()[slots], on.ravel()[slots], real.ravel()[slots] = raw, True, defined
    return RepeatRows(values, on, defined is True or real)


def reduced_by_tree(core: Core, kind: str, dtype: DType, values: Array, width: int) -> Array:
    """Reduces each `width` neighbouring values to one, pair by pair."""
    values = values.ravel()
    while width > 1:
        values = do.result_raw(core, _COMBINE[kind](core, dtype, values[::2], values[1::2]), dtype)
        width //= 2
    return values


def extreme_lanes(kind: str, dtype: DType, values: Array, on: Array | bool) -> Array:
    """The first lane of each row that is on and holds its extreme."""
    wide = dtype.decode(values)
    best = (wide.max if kind == "Max" else wide.min)(axis=-1, keepdims=True)
    return np.asarray((((wide == best) | (wide != wide)) & on).argmax(axis=-1))
