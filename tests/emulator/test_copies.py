import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.chips import CHIPS
from ascend_gui.emulator.machine.core import Device, KernelFault
from ascend_gui.emulator.machine.memory import Memory, Region
from ascend_gui.jobs import run_job
from ascend_gui.tensors.dtypes import INT32


def copy(count, offset=0):
    source = Region(Memory("x", np.arange(1, 65, dtype="i4").view("u1"), written=True, is_global=True), INT32, 0, 64)
    target, device = Region(Memory.blank("UB", 256), INT32, 0, 64), Device(CHIPS[0])
    run_job(device.launch(1, lambda: asc.data_copy(target[offset:], source, count)))
    return target.raw.tolist(), device


def test_a_ragged_tail_is_dropped_and_noted():
    values, device = copy(11)
    assert values == [*range(1, 9), *[0] * 56]
    assert "last 3 of 11" in device.notes[0]
    assert [(record.name, record.source[0]) for record in device.trace] == [("DataCopy", __file__)]


def test_strides_are_gaps():
    values, _device = copy(asc.DataCopyParams(2, 1, 2, 1))
    assert values[:24] == [*range(1, 9), *[0] * 8, *range(25, 33)]


@pytest.mark.parametrize(("count", "offset", "message"), [(8, 1, "byte 4 of UB"), (64, 8, "element 63")])
def test_a_bad_address_stops_the_run(count, offset, message):
    with pytest.raises(KernelFault, match=rf"DataCopy on core 0 \(test_copies.py:\d+\).*{message}"):
        copy(count, offset)
