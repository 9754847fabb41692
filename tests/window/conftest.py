import gc
import threading

import pytest
from PySide6.QtCore import QEvent

from ascend_gui.window.app import settle
from ascend_gui.window.main_window import MainWindow
from ascend_gui.window.theme import apply_theme


@pytest.fixture
def window(qapp, qtbot):
    threads = set(threading.enumerate())
    gc.disable()  # as in the program: a worker must not collect widgets
    apply_theme(qapp)
    window = MainWindow()
    window.show()
    with qtbot.waitActive(window):
        window.activateWindow()
    yield window
    settle(window)
    window.session.history.setClean()
    assert window.close()
    window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
    assert set(threading.enumerate()) <= threads
