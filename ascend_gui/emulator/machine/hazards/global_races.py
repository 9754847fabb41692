"""Races in GM: between the pipes of a core, between cores, and with their scalar caches."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np

from ascend_gui.emulator.machine.hazards import wording
from ascend_gui.emulator.machine.hazards.findings import HazardKind, Hazards, Place
from ascend_gui.emulator.machine.hazards.order import Clock, Order
from ascend_gui.emulator.machine.hazards.scalar_cache import (
    LINE_BYTES,
    Line,
    ScalarCache,
    WrittenLine,
    line_at,
    lines_of,
    start_of,
)
from ascend_gui.emulator.machine.hazards.source_text import is_polling
from ascend_gui.emulator.machine.hazards.stamps import SITE_BITS, STEP_BITS, Cells, Stamps
from ascend_gui.emulator.machine.instruction import Instruction, Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Memory
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import Array

READ, WRITE, ATOMIC = range(3)
_CONFLICTS = (WRITE, ATOMIC), (WRITE, READ, ATOMIC), (WRITE, READ)  # of each of those
_SCALAR = Pipe.S
_LARGEST_POLLED_BYTES = 4096  # a block for each core
LARGEST_SIGN_BYTES, _MOST_SIGNS = 64, 4096  # of the stores that another core may be polling for


_Race = tuple[Place, Cells]  # an earlier access, and the bytes that it shares with the later one


class Party(Protocol):
    """What these checks need of a core."""

    order: Order
    cache: ScalarCache
    afterwards: list[Callable[[], None]]  # to be run once the instruction has moved its data

    def unordered(self, earlier: Place, later: Place, what: Callable[[], str]) -> None: ...


class _Site(NamedTuple):
    source: SourceLine
    instruction: Instruction
    pipe: Pipe


class _Earlier(NamedTuple):
    """The earlier accesses of one site and core to some of the same bytes."""

    place: Place  # of the last
    stamps: Stamps
    stamp: int
    is_cached: bool

    def cells(self, access: Access, since: int = 0) -> Cells:
        return self.stamps.stamped(access, self.stamp - self.place.step + since, self.stamp)


class Stream(NamedTuple):
    """Lets a loop's copy skip the checks while it lies beyond all that it could conflict with."""

    own: Stamps
    conflicts: list[Stamps]
    site: int


