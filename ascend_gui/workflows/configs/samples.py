"""The bundled samples. People work on copies of them."""

import re
import runpy
import shutil
from pathlib import Path

from ascend_gui.bundled import resource
from ascend_gui.config.document import Document
from ascend_gui.config.model import read_config
from ascend_gui.emulator.machine.overloads import snake_case
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array

STARTER = "starter"  # the project of File > New
_DATA_FILE = "data.py"
_OP_TYPE = re.compile("[A-Z][A-Za-z0-9]{0,63}")


def sample_file(name: str, file: str) -> Path:
    return resource("samples") / name / file


def sample_data(name: str) -> dict[str, Array]:
    """The arrays that a sample's data.py makes. Each is named after its file, or else after its tensor."""
    return runpy.run_path(str(sample_file(name, _DATA_FILE)))


def copy_samples(names: list[str], folder: Path) -> list[Path]:
    """Copy samples into a folder. Returns the paths of the copied configs."""
    for name in names:
        if (folder / name).exists():
            raise UserError(_("{folder} exists already. Choose another folder.").format(folder=folder / name))
    return [_copy(name, folder / name) for name in names]


def start_project(op_type: str, folder: Path) -> Path:
    """Copy the starter project into a folder, under the operator's name. Returns the path of its config."""
    if not _OP_TYPE.fullmatch(op_type):
        raise UserError(_("An operator's name starts with a capital, and has only letters and digits: SinhCustom."))
    stem = snake_case(op_type)

    def renamed(text: str) -> str:
        return re.sub("MyOperator|my_operator", lambda name: op_type if name[0][0] == "M" else stem, text)

    config = _copy(STARTER, folder / stem)
    for file in [config, *config.parent.glob("op_*/*")]:
        file.write_text(renamed(file.read_text(encoding="utf-8")), encoding="utf-8")
        file.rename(file.with_name(renamed(file.name)))
    return config.rename(config.with_stem(stem))


def _copy(name: str, folder: Path) -> Path:
    folder.mkdir(parents=True)
    bundled = resource("samples") / name
    for file in [*bundled.glob("*.*"), *bundled.glob("op_*/*")]:
        if file.name != _DATA_FILE:
            (copy := folder / file.relative_to(bundled)).parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)  # not its mode: an install may be read-only
    config = folder / f"{name}.json"
    files = [spec.data_file for spec in read_config(Document.load(config)).tensors if spec.data_file]
    arrays = sample_data(name) if files else {}
    for each in files:
        (folder / each).write_bytes(arrays[Path(each).stem].tobytes())
    return config
