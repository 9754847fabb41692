# PyInstaller's recipe for the folder app. packaging/freeze.py runs it.
import sys
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

ROOT = Path(SPECPATH).parent


def files_of(folder, destination):
    files = (file for file in (ROOT / folder).rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    return [(str(Path(destination, file.relative_to(ROOT / folder))), str(file), "DATA") for file in files]


def module_name(file):
    return ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


# Users' kernels and scripts run in this interpreter, so it takes the standard library and NumPy nearly whole.
UNWANTED = {"antigravity", "ensurepip", "idlelib", "lib2to3", "pydoc_data", "this", "tkinter", "_tkinter", "turtle"}
UNWANTED |= {"turtledemo", "distutils", "setuptools", "venv", "readline", "mypy", "pytest", "babel"}
UNWANTED |= {"torch", "scipy", "matplotlib", "PyQt5", "PyQt6", "PySide2"}
for_users = [name for name in sys.stdlib_module_names - UNWANTED if name[0] != "_" and find_spec(name)]
for_users += ["numpy.fft", "numpy.linalg", "numpy.ma", "numpy.polynomial", "numpy.random", "numpy.testing"]

analysis = Analysis(
    [str(ROOT / "packaging" / "frozen_main.py")],
    pathex=[str(ROOT)],
    hiddenimports=[*map(module_name, ROOT.glob("ascend_gui/**/*.py")), *for_users, *collect_submodules("rich")],
    excludes=[*UNWANTED, "ascend_gui.resources"],
    # As files: operators are found by listing their folder, and a trace shows the source line of each instruction.
    module_collection_mode={"ascend_gui": "py"},
)
executable = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="ascend-gui",
    upx=False,
    # It is a command too, so Windows gives it a console, which a start from Explorer hides.
    hide_console="hide-early",
    icon=str(ROOT / "resources" / "icons" / "app.png") if sys.platform == "win32" else None,
)
resources = files_of("resources", "ascend_gui/resources") + files_of("docs", "ascend_gui/manual")
COLLECT(executable, analysis.binaries, analysis.datas, resources, name="ascend-gui", upx=False)
