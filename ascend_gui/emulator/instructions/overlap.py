"""How the operands of an instruction may overlap, and the work space that it overwrites."""

from functools import lru_cache
from typing import Literal

import numpy as np

from ascend_gui.emulator.machine.checks import require_in_ub
from ascend_gui.emulator.machine.core import KernelFault, current_core, fault
from ascend_gui.emulator.machine.memory import Access, Region, Scratch
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Lanes, Listed, Pattern, Span, offsets
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array


def shares_bytes(target: Access, source: Access) -> bool:
    if _lie_apart(target, source):
        return False
    unit = max(target.region.dtype.bits, source.region.dtype.bits)
    written, read = (_units(r.address, r.dtype.bits, pattern, unit) for r, pattern in (target, source))
    return bool(np.isin(written, read).any())


def require_apart(target: Access, *sources: Access) -> None:
    for source in sources:
        if shares_bytes(target, source):
            raise overlap_fault(target, source)


def require_read_first(target: Access, source: Access, rule: str = "") -> None:
    """For an overlap that the vendor forbids. A chip runs it, and is right unless a source is overwritten too soon.

    Past dst's own end a kernel may not care, so such elements there only count as unwritten.
    """
    if not shares_bytes(target, source):
        return
    bits, places = target.region.dtype.bits, offsets(target.pattern)
    written, read = (_units(r.address, r.dtype.bits, pattern, bits) for r, pattern in (target, source))
    if bits != source.region.dtype.bits or written.size != read.size:
        raise overlap_fault(target, source, rule)
    first_writer = np.full(max(written.max(), read.max()) + 1, written.size)
    first_writer[written[::-1]] = np.arange(written.size)[::-1]
    spoilt = places[first_writer[read] < np.arange(read.size)]
    if (spoilt < target.region.size).any():
        raise overlap_fault(target, source, rule)
    core = current_core()
    text = _("The operands of {instruction} overlap. The vendor does not promise the right result then.")
    core.note(NoteKind.PITFALL, text.format(instruction=core.instruction.name))
    if spoilt.size:
        core.afterwards.append(Scratch(target.region, Listed(spoilt)).spoil)
        core.footprints = None  # so that the same call is checked again


def overlap_fault(target: Access, source: Access, rule: str = "") -> KernelFault:
    problem = _("dst (bytes {a:,} to {b:,} of {memory}) overlaps a source (bytes {c:,} to {d:,}).").format(
        a=target.region.address,
        b=target.end() - 1,
        c=source.region.address,
        d=source.end() - 1,
        memory=target.region.memory.name,
    )
    return fault(problem, rule)


def check_repeats(target: Access, source: Access, width: int, *, may_chain: bool = False) -> bool:
    """Applies the vector unit's rules on overlap. True if a repeat reads what an earlier one wrote."""
    if _lie_apart(target, source) or (type(target.pattern) is Span and _coincide(target, source)):
        return False
    dst, src = ((region.address, region.dtype.bits, pattern) for region, pattern in (target, source))
    clash = _clash(dst, src, width)
    if clash == "inside":
        note_reading_first()
        return False
    if clash == "partial":
        require_read_first(target, source, _("Within a repeat they must coincide or not touch."))
        return False
    if clash and not may_chain:
        require_read_first(target, source, _("A repeat must not read what an earlier one wrote."))
        return False
    return bool(clash)


def note_reading_first() -> None:
    core = current_core()
    text = _("Assumed: a repeat of {instruction} reads all of its source before it writes over it.")
    core.note(NoteKind.ASSUMED, text.format(instruction=core.instruction.name))


def _lie_apart(target: Access, source: Access) -> bool:
    dst, src = target.region, source.region
    return (target.end() <= src.address) if dst.address < src.address else (source.end() <= dst.address)


def _coincide(target: Access, source: Access) -> bool:
    dst, src = target.region, source.region
    return dst.address == src.address and dst.dtype is src.dtype and target.pattern == source.pattern


def _units(address: int, bits: int, pattern: Pattern, unit: int) -> Array:
    return (address * 8 + offsets(pattern).astype(np.int64) * bits) // unit


@lru_cache(maxsize=256)
def _clash(
    dst: tuple[int, int, Pattern], src: tuple[int, int, Pattern], width: int
) -> Literal["partial", "chained", "inside", None]:
    unit = max(dst[1], src[1])
    written, read = _units(*dst, unit), _units(*src, unit)
    if not written.size or not read.size:
        return None
    writers, readers = (
        pattern.slots() // pattern.width if isinstance(pattern, Lanes) else np.arange(units.size) // width
        for pattern, units in ((dst[2], written), (src[2], read))
    )
    span = max(written.max(), read.max()) + 1
    touching = np.unique(readers[np.isin(readers * span + read, writers * span + written)])
    if dst[1] == src[1] and written.size == read.size:
        coincide = (written == read)[np.isin(readers, touching)]
    else:  # operands of two sizes are known to work if they start together
        coincide = written[np.searchsorted(writers, touching)] == read[np.searchsorted(readers, touching)]
    if not coincide.all() and dst[1] == src[1]:
        return "partial"
    first_writer = np.full(span, readers[-1])
    first_writer[written[::-1]] = writers[::-1]
    return "chained" if (first_writer[read] < readers).any() else None if coincide.all() else "inside"


def work_space(buffer: Region, size: int) -> tuple[Scratch, ...]:
    """The first `size` bytes of a work buffer, as a write to add to an instruction's own."""
    require_in_ub(buffer)
    if (given := buffer.dtype.nbytes(buffer.size)) < size:
        core, text = current_core(), _("{instruction} needs a work buffer of {size:,} bytes, but was given {given:,}.")
        core.note(NoteKind.PITFALL, text.format(instruction=core.instruction.name, size=size, given=given))
    return (Scratch(buffer, Span(size * 8 // buffer.dtype.bits)),) * bool(size)
