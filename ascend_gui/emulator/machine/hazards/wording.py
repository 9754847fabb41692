"""The messages of races, and their smallest fixes in the kernel's own language."""

from ascend_gui.emulator.machine.hazards.buffers import Buffer
from ascend_gui.emulator.machine.hazards.findings import Place
from ascend_gui.emulator.machine.hazards.source_text import is_python
from ascend_gui.emulator.machine.instruction import EVENTS, Pipe
from ascend_gui.emulator.machine.memory import Memory
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.emulator.machine.overloads import snake_case
from ascend_gui.i18n import _, join_sentences

_CODE = {  # in Python, and in C++
    "barrier": ("asc.pipe_barrier(asc.PipeID.PIPE_{0})", "AscendC::PipeBarrier<PIPE_{0}>();"),
    "flags": (
        "asc.set_flag(asc.HardEvent.{0}, {1}); asc.wait_flag(asc.HardEvent.{0}, {1})",
        "AscendC::SetFlag<AscendC::HardEvent::{0}>({1}); AscendC::WaitFlag<AscendC::HardEvent::{0}>({1});",
    ),
    "fetch": (  # in braces, since a kernel may need several
        "id = asc.get_tpipe_ptr().fetch_event_id(asc.HardEvent.{0}); {1}",
        "{{ auto id = GetTPipePtr()->FetchEventID(AscendC::HardEvent::{0}); {1} }}",
    ),
    "clean": (
        "asc.data_cache_clean_and_invalid(asc.CacheLine.ENTIRE_DATA_CACHE, tensor)",
        "AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::ENTIRE_DATA_CACHE>(tensor);",
    ),
}
_QUEUE_FOR = {(Pipe.MTE2, Pipe.V): "VECIN", (Pipe.V, Pipe.MTE3): "VECOUT"}


def code(snippet: str, source: SourceLine, *values: object) -> str:
    return _CODE[snippet][not is_python(source)].format(*values)


def spelt(call: str, source: SourceLine) -> str:
    """The name of an Ascend C call in the language of this line."""
    return snake_case(call).replace("_que", "que") if is_python(source) else call


def bytes_of(memory: Memory, first: int, last: int, name: str = "") -> str:
    text = _("bytes {first:,} to {last:,} of {memory}").format(first=first, last=last, memory=memory.name)
    return f"{name} ({text})" if name else text


def conflict(earlier: Place, later: Place, what: str) -> str:
    """What may go wrong when two calls touch the same bytes in no order."""
    if not later.writes:
        text = _("{later} may read {what} before {earlier} has written them.")
    elif not earlier.writes:
        text = _("{later} may overwrite {what} before {earlier} has read them.")
    else:
        text = _("{earlier} and {later} both write {what}, and either may finish last.")
    if earlier.core == later.core:
        return text.format(earlier=earlier, later=later, what=what)
    return text.format(earlier=earlier.on_core, later=later.on_core, what=what)


def race(earlier: Place, later: Place, what: str, buffer: Buffer | None, *, has_queues: bool) -> tuple[str, str]:
    """The message and the fix of a race within a core."""
    first, second = earlier.pipe, later.pipe
    assert first and second
    if first is second:
        cause = _("Pipe {pipe} starts an instruction before the last one has finished.").format(pipe=first.name)
    else:
        cause = _("Nothing makes pipe {second} wait for pipe {first}.").format(first=first.name, second=second.name)
    message = join_sentences(conflict(earlier, later, what), cause)
    for event, calls in (
        (buffer and buffer.forward, "EnQue DeQue"),
        (buffer and buffer.backward, "FreeTensor AllocTensor"),
    ):
        if event and (event.source, event.target) == (first, second):
            sets, waits = (spelt(call, later.source) for call in calls.split())
            fix = _("Let the queue order them: call {sets} after {earlier}, and {waits} before {later}.")
            return message, fix.format(sets=sets, waits=waits, earlier=earlier.source, later=later.source)
    if buffer and buffer.forward and first is not second:
        text = _("Its queue joins only {first} and {second}.")
        message = join_sentences(
            message, text.format(first=buffer.forward.source.name, second=buffer.forward.target.name)
        )
    line = _wait(first, second, later.source, has_queues)
    if has_queues and buffer and not buffer.forward and (position := _QUEUE_FOR.get((first, second))):
        fix = _("Make this TBuf a TQue at {position}. Or put “{code}” before {place}.")
        return message, fix.format(position=position, code=line, place=later.source)
    return message, _("Put “{code}” before {place}.").format(code=line, place=later.source)


def _wait(first: Pipe, second: Pipe, source: SourceLine, has_queues: bool) -> str:
    if first is second:
        return code("barrier", source, first.name)
    if (event := f"{first.name}_{second.name}") not in EVENTS:
        return code("barrier", source, "ALL")
    if has_queues:  # which hold ids of their own
        return code("fetch", source, event, code("flags", source, event, "id"))
    return code("flags", source, event, 0)
