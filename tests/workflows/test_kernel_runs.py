import compileall
import ntpath
import os
import pickle
import subprocess
import sys
from multiprocessing.connection import Connection

import numpy as np
import pytest

from ascend_gui.config.document import Document
from ascend_gui.errors import UserError
from ascend_gui.jobs import run_job
from ascend_gui.presenters.steps.steppable_run import SteppableRun
from ascend_gui.workflows.configs import kernels
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.kernels import KernelName
from ascend_gui.workflows.run.child_process import emulate_in_child
from ascend_gui.workflows.run.files import emulate
from ascend_gui.workflows.run.stop import or_stop
from tests.configs import rewrite, write_config

KERNEL = """\
import sys
from pathlib import Path

import numpy as np

here = Path(__file__).parent
sys.path.append(str(here / "common"))
import far
import near


def kernel(x, z):
    import colorsys
    import late

    (here / "log.txt").write_text("ran")
    print(near.VALUE, far.VALUE, np.load(here / "table.npy"), (here / "log.txt").read_text())
"""
READ = ["x.bin", "k.py", "near.py", "late.py", "common/far.py", "table.npy"]


def write_project(folder, value=1):
    (folder / "common").mkdir(parents=True)
    (folder / "k.py").write_text(KERNEL)
    for name in ("near.py", "late.py", "common/far.py"):
        (folder / name).write_text(f"VALUE = {value}\n")
    np.save(folder / "table.npy", 7)
    config = write_config(folder, "Mine", {"x": np.ones(8, "i4")}, {"z": np.zeros(8, "i4")})
    return check(Document.load(config), kernel=KernelName(folder / "k.py"))


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_result_knows_each_file_of_the_users_that_it_read(tmp_path, is_compiled):
    checked = write_project(tmp_path)
    if is_compiled:
        compileall.compile_dir(tmp_path, quiet=1)
    result = run_job(emulate_in_child(checked, str))
    assert (set(result.made_from), result.changed_files) == ({tmp_path / name for name in READ}, [])
    rewrite(tmp_path / "common/far.py", "1", "22")
    assert result.changed_files == [tmp_path / "common/far.py"]


def test_an_edit_of_the_same_size_in_the_same_second_is_run(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    checked = write_project(tmp_path)
    for value in (1, 2):
        (tmp_path / "near.py").write_text(f"VALUE = {value}\n")
        os.utime(tmp_path / "near.py", (1000, 1000))
        run_job(emulate(checked))
    assert capsys.readouterr().out == "1 1 7 ran\n2 1 7 ran\n"


def test_a_module_from_another_folder_does_not_reach_the_next_kernel(tmp_path, capsys):
    for value in (3, 4):
        run_job(emulate(write_project(tmp_path / str(value), value)))
    assert capsys.readouterr().out == "3 3 7 ran\n4 4 7 ran\n"


def test_broken_json_with_a_kernel_gets_its_message(tmp_path):
    checked = write_project(tmp_path)
    broken = check(Document('{"op_type" 1}', checked.document.path), kernel=checked.kernel)
    assert pickle.loads(pickle.dumps(broken)).document.parsed.offset == 11
    with pytest.raises(UserError, match=r"config\.json:1:12"):
        run_job(emulate_in_child(broken, str))


@pytest.mark.skipif(sys.platform == "win32", reason="imitates Windows")
def test_a_pipe_that_breaks_as_on_windows_gets_a_message(tmp_path, monkeypatch):
    def poll(*_):
        raise BrokenPipeError

    monkeypatch.setattr(Connection, "poll", poll)
    with pytest.raises(UserError, match="before it had a result"):
        run_job(emulate_in_child(write_project(tmp_path), str))


def test_an_error_within_lib_as_on_windows_is_told_with_the_users_line(tmp_path, monkeypatch):
    (library := tmp_path / "venv/Lib/library.py").parent.mkdir(parents=True)
    library.write_text("raise ValueError\n")
    (tmp_path / "k.py").write_text(f"import runpy\nrunpy.run_path({str(library)!r})\ndef kernel(): ...\n")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "venv"))
    monkeypatch.setattr(os.path, "normcase", ntpath.normcase)
    with pytest.raises(UserError, match=r"k\.py:2: ValueError"), kernels.loaded(KernelName(tmp_path / "k.py")):
        pass


def test_a_cpp_kernel_is_neither_checked_nor_run_as_the_built_in(cli, tmp_path):
    x = np.ones(8, "f4")
    info = '"kernel_info": {"kernel_source": "add_custom.cpp", "kernel_name": "add", "kernel_includes": []}, "inputs"'
    config = write_config(tmp_path, "AddCustom", {"x": x, "y": x, "tiling": np.ones(2, "u4")}, {"z": 2 * x})
    rewrite(config, '"inputs"', info)
    assert cli("check", config).status == 0
    config = write_config(tmp_path, "AddCustom", {"x": x, "y": x}, {"z": 2 * x})
    assert cli("run", config).status == 0
    rewrite(config, '"inputs"', info)
    ran = cli("run", config)
    assert (ran.status, ran.out, "add_custom.cpp" in ran.err) == (2, "", True)


def test_a_kernel_cannot_end_the_command_with_a_pass(tmp_path):
    checked = write_project(tmp_path)
    (tmp_path / "k.py").write_text("import os\ndef kernel(x, z):\n    os._exit(0)\n")
    command = [sys.executable, "-m", "ascend_gui", "run", checked.document.path, "--kernel", tmp_path / "k.py"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.returncode, "k.py:3" in ended.stderr) == (2, True)


@pytest.mark.parametrize("ending", ["", "    1 / 0\n"])
def test_steps_does_not_replay_after_an_import_has_changed(tmp_path, ending):
    checked = write_project(tmp_path)
    (tmp_path / "k.py").write_text(
        KERNEL + "    from ascend_gui import asc\n    asc.pipe_barrier(asc.PipeID.PIPE_ALL)\n" + ending
    )
    outcome = run_job(or_stop(emulate_in_child(checked, str)))
    run = SteppableRun.of(checked, outcome)
    assert run.is_kernel_unchanged
    rewrite(tmp_path / "near.py", "1", "22")
    assert not run.is_kernel_unchanged