class GlobalRaces:
    """All that the cores of one launch have done to GM."""

    def __init__(self, hazards: Hazards) -> None:
        self.hazards = hazards
        self.cores: dict[int, Party] = {}
        self._histories: dict[Memory, tuple[Stamps, ...]] = {}
        self._numbers: dict[tuple[SourceLine, Instruction, Pipe], int] = {}
        self._sites: list[_Site] = []
        self._written_lines: dict[Line, WrittenLine] = {}
        self._signs: dict[int, tuple[Clock, Array | None]] = {}  # by step: what the latest small stores came after
        self._polling: dict[SourceLine, bool] = {}

    def release(self) -> None:
        """The cores refer back to this, and the circle would keep the tensors alive."""
        for table in (self.cores, self._histories, self._written_lines):
            table.clear()

    def is_poll(self, source: SourceLine, access: Access) -> bool:
        """Whether a read waits for a sign from another core. That is no race: it orders the two cores."""
        if source not in self._polling:
            self._polling[source] = is_polling(source)
        return self._polling[source] and access.end() - access.region.address <= _LARGEST_POLLED_BYTES

    def check(self, record: Record, pipe: Pipe, step: int, access: Access, kind: int) -> None:
        region, pattern = access
        memory, start = region.memory, region.address
        end = start - (-pattern.extent() * region.dtype.bits // 8)
        if end > memory.allocated and type(pattern) is not Span:
            return  # an overrun, which is reported as that
        if not start < end or start >= memory.allocated:
            return
        history = self._histories.get(memory) or self._start_history(memory)
        is_cached = _is_cached(pipe, record.instruction)
        for other in _CONFLICTS[kind]:
            stamps = history[other]
            if stamps.any_between(start, end) if type(pattern) is Span else start < stamps.high and stamps.low < end:
                later = Place(record.source, record.name, record.core, pipe, step, kind != READ)
                self._compare(later, access, kind, is_cached=is_cached)
                break
        if is_cached:
            self._use_cache(Place(record.source, record.name, record.core, pipe, step, kind != READ), access)
        if kind != READ and end - start <= LARGEST_SIGN_BYTES:
            if len(self._signs) == _MOST_SIGNS:
                self._signs = dict(islice(self._signs.items(), _MOST_SIGNS // 2, None))
            order = self.cores[record.core].order
            self._signs[step] = order.clocks[pipe].copy(), order.other_cores
        history[kind].add(access, start, end, self._site(record, pipe) + step)

    def stream(self, record: Record, pipe: Pipe, memory: Memory, kind: int) -> "Stream":
        history = self._histories.get(memory) or self._start_history(memory)
        return Stream(history[kind], [history[other] for other in _CONFLICTS[kind]], self._site(record, pipe))

    def _site(self, record: Record, pipe: Pipe) -> int:
        """The stamp that a call has at step 0."""
        if (site := self._numbers.get(key := (record.source, record.instruction, pipe))) is None:
            site = self._numbers[key] = min(len(self._sites), (1 << SITE_BITS) - 1)
            self._sites.append(_Site(*key))
        return (record.core << SITE_BITS | site) << STEP_BITS | 1

    def _start_history(self, memory: Memory) -> tuple[Stamps, ...]:
        # An ordinary write was itself checked against the one before. Reads and atomic writes may be many at once.
        self._histories[memory] = tuple(Stamps(memory.allocated, keeps_two=kind != WRITE) for kind in range(3))
        return self._histories[memory]

    def _compare(self, later: Place, access: Access, kind: int, *, is_cached: bool) -> None:
        core, history = self.cores[later.core], self._histories[access.region.memory]
        assert later.pipe
        unordered = []
        for other in _CONFLICTS[kind]:
            for earlier in self._earlier(history[other], access, writes=other != READ):
                place = earlier.place
                assert place.pipe
                if place.writes and earlier.is_cached and is_cached and (later.writes or place.core == later.core):
                    continue  # a core sees its own cache, and the writes of two cores are checked by whole lines
                if place.writes and self._misses_cache(earlier, later, access, is_cached=is_cached):
                    continue
                if core.order.has_finished(place.core, place.pipe, place.step, later.pipe):
                    continue
                if place.core != later.core:
                    unordered.append(earlier)
                elif place.pipe is not _SCALAR:  # the cache's checks have dealt with a scalar write
                    core.unordered(place, later, partial(_bytes_in_common, earlier, access))
        if unordered:
            self._between_cores(unordered, later, access, kind)

    def _earlier(self, stamps: Stamps, access: Access, *, writes: bool) -> list[_Earlier]:
        found = []
        for stamp in stamps.latest(access) if stamps.high else ():
            rest, step = divmod(stamp, 1 << STEP_BITS)
            core, site = divmod(rest, 1 << SITE_BITS)
            source, instruction, pipe = self._sites[site]
            place = Place(source, instruction.name, core, pipe, step - 1, writes)
            found.append(_Earlier(place, stamps, stamp, _is_cached(pipe, instruction)))
        return found

    def _between_cores(self, unordered: list[_Earlier], later: Place, access: Access, kind: int) -> None:
        core, memory = self.cores[later.core], access.region.memory
        races = []
        for earlier in unordered:
            place = earlier.place
            assert place.pipe
            if self.is_poll((later if place.writes else place).source, access) and place.writes != later.writes:
                if place.writes:
                    self._learn_by_polling(core, place)
            else:
                known = core.order.other_cores
                races.append((place, earlier.cells(access, 0 if known is None else known[place.core, place.pipe])))
        if kind == WRITE and later.pipe is not _SCALAR and any(place.writes for place, _cells in races):
            before = _raced(races, memory.data[: memory.used])
            core.afterwards.append(partial(self._report_unless_same, races, later, memory, before))
        else:
            self._report_races(races, later, memory, is_same=False)

    def _learn_by_polling(self, core: Party, write: Place) -> None:
        assert write.pipe
        order, after = self.cores[write.core].order, write.step + 1
        # Where the store's own clock was not kept, all the earlier work of its core counts.
        clock, others = self._signs.get(write.step) or ([after] * len(order.clocks), order.other_cores)
        known = order.signal_to_cores(write.pipe, after, (clock, others))
        core.order.learn_from_cores(known)

    def _report_unless_same(self, races: list[_Race], later: Place, memory: Memory, before: list[Array]) -> None:
        is_same = all(map(np.array_equal, before, _raced(races, memory.data[: memory.used])))
        if is_same and not memory.is_solid(max(min(cells.ends[1] + 1, memory.used) for _place, cells in races)):
            shadow = memory.shadow_from(min(cells.ends[0] for _place, cells in races))
            is_same = all(marks.min(initial=1) for marks in _raced(races, shadow[: memory.used]))
        self._report_races(races, later, memory, is_same=is_same)

    def _report_races(self, races: list[_Race], later: Place, memory: Memory, *, is_same: bool) -> None:
        for earlier, cells in races:
            if cells.ends[0] >= memory.used:
                excuse = _("These bytes are only padding past the tensor's end.")
            else:
                excuse = _("The values are the same in this run.") if is_same else ""
            what = partial(wording.bytes_of, memory, *cells.ends)
            describe = partial(_core_race, earlier, later, what, excuse)
            self.hazards.report(HazardKind.CORE_RACE, (earlier, later), describe, is_error=not excuse)

    def _misses_cache(self, earlier: _Earlier, later: Place, access: Access, *, is_cached: bool) -> bool:
        """Reports it if the later access cannot see the earlier write, because one of them went through a cache."""
        write, memory = earlier.place, access.region.memory
        dirty = self.cores[write.core].cache.dirty if earlier.is_cached else {}
        loaded_at = self.cores[later.core].cache.loaded_at if is_cached and not later.writes else {}
        if not dirty and not loaded_at:
            return False
        for number in np.unique(earlier.cells(access).addresses() // LINE_BYTES).tolist():
            if (line := line_at(memory, number * LINE_BYTES)) in dirty:
                text = _("{write} leaves its value in the core's cache, where {later} does not see it.")
                fix, at = _("Put “{code}” after {place}."), write.source
            elif loaded_at.get(line, write.step) < write.step:
                text = _("{later} may read an old value from the core's cache, and miss what {write} stored.")
                fix, at = _("Put “{code}” before {place}."), later.source
            else:
                continue
            message = join_sentences(text.format(write=write.on_core, later=later.on_core), _in_line(memory, line))
            found = message, fix.format(code=wording.code("clean", at), place=at)
            self.hazards.report(HazardKind.CACHE_LINE, (write, later), partial(tuple, found))  # type: ignore[arg-type]
            return True
        return False

    def _use_cache(self, place: Place, access: Access) -> None:
        core, lines = self.cores[place.core], lines_of(access)
        for line in lines:
            core.cache.loaded_at.setdefault(line, place.step)
        if place.writes:
            core.afterwards.append(partial(self._write_lines, place, access.region.memory, lines))

    def _write_lines(self, place: Place, memory: Memory, lines: dict[Line, int]) -> None:
        core, data = self.cores[place.core], memory.data.data
        for line, mask in lines.items():
            start = start_of(line)
            content, other = bytes(data[start : start + LINE_BYTES]), self._written_lines.get(line)
            if other and other.place.core != place.core and not _has_reached(other, core, line):
                is_same = not mask & ~other.mask and content == other.content
                describe = partial(_shared_line, other.place, place, memory, line, is_same)
                kind = HazardKind.CORE_RACE if is_same else HazardKind.CACHE_LINE
                self.hazards.report(kind, (other.place, place), describe, is_error=not is_same)
                if is_same:
                    continue
            own = core.cache.dirty.get(line)
            written = WrittenLine(place, mask | (own.mask if own else 0), content)
            core.cache.dirty[line] = self._written_lines[line] = written


def _is_cached(pipe: Pipe, instruction: Instruction) -> bool:
    return pipe is _SCALAR and Trait.UNCACHED not in instruction.traits


def _has_reached(written: WrittenLine, core: Party, line: Line) -> bool:
    """Whether another core's line was back in GM before this core loaded it."""
    step = written.cleaned_at
    if step is None or core.cache.loaded_at[line] < step:
        return False
    return core.order.has_finished(written.place.core, _SCALAR, step, _SCALAR)


def _bytes_in_common(earlier: _Earlier, access: Access) -> str:
    return wording.bytes_of(access.region.memory, *earlier.cells(access, earlier.place.step).ends)


def _raced(races: list[_Race], data: Array) -> list[Array]:
    return [cells.bytes_in(data) for _place, cells in races]


def _in_line(memory: Memory, line: Line) -> str:
    start = start_of(line)
    return _("The cache line holds {bytes}.").format(bytes=wording.bytes_of(memory, start, start + LINE_BYTES - 1))


def _core_race(earlier: Place, later: Place, what: Callable[[], str], excuse: str) -> tuple[str, str]:
    if earlier.writes and later.writes:
        fix = _("Give each core its own bytes; {pad} stores a tail exactly. To add up, call {add} first.")
    else:
        fix = _("Call {sync} on every core between the two, or give each core its own bytes.")
    calls = {"pad": "DataCopyPad", "add": "SetAtomicAdd", "sync": "SyncAll"}
    fix = fix.format(**{key: wording.spelt(call, later.source) for key, call in calls.items()})
    return join_sentences(wording.conflict(earlier, later, what()), excuse), fix


def _shared_line(earlier: Place, later: Place, memory: Memory, line: Line, is_same: bool) -> tuple[str, str]:
    text = _("{earlier} and {later} write to one cache line. Each core writes all of it back, over the other's values.")
    excuse = _("The values are the same in this run.") if is_same else ""
    fix = _("Give each core whole lines of 64 bytes, or store from UB with {pad}.")
    return (
        join_sentences(text.format(earlier=earlier.on_core, later=later.on_core), _in_line(memory, line), excuse),
        fix.format(pad=wording.spelt("DataCopyPad", later.source)),
    )
