"""What a tab offers to be copied and saved."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QWidget


class Picture(NamedTuple):
    name: str  # for its file
    widget: QWidget
    frames: range = range(0)  # of its animation
    show_frame: Callable[[int], object] = int
