"""A device and its cores."""

from collections.abc import Callable, Hashable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from sys import _getframe
from types import CodeType, FrameType
from typing import Any, TypeAlias

from ascend_gui.emulator.machine import scheduler
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.instruction import Instruction
from ascend_gui.emulator.machine.memory import Access, Memory, Region, access_of
from ascend_gui.emulator.machine.notes import Note, NoteKind, SourceLine
from ascend_gui.emulator.machine.registers import Registers
from ascend_gui.emulator.machine.trace import Flow, Record, Trace, in_proportion, snapshot
from ascend_gui.errors import UserError
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import BLOCK_BYTES

# Called with (step, record, done), before and after each instruction moves its data.
Observer: TypeAlias = Callable[[int, Record, bool], object]
# So that an endless loop does not fill the memory: the records that touch data, and all records.
MAX_RECORDS, MAX_STEPS = 250_000, 1_000_000
MAX_NOTES = 50
_EMULATOR_FOLDER = str(Path(__file__).parents[1])
_running: ContextVar["Core"] = ContextVar("core")
_new_tuple = tuple.__new__  # a third of the time of a NamedTuple's own constructor


class KernelFault(UserError):
    """The kernel did what the hardware forbids."""

    instruction = ""
    problem = ""  # the cause alone
    source: SourceLine | None = None


