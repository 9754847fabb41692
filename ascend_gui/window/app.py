"""Starting the window, and ending it cleanly."""

import gc
import signal
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from ascend_gui.config.document import Document
from ascend_gui.config.importers import is_template, read_templates
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.window.language import choose_window_language
from ascend_gui.window.main_window import MainWindow
from ascend_gui.window.theme import apply_theme
from ascend_gui.workflows.samples import FIRST_SAMPLE


def open_window(
    config: Path | None = None,
    tensors: Sequence[Tensor] = (),
    work_dir: Path | None = None,
    screenshot: Path | None = None,
) -> int:
    """Shows a config, or one or two tensors, or else the first sample."""
    document = config and Document.load(config)
    templates = read_templates(document) if document and is_template(document) else []
    running = QApplication.instance()
    app = running if isinstance(running, QApplication) else QApplication(["ascend-gui"])
    app.setOrganizationName("ascend-gui")
    choose_window_language(app)
    apply_theme(app)
    window = MainWindow(work_dir, remember=not screenshot)
    # The collector runs in whichever thread allocates, and must not destroy widgets in a worker.
    gc.disable()
    collector = QTimer(window, interval=1000)
    collector.timeout.connect(_collect_garbage)
    collector.start()
    interrupt = signal.signal(signal.SIGINT, lambda *_details: window.close())
    try:
        if tensors:
            window.data.open_tensors(tensors)
        elif document and templates:
            offered = templates[:1] if screenshot else templates  # nobody is there to choose
            QTimer.singleShot(0, window, lambda: window.files.open_template(document.path, offered))
        elif document:
            window.session.open(document)
        else:
            window.files.open_sample(FIRST_SAMPLE)
        window.show()
        if not screenshot:
            return app.exec()
        settle(window)
        if not window.grab().save(str(screenshot), "PNG"):
            raise UserError(_("Cannot write {file}. Check that its folder exists.").format(file=screenshot))
        return 0
    finally:
        window.close()
        window.deleteLater()
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        signal.signal(signal.SIGINT, interrupt)
        gc.enable()


def settle(window: MainWindow) -> None:
    """Wait until all work is done, including the work that the last results start."""
    quiet = 0
    while quiet < 3:
        busy = window.session.runner.busy
        flags = QEventLoop.ProcessEventsFlag
        QApplication.processEvents(flags.WaitForMoreEvents if busy else flags.AllEvents)
        quiet = 0 if busy else quiet + 1


def _collect_garbage() -> None:
    due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    gc.collect(2 if due[2] else int(due[1]))
