"""Works the window as a person does: with clicks and keys."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from ascend_gui.window.shell.app import settle

FAIL_COLOUR = (0xFF, 0x1F, 0x5B)


def open_files(window, *paths):
    window.files.open(list(paths))
    settle(window)


def open_pair(window, folder, actual, golden):
    np.save(folder / "actual.npy", actual)
    np.save(folder / "golden.npy", golden)
    open_files(window, folder / "actual.npy", folder / "golden.npy")


def with_faults(shape, *places):
    golden = np.random.default_rng(0).uniform(1, 2, shape).astype("f2")
    actual = golden.copy()
    for number, place in enumerate(places):
        actual[place] = 5 + number
    return actual, golden


def press(window, keys):
    QTest.keySequence(QApplication.focusWidget() or window, QKeySequence(keys))
    settle(window)


def click(window, widget, point=None):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point or widget.rect().center())
    settle(window)


def click_command(window, name):
    """On the toolbar, or else in its menu."""
    action = window.commands.actions[name]
    if tool := window.toolbar.widgetForAction(action):
        click(window, tool)
    else:
        action.trigger()
        settle(window)


def type_in_tree(window, path, column, text):
    tree = window.editor.tree
    index = tree.index_of(path, column)
    tree.scrollTo(index)
    click(window, tree.viewport(), tree.visualRect(index).center())
    press(window, "F2")
    press(window, "Ctrl+A")
    QTest.keyClicks(QApplication.focusWidget(), text)
    press(window, "Return")


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]


def shaded_pixels(widget):
    """How many show a failure. Where most elements fail, they are shades of red."""
    red, green, _blue = pixels(widget).astype(int).T
    return (red > 4 * green).sum()


def failing_pixels(widget):
    """Rows and columns."""
    return np.argwhere((pixels(widget) == FAIL_COLOUR).all(axis=2))


def verdict_text(window, separator):
    sidebar = window.data.sidebar
    return f"{sidebar.headline.text()}{separator}" + f"{sidebar.sides.text()}\n{sidebar.detail.text()}".strip()
