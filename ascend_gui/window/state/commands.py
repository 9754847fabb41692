"""The command table. Each part of the window adds its rows; menus, toolbar and shortcuts are built from them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from ascend_gui.i18n import N_, _
from ascend_gui.window.widgets.fields import finish_typing

MENUS = {
    "file": N_("&File"),
    "edit": N_("&Edit"),
    "data": N_("&Data"),
    "run": N_("&Run"),
    "view": N_("&View"),
    "go": N_("&Go"),
    "learn": N_("&Learn"),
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
    checked: bool | None = None  # for one of a submenu's choices

    @property
    def key_names(self) -> str:
        return ", ".join(map(_key_name, self.keys))

    @property
    def tip(self) -> str:
        title = self.title.removesuffix("…")
        return f"{title} ({_key_name(self.keys[0])})" if self.keys else title


@dataclass(frozen=True)
class Submenu:
    """A menu that is filled again each time it opens."""

    id: str
    title: str
    commands: Callable[[], Sequence[Command]]
    starts_group: bool = False


class CommandTable:
    def __init__(self, window: QMainWindow, rows: Sequence[Command | Submenu]) -> None:
        self.rows = rows
        self.commands = [row for row in rows if isinstance(row, Command)]
        self.actions = {command.id: _action(window, command) for command in self.commands}
        self.menus: dict[str, QMenu] = {}
        for name, title in MENUS.items():
            self.menus[name] = window.menuBar().addMenu(_(title))
            for row in self._rows_of(name):
                self._add(self.menus[name], row)

    def _rows_of(self, menu: str) -> list[Command | Submenu]:
        return [row for row in self.rows if row.id.startswith(f"{menu}.")]

    def _add(self, menu: QMenu, row: Command | Submenu) -> None:
        if row.starts_group:
            menu.addSeparator()
        if isinstance(row, Submenu):
            submenu = self.menus[row.id] = menu.addMenu(row.title)
            submenu.aboutToShow.connect(lambda: fill_menu(submenu, row.commands()))
            return
        menu.addAction(self.actions[row.id])
        if row.scope:
            self.actions[row.id].setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            row.scope.addAction(self.actions[row.id])

    def listed(self) -> list[tuple[str, Command]]:
        """Every command with its menu's name, in the order of the menus. Commands of a submenu start with its title."""
        found = []
        for name, title in MENUS.items():
            menu = re.sub(r"\(&.\)|&", "", _(title))  # Chinese gives the access key in brackets
            for row in self._rows_of(name):
                if isinstance(row, Submenu):
                    found += [(menu, replace(each, title=f"{row.title}: {each.title}")) for each in row.commands()]
                else:
                    found.append((menu, row))
        return found

    def perform(self, command_id: str) -> None:
        next(command for command in self.commands if command.id == command_id).run()

    def refresh(self) -> None:
        for command in self.commands:
            self.actions[command.id].setEnabled(command.enabled())


def shared_with(
    pane: QWidget, acts: Mapping[str, Callable[[], object]], rows: Sequence[Command | Submenu]
) -> list[Command | Submenu]:
    """While the pane is shown, the commands with these ids act on it. So one key serves several panes."""

    def share(command: Command) -> Command:
        return replace(
            command,
            run=lambda: (acts[command.id] if pane.isVisible() else command.run)(),
            enabled=lambda: pane.isVisible() or command.enabled(),
        )

    return [share(row) if isinstance(row, Command) and row.id in acts else row for row in rows]


def fill_menu(menu: QMenu, commands: Sequence[Command]) -> None:
    """Replaces the actions of a menu that is about to open."""
    menu.clear()
    for command in commands:
        if command.starts_group:
            menu.addSeparator()
        action = _action(menu, command)
        action.setEnabled(command.enabled())
        menu.addAction(action)


def _key_name(key: str) -> str:
    return QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)


def _action(parent: QWidget, command: Command) -> QAction:
    action = QAction(command.title.replace("&", "&&"), parent)
    action.setShortcuts([QKeySequence(key) for key in command.keys])
    action.setIconText(command.title.removesuffix("…"))
    action.setToolTip(command.tip)
    action.setCheckable(command.checked is not None)
    action.setChecked(bool(command.checked))
    action.triggered.connect(lambda: _perform(command, parent))  # without the signal's `checked`
    return action


def _perform(command: Command, near: QWidget) -> None:
    finish_typing(near)
    if command.enabled():  # what was typed may have changed that
        command.run()
