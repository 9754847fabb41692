import tracemalloc

import numpy as np

from ascend_gui.diff.diagnosis import diagnose
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.jobs import run_job
from ascend_gui.tensors.dtypes import FLOAT16
from ascend_gui.tensors.filetypes import open_tensor
from tests.benchmarks.timing import Timing, fastest

ROWS, ROW = 32768, 4104  # 269 MB of float16
FAULTS = {
    "a lost tail in each row": lambda golden: np.where(np.arange(ROW) < 4096, golden, 0),
    "a shift": lambda golden: np.roll(golden, 16),
    "no known pattern": lambda golden: golden[::-1, ::-1],
}


def measure(folder):
    values = np.random.default_rng(0).normal(size=4_000_037).astype(np.float16)
    golden = np.resize(values, (ROWS, ROW))
    golden.tofile(folder / "golden.bin")
    for name, fault in FAULTS.items():
        np.ascontiguousarray(fault(golden)).tofile(folder / "actual.bin")
        yield _timed(name, *(open_tensor(folder / f"{side}.bin", FLOAT16) for side in ("actual", "golden")))


def _timed(name, actual, golden):
    comparison = run_job(compare(actual, golden, Rule()))
    scan = fastest(lambda: run_job(compare(actual, golden, Rule())), rounds=2)
    ours = fastest(lambda: run_job(diagnose(comparison)), rounds=3)
    tracemalloc.start()
    run_job(diagnose(comparison))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Timing(f"Diagnose two flat 269 MB files: {name}", ours, "comparing them", scan, 1, peak / 1e6)
