"""The Python side of acl/acl_rt.h: it checks the host's calls, and keeps what the kernels stored."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from ascend_gui.cpp.server import Program, Request
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.memory import Memory
from ascend_gui.emulator.machine.notes import NoteKind, SourceLine
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array, DType
from ascend_gui.tensors.shapes import Shape

_REFUSED = "refused"  # the call then returns an error
_KEPT_BYTES = 256 << 20  # of what earlier launches stored
_SPOILT = 0x55  # a large, finite number in every dtype. NaN would slip through a check such as `error > limit`.


class Stored(NamedTuple):
    """A block of device memory as a launch left it."""

    memory: Memory
    content: bytes
    unwritten: Array | None  # for each byte, if there are any
    dtype: DType | None  # these two are known in an aclnn call
    shape: Shape | None
    is_derived: bool = False  # one of CANN's own operators wrote it, so it may not depend on a kernel


@dataclass
class Runtime:
    device: Device
    inputs: Mapping[str, bytes] = field(default_factory=dict)  # memory that holds one of these takes its name
    spoil_after: int | None = None  # once this many launches are done, all that kernels stored is made wrong
    launches: int = 0
    blocks: int | None = None  # of the last launch by the program itself
    stored: list[Stored] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # what works here and would not on a chip
    described: dict[Memory, tuple[DType, Shape]] = field(default_factory=dict)
    workspaces: set[Memory] = field(default_factory=set)  # given to an aclnn call, whose kernels get ours instead
    _fetched: set[Memory] = field(default_factory=set)  # the host has copied from it
    _sums: dict[Memory, int] = field(default_factory=dict)  # before the running launch
    _changed: set[Memory] = field(default_factory=set)  # by any launch
    _pending: set[Memory] = field(default_factory=set)  # changed by a launch that the host has not waited for

    @property
    def results(self) -> list[Stored]:
        """What an output file can have come from. A workspace may hold the same bytes by chance."""
        return [each for each in self.stored if each.memory in self._fetched or not self._fetched]

    def requests(self) -> dict[str, Request]:
        calls = self.copy, self.fill, self.may_free, self.set_device, self.synchronize, self.elapsed_time, wrong_launch
        return {
            **{call.__name__: partial(_answer, call) for call in calls},
            "chip_name": lambda _program, _text: self.device.chip.name,
            "before_launch": self.before_launch,
            "after_launch": self.after_launch,
        }

    def before_launch(self, program: Program, _kernel: str = "", temporary: Iterable[Memory] = ()) -> str:
        watched = [memory for memory in program.allocations.values() if memory not in self.workspaces]
        for memory in watched:
            if memory not in self._sums and memory not in self.described:
                content = memory.data.tobytes()
                fitting = (name for name, data in self.inputs.items() if _is_padded(content, data))
                memory.name = next(fitting, memory.name)
        self._sums = {memory: _checksum(memory) for memory in (*watched, *temporary)}
        return ""

    def after_launch(self, program: Program, _kernel: str = "") -> str:
        self.launches += 1
        self.blocks = program.launches[-1][1] if program.launches else None
        for memory, before in self._sums.items():
            is_whole = memory.is_written(0, memory.size)
            is_new = memory not in self._changed and not memory.is_input and not is_whole
            if (is_changed := _checksum(memory) != before) or is_new:
                self._keep(memory)
            if is_changed:
                self._changed.add(memory)
                self._pending.add(memory)
        while sum(len(each.content) for each in self.stored[: -len(self._sums)]) > _KEPT_BYTES:
            del self.stored[0]
        if self.launches == self.spoil_after:
            for memory in self._changed.intersection(self._sums):
                memory.data.fill(_SPOILT)
        return ""

    def derive(self, memory: Memory, sources: Iterable[Memory]) -> None:
        """One of CANN's own operators has written it."""
        self._keep(memory, is_derived=True)
        self._pending.add(memory)
        if self._changed.intersection(sources):
            self._changed.add(memory)
        else:
            memory.is_input |= memory.is_written(0, memory.used)

    def _keep(self, memory: Memory, *, is_derived: bool = False) -> None:
        unwritten = None if memory.is_written(0, memory.size) else memory.shadow == 0
        dtype, shape = self.described.get(memory, (None, None))
        self.stored.append(Stored(memory, memory.data.tobytes(), unwritten, dtype, shape, is_derived))

    def copy(self, program: Program, line: SourceLine, to: int, room: int, source: int, size: int, queued: int) -> bool:
        read = program.arena.find(source)
        if read and not self._fits(line, *read, size):
            return False
        self._fetched.update(read[:1] if read else ())
        if read and read[0] in self._pending and not queued:
            text = _(
                "{line}: aclrtMemcpy does not wait for the kernel, so on a chip it may copy old data. "
                "Call aclrtSynchronizeStream first."
            )
            self.failures = list(dict.fromkeys([*self.failures, text.format(line=line)]))
        shadow = read[0].shadow[read[1] :][:size].copy() if read and program.arena.find(to) else None
        return self.fill(program, line, to, room, size, shadow)

    def fill(
        self, program: Program, line: SourceLine, to: int, room: int, size: int, shadow: Array | None = None
    ) -> bool:
        if size > room or (size and not to):
            text = _("This call returned an error: it writes {size:,} bytes, and was given room for {room:,}.")
            return self._refuse(line, text.format(size=size, room=room * bool(to)))
        if written := program.arena.find(to):
            memory, start = written
            if not self._fits(line, memory, start, size):
                return False
            memory.shadow[start : start + size] = np.uint8(0xFF) if shadow is None else shadow
            memory.is_input |= shadow is None and size >= memory.used
        return True

    def may_free(self, program: Program, line: SourceLine, pointer: int) -> bool:
        text = _("This call returned an error: the address is not one that aclrtMalloc gave, or was freed before.")
        return pointer in program.allocations or (bool(pointer) and self._refuse(line, text))

    def set_device(self, _program: Program, line: SourceLine, number: int) -> bool:
        if number:
            self.device.note(NoteKind.INFO, _("There is one emulated device, whatever its number."), line)
        return True

    def synchronize(self, _program: Program, _line: SourceLine) -> bool:
        self._pending.clear()
        return True

    def elapsed_time(self, _program: Program, line: SourceLine) -> bool:
        self.device.note(
            NoteKind.INFO, _("The time between events is the emulator's. It says nothing of a chip."), line
        )
        return True

    def _fits(self, line: SourceLine, memory: Memory, start: int, size: int) -> bool:
        text = _("This call returned an error: it copies {size:,} bytes, and the device memory there has {room:,}.")
        return start + size <= memory.size or self._refuse(line, text.format(size=size, room=memory.size - start))

    def _refuse(self, line: SourceLine, text: str) -> bool:
        self.device.note(NoteKind.PITFALL, f"{line}: {text}", line)
        return False


def wrong_launch(_program: Program, line: SourceLine, given: int, taken: int) -> bool:
    message = _("{line}: the launch gives {given} arguments, and the kernel takes {taken}.")
    raise UserError(message.format(line=line, given=given, taken=taken))


def _answer(call: Callable[..., bool], program: Program, text: str) -> str:
    line, numbers = told(text)
    return "" if call(program, line, *numbers) else _REFUSED


def told(text: str) -> tuple[SourceLine, list[int]]:
    """What `ascend_gui::tell` has sent."""
    numbers, _break, file = text.partition("\n")
    *values, line = map(int, numbers.split())
    return SourceLine(file, line), values


def _checksum(memory: Memory) -> int:
    """With the shadow, since a kernel may store the zeros that were there."""
    return zlib.crc32(memory.shadow.data, zlib.crc32(memory.data.data))


def _is_padded(content: bytes, data: bytes) -> bool:
    return 0 <= len(content) - len(data) <= 64 and any(data[:4096]) and content.startswith(data)
