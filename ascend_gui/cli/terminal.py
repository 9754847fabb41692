"""Output for people, and for programs. Colour appears only on a terminal."""

import json
import re
import sys
import time
from contextlib import ExitStack
from functools import partial
from typing import TextIO

from ascend_gui.jobs import Job, T, finish

_PATIENCE_SECONDS = 0.5


def plain(text: str) -> str:
    """Spell out control characters, so that a name from a config cannot steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda control: ascii(control[0])[1:-1], text)


def say(text: str = "", style: str = "", stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    text = plain(text).encode(encoding, "backslashreplace").decode(encoding)
    if style and stream.isatty():
        from rich.console import Console

        Console(file=stream).out(text, style=style, highlight=False)
    else:
        print(text, file=stream)


def complain(message: str) -> None:
    say(f"ascend-gui: {message}", "red", sys.stderr)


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
        return finish(job, report)
