import numpy as np
import pytest

from ascend_gui.diff.rules import Rule
from ascend_gui.diff.scan import compare
from ascend_gui.jobs import finish
from ascend_gui.tensors.dtypes import BFLOAT16
from ascend_gui.tensors.loading import from_array


def judge(actual, golden, *rule, dtype=None, **numbers):
    return finish(compare(from_array(actual, dtype), from_array(golden, dtype), Rule(*rule, **numbers)))


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_large_integers_are_exact(dtype):
    golden = np.array([2**62, 2**62], dtype)
    result = judge(golden + np.array([0, 1], dtype), golden)
    assert (result.mismatches, result.first_mismatch, result.metrics["max_abs"]) == (1, (1,), 1)


def test_nan_and_infinity_match_only_themselves():
    nan, inf = np.nan, np.inf
    assert judge(np.array([nan, inf, -inf]), np.array([nan, inf, -inf])).passed
    assert judge(np.array([nan, 1, inf, inf, 1]), np.array([1, nan, -inf, 1, inf])).mismatches == 5


def test_an_all_zero_softmax_fails():
    golden = np.full(4096, 1 / 4096, "f2")
    assert judge(np.zeros_like(golden), golden).mismatches == 4096


def test_a_one_percent_scale_error_in_bfloat16_fails():
    golden = np.random.default_rng(0).uniform(1, 2, 1000)
    actual, golden = BFLOAT16.encode(golden * 1.01), BFLOAT16.encode(golden)
    assert not judge(actual, golden, dtype=BFLOAT16).passed
    assert judge(actual, golden, dtype=BFLOAT16, rtol=2**-6).passed


def test_exact_wants_equal_bits():
    assert judge(np.array([0.0, 1 + 2**-52]), np.array([-0.0, 1]), "exact").mismatches == 2
    assert judge(np.array([0.0, 1 + 2**-52]), np.array([-0.0, 1])).passed


def test_metrics():
    metrics = judge(np.array([3, 4], "f4"), np.array([4, 3], "f4")).metrics
    expected = {"max_abs": 1, "max_rel": 1 / 3, "mean_rel": 7 / 24, "rmse": 1, "cosine": 0.96, "max_ulp": 2**22}
    assert {key: metrics[key] for key in expected} == pytest.approx(expected)
