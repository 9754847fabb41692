import gc
import threading

import pytest
from PySide6.QtCore import QEvent

from ascend_gui.window.shell.app import settle
from ascend_gui.window.shell.main_window import MainWindow
from ascend_gui.window.widgets.theme import apply_theme


@pytest.fixture
def start_window(qapp, qtbot):
    threads, windows = set(threading.enumerate()), []
    gc.disable()  # as in the program: a worker must not collect widgets
    if not qapp.styleSheet():
        apply_theme(qapp)

    def start():
        windows.append(window := MainWindow())
        window.show()
        with qtbot.waitActive(window):
            window.activateWindow()
        return window

    yield start
    for window in windows:
        settle(window)
        window.session.history.setClean()
        window.session.sources.discard_edits()
        assert window.close()
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
    assert set(threading.enumerate()) <= threads


@pytest.fixture
def window(start_window):
    return start_window()
