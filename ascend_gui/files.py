"""Reading and writing users' files without putting them at risk."""

import errno
import itertools
import os
import re
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from ascend_gui.errors import UserError
from ascend_gui.i18n import _

CPP_SUFFIXES = ".cpp", ".cc", ".cxx", ".asc"
HEADER_SUFFIXES = ".h", ".hpp", ".inc"
CODE_SUFFIXES = *CPP_SUFFIXES, *HEADER_SUFFIXES, ".c", ".cce", ".py"
_SIGNATURES = {"html": (b"<!doctype html>",), "png": (b"\x89PNG",), "csv": (), "svg": (), "gif": (b"GIF8",)}
_RENAME_TRIES, _RENAME_PAUSE_SECONDS = 100, 0.1


class Stamp(NamedTuple):
    """A file's identity and time. It changes whenever the file is rewritten or replaced."""

    size: int
    modified_ns: int
    inode: int


def stamp(path: Path) -> Stamp:
    """The stamp of a plain file. Anything else is refused, since opening a pipe would hang."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UserError(_("{file} is a folder, pipe or device. Give a plain file.").format(file=path))
    return Stamp(status.st_size, status.st_mtime_ns, status.st_ino)


def stamp_if_any(path: Path) -> Stamp | None:
    try:
        return stamp(path)
    except (OSError, UserError, ValueError):
        return None


def exists(path: Path) -> bool:
    """Unlike `Path.exists`, it also answers for a name that is too long or a folder that is closed to us."""
    return os.path.exists(path)  # noqa: PTH110


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, it also answers for links that run in a circle."""
    return Path(os.path.realpath(path))


def local_path(text: str) -> str:
    """A path as people write it on any system: ~ is the home folder, and a backslash parts folders."""
    with suppress(ValueError):  # a user's name that no system can hold
        text = os.path.expanduser(text.replace("\\", "/"))  # noqa: PTH111
    return text


def is_foreign(text: str) -> bool:
    """Whether a path begins with a drive letter on a system that has no drives."""
    return sys.platform != "win32" and bool(re.match("[A-Za-z]:/", text))


def numbered(path: Path) -> Iterator[Path]:
    """x.bin, x_2.bin, x_3.bin and so on."""
    yield path
    yield from (path.with_stem(f"{path.stem}_{number}") for number in itertools.count(2))


def unused(path: Path) -> Path:
    """The first of the `numbered` names that no file has."""
    return next(itertools.filterfalse(exists, numbered(path)))


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Write a file whole or not at all, keeping its permissions and any link to it.

    Only what can be made again should skip the wait for the disk with `durable=False`.
    """
    target = real(path)
    if os.path.lexists(target) or exists(path):
        stamp(path)  # or a draft would take the place of /dev/null
    draft = target.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                _inherit(target, draft)
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        _rename(draft, target)
    except OSError as error:
        raise UserError(
            _("Cannot write {file}: {reason}. It is unchanged; choose another place.").format(
                file=path, reason=error.strerror or error
            )
        ) from error
    finally:
        if exists(draft):
            draft.unlink()


def copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with source.open("rb") as original, replacing(target) as stream:
        shutil.copyfileobj(original, stream)


def exporting(path: Path, kind: Literal["html", "csv", "png", "svg", "gif"]) -> AbstractContextManager[BinaryIO]:
    """Like `replacing`, but only over a file of the same type, so a wrong name cannot destroy a config or golden."""
    if exists(path) and stamp(path).size and path.suffix.lower() != f".{kind}":
        with path.open("rb") as stream:
            if not stream.read(16).startswith(_SIGNATURES[kind]):
                message = _("{file} exists and holds no {kind}, so it is kept. Choose another name.")
                raise UserError(message.format(file=path, kind=kind.upper()))
    return replacing(path)


def _rename(draft: Path, target: Path) -> None:
    """Rename a file. Windows cannot replace a file that is open, so there this waits for the reader."""
    for _try in range(_RENAME_TRIES if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(_RENAME_PAUSE_SECONDS)
    draft.replace(target)


def _inherit(target: Path, draft: Path) -> None:
    if not os.access(target, os.W_OK):  # a rename asks only the folder
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    if sys.platform != "win32":
        status = target.stat()
        with suppress(OSError):  # only root may give a file away, as root in a container must
            os.chown(draft, status.st_uid, status.st_gid)
    shutil.copymode(target, draft)
