"""Finds the lines of a kernel that are at fault, by following failing and passing elements back through the trace."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from ascend_gui.diff.diagnosis.findings import Blame
from ascend_gui.emulator.machine.hazards.findings import Hazard, HazardKind
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.lineage import Place, walk_back
from ascend_gui.emulator.machine.memory import Access, Memory, Region
from ascend_gui.emulator.machine.trace import Record, Trace
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import Array

_MOST_PLACES = 20_000  # a long sum is followed only so far
_MOST_LINES = 8
_UNREAD_FACTOR = 4  # an input is mostly unread if it is so many times as long as the part that is read
_CHANGES_VALUES = HazardKind.CORE_RACE, HazardKind.OVERRUN  # the emulator runs each core's calls in order


class _History(NamedTuple):
    """How one element was made."""

    lines: dict[str, Record]  # by `_line`, in the order of execution
    loads: dict[str, tuple[Record, set[int]]]  # for each input: its copy in, and its indices less the element's
    unwritten_reader: Record | None  # read local memory that nothing wrote
    is_complete: bool


def blame(
    trace: Trace, hazards: Sequence[Hazard], output: Memory, bits: int, failing: Array, passing: Array, is_moved: bool
) -> Job[Blame | None]:
    """`is_moved` says that the data showed right values in wrong places."""
    histories: list[_History] = []
    for index in (*failing.tolist(), *passing.tolist()):
        yield len(histories) / (failing.size + passing.size)
        histories.append(_history(trace, Place(output, index * bits, bits)))
    bad, good = histories[: failing.size], [each for each in histories[failing.size :] if each.lines]
    stores = [record for record in trace if any(write.region.memory is output for write in record.writes)]
    if not any(each.lines for each in bad):
        summary = _("The output is stored by {lines}, which never reaches these elements.").format(lines=_lines(stores))
        starts = {(record.core, record.writes[0].region.address) for record in stores}
        if len({address for _core, address in starts}) < len(starts):
            summary = join_sentences(summary, _("Several cores store to the same address there."))
        return Blame(
            _("The copy out misses a part"), summary, _("Check its offset and length, and the loop around it.")
        )
    bad = [each for each in bad if each.lines]
    if not all(each.is_complete for each in histories):
        return None
    found = _other_route(bad, good) or _other_places(trace, stores, bad, good, is_moved=is_moved)
    if hazard := _hazard_on_the_way([each for each in hazards if not is_beside_the_values(each, trace)], bad):
        return hazard._replace(summary=join_sentences(found.summary, hazard.summary)) if found else hazard
    return found or _unread_input(trace) or _arithmetic(bad)


def is_beside_the_values(hazard: Hazard, trace: Trace) -> bool:
    """Whether it is a write past the end of a tensor in GM, which changes nothing within a tensor here."""
    records = (trace[place.step] for place in hazard.places if place.step < len(trace))
    return hazard.kind is HazardKind.OVERRUN and any(
        write.region.memory.is_global for record in records for write in record.writes
    )


def _hazard_on_the_way(hazards: Sequence[Hazard], bad: list[_History]) -> Blame | None:
    """A hazard that changes values in the emulator too, at a line that the failing elements go through."""
    sources = {record.source for each in bad for record in each.lines.values()}
    for hazard in (hazard for hazard in hazards if hazard.is_error and hazard.kind in _CHANGES_VALUES):
        if any(place.source in sources for place in hazard.places):
            text = _("The run reports a hazard on the way to these elements: {title}, at {lines}.")
            lines = ", ".join(dict.fromkeys(map(str, hazard.places)))
            return Blame(hazard.title, text.format(title=hazard.title, lines=lines), hazard.fix)
    return None


def _history(trace: Trace, place: Place) -> _History:
    steps = list(islice(walk_back(trace, place), _MOST_PLACES))
    writers = [writer for _place, writer in steps if writer]
    blanks = {each for each, writer in steps if not writer and not each.memory.is_global}
    loads: dict[str, tuple[Record, set[int]]] = {}
    for writer in writers:
        for source in (source for source in writer.sources if source.memory.is_input):
            shifts = loads.setdefault(source.memory.name, (trace[writer.step], set()))[1]
            shifts.add(source.start // source.bits - place.start // place.bits)
    reader = next((trace[writer.step] for writer in writers if blanks.intersection(writer.sources)), None)
    lines = {_line(trace[writer.step]): trace[writer.step] for writer in reversed(writers)}
    return _History(lines, loads, reader, len(steps) < _MOST_PLACES)


def _other_route(bad: list[_History], good: list[_History]) -> Blame | None:
    """Lines that the passing elements go through and the failing ones do not, or the other way round."""

    def only_in(these: list[_History], others: list[_History]) -> list[Record]:
        shared = (line for line in these[0].lines if all(line in each.lines for each in these))
        return [these[0].lines[line] for line in shared if not any(line in each.lines for each in others)]

    skipped, extra = (only_in(good, bad), only_in(bad, good)) if good else ([], [])
    sentences = []
    if reader := all(each.unwritten_reader for each in bad) and bad[0].unwritten_reader:
        sentences.append(_("{line} reads memory that nothing wrote.").format(line=_line(reader)))
    if extra:
        sentences.append(_("Only the failing elements go through {lines}.").format(lines=_lines(extra)))
    elif skipped:  # the lines before the last one are missed only because it is
        text = _("Passing elements go through {line}, and the failing ones do not.")
        sentences.append(text.format(line=_line(skipped[-1])))
    fix = _("Check the count, the mask and the offsets on that line.")
    return Blame(_("The failing elements take another route"), join_sentences(*sentences), fix) if sentences else None


def _other_places(
    trace: Trace, stores: list[Record], bad: list[_History], good: list[_History], *, is_moved: bool
) -> Blame | None:
    """Inputs that are read at another index than the output's, where the same index is expected."""
    shifted = {
        name: load
        for name, (load, shifts) in bad[0].loads.items()
        if len(shifts) == 1 and all(each.loads.get(name, (load, {0}))[1] != {0} for each in bad)
    }
    # An input's index should be the output's if that holds for the passing elements, or for the other inputs.
    has_model = is_moved or any(shifts == {0} for _load, shifts in bad[0].loads.values())
    wrong = {
        name: load
        for name, load in shifted.items()
        if (has_model or any(each.loads.get(name, (load, None))[1] == {0} for each in good))
        and _length(load.reads[0].region) >= 0.9 * _length(stores[0].writes[0].region)  # else it is broadcast
    }
    if not wrong:
        return None
    name, load = next(iter(wrong.items()))
    suspects = list(wrong.values())
    if len(wrong) == len(bad[0].loads):  # all inputs moved alike, so the copy out may be the one that is off
        loads = [record for record in trace if record.source == load.source and record.reads]
        in_order = _ascend(each.reads[0].region.address for each in loads)
        out_order = _ascend(each.writes[0].region.address for each in stores)
        suspects = suspects * (out_order or not in_order) + stores * (in_order or not out_order)
    text = _("A failing element is made from the element of {name} that is {shift:+,} from its own index.")
    summary = text.format(name=name, shift=min(bad[0].loads[name][1]))
    summary = join_sentences(summary, _("The offset comes from {lines}.").format(lines=_lines(suspects)))
    return Blame(_("A copy uses the wrong offset"), summary, _("Check the offset and the strides on that line."))


