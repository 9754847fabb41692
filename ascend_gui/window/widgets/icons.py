"""Icons, from the Material Design set that QtAwesome carries."""

import qtawesome
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QFileDialog, QToolButton

from ascend_gui.window.widgets.theme import colours

OF_COMMANDS = {
    "file.new": "file-plus-outline",
    "file.open": "file-outline",
    "file.open_folder": "folder-open-outline",
    "file.save": "content-save-outline",
    "edit.undo": "undo",
    "edit.redo": "redo",
    "run.run": "play",
    "run.cancel": "stop",
    "run.sweep": "view-grid-outline",
    "run.steps": "debug-step-over",
    "view.zoom_in": "magnify-plus-outline",
    "view.zoom_out": "magnify-minus-outline",
    "view.present": "presentation",
    "view.copy_picture": "content-copy",
    "view.save_picture": "image-outline",
    "view.save_animation": "movie-open-outline",
    "learn.start": "home-outline",
    "learn.hint": "lightbulb-outline",
    "learn.teach": "school-outline",
    "help.manual": "book-open-variant",
    "help.glossary": "alphabetical-variant",
    "help.find": "magnify",
    "help.keys": "keyboard-outline",
    "help.about": "information-outline",
}


_OF_FILE_DIALOG = {
    "backButton": "arrow-left",
    "forwardButton": "arrow-right",
    "toParentButton": "arrow-up",
    "newFolderButton": "folder-plus-outline",
    "listModeButton": "view-grid-outline",
    "detailModeButton": "view-list-outline",
}


def dress_file_dialog() -> None:
    """Qt's own file dialog has black arrows in any theme."""
    if isinstance(dialog := QApplication.activeModalWidget(), QFileDialog):
        for each in dialog.findChildren(QToolButton):
            if each.objectName() in _OF_FILE_DIALOG:
                each.setIcon(icon(_OF_FILE_DIALOG[each.objectName()]))


def icon(name: str, colour: str = "") -> QIcon:
    return QIcon(qtawesome.icon(f"mdi6.{name}", color=colour or colours().text, color_disabled=colours().muted))
