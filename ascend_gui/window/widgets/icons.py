"""Icons, from the Material Design set that QtAwesome carries."""

import qtawesome
from PySide6.QtGui import QIcon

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


def icon(name: str, colour: str = "") -> QIcon:
    return QIcon(qtawesome.icon(f"mdi6.{name}", color=colour or colours().text, color_disabled=colours().muted))
