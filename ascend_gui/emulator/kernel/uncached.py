"""Scalar accesses to GM that go past the cache: plain ones, and the 950's atomic ones.

Each takes a GlobalTensor that starts at the element. C++ passes a pointer, which helpers.h turns into that.
"""

from collections.abc import Callable
from operator import add
from typing import Any

from ascend_gui.emulator.kernel.tensors import poison, report_unwritten_scalar, scalar_raw
from ascend_gui.emulator.machine.checks import require_support, require_tensors
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _

_INTEGERS = Support("b8 s16 u16 s32 u32 b64 | b8 s16 u16 s32 u32 b64 | | | |")
_NUMBERS, _WORDS = Support("s32 u32 f32 b64 | | | | |"), Support("u32 u64 | | | | |")
_UPDATE = "<T>(Global<T> address, T value) -> T"
_STORES = Trait.UNCACHED | Trait.FILLS


@instruction("ReadGmByPassDCache", Pipe.S, "<T>(Global<T> addr) -> T", traits=Trait.UNCACHED, support=_INTEGERS)
def read_gm_by_pass_dcache(addr: Region) -> Any:
    """Reads one element from GM itself."""
    element = _first(addr)
    current_core().issue((), (element,))
    return _value(element)


@instruction("WriteGmByPassDCache", Pipe.S, "<T>(Global<T> addr, T value)", traits=_STORES, support=_INTEGERS)
def write_gm_by_pass_dcache(addr: Region, value: Any) -> None:
    """Writes one element to GM itself, so that cores may share a cache line."""
    element, raw = _first(addr), scalar_raw(value, addr.dtype)
    current_core().issue((element,), (), value)
    element.write(raw)


@instruction("AtomicAdd", Pipe.S, _UPDATE, traits=_STORES, support=_NUMBERS)
def atomic_add(address: Region, value: Any) -> Any:
    """Adds to one element of GM, and gives its old value."""
    return _update(address, add, value)


@instruction("AtomicMax", Pipe.S, _UPDATE, traits=_STORES, support=_NUMBERS)
def atomic_max(address: Region, value: Any) -> Any:
    """Keeps the larger value in one element of GM, and gives its old value."""
    return _update(address, max, value)


@instruction("AtomicMin", Pipe.S, _UPDATE, traits=_STORES, support=_NUMBERS)
def atomic_min(address: Region, value: Any) -> Any:
    """Keeps the smaller value in one element of GM, and gives its old value."""
    return _update(address, min, value)


@instruction("AtomicExch", Pipe.S, _UPDATE, traits=_STORES, support=_WORDS)
def atomic_exch(address: Region, value: Any) -> Any:
    """Replaces one element of GM, and gives its old value."""
    return _update(address, lambda _old, new: new, value)


@instruction("AtomicCas", Pipe.S, "<T>(Global<T> address, T value1, T value2) -> T", traits=_STORES, support=_WORDS)
def atomic_cas(address: Region, value1: Any, value2: Any) -> Any:
    """Replaces one element of GM by value2 if it is value1, and gives its old value."""
    return _update(address, lambda old, expected, new: new if old == expected else old, value1, value2)


def _update(address: Region, combine: Callable[..., Any], *values: Any) -> Any:
    core, element = current_core(), _first(address)
    for value in values:
        scalar_raw(value, address.dtype)
    core.issue((element,), (element,), *values)
    if (was_defined := element.defined()) is not True:
        core.device.trace.uncleared.add(core.source)
    element.write(scalar_raw(combine(old := _value(element), *values), address.dtype), was_defined)
    return old


def _first(tensor: Region) -> Access:
    require_tensors(tensor)
    if not tensor.memory.is_global:
        raise fault(_("its address must be in GM."))
    require_support(tensor.dtype)
    return Access(tensor, Span(1))


def _value(element: Access) -> Any:
    if element.defined() is True:
        return element.region.dtype.decode(element.read()).item()
    report_unwritten_scalar(current_core(), element.region.memory)
    return poison(element.region.dtype)
