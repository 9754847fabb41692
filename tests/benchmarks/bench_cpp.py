"""C++ kernels, in wall time: beside the same kernel in Python, plain C, a built-in operator, and the compiler alone."""

import os
import subprocess
import sys
from importlib.util import find_spec
from itertools import count

import numpy as np

from ascend_gui.bundled import resource
from ascend_gui.cpp.compiler import find_compiler
from ascend_gui.cpp.headers import generated_folder
from ascend_gui.jobs import run_job
from ascend_gui.tuning import rare_garbage_collection
from tests.benchmarks.timing import Timing, fastest, process_seconds
from tests.configs import write_config
from tests.cpp.kernels import ADD, write_add, write_body
from tests.cpp.test_kernel_file import run

TILES, CALLS = 20_000, 10_000_000
PLAIN_LOOP = f"""
#include <chrono>
#include <cstdio>
int x[{CALLS // 2}], z[{CALLS // 2}];
int main(int one, char**) {{
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < {CALLS // 2}; ++i) z[i] = x[i] + one;
    printf("%g", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}}
"""
TRITON = """
import os, timeit
os.environ["TRITON_INTERPRET"] = "1"
import torch, triton, triton.language as tl

@triton.jit
def add(x, y, z, size, TILE: tl.constexpr):
    at = tl.program_id(0) * TILE + tl.arange(0, TILE)
    inside = at < size
    tl.store(z + at, tl.load(x + at, mask=inside) + tl.load(y + at, mask=inside), mask=inside)

x, y, z = torch.ones(3, 128 * 2000)
print(min(timeit.repeat(lambda: add[(2000,)](x, y, z, len(x), TILE=128), number=1, repeat=3)) / 2000)
"""


@rare_garbage_collection()  # as in the terminal and the window
def seconds_to_run(config, kernel):
    return fastest(lambda: run(config, kernel), 3)


def measure(folder):
    os.environ["ASCEND_GUI_CACHE"] = str(folder / "cache")
    compiler = run_job(find_compiler()).command
    config = write_add(folder, TILES * 128, 128)
    cpp, python = (seconds_to_run(config, name) / TILES for name in ("add.cpp", "add.py"))
    yield Timing("A C++ kernel's Add tile of 128 float32", cpp, "the same in Python", python, at_most=2)
    if find_spec("triton"):
        (folder / "peer.py").write_text(TRITON)
        peer = float(subprocess.check_output([sys.executable, folder / "peer.py"]))
        yield Timing("A Python kernel's Add tile of 128 float32", python, "Triton's interpreter", peer, at_most=1 / 10)
        yield Timing("A C++ kernel's Add tile of 128 float32", cpp, "Triton's interpreter", peer, at_most=1 / 5)

    x = np.zeros(CALLS // 2, "i4")
    config = write_body(folder, f"for (int i = 0; i < {x.size}; ++i) z.SetValue(i, x.GetValue(i) + 1);", x, x + 1)
    (folder / "plain.cpp").write_text(PLAIN_LOOP)
    subprocess.run([*compiler, "-O2", folder / "plain.cpp", "-o", folder / "plain"], check=True)
    plain = min(float(subprocess.check_output(folder / "plain")) for _ in range(5))
    ours = seconds_to_run(config, "kernel.cpp")
    yield Timing("10 million GetValue and SetValue calls", ours, "a plain C array, at -O2", plain, at_most=100)

    x = np.ones(16384, "f4")
    built_in = process_seconds("-m", "ascend_gui", "run", write_config(folder, "Add", {"x": x, "y": x}, {"z": 2 * x}))
    command = (
        "-m",
        "ascend_gui",
        "run",
        write_add(folder, x.size, 256),
        "--kernel",
        folder / "add.cpp",
        "--block-num",
        8,
    )
    rerun = process_seconds(*command)
    yield Timing("`run` of a C++ Add, with nothing changed", rerun, "`run` of the built-in", built_in, at_most=2)

    def edited():
        (folder / "add.cpp").write_text(f"{ADD}int edit = {next(edits)};\n")
        process_seconds(*command, rounds=1)

    edits, includes = count(), [f"-I{each}" for each in (resource("cpp/include"), generated_folder())]
    options = "-std=c++17", "-w", "-D__NPU_ARCH__=2201", "-DDTYPE_X=float", "-DASCEND_GUI_GLOBAL=", *includes
    alone = fastest(
        lambda: subprocess.run([*compiler, *options, "-c", folder / "add.cpp", "-o", folder / "add.o"], check=True)
    )
    allowed = 2 * built_in + 1.5 * alone
    yield Timing("The same after an edit", fastest(edited), "2 built-in runs and 1.5 compilations", allowed, at_most=1)
