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
from ascend_gui.emulator.machine.hazards.checker import Checker, CompilerSync
from ascend_gui.emulator.machine.hazards.findings import HazardKind, Hazards, Place
from ascend_gui.emulator.machine.hazards.local_races import Footprint
from ascend_gui.emulator.machine.hazards.order import Clock, Event, Order
from ascend_gui.emulator.machine.hazards.overruns import report_overrun
from ascend_gui.emulator.machine.instruction import Instruction, Pipe
from ascend_gui.emulator.machine.launches import Launch
from ascend_gui.emulator.machine.memory import Access, Memory, Region, access_of
from ascend_gui.emulator.machine.notes import Note, NoteKind, SourceLine
from ascend_gui.emulator.machine.registers import Registers
from ascend_gui.emulator.machine.teams import KernelType, Role, roles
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
_LONGEST_OVERRUN = 64 << 20  # bytes; a longer one stops the run
READS_PER_TURN = 4096  # of GM with no store between, which may be a loop that waits for another core
_EMULATOR_FOLDER = str(Path(__file__).parents[1])
running_core: ContextVar["Core"] = ContextVar("core")
_new_tuple = tuple.__new__  # a third of the time of a NamedTuple's own constructor


class KernelFault(UserError):
    """The kernel did what the hardware forbids."""

    instruction = ""
    problem = ""  # the cause alone
    source: SourceLine | None = None


class OtherCoresWork(Exception):
    """In a kernel of both kinds of core, the vendor's calls do nothing on the kind that lacks their unit."""


class CoreEnds(BaseException):
    """Ends the running core early, as a `return` in one of the vendor's macros does."""


@dataclass
class Device:
    chip: Chip
    trace: Trace = field(default_factory=Trace)
    notes: list[Note] = field(default_factory=list)
    hazards: Hazards = field(default_factory=Hazards)
    cores: int | None = None  # how many the user asked for
    observer: Observer | None = None
    timeout: float | None = None  # in seconds, for each program or kernel of a user's
    stops_at_overrun: bool = False  # else an overrun is a hazard, and the run goes on
    steps: int = 0
    blocks: int | None = None  # of the last launch
    _room: int = MAX_RECORDS
    _counted: int = 0  # `_room` allows for the records before this step
    _safe_until: int = 0  # up to this step, no limit can be reached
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

    def launch(
        self,
        blocks: int,
        kernel: Callable[[], Iterator[object] | None],
        kernel_type: KernelType | None = None,
        sync: CompilerSync = CompilerSync(),  # noqa: B008
    ) -> Job[None]:
        """Runs a kernel on each core. One that is a generator can be cancelled wherever it yields."""
        self.blocks = blocks
        launch = Launch(roles(self.chip, blocks, kernel_type), sync, self.hazards)
        yield from scheduler.take_turns(partial(self._run_core, launch, role, kernel) for role in launch.roles)
        launch.finish()

    def _run_core(self, launch: Launch, role: Role, kernel: Callable[[], Iterator[object] | None]) -> None:
        running_core.set(core := Core(self, launch, role))
        try:
            for _pause in kernel() or ():
                scheduler.pause()
        except CoreEnds:
            pass
        finally:
            self._settle()  # at a fault too
        core.finish()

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
        if self.steps < self._safe_until:
            self.trace.append(record)
        else:
            self._record_near_limits(record)
        self.steps += 1

    def _record_near_limits(self, record: Record) -> None:
        if self.observer:
            self._settle()
            self.observer(self.steps, record, False)
            self._observed = record
        if self.trace.is_cut:
            return
        self._room -= sum(bool(each.writes or each.reads) for each in self.trace[self._counted :])
        self._counted = self.steps
        if (left := min(self._room, MAX_STEPS - self.steps)) > 0:
            self.trace.append(record)
            self._safe_until = 0 if self.observer else self.steps + left
        else:
            self.trace.is_cut = True
            text = _("The trace holds only the first {count:,} instructions.")
            self.note(NoteKind.INFO, text.format(count=self.steps))

    def _settle(self) -> None:
        """Tells the observer that the last instruction is done."""
        if self.observer and (record := self._observed):
            self._observed = None
            self.observer(self.steps - 1, record, True)


