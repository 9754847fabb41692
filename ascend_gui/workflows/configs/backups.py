"""Undoing another program's writes. The backups are copies, since it may read a file or write into it."""

import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from ascend_gui.errors import UserError
from ascend_gui.files import Stamp, copy_file, stamp_if_any
from ascend_gui.i18n import _
from ascend_gui.state import read_object
from ascend_gui.termination import run_if_killed
from ascend_gui.workflows.configs.user_python import own_python

_INDEX = "index.json"


@contextmanager
def restoring(files: Sequence[Path]) -> Iterator[dict[Path, Path]]:
    """If the block fails or we are killed, the files are put back, and those that did not exist go.

    Gives each file's backup.
    """
    folder = Path(mkdtemp(prefix="ascend-gui-backup-"))
    with run_if_killed([*own_python(), __file__, str(folder)]):
        try:
            yield _back_up(files, folder)
        except BaseException:
            _roll_back(folder)
            raise
        (folder / _INDEX).unlink()
        shutil.rmtree(folder, ignore_errors=True)


def _back_up(files: Sequence[Path], folder: Path) -> dict[Path, Path]:
    """The index comes last, so a folder that has one is complete."""
    stamps = {file: found for file in files if (found := stamp_if_any(file))}
    backups = {file: folder / f"{number}-{file.name}"[:80] for number, file in enumerate(stamps)}
    for file, backup in backups.items():
        shutil.copy2(file, backup)
    index = {
        "saved": [(str(file.absolute()), backup.name, stamps[file]) for file, backup in backups.items()],
        "absent": [str(file.absolute()) for file in files if not os.path.lexists(file)],
    }
    (folder / _INDEX).write_text(json.dumps(index))
    return backups


def _roll_back(folder: Path) -> None:
    """If this fails too, the backups stay."""
    index = read_object(folder / _INDEX)
    for file in map(Path, index.get("absent", ())):  # first, which makes room on a full disk
        if stamp_if_any(file):
            file.unlink()
    for file, backup, before in index.get("saved", ()):
        if stamp_if_any(Path(file)) != Stamp(*before):
            _restore(folder / backup, Path(file))
    shutil.rmtree(folder, ignore_errors=True)


def _restore(backup: Path, file: Path) -> None:
    try:
        copy_file(backup, file)
    except (OSError, UserError) as error:
        message = _("Cannot put {file} back. Its old contents are in {backup}.")
        raise UserError(message.format(file=file, backup=backup)) from error
    with suppress(OSError):
        shutil.copystat(backup, file)  # a result is stale if it is older than its inputs


if __name__ == "__main__":
    _roll_back(Path(sys.argv[1]))
