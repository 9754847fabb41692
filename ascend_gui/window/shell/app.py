"""Starting the window, and ending it cleanly."""

import gc
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, QEventLoop, QLibraryInfo, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from ascend_gui.config.document import Document
from ascend_gui.config.importers import is_template, read_templates
from ascend_gui.files import exporting
from ascend_gui.tensors.filetypes.reading import Inputs
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.termination import on_termination
from ascend_gui.window.shell.bug_dialog import BugDialog
from ascend_gui.window.shell.language import choose_window_language
from ascend_gui.window.shell.main_window import MainWindow
from ascend_gui.window.widgets.basics import later
from ascend_gui.window.widgets.theme import apply_theme


def open_window(
    config: Path | None = None,
    tensors: Sequence[Tensor] = (),
    work_dir: Path | None = None,
    screenshot: Path | None = None,
    raw_files: Sequence[Path] = (),
    many: Inputs | None = None,
) -> int:
    """Shows a config, a folder, tensors or a table of `many`; asks what `raw_files` hold; or shows the Start tab."""
    document = Document.load(config) if config and not config.is_dir() else None
    templates = read_templates(document) if document and is_template(document) else []
    with _application() as app, _guarded(window := MainWindow(work_dir, remember=not screenshot)) as bugs:
        apply_theme(app)  # not before, or Qt would style each widget again for each parent that it gets
        if tensors:
            window.data.open_tensors(tensors)
        elif many:
            window.data.loose.open(many)
        elif raw_files:
            later(window, lambda: window.files.open(list(raw_files)))
        elif config and not document:
            window.folders.open(config, asks=not screenshot)
        elif document and templates:
            offered = templates[:1] if screenshot else templates  # nobody is there to choose
            later(window, lambda: window.files.open_template(document.path, offered))
        elif document:
            window.session.open(document)
        else:
            window.show_tab("start")
        window.show()
        if not screenshot:
            return app.exec()
        settle(window)
        _save_picture(window, screenshot)
        return 2 if bugs.places else 0


def platform_plugins() -> Path:
    return Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms")


def settle(window: MainWindow) -> None:
    """Wait until all work is done, including the work that the last results start."""
    quiet = 0
    while quiet < 3:
        busy = window.session.runner.busy
        flags = QEventLoop.ProcessEventsFlag
        QApplication.processEvents(flags.WaitForMoreEvents if busy else flags.AllEvents)
        quiet = 0 if busy else quiet + 1


@contextmanager
def _application() -> Iterator[QApplication]:
    running = QApplication.instance()
    app = running if isinstance(running, QApplication) else QApplication(["ascend-gui"])
    warnings.filterwarnings("ignore", "Failed to disconnect", module="pyqtgraph")  # at exit, with PySide6 6.8
    app.setOrganizationName("ascend-gui")
    choose_window_language(app)
    if filters_messages := not running and app.platformName() == "offscreen":
        qInstallMessageHandler(_print_if_news)
    try:
        yield app
    finally:
        # The last window asks to quit as it closes. Left in the queue, that would end the caller's next event loop.
        app.removePostedEvents(app, QEvent.Type.Quit)
        if filters_messages:
            qInstallMessageHandler(None)


def _print_if_news(_kind: object, _context: object, message: str) -> None:
    if message != "This plugin does not support propagateSizeHints()":  # offscreen has no window manager to tell
        print(message, file=sys.stderr)


@contextmanager
def _guarded(window: MainWindow) -> Iterator[BugDialog]:
    """Takes over exceptions, signals and garbage collection for as long as the window lives."""
    bugs = BugDialog(window, window.recovery.keep)
    bugs.refused.connect(window.session.failed)
    usual_hook, sys.excepthook = sys.excepthook, bugs.catch
    # The collector runs in whichever thread allocates, and must not destroy widgets in a worker.
    gc.disable()
    collector = QTimer(window, interval=1000)
    collector.timeout.connect(_collect_garbage)
    collector.start()
    # Python runs the handler between any two lines of ours, which is no place to close a window.
    interrupt = signal.signal(signal.SIGINT, lambda *_details: later(window, window.close))
    try:
        with on_termination(lambda number: later(window, partial(_terminate, window, number))):
            yield bugs
    finally:
        sys.excepthook = usual_hook
        signal.signal(signal.SIGINT, interrupt)
        window.close()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.enable()


def _terminate(window: MainWindow, number: int) -> None:
    """Exits on a signal without a question. Unsaved edits are offered at the next start, as after a crash."""
    window.recovery.keep()
    window.session.runner.shut_down()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _save_picture(window: MainWindow, file: Path) -> None:
    picture = QBuffer()
    window.grab().save(picture, "PNG")
    with exporting(file, "png") as stream:
        stream.write(picture.data().data())


def _collect_garbage() -> None:
    due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    gc.collect(2 if due[2] else int(due[1]))
