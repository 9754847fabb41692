"""A device, its cores, and the trace of what they did."""

import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ascend_gui.emulator.chips import KIB, Chip
from ascend_gui.emulator.memory import Access, Memory
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import BLOCK_BYTES

_EMULATOR_FOLDER = str(Path(__file__).parent)
_running: ContextVar["Core"] = ContextVar("core")


class KernelFault(UserError):
    """The kernel did what the hardware forbids."""


class Record(NamedTuple):
    """One instruction: addresses and arguments, never values. Replaying the run gives those."""

    name: str  # as in Ascend C
    core: int
    source: tuple[str, int]  # the kernel's file and line
    writes: tuple[Access, ...]
    reads: tuple[Access, ...]
    arguments: tuple[object, ...]  # those that follow the tensors in the Ascend C call


@dataclass
class Device:
    chip: Chip
    trace: list[Record] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def note(self, message: str) -> None:
        """Tell the user, once, of something silent, assumed or unknown."""
        if message not in self.notes:
            self.notes.append(message)

    def launch(self, cores: int, kernel: Callable[[], Iterator[object] | None]) -> Job[None]:
        """Run a kernel on each core in turn. One that is a generator can be cancelled wherever it yields."""
        for index in range(cores):
            token = _running.set(Core(self, index, cores))
            try:
                with np.errstate(all="ignore"):
                    for _pause in kernel() or ():
                        yield index / cores
            finally:
                _running.reset(token)
            yield (index + 1) / cores


class Core:
    def __init__(self, device: Device, index: int, count: int) -> None:
        self.device, self.chip, self.index, self.count = device, device.chip, index, count
        self.registers: dict[str, object] = {}
        self._memories: dict[str, Memory] = {}

    def memory(self, name: str) -> Memory:
        """UB, L1, L0A, L0B, L0C or BT, the bias table."""
        if name not in self._memories:
            chip = self.chip
            sizes = {"UB": chip.ub_bytes, "L1": chip.l1_bytes, "L0C": chip.l0c_bytes, "BT": KIB}
            self._memories[name] = Memory.blank(name, sizes.get(name, 64 * KIB))
        return self._memories[name]

    def fault(self, instruction: str, problem: str) -> KernelFault:
        file, line = _kernel_line()
        return KernelFault(
            _("{instruction} on core {core} ({file}:{line}): {problem}").format(
                instruction=instruction, core=self.index, file=Path(file).name, line=line, problem=problem
            )
        )

    def require_range(self, instruction: str, name: str, value: int, low: int, high: int) -> None:
        if not low <= value <= high:
            problem = _("{name} is {value}, outside {low} to {high}.")
            raise self.fault(instruction, problem.format(name=name, value=value, low=low, high=high))

    def issue(
        self, instruction: str, writes: tuple[Access, ...], reads: tuple[Access, ...], *arguments: object
    ) -> None:
        """Check an instruction's addresses and record it. The caller then moves the data."""
        for region, pattern in writes + reads:
            if not region.memory.is_global and region.address % BLOCK_BYTES:
                problem = _("an operand starts at byte {address} of {memory}, which is not a multiple of 32.")
                raise self.fault(instruction, problem.format(address=region.address, memory=region.memory.name))
            if pattern.extent() > region.size:
                problem = _("it reaches element {last:,} of a tensor in {memory} that has {size:,}.")
                raise self.fault(
                    instruction,
                    problem.format(last=pattern.extent() - 1, memory=region.memory.name, size=region.size),
                )
        self.device.trace.append(Record(instruction, self.index, _kernel_line(), writes, reads, arguments))


def current_core() -> Core:
    try:
        return _running.get()
    except LookupError:
        raise KernelFault(_("Instructions run only inside a kernel that has been launched.")) from None


def _kernel_line() -> tuple[str, int]:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_code.co_filename.startswith(_EMULATOR_FOLDER):
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno
