"""The command table. Each part of the window adds its rows; menus, toolbar and shortcuts are built from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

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
    scope: QWidget | None = None  # its keys work only while this has the focus


@dataclass(frozen=True)
class Submenu:
    """Its commands are asked for each time that it opens."""

    id: str
    title: str
    commands: Callable[[], Sequence[Command]]


class CommandTable:
    def __init__(self, window: QMainWindow, rows: Sequence[Command | Submenu]) -> None:
        self.commands = [row for row in rows if isinstance(row, Command)]
        self.actions = {command.id: _action(window, command) for command in self.commands}
        self.menus: dict[str, QMenu] = {}
        for name, title in MENUS.items():
            for row in rows:
                if row.id.startswith(f"{name}."):
                    if name not in self.menus:
                        self.menus[name] = window.menuBar().addMenu(_(title))
                    self._add(self.menus[name], row)

    def _add(self, menu: QMenu, row: Command | Submenu) -> None:
        if isinstance(row, Submenu):
            submenu = self.menus[row.id] = menu.addMenu(row.title)
            submenu.aboutToShow.connect(lambda: fill_menu(submenu, row.commands()))
            return
        if row.starts_group:
            menu.addSeparator()
        menu.addAction(self.actions[row.id])
        if row.scope:
            self.actions[row.id].setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            row.scope.addAction(self.actions[row.id])

    def refresh(self) -> None:
        for command in self.commands:
            self.actions[command.id].setEnabled(command.enabled())


def fill_menu(menu: QMenu, commands: Sequence[Command]) -> None:
    """For a menu that is about to open."""
    menu.clear()
    for command in commands:
        if command.starts_group:
            menu.addSeparator()
        action = _action(menu, command)
        action.setEnabled(command.enabled())
        menu.addAction(action)


def _action(parent: QWidget, command: Command) -> QAction:
    action = QAction(command.title.replace("&", "&&"), parent)
    action.setShortcuts([QKeySequence(key) for key in command.keys])
    key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setIconText(command.title.removesuffix("…"))
    action.setToolTip(f"{action.iconText()} ({key})" if key else action.iconText())
    action.triggered.connect(lambda: command.run())  # without the signal's `checked`
    return action
