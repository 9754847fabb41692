"""Finding a command by name, and the list of shortcuts."""

from collections.abc import Sequence

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QWidget

from ascend_gui.i18n import _
from ascend_gui.window.state.commands import Command
from ascend_gui.window.widgets.basics import tooltip
from ascend_gui.window.widgets.chooser import Chooser
from ascend_gui.window.widgets.theme import colours


class Palette(Chooser):
    """Each command comes with the menu that holds it. One that cannot run now is grey."""

    def __init__(self, parent: QWidget, title: str, commands: Sequence[tuple[str, Command]]) -> None:
        super().__init__(parent, title, [(each.title, each.key_names) for _menu, each in commands])
        self.commands = [command for _menu, command in commands]
        self.filter.setPlaceholderText(_("Type a few letters of a command or a key"))
        self.list.setColumnCount(3)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)  # a term's meaning is long
        self.list.header().setStretchLastSection(False)
        self.buttons.hide()
        self.filter.returnPressed.connect(self.accept)
        muted = QColor(colours().muted)
        for item, (menu, command) in zip(self.items, commands, strict=True):
            item.setText(2, menu)
            item.setToolTip(0, tooltip(command.title))
            for column in (2,) if command.enabled() else range(3):
                item.setForeground(column, muted)

    def accept(self) -> None:
        if not self.items[self.list.currentIndex().row()].isHidden():
            super().accept()


def show_palette(parent: QWidget, title: str, commands: Sequence[tuple[str, Command]]) -> None:
    dialog = Palette(parent, title, commands)
    chosen = dialog.commands[dialog.list.currentIndex().row()] if dialog.exec() else None
    dialog.deleteLater()
    if chosen and chosen.enabled():
        chosen.run()
