"""python -m tests.benchmarks [TOPIC...]: prints each timing beside its baseline from the same run.

A topic is a module here named bench_<topic>.py, whose `measure(folder)` yields `Timing`s.
"""

import importlib
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

topics = sys.argv[1:] or sorted(file.stem.removeprefix("bench_") for file in Path(__file__).parent.glob("bench_*.py"))
print("| Work | Ours | Baseline | Its time | Ratio | Target |\n|---|---|---|---|---|---|")
for topic in topics:
    with TemporaryDirectory() as folder:
        for timing in importlib.import_module(f"tests.benchmarks.bench_{topic}").measure(Path(folder)):
            print(timing, flush=True)
