"""A device and its cores."""

import sys
from collections.abc import Callable, Hashable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ascend_gui.emulator.chips import KIB, Chip
from ascend_gui.emulator.memory import Access, Memory, Region
from ascend_gui.emulator.trace import Flow, Record, Trace, in_proportion
from ascend_gui.errors import UserError
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import BLOCK_BYTES, DType

# Called with (step, record, done), before and after each instruction moves its data.
Observer: TypeAlias = Callable[[int, Record, bool], object]
MAX_RECORDS = 250_000  # so that an endless loop does not fill the memory
MAX_NOTES = 50
_WHOLE = int, np.integer, np.bool_
_EMULATOR_FOLDER = str(Path(__file__).parent)
_running: ContextVar["Core"] = ContextVar("core")


class KernelFault(UserError):
    """The kernel did what the hardware forbids."""

    instruction = ""
    problem = ""  # the cause alone


@dataclass
class Device:
    chip: Chip
    trace: Trace = field(default_factory=Trace)
    notes: list[str] = field(default_factory=list)
    cores: int | None = None  # how many the user asked for
    observer: Observer | None = None
    steps: int = 0
    _observed: Record | None = None

    def __post_init__(self) -> None:
        if self.chip.stand_in:
            note = _("Assumed: {chip} behaves as {other}. Its own limits are not known.")
            self.note(note.format(chip=self.chip.name, other=self.chip.stand_in))

    def note(self, message: str) -> None:
        """Tell the user, once, of something silent, assumed or unknown."""
        if len(self.notes) == MAX_NOTES:
            self.notes.append(_("Further notes were left out."))
        elif len(self.notes) < MAX_NOTES and message not in self.notes:
            self.notes.append(message)

    def launch(self, cores: int, kernel: Callable[[], Iterator[object] | None]) -> Job[None]:
        """Run a kernel on each core in turn. One that is a generator can be cancelled wherever it yields."""
        for index in range(cores):
            token = _running.set(core := Core(self, index, cores))
            try:
                with np.errstate(all="ignore"):
                    for _pause in kernel() or ():
                        self.settle()
                        yield index / cores
            finally:
                _running.reset(token)
                self.settle()  # at a fault too
            core.release()
            yield (index + 1) / cores

    def record(self, record: Record) -> None:
        if self.observer:
            self.settle()
            self.observer(self.steps, record, False)
            self._observed = record
        if self.steps < MAX_RECORDS:
            self.trace.append(record)
        elif self.steps == MAX_RECORDS:
            self.note(_("The trace holds only the first {count:,} instructions.").format(count=MAX_RECORDS))
        self.steps += 1

    def settle(self) -> None:
        """Tell the observer that the last instruction is done."""
        if self.observer and (record := self._observed):
            self._observed = None
            self.observer(self.steps - 1, record, True)


