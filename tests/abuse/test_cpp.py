"""C++ kernels that misbehave, and a cache of builds that is damaged, unusable or shared."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from ascend_gui.cpp.compiler import find_compiler
from ascend_gui.errors import UserError
from ascend_gui.jobs import run_job
from tests.abuse.programs import assert_refused, capped, linux_only, run
from tests.cpp.kernels import write_add, write_body

X = np.arange(64, dtype="f4")
ABUSES = [
    ('for (;;) ::printf("%1000000d", 1);', "more than 64 MiB"),
    ("for (;;) new char[1 << 30];", "aborted"),
    ("if (!fork()) for (;;) pause(); else __builtin_trap();", "ended by SIG"),
    ('for (int at = 0; at < 64; ++at) write(at, "rrrr\\xff garbage", 12); _exit(0);', "kernel"),
    ("for (int at = 0; at < 64; ++at) close(at); for (;;) pause();", "kernel"),
]


@pytest.mark.skipif(sys.platform != "linux", reason="it forks, and needs the limit on memory")
@pytest.mark.parametrize("number", range(len(ABUSES)), ids=[line[:24] for line, _said in ABUSES])
def test_a_kernel_that_misbehaves_gives_one_message(cli, tmp_path_factory, number):
    """One program has them all, so that it is built once."""
    (folder := tmp_path_factory.getbasetemp() / "abuses").mkdir(exist_ok=True)
    body = "\n".join(f"if (which == {at}) {{ {line} }}" for at, (line, _said) in enumerate(ABUSES))
    config, kernel = write_body(folder, body, X, X, {"which": number}), folder / "kernel.cpp"
    kernel.write_text("#include <unistd.h>\n" + kernel.read_text())
    ran = cli("run", config, "--kernel", kernel, "--timeout", 20)
    assert ran.status == 2 and ABUSES[number][1] in ran.err and "Traceback" not in ran.err


def test_two_runs_share_a_new_cache_and_a_third_mends_it(cli, tmp_path, monkeypatch):
    config, cache = write_add(tmp_path), tmp_path / "cache"
    monkeypatch.setenv("ASCEND_GUI_CACHE", str(cache))
    command = [sys.executable, "-m", "ascend_gui", "run", config, "--kernel", tmp_path / "add.cpp", "--json"]
    runs = [subprocess.Popen([*command, "-w", tmp_path / name], stdout=subprocess.PIPE) for name in "ab"]
    assert [json.loads(each.communicate()[0])["results"][0]["passed"] for each in runs] == [True, True]
    for file in filter(os.path.isfile, cache.rglob("*")):
        if file.suffix != ".sum":
            os.truncate(file, file.stat().st_size // 2)
    assert cli("run", config, "--kernel", tmp_path / "add.cpp").status == 0


@linux_only
def test_a_full_cache_is_named(tmp_path):
    line = "run", write_add(tmp_path), "--kernel", "add.cpp"
    ended = run(*line, before=capped(FSIZE=16), ASCEND_GUI_CACHE="cache", PYTHONDONTWRITEBYTECODE="1")
    assert_refused(ended, "Set ASCEND_GUI_CACHE")


@linux_only
@pytest.mark.parametrize(("trouble", "said"), [("No space left on device", "out of disk space"), ("Killed", "CXX is")])
def test_a_compiler_is_tried_again_after_a_passing_failure(tmp_path, monkeypatch, trouble, said):
    (compiler := tmp_path / "cxx").write_text('#!/bin/sh\necho "$TROUBLE"; test -z "$TROUBLE"')
    compiler.chmod(0o755)
    for name, value in {"CXX": compiler, "ASCEND_GUI_CACHE": tmp_path, "TROUBLE": trouble}.items():
        monkeypatch.setenv(name, str(value))
    with pytest.raises(UserError, match=said):
        run_job(find_compiler())
    monkeypatch.delenv("TROUBLE")
    assert run_job(find_compiler()).command == (str(compiler),)


def test_a_cache_that_cannot_be_written_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("ASCEND_GUI_CACHE", str(config := write_add(tmp_path)))
    ran = cli("run", config, "--kernel", tmp_path / "add.cpp")
    assert ran.status == 2 and "Set ASCEND_GUI_CACHE" in ran.err
