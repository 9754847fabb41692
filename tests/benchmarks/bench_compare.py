"""Rows whose peer is not installed are left out: pip install '.[peers]'."""

from importlib.util import find_spec

import numpy as np

import ascend_gui
from ascend_gui.tensors.dtypes import BFLOAT16, FLOAT16, FLOAT32
from tests.benchmarks.timing import Timing, fastest, process_megabytes, process_seconds

SCRIPT = """
import sys, numpy as np
if sys.argv[3] == "bfloat16":
    import ml_dtypes
actual, golden = (np.fromfile(name, sys.argv[3]) for name in sys.argv[1:3])
print(np.count_nonzero(~np.isclose(actual, golden, 1e-3, 1e-3, equal_nan=True)))
"""
CHUNK = 1 << 22


def write_pair(folder, dtype, size, spoil=lambda values: values):
    """A healthy result: the golden with rounding noise."""
    random = np.random.default_rng(0)
    golden = random.normal(size=min(size, CHUNK))
    actual = golden * (1 + random.normal(size=golden.size) * 2.0 ** -(dtype.mantissa_bits + 3))
    for name, values in (("actual.bin", spoil(actual)), ("golden.bin", golden)):
        raw = dtype.encode(values)
        with (folder / name).open("wb") as stream:
            for _ in range(size // golden.size):
                raw.tofile(stream)
    return folder / "actual.bin", folder / "golden.bin"


def command(files, dtype, *options):
    return "-m", "ascend_gui", "compare", *files, "--dtype", dtype, *options


def measure(folder):
    files = write_pair(folder, FLOAT16, 16384)
    small = process_seconds(*command(files, FLOAT16), rounds=15)
    yield Timing(
        "`compare`, 16,384 float16", small, "`import numpy`", process_seconds("-c", "import numpy", rounds=15), 2
    )
    for dtype, size, name, target in (
        (FLOAT16, 1 << 26, "64 Mi float16", 1 / 5),
        (BFLOAT16, 1 << 26, "64 Mi bfloat16", 1 / 5),
        (FLOAT32, 1 << 28, "1 GiB float32", 1 / 4),
    ):
        files = write_pair(folder, dtype, size)
        clean, memory = process_seconds(*command(files, dtype), rounds=3), process_megabytes(*command(files, dtype))
        script = process_seconds("-c", SCRIPT, *files, dtype, rounds=2)
        yield Timing(f"`compare`, {name}", clean, "`fromfile` + `isclose` script", script, target, memory)
        if dtype is not FLOAT32:
            yield from in_memory(files, dtype, name)
    for name, spoil, options in (
        ("in NZ with filler", lambda values: values, ("--shape", "16380,16380", "--format", "NZ")),
        ("failing everywhere", lambda values: np.random.default_rng(1).normal(size=values.size), ()),
        ("all NaN", lambda values: values * np.nan, ()),
    ):
        arguments = command(write_pair(folder, FLOAT32, size, spoil), FLOAT32, *options)
        seconds = process_seconds(*arguments, rounds=2)
        yield Timing(f"`compare`, 1 GiB {name}", seconds, "the clean pair", clean, 3, process_megabytes(*arguments))
    arguments = command(write_pair(folder, FLOAT32, 10 * size), FLOAT32)
    seconds = process_seconds(*arguments, rounds=2)
    yield Timing(
        "`compare`, 10 GiB float32", seconds, "10 times 1 GiB", 10 * clean, megabytes=process_megabytes(*arguments)
    )


def in_memory(files, dtype, name):
    if not find_spec("torch"):
        return
    import torch

    pair = [torch.from_numpy(np.fromfile(file, "i2")).view(getattr(torch, dtype.name)) for file in files]
    ours = fastest(lambda: ascend_gui.compare(*pair), 3)
    theirs = fastest(lambda: torch.testing.assert_close(*pair, rtol=0.02, atol=0.01), 2)
    yield Timing(f"`ascend_gui.compare`, {name}", ours, "`torch.testing.assert_close`", theirs, 1 / 5)
    if find_spec("msprobe"):
        from msprobe.core.compare.npy_compare import compare_ops_apply

        theirs = fastest(lambda: compare_ops_apply(*(side.float().numpy() for side in pair), False, ""), 1)
        yield Timing(f"`ascend_gui.compare`, {name}", ours, "msprobe `compare_ops_apply`", theirs, 1 / 30)
