"""Random clicks and keys all over the window: `python -m tests.abuse.monkey [--steps N] [--seed N]`.

It prints each bug that the window would show in its dialog. File dialogs answer with paths in a scratch folder.
Workers end when they will, so a seed repeats a run only roughly.
"""

import argparse
import faulthandler
import os
import sys
import time
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QDesktopServices, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFileDialog, QLabel, QMenu, QTabBar, QWidget

from ascend_gui.presenters.lessons import lessons
from ascend_gui.window.shell.app import open_window
from ascend_gui.window.shell.bug_dialog import BugDialog
from ascend_gui.window.shell.main_window import MainWindow
from ascend_gui.window.widgets.basics import later
from ascend_gui.workflows.configs.samples import copy_samples

KEYS = [
    "Tab",
    "Shift+Tab",
    "Return",
    "Esc",
    "Space",
    "Up",
    "Down",
    "Left",
    "Right",
    "Home",
    "End",
    "PgUp",
    "PgDown",
    "Del",
    "Backspace",
    "F2",
    "Ctrl+A",
    "Ctrl+Z",
]
WORDS = ["0", "1", "2", "3", "8", "17", "-1", "0.5", "x", "N", "Add", "float32", "NZ", "[1,2]", "x+y", "(", "<b>"]
LEFT = Qt.MouseButton.LeftButton
PATIENCE = 8  # seconds for which it lets work go on


