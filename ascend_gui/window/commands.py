"""The command table. Each part of the window adds its rows; menus, toolbar and shortcuts are built from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from ascend_gui.i18n import N_, _

MENUS = {
    "file": N_("&File"),
    "edit": N_("&Edit"),
    "data": N_("&Data"),
    "run": N_("&Run"),
    "view": N_("&View"),
    "help": N_("&Help"),
}


@dataclass(frozen=True)
class Command:
    id: str  # its menu, a dot and its own name
    title: str
    run: Callable[[], object]
    keys: Sequence[str] = ()
    enabled: Callable[[], bool] = lambda: True
    starts_group: bool = False


class CommandTable:
    def __init__(self, window: QMainWindow, commands: Sequence[Command]) -> None:
        self.commands = commands
        self.actions = {command.id: _action(window, command) for command in commands}
        self.menus: dict[str, QMenu] = {}
        for name, title in MENUS.items():
            for command in commands:
                if command.id.startswith(f"{name}."):
                    if name not in self.menus:
                        self.menus[name] = window.menuBar().addMenu(_(title))
                    if command.starts_group:
                        self.menus[name].addSeparator()
                    self.menus[name].addAction(self.actions[command.id])

    def refresh(self) -> None:
        for command in self.commands:
            self.actions[command.id].setEnabled(command.enabled())


def _action(window: QMainWindow, command: Command) -> QAction:
    action = QAction(command.title, window)
    action.setShortcuts([QKeySequence(key) for key in command.keys])
    key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setIconText(command.title.removesuffix("…"))
    action.setToolTip(f"{action.iconText()} ({key})" if key else action.iconText())
    action.triggered.connect(lambda: command.run())  # without the signal's `checked`
    return action
