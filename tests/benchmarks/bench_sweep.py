"""A sweep against a `run` command for each of its cases, and its memory at ten times the cases.

Run by itself, it gives what a default sweep says of each planted shape bug.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests import sweep_project, sweep_rows_project
from tests.benchmarks.timing import Memory, Timing, process_seconds
from tests.sweep_project import write_scale

CASES, RUNS = 200, 10
# The command, and then its own peak and that of its largest worker. Its ru_maxrss would start at our peak.
WITH_PEAKS = """
import re, resource, sys
from ascend_gui.cli import main
status = main(sys.argv[1:])
own = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(status, own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def swept(config, count):
    """Seconds, and the peak megabytes of the command and of a worker."""
    shapes = [f"--shape={size % CASES + 1},{size // CASES + 1}" for size in range(count)]
    start = time.perf_counter()
    *lines, last = subprocess.check_output([sys.executable, "-c", WITH_PEAKS, "sweep", config, *shapes]).splitlines()
    status, *kilobytes = map(int, last.split())
    assert status == 0, lines
    return time.perf_counter() - start, *(each / 1000 for each in kilobytes)


def measure(folder):
    config = write_scale(folder)
    swept(config, 1)  # which builds it
    runs, case = 0, json.loads(config.read_text())
    for size in range(1, CASES + 1, CASES // RUNS):
        for tensor in (*case["inputs"], *case["outputs"]):
            tensor["shape"] = [size, 1]
        (folder / "case.json").write_text(json.dumps(case))
        runs += process_seconds("-m", "ascend_gui", "run", folder / "case.json", rounds=1) / RUNS
    (seconds, *few), (_seconds, *many) = swept(config, CASES), swept(config, 10 * CASES)
    baseline = f"as many `run` commands, from {RUNS} of them"
    yield Timing(f"Sweep {CASES} small cases of a C++ project", seconds, baseline, runs * CASES, 0.1)
    for part, ours, theirs in zip(("The command", "A worker"), many, few, strict=True):
        yield Memory(f"{part}, in a sweep of {10 * CASES:,} cases", ours, f"in one of {CASES}", theirs, 1.1)


if __name__ == "__main__":
    for write, bugs in ((write_scale, sweep_project.BUGS), (sweep_rows_project.write_center, sweep_rows_project.BUGS)):
        for name, replacements in {"no bug": (), **bugs}.items():
            with TemporaryDirectory() as folder:
                command = [sys.executable, "-m", "ascend_gui", "sweep", write(Path(folder), replacements), "--json"]
                summary = json.loads(subprocess.run(command, capture_output=True).stdout)["summary"]
                print(f"{name}: {summary[0]}", flush=True)
