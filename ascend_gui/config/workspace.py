"""Where a config's data files and results lie."""

import os
import re
import sys
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path, PureWindowsPath

from ascend_gui.config.document import Document
from ascend_gui.config.input_data import generated_tensor, with_ties
from ascend_gui.config.model import Config, TensorSpec, read_config
from ascend_gui.config.syntax import JsonPath
from ascend_gui.errors import EXPECTED, UserError
from ascend_gui.files import Stamp, exists, numbered, real, stamp
from ascend_gui.i18n import _
from ascend_gui.tensors.filetypes import open_laid_out
from ascend_gui.tensors.tensor import Tensor

DEFAULT_WORK_DIR = "debug_workspace"
LESSON_SUFFIX = ".lesson.json"
SCRATCH_PREFIX = "ascend-gui-unsaved-"
BACKENDS = ("cpu", "simulator", "npu")
_EQUALITY = re.compile(r"(?:(?:equal|isclose|\b(?:eq|ne|le|ge))\(\s*(\w+)\s*,|\b(\w+)\s*[=!<>]=)\s*(\w+)")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


def file_name(name: str) -> str:
    """A name from a config as one path component, so that it cannot lead out of its folder."""
    escaped = re.sub(r'[\x00-\x1f/\\:*?"<>|%\ud800-\udfff]|\.$', lambda bad: f"%{ord(bad[0]):02X}", name)
    if sys.platform == "win32" and _WINDOWS_DEVICE.match(escaped):
        escaped = f"%{ord(escaped[0]):02X}{escaped[1:]}"
    return escaped or "%"


def config_in(file: Path) -> Config | None:
    """The config in a file, or None if the file cannot be read."""
    with suppress(*EXPECTED, ValueError):
        return _read(file, stamp(file))
    return None


@lru_cache(256)
def _read(file: Path, _stamp: Stamp) -> Config:
    return read_config(Document.load(file))


def _folded(file: Path) -> str:
    """A file name as Windows and macOS compare it."""
    return unicodedata.normalize("NFD", file.name.upper())


@lru_cache(4096)
def base_name(path: str) -> str:
    """The last part of a path that was written on any system."""
    return PureWindowsPath(path).name


@lru_cache(4096)
def _joined(folders: tuple[str, ...], name: str) -> tuple[Path, ...]:
    """Join paths with a cache, because every edit looks up every file again."""
    return tuple(dict.fromkeys(Path(folder, name) for folder in folders))


