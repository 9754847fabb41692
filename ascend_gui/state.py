"""Where the program keeps what it remembers. The terminal reads the language there, so this needs no Qt."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

SETTINGS_FILE = "settings.json"

# Qt's GenericStateLocation, below the home folder.
_USUAL = {"win32": "AppData/Local/State", "darwin": "Library/Preferences/State"}.get(sys.platform, ".local/state")


def state_folder() -> Path:
    # Path.home() would raise for a container's user who has no home.
    return Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser(f"~/{_USUAL}")) / "ascend-gui"  # noqa: PTH111


def read_object(file: Path) -> dict[str, Any]:
    """The JSON object in a file. It is empty if the file is missing or damaged."""
    with suppress(OSError, ValueError, RecursionError):
        if isinstance(value := json.loads(file.read_bytes()), dict):
            return value
    return {}
