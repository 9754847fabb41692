"""Fails unless a wheel holds just the modules, resources and manual that Git tracks: `check_wheel.py WHEEL`."""

import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parent.parent


def tracked(folder: str) -> list[str]:
    return subprocess.check_output(["git", "ls-files", "-z", folder], cwd=ROOT, encoding="utf-8").split("\0")[:-1]


if __name__ == "__main__":
    wanted = {*tracked("ascend_gui"), *(f"ascend_gui/{name}" for name in tracked("resources"))}
    wanted |= {name.replace("docs/", "ascend_gui/manual/", 1) for name in tracked("docs")}
    with ZipFile(sys.argv[1]) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    if held != wanted:
        sys.exit(f"The wheel lacks {sorted(wanted - held)}, and should not hold {sorted(held - wanted)}.")
    print(f"The wheel holds all {len(held)} files.")