class Monkey(QObject):
    def __init__(self, window, folder, steps, seed, with_cpp):
        super().__init__(window)
        self.window, self.folder, self.left, self.random = window, folder, steps, Random(seed)
        self.lessons = [name for name, lesson in lessons().items() if with_cpp or not lesson.file.endswith(".cpp")]
        self.configs = copy_samples(["bug_echo", "nz_layout", *["cpp_axpy"] * with_cpp], folder)
        self.seen = Counter()  # steps, by the tab in front
        self.waits_until = 0
        self.acts = {self.click: 34, self.drag: 6, self.hover: 8, self.wheel: 5, self.key: 20, self.word: 6}
        self.acts |= {self.command: 14, self.tab: 4, self.scene: 2, self.resize: 0.3}
        window.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Close and self.left:
            event.ignore()
            return True
        return False

    def step(self):
        """The next step is booked first, since this one may open a dialog and wait in it."""
        window, top = self.window, QApplication.activePopupWidget() or QApplication.activeModalWidget()
        later(self, self.step, 2)
        if not self.left:
            (top.close if top else QApplication.exit)()
        elif top or not window.session.runner.busy or time.monotonic() > self.waits_until:
            self.left -= 1
            self.seen["dialog" if top else type(window.views.tabs.currentWidget()).__name__] += 1
            self.seen["presenting"] += window.preferences.is_presenting
            self.waits_until = time.monotonic() + PATIENCE * (self.random.random() < 0.25)
            (act,) = self.random.choices(list(self.acts), self.acts.values())
            if not top:
                window.activateWindow()
                act(window)
            elif act in (self.command, self.tab, self.scene, self.resize):
                top.close()
            else:
                act(top)

    def aim(self, top):
        """A widget and a point in it. Half are picked by their area, so that pictures get their share."""
        shown = [each for each in top.findChildren(QWidget) if each.isVisible() and not isinstance(each, QLabel)]
        widget = self.random.choice(shown) if shown and self.random.random() < 0.5 else top
        point = self.point_in(widget)
        child = widget.childAt(point) or widget
        return child, child.mapFrom(widget, point)

    def point_in(self, widget):
        return QPoint(self.random.randint(0, widget.width()), self.random.randint(0, widget.height()))

    def click(self, top):
        widget, point = self.aim(top)
        if isinstance(widget, QMenu):
            QTest.mouseMove(widget, point)
        self.random.choice([QTest.mouseClick] * 5 + [QTest.mouseDClick])(widget, LEFT, pos=point)

    def drag(self, top):
        widget, point = self.aim(top)
        if isinstance(widget.parent(), QAbstractScrollArea) or not widget.children():
            for act in (partial(QTest.mousePress, widget, LEFT), partial(QTest.mouseMove, widget)):
                act(pos=point)
                point = self.point_in(widget)
            QTest.mouseRelease(widget, LEFT, pos=point)

    def hover(self, top):
        QTest.mouseMove(*self.aim(top))

    def wheel(self, top):
        (widget, point), turn = self.aim(top), QPoint(0, self.random.choice([-360, -120, 120, 360]))
        held = self.random.choice([Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier])
        place = QPointF(point), QPointF(widget.mapToGlobal(point))
        event = QWheelEvent(*place, QPoint(), turn, Qt.MouseButton.NoButton, held, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(widget, event)

    def key(self, top):
        QTest.keySequence(top.focusWidget() or top, QKeySequence(self.random.choice(KEYS)))

    def word(self, top):
        """It replaces a field's text, so that numbers do not grow into tensors that fill the memory."""
        field = top.focusWidget() or top
        if not isinstance(field, QAbstractScrollArea):
            QTest.keySequence(field, QKeySequence("Ctrl+A"))
        QTest.keyClicks(top.focusWidget() or top, self.random.choice(WORDS))

    def command(self, window):
        self.random.choice(list(window.commands.actions.values())).trigger()

    def tab(self, window):
        bar = self.random.choice([each for each in window.findChildren(QTabBar) if each.isVisible()] or [None])
        if bar and bar.count():
            QTest.mouseClick(bar, LEFT, pos=bar.tabRect(self.random.randrange(bar.count())).center())

    def scene(self, window):
        """Goes where chance alone would seldom get."""
        config = self.random.choice(self.configs)
        lesson = partial(window.learning.open, self.random.choice(self.lessons))
        theme = partial(window.preferences.choose, "theme", self.random.choice(["light", "dark"]))
        opening = [partial(window.files.open, [path]) for path in (config, config.parent)]
        actions = [window.commands.actions[name].trigger for name in ("run.sweep", "run.steps", "learn.solve")]
        if window.preferences.is_presenting:
            window.preferences.present()
        self.random.choice([*[lesson] * 7, *opening, *actions, *actions[:2], theme])()

    def resize(self, window):
        window.resize(self.random.randint(700, 1500), self.random.randint(500, 900))

    def file_dialogs(self):
        def any_file():
            return str(self.random.choice(sorted(self.folder.glob("*/*.*"))))

        def new_file(_parent, _title, suggested="", *_kinds):
            return str(self.folder / f"saved_{self.left}{Path(suggested).suffix}"), ""

        return {
            "getOpenFileName": lambda *_given: (any_file(), ""),
            "getOpenFileNames": lambda *_given: ([any_file() for _ in range(self.random.randint(1, 2))], ""),
            "getExistingDirectory": lambda *_given: str(self.random.choice(self.configs).parent),
            "getSaveFileName": new_file,
        }


def rampage(folder, steps, seed, *, with_cpp=True):
    """Returns the places of the bugs, and the steps by view."""
    found = []

    def begin():
        (window,) = (
            each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow) and each.isVisible()
        )
        monkey, bugs = Monkey(window, folder, steps, seed, with_cpp), window.findChild(BugDialog)
        patches.enter_context(patch.multiple(QFileDialog, **monkey.file_dialogs()))
        patches.enter_context(patch.object(QDesktopServices, "openUrl"))
        window.files.may_discard = partial(may_discard, monkey, window.files.may_discard)
        found.extend([bugs.places, monkey.seen])
        monkey.step()

    def may_discard(monkey, ask):
        return not monkey.left or monkey.random.random() < 0.8 or ask()

    with ExitStack() as patches:
        later(QApplication.instance(), begin)
        open_window()
    return found


if __name__ == "__main__":
    options = argparse.ArgumentParser()
    options.add_argument("--steps", type=int, default=2000)
    options.add_argument("--seed", type=int, default=1)
    given = options.parse_args()
    faulthandler.enable()  # PySide6 may crash on an exception in an event that Python itself has sent
    with TemporaryDirectory() as scratch:
        os.environ["XDG_STATE_HOME"] = scratch
        os.chdir(scratch)
        app = QApplication(["monkey", "-platform", "offscreen"])
        bugs, seen = rampage(Path(scratch, "files"), given.steps, given.seed)
    print(f"seed {given.seed}: {len(bugs)} bugs in {given.steps} steps: {dict(seen)}")
    sys.exit(bool(bugs))
