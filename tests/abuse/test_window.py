"""The real event loop with our handlers in place: bugs, closing in a hurry, long use, and odd names."""

import gc
import multiprocessing
import signal
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from ascend_gui.config.edits import set_value
from ascend_gui.state import state_folder
from ascend_gui.tensors.generating import Recipe
from ascend_gui.window.data.reading_dialog import ReadingDialog
from ascend_gui.window.shell.app import open_window, settle
from ascend_gui.window.shell.bug_dialog import BugDialog
from ascend_gui.window.shell.main_window import MainWindow
from ascend_gui.window.widgets.basics import later
from ascend_gui.workflows.configs.generate import generate_missing
from tests.abuse.programs import contents, linux_only, run
from tests.abuse.rounds import one_round
from tests.configs import add_custom_attrs, rewrite, write_config
from tests.window.driving import open_files


@pytest.fixture
def using(qapp):
    """Opens the window as the program does, and calls a function with it once the event loop runs."""

    def use(steps):
        failures, threads = [], set(threading.enumerate())

        def drive():
            (window,) = (each for each in qapp.topLevelWidgets() if isinstance(each, MainWindow) and each.isVisible())
            try:
                settle(window)
                steps(window)
            except BaseException as failure:
                failures.append(failure)
            if window.isVisible():
                window.session.history.setClean()
                window.close()
            qapp.exit()

        later(QApplication.instance(), drive)
        open_window()
        if failures:
            raise failures[0]
        assert set(threading.enumerate()) <= threads

    return use


def broken_job():
    yield 0
    raise KeyError("<b>in a job")


def test_a_bug_shows_once_with_details_and_the_edits_are_kept(using, add_custom):
    def steps(window):
        open_files(window, add_custom)
        session, bugs, heard = window.session, window.findChild(BugDialog), []
        session.edit(set_value(session.document, ("op_type",), "Mine"), "Rename")
        for _ in range(3):
            later(window, lambda: 1 / 0)
        session.runner.start("job", broken_job(), heard.append, heard.append)
        settle(window)
        assert bugs.isVisible() and len(heard) == 1
        bugs.copy.click()
        copied = QApplication.clipboard().text()
        assert (copied.count("ZeroDivisionError"), "<b>in a job" in copied, np.__version__ in copied) == (1, True, True)
        (draft,) = (state_folder() / "recovery").glob("*.json")
        assert "Mine" in draft.read_text()
        assert window.files.save() and "Mine" in add_custom.read_text()

    hook = sys.excepthook
    using(steps)
    assert sys.excepthook is hook


def test_a_bug_in_a_check_does_not_lose_the_edit(using, add_custom, monkeypatch):
    def steps(window):
        open_files(window, add_custom)
        monkeypatch.setattr("ascend_gui.window.state.session.check", None)
        window.session.edit(set_value(window.session.document, ("op_type",), "Mine"), "Rename")
        settle(window)
        assert window.findChild(BugDialog).isVisible()
        assert window.files.save() and "Mine" in add_custom.read_text()

    using(steps)


def test_a_fault_that_the_user_can_mend_is_no_bug(using):
    def steps(window):
        sys.excepthook(FileNotFoundError, FileNotFoundError(2, "", "gone.bin"), None)
        settle(window)
        assert "gone.bin does not exist" in window.banner.message.text()
        assert not window.findChild(BugDialog).isVisible()

    using(steps)


def test_a_raw_file_without_a_dtype_is_asked_about(qapp, cli, add_custom):
    asked = []

    def answer():
        if dialog := qapp.activeModalWidget():
            asked.append(type(dialog))
            dialog.reject()
            qapp.exit()

    timer = QTimer(interval=1)
    timer.timeout.connect(answer)
    timer.start()
    status = cli("x.bin", "z.bin").status
    timer.stop()
    assert (status, asked) == (0, [ReadingDialog])
    assert "--dtype" in cli("x.bin", "--screenshot", "x.png").err


@linux_only
def test_ctrl_c_closes_the_window(using):
    def steps(window):
        signal.raise_signal(signal.SIGINT)
        settle(window)
        assert not window.isVisible()

    using(steps)


