"""./run, on a pretended machine: no test installs anything."""

import importlib
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="pretends to be Debian")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "packaging")
    monkeypatch.setenv("ASCEND_GUI_VENV", str(venv := tmp_path / "venv"))
    bootstrap = importlib.reload(importlib.import_module("bootstrap"))
    machine = SimpleNamespace(commands=[], started=[], lacking=set(), has_qt_wheel=True, run=bootstrap.main)
    machine.bootstrap, machine.has_compiler = bootstrap, True

    def succeeds(*command):
        machine.commands.append(" ".join(command))
        if "venv" in command:
            (venv / "bin").mkdir(parents=True)
            (venv / "bin" / "pip").touch()
            (program := venv / "bin" / "ascend-gui").write_text(f'#!/bin/sh\n"{sys.executable}" -m ascend_gui "$@"')
            program.chmod(0o755)
        if "--editable" in command and "--no-deps" not in command:
            if not machine.has_qt_wheel:
                return False
            (venv / "lib/python3/site-packages/PySide6").mkdir(parents=True, exist_ok=True)
        return machine.has_compiler or "ascend_gui.cpp.compiler" not in command

    monkeypatch.setattr(bootstrap, "succeeds", succeeds)
    monkeypatch.setattr(bootstrap, "loads", lambda library: library not in machine.lacking)
    monkeypatch.setattr(bootstrap.shutil, "which", lambda name: name == "apt-get")
    monkeypatch.setattr(os, "execv", lambda program, arguments: machine.started.append(arguments[1:]))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    return machine


def status_of(machine, *arguments):
    with pytest.raises(SystemExit) as ended:
        machine.run(list(arguments))
    return ended.value.code


def test_a_second_start_skips_the_set_up_until_the_project_changes(machine, tmp_path, monkeypatch):
    machine.run(["a b.json"])
    assert [command.split()[2] for command in machine.commands] == [
        "venv",
        "pip",
        "compileall",
        "ascend_gui.cpp.compiler",
    ]
    machine.commands.clear()
    machine.run([])
    assert (machine.commands, machine.started) == ([], [["a b.json"], []])
    (tmp_path / "changed.toml").touch()
    monkeypatch.setattr(machine.bootstrap, "PROJECT", tmp_path / "changed.toml")
    machine.run([])
    assert [command.split()[2] for command in machine.commands] == ["pip", "compileall"]


def test_without_a_display_the_sample_runs_in_the_terminal(machine, monkeypatch, capfd):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert status_of(machine) == 0
    out, err = capfd.readouterr()
    assert ("29 of 32" in out, "no display" in err) == (True, True)
    assert status_of(machine, "mine.json") == 2
    machine.run(["--screenshot", "x.png"])
    assert machine.started == [["--screenshot", "x.png"]]


def test_missing_libraries_are_named_and_never_installed_unasked(machine, capfd):
    machine.lacking = {"libEGL.so.1", "libxcb-cursor.so.0"}
    assert status_of(machine, "mine.json") == 2
    assert "sudo apt-get install -y libegl1 libxcb-cursor0\n" in capfd.readouterr().err
    machine.run(["check", "mine.json"])
    assert machine.started and not any("apt-get" in command for command in machine.commands)


def test_without_a_wheel_of_qt_the_rest_is_installed(machine, capfd):
    machine.has_qt_wheel = False
    machine.run(["check", "mine.json"])
    (rest,) = (command for command in machine.commands if "numpy>=" in command)
    assert "PySide6" not in rest and "pyqtgraph" not in rest and machine.started
    assert status_of(machine, "mine.json") == 2
    assert "PySide6 could not be installed" in capfd.readouterr().err


def test_it_knows_every_command_that_needs_no_window(machine):
    from ascend_gui.cli.arguments import COMMANDS

    assert set(COMMANDS) - machine.bootstrap.COMMANDS == {"open"}


@pytest.mark.parametrize(("arguments", "answer", "installs"), [(["test"], "n", True), ([], "", True), ([], "n", False)])
def test_a_compiler_is_offered_once_where_there_is_none(machine, monkeypatch, arguments, answer, installs):
    machine.has_compiler = False
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("builtins.input", lambda question: answer)
    for _start in range(2):
        machine.run(arguments)
    assert sum(command.endswith("[compiler]") for command in machine.commands) == installs
