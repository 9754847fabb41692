"""Opening the window from code that must also work where Qt cannot load."""

import builtins
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from ascend_gui.errors import UserError
from ascend_gui.i18n import _


def window_opener(*, offscreen_will_do: bool = False) -> Callable[..., int]:
    """The function that opens the window. Raises with the missing part where Qt would abort the process."""
    if missing := [name for name in ("PySide6", "pyqtgraph") if not find_spec(name)]:
        message = _("The window needs {names}. Install with: {command}. The other commands work without.")
        raise UserError(message.format(names=", ".join(missing), command="pip install PySide6-Essentials pyqtgraph"))
    try:
        with _plain_imports():
            from ascend_gui.window.shell.app import open_window, platform_plugins
    except ImportError as error:
        raise UserError(_lacking_library(error)) from error
    if sys.platform == "linux" and (reason := _display_error(platform_plugins())):
        if not offscreen_will_do:
            raise UserError(reason)
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    return open_window


@contextmanager
def _plain_imports() -> Iterator[None]:
    """PySide reads the source of each module that is imported after it, for a feature that we do not use."""
    plain = builtins.__import__
    import_module("ascend_gui.window")
    hooked, builtins.__import__ = builtins.__import__, plain
    try:
        yield
    finally:
        builtins.__import__ = hooked


def _display_error(plugins: Path) -> str | None:
    """Why Qt cannot use the X display, or None. Any other platform that the user chose is not checked."""
    import ctypes

    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if platform != "xcb":
        return None
    if not (display := os.environ.get("DISPLAY")):
        return _("There is no display for a window. The other commands need none; see --help.")
    try:
        if (plugin := plugins / "libqxcb.so").exists():
            ctypes.CDLL(str(plugin))
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError as error:
        return _lacking_library(error)
    xcb.xcb_connect.restype = ctypes.c_void_p
    # It stays open, since a server that loses its last client resets and turns the next one away.
    if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
        message = _("The display {display} does not answer. Check DISPLAY, or log in again with ssh -X.")
        return message.format(display=display)
    return None


def _lacking_library(error: Exception) -> str:
    message = _(
        "Qt cannot load ({reason}). Install the system package that holds that library; "
        "docs/installing.md lists them. The other commands work without."
    )
    return message.format(reason=error)