@linux_only
@pytest.mark.parametrize("code", ["kernel", "script"])
def test_closing_the_window_ends_a_users_code(using, add_custom, tmp_path, code):
    script, sign = tmp_path / "endless.py", tmp_path / "pid"
    script.write_text(
        f"import os\ndef kernel(*tensors):\n    os.symlink(f'/proc/{{os.getpid()}}', {str(sign)!r})\n"
        "    while True: __import__('time').sleep(1)\nif __name__ == '__main__': kernel()"
    )
    info = '{"kernel_source": "endless.py", "kernel_name": "kernel"}'
    keys = f'"data_script": "endless.py", "gen_data": true, "kernel_info": {info}'
    rewrite(add_custom, '"data_script": "",\n    "gen_data": false', keys)
    if code == "script":  # data that exists would need consent
        for file in tmp_path.glob("*.bin"):
            file.unlink()

    def steps(window):
        open_files(window, add_custom)
        window.session.trusted.add(script)
        (window.running.run if code == "kernel" else window.generating.generate)()
        while not sign.is_symlink():
            assert window.session.runner.busy
            QApplication.processEvents()
            time.sleep(0.01)
        assert sign.exists() and window.close()

    using(steps)
    assert not sign.exists() and not multiprocessing.active_children()


KILLED_DURING_A_SCRIPT = """
from ascend_gui.config.edits import set_value
from ascend_gui.window.shell.main_window import MainWindow

def show(window):
    window.session.edit(set_value(window.session.document, ("op_type",), "Mine"), "Rename")
    window.session.trusted.add(window.session.document.path.with_name("killer.py"))
    window.generating.generate()

MainWindow.show = show
"""


@linux_only
def test_a_killed_window_ends_a_users_script_and_keeps_the_edits(add_custom, tmp_path):
    sign = tmp_path / "pid"
    (tmp_path / "killer.py").write_text(
        f"import os, signal, time\nos.symlink(f'/proc/{{os.getpid()}}', {str(sign)!r})\n"
        "os.kill(int(os.environ['WINDOW']), signal.SIGTERM)\ntime.sleep(60)"
    )
    rewrite(add_custom, '"data_script": "",\n    "gen_data": false', '"data_script": "killer.py", "gen_data": true')
    for file in tmp_path.glob("*.bin"):  # data that exists would need consent
        file.unlink()
    ended = run(add_custom, before=f"os.environ['WINDOW'] = str(os.getpid()){KILLED_DURING_A_SCRIPT}")
    assert (ended.status, sign.is_symlink(), sign.exists()) == (-signal.SIGTERM, True, False), ended.err
    (draft,) = (state_folder() / "recovery").glob("*.json")
    assert "Mine" in draft.read_text()


def test_closing_the_window_during_a_write_leaves_the_old_file(using, tmp_path):

    huge = {"dtype": "float16", "shape": [1 << 29], "data_file": "x.bin"}
    config = write_config(tmp_path, "Mine", {"x": huge}, {})
    (tmp_path / "x.bin").write_bytes(b"precious")
    before = contents(tmp_path)

    def steps(window):
        open_files(window, config)
        runner = window.session.runner
        runner.start("generate", generate_missing(window.session.checked, Recipe(), force=True), pytest.fail)
        while not list(tmp_path.glob(".*.tmp")):
            assert runner.busy
            QApplication.processEvents()
        assert window.close()

    using(steps)
    assert contents(tmp_path) == before


def test_open_run_close_rounds_leave_nothing_behind(using, add_custom):
    """`python -m tests.abuse.rounds` measures the memory of 200."""

    def steps(window):
        counts = []
        for _ in range(8):
            one_round(window, add_custom)
            counts.append((len(window.findChildren(QObject)), len(QApplication.allWidgets()), len(gc.get_objects())))
        (*qt_before, before), (*qt_after, after) = counts[3], counts[-1]
        assert qt_after == qt_before and after - before < 4 * 100

    using(steps)


@pytest.mark.parametrize("name", ["../../../x", "<img src=x>", "=1+1"])
def test_a_name_stays_a_name(using, tmp_path, name):
    (folder := tmp_path / "a" / "b").mkdir(parents=True)
    x = np.arange(32, dtype=np.int32)
    config = write_config(folder, "AddCustom", {"x": x, "y": x}, {"z": 2 * x}, add_custom_attrs() | {name: name})
    for tensor in "xz":
        rewrite(config, f'"name": "{tensor}"', f'"name": "{name}{tensor}"')

    def steps(window):
        open_files(window, config)
        window.running.run()
        settle(window)
        for tab in range(window.views.tabs.count()):
            window.views.tabs.setCurrentIndex(tab)
            settle(window)
        labels = [label for label in window.findChildren(QLabel) if name in label.text()]
        assert labels
        tips = [widget.toolTip() for widget in window.findChildren(QWidget)]
        markup = [label.text() for label in labels if label.textFormat() != Qt.TextFormat.PlainText]
        assert not [text for text in (*markup, *tips) if "<img src=x>" in text]

    using(steps)
    written, owner = sorted(set(contents(tmp_path)) - {file.relative_to(tmp_path) for file in folder.iterdir()})
    assert written.parent == Path("a/b/debug_workspace/AddCustom/emulator/output")
    assert owner == written.parent.with_suffix(".owner")
