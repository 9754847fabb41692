"""Whatever goes wrong in a C++ kernel is told with the user's line, and leaves nothing behind."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from ascend_gui.errors import UserError
from tests.configs import rewrite
from tests.cpp.kernels import FIRST_LINE, write_body
from tests.cpp.test_kernel_file import COPY_IN, X, run

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="only ELF programs give the line of a crash")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("int a = 1 +;", "The build failed"),
        ("AscendC::Frobnicate(ub, ub, 64);", "Frobnicate is not emulated"),
        ("Frobnicate(ub, 64);", "If Frobnicate is a call of Ascend C, it is not emulated"),
        ("Add(ub, ub, 64);", "If CANN has this form of Add, it is not emulated"),
        ("ub.SetValue(0, pipe);", "The build failed"),
        ('#include "nowhere.h"', "give its folder with -I"),
    ],
)
def test_a_build_error_names_the_line(cli, tmp_path, line, said):
    ran = cli("run", write_body(tmp_path, line, X, X), "--kernel", "kernel.cpp")
    assert ran.status == 2 and f"kernel.cpp:{FIRST_LINE}:" in ran.err and said in ran.err and line in ran.err


FAULTS = [
    ("Adds(ub[1], ub, 1.0f, 8);", "not a multiple of 32"),
    ("TQue<TPosition::VECIN, 1> queue; queue.AllocTensor<float>();", "Call InitBuffer first"),
    ("LocalTensor<float> none; Adds(none, ub, 1.0f, 8);", "has no buffer"),
    ("float own[8]; x.SetGlobalBuffer(own); DataCopy(ub, x, 8);", "not in the device's memory"),
    ("ub(0) = 1 / zero;", "divided by 0"),
    ('ascendc_assert(zero > 1, "zero is %d", zero);', "zero > 1: zero is 0"),
    ("zp[100000000] = 1;", "far outside"),
    ("*(volatile int*)(long)zero = 1;", "the program crashed"),
    ("__builtin_abort();", "the program aborted"),
    ("struct Deep { static int down(int n) { return down(n + 1) + n; } }; Deep::down(zero);", "stack overflowed"),
    ("while (!zero) {}", "still running"),
    ("while (!zero) Adds(ub, ub, 1.0f, 8);", "still running"),
]


@ON_LINUX
@pytest.mark.parametrize("number", range(len(FAULTS)), ids=[said for _line, said in FAULTS])
def test_a_fault_names_the_line_and_keeps_the_trace(cli, tmp_path_factory, number):
    """One program has all the faults, so that it is built once."""
    (folder := tmp_path_factory.getbasetemp() / "faults").mkdir(exist_ok=True)
    body = "\n".join([COPY_IN, *(f"if (which == {at}) {{ {line} }}" for at, (line, _said) in enumerate(FAULTS))])
    config = write_body(folder, body, X, X, {"which": number, "zero": 0})
    ran = cli("run", config, "--kernel", folder / "kernel.cpp", "--timeout", 1 if "while" in FAULTS[number][0] else 50)
    assert ran.status == 2 and f"kernel.cpp:{FIRST_LINE + 1 + number}" in ran.err and FAULTS[number][1] in ran.err
    if "while" not in FAULTS[number][0]:
        with pytest.raises(UserError) as stopped:
            run(config, "kernel.cpp")
        assert [record.name for record in stopped.value.trace[:2]] == ["DataCopy", "PipeBarrier"]


def test_a_kernel_that_exits_is_no_pass(cli, tmp_path):
    config = write_body(tmp_path, "_Exit(0);", X, np.zeros(64, "f4"))
    rewrite(tmp_path / "kernel.cpp", "using namespace", "#include <stdlib.h>\nusing namespace")
    ran = cli("run", config, "--kernel", "kernel.cpp")
    assert ran.status == 2 and "ended the program, with status 0" in ran.err


def test_a_python_kernel_stops_at_the_timeout_too(cli, tmp_path):
    config = write_body(tmp_path, "", X, X)
    (tmp_path / "slow.py").write_text("import time\n\ndef slow(x, z):\n    time.sleep(100)\n")
    ran = cli("run", config, "--kernel", "slow.py", "--timeout", 0.2)
    assert ran.status == 2 and "slow.py:4: the program was still running" in ran.err


@ON_LINUX
def test_the_program_and_its_forks_end_when_we_are_killed(tmp_path):
    config = write_body(tmp_path, 'fork(); printf("%d\\n", getpid()); while (true) {}', X, X)
    (tmp_path / "kernel.cpp").write_text(
        "#include <unistd.h>\n" + (tmp_path / "kernel.cpp").read_text().replace("printf", "::printf")
    )
    command = [sys.executable, "-u", "-m", "ascend_gui", "run", config, "--kernel", "kernel.cpp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": str(tmp_path)}) as ours:
        processes = [Path(f"/proc/{int(ours.stdout.readline())}/cmdline") for _ in range(2)]
        ours.kill()
    deadline = time.monotonic() + 30
    while any(each.exists() and each.read_bytes() for each in processes):
        assert time.monotonic() < deadline
        time.sleep(0.05)
