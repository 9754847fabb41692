"""The way to the window from code that must also work where Qt cannot load."""

import os
import sys
from collections.abc import Callable

from ascend_gui.errors import UserError
from ascend_gui.i18n import _


def window_opener(*, offscreen_will_do: bool = False) -> Callable[..., int]:
    """Says what is missing, where Qt itself would abort the process."""
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        if not offscreen_will_do:
            raise UserError(_("There is no display for a window. The other commands need none; see --help."))
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    try:
        from ascend_gui.window.app import open_window
    except ImportError as error:
        message = _("The window needs PySide6 and pyqtgraph ({reason}). The other commands do not.")
        raise UserError(message.format(reason=error)) from error
    return open_window
