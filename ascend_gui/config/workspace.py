"""Where a config's data files and results lie."""

import os
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path, PureWindowsPath

from ascend_gui.config.model import Config, TensorSpec
from ascend_gui.errors import UserError
from ascend_gui.files import exists
from ascend_gui.i18n import _
from ascend_gui.tensors.loading import open_laid_out
from ascend_gui.tensors.tensor import Tensor

DEFAULT_WORK_DIR = "debug_workspace"
SCRATCH_PREFIX = "ascend-gui-unsaved-"
BACKENDS = ("cpu", "simulator", "npu")


def file_name(name: str) -> str:
    """A name from a config as one path component, so that it cannot lead out of its folder."""
    escaped = re.sub(r'[\x00-\x1f/\\:*?"<>|%\ud800-\udfff]|\.$', lambda bad: f"%{ord(bad[0]):02X}", name)
    return escaped or "%"


@lru_cache(4096)
def base_name(path: str) -> str:
    """Of a path that was written on any system."""
    return PureWindowsPath(path).name


@lru_cache(4096)
def _joined(folders: tuple[str, ...], name: str) -> tuple[Path, ...]:
    """Every edit looks up every file again, and building the paths cost more than asking the disk."""
    return tuple(dict.fromkeys(Path(folder, name) for folder in folders))


@dataclass(frozen=True)
class Workspace:
    config: Config
    folder: Path  # of the config
    work_dir: Path | None = None

    @cached_property
    def is_scratch(self) -> bool:
        """The config is not saved yet, and lies in a temporary folder."""
        return any(part.startswith(SCRATCH_PREFIX) for part in self.folder.parts)

    def without_scratch(self, message: str) -> str:
        """The name of a temporary folder tells the user nothing."""
        return message.replace(f"{self.folder}{os.sep}", "") if self.is_scratch else message

    @cached_property
    def operator_dirs(self) -> list[Path]:
        """We write to the first. The vendor's tools default to the current folder, so reading tries that too."""
        defaults = [self.folder / DEFAULT_WORK_DIR, Path(DEFAULT_WORK_DIR)]
        roots = dict.fromkeys(root.absolute() for root in ([self.work_dir] if self.work_dir else defaults))
        return [root / file_name(self.config.op_type) for root in roots]

    @property
    def data_dir(self) -> Path:
        return self.operator_dirs[0] / "data"

    @property
    def script(self) -> Path | None:
        """The one that `gen_data` asks for: beside the config, or else in the current folder."""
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
        if not self.has_data(spec):
            raise UserError(self.why_no_data(spec))
        return open_laid_out(self.data_path(spec), spec.dtype, spec.shape, spec.layout)

    def why_no_data(self, spec: TensorSpec) -> str:
        if not spec.data_file:
            return _("{name} has no data_file. Give it one.").format(name=spec.name)
        if spec.direction == "input" or self.script:
            message = _("{file} does not exist. Check the path, or generate the data.")
        else:
            message = _("{file} does not exist. Check the path, or empty data_file to go without a golden.")
        return self.without_scratch(message.format(file=self.candidates(spec)[0]))

    def emulator_output(self, spec: TensorSpec) -> Path:
        return self.operator_dirs[0] / "emulator" / "output" / f"{file_name(spec.name)}.bin"

    def device_output(self, spec: TensorSpec, backend: str) -> Path | None:
        """The vendor's tool names a result after its golden, or else after the tensor."""
        names = [base_name(spec.data_file), f"{file_name(spec.name)}.bin"]
        paths = (folder / backend / "output" / name for folder in self.operator_dirs for name in names)
        return next((path for path in paths if path.is_file()), None)
