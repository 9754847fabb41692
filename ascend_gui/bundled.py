"""Where the files of resources/ are, in a checkout, a wheel or a frozen app."""

from importlib import resources
from pathlib import Path


def resource(name: str) -> Path:
    return Path(str(resources.files("ascend_gui.resources") / name))
