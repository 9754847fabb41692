"""A program and its scripts write where they stand. So they run in a copy of their folder."""

import os
import shutil
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp

from ascend_gui.cpp import cache
from ascend_gui.cpp.programs.shell import with_printed
from ascend_gui.cpp.texts import walk
from ascend_gui.errors import UserError
from ascend_gui.files import real
from ascend_gui.i18n import _
from ascend_gui.jobs import Job

MAX_BYTES = 4 << 30
_KEPT_BYTES = 2 << 30  # of earlier copies
_IN_USE_SECONDS = 600  # a window or a report may still be reading a copy that is this new
_PREFIX, _MARK = "program-", ".ascend-gui-copy"
_UNTOUCHED_NS = 10**18  # the time of each file until something writes it


@dataclass(frozen=True)
class WorkCopy:
    original: Path
    folder: Path
    printed: dict[str, str] = field(
        default_factory=dict
    )  # by each data script, which may be an argument of the program

    def twin(self, path: Path) -> Path:
        """A path outside the original folder stays as it is."""
        return self.folder / path.relative_to(self.original) if path.is_relative_to(self.original) else path

    def arguments(self, words: Iterable[str]) -> list[str]:
        return [word.replace(str(self.original), str(self.folder)) for word in with_printed(words, self.printed)]

    def make_folders(self, folders: Iterable[Path]) -> None:
        for folder in folders:
            if folder.is_relative_to(self.original):
                self.twin(folder).mkdir(parents=True, exist_ok=True)

    def files(self) -> list[Path]:
        return sorted(file for file in self.folder.rglob("*") if file.is_file() and not file.is_symlink())

    def written(self) -> list[Path]:
        """The files that were written since the copy was made, or since `forget_writes`."""
        return [file for file in self.files() if file.stat().st_mtime_ns != _UNTOUCHED_NS]

    def forget_writes(self) -> None:
        for file in self.files():
            os.utime(file, ns=(_UNTOUCHED_NS, _UNTOUCHED_NS))

    def copied_to(self, home: Path, without: Collection[Path]) -> "WorkCopy":
        """For a second run on the same data."""
        folder = home / self.folder.name
        shutil.copytree(self.folder, folder, ignore=lambda at, names: [n for n in names if Path(at, n) in without])
        return replace(self, folder=folder)


def make_copy(original: Path, work_dir: Path | None) -> Job[WorkCopy]:
    """Each run has its own, so that runs at the same time cannot mix. Links become plain files."""
    home = real(work_dir or cache.cache_folder().with_name("programs"))
    paths = [path for path in walk(original) if not _is_copy(path, home)]
    if sum(path.stat().st_size for path in paths) > MAX_BYTES:
        message = _("{folder} holds more than 4 GiB, too much to copy for a run. Move its large files elsewhere.")
        raise UserError(message.format(folder=original))
    home.mkdir(parents=True, exist_ok=True)
    _remove_old_copies(home)
    # One level down, so that ../output is ours too.
    copy = WorkCopy(original, Path(mkdtemp(prefix=_PREFIX, dir=home), original.name))
    copy.folder.mkdir()
    (copy.folder.parent / _MARK).touch()
    for path in paths:
        yield 0
        if path.is_dir():
            copy.make_folders([path])
        else:
            shutil.copyfile(path, copy.twin(path))
    copy.forget_writes()
    return copy


def _is_copy(path: Path, home: Path) -> bool:
    return path != home and path.is_relative_to(home) and path.relative_to(home).parts[0].startswith(_PREFIX)


def _remove_old_copies(home: Path) -> None:
    with suppress(OSError):  # another run may be at it too
        marks = sorted(home.glob(f"{_PREFIX}*/{_MARK}"), key=lambda mark: -mark.stat().st_mtime)
        kept = 0
        for mark in marks:
            if mark.stat().st_mtime < time.time() - _IN_USE_SECONDS:
                kept += sum(file.lstat().st_size for file in mark.parent.rglob("*")) + (_KEPT_BYTES >> 5)
                if kept > _KEPT_BYTES:  # which also leaves at most 32 copies
                    shutil.rmtree(mark.parent)
