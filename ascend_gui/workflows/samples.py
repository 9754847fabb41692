"""The bundled samples. People work on copies of them."""

import shutil
from pathlib import Path

from ascend_gui.bundled import resource
from ascend_gui.errors import UserError
from ascend_gui.i18n import _

FIRST_SAMPLE = "add_custom"


def sample_names() -> list[str]:
    return sorted(folder.name for folder in resource("samples").iterdir())


def copy_samples(names: list[str], folder: Path) -> list[Path]:
    """Gives the copied configs."""
    for name in names:
        if (folder / name).exists():
            raise UserError(_("{folder} exists already. Choose another folder.").format(folder=folder / name))
    for name in names:
        (folder / name).mkdir(parents=True)
        for file in resource("samples").joinpath(name).iterdir():
            if file.is_file():
                shutil.copyfile(file, folder / name / file.name)  # not its mode: an install may be read-only
    return [folder / name / f"{name}.json" for name in names]