class Core:
    def __init__(self, device: Device, launch: Launch, role: Role) -> None:
        self.device, self.chip, self.launch, self.role = device, device.chip, launch, role
        self.index, self.count = role.number, len(launch.blocks)
        self.is_cube, self.is_vector = role.is_cube, role.is_vector
        self.order = Order(role.number, len(launch.roles), device.trace)
        self.checker = Checker(self.chip, self.order, launch.gm, launch.sync, is_vector=role.is_vector)
        self.afterwards = self.checker.afterwards
        self.flags: dict[tuple[Event, int], list[tuple[Clock, SourceLine]]] = {}  # of SetFlag, until WaitFlag
        self.instruction: Any = None  # the Instruction that is running, if any
        self.source = SourceLine("", 0)  # the kernel's line that called it
        self.registers = Registers()
        self.inverted: set[tuple[Memory, int]] = set()  # where the two operands of the last Not start
        # A loop repeats its calls, which need checking only once.
        self.checked_calls = self.checker.footprints.checked_calls
        self.footprints: list[Footprint] | None = None  # of the last record, for `record_again`
        self.memories = launch.memories[role]
        self._sync_records: dict[Hashable, Record] = {}
        self._polled: set[Hashable] = set()  # since the last store to GM
        self.reads_in_a_row = 0  # of GM, with no store between

    def memory(self, name: str, owner: Role | None = None) -> Memory:
        """One of `Chip.memory_bytes`, of this core or of another of its block."""
        if name not in (memories := self.launch.memories[owner] if owner else self.memories):
            memories[name] = Memory.blank(name, self.chip.memory_bytes[name])
        return memories[name]

    def finish(self) -> None:
        for (event, _id), sets in self.flags.items():
            for signal, source in sets:
                place = Place(source, "SetFlag", self.index, event.source, signal[event.source])
                self.launch.report_never_awaited(place, "WaitFlag")
        self.checker.finish()
        self.registers, self.footprints = Registers(), None  # its TPipe and queues refer back to it
        launch, block = self.launch, self.role.block
        launch.ended[block] += 1
        if launch.ended[block] == len(team := launch.blocks[block]):  # until then, another may reach its memories
            for memory in (memory for role in team for memory in launch.memories.pop(role).values()):
                memory.release()

    def finish_instruction(self) -> None:
        """Call this once an instruction has moved its data, if `afterwards` holds anything."""
        while self.afterwards:
            self.afterwards.pop(0)()

    def set_atomic(self, before_copy: Callable[["Core", Access], None] | None) -> None:
        self.registers.atomic, self.checker.is_atomic = before_copy, bool(before_copy)

    def place(self, pipe: Pipe | None = None, step: int | None = None) -> Place:
        """The running instruction, by default as the next step."""
        return Place(self.source, self.instruction.name, self.index, pipe, self.device.steps if step is None else step)

    def report(self, kind: HazardKind, places: list[Place], message: str, fix: str, *, is_error: bool = True) -> None:
        self.device.hazards.report(kind, places, lambda: (message, fix), is_error=is_error)

    def note(self, kind: NoteKind, text: str) -> Note | None:
        return self.device.note(kind, text, self.source)

    def wait_until(self, condition: Callable[[], object]) -> bool:
        """Lets the other cores run until the condition holds. False if every core waits."""
        self.device._settle()
        return scheduler.wait_until(condition)

    def wait_for_cores(self, condition: Callable[[], object]) -> bool:
        """The same for a call that has been recorded. A deadlock is reported, and then the cores go on."""
        launch = self.launch
        launch.waiting[self.index] = self.place(Pipe.S, self.device.steps - 1)
        if not (has_ended := self.wait_until(condition)) and not launch.is_stuck:
            launch.report_deadlock()
        del launch.waiting[self.index]
        return has_ended

    def give_way(self) -> None:
        """Lets the other cores run, as this one may be waiting for a value that they store."""
        self.device._settle()
        scheduler.give_way()

    def give_way_if_repeated(self, address: Hashable) -> None:
        if (key := (self.source, address)) in self._polled:
            self.give_way()
        elif len(self._polled) < READS_PER_TURN:
            self._polled.add(key)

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
        if self.launch.is_mixed and self._is_other_cores_work(writes + reads):
            raise OtherCoresWork
        overruns: list[tuple[Access, bool]] = []
        in_gm = False
        for accesses, alignment in ((writes, write_alignment), (reads, read_alignment)):
            for access in accesses:
                region, pattern = access
                size = region.size if region.declared is None else region.declared
                if (extent := pattern.extent()) > size and extent:
                    self._require_room_for_overrun(access)
                    overruns.append((access, accesses is writes))
                if region.memory.is_global:
                    in_gm = True
                elif region.address % alignment:
                    raise misalignment(region, alignment)
        if in_gm:
            self._prepare_for_gm(writes, reads)
            writes, reads = _pinned(writes), _pinned(reads)
        self.record(writes, reads, snapshot(arguments), flow)
        for access, is_write in overruns:
            pipe = Record(self.instruction, self.index, self.source, writes, reads, ()).pipe
            place = self.place(pipe, self.device.steps - 1)._replace(writes=is_write)
            report_overrun(self.device.hazards, self.checker.buffers, place, access)

    def _is_other_cores_work(self, accesses: tuple[Access, ...]) -> bool:
        kinds = {access.region.memory.kind for access in accesses} - {"GM"}
        if self.instruction.pipe is Pipe.S or not kinds:
            return False
        if self.is_vector and (self.instruction.owner == "Matmul" or any(map(_is_in_tscm, accesses))):
            return False  # the Matmul API has the cube core do it
        return not kinds & {"UB", "CMPMASK"} if self.is_vector else kinds <= {"UB", "CMPMASK"}

    def _require_room_for_overrun(self, access: Access) -> None:
        """Raises a fault unless the run can go on."""
        region, extent = access.region, access.pattern.extent()
        memory = region.memory
        limit = max(memory.size, region.address) + _LONGEST_OVERRUN if memory.is_global else memory.size
        if access.end() > limit or (self.device.stops_at_overrun and extent > region.size):
            raise out_of_bounds(region, extent)

    def _prepare_for_gm(self, writes: tuple[Access, ...], reads: tuple[Access, ...]) -> None:
        if writes and writes[0][0].memory.is_global:
            self.reads_in_a_row = 0
            self._polled.clear()
            if (before_copy := self.registers.atomic) and self.instruction.pipe is not Pipe.S:
                before_copy(self, writes[0])
        else:
            self.reads_in_a_row += 1
            if self.reads_in_a_row >= READS_PER_TURN:
                self.reads_in_a_row = 0
                self.give_way()
            elif len(self.launch.roles) > 1 and self.launch.gm.is_poll(self.source, reads[0]):
                self.give_way_if_repeated(reads[0].end())

    def record(
        self,
        writes: tuple[Access, ...],
        reads: tuple[Access, ...],
        arguments: tuple[object, ...],
        flow: Flow = in_proportion,
    ) -> None:
        """Records the running instruction, with no checks. The kernel must not be able to change the arguments."""
        record = _new_tuple(Record, (self.instruction, self.index, self.source, writes, reads, arguments, flow))
        self.footprints = self.checker.check(record, self.device.steps)
        self.device.record(record)

    def record_again(
        self,
        footprints: list[Footprint],
        writes: tuple[Access, ...],
        reads: tuple[Access, ...],
        arguments: tuple[object, ...],
    ) -> None:
        """Records a call that touches the same bytes of the core as an earlier one, whose footprints these are."""
        record = _new_tuple(
            Record, (self.instruction, self.index, self.source, writes, reads, arguments, in_proportion)
        )
        self.checker.check_again(footprints, record, self.device.steps)
        self.device.record(record)

    def record_sync(self, *arguments: Hashable) -> Record:
        """Records a queue or flag call. A loop's calls share one record, which spares time and memory."""
        if not (record := self._sync_records.get(key := (self.instruction, self.source, arguments))):
            record = self._sync_records[key] = Record(self.instruction, self.index, self.source, (), (), arguments)
        self.device.record(record)
        return record


def current_core() -> Core:
    try:
        return running_core.get()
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


def _is_in_tscm(access: Access) -> bool:
    return getattr(getattr(access.region, "position", None), "name", "") == "TSCM"


def _pinned(accesses: tuple[Access, ...]) -> tuple[Access, ...]:
    """Copies of the accesses to a GlobalTensor, which the kernel may later point elsewhere."""
    pinned = []
    for access in accesses:
        region, pattern = access
        pinned.append(access if region.declared is None else access_of((region.pinned(), pattern)))
    return tuple(pinned)
