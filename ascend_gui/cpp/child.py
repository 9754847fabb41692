"""A running C++ program: taking turns with it, passing on what it prints, and explaining how it ended."""

import codecs
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from ascend_gui.cpp import arena as control
from ascend_gui.cpp.arena import Arena
from ascend_gui.cpp.compile_errors import at_line
from ascend_gui.cpp.lines import LineTable
from ascend_gui.cpp.processes import limit_memory, limit_printed, started
from ascend_gui.emulator.machine.core import KernelFault
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.errors import UserError
from ascend_gui.i18n import N_, _
from ascend_gui.jobs import Job
from ascend_gui.termination import TimeUp

_PAUSE_SECONDS = 0.05
_SIGNALS = {
    "SIGSEGV": N_("the program crashed: it used a bad pointer, or its stack overflowed."),
    "SIGABRT": N_("the program aborted, as it does after a failed assert or an uncaught exception."),
}
Answer = tuple[int, float, int]  # as EntryArgument in runtime.h


class Child:
    def __init__(self, process: "subprocess.Popen[bytes]", arena: Arena, output: IO[bytes], program: Path) -> None:
        assert process.stdin and process.stdout
        self.process, self.arena, self.lines = process, arena, LineTable(program)
        self._to, self._from = process.stdin.fileno(), process.stdout.fileno()
        self._output, self._passed_on = output, 0
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._next_pause = 0.0
        self.has_ended = self.is_out_of_time = False

    def resume(self, turn: int, answers: Sequence[Answer]) -> None:
        """Lets the host (turn 0) or a core go on."""
        words, at = self.arena.words, control.ANSWERS
        for whole, real, size in answers:
            words[at], self.arena.reals[at + 1], words[at + 2] = whole, real, size
            at += 3
        words[control.TURN] = turn
        with suppress(OSError):  # it has ended, which `calls` finds out
            os.write(self._to, b"g")

    def calls(self) -> Job[list[int]]:
        """Waits until the program needs us, or has ended. Gives the words of the calls that it has made."""
        try:
            while not self.has_ended:
                heard = os.read(self._from, 256)
                self.has_ended = not heard
                if (now := time.monotonic()) > self._next_pause:
                    self._next_pause = now + _PAUSE_SECONDS
                    self.pass_on_output()
                    yield 0
                if b"r" in heard:
                    break
        except TimeUp:
            self.interrupt()
        words = self.arena.words
        logged, words[control.LOGGED] = min(max(words[control.LOGGED], 0), control.LOG_WORDS), 0
        return words[control.LOG : control.LOG + logged].tolist()

    def interrupt(self) -> None:
        """Ends the program, which first notes where it is."""
        self.arena.words[control.INTERRUPT] = 1
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self.process.kill()
        self.has_ended = self.is_out_of_time = True

    def pass_on_output(self) -> None:
        """Prints what the program has printed since the last call."""
        limit_printed(size := os.fstat(self._output.fileno()).st_size)
        if size > self._passed_on:
            self._output.seek(self._passed_on)
            text = self._output.read(size - self._passed_on)
            self._passed_on += len(text)
            sys.stdout.write(self._decoder.decode(text))

    def status(self) -> int:
        """The exit status of a program that has ended by itself. Raises a fault if it crashed or was stopped."""
        with suppress(subprocess.TimeoutExpired):  # it has closed its pipe, and may still run
            self.process.wait(1)
        if self.is_out_of_time or self.arena.words[control.SIGNAL] or (self.process.returncode or 0) < 0:
            raise self.ending(None)
        return 1 if self.process.returncode is None else self.process.returncode

    def ending(self, last_call: SourceLine | None) -> KernelFault:
        """Why the program ended before its time, at the user's line if that can be found."""
        words = self.arena.words
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        if self.is_out_of_time:
            problem = _("the program was still running when it was stopped.")
        elif (number := words[control.SIGNAL] or -(self.process.returncode or 0)) > 0:
            name = next((each.name for each in signal.Signals if each == number), str(number))
            problem = _(_SIGNALS[name]) if name in _SIGNALS else _("the program ended by {signal}.").format(signal=name)
        else:
            problem = _("the kernel ended the program, with status {status}.").format(status=self.process.returncode)
        frames = words[control.FRAMES : control.ANSWERS][: max(words[control.FRAME_COUNT], 0)]
        source = self.lines.first_of_user(frame - words[control.ORIGIN] for frame in frames)
        if source:
            message = at_line(source, problem)
        elif source := last_call if last_call and last_call.line else None:
            message = _("After {place}: {problem}").format(place=f"{source.file}:{source.line}", problem=problem)
        else:
            message = problem[:1].upper() + problem[1:]
        fault = KernelFault(message)
        fault.problem, fault.source = problem, source
        return fault


@contextmanager
def running(
    program: Path, arguments: Sequence[str], cwd: Path, device_bytes: int, variables: Mapping[str, str] = {}
) -> Iterator[Child]:
    with closing(Arena(device_bytes)) as arena, TemporaryFile("a+b") as output:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": output, "bufsize": 0}
        arena.options["env"] |= variables
        with started([program, *arguments], cwd=cwd, **pipes, **arena.options) as process:
            limit_memory(process)
            child = Child(process, arena, output, program)
            try:
                yield child
            finally:
                with suppress(UserError):
                    child.pass_on_output()
