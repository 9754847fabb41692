"""A golden that was saved from the emulator shows only that nothing changed. A file beside it records its origin."""

import hashlib
import json
from functools import lru_cache, partial
from pathlib import Path

from ascend_gui.config.model import TensorSpec
from ascend_gui.files import Stamp, replacing, stamp, stamp_if_any
from ascend_gui.i18n import _
from ascend_gui.state import read_object
from ascend_gui.workflows.check import Checked

_HASHED_BYTES = 1 << 20


def remember_saved(checked: Checked, golden: Path) -> None:
    """Call it once the golden is written."""
    now = stamp(golden)
    origin = {"saved_from": _program(checked), "stamp": now, "sha256": _digest(golden, now)}
    with replacing(_origin_file(golden)) as stream:
        stream.write(json.dumps(origin).encode())


def saved_from(checked: Checked, spec: TensorSpec) -> str | None:
    """The kernel or operator that made this output's golden, while the golden still holds what was saved."""
    if spec.direction != "output" or not spec.data_file:
        return None
    golden = checked.workspace.data_path(spec)
    if not (now := stamp_if_any(golden)) or not stamp_if_any(_origin_file(golden)):
        return None
    origin = read_object(_origin_file(golden))
    is_same = origin.get("stamp") == list(now) or origin.get("sha256") == _digest(golden, now)
    return str(origin.get("saved_from")) if is_same else None


def golden_notes(checked: Checked, spec: TensorSpec) -> list[str]:
    if not (program := saved_from(checked, spec)):
        return []
    if program == _program(checked) and checked.kernel:
        message = _("The golden {file} is this kernel's own earlier output. A match shows only that it is unchanged.")
    else:
        message = _("The golden {file} is an earlier output of {program} in the emulator, not a reference.")
    return [message.format(file=checked.workspace.data_path(spec).name, program=program)]


def _program(checked: Checked) -> str:
    return checked.kernel.file.name if checked.kernel else checked.config.op_type


def _origin_file(golden: Path) -> Path:
    return golden.with_name(f"{golden.name}.origin")


@lru_cache(256)
def _digest(file: Path, _stamp: Stamp) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        for block in iter(partial(stream.read, _HASHED_BYTES), b""):
            digest.update(block)
    return digest.hexdigest()
