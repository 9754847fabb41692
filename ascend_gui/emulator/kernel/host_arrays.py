"""The arrays of a launch from Python. They are copied into GM, and what the kernel changed is copied back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.kernel.launch import allocate, download
from ascend_gui.emulator.kernel.tensors import GlobalAddress
from ascend_gui.emulator.machine.core import Device, KernelFault
from ascend_gui.emulator.machine.memory import Access, Memory, Region, access_of
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import torch_elements
from ascend_gui.tensors.dtypes import UINT8, Array, DType, dtype_named


class _HostArray(NamedTuple):
    start: int  # its address on the host
    argument: int
    data: Array  # its bytes
    dtype: DType


@contextmanager
def arrays_in_gm(device: Device, names: Sequence[str], values: Sequence[Any]) -> Iterator[list[Any]]:
    """Gives the values with each array as an address. Arrays that overlap share one allocation."""
    given, copies = list(values), []
    arrays = [_host_array(at, names[at], value) for at, value in enumerate(values) if _is_array(value)]
    for group in _overlapping(arrays):
        first = group[0].start
        size = max(array.start + array.data.size for array in group) - first
        memory = allocate(names[min(array.argument for array in group)], UINT8, size, is_input=True).memory
        for start, argument, data, dtype in group:
            copy = memory.data[start - first :][: data.size]
            copy[:] = data
            copies.append((data, copy))
            offset = (start - first) // dtype.sizeof()
            given[argument] = GlobalAddress(memory, dtype, offset + data.size // dtype.sizeof(), offset)
    try:
        yield given
    finally:
        for data, copy in copies:
            if data.flags.writeable or not np.array_equal(data, copy):  # so that a lost write is an error
                data[:] = copy
    _note_unwritten(device, [address for address in given if isinstance(address, GlobalAddress)])


def _is_array(value: Any) -> bool:
    return not isinstance(value, np.generic) and (hasattr(value, "__array__") or isinstance(value, memoryview))


def _host_array(argument: int, name: str, value: Any) -> _HostArray:
    if hasattr(value, "detach"):
        array, dtype = torch_elements(value)
    else:
        array = np.asarray(value)
        dtype = dtype_named(array.dtype.name)
    if not array.flags.c_contiguous or not array.dtype.isnative or dtype.bits < 8:
        message = _("{name} does not lie in memory as on a device: contiguous, little-endian and packed. Copy it so.")
        raise KernelFault(message.format(name=name))
    return _HostArray(array.ctypes.data, argument, array.reshape(-1).view(np.uint8), dtype)


def _overlapping(arrays: list[_HostArray]) -> list[list[_HostArray]]:
    groups: list[list[_HostArray]] = []
    for array in sorted(arrays):
        if not groups or all(other.start + other.data.size <= array.start for other in groups[-1]):
            groups.append([])
        groups[-1].append(array)
    return groups


def _note_unwritten(device: Device, addresses: list[GlobalAddress]) -> None:
    """An array that the kernel stored to is an output, so the part that it left out is noted too."""
    stored = {address.memory: Memory.blank("", address.memory.size, is_global=True) for address in addresses}
    for region, pattern in () if device.trace.is_cut else chain.from_iterable(map(attrgetter("writes"), device.trace)):
        if marks := stored.get(region.memory):
            access_of((Region(marks, region.dtype, region.address, region.size), pattern)).mark_written()
    for address in addresses:
        download(device, GlobalAddress(address.memory, address.dtype, address.elements))
        region, size = address.region, address.elements - address.offset
        reached = Access(Region(stored[address.memory], region.dtype, region.address, size), Span(size)).defined()
        if reached is not True and np.any(reached):
            text = _("Nothing wrote {count:,} of the {size:,} elements of {name}. They keep their values.")
            count = size - np.count_nonzero(reached)
            device.note(NoteKind.UNWRITTEN, text.format(count=count, size=size, name=address.memory.name))
