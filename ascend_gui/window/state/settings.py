"""What the window remembers between starts: one plain JSON object, whose unknown keys are kept."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from ascend_gui.errors import EXPECTED
from ascend_gui.files import replacing
from ascend_gui.state import SETTINGS_FILE, read_object

T = TypeVar("T")


def write_object(file: Path, value: dict[str, Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with replacing(file, durable=False) as stream:
        stream.write(json.dumps(value, indent=1).encode())


class Settings:
    """Read at each use, so that several windows can share them. Without a folder nothing is remembered."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def get(self, key: str, default: T) -> T:
        value = self._all().get(key)
        return value if isinstance(value, type(default)) else default

    def get_list(self, key: str, kind: type[T]) -> list[T]:
        items: list[object] = self.get(key, [])
        return [item for item in items if isinstance(item, kind)]

    def update(self, **values: object) -> None:
        if self.folder:
            with suppress(*EXPECTED):  # a read-only home must not keep anyone from working
                write_object(self.folder / SETTINGS_FILE, self._all() | values)

    def _all(self) -> dict[str, Any]:
        return read_object(self.folder / SETTINGS_FILE) if self.folder else {}
