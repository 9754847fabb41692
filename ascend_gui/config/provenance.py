"""What generated files were made for, so that they are known to be stale once the config changes.

Each folder that got such files has a record of them. A file whose bytes changed since then is the user's own.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import astuple
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ascend_gui.config.model import Config, TensorSpec
from ascend_gui.config.workspace import Workspace
from ascend_gui.errors import UserError
from ascend_gui.files import Stamp, replacing, stamp_if_any
from ascend_gui.state import read_object
from ascend_gui.tensors.generating import PATTERNS, Recipe

RECORD = ".ascend-gui-generated.json"


def record_generated(
    made: Iterable[tuple[Path, TensorSpec]], scripted: Config | None = None, recipes: Mapping[Path, Recipe | None] = {}
) -> None:
    """Record what the files were made for. A script reads the whole config, so its files depend on all of it."""
    case = _case(scripted) if scripted else ""
    entries: dict[Path, Any] = {}
    for file, spec in made:
        entry = entries.setdefault(file, {"sha256": _digest(file), "tensors": [], "case": case})
        entry["tensors"].append(_tensor(spec))
        if recipe := recipes.get(file):
            entry["recipe"] = astuple(recipe)
    _store(entries)


def recorded_recipe(file: Path) -> Recipe | None:
    """The recipe that a file was generated with, if it has a usable one."""
    match _read(file.parent).get(file.name, {}).get("recipe"):
        case [str(pattern), None | [int() | float(), int() | float()] as limits, int() | float() as value, int(seed)]:
            return (
                Recipe(pattern, (limits[0], limits[1]) if limits else None, value, seed)
                if pattern in PATTERNS
                else None
            )
    return None


def record_saved(golden: Path, spec: TensorSpec, program: str) -> None:
    """Record that the user saved this output of `program` as a golden. We never replace such a file."""
    _store({golden: {"sha256": _digest(golden), "tensors": [_tensor(spec)], "saved_from": program}})


def saved_from(golden: Path) -> str | None:
    """The program whose saved output the file still holds."""
    entry = _read(golden.parent).get(golden.name, {})
    return str(entry["saved_from"]) if "saved_from" in entry and _is_intact(golden, entry) else None


def record_copy(file: Path, copy: Path) -> None:
    if entry := _read(file.parent).get(file.name):
        _store({copy: entry})


def unchanged_generated(files: Iterable[Path]) -> set[Path]:
    """The files that still hold the bytes that we generated."""
    read = cache(_read_generated)
    return {file for file in files if (entry := read(file.parent).get(file.name)) and _is_intact(file, entry)}


def stale_tensors(workspace: Workspace) -> list[TensorSpec]:
    """The tensors whose file we generated for another dtype or shape or, by a script, for another config."""
    read, case = cache(_read), _case(workspace.config) if workspace.script else ""

    def is_stale(spec: TensorSpec) -> bool:
        file = workspace.data_path(spec)
        if not (entry := read(file.parent).get(file.name)):
            return False
        differs = _tensor(spec) not in entry["tensors"] or (case and entry.get("case") not in (None, "", case))
        return bool(differs) and _is_intact(file, entry)

    return [spec for spec in workspace.config.tensors if spec.is_stored and spec.data_file and is_stale(spec)]


def _tensor(spec: TensorSpec) -> str:
    """What a tensor's file depends on. Plain raw data suits any shape of the same size."""
    with suppress(UserError):
        if not (spec.stated_layout or spec.data_file.lower().endswith(".npy")):
            return f"{spec.dtype} {spec.size}"
    return f"{spec.dtype} {spec.shape} {spec.format} {spec.original_shape}"


def _case(config: Config) -> str:
    tensors = [
        (spec.name, str(spec.dtype), spec.shape, spec.format, spec.value, spec.ignore) for spec in config.tensors
    ]
    attrs = [(attr.name, attr.value) for attr in config.attrs]
    return hashlib.sha256(json.dumps([tensors, attrs]).encode()).hexdigest()


def _is_intact(file: Path, entry: dict[str, Any]) -> bool:
    with suppress(OSError):
        return (now := stamp_if_any(file)) is not None and _known_digest(file, now) == entry.get("sha256")
    return False


@lru_cache(4096)
def _known_digest(file: Path, _stamp: Stamp) -> str:
    """A file's digest, cached because the window checks the config after every edit."""
    return _digest(file)


def _digest(file: Path) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def _read_generated(folder: Path) -> dict[str, Any]:
    return {name: entry for name, entry in _read(folder).items() if "saved_from" not in entry}


def _read(folder: Path) -> dict[str, Any]:
    entries = read_object(folder / RECORD) if stamp_if_any(folder / RECORD) else {}
    return {name: e for name, e in entries.items() if isinstance(e, dict) and isinstance(e.get("tensors"), list)}


def _store(entries: dict[Path, Any]) -> None:
    folders: dict[Path, dict[str, Any]] = {}
    for file, entry in entries.items():
        folders.setdefault(file.parent, {})[file.name] = entry
    for folder, added in folders.items():
        if (folder / RECORD).is_symlink():  # a stranger's folder must not lead us to another file
            (folder / RECORD).unlink()
        with replacing(folder / RECORD, durable=False) as stream:
            stream.write(json.dumps(_read(folder) | added, indent=1).encode())
