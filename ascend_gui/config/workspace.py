"""Where a config's data files and results lie."""

import re
from dataclasses import dataclass
from pathlib import Path

from ascend_gui.config.model import Config, TensorSpec
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.loading import open_laid_out
from ascend_gui.tensors.tensor import Tensor

DEFAULT_WORK_DIR = "debug_workspace"
BACKENDS = ("cpu", "simulator", "npu")


def file_name(name: str) -> str:
    """A name from a config as one path component, so that it cannot lead out of its folder."""
    escaped = re.sub(r'[\x00-\x1f/\\:*?"<>|%\ud800-\udfff]|\.$', lambda bad: f"%{ord(bad[0]):02X}", name)
    return escaped or "%"


@dataclass(frozen=True)
class Workspace:
    config: Config
    folder: Path  # of the config
    work_dir: Path | None = None

    @property
    def operator_dirs(self) -> list[Path]:
        """We write to the first. The vendor's tools default to the current folder, so reading tries that too."""
        defaults = [self.folder / DEFAULT_WORK_DIR, Path(DEFAULT_WORK_DIR)]
        roots = dict.fromkeys(root.absolute() for root in ([self.work_dir] if self.work_dir else defaults))
        return [root / file_name(self.config.op_type) for root in roots]

    def candidates(self, spec: TensorSpec) -> list[Path]:
        """Where a `data_file` is looked up, in order."""
        generated = [folder / "data" for folder in self.operator_dirs]
        folders = [*generated, self.folder] if self.config.gen_data else [self.folder, *generated]
        return list(dict.fromkeys(folder / spec.data_file for folder in folders))

    def data_path(self, spec: TensorSpec) -> Path:
        candidates = self.candidates(spec)
        return next((path for path in candidates if path.exists()), candidates[0])

    def has_data(self, spec: TensorSpec) -> bool:
        return bool(spec.data_file) and self.data_path(spec).exists()

    def open(self, spec: TensorSpec) -> Tensor:
        """An input's data, or an output's golden."""
        if not spec.data_file:
            raise UserError(_("{name} has no data_file. Give it one.").format(name=spec.name))
        return open_laid_out(self.data_path(spec), spec.dtype, spec.shape, spec.layout)

    def emulator_output(self, spec: TensorSpec) -> Path:
        return self.operator_dirs[0] / "emulator" / "output" / f"{file_name(spec.name)}.bin"

    def device_output(self, spec: TensorSpec, backend: str) -> Path | None:
        """The vendor's tool names a result after its golden, or else after the tensor."""
        names = [Path(spec.data_file).name, f"{file_name(spec.name)}.bin"]
        paths = (folder / backend / "output" / name for folder in self.operator_dirs for name in names)
        return next((path for path in paths if path.is_file()), None)
