"""What ./run does: make a virtual environment, install the project, mend Qt's system libraries, start.

It runs before anything is installed, so it keeps to the standard library and to old syntax.
"""

import ctypes
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from requirements import PROJECT, without_qt

ROOT = Path(__file__).resolve().parent.parent
VENV = Path(os.environ.get("ASCEND_GUI_VENV", ROOT / ".venv")).absolute()
PYTHON, PROGRAM = str(VENV / "bin" / "python"), str(VENV / "bin" / "ascend-gui")
PIP = PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"
COMMANDS = {"check", "generate", "run", "sweep", "compare", "convert", "json", "samples", "-h", "--help", "--version"}

# What the PySide6 wheel leaves to the system: library, apt package, dnf package.
QT_LIBRARIES = [
    ("libEGL.so.1", "libegl1", "libglvnd-egl"),
    ("libGL.so.1", "libgl1", "libglvnd-glx"),
    ("libX11.so.6", "libx11-6", "libX11"),
    ("libX11-xcb.so.1", "libx11-xcb1", "libX11-xcb"),
    ("libdbus-1.so.3", "libdbus-1-3", "dbus-libs"),
    ("libfontconfig.so.1", "libfontconfig1", "fontconfig"),
    ("libfreetype.so.6", "libfreetype6", "freetype"),
    ("libglib-2.0.so.0", "libglib2.0-0", "glib2"),
    ("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor"),
    ("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm"),
    ("libxcb-image.so.0", "libxcb-image0", "xcb-util-image"),
    ("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms"),
    ("libxcb-randr.so.0", "libxcb-randr0", "libxcb"),
    ("libxcb-render-util.so.0", "libxcb-render-util0", "xcb-util-renderutil"),
    ("libxcb-shape.so.0", "libxcb-shape0", "libxcb"),
    ("libxcb-shm.so.0", "libxcb-shm0", "libxcb"),
    ("libxcb-sync.so.1", "libxcb-sync1", "libxcb"),
    ("libxcb-util.so.1", "libxcb-util1", "xcb-util"),
    ("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb"),
    ("libxcb-xkb.so.1", "libxcb-xkb1", "libxcb"),
    ("libxkbcommon.so.0", "libxkbcommon0", "libxkbcommon"),
    ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11"),
]


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str) -> bool:
    return subprocess.run(command, stdout=sys.stderr, check=False).returncode == 0


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(apt: "list[str]", dnf: "list[str]") -> bool:
    sudo = "" if os.geteuid() == 0 else "sudo "
    if shutil.which("apt-get"):
        command = f"{sudo}apt-get update && {sudo}apt-get install -y {' '.join(apt)}"
    elif shutil.which("dnf") and dnf:
        command = f"{sudo}dnf install -y {' '.join(sorted(set(dnf)))}"
    else:
        tell(f"Install your system's equivalents of these Debian packages: {' '.join(apt)}")
        return False
    tell(f"Some system packages are missing. This installs them:\n    {command}")
    agreed = not sudo or (sys.stdin.isatty() and input("Run it now? [y/N] ").lower().startswith("y"))
    return agreed and succeeds("sh", "-c", command)


def has_qt_libraries() -> bool:
    missing = [row for row in QT_LIBRARIES if sys.platform == "linux" and not loads(row[0])]
    return not missing or install_system_packages([row[1] for row in missing], [row[2] for row in missing])


def make_environment() -> None:
    create = sys.executable, "-m", "venv", str(VENV)
    # Debian and Ubuntu ship venv's pip in a package of its own.
    if not (succeeds(*create) or (install_system_packages(["python3-venv"], []) and succeeds(*create))):
        sys.exit(2)


def install(extras: str) -> None:
    """Does nothing if this pyproject.toml was installed from this folder before."""
    receipt = VENV / f"installed{extras}"
    digest = hashlib.sha256(os.fsencode(ROOT) + PROJECT.read_bytes()).hexdigest()
    if receipt.exists() and receipt.read_text() == digest:
        return
    tell(f"Setting up {VENV}; this happens once.")
    if not (VENV / "bin" / "pip").exists():
        make_environment()
    if not succeeds(*PIP, "--editable", f"{ROOT}{extras}"):
        if extras or not (succeeds(*PIP, *without_qt()) and succeeds(*PIP, "--no-deps", "--editable", str(ROOT))):
            sys.exit(2)
        tell(f"Installed without Qt: every command works but `open`. To try for Qt again, delete {receipt}.")
    # pip compiles no editable install, and PYTHONDONTWRITEBYTECODE would keep every start slow.
    succeeds(PYTHON, "-m", "compileall", "-qq", str(ROOT / "ascend_gui"))
    receipt.write_text(digest)


def offer_compiler(ask: bool) -> None:
    """C++ kernels need one. This looks once, and leaves a machine that has one alone."""
    if (receipt := VENV / "compiler-offered").exists():
        return
    if not succeeds(PYTHON, "-m", "ascend_gui.cpp.compiler"):
        question = f"This machine has no compiler for C++ kernels. Add one to {VENV} (a 100 MB download)? [Y/n] "
        if ask and input(question).lower().startswith("n"):
            tell("The window offers it again when a C++ kernel is run.")
        elif not succeeds(*PIP, "--editable", f"{ROOT}[compiler]"):
            return
    receipt.touch()


def why_no_window(arguments: "list[str]") -> str:
    displays = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    if not list(VENV.glob("lib/*/site-packages/PySide6")):
        return "PySide6 could not be installed on this machine"
    if sys.platform == "linux" and not any(map(os.environ.get, displays)) and "--screenshot" not in arguments:
        return "There is no display"
    return "" if has_qt_libraries() else "Qt lacks system libraries"


def run_sample_in_terminal() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([PROGRAM, "samples", folder], stdout=subprocess.DEVNULL, check=True)
        status = subprocess.run([PROGRAM, "run", f"{folder}/add_custom/add_custom.json"], check=False).returncode
    tell("The sample mismatches on purpose: its calCount is 3, not 32. `./run samples DIR` gives you a copy.")
    sys.exit(0 if status == 1 else status)


def main(arguments: "list[str]") -> None:
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("Ascend GUI needs Python 3.10 or later. Name one with: PYTHON=python3.11 ./run")
    if arguments[:1] == ["test"]:
        install("[test]")
        offer_compiler(ask=False)
        if not has_qt_libraries():
            sys.exit(2)
        os.chdir(ROOT)
        os.execv(PYTHON, [PYTHON, "-m", "pytest", *(arguments[1:] or ["--numprocesses=auto"])])
    if arguments[:1] == ["freeze"]:
        install("[freeze]")
        if not has_qt_libraries():  # the app takes them along
            sys.exit(2)
        os.execv(PYTHON, [PYTHON, str(ROOT / "packaging" / "freeze.py"), *arguments[1:]])
    install("")
    offer_compiler(ask=sys.stdin.isatty())
    if not COMMANDS.intersection(arguments[:1]) and (reason := why_no_window(arguments)):
        if arguments:
            tell(f"{reason}, so no window can open for {shlex.join(arguments)}. See ./run --help.")
            sys.exit(2)
        tell(f"{reason}, so the sample runs in the terminal.")
        run_sample_in_terminal()
    os.execv(PROGRAM, [PROGRAM, *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
