"""Odd paths and locales, Ctrl+C, output that cannot be written, and machines without Qt."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.abuse.programs import assert_refused, command, linux_only, run
from tests.cli.test_convert import PARAM
from tests.configs import add_custom_attrs, rewrite, write_config

pytestmark = linux_only
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
NO_QT = "sys.modules.update(PySide6=None, pyqtgraph=None)"
EACH_LINE = """
from ascend_gui.cli import main
sys.exit(int([main(line.split("|")) for line in sys.argv[2:]] != eval(sys.argv[1])))
"""


def whole_job(folder):
    """Every command but `open`, with its exit code."""
    x = np.arange(32, dtype=np.int32)
    folder.mkdir()
    config = write_config(folder, "AddCustom", {"x": x, "y": x}, {"z": 2 * x}, add_custom_attrs())
    rewrite(config, '"name": "memory"', '"name": "内存"')
    (folder / "source.json").write_text(json.dumps(PARAM | {"op_type": "挑选"}))
    return {
        f"samples|{folder}/samples": 0,
        f"check|{config}": 0,
        f"run|{config}|--report|{folder}/run.html": 1,
        f"run|{config}|--json": 1,
        f"compare|{folder}/x.bin|{folder}/z.bin|--dtype|int32|--report|{folder}/pair.html": 1,
        f"convert|{folder}/source.json|-o|{folder}/new.json": 0,
        f"json|convert|--binary-op-json|{folder}/source.json|--converted-json|{folder}/other.json": 0,
        f"generate|{config}|--force": 0,
    }


@pytest.mark.parametrize(
    ("name", "variables"),
    [
        ("算子 it's [1] 100%", {}),
        ("算子 a", ASCII_LOCALE),
        ("算子 a", {"PYTHONIOENCODING": "gbk"}),
        (os.fsdecode("算子".encode("gbk")), {}),
    ],
    ids=["chinese", "ascii locale", "gbk terminal", "gbk name"],
)
def test_every_command_takes_any_path_in_any_locale_without_qt(tmp_path, name, variables):
    lines = whole_job(tmp_path / name)
    ended = run(list(lines.values()), *lines, before=NO_QT + EACH_LINE, **variables)
    assert ended.status == 0, ended.err
    assert json.loads((tmp_path / name / "new.json").read_bytes())["op_type"] == "挑选"


def test_a_file_name_that_the_locale_cannot_spell(add_custom):
    rewrite(add_custom, '"name": "z"', '"name": "输出"')
    assert_refused(run("run", add_custom, **ASCII_LOCALE), "PYTHONUTF8=1")


def test_a_printed_config_is_json_in_any_locale(tmp_path):
    (tmp_path / "source.json").write_text(json.dumps(PARAM | {"op_type": "é挑\x85😀"}))
    assert json.loads(run("convert", "source.json", **ASCII_LOCALE).out)["op_type"] == "é挑\x85😀"


def test_help_prints_in_any_locale():
    assert run("--help", **ASCII_LOCALE | {"LANGUAGE": "zh_CN"}).status == 0


def test_open_names_what_is_missing():
    assert_refused(run("open", before=NO_QT), "pip install PySide6-Essentials pyqtgraph")
    bare = {"QT_QPA_PLATFORM": "", "WAYLAND_DISPLAY": ""}
    assert_refused(run("open", DISPLAY="", **bare), "no display")
    assert_refused(run("open", DISPLAY="nonsense", **bare), "nonsense does not answer")


def test_a_system_library_that_does_not_load_is_named(tmp_path):
    (tmp_path / "libxcb-cursor.so.0").touch()
    ended = run("open", QT_QPA_PLATFORM="xcb", DISPLAY="nonsense", LD_LIBRARY_PATH=str(tmp_path))
    assert_refused(ended, "libxcb-cursor.so.0")


def test_a_screenshot_needs_no_display_and_says_nothing(tmp_path):
    ended = run("--screenshot", "窗口 1.png", QT_QPA_PLATFORM="", DISPLAY="", WAYLAND_DISPLAY="", LC_ALL="C.UTF-8")
    assert (ended.status, ended.err) == (0, "")
    assert (tmp_path / "窗口 1.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("line", ["run config.json", "check config.json --json", "--help"])
def test_a_closed_pipe_ends_quietly(add_custom, line):
    reader, writer = os.pipe()
    os.close(reader)
    ended = run(*line.split(), stdout=writer, PYTHONUNBUFFERED="")
    os.close(writer)
    assert (ended.status, ended.err) == (2, "")


def test_output_to_a_full_disk(add_custom):
    with Path("/dev/full").open("w") as full:
        assert_refused(run("run", add_custom, stdout=full, PYTHONUNBUFFERED=""), "No space left")


def test_no_output_at_all(add_custom):
    ended = run("run", add_custom, prefix=("sh", "-c", 'exec "$@" >&-', "sh"))
    assert (ended.status, ended.err) == (1, "")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("line", ["generate config.json --force", "run config.json --kernel slow.py"])
def test_a_signal_ends_a_users_code_too(add_custom, tmp_path, line, stop):
    code = "import os, time\ndef kernel(*tensors):\n    print(os.getpid(), flush=True)\n    time.sleep(100)\n"
    (tmp_path / "slow.py").write_text(code + "if __name__ == '__main__': kernel()")
    rewrite(add_custom, '"data_script": "",\n    "gen_data": false', '"data_script": "slow.py", "gen_data": true')
    heeding = "signal.signal(signal.SIGINT, signal.default_int_handler); signal.signal(signal.SIGHUP, signal.SIG_DFL)"
    arguments, environment = line.replace("slow.py", "slow.py:kernel").split(), os.environ | {"PYTHONUNBUFFERED": "1"}
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command(*arguments, before=heeding), env=environment, **pipes) as program:
        worker = int(program.stdout.readline())
        program.send_signal(stop)
        assert (program.wait(60), program.stderr.read()) == (128 + stop, b"")
    assert not Path(f"/proc/{worker}").exists()


def test_a_bug_of_ours_is_not_taken_for_a_mismatch(cli, add_custom, monkeypatch):
    monkeypatch.setattr("ascend_gui.workflows.run.files.run_case", None)
    monkeypatch.setattr(sys, "excepthook", sys.__excepthook__)
    ended = cli("run", add_custom)
    assert (ended.status, "TypeError" in ended.err, "bug report" in ended.err) == (2, True, True)
