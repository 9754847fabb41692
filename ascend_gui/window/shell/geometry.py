"""The window's size and the places of its splitters, from one start to the next."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QSplitter, QWidget

from ascend_gui.window.state.settings import Settings

_USUAL_SIZE, _WINDOW_FRAME = QSize(1360, 820), QSize(6, 40)
_LARGEST_PANE = 10_000


def restore_geometry(window: QWidget, splitters: Mapping[str, QSplitter], settings: Settings) -> None:
    window.resize(_USUAL_SIZE)
    if QGuiApplication.platformName() != "offscreen":  # whose screen is a small stand-in
        window.resize(_USUAL_SIZE.boundedTo(window.screen().availableSize() - _WINDOW_FRAME))
    size = settings.get_list("size", int)
    if len(size) == 2 and min(size) > 0:
        room = window.screen().availableVirtualSize().expandedTo(window.size())
        window.resize(min(size[0], room.width()), min(size[1], room.height()))
    if settings.get("maximized", False):
        window.setWindowState(Qt.WindowState.WindowMaximized)
    for key, splitter in splitters.items():
        sizes = settings.get_list(key, int)
        if len(sizes) == splitter.count():
            splitter.setSizes([min(max(size, 1), _LARGEST_PANE) for size in sizes])


def remember_geometry(window: QWidget, splitters: Mapping[str, QSplitter], settings: Settings) -> None:
    """A splitter with a hidden pane keeps what was remembered before."""
    size = window.normalGeometry() if window.isMaximized() else window.geometry()
    shown = {key: splitter.sizes() for key, splitter in splitters.items() if all(splitter.sizes())}
    settings.update(size=[size.width(), size.height()], maximized=window.isMaximized(), **shown)
