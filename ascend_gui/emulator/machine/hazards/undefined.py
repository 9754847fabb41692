"""Outputs that come from memory that nothing wrote. The shadows find them, and the trace says why."""

from itertools import islice

import numpy as np

from ascend_gui.emulator.machine import lineage
from ascend_gui.emulator.machine.hazards.findings import HazardKind, Hazards, Place
from ascend_gui.emulator.machine.hazards.wording import spelt
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import offsets
from ascend_gui.emulator.machine.trace import Trace
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import Array

_LONGEST_WALK = 20_000  # elements, back from the output


def report_undefined(hazards: Hazards, trace: Trace, output: Region, undefined: Array) -> None:
    """`undefined` says which elements of the output hold no real value."""
    first, name = int(undefined.argmax()), output.memory.name
    text = _("{count:,} of the {size:,} elements of {name} hold leftovers on a chip. The first is element {first:,}.")
    summary = text.format(count=np.count_nonzero(undefined), size=undefined.size, name=name, first=first)
    places, cause, fix = _origin(trace, lineage.Place.of(output, first))
    hazards.report(HazardKind.UNDEFINED, places, lambda: (join_sentences(summary, cause), fix), subject=name)


def _origin(trace: Trace, element: lineage.Place) -> tuple[list[Place], str, str]:
    """The calls to blame for an undefined element, what they did, and the fix."""
    usual_fix = _("Write every element before it is used, and check the counts and the masks.")
    if trace.is_cut:
        return [], "", usual_fix
    if not (stores := lineage.last_writers(trace, element)):
        steps = (step for step in reversed(range(len(trace))) if _stores_to(trace, step, element))
        places = [Place.of(trace[step], step, writes=True) for step in islice(steps, 1)]
        return (
            places,
            _("No instruction wrote it."),
            _("Check that the cores and tiles cover all of it, with the tail."),
        )
    store = Place.of(trace[stores[0].step], stores[0].step, writes=True)
    readers: dict[lineage.Place, int] = {}
    for made, writer in islice(lineage.walk_back(trace, element), _LONGEST_WALK):
        if writer and trace[writer.step].source in trace.uncleared:
            atomic = Place.of(trace[writer.step], writer.step, writes=True)
            cause = _("{store} combines it with the old value, which nothing set.").format(store=atomic)
            fix = _("Clear the output first: on the host, or in the kernel and then call {sync}.")
            return [*dict.fromkeys((atomic, store))], cause, fix.format(sync=spelt("SyncAll", store.source))
        if writer:
            readers.update(dict.fromkeys(writer.sources, writer.step))
        elif not made.memory.is_global or made.start // 8 in trace.unwritten_reads.get(readers[made], ()):
            reader = Place.of(trace[readers[made]], readers[made])
            cause = _("It comes from byte {address:,} of {memory}, which {reader} read before anything wrote it.")
            cause = cause.format(address=made.start // 8, memory=made.memory.name, reader=reader)
            return [store] if reader.step == store.step else [reader, store], cause, usual_fix
    return [store], "", usual_fix


def note_unwritten_read(trace: Trace, step: int, read: Access) -> None:
    """The trace alone cannot tell later whether the host had written these bytes of GM."""
    if not trace.is_cut and (defined := read.defined()) is not True:
        unwritten = offsets(read.pattern)[~np.ravel(defined)]
        first, end = int(unwritten.min()), int(unwritten.max()) + 1
        trace.unwritten_reads[step] = range(
            read.region.address + first * read.region.dtype.bits // 8,
            read.region.address + read.region.dtype.nbytes(end),
        )


def _stores_to(trace: Trace, step: int, element: lineage.Place) -> bool:
    return any(write.region.memory is element.memory for write in trace[step].writes)