@dataclass
class Device:
    chip: Chip
    trace: Trace = field(default_factory=Trace)
    notes: list[Note] = field(default_factory=list)
    cores: int | None = None  # how many the user asked for
    observer: Observer | None = None
    timeout: float | None = None  # in seconds, for each program or kernel of a user's
    steps: int = 0
    blocks: int | None = None  # of the last launch
    _room: int = MAX_RECORDS
    _observed: Record | None = None
    _lines: dict[tuple[int, int], tuple[SourceLine, CodeType]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.chip.stand_in:
            text = _("Assumed: {chip} behaves as {other}. Its own limits are not known.")
            self.note(NoteKind.ASSUMED, text.format(chip=self.chip.name, other=self.chip.stand_in))

    def note(self, kind: NoteKind, text: str, source: SourceLine | None = None) -> Note | None:
        """Tells the user, once, of something silent, assumed or unknown. Gives the note if it is new."""
        if text in self.notes or len(self.notes) > MAX_NOTES:
            return None
        if len(self.notes) == MAX_NOTES:
            self.notes.append(Note.of(NoteKind.INFO, _("Further notes were left out.")))
            return None
        self.notes.append(Note.of(kind, text, source))
        return self.notes[-1]

    def launch(self, cores: int, kernel: Callable[[], Iterator[object] | None]) -> Job[None]:
        """Runs a kernel on each core. One that is a generator can be cancelled wherever it yields."""
        self.blocks = cores
        return scheduler.take_turns(partial(self._run_core, index, cores, kernel) for index in range(cores))

    def _run_core(self, index: int, cores: int, kernel: Callable[[], Iterator[object] | None]) -> None:
        _running.set(core := Core(self, index, cores))
        try:
            for _pause in kernel() or ():
                scheduler.pause()
        finally:
            self._settle()  # at a fault too
        core.release()

    def line_of(self, frame: FrameType) -> SourceLine:
        """The kernel's line that led to a frame. Python takes long to find a line, so each is kept."""
        if known := self._lines.get(key := (id(frame.f_code), frame.f_lasti)):
            return known[0]
        if frame.f_code.co_filename.startswith(_EMULATOR_FOLDER) and frame.f_back:
            return self.line_of(frame.f_back)
        line = SourceLine(frame.f_code.co_filename, frame.f_lineno)
        self._lines[key] = line, frame.f_code  # which stays alive, so that its id is not used again
        return line

    def record(self, record: Record) -> None:
        if self.observer:
            self._settle()
            self.observer(self.steps, record, False)
            self._observed = record
        if self._room and self.steps < MAX_STEPS:
            self.trace.append(record)
            if record.writes or record.reads:
                self._room -= 1
        elif not self.trace.is_cut:
            self.trace.is_cut = True
            self.note(
                NoteKind.INFO, _("The trace holds only the first {count:,} instructions.").format(count=self.steps)
            )
        self.steps += 1

    def _settle(self) -> None:
        """Tells the observer that the last instruction is done."""
        if self.observer and (record := self._observed):
            self._observed = None
            self.observer(self.steps - 1, record, True)


class Core:
    def __init__(self, device: Device, index: int, count: int) -> None:
        self.device, self.chip, self.index, self.count = device, device.chip, index, count
        self.instruction: Any = None  # the Instruction that is running, if any
        self.source = SourceLine("", 0)  # the kernel's line that called it
        self.registers = Registers()
        self.checked_calls: dict[Hashable, Any] = {}  # a loop repeats its calls, which need checking only once
        self.memories: dict[str, Memory] = {}
        self._sync_records: dict[Hashable, Record] = {}

    def memory(self, name: str) -> Memory:
        """One of `Chip.memory_bytes`."""
        if name not in self.memories:
            self.memories[name] = Memory.blank(name, self.chip.memory_bytes[name])
        return self.memories[name]

    def release(self) -> None:
        for memory in self.memories.values():
            memory.release()

    def note(self, kind: NoteKind, text: str) -> Note | None:
        return self.device.note(kind, text, self.source)

    def wait_until(self, condition: Callable[[], object]) -> bool:
        """Lets the other cores run until the condition holds. False if every core waits."""
        self.device._settle()
        return scheduler.wait_until(condition)

    def issue(
        self,
        writes: tuple[Access, ...],
        reads: tuple[Access, ...],
        *arguments: object,
        flow: Flow = in_proportion,
        write_alignment: int = BLOCK_BYTES,
        read_alignment: int = BLOCK_BYTES,
    ) -> None:
        """Checks the running instruction's addresses and records it. The caller then moves the data."""
        movable = False
        for accesses, alignment in ((writes, write_alignment), (reads, read_alignment)):
            for region, pattern in accesses:
                if (extent := pattern.extent()) > region.size:
                    raise out_of_bounds(region, extent)
                if region.declared is not None:
                    movable = True
                    if extent > region.declared and extent:
                        self._note_overrun(region)
                elif region.address % alignment and not region.memory.is_global:
                    raise misalignment(region, alignment)
        if movable:
            writes, reads = _pinned(writes), _pinned(reads)
        self.record(writes, reads, snapshot(arguments), flow)

    def record(
        self,
        writes: tuple[Access, ...],
        reads: tuple[Access, ...],
        arguments: tuple[object, ...],
        flow: Flow = in_proportion,
    ) -> None:
        """Records the running instruction, with no checks. The kernel must not be able to change the arguments."""
        self.device.record(
            _new_tuple(Record, (self.instruction, self.index, self.source, writes, reads, arguments, flow))
        )

    def record_sync(self, *arguments: Hashable) -> None:
        """Records a queue or flag call. A loop's calls share one record, which spares time and memory."""
        if not (record := self._sync_records.get(key := (self.instruction, self.source, arguments))):
            record = self._sync_records[key] = Record(self.instruction, self.index, self.source, (), (), arguments)
        self.device.record(record)

    def _note_overrun(self, region: Region) -> None:
        text = _("{instruction} ({place}) goes past the end of its GlobalTensor in {name}; no chip checks it.")
        self.note(
            NoteKind.OVERRUN, text.format(instruction=self.instruction.name, place=self.source, name=region.memory.name)
        )


def current_core() -> Core:
    try:
        return _running.get()
    except LookupError:
        raise KernelFault(_("Instructions run only inside a kernel that has been launched.")) from None


def running_instruction() -> Instruction:
    instruction: Instruction = current_core().instruction
    return instruction


def fault(problem: str, advice: str = "", *, call: str = "") -> KernelFault:
    """A fault of the running instruction. Outside one, `call` names what the kernel was doing."""
    core = current_core()
    source = core.source if core.instruction else core.device.line_of(_getframe(1))
    name = call or core.instruction.name
    message = _("{instruction} on core {core} ({place}): {problem}")
    message = message.format(instruction=name, core=core.index, place=source, problem=problem)
    error = KernelFault(join_sentences(message, advice))
    error.instruction, error.problem, error.source = name, problem, source
    return error


def out_of_bounds(region: Region, extent: int) -> KernelFault:
    problem = _("it reaches element {last:,} of a tensor in {memory} that has {size:,}.")
    return fault(problem.format(last=extent - 1, memory=region.memory.name, size=region.size))


def misalignment(region: Region, alignment: int) -> KernelFault:
    problem = _("an operand starts at byte {address} of {memory}, which is not a multiple of {size}.")
    return fault(problem.format(address=region.address, memory=region.memory.name, size=alignment))


def _pinned(accesses: tuple[Access, ...]) -> tuple[Access, ...]:
    """Copies of the accesses to a GlobalTensor, which the kernel may later point elsewhere."""
    pinned = []
    for access in accesses:
        region, pattern = access
        pinned.append(access if region.declared is None else access_of((region.pinned(), pattern)))
    return tuple(pinned)
