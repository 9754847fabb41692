"""The tensor files that were opened last without a config, and how each was read."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ascend_gui.errors import UserError
from ascend_gui.tensors.dtypes import dtype_named
from ascend_gui.tensors.filetypes.reading import ReadOptions, TensorFile
from ascend_gui.tensors.layouts import format_named
from ascend_gui.tensors.shapes import format_shape, parse_shape
from ascend_gui.window.state.settings import Settings

_MOST_REMEMBERED = 10


class Recent(NamedTuple):
    """A line of the list of recent files."""

    path: Path
    title: str
    open: Callable[[], object]


class RecentTensors:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def entries(self) -> list[list[TensorFile]]:
        """The latest first. Each is one file, or an actual and its golden."""
        return list(filter(None, map(_parsed, self.settings.get_list("recent_tensors", list))))

    def readings(self) -> dict[Path, ReadOptions]:
        """How each file was last read."""
        return {path: reading for files in reversed(self.entries()) for path, reading in files}

    def note(self, files: Sequence[TensorFile]) -> None:
        latest = [file._replace(path=file.path.absolute()) for file in files]
        others = [entry for entry in self.entries() if _paths(entry) != _paths(latest)]
        self._store([latest, *others][:_MOST_REMEMBERED])

    def forget(self) -> None:
        self._store([])

    def _store(self, entries: list[list[TensorFile]]) -> None:
        self.settings.update(recent_tensors=[list(map(_as_json, files)) for files in entries])


def _paths(files: Sequence[TensorFile]) -> set[Path]:
    return {file.path for file in files}


def _as_json(file: TensorFile) -> dict[str, str]:
    reading = file.reading
    fields = {
        "file": str(file.path),
        "dtype": reading.dtype and reading.dtype.name,
        "shape": None if reading.shape is None else format_shape(reading.shape),
        "format": reading.format,
        "dump": reading.member,
    }
    return {key: text for key, text in fields.items() if text}


def _parsed(entry: list[Any]) -> list[TensorFile]:
    """The files of a stored entry; none if the entry is damaged."""
    try:
        return [_from_json({key: str(value) for key, value in fields.items()}) for fields in entry[:2]]
    except (UserError, KeyError, AttributeError):
        return []


def _from_json(fields: dict[str, str]) -> TensorFile:
    dtype = dtype_named(fields["dtype"]) if "dtype" in fields else None
    shape = parse_shape(fields["shape"], open_axis=True) if "shape" in fields else None
    return TensorFile(
        Path(fields["file"]), ReadOptions(dtype, shape, format_named(fields["format"]), fields.get("dump"))
    )
