"""What follows a verdict, each beside the least work that it needs."""

import io
import os
from contextlib import redirect_stdout

import numpy as np

from ascend_gui.cli.picture import say_heatmap
from ascend_gui.diff.diagnosis import diagnose
from ascend_gui.diff.pictures.histogram import histogram
from ascend_gui.diff.pictures.layers import ErrorLayer
from ascend_gui.diff.verdict.mismatches import first_runs, neighbouring_mismatch, worst_mismatch
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.jobs import run_job
from ascend_gui.tensors.arrays import from_array
from ascend_gui.tensors.dtypes import FLOAT16, FLOAT32
from ascend_gui.tensors.filetypes import open_tensor
from ascend_gui.tensors.filetypes.reading import ReadOptions, TensorFile
from ascend_gui.workflows.compare.report import Section, write_failing_runs, write_report
from tests.benchmarks.bench_compare import write_pair
from tests.benchmarks.timing import Timing, fastest

SHAPE = 4096, 4096


def measure(folder):
    random = np.random.default_rng(0)
    golden = random.standard_normal(SHAPE, np.float32)
    yield from in_a_gigabyte(folder)
    yield failing_runs_as_csv(folder, golden, golden + (random.random(SHAPE) < 0.01))
    yield from theories(golden)
    yield from odd_diagnoses(golden, random.standard_normal(SHAPE, np.float32))
    yield reading_dialog(folder, golden)


def seconds(job, rounds=3):
    return fastest(lambda: run_job(job()), rounds)


def judged(actual, golden):
    """The comparison, and the time that it takes."""
    return run_job(compare(actual, golden, Rule())), seconds(lambda: compare(actual, golden, Rule()), rounds=2)


def in_a_gigabyte(folder):
    """Every element fails, so nothing can be skipped."""
    files = write_pair(folder, FLOAT32, 1 << 28, lambda values: values + 1)
    comparison, scan = judged(*(open_tensor(file, FLOAT32, (1 << 14, 1 << 14)) for file in files))
    section = Section("actual", run_job(diagnose(comparison)))
    jobs = {
        "Next mismatch": lambda: neighbouring_mismatch(comparison, 1 << 27, 1),
        "Worst mismatch": lambda: worst_mismatch(comparison),
        "List the failing runs": lambda: first_runs(comparison, 1000),
        "Histogram of the errors": lambda: histogram(ErrorLayer(comparison), (0, 2)),
        "HTML report": lambda: write_report(folder / "report.html", [section]),
    }
    for name, job in jobs.items():
        yield Timing(f"{name}, 1 GiB all wrong", seconds(job, rounds=1), "comparing them", scan, 3)
    with redirect_stdout(io.StringIO()):
        ours = fastest(lambda: say_heatmap(comparison), rounds=1)
    yield Timing("Map in the terminal, 1 GiB all wrong", ours, "comparing them", scan, 3)


def failing_runs_as_csv(folder, golden, actual):
    def by_numpy():
        rows, columns = np.nonzero(~np.isclose(actual, golden))
        ours, theirs = actual[rows, columns], golden[rows, columns]
        table = np.c_[rows, columns, ours, theirs, abs(ours - theirs), rows * SHAPE[1] + columns]
        np.savetxt(folder / "numpy.csv", table, "%d,%d,%.9g,%.9g,%.4g,%d")

    comparison = run_job(compare(from_array(actual), from_array(golden), Rule()))
    ours = seconds(lambda: write_failing_runs(folder / "runs.csv", comparison), rounds=2)
    return Timing("CSV of 166,000 failing runs", ours, "`np.isclose` and `np.savetxt`", fastest(by_numpy, 2), 3)


def theories(golden):
    faults = {
        "a shift": np.roll(golden, 16),
        "a row pitch": np.resize(np.pad(golden, [(0, 0), (0, 16)]), SHAPE),
        "a repeated tile": np.resize(golden[0], SHAPE),
    }
    for name, actual in faults.items():
        comparison, scan = judged(from_array(actual), from_array(golden))
        _title, *sides = run_job(diagnose(comparison)).causes[0].theory
        yield Timing(f"Try the theory of {name}", judged(*sides)[1], "the first comparison", scan, 3)


def odd_diagnoses(golden, actual):
    """No pattern fits, so every detector does all its work."""

    def diagnosis(shape, dtype=FLOAT32):
        sides = (dtype.encode(side.ravel()[: np.prod(shape)]).reshape(shape) for side in (actual, golden))
        comparison = run_job(compare(*map(from_array, sides), Rule()))
        return seconds(lambda: diagnose(comparison))

    usual = diagnosis((512, 512))
    odd = {
        "rank 16": diagnosis((2,) * 16),
        "a flat size with 504 divisors": diagnosis((14_414_400,)),
        "4093 x 4091 float16": diagnosis((4093, 4091), FLOAT16),
    }
    for name, ours in odd.items():
        yield Timing(f"Diagnose {name}", ours, "512 x 512 float32", usual, 3)


def reading_dialog(folder, golden):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from ascend_gui.window.data.reading_dialog import ReadingDialog

    def type_a_shape():
        dialog = ReadingDialog(None, files, {files[0].path})
        dialog.propose([ReadOptions(FLOAT32), ReadOptions()])
        QTest.keyClicks(dialog.shape, "4096,4096")

    _app = QApplication.instance() or QApplication([])
    files = [TensorFile(folder / name, ReadOptions()) for name in ("output.bin", "golden.npy")]
    golden.tofile(files[0].path)
    np.save(files[1].path, np.asfortranarray(golden))
    work = "Type a shape for a raw file and a column-major .npy"
    return Timing(work, fastest(type_a_shape, 2), "a 60 Hz frame for each key", 9 / 60, 1)
