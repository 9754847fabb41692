"""A running host program: its messages, its output, and what is said when it crashes."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from typing import Any

from ascend_gui.cpp.processes import limit_memory, limit_printed, started
from ascend_gui.jobs import Job

_SEPARATOR = "\x1e"  # before each message
_POLL_SECONDS = 0.05
_LONGEST_LINE = 1 << 22
_LINES_AHEAD = 100


class Ended(Exception):
    """The program has gone. The argument is its exit status."""


class Connection:
    def __init__(self, executable: Path, folder: Path) -> None:
        self._stack = ExitStack()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self._process = self._stack.enter_context(started([executable], cwd=folder, **pipes))
        limit_memory(self._process)
        self._lines = Queue[bytes](_LINES_AHEAD)
        self._reader = Thread(target=self._read, daemon=True)
        self._reader.start()

    def close(self) -> None:
        self._process.kill()
        while self._reader.is_alive():
            with suppress(Empty):
                self._lines.get(timeout=0.001)
        with suppress(OSError):  # a line that it never read
            self._stack.close()

    def send(self, line: str) -> None:
        assert self._process.stdin
        with suppress(OSError):  # the next message tells why
            self._process.stdin.write(line.encode() + b"\n")
            self._process.stdin.flush()

    def receive(self) -> Job[tuple[str, list[Any]]]:
        """The name and the arguments of the next message. What the user's code prints goes to standard output."""
        size = 0
        for line in self._arriving():
            if line is None:
                yield 0
                continue
            limit_printed(size := size + len(line))
            printed, separator, message = line.decode(errors="replace").rpartition(_SEPARATOR)
            with suppress(ValueError, RecursionError):
                match json.loads(message if separator else ""):
                    case [str(name), list(arguments)]:
                        sys.stdout.write(printed)
                        return name, arguments
            sys.stdout.write(printed + message)
        raise Ended(self._process.wait())

    def _arriving(self) -> Iterator[bytes | None]:
        """Lines until the program ends, and None now and then."""
        while True:
            pause = time.monotonic() + _POLL_SECONDS
            with suppress(Empty):
                while (left := pause - time.monotonic()) > 0:
                    if not (line := self._lines.get(timeout=left)):
                        return
                    yield line
            yield None

    def _read(self) -> None:
        assert self._process.stdout
        while line := self._process.stdout.readline(_LONGEST_LINE):
            self._lines.put(line)
        self._lines.put(b"")
