"""Serves a C++ program from its start to its end: its device memory, its requests and its launches."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import numpy as np

from ascend_gui.cpp import cores
from ascend_gui.cpp.arena import MOST_ANSWERS, UB_ALIGNMENT
from ascend_gui.cpp.arguments import Words, answer_of, read_text
from ascend_gui.cpp.build import kernel_types_of
from ascend_gui.cpp.child import Answer, Child, running
from ascend_gui.cpp.compile_errors import quoted_line
from ascend_gui.cpp.constant_tables import ConstantTables
from ascend_gui.cpp.cores import CppCore, Session
from ascend_gui.emulator.kernel.launch import allocate, require_core_count
from ascend_gui.emulator.kernel.tensors import GlobalAddress
from ascend_gui.emulator.machine.core import Device, KernelFault
from ascend_gui.emulator.machine.hazards.checker import CompilerSync
from ascend_gui.emulator.machine.memory import Memory
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.emulator.machine.teams import KernelType
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import UINT8, DType
from ascend_gui.termination import TimeUp, time_limit

# All that a program may allocate, freed or not. Windows reserves it at once.
DEVICE_BYTES = (1 if sys.platform == "win32" else 8) << 30
_ROOM_FOR_CORES = 256 * UB_ALIGNMENT
_UNTOUCHED = 0xFFA5_5AFF  # fills memory that the host writes unseen, until the first launch
# A request gives its answer, or a job that does.
Request: TypeAlias = Callable[["Program", str], "str | Job[str]"]
# A tensor, a TensorList with the shape of each member, tiling data, a number, or a null pointer.
Argument: TypeAlias = GlobalAddress | Sequence[tuple[GlobalAddress, Sequence[int]]] | bytes | float | None


def run_program(
    device: Device,
    executable: Path,
    arguments: Sequence[str] = (),
    *,
    cwd: Path,
    requests: Mapping[str, Request] = {},
    variables: Mapping[str, str] = {},
) -> Job[int]:
    """Runs a program that has its own main(). What it prints goes to sys.stdout. Gives its exit status."""
    with running(executable, arguments, cwd, DEVICE_BYTES, variables) as child:
        return (yield from Program(device, child, executable, requests).serve())


def run_kernel(
    device: Device,
    executable: Path,
    blocks: int,
    arguments: Sequence[Argument],
    workspace: GlobalAddress | None,
    key: int,
) -> Job[None]:
    """Runs a program whose main() is that of entry.h."""
    lists = (each for each in arguments if isinstance(each, list | tuple))
    addresses = [*arguments, workspace, *(address for members in lists for address, _shape in members)]
    memories = {each.memory for each in addresses if isinstance(each, GlobalAddress)}
    size = _ROOM_FOR_CORES + sum(memory.size + UB_ALIGNMENT for memory in memories)
    with TemporaryDirectory() as folder, running(executable, (), Path(folder), size) as child, ExitStack() as shared:
        program = Program(device, child, executable, {})
        program.session.constants = ConstantTables(executable)
        program.entry = blocks, workspace, key, *arguments
        for memory in memories:  # nothing reads the workspace afterwards, and it is large
            shared.callback(memory.release if workspace and memory is workspace.memory else memory.unshare)
        if (yield from program.serve()) or not program.launches:
            raise child.ending(None)


class Program:
    def __init__(self, device: Device, child: Child, executable: Path, requests: Mapping[str, Request]) -> None:
        self.device, self.child, self.arena, self.requests = device, child, child.arena, requests
        self.session, self.kernel_types = Session(child), kernel_types_of(executable)
        self.entry: Sequence[Argument] = ()
        self.launches: list[tuple[str, int]] = []  # each kernel's name and block count
        self.allocations: dict[int, Memory] = {}  # those that are not freed, by pointer
        self._unseen: dict[Memory, bool] = {}  # memory of GmAlloc, and whether it still holds its filling
        self._request, self._reply = b"", Memory.blank("reply", 0, is_global=True)

    def address(self, pointer: int, dtype: DType, elements: int) -> GlobalAddress:
        """A tensor of so many elements, in memory that the program has allocated."""
        memory, at = self.arena.find(pointer) or (None, 0)
        if not memory or at + dtype.nbytes(elements) > memory.size or at % dtype.sizeof():
            raise UserError(_("The program passed a tensor that does not lie within device memory that it allocated."))
        return GlobalAddress(memory, dtype, at * 8 // dtype.bits + elements, at * 8 // dtype.bits)

    def serve(self) -> Job[int]:
        try:
            with time_limit(self.device.timeout):
                while not self.child.has_ended:
                    words = yield from self.child.calls()
                    self.child.resume(0, (yield from self._answer(iter(words))))
        except TimeUp:
            self.child.interrupt()
        except (StopIteration, RuntimeError, LookupError, AttributeError, TypeError) as error:
            raise UserError(self._why_unreadable(error)) from error
        return self.child.status()

    def _why_unreadable(self, error: Exception) -> str:
        if not self.arena.is_intact:
            return _("The program has overwritten the memory through which it talks to the emulator.")
        message = _(
            "The emulator cannot follow a call of the program ({reason}). If the program does not overwrite its own "
            "variables, as by writing past a local array, this is an error of Ascend GUI's own."
        )
        return message.format(reason=repr(error))

    def _answer(self, words: Words) -> Job[list[Answer]]:
        """The host waits for an answer to each of its calls, so there is one at a time."""
        number, file, line, _handle = (next(words, 0) for _word in range(4))
        match number:
            case cores.NAME_FILE:
                self.session.files[file] = os.fsdecode(read_text(words))
            case cores.ALLOCATE:
                return [self._allocate(next(words), bool(next(words)), read_text(words).decode(errors="replace"))]
            case cores.RELEASE:
                self._release(next(words))
            case cores.REQUEST:
                return (yield from self._serve_request(read_text(words).decode(), read_text(words)))
            case cores.ENTRY:
                return [self._argument(each) for each in self.entry[:MOST_ANSWERS]]
            case cores.LAUNCH:
                yield from self._launch(read_text(words).decode(errors="replace"), next(words))
            case cores.FAIL:
                raise cores.failure(words, lambda problem, call: _host_fault(self.session.line(file, line), problem))
            case _ if file:
                problem = _("calls of Ascend C run only inside a kernel that has been launched.")
                raise _host_fault(self.session.line(file, line), problem)
        return []

    def _allocate(self, size: int, is_unseen: bool, name: str) -> Answer:
        if not 0 <= size < self.arena.size:
            return 0, 0, 0
        memory = allocate(name or f"gm{len(self.session.sizes)}", UINT8, size).memory
        self.session.sizes[memory], pointer = size, self.arena.pointer_to(memory)
        self.allocations[pointer] = memory
        if is_unseen:
            memory.data[: memory.size // 4 * 4].view(np.uint32)[:], self._unseen[memory] = _UNTOUCHED, True
        return pointer, 0, 0

    def _release(self, pointer: int) -> None:
        if not pointer:
            return
        memory, at = self.arena.find(pointer) or (None, 0)
        if not memory or at:
            raise UserError(_("The program freed device memory that it had not allocated, or had already freed."))
        self._unseen.pop(memory, None)
        self.allocations.pop(pointer, None)
        self.arena.remove(memory)
        memory.release()

    def _serve_request(self, name: str, text: bytes) -> Job[list[Answer]]:
        self._request += text
        if not name:  # more of it follows
            return []
        self.child.pass_on_output()
        self._find_host_writes()
        asked, self._request = self._request, b""
        reply = self.requests[name](self, asked.decode(errors="surrogateescape"))
        content = (reply if isinstance(reply, str) else (yield from reply)).encode(errors="surrogateescape") + b"\0"
        if len(content) > self._reply.size:
            self._reply = Memory.blank("reply", 2 * len(content), is_global=True)
        pointer = self.arena.pointer_to(self._reply)
        self._reply.data[: len(content)] = np.frombuffer(content, np.uint8)
        return [(pointer, 0, 0)]

    def _argument(self, value: Any) -> Answer:
        if isinstance(value, list | tuple):
            value = self._tensor_list(value)
        if isinstance(value, bytes):
            content, value = np.frombuffer(value, np.uint8), allocate("tiling", UINT8, len(value), is_input=True)
            value.memory.data[: content.size] = content
        if not isinstance(value, GlobalAddress):
            real = float(value or 0)
            return answer_of(int(value or 0) if np.isfinite(real) else 0, None)[0], real, 0
        size, start = value.dtype.nbytes(value.elements), value.dtype.nbytes(value.offset)
        self.session.sizes[value.memory] = max(self.session.sizes.get(value.memory, 0), size)
        return self.arena.pointer_to(value.memory) + start, 0, size - start

    def _tensor_list(self, members: Sequence[tuple[GlobalAddress, Sequence[int]]]) -> bytes:
        """As ListTensorDesc in tensors.h reads it."""
        rank, words = max((len(shape) for _address, shape in members), default=0) or 1, []
        for index, (_address, shape) in enumerate(members):
            words += [len(shape) | (index or len(members)) << 32, *shape, *[0] * (rank - len(shape))]
        pointers = [self._argument(address)[0] for address, _shape in members]
        return np.array([8 * (1 + len(words)), *words, *pointers, 0], np.uint64).tobytes()

    def _launch(self, kernel: str, blocks: int) -> Job[None]:
        self.child.pass_on_output()
        self._find_host_writes()
        require_core_count(blocks)
        self.launches.append((kernel, blocks))
        self._tell("before_launch", kernel)
        type_name, auto_sync = self.kernel_types.get(kernel, ("", True))
        kernel_type, sync = KernelType.__members__.get(type_name), CompilerSync(auto_sync)
        yield from self.device.launch(blocks, lambda: CppCore(self.session).run(), kernel_type, sync)
        self._tell("after_launch", kernel)

    def _tell(self, event: str, text: str) -> None:
        if listener := self.requests.get(event):
            listener(self, text)

    def _find_host_writes(self) -> None:
        """The host fills memory of GmAlloc by plain reads and copies. What it has changed counts as written."""
        for memory, is_filled in self._unseen.items():
            data, shadow = (each[: memory.size // 4 * 4].view(np.uint32) for each in (memory.data, memory.shadow))
            if is_filled:
                untouched = data == _UNTOUCHED
                data[untouched], shadow[~untouched], self._unseen[memory] = 0, 2**32 - 1, False
            elif data[shadow == 0].any():
                shadow[:] = 2**32 - 1


def _host_fault(source: SourceLine | None, problem: str) -> KernelFault:
    error = KernelFault(f"{source.file}:{source.line}: {problem}{quoted_line(source)}" if source else problem)
    error.problem, error.source = problem, source
    return error
