"""A sweep against a `run` command for each of its cases; and the planted shape bugs that a default sweep finds."""

import json
import subprocess
import sys
import time

from tests.benchmarks.timing import Timing, process_megabytes, process_seconds
from tests.sweep_project import BUGS, write_scale

CASES, RUNS = 200, 10


def sweeping(config, count):
    return (
        "-m",
        "ascend_gui",
        "sweep",
        config,
        *(f"--shape={size % 200 + 1},{size // 200 + 1}" for size in range(count)),
    )


def measure(folder):
    config = write_scale(folder)
    process_seconds(*sweeping(config, 1), rounds=1)  # which builds it
    runs, text = 0, config.read_text()
    for size in range(1, CASES + 1, CASES // RUNS):
        case = json.loads(text)
        for tensor in (*case["inputs"], *case["outputs"]):
            tensor["shape"] = [size, 1]
        (folder / "case.json").write_text(json.dumps(case))
        runs += process_seconds("-m", "ascend_gui", "run", folder / "case.json", rounds=1) / RUNS
    for count in (CASES, 3 * CASES):
        start = time.perf_counter()
        megabytes = process_megabytes(*sweeping(config, count))
        ours = time.perf_counter() - start
        baseline = f"as many `run` commands, from {RUNS} of them"
        yield Timing(f"Sweep {count:,} small cases of a C++ project", ours, baseline, runs * count, 0.1, megabytes)


if __name__ == "__main__":
    from pathlib import Path
    from tempfile import TemporaryDirectory

    for name, replacements in {"no bug": (), **BUGS}.items():
        with TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "ascend_gui", "sweep", write_scale(Path(folder), replacements), "--json"]
            print(
                f"{name}: {json.loads(subprocess.run(command, capture_output=True).stdout)['summary'][0]}", flush=True
            )
