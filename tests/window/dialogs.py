"""Answers the window's questions, and follows its links."""

from contextlib import contextmanager
from unittest.mock import patch

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from ascend_gui.window.shell.app import settle
from tests.window.driving import click


@contextmanager
def answering(window, *answers):
    """Each answer is a button of a message box, or a function that ends a dialog. All must be asked for."""
    left, unexpected = list(answers), []

    def answer():
        if dialog := QApplication.activeModalWidget():
            if not left:
                unexpected.append(dialog.windowTitle())
            elif callable(reply := left.pop(0)):
                reply(dialog)
            else:
                dialog.button(reply).click()
            if dialog.isVisible():
                dialog.reject()

    timer = QTimer(interval=1)
    timer.timeout.connect(answer)
    timer.start()
    yield
    timer.stop()
    assert (left, unexpected) == ([], [])
    refocus(window)


def refocus(window):
    """There is no window manager to do it."""
    window.activateWindow()
    settle(window)


def picking(words):
    def pick(chooser):
        QTest.keyClicks(chooser.filter, words)
        QTest.keyClick(chooser.filter, "\r")

    return pick


def saving_as(path):
    return patch.object(QFileDialog, "getSaveFileName", return_value=(str(path), ""))


def click_link(window, words):
    problems = window.editor.problems
    cursor = problems.document().find(words)
    assert not cursor.isNull(), problems.toPlainText()
    cursor.setPosition(cursor.selectionStart() + 1)
    problems.setTextCursor(cursor)
    click(window, problems.viewport(), problems.cursorRect(cursor).center() + QPoint(2, 0))


def click_answer(window, banner, title):
    assert banner.isVisible()
    click(window, next(button for button in banner.buttons if button.text().startswith(title)))
