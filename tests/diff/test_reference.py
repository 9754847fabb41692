"""The blocked float32 scan against the rule written out plainly, in float64 or whole numbers."""

import statistics

import numpy as np
import pytest

from ascend_gui.diff.verdict.comparison import SCAN_SLICE
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.diff.verdict.sides import in_steps
from ascend_gui.jobs import run_job
from ascend_gui.tensors.dtypes import DTYPES
from ascend_gui.tensors.filetypes import open_tensor
from tests.diff.judging import judge


def random_pair(dtype, size):
    """Equal but for some elements, among them those at the edges of a block."""
    random = np.random.default_rng(size)
    noise = dtype.unpack(random.integers(0, 256, dtype.nbytes(size), "u1"))[:size]
    golden = noise[::-1].copy() if dtype.is_integral else dtype.encode(random.normal(size=size).round(2))
    changed = np.array([index for index in (0, 255, 256, SCAN_SLICE - 1, SCAN_SLICE, size - 1) if index < size])
    actual = golden.copy()
    for places in (changed, random.integers(size, size=size // 50)):
        actual[places] = noise[places] if dtype.bits < 32 or dtype.is_integral else golden[places] * 1.01 + 1e-3
    return actual, golden


@pytest.mark.parametrize("size", [1, 257, SCAN_SLICE - 1, SCAN_SLICE + 1])
@pytest.mark.parametrize("dtype", DTYPES.values(), ids=str)
def test_every_dtype_at_every_block_boundary(tmp_path, dtype, size):
    raws = random_pair(dtype, size)
    for name, raw in zip("ag", raws, strict=True):
        dtype.pack(raw).tofile(tmp_path / name)
    rule = Rule() if dtype.is_integral else Rule("isclose", 0.01, 0.001)
    result = run_job(compare(*(open_tensor(tmp_path / name, dtype, (size,)) for name in "ag"), rule))

    with np.errstate(all="ignore"):
        wide = object if dtype.is_integral else complex if dtype.kind == "complex" else float
        actual, golden = (dtype.decode(raw).astype(wide) for raw in raws)
        fails = actual != golden if dtype.is_integral else ~np.isclose(actual, golden, 0.01, 0.001, equal_nan=True)
        finite = np.isfinite(actual.astype(complex)) & np.isfinite(golden.astype(complex))
        error, sizes = abs(actual - golden)[finite].astype(float), abs(golden)[finite].astype(float)
    relative = error[sizes > 0] / sizes[sizes > 0]
    expected = {
        "max_abs": error.max(initial=0),
        "max_rel": relative.max(initial=0),
        "mean_rel": relative.sum() / max(relative.size, 1),
        "rmse": np.sqrt((error**2).sum() / max(error.size, 1)),
    }
    assert result.mismatches == fails.sum()
    assert result.first_mismatch == ((fails.argmax(),) if fails.any() else None)
    assert {key: result.metrics[key] for key in expected} == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("size", [100, 256, 1000, 4000])
def test_the_default_tolerance_is_decided_as_in_float64(size):
    """Errors lie within a few float32 steps of their limit."""
    random = np.random.default_rng(size)
    golden = random.normal(size=size).astype("f4")
    golden[::7], golden[::31], golden[300:500] = 0, -1e4, golden[300:500] * 300
    sizes = abs(golden.astype(float))
    counted = sizes > 0
    steps = 2 ** (np.floor(np.log2(sizes[counted])) - 10)
    cap = 4 * statistics.median_low(set(sizes[counted] // steps * steps))
    limits = np.empty(size)
    for start in range(0, size, 256):
        run = slice(max(0, min(start, size - 256)), start + 256)
        atol = 2**-16 * min(sizes[run][counted[run]].mean(), cap)
        limits[start : start + 256] = atol + 2**-13 * sizes[start : start + 256]
    actual = (golden + limits * (np.arange(size) % 3 == 0) * random.choice([-1, 1], size)).astype("f4")
    expected = abs(actual.astype(float) - golden) > limits
    np.testing.assert_array_equal(judge(actual, golden).pair.judge_range(0, size).fails, expected)


def test_a_complex64_whose_magnitude_overflows_float32_is_still_judged():
    golden = np.full(4, 3e38 + 3e38j, "c8")
    result = judge(golden * np.array([1, 1, 0.9, 1], "f4"), golden)
    assert (result.mismatches, result.metrics["max_rel"]) == (1, pytest.approx(0.1))


@pytest.mark.parametrize("name", [name for name, dtype in DTYPES.items() if dtype.kind == "float" and dtype.bits <= 16])
def test_the_next_larger_value_is_one_step_away(name):
    dtype = DTYPES[name]
    values = dtype.decode(np.arange(1 << dtype.bits).astype(f"u{dtype.storage.itemsize}").view(dtype.storage))
    sizes = np.unique(abs(values[np.isfinite(values)]))
    assert set(in_steps(np.diff(sizes), sizes[:-1], dtype).tolist()) == {1}
