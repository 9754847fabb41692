"""Where the files of resources/ and docs/ are, in a checkout, a wheel or a frozen app."""

from importlib import resources
from pathlib import Path


def resource(name: str) -> Path:
    return Path(str(resources.files("ascend_gui.resources") / name))


def manual_folder() -> Path:
    """Beside the resources: `docs` in a checkout, and `manual` once installed."""
    installed = resource("").with_name("manual")
    return installed if installed.is_dir() else installed.with_name("docs")
