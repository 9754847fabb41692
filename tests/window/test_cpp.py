"""A C++ kernel file, an operator project and a folder with a main(), each run from the window."""

import shutil
import sys
from pathlib import Path

import pytest
from PySide6.QtWidgets import QLabel, QMessageBox

from ascend_gui.cpp.programs.folder import read_program
from ascend_gui.window.run import compiler_offer
from ascend_gui.window.shell.app import settle
from ascend_gui.workflows.configs.samples import copy_samples
from tests.configs import rewrite
from tests.cpp.kernels import write_add
from tests.window.dialogs import answering
from tests.window.driving import click, click_command, open_files, press

Button = QMessageBox.StandardButton


def line_of(file, words):
    return next(number for number, line in enumerate(file.read_text().splitlines(), 1) if words in line)


def marked(window):
    return [(window.source.path, mark.line, mark.tone) for mark in window.source.editor.marks]


def run(window):
    with answering(window, Button.Yes):
        click_command(window, "run.run")


def open_kernel(window, folder):
    open_files(window, write_add(folder))
    window.running.bar.use_file(folder / "add.cpp")
    return folder / "add.cpp", "Add(z, x, y, tile)", "Sub(z, x, y, tile)"


def open_project(window, folder):
    open_files(window, *copy_samples(["cpp_axpy"], folder))
    return window.session.checked.kernel.file, "Add(z, z, y, count)", "Sub(z, z, y, count)"


def open_program(window, folder):
    shutil.copytree(Path(__file__).parents[1] / "cpp/programs/twice", folder / "twice")
    window.session.open_program(read_program(folder / "twice"))
    return folder / "twice/twice.asc", "Muls(tile, tile, half(factor), 128)", "Adds(tile, tile, half(factor), 128)"


ALL_WAYS = pytest.mark.parametrize("open_it", [open_kernel, open_project, open_program])


@ALL_WAYS
def test_a_wrong_element_leads_to_its_line_and_a_save_mends_the_verdict(window, tmp_path, qtbot, open_it):
    file, right, wrong = open_it(window, tmp_path)
    rewrite(file, right, wrong)
    with answering(window, Button.Cancel):
        click_command(window, "run.run")
    assert window.session.outcome is None
    run(window)
    assert "Mismatch" in window.data.sidebar.headline.text() and window.data.canvas.errors
    window.data.navigator.go(130)
    settle(window)
    click(window, window.data.sidebar.element.jump)
    assert window.source.isVisible() and marked(window) == [(file, line_of(file, wrong), "accent")]
    page = window.steps.page
    assert page.call.text().startswith(wrong[:3]) and " = " in page.caption.text()  # which needs the replay
    rewrite(file, wrong, right)
    qtbot.waitUntil(lambda: window.data.sidebar.headline.text() == "✓ Pass", timeout=50_000)


@ALL_WAYS
def test_a_compile_error_is_marked_and_has_the_compilers_words(window, tmp_path, open_it):
    file, right, _wrong = open_it(window, tmp_path)
    rewrite(file, right, "int broken = nowhere")
    run(window)
    assert marked(window) == [(file, line_of(file, "nowhere"), "bad")]
    assert "error: " in (log := window.output.toPlainText()) and window.output.isVisible()
    assert not any(words in log for words in ("build failed", "generated.cpp", str(tmp_path)))
    sayers = [each for each in window.findChildren(QLabel) if each.isVisible() and "nowhere" in each.text()]
    assert sayers == [window.data.sidebar.detail]
    click(window, window.data.sidebar.to_line)
    assert "nowhere" in window.source.editor.textCursor().block().text()


@ALL_WAYS
def test_cancel_stops_an_endless_loop_with_the_steps_before_it(window, tmp_path, qtbot, open_it):
    file, right, _wrong = open_it(window, tmp_path)
    rewrite(file, right, f'{right}; AscendC::printf("looping\\n");\nfor (volatile int spin = 0;; spin = 1) {{}}')
    window.session.trusted.update([file, file.parent])
    window.running.run()
    qtbot.waitUntil(lambda: "looping" in window.output.toPlainText(), timeout=50_000)
    window.running.cancel()
    press(window, "F12")
    assert (file, line_of(file, "spin"), "bad") in marked(window)
    page = window.steps.page
    page.player.go(max(step for step, record in enumerate(page.player.run.trace) if record.writes))
    assert page.call.text().startswith(right[:3]) and page.operands.views[0].values


def test_a_projects_tiling_is_shown_and_its_host_code_is_marked(window, tmp_path, qtbot):
    kernel, *_texts = open_project(window, tmp_path)
    host = kernel.parents[1] / "op_host" / kernel.name
    run(window)
    assert window.tiling.isVisible() and "tileLength" in window.tiling.fields.text()
    assert not window.running.bar.cores_box.isEnabled()
    rewrite(host, "    AxpyTilingData tiling;", "    *(int*)nullptr = 1;\n    AxpyTilingData tiling;")
    qtbot.waitUntil(lambda: window.session.stop is not None, timeout=50_000)
    assert marked(window) == [(host, line_of(host, "nullptr = 1"), "bad")]


@pytest.mark.parametrize(
    ("fault", "headline"),
    [
        ("status", "✗ Fail"),
        ("no_launch", "Not checked"),
        ("no_golden no_file own_check", "✓ Pass"),
        ("no_golden", "Not checked"),
    ],
)
def test_a_programs_verdict_is_more_than_its_values(window, tmp_path, monkeypatch, fault, headline):
    monkeypatch.setenv("FAULT", fault)
    open_program(window, tmp_path)
    run(window)
    assert window.data.sidebar.headline.text() == headline


@pytest.mark.skipif(sys.platform == "win32", reason="it hides the compiler with a link")
def test_a_missing_compiler_is_offered_and_the_run_goes_on(window, tmp_path, monkeypatch):
    (tools := tmp_path / "tools").mkdir()
    (hiding := tmp_path / "hiding").mkdir()
    (hiding / "sitecustomize.py").write_text("import sys\nsys.modules['ziglang'] = None\n")
    if not (compiler := shutil.which("g++")):
        pytest.skip("g++ stands in for the compiler that is installed")
    for tool in ("as", "ld"):
        (tools / tool).symlink_to(shutil.which(tool))
    install = f"import os; os.symlink({compiler!r}, {str(tools / 'g++')!r}); print('installed it')"
    monkeypatch.setattr(compiler_offer, "INSTALL_COMMAND", (sys.executable, "-c", install))
    monkeypatch.setenv("PATH", str(tools))
    monkeypatch.setenv("PYTHONPATH", str(hiding), prepend=":")
    monkeypatch.delenv("CXX", raising=False)
    open_kernel(window, tmp_path)
    with answering(window, Button.Yes, Button.Cancel):
        click_command(window, "run.run")
    assert "need a compiler" in window.session.run_failure and not (tools / "g++").exists()
    with answering(window, Button.Yes):
        click_command(window, "run.run")
    assert window.data.sidebar.headline.text() == "✓ Pass"