@dataclass(frozen=True)
class Workspace:
    config: Config
    folder: Path  # the folder that holds the config
    work_dir: Path | None = None
    name: str = ""  # the config's file name
    in_memory: frozenset[JsonPath] = frozenset()  # the inputs that are generated each time they are opened
    seed: int = 0  # of those
    runs_project: bool = False

    @cached_property
    def is_scratch(self) -> bool:
        """Whether the config is unsaved and lies in a temporary folder."""
        return any(part.startswith(SCRATCH_PREFIX) for part in self.folder.parts)

    @property
    def is_lesson(self) -> bool:
        """A lesson's paths are relative, so that its folder can be sent to others."""
        return exists(self.folder / f"{Path(self.name).stem}{LESSON_SUFFIX}")

    def without_scratch(self, message: str) -> str:
        """Remove the temporary folder's name from a message, since it tells the user nothing."""
        return message.replace(f"{self.folder}{os.sep}", "") if self.is_scratch else message

    @cached_property
    def operator_dirs(self) -> list[Path]:
        """The operator's work folders. We write to the first; the vendor's tools default to the current folder."""
        name = file_name(self.config.op_type)
        if self.work_dir:
            return [self.work_dir.absolute() / name]
        beside, here = (self.folder / DEFAULT_WORK_DIR / name).absolute(), Path(DEFAULT_WORK_DIR, name).absolute()
        return [beside, here] if here != beside and self._owns(here) else [beside]

    def _last_run_in(self, operator_dir: Path) -> Config | None:
        """The config that the vendor's tool last ran in a folder. The tool leaves a copy of it there."""
        return config_in(operator_dir / "data" / f"{operator_dir.name}.json")

    def _owns(self, operator_dir: Path) -> bool:
        """Whether a work folder elsewhere is this config's. A copied project has an equal config but other files."""
        if self._last_run_in(operator_dir) != self.config:
            return False
        project = operator_dir.parents[1]
        files = [Path(spec.data_file) for spec in self.config.tensors if spec.data_file]
        is_near = real(self.folder).is_relative_to(real(project)) or all(map(Path.is_absolute, files))
        return is_near and self.config not in map(config_in, project.glob("*.json"))

    @cached_property
    def result_dirs(self) -> list[Path]:
        """The `operator_dirs`, without one in which another config of this folder was last run."""
        last = None if self.work_dir else self._last_run_in(self.operator_dirs[0])
        others = (config_in(file) for file in self.folder.glob("*.json") if file.name != self.name)
        return self.operator_dirs[1:] if last and last != self.config and last in others else self.operator_dirs

    @property
    def data_dir(self) -> Path:
        return self.operator_dirs[0] / "data"

    @property
    def script(self) -> Path | None:
        """The data script that `gen_data` asks for: beside the config, or else in the current folder."""
        if not (self.config.gen_data and self.config.data_script):
            return None
        beside, here = self.folder / self.config.data_script, Path(self.config.data_script).absolute()
        return here if exists(here) and not exists(beside) else beside

    def spelling(self, file: Path) -> str:
        """How this config should name a file: relative where it lies in the config's folder."""
        return (file.relative_to(self.folder) if file.is_relative_to(self.folder) else file).as_posix()

    @cached_property
    def _data_folders(self) -> tuple[str, ...]:
        beside, generated = str(self.folder), [str(folder / "data") for folder in self.operator_dirs]
        return (*generated, beside) if self.config.gen_data else (beside, *generated)

    def candidates(self, spec: TensorSpec) -> tuple[Path, ...]:
        """Where a `data_file` is looked up, in order."""
        return _joined(self._data_folders, spec.data_file)

    def data_path(self, spec: TensorSpec) -> Path:
        candidates = self.candidates(spec)
        return next(filter(exists, candidates), candidates[0])

    def has_data(self, spec: TensorSpec) -> bool:
        return bool(spec.data_file) and any(map(exists, self.candidates(spec)))

    def open(self, spec: TensorSpec) -> Tensor:
        """An input's data, or an output's golden."""
        if spec.path in self.in_memory:
            twin, tensor = self._compared_with(spec), generated_tensor(spec, self.seed)
            return with_ties(tensor, self.open(twin)) if twin else tensor
        if not self.has_data(spec):
            raise UserError(self.why_no_data(spec))
        return open_laid_out(self.data_path(spec), spec.dtype, spec.shape, spec.layout)

    def _compared_with(self, spec: TensorSpec) -> TensorSpec | None:
        """The first input, if the reference asks whether it equals this one. Random numbers hardly ever do."""
        first = next(each for each in self.config.inputs if each.is_stored)
        is_alike = (first.dtype, first.shape, first.format) == (spec.dtype, spec.shape, spec.format)
        is_free = spec.recipe is None or (spec.recipe == first.recipe and "range" in spec.recipe)
        asks = any(spec.name in both and first.name in both for both in _EQUALITY.findall(self.config.reference))
        return first if first is not spec and is_alike and is_free and asks else None

    def why_no_data(self, spec: TensorSpec) -> str:
        if not spec.data_file:
            return _("{name} has no data_file. Give it one.").format(name=spec.name)
        if spec.direction == "input" or self.script:
            message = _("{file} does not exist. Check the path, or generate the data.")
        else:
            message = _("{file} does not exist. Check the path, or empty data_file to go without a golden.")
        return self.without_scratch(message.format(file=self.candidates(spec)[0]))

    @property
    def emulator_dir(self) -> Path:
        return self.operator_dirs[0] / "emulator"

    def emulator_outputs(self, folder: Path) -> dict[JsonPath, Path]:
        """A file for each output. Of `y` and `Y`, the second gets a number."""
        files, taken = {}, set()
        for spec in self.config.used_outputs:
            choices = numbered(folder / f"{file_name(spec.name)}.bin")
            files[spec.path] = next(file for file in choices if _folded(file) not in taken)
            taken.add(_folded(files[spec.path]))
        return files

    def device_output(self, spec: TensorSpec, backend: str) -> Path | None:
        """The file of a device's result. The vendor's tool names it after the golden, or else after the tensor."""
        names = [base_name(spec.data_file), f"{file_name(spec.name)}.bin"]
        paths = (folder / backend / "output" / name for folder in self.result_dirs for name in names)
        return next((path for path in paths if path.is_file()), None)
