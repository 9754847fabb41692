import os
from itertools import count

import numpy as np

from tests.benchmarks.timing import Timing, fastest
from tests.configs import add_custom_attrs, write_config

FRAME = 1 / 60


def measure(folder):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtWidgets import QApplication

    from ascend_gui.config.edits import set_value
    from ascend_gui.window.app import settle
    from ascend_gui.window.main_window import MainWindow
    from ascend_gui.window.theme import apply_theme

    apply_theme(QApplication.instance() or QApplication([]))
    window = MainWindow(remember=False)
    window.show()

    def edit_seconds(config, path, page):
        """From the edit until the editor is painted. Every other value is a problem, so the list changes too."""
        window.session.history.setClean()
        window.files.open([config])
        window.editor.views.tabs.setCurrentWidget(page)
        values, times = count(), []

        def edit():
            window.session.edit(set_value(window.session.document, path, ("int33", "int32")[next(values) % 2]), "")
            window.editor.grab()  # repaint() would draw the heatmap too

        for _round in range(10):
            settle(window)
            times.append(fastest(edit, rounds=1))
        return max(min(times[0::2]), min(times[1::2]))

    x = np.arange(32, dtype="i4")
    config = write_config(folder, "AddCustom", {"x": x, "y": x}, {"z": x}, add_custom_attrs())
    for name, page in (("tree", window.editor.tree_page), ("JSON", window.editor.text)):
        seconds = edit_seconds(config, ("inputs", 0, "dtype"), page)
        yield Timing(f"Edit AddCustom, to {name} and problems painted", seconds, "one 60 Hz frame", FRAME, at_most=1)

    times = {}
    for tensors in (100, 1000):
        config = write_config(folder, "Many", {f"x{number}": x for number in range(tensors)}, {})
        times[tensors] = edit_seconds(config, ("inputs", 0, "dtype"), window.editor.tree_page)
    yield Timing("Edit a config of 1,000 tensors", times[1000], "10 edits of 100 tensors", 10 * times[100], at_most=1)
    window.session.history.setClean()
    window.close()
