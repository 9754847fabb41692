"""What instructions ask of their operands: where they lie, their dtypes, and how they may overlap."""

from functools import lru_cache
from typing import Literal

import numpy as np

from ascend_gui.emulator.core import Core, KernelFault
from ascend_gui.emulator.memory import Access, Region
from ascend_gui.emulator.patterns import Lanes, Pattern, Span, offsets
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array


def require_tensors(core: Core, instruction: str, *operands: Region) -> None:
    for operand in operands:
        if not isinstance(operand, Region):
            problem = _("it takes a tensor where it was given {kind}.")
            raise core.fault(instruction, problem.format(kind=type(operand).__name__))
        if operand.memory.is_global and not operand.memory.size and operand.memory.name == "GM":
            raise core.fault(instruction, _("a GlobalTensor points nowhere. Call set_global_buffer first."))


def require_in_ub(core: Core, instruction: str, *operands: Region) -> None:
    for operand in operands:
        if not isinstance(operand, Region) or operand.memory.is_global or operand.memory.name != "UB":
            require_tensors(core, instruction, operand)
            problem = _("its operands must be in UB, but one is in {memory}. Copy it in first.")
            raise core.fault(instruction, problem.format(memory=operand.memory.name))


def require_one_dtype(core: Core, instruction: str, first: Region, *others: Region) -> None:
    for operand in others:
        if operand.dtype is not first.dtype:
            problem = _("its operands must have one dtype, not {first} and {second}.")
            raise core.fault(instruction, problem.format(first=first.dtype, second=operand.dtype))


def shares_bytes(target: Access, source: Access) -> bool:
    if _lie_apart(target, source):
        return False
    unit = max(target.region.dtype.bits, source.region.dtype.bits)
    written, read = (_units(r.address, r.dtype.bits, pattern, unit) for r, pattern in (target, source))
    return bool(np.isin(written, read).any())


def require_apart(core: Core, instruction: str, target: Access, *sources: Access) -> None:
    for source in sources:
        if shares_bytes(target, source):
            raise overlap_fault(core, instruction, target, source)


def overlap_fault(core: Core, instruction: str, target: Access, source: Access, rule: str = "") -> KernelFault:
    problem = _("dst (bytes {a:,} to {b:,} of {memory}) overlaps a source (bytes {c:,} to {d:,}).").format(
        a=target.region.address,
        b=target.end() - 1,
        c=source.region.address,
        d=source.end() - 1,
        memory=target.region.memory.name,
    )
    return core.fault(instruction, problem, rule)


def check_repeats(
    core: Core, instruction: str, target: Access, source: Access, width: int, *, may_chain: bool = False
) -> bool:
    """Applies the vector unit's rules on overlap. True if a repeat reads what an earlier one wrote."""
    if _lie_apart(target, source) or (type(target.pattern) is Span and _coincide(target, source)):
        return False
    dst, src = ((region.address, region.dtype.bits, pattern) for region, pattern in (target, source))
    clash = _clash(dst, src, width)
    if clash == "partial":
        rule = _("Within a repeat they must coincide or not touch.")
        raise overlap_fault(core, instruction, target, source, rule)
    if clash and not may_chain:
        raise overlap_fault(core, instruction, target, source, _("A repeat must not read what an earlier one wrote."))
    return bool(clash)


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
) -> Literal["partial", "chained", None]:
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
    else:  # operands of two sizes can only start together
        coincide = written[np.searchsorted(writers, touching)] == read[np.searchsorted(readers, touching)]
    if not coincide.all():
        return "partial"
    first_writer = np.full(span, readers[-1])
    first_writer[written[::-1]] = writers[::-1]
    return "chained" if (first_writer[read] < readers).any() else None
