"""Output for people, and for programs. Colour appears only on a terminal."""

import codecs
import io
import json
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TextIO

from ascend_gui.jobs import Job, T, run_job

_PATIENCE_SECONDS = 0.5


@contextmanager
def standard_streams() -> Iterator[None]:
    """Let stdout and stderr print any character, and make a failed write raise here rather than at exit."""
    codecs.register_error("json", _escaped)
    sys.stdout, sys.stderr = (stream or io.StringIO() for stream in (sys.stdout, sys.stderr))  # None if closed
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="json")
    try:
        yield
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
            raise


def _escaped(error: UnicodeError) -> tuple[str, int]:
    """Escape characters as JSON does, so that a printed config stays valid."""
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


def plain(text: str) -> str:
    """Spell out control characters, so that a name from a config cannot steer the terminal or fake a line."""
    return re.sub(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]", lambda control: f"\\u{ord(control[0]):04x}", text)


def say(text: str = "", style: str = "", stream: TextIO | None = None) -> None:
    stream, text = stream or sys.stdout, plain(text)
    if style and stream.isatty():
        from rich.console import Console

        Console(file=stream).out(text, style=style, highlight=False)
    else:
        print(text, file=stream)


def say_lines(text: str) -> None:
    """Print text and keep its line breaks, which `say` would escape."""
    for line in text.split("\n"):
        say(line)


def complain(message: str) -> None:
    """Print an error. Later lines are indented, because a line break may come from a file's name."""
    first, *more = message.split("\n")
    for line in (f"ascend-gui: {first}", *(f"    {line.removeprefix('    ')}" for line in more)):
        say(line, "red", sys.stderr)


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def finish_visibly(job: Job[T]) -> T:
    """Run a job, with a progress bar if it takes long and someone is watching."""
    due, advance = time.monotonic() + _PATIENCE_SECONDS, None

    def report(share: float) -> None:
        nonlocal advance
        if advance:
            advance(completed=share)
        elif time.monotonic() > due and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            bar = shown.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
            advance = partial(bar.update, bar.add_task("", total=1))

    with ExitStack() as shown:
        return run_job(job, report)