def _unread_input(trace: Trace) -> Blame | None:
    """An input of which the kernel reads only the start, as when it takes for one number what the config made large."""
    last: dict[Memory, Access] = {}
    for read in (read for record in trace for read in record.reads if read.region.memory.is_input):
        last[read.region.memory] = max(last.get(read.region.memory, read), read, key=Access.end)
    for memory, read in last.items():
        if read.end() * _UNREAD_FACTOR <= memory.used and memory.name != "tiling" and not trace.is_cut:
            text = _("The kernel reads only the first {count:,} of the {size:,} elements of {name}.")
            count, size = (each * 8 // read.region.dtype.bits for each in (read.end(), memory.used))
            fix = _("Check that input's shape in the config, and the offset of its copy.")
            return Blame(
                _("Most of an input is never read"), text.format(count=count, size=size, name=memory.name), fix
            )
    return None


def _arithmetic(bad: list[_History]) -> Blame | None:
    """The lines that made the elements. Copies are left out only where they can be seen to be right."""
    is_elementwise = all(shifts == {0} for each in bad for _load, shifts in each.loads.values())
    computing = [record for record in bad[0].lines.values() if not (is_elementwise and record.has(Trait.MOVES))]
    if not computing:
        return None
    summary = _("The failing elements are computed by {lines}.").format(lines=_lines(computing))
    if is_elementwise and bad[0].loads:
        summary = join_sentences(
            _("The copies of {names} read at the element's own index.").format(names=", ".join(sorted(bad[0].loads))),
            summary,
        )
    return Blame(_("The lines that made these elements"), summary, _("Compare each with the golden's formula."))


def _length(region: Region) -> float:
    return region.memory.size * 8 / region.dtype.bits


def _ascend(addresses: Iterable[int]) -> bool:
    listed = list(addresses)
    return listed == sorted(set(listed))


def _line(record: Record) -> str:
    return f"{record.name} ({record.source})"


def _lines(records: list[Record]) -> str:
    lines = list(dict.fromkeys(map(_line, records)))
    return ", ".join(lines if len(lines) <= _MOST_LINES else ["…", *lines[-_MOST_LINES:]])
