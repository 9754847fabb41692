"""The folder of built files. Each is named by the hash of what it was made from, so none is ever out of date."""

import hashlib
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

MAX_BYTES = 1 << 30
_IN_USE_SECONDS = 600  # another run may be about to start a file that is this new


def cache_folder() -> Path:
    return Path(os.environ.get("ASCEND_GUI_CACHE") or user_cache_path("ascend-gui", appauthor=False)) / "builds"


def digest(*parts: object) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        content = part if isinstance(part, bytes) else ascii(part).encode()
        hashed.update(b"%d:%b" % (len(content), content))
    return hashed.hexdigest()[:32]


def entry(suffix: str, *parts: object) -> Path:
    """The place of the file that is made from these parts."""
    return cache_folder() / (digest(*parts) + suffix)


def is_cached(path: Path) -> bool:
    """Also marks it as used, so that it is removed last."""
    with suppress(OSError):
        os.utime(path)
    return path.exists()


@contextmanager
def making(path: Path) -> Iterator[Path]:
    """Gives a draft's path. The file appears whole or not at all, also when two runs make it at once."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix="draft-") as folder:
        yield (draft := Path(folder, path.name))
        try:
            draft.replace(path)
        except OSError:
            if not path.exists():  # else the other run was first
                raise


def trim() -> None:
    """Removes the files that were used longest ago, until the rest fit the limit."""
    with suppress(OSError):  # another run may be trimming too
        files = sorted(((file.stat(), file) for file in cache_folder().iterdir()), key=lambda pair: -pair[0].st_mtime)
        kept, recent = 0, time.time() - _IN_USE_SECONDS
        for status, file in files:
            kept += status.st_size
            if status.st_mtime < recent and (kept > MAX_BYTES or file.name.startswith("draft-")):
                shutil.rmtree(file) if file.is_dir() else file.unlink()
