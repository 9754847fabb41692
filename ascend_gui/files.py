"""Reading and writing users' files without putting them at risk."""

import itertools
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ascend_gui.errors import UserError
from ascend_gui.i18n import _


class Stamp(NamedTuple):
    """Differs whenever a file was rewritten or replaced."""

    size: int
    modified_ns: int
    inode: int


def stamp(path: Path) -> Stamp:
    """Refuses all but a plain file, since opening a pipe would hang."""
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


def numbered(path: Path) -> Iterator[Path]:
    """x.bin, x_2.bin, x_3.bin and so on."""
    yield path
    yield from (path.with_stem(f"{path.stem}_{number}") for number in itertools.count(2))


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Write a file whole or not at all, keeping its permissions and any link to it.

    Only what can be made again should skip the wait for the disk with `durable=False`.
    """
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise UserError(
            _("Cannot write {file}: {reason}. It is unchanged; choose another place.").format(
                file=path, reason=error.strerror or error
            )
        ) from error
    finally:
        if exists(draft):
            draft.unlink()
