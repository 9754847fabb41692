"""The quick way for a loop's DataCopy of a count, in which only the address in GM changes."""

from typing import Any, NamedTuple

from ascend_gui.emulator.machine.core import READS_PER_TURN, Core, current_core
from ascend_gui.emulator.machine.hazards.global_races import LARGEST_SIGN_BYTES, READ, WRITE, Stream
from ascend_gui.emulator.machine.hazards.local_races import Footprint
from ascend_gui.emulator.machine.memory import Access, Region, access_of
from ascend_gui.emulator.machine.patterns import Pattern

_MOST_CHECKED_CALLS = 4096


class _CheckedCopy(NamedTuple):
    near: tuple[Access]  # on the core
    pattern: Pattern
    size: int  # in bytes
    arguments: tuple[int]
    footprints: list[Footprint]
    stream: Stream


def remember_copy(core: Core, target: Access, source: Access, count: int) -> None:
    """Call this once the copy has passed its checks."""
    (dst, pattern), src = target, source.region
    inward, size = src.memory.is_global, target.end() - dst.address
    is_plain = inward != dst.memory.is_global and pattern.extent() == count > 0
    is_plain = is_plain and (inward or size > LARGEST_SIGN_BYTES or len(core.launch.roles) == 1)
    if not is_plain or not core.footprints or len(core.checked_calls) >= _MOST_CHECKED_CALLS:
        return
    near, far = (dst, src) if inward else (src, dst)
    if count <= near.size and not (
        inward and len(core.launch.roles) > 1 and core.launch.gm.is_poll(core.source, source)
    ):
        (own,) = core.footprints
        stream = core.launch.gm.stream(own.record, own.pipe, far.memory, READ if inward else WRITE)
        key = core.source, dst.memory, src.memory, dst.dtype, src.dtype, near.address, near.size, count
        core.checked_calls[key] = _CheckedCopy((own.access,), pattern, size, (count,), core.footprints, stream)


def copy_again(dst: Any, src: Any, count: int) -> bool:
    """Does the copy and gives True, unless it needs the usual checks."""
    core = current_core()
    try:
        near, far = (dst, src) if (inward := src.memory.is_global) else (src, dst)
        known = core.checked_calls.get(
            (core.source, dst.memory, src.memory, dst.dtype, src.dtype, near.address, near.size, count)
        )
    except AttributeError:  # they are no tensors
        return False
    if not known or count > (far.size if far.declared is None else far.declared) or core.registers.atomic:
        return False
    on_core, pattern, size, arguments, footprints, (stamps, conflicts, site) = known
    start, end = far.address, far.address + size
    for others in conflicts:
        if start < others.high and others.low < end and others.any_between(start, end):
            return False
    if not src.memory.is_written(src.address, src.address + size):
        return False
    core.reads_in_a_row = core.reads_in_a_row + 1 if inward else 0
    if core.reads_in_a_row >= READS_PER_TURN:
        return False
    in_gm = access_of((Region(far.memory, far.dtype, start, far.size), pattern))
    stamps.add(in_gm, start, end, site + core.device.steps)
    writes, reads = (on_core, (in_gm,)) if inward else ((in_gm,), on_core)
    core.record_again(footprints, writes, reads, arguments)
    dst.memory.copy_real(dst.address, src.memory, src.address, size)
    return True
