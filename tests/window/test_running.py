import multiprocessing
import re

import pytest

from ascend_gui.emulator.machine.lineage import Place, output_memory, walk_back
from ascend_gui.window.shell.app import settle
from ascend_gui.window.state import trust
from tests.configs import rewrite
from tests.kernels import write_kernel_case
from tests.window.driving import click_command, open_files, press


@pytest.fixture
def questions(monkeypatch):
    """Answers No the first time, and then Yes."""
    asked = []

    def confirm(parent, question):
        asked.append(question)
        return len(asked) > 1

    monkeypatch.setattr(trust, "confirm", confirm)
    return asked


@pytest.fixture
def config(window, tmp_path):
    open_files(window, path := write_kernel_case(tmp_path))
    window.running.bar.use_file(tmp_path / "mine.py")
    return path


def test_a_kernel_runs_only_when_told_and_allowed(window, config, questions, tmp_path):
    session, bar = window.session, window.running.bar
    bar.cores_box.setValue(4)
    settle(window)
    assert (bar.kernel_box.currentText(), session.result, session.checked.errors) == ("mine.py:scaled_sum", None, [])
    click_command(window, "run.run")
    assert (session.result, str(tmp_path / "mine.py") in questions[0]) == (None, True)

    click_command(window, "run.run")
    result = session.result
    assert result.outputs[0].file.read_bytes() == (tmp_path / "z.bin").read_bytes()
    assert window.output.toPlainText().splitlines() == [f"core {index}" for index in range(4)]
    steps = walk_back(result.trace, Place(output_memory(result.trace, "z"), 300 * 32, 32))
    assert {(place.memory.name, place.start // 32) for place, writer in steps if not writer} == {("x", 300), ("y", 300)}
    assert len(result.trace.allocations) == 4 * 6

    session.recheck()
    assert session.result is result
    bar.cores_box.setValue(2)
    assert session.result is None


def test_an_endless_loop_is_cancelled_at_its_line_and_keeps_its_steps(window, config, tmp_path, qtbot):
    rewrite(tmp_path / "mine.py", '    print("core", asc.get_block_idx())', '    print("in")\n    while True: pass')
    window.session.trusted.add(tmp_path / "mine.py")
    window.running.run()
    qtbot.waitUntil(lambda: "in" in window.output.toPlainText(), timeout=30_000)
    window.running.cancel()
    press(window, "F12")
    assert not multiprocessing.active_children()
    assert re.search(r"mine.py:\d+: the program was still running", window.session.run_failure)
    page = window.steps.page
    page.player.nudge_step(-3)
    assert page.call.text().startswith("DataCopy(zGm") and page.operands.views[0].values


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 / 0", "mine.py:12: ZeroDivisionError"),
        ("__import__('os')._exit(3)", "status 3"),
        ("__import__('ctypes').pythonapi._exit(4)", "status 4"),
    ],
)
def test_a_failing_kernel_is_explained(window, config, tmp_path, line, message):
    rewrite(tmp_path / "mine.py", "total // asc.get_block_num()", line)
    window.session.trusted.add(tmp_path / "mine.py")
    click_command(window, "run.run")
    assert message in window.session.run_failure


def test_choices_are_remembered_for_each_config(window, config, tmp_path):
    bar = window.running.bar
    bar.chip_box.setCurrentText("Ascend310P3")
    bar.cores_box.setValue(2)
    (tmp_path / "other").mkdir()
    open_files(window, write_kernel_case(tmp_path / "other"))
    assert (window.session.chip, bar.cores, window.session.checked.kernel) == (None, None, None)
    open_files(window, config)
    checked = window.session.checked
    assert (checked.chip.name, checked.cores, str(checked.kernel)) == ("Ascend310P3", 2, "mine.py:scaled_sum")
