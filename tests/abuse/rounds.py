"""Memory over 200 rounds of opening, running and closing a config: `python -m tests.abuse.rounds`, on Linux."""

import gc
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from ascend_gui.window.shell.app import settle
from ascend_gui.window.shell.main_window import MainWindow
from ascend_gui.workflows.configs.samples import copy_samples
from tests.window.driving import open_files


def one_round(window, config):
    open_files(window, config)
    window.running.run()
    settle(window)
    assert window.session.result.outputs[0].file
    for tab in reversed(range(window.views.tabs.count())):
        window.views.tabs.setCurrentIndex(tab)
        settle(window)
    window.session.open(None)
    settle(window)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()


if __name__ == "__main__":
    app = QApplication(["rounds", "-platform", "offscreen"])
    gc.disable()
    window = MainWindow(remember=False)
    window.show()
    with TemporaryDirectory() as scratch:
        configs = copy_samples(["add_custom", "img2col"], Path(scratch))
        for number in range(1, 201):
            one_round(window, configs[number % 2])
            if number % 20 == 0:
                resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
                print(f"round {number}: {resident / 1e6:.1f} MB, {len(gc.get_objects()):,} objects", flush=True)
    window.close()
