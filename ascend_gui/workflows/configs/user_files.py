"""Which files are the user's own, and which of them a kernel reads."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any, TypeAlias

from ascend_gui.bundled import resource
from ascend_gui.cpp.cache import cache_folder
from ascend_gui.files import Stamp, stamp_if_any

Stamps: TypeAlias = dict[Path, Stamp | None]  # None for a file that is missing

_CPP_FOLDER = resource("cpp")  # finding it opens files, which the audit hook must not do
_opened: ContextVar[tuple[Stamps, set[Path]] | None] = ContextVar("opened", default=None)  # read, and written


def changed_files(stamps: Stamps) -> list[Path]:
    return [file for file, then in stamps.copy().items() if stamp_if_any(file) != then]  # a job may add some


def is_users(file: str) -> bool:
    """Whether a file is the user's, not ours, Python's, a library's or the system's."""
    name = os.path.normcase(file)  # Windows spells it Lib
    others: tuple[Path | str, ...] = (
        Path(__file__).parents[2],
        Path(os.__file__).parent,
        f"{sys.prefix}/lib",
        "/proc",
        "/sys",
    )
    others += cache_folder(), _CPP_FOLDER
    return (
        Path(file).is_absolute()
        and not name.startswith(tuple(os.path.normcase(f"{folder}/") for folder in others))
        and {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)
    )


@contextmanager
def recording_reads(stamps: Stamps) -> Iterator[None]:
    """Add to `stamps` each of the user's modules and data files that the block reads."""
    _listen()
    outer, written = _opened.get(), set[Path]()
    _opened.set((stamps, written))
    try:
        yield
    finally:
        _opened.set(outer)
        for file in written:  # such as a log, which would outdate every run
            stamps.pop(file, None)


@cache
def _listen() -> None:
    sys.addaudithook(_on_event)  # it cannot be removed, so there is only one


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not (opened := _opened.get()) or isinstance(arguments[0], int):
        return
    (stamps, written), (name, _mode, flags) = opened, arguments
    file = Path(os.fsdecode(name)).absolute()
    with suppress(ValueError):  # an import may open only the compiled copy
        file = Path(source_from_cache(str(file)))
    if flags & (os.O_WRONLY | os.O_RDWR):
        written.add(file)
    elif file not in stamps and is_users(str(file)):
        stamps[file] = stamp_if_any(file)
