"""The memory that we share with a C++ program: a control block, then GM and UB, then the shadows of them all.

resources/cpp/runtime/channel.h is the other end.
"""

import mmap
import os
import sys
from bisect import bisect_right, insort
from tempfile import TemporaryFile
from typing import IO, Any
from uuid import uuid4

import numpy as np

from ascend_gui.emulator.machine.memory import Memory
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.shapes import round_up

# The words of the control block.
ADDRESS, LOGGED, TURN, INTERRUPT, SIGNAL, FRAME_COUNT, ORIGIN, MARK, FRAMES = range(9)
ANSWERS, MOST_ANSWERS = FRAMES + 56, 1024
LOG, LOG_WORDS = ANSWERS + 3 * MOST_ANSWERS, 1 << 14
UB_ALIGNMENT = 1 << 20  # so that the low bits of a pointer into UB are the address on a chip
_GM_ALIGNMENT = 512  # as on a device
_GAP = 1 << 16  # between allocations, so that an overrun does not land in the next one


class Arena:
    def __init__(self, size: int) -> None:
        """Pages that nothing touches cost nothing, except on Windows."""
        self.size = round_up(size + UB_ALIGNMENT, UB_ALIGNMENT)
        self.options: dict[str, Any] = {}  # for Popen
        self._file: IO[bytes] | None = None
        if sys.platform == "win32":
            name = f"ascend-gui-{uuid4()}"
            self.bytes = mmap.mmap(-1, 2 * self.size, tagname=name)
        else:  # a file with no name, so that nothing is left behind
            self._file = open(os.memfd_create("device"), "r+b") if sys.platform == "linux" else TemporaryFile()  # noqa: SIM115, PTH123
            self._file.truncate(2 * self.size)
            self.bytes, name = mmap.mmap(self._file.fileno(), 0), str(self._file.fileno())
            self.options["pass_fds"] = [self._file.fileno()]
        self.options["env"] = os.environ | {"ASCEND_GUI_ARENA": name, "ASCEND_GUI_ARENA_BYTES": str(self.size)}
        control = memoryview(self.bytes)[: 8 * (LOG + LOG_WORDS)]
        self.words, self.reals = control.cast("q"), control.cast("d")
        self._top = self.words[MARK] = len(control)
        self._starts: list[int] = []
        self._memories: dict[int, Memory] = {}
        self._offsets: dict[Memory, int] = {}
        self._free_ubs: list[int] = []

    @property
    def is_intact(self) -> bool:
        return self.words[MARK] == self.words.nbytes

    def close(self) -> None:
        """The mapping itself ends with the last array that uses it."""
        if self._file:
            self._file.close()

    def pointer_to(self, memory: Memory) -> int:
        """The memory's address in the program. It moves here at the first call."""
        if memory not in self._offsets:
            at = self._offsets[memory] = self._place(memory.size) if memory.is_global else self._place_ub()
            memory.share(self.bytes, at, self.size + at)
            self._memories[at] = memory
            insort(self._starts, at)
        return self.words[ADDRESS] + self._offsets[memory]

    def _place(self, size: int, alignment: int = _GM_ALIGNMENT) -> int:
        """An address is never used twice, so that a pointer to freed memory is noticed."""
        at = round_up(self.words[ADDRESS] + self._top + _GAP, alignment) - self.words[ADDRESS]
        if at + size > self.size:
            message = _("The program needs more than {size:,} MiB of device memory, the limit for one run.")
            raise UserError(message.format(size=self.size >> 20))
        self._top = at + size
        return at

    def _place_ub(self) -> int:
        return self._free_ubs.pop() if self._free_ubs else self._place(UB_ALIGNMENT - _GAP, UB_ALIGNMENT)

    def remove(self, memory: Memory) -> None:
        if (at := self._offsets.pop(memory, None)) is None:
            return
        del self._memories[at]
        self._starts.remove(at)
        for start in (at, self.size + at):
            self._clear(start, memory.size)
        if not memory.is_global:
            self._free_ubs.append(at)

    def _clear(self, start: int, size: int) -> None:
        if sys.platform == "linux":  # gives the pages back; the gaps keep neighbours off them
            self.bytes.madvise(mmap.MADV_REMOVE, start - start % mmap.PAGESIZE, size + mmap.PAGESIZE)
        else:
            np.frombuffer(self.bytes, np.uint8, size, start).fill(0)

    def find(self, pointer: int) -> tuple[Memory, int] | None:
        """The memory that a pointer lies in or after, and the pointer's distance from its start."""
        at = pointer - self.words[ADDRESS]
        if not (index := bisect_right(self._starts, at)) or at >= self.size:
            return None
        start = self._starts[index - 1]
        return self._memories[start], at - start
