"""Builds the folder app, which needs no Python: `./run freeze [DIR]` makes DIR/ascend-gui, by default in dist/."""

import compileall
import shutil
import sys
from pathlib import Path
from py_compile import PycInvalidationMode
from tempfile import TemporaryDirectory

import PyInstaller.__main__

HERE = Path(__file__).resolve().parent


def freeze(folder: Path) -> Path:
    with TemporaryDirectory() as scratch:
        places = ["--distpath", str(folder), "--workpath", scratch]
        PyInstaller.__main__.run([str(HERE / "ascend-gui.spec"), "--noconfirm", "--log-level=WARN", *places])
    app = folder / "ascend-gui"
    # A frozen app writes no bytecode. It is tied to the source by hash, since copying the folder changes times.
    compileall.compile_dir(
        app / "_internal" / "ascend_gui", quiet=1, invalidation_mode=PycInvalidationMode.CHECKED_HASH
    )
    shutil.copy(HERE.parent / "resources" / "icons" / "app.svg", app / "ascend-gui.svg")
    if sys.platform == "linux":
        for name in ("ascend-gui.desktop", "add-to-menu"):
            shutil.copy(HERE / name, app)
    return app


if __name__ == "__main__":
    print(freeze(Path(sys.argv[1]) if sys.argv[1:] else HERE.parent / "dist"))
