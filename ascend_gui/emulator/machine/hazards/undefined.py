"""Outputs that come from memory that nothing wrote. The shadows find them, and the trace says why."""

from itertools import islice

import numpy as np

from ascend_gui.emulator.machine import lineage
from ascend_gui.emulator.machine.hazards.findings import HazardKind, Hazards, Place
from ascend_gui.emulator.machine.hazards.wording import spelt
from ascend_gui.emulator.machine.memory import Region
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
    if store.source in trace.atomic_lines:
        cause = _("{store} combines it with the old value, which nothing set.").format(store=store)
        fix = _("Clear the output first: on the host, or in the kernel and then call {sync}.")
        return [store], cause, fix.format(sync=spelt("SyncAll", store.source))
    readers: dict[lineage.Place, int] = {}
    for made, writer in islice(lineage.walk_back(trace, element), _LONGEST_WALK):
        if writer:
            readers.update(dict.fromkeys(writer.sources, writer.step))
        elif not made.memory.is_input or made.start >= made.memory.used * 8:
            reader = Place.of(trace[readers[made]], readers[made])
            cause = _("It comes from byte {address:,} of {memory}, which {reader} read before anything wrote it.")
            cause = cause.format(address=made.start // 8, memory=made.memory.name, reader=reader)
            return [store] if reader.step == store.step else [reader, store], cause, usual_fix
    return [store], "", usual_fix


def _stores_to(trace: Trace, step: int, element: lineage.Place) -> bool:
    return any(write.region.memory is element.memory for write in trace[step].writes)