class Core:
    def __init__(self, device: Device, index: int, count: int) -> None:
        self.device, self.chip, self.index, self.count = device, device.chip, index, count
        self.registers: dict[str, Any] = {}
        self.checked_calls: dict[Hashable, Any] = {}  # a loop repeats its calls, which need checking only once
        self._memories: dict[str, Memory] = {}

    def memory(self, name: str) -> Memory:
        """UB, L1, L0A, L0B, L0C or BT, the bias table."""
        if name not in self._memories:
            chip = self.chip
            sizes = {"UB": chip.ub_bytes, "L1": chip.l1_bytes, "L0C": chip.l0c_bytes, "BT": KIB}
            self._memories[name] = Memory.blank(name, sizes.get(name, 64 * KIB))
        return self._memories[name]

    def release(self) -> None:
        for memory in self._memories.values():
            memory.release()

    def fault(self, instruction: str, problem: str, advice: str = "") -> KernelFault:
        file, line = _kernel_line()
        message = _("{instruction} on core {core} ({file}:{line}): {problem}").format(
            instruction=instruction, core=self.index, file=Path(file).name, line=line, problem=problem
        )
        fault = KernelFault(join_sentences(message, advice))
        fault.instruction, fault.problem = instruction, problem
        return fault

    def require_type(self, instruction: str, name: str, value: object, *kinds: type) -> None:
        if not isinstance(value, kinds):
            raise self.fault(instruction, type_problem(name, value, *kinds))

    def require_whole(self, instruction: str, name: str, value: object) -> None:
        if not isinstance(value, _WHOLE):
            raise self.fault(instruction, _("{name} is {value!r}, not a whole number.").format(name=name, value=value))

    def require_range(self, instruction: str, name: str, value: int, low: int, high: int) -> None:
        if type(value) is not int:
            self.require_whole(instruction, name, value)
        if not low <= value <= high:
            problem = _("{name} is {value}, outside {low} to {high}.")
            raise self.fault(instruction, problem.format(name=name, value=value, low=low, high=high))

    def require_record(self, instruction: str, name: str, params: Any, *kinds: type) -> None:
        """One of these dataclasses, with a whole number in each field that is declared as one or as a flag."""
        self.require_type(instruction, name, params, *kinds)
        self.require_own_fields(instruction, params)
        for key in _whole_fields(params.__class__):
            if not isinstance(value := getattr(params, key), int):
                self.require_whole(instruction, key, value)
                setattr(params, key, int(value))  # sums of NumPy's narrow integers wrap

    def require_own_fields(self, instruction: str, params: Any) -> None:
        """Python lets a kernel set a misspelt field, which nothing would read."""
        if len(given := vars(params)) > len(known := params.__dataclass_fields__):
            problem = _("{struct} has no field {name}.")
            raise self.fault(instruction, problem.format(struct=type(params).__name__, name=min(given.keys() - known)))

    def require_limits(self, instruction: str, params: object, limits: dict[str, tuple[int, int]]) -> None:
        """Of a record that has passed `require_record`."""
        for name, (low, high) in limits.items():
            if not low <= (value := getattr(params, name)) <= high:
                self.require_range(instruction, name, value, low, high)

    def require_within(self, instruction: str, access: Access) -> None:
        region, pattern = access
        if pattern.extent() > region.size:
            problem = _("it reaches element {last:,} of a tensor in {memory} that has {size:,}.")
            raise self.fault(
                instruction, problem.format(last=pattern.extent() - 1, memory=region.memory.name, size=region.size)
            )

    def issue(
        self,
        instruction: str,
        writes: tuple[Access, ...],
        reads: tuple[Access, ...],
        *arguments: object,
        flow: Flow = in_proportion,
        write_alignment: int = BLOCK_BYTES,
        read_alignment: int = BLOCK_BYTES,
    ) -> None:
        """Check an instruction's addresses and record it. The caller then moves the data."""
        movable = False
        for accesses, alignment in ((writes, write_alignment), (reads, read_alignment)):
            for region, pattern in accesses:
                if (extent := pattern.extent()) > region.size:
                    self.require_within(instruction, Access(region, pattern))
                if region.declared is not None:
                    movable = True
                    if extent > max(region.declared, 0):
                        self._note_overrun(instruction, region)
                elif region.address % alignment and not region.memory.is_global:
                    raise self.misalignment(instruction, region, alignment)
        if movable:
            writes, reads = _pinned(writes), _pinned(reads)
        self.record(instruction, writes, reads, arguments, flow)

    def record(
        self,
        instruction: str,
        writes: tuple[Access, ...],
        reads: tuple[Access, ...],
        arguments: tuple[object, ...],
        flow: Flow = in_proportion,
    ) -> None:
        for argument in arguments:
            if type(argument) is not int:
                arguments = tuple([each if type(each) is int else _snapshot(each) for each in arguments])
                break
        self.device.record(Record(instruction, self.index, _kernel_line(), writes, reads, arguments, flow))

    def misalignment(self, instruction: str, region: Region, alignment: int) -> KernelFault:
        problem = _("an operand starts at byte {address} of {memory}, which is not a multiple of {size}.")
        return self.fault(
            instruction, problem.format(address=region.address, memory=region.memory.name, size=alignment)
        )

    def _note_overrun(self, instruction: str, region: Region) -> None:
        file, line = _kernel_line()
        note = _("{instruction} ({file}:{line}) goes past the end of its GlobalTensor in {name}; no chip checks it.")
        self.device.note(note.format(instruction=instruction, file=Path(file).name, line=line, name=region.memory.name))


def current_core() -> Core:
    try:
        return _running.get()
    except LookupError:
        raise KernelFault(_("Instructions run only inside a kernel that has been launched.")) from None


def type_problem(name: str, value: object, *kinds: type) -> str:
    problem = _("{name} must be of type {wanted}, not {given}.")
    return problem.format(name=name, wanted=" / ".join(kind.__name__ for kind in kinds), given=type(value).__name__)


@cache
def _whole_fields(kind: type) -> list[str]:
    return [each.name for each in fields(kind) if each.type in (int, bool)]


def _pinned(accesses: tuple[Access, ...]) -> tuple[Access, ...]:
    return tuple(
        [each if each.region.declared is None else Access(each.region.pinned(), each.pattern) for each in accesses]
    )


def _snapshot(argument: object) -> object:
    """Kernels change and reuse their parameter records and masks."""
    if type(argument) is list:
        return argument.copy()
    if not hasattr(argument, "__dataclass_fields__") or isinstance(argument, DType):
        return argument
    twin, values = object.__new__(type(argument)), vars(argument)  # several times as fast as `copy`
    vars(twin).update(values)
    if list in map(type, values.values()):
        vars(twin).update({name: value.copy() for name, value in values.items() if type(value) is list})
    return twin


def _kernel_line() -> tuple[str, int]:
    frame = sys._getframe(2)
    while frame.f_code.co_filename.startswith(_EMULATOR_FOLDER) and frame.f_back:
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno
