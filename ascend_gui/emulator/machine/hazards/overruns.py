"""Accesses past the end of a tensor. No chip checks them, and many do no harm."""

from ascend_gui.emulator.machine.hazards.buffers import FREE, Buffer, Buffers
from ascend_gui.emulator.machine.hazards.findings import HazardKind, Hazards, Place
from ascend_gui.emulator.machine.hazards.wording import spelt
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.patterns import Span, offsets
from ascend_gui.i18n import _, join_sentences


def report_overrun(hazards: Hazards, buffers: Buffers, place: Place, access: Access) -> None:
    region, end = access.region, access.end()
    memory, victim = region.memory, None
    limit = region.address + region.dtype.nbytes(region.size if region.declared is None else region.declared)
    if not memory.is_global:
        victim = _live_neighbour(buffers, access) if place.writes else None
    elif end > memory.used or region.declared is None:
        limit = memory.used
    is_error = place.writes and (end > memory.allocated if memory.is_global else bool(victim))

    def describe() -> tuple[str, str]:
        own = None if memory.is_global else buffers.at(region)
        name = (own and own.name) or (
            memory.name if memory.is_global else _("its tensor in {memory}").format(memory=memory.name)
        )
        if memory.is_global and limit < memory.used:
            name = _("the size that {call} gave to {name}").format(
                call=spelt("SetGlobalBuffer", place.source), name=name
            )
        if place.writes:
            text = _("{place} writes {count:,} bytes past the end of {name}.")
        else:
            text = _("{place} reads {count:,} bytes past the end of {name}.")
        harm = ""
        if victim:
            harm = _("That overwrites {name}, which is in use.").format(name=victim.name or _("another tensor"))
        elif is_error:
            harm = _("That is beyond its allocation, so it overwrites other memory.")
        if memory.is_global:
            fix = _("Check the offset and the count of the last tile. {pad} moves a tail exactly.")
        else:
            fix = _("Make the buffer larger, or check the count, the repeats and the strides.")
        return (
            join_sentences(text.format(place=place.on_core, count=end - limit, name=name), harm),
            fix.format(pad=spelt("DataCopyPad", place.source)),
        )

    hazards.report(HazardKind.OVERRUN, (place,), describe, is_error=is_error, subject=(memory.name, place.writes))


def _live_neighbour(buffers: Buffers, access: Access) -> Buffer | None:
    """A buffer that the access reaches, and that a queue has handed out or that holds values."""
    region, pattern = access
    for buffer in buffers.overlapping(region.memory, region.span.stop, access.end()):
        span = buffer.region.span
        if span.start <= region.address or buffer.state is FREE:
            continue
        if type(pattern) is not Span:
            addresses = region.address + offsets(pattern) * region.dtype.bits // 8
            if not ((span.start <= addresses) & (addresses < span.stop)).any():
                continue
        if buffer.forward or region.memory.shadow_from(span.start)[span].any():
            return buffer
    return None
