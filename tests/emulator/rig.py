"""Runs a few instructions on one core, with tensors laid out in UB."""

import numpy as np

from ascend_gui import asc
from ascend_gui.emulator.machine.chips import chip_named
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.memory import Access, Memory, Region
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.jobs import run_job
from ascend_gui.tensors.dtypes import dtype_named


class Rig:
    def __init__(self):
        self.top = 0

    def blank(self, dtype, size):
        dtype = dtype_named(str(dtype))
        tensor = asc.LocalTensor(dtype, asc.TPosition.VECCALC, self.top, size + -size % dtype.per_block)
        self.top += tensor.get_length()
        return tensor

    def local(self, values, dtype=None, spare=0):
        values = np.asarray(values)
        tensor = self.blank(dtype or values.dtype.name, values.size + spare)
        Access(tensor, Span(values.size)).write(tensor.dtype.encode(values.ravel()))
        return tensor


def far(array):
    memory = Memory("gm", array.view("u1"), written=True, is_global=True)
    return Region(memory, dtype_named(array.dtype.name), 0, array.size)


def values(tensor, count=None):
    return tensor.dtype.decode(tensor.raw)[:count].copy()


def on_core(body, chip="A2", observer=None):
    """Gives what `body(rig)` returns, and the device."""
    device, returned = Device(chip_named(chip), observer=observer), []
    run_job(device.launch(1, lambda: returned.append(body(Rig()))))
    return returned[0], device


def computed(name, *arrays, extra=(), chip="A2", dtype=None, setup=lambda: None):
    """The count form of an instruction."""

    def body(rig):
        setup()
        sources = [rig.local(array) for array in arrays]
        dst = rig.blank(dtype or sources[0].dtype, len(arrays[0]))
        getattr(asc, name)(dst, *sources, *extra, len(arrays[0]))
        return values(dst, len(arrays[0]))

    return on_core(body, chip)[0]


def assert_same(actual, expected):
    """Equal, in the sign of zero too; any NaN equals any other."""
    expected = np.asarray(expected, np.asarray(actual).dtype)
    np.testing.assert_array_equal(actual, expected)
    if expected.dtype.kind == "f":
        np.testing.assert_array_equal(*(np.signbit(each[expected == 0]) for each in (actual, expected)))
