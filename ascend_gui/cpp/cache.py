"""The folder of built files. Each is named by the hash of what it was made from, so none is ever out of date."""

import hashlib
import os
import shutil
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from ascend_gui.errors import UserError
from ascend_gui.i18n import _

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
    """Whether it is there and whole. Also marks it as used, so that it is removed last."""
    with suppress(OSError):
        os.utime(path)
        os.utime(_seal(path))
    try:
        return _seal(path).read_bytes() == _checksum(path)
    except OSError:
        return False


def _seal(path: Path) -> Path:
    return path.with_name(f"{path.name}.sum")


def _checksum(path: Path) -> bytes:
    """Finds what a power cut or a cleaning tool has done. A folder's files count by their sizes."""
    if path.is_dir():
        return b"%d" % sum(file.stat().st_size for file in path.rglob("*.*") if file.is_file())
    return b"%d" % zlib.crc32(path.read_bytes())


@contextmanager
def making(path: Path) -> Iterator[Path]:
    """Gives a draft's path. The file appears whole or not at all, also when two runs make it at once."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix="draft-") as folder:
            yield (draft := Path(folder, path.name))
            if draft.exists() and not is_cached(path):  # else another run was first
                _publish(draft, path)
    except OSError as error:
        if error.filename and not Path(error.filename).is_relative_to(path.parent) and os.access(path.parent, os.W_OK):
            raise  # about a source
        message = _("Builds cannot be kept in {folder}: {reason}. Set ASCEND_GUI_CACHE to another folder.")
        raise UserError(message.format(folder=path.parent, reason=error.strerror)) from error


def make_folder(path: Path, texts: Mapping[str, str]) -> None:
    """`texts` are those of its files, by their paths in it."""
    with making(path) as draft:
        for name, text in texts.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text, encoding="utf-8")


def _publish(draft: Path, path: Path) -> None:
    _seal(draft).write_bytes(_checksum(draft))
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    _seal(draft).replace(_seal(path))
    try:
        draft.replace(path)
    except OSError:
        if not path.exists():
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
