"""Prints the project's requirements for `pip install -r`: `requirements.py lowest` or `requirements.py no-qt`.

It runs before anything is installed, on a Python that may have no TOML reader.
"""

import re
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent / "pyproject.toml"


def listed(key: str) -> "list[str]":
    (items,) = re.findall(rf"^{key} = \[(.*?)\]$", PROJECT.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return re.findall(r'"(.+?)"', items)


def without_qt() -> "list[str]":
    return [name for name in listed("dependencies") if not name.startswith(("PySide6", "pyqtgraph", "QtAwesome"))]


def lowest() -> "list[str]":
    return [name.replace(">=", "==") for name in listed("dependencies") + listed("test")]


if __name__ == "__main__":
    print(*{"lowest": lowest, "no-qt": without_qt}[sys.argv[1]](), sep="\n")
