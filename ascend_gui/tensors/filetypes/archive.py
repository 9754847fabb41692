"""Zip archives: NumPy's .npz files, and the .pt files of PyTorch 1.6 and later."""

import io
import shutil
import tempfile
import threading
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

import numpy as np

from ascend_gui.errors import UserError
from ascend_gui.files import stamp
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import Loader
from ascend_gui.tensors.dtypes import UINT8, Array, DType
from ascend_gui.tensors.filetypes import npy, torch_pickle
from ascend_gui.tensors.filetypes.members import (
    file_bytes,
    in_saved_order,
    member_label,
    reporting_damage,
    tensor_within,
)
from ascend_gui.tensors.shapes import Shape
from ascend_gui.tensors.tensor import FileChanged, Tensor

_SMALL_BYTES = 1 << 20  # a file up to this size is read at once, which is faster than opening it for each block
_SPOOLED_BYTES = 1 << 25  # a compressed entry beyond this size is unpacked to a temporary file
_LOCAL_HEADER_BYTES = 30  # it ends with the lengths of the entry's name and of its extra field


def members(path: Path) -> dict[str, Loader]:
    archive = _Archive(path)
    if pickled := next((name for name in archive.entries if name.partition("/")[2] == "data.pkl"), None):
        folder = pickled.removesuffix("data.pkl")
        if f"{folder}constants.pkl" in archive.entries:
            raise UserError(_("{file} is a TorchScript model. Save its tensors with torch.save.").format(file=path))
        if f"{folder}byteorder" in archive.entries and archive.entries[f"{folder}byteorder"].file_size == len("big"):
            raise UserError(_("{file} is big-endian. Save it again on a little-endian machine.").format(file=path))
        saved = torch_pickle.unpickle(io.BytesIO(archive.read_pickle(pickled)), path)
        return torch_pickle.members_of(saved, lambda key: archive.entry(f"{folder}data/{key}"), path)
    names = [name.removesuffix(".npy") for name in archive.entries if name.endswith(".npy")]
    if not names:
        raise UserError(_("{file} is a zip archive, but no .pt or .npz file. Unpack it first.").format(file=path))
    return {name: partial(_open_array, archive, name) for name in in_saved_order(names)}


def _open_array(archive: "_Archive", name: str, dtype: DType | None, shape: Shape | None) -> Tensor:
    label = member_label(archive.path.name, name)
    with reporting_damage(label):
        block = archive.entry(f"{name}.npy")
    return npy.tensor_in(block, label, dtype, shape)


class _Archive:
    def __init__(self, path: Path) -> None:
        self.path, self.stamp = path, stamp(path)
        content = path.read_bytes() if self.stamp.size <= _SMALL_BYTES else None
        if content is None:
            self._bytes = file_bytes(path)
        else:
            self._bytes = Tensor(UINT8, (len(content),), np.frombuffer(content, np.uint8), origin=path)
        with self.opened(content) as archive:
            self.entries = {entry.filename: entry for entry in archive.infolist()}

    @contextmanager
    def opened(self, content: bytes | None = None) -> Iterator[zipfile.ZipFile]:
        with reporting_damage(self.path):
            try:
                with zipfile.ZipFile(io.BytesIO(content) if content else self.path) as archive:
                    yield archive
            except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:  # the last is for a password
                raise ValueError(error) from error

    def entry(self, name: str) -> Tensor:
        """An entry as a block of bytes."""
        entry = self.entries[name]
        if not 0 <= entry.header_offset <= self.stamp.size - _LOCAL_HEADER_BYTES:
            raise EOFError(name)
        if entry.compress_type != zipfile.ZIP_STORED or entry.flag_bits & 1:
            unpacked = _Unpacked(self, entry)
            return Tensor(UINT8, (entry.file_size,), lambda: nullcontext(unpacked.read), origin=self.path)
        header = self._bytes.raw(entry.header_offset, start := entry.header_offset + _LOCAL_HEADER_BYTES)
        start += sum(header[-4:].view("<u2").tolist())
        return tensor_within(self._bytes, start, UINT8, (entry.file_size,))

    def read_pickle(self, name: str) -> bytes:
        if self.entries[name].file_size > torch_pickle.MOST_BYTES:
            raise torch_pickle.too_large(self.path)
        with reporting_damage(self.path):
            return self.entry(name).raw().tobytes()


class _Unpacked:
    """A compressed entry. It is unpacked once, when it is first read, and never beyond its declared size."""

    def __init__(self, archive: _Archive, entry: zipfile.ZipInfo) -> None:
        self._archive, self._entry = archive, entry
        self._lock, self._is_filled = threading.Lock(), False
        self._spool = tempfile.SpooledTemporaryFile(_SPOOLED_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._spool.close)

    def read(self, start: int, stop: int) -> Array:
        with self._lock:
            if not self._is_filled and not start and stop <= npy.MAX_HEADER_BYTES < self._entry.file_size:
                with self._archive.opened() as archive, archive.open(self._entry) as stream:  # only its header
                    return np.frombuffer(stream.read(stop), np.uint8)
            if not self._is_filled:
                self._fill()
            self._spool.seek(start)
            return np.frombuffer(self._spool.read(stop - start), np.uint8)

    def _fill(self) -> None:
        path, size = self._archive.path, self._entry.file_size
        if size > _SPOOLED_BYTES and size > shutil.disk_usage(folder := tempfile.gettempdir()).free:
            message = _("{file} unpacks to {size:,} bytes, more than {folder} has free. Set TMPDIR to another folder.")
            raise UserError(message.format(file=path, size=size, folder=folder))
        if stamp(path) != self._archive.stamp:
            raise FileChanged(path)
        with self._archive.opened() as archive, archive.open(self._entry) as stream:
            self._spool.seek(0)
            shutil.copyfileobj(stream, self._spool, 1 << 20)  # zipfile stops at the declared size
            if self._spool.tell() != size:
                raise EOFError(self._entry.filename)
        self._is_filled = True
