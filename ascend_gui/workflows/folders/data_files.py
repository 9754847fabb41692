"""The data of one test case: its files, and what its script and their names state about them."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ascend_gui.cpp.programs.scripts import DATA_SUFFIXES, is_golden
from ascend_gui.cpp.texts import SOURCE_SUFFIXES, code_of
from ascend_gui.files import stamp_if_any
from ascend_gui.tensors.dtypes import find_dtype
from ascend_gui.workflows.folders.script_text import ScriptText, StatedArray

_DATA_FOLDERS = (
    "input",
    "output",
    "",
    "data",
    "scripts/input",
    "scripts/output",
    "result_files",
    "output/result_files",
)
_ROLE_WORDS = re.compile(
    r"(?i)^(?:(?:input|output|golden|expect(?:ed)?|result|in|out|npu|actual)(?![a-z])[\W_]*)+|[\W_]+(?:golden|expect(?:ed)?)$"
)
_SHAPE_IN_NAME = re.compile(r"(?<![a-zA-Z0-9])([0-9]+(?:x[0-9]+)+)(?![a-zA-Z0-9])|shape_?([0-9]+(?:_[0-9]+)*)")


@dataclass(frozen=True)
class DataFile:
    name: str
    role: Literal["input", "golden", "device"]
    path: Path | None  # None until the script has run
    array: StatedArray
    origin: str = ""  # what states its dtype and shape: a script's line, or its own name

    @property
    def tensor_name(self) -> str:
        """Folded, and without the words for its role, dtype and shape."""
        words = re.split(r"[\W_]+", _ROLE_WORDS.sub("", _SHAPE_IN_NAME.sub("", Path(self.name).stem)))
        return "".join(word for word in words if not find_dtype(word)).lower()


class CaseData(NamedTuple):
    home: Path
    script: Path | None
    files: list[DataFile]  # in the order in which the case's program names them
    constants: dict[str, Any]

    def of_role(self, role: str) -> list[DataFile]:
        return [file for file in self.files if file.role == role]


def data_scripts_in(home: Path) -> list[Path]:
    return [
        file for folder in (home / "scripts", home) for file in sorted(folder.glob("gen*.py")) if stamp_if_any(file)
    ]


def program_text(home: Path) -> str:
    sources = (
        file for folder in (home, home / "src") for file in sorted(folder.glob("*")) if file.suffix in SOURCE_SUFFIXES
    )
    return "\n".join(map(code_of, sources))


def read_case_data(home: Path) -> CaseData:
    on_disk: dict[str, Path] = {}
    for file in (file for folder in _DATA_FOLDERS for file in sorted((home / folder).glob("*"))):
        if file.suffix in DATA_SUFFIXES and stamp_if_any(file):
            on_disk.setdefault(file.name, file)
    texts = ((script, ScriptText(script)) for script in data_scripts_in(home))
    script, text = next(((script, text) for script, text in texts if text.files), (None, None))
    written, program, files = text.files if text else {}, program_text(home), []
    for name in dict.fromkeys([*written, *on_disk]):
        path = on_disk.get(name)
        place = Path(written[name].name) if name in written else path.relative_to(home) if path else Path()
        is_output = bool(re.search(r"(?i)output|result|(?<![a-z])out(?![a-z])", str(place)))
        if name in written and script:  # what a script writes is never a device's
            origin = f"{script.name}:{written[name].line}"
            files.append(
                DataFile(
                    name, "golden" if is_golden(place) or is_output else "input", path, written[name].array, origin
                )
            )
        elif is_golden(Path(name)) or is_output or not written:
            role: Any = "golden" if is_golden(Path(name)) else "device" if is_output else "input"
            files.append(DataFile(name, role, path, _stated_in_name(name), name))
    files.sort(key=lambda file: program.find(file.name) if file.name in program else len(program))
    return CaseData(home, script, files, text.constants if text else {})


def _stated_in_name(name: str) -> StatedArray:
    """As in `x_float16_8x2048.bin`."""
    stem = Path(name).stem
    dtype = next(filter(None, map(find_dtype, re.split(r"[\W_]+", stem))), None)
    found = _SHAPE_IN_NAME.search(stem)
    return StatedArray(tuple(map(int, re.split("[x_]", found[1] or found[2]))) if found else None, dtype)
