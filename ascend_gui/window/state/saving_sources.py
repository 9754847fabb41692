"""Saving the edits to a kernel's source, for the Save and Run commands."""

from PySide6.QtWidgets import QWidget

from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import confirm


def save_sources(window: QWidget, session: Session) -> bool:
    """Returns whether all edits are saved. It asks before it replaces the changes of another program."""
    question = _("{file} has changed on disk. Replace it with your version?")
    for file in session.sources.modified:
        if file.is_outdated and not confirm(window, question.format(file=file.path)):
            return False
    try:
        session.sources.save()
    except EXPECTED as error:
        session.failed.emit(explain(error))
        return False
    return True
