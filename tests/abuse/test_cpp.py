"""C++ kernels that misbehave, and a cache of builds that is damaged, unusable or shared."""

import json
import os
import subprocess
import sys
from random import Random

import numpy as np
import pytest

from ascend_gui.cpp.child import Child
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


MANY_CALLS = """TQue<QuePosition::VECIN, 1> queue; pipe.InitBuffer(queue, 1, 256); auto in = queue.AllocTensor<float>();
DataCopyPad(in, x, DataCopyExtParams{1, 256, 0, 0, 0}, DataCopyPadExtParams<float>{true, 0, 0, 0});
queue.EnQue(in); in = queue.DeQue<float>();
Muls(ub, in, 2.f, 64); Add(ub, ub, in, 64, 1, {1, 1, 1, 8, 8, 8}); ReduceSum(ub[64], ub, ub[128], 64);
DataCopy(z, ub, 56); zp[60] = xp[1] + ub.GetValue(0); queue.FreeTensor(in);"""
WRONG_WORDS = 0, 1, -1, -7, 3, 33, 255, 1 << 16, 1 << 31, 1 << 40, -(1 << 63), (1 << 63) - 1


def test_a_wrong_word_in_the_childs_log_gives_a_result_or_one_message(cli, tmp_path, monkeypatch):
    config, random, read_log = write_body(tmp_path, MANY_CALLS, X, X), Random(0), Child.calls

    def spoilt(child):
        nonlocal place
        words = yield from read_log(child)
        if 0 <= place < len(words):
            words[place] = random.choice(WRONG_WORDS)
        place -= len(words)
        return words

    monkeypatch.setattr(Child, "calls", spoilt)
    for place in random.sample(range(200), 40):  # noqa: B007
        assert "Traceback" not in cli("run", config, "--kernel", "kernel.cpp", "--timeout", 5).err


def test_a_view_before_the_start_of_ub_is_a_fault(cli, tmp_path):
    """Such a tensor comes of an overwritten variable."""
    body = """auto bad = ub[8];
    for (auto* at = (int64_t*)&bad; at < (int64_t*)(&bad + 1); ++at) if (*at == 8 * 32) *at = -(1LL << 40);
    Adds(ub, bad, 1.f, 8);"""
    ran = cli("run", write_body(tmp_path, body, X, X), "--kernel", "kernel.cpp")
    assert ran.status == 2 and "before the start of its tensor" in ran.err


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
