import numpy as np
import pytest

import ascend_gui
from ascend_gui.tensors.dtypes import BFLOAT16, DTYPES
from tests.diff.judging import judge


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
    assert judge(actual, golden, dtype=BFLOAT16, rtol=0.02).passed


def test_exact_wants_equal_bits():
    assert judge(np.array([0.0, 1 + 2**-52]), np.array([-0.0, 1]), "exact").mismatches == 2
    assert judge(np.array([0.0, 1 + 2**-52]), np.array([-0.0, 1])).passed


def test_metrics():
    metrics = judge(np.array([3, 4], "f4"), np.array([4, 3], "f4")).metrics
    expected = {"max_abs": 1, "max_rel": 1 / 3, "mean_rel": 7 / 24, "rmse": 1, "cosine": 0.96, "max_ulp": 2**22}
    assert {key: metrics[key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("actual", "golden", "mismatches", "passed"),
    [(0, 0.004, 0, True), (100.4, 100, 0, True), (1.01, 1, 1, True), (0, 0.006, 1, False), (np.nan, 1, 1, False)],
)
def test_ascendebug_forgives_a_share_but_no_large_error(actual, golden, mismatches, passed):
    result = judge(np.array([actual, *[1] * 999], "f4"), np.array([golden, *[1] * 999], "f4"), "ascendebug")
    assert (result.mismatches, result.passed) == (mismatches, passed)
    assert any("original rule would pass" in note for note in result.notes) == np.isnan(actual)


@pytest.mark.parametrize(
    ("rule", "count", "error", "passed"),
    [
        ("isclose", 1, 5, True),
        ("isclose", 2, 0.003, False),
        ("msopst", 50, 0.05, True),
        ("msopst", 51, 0.05, False),
        ("cann", 10, 0.009, True),
        ("cann", 11, 0.009, False),
        ("cann", 1, 0.011, False),
        ("cann-mere", 1, 9 * 2**-13, True),
        ("cann-mere", 1, 11 * 2**-13, False),
        ("cann-mere", 1000, 1.1 * 2**-13, False),
        ("msprobe", 1, 0.9, True),
        ("msprobe", 1, 1.1, False),
        ("msprobe", 100, -0.9, False),
    ],
)
def test_the_limits_of_the_vendors_rules(rule, count, error, passed):
    golden = np.ones(1000, "f4")
    actual = golden + np.float32(error) * (np.arange(1000) < count)
    assert judge(actual, golden, rule).passed == passed


@pytest.mark.parametrize(
    ("value", "error", "passed"),
    [(100, 0.009, True), (100, 0.011, False), (8192, 32 / 1024, True), (8192, 33 / 1024, False)],
)
def test_canns_limit_on_any_one_error_holds_within_its_tolerance_too(value, error, passed):
    golden = np.full(1000, value, "f4")
    result = judge(golden + np.float32(error) * (np.arange(1000) == 7), golden, "cann")
    assert (result.passed, result.first_mismatch) == (passed, None if passed else (7,))


def test_msprobe_would_take_one_infinity_for_the_other():
    result = judge(np.array([np.inf, 1, 2]), np.array([-np.inf, 1, 2]), "msprobe")
    assert (result.passed, "original rule would pass" in result.notes[0]) == (False, True)


def test_a_format_without_a_standard_is_allowed_one_step():
    dtype = DTYPES["float4_e2m1"]
    assert judge(dtype.encode([1.5, 6, 2]), dtype.encode([1, 4, 1]), dtype=dtype).first_mismatch == (2,)


@pytest.mark.parametrize("lost", [np.s_[1, :, 7], np.s_[2, 5, :]])
def test_a_lost_line_of_small_values_fails(lost):
    golden = np.random.default_rng(0).uniform(1, 2, (3, 40, 24)).astype("f2")
    golden[lost] = 1e-5
    actual = golden.copy()
    actual[lost] = 0
    assert judge(actual, golden).mismatches == golden[lost].size
    actual[lost][0] = 1e-5
    assert judge(actual, golden).passed


def test_the_smallest_passing_atol_passes_and_a_smaller_one_does_not():
    golden = np.random.default_rng(0).normal(size=5000).astype("f4")
    actual = golden + np.random.default_rng(1).normal(0, 0.01, 5000).astype("f4")
    atol = judge(actual, golden).passing_atol
    assert judge(actual, golden, atol=atol).passed
    assert not judge(actual, golden, atol=atol * 0.98).passed


def test_a_near_miss_names_a_rule_that_passes():
    golden = np.ones(1000, "f4")
    assert "rule cann passes" in judge(golden + np.float32(2e-4) * (np.arange(1000) < 5), golden).notes[0]


@pytest.mark.parametrize("scale", [np.float32(1e37), np.float32(1e-30), 1e307, 1e-300])
def test_sums_neither_overflow_nor_vanish(scale):
    actual, golden = (np.tile(np.array(side, type(scale)), 5000) * scale for side in ([3, 4], [4, 3]))
    metrics = judge(actual, golden).metrics
    assert (metrics["rmse"] / float(scale), metrics["cosine"]) == pytest.approx((1, 0.96), rel=1e-5)


def test_scalars_compare():
    assert judge(np.float16(1), np.float16(2)).first_mismatch == ()


def test_a_loose_rtol_does_not_hide_errors_from_msprobes_cosine():
    golden = np.tile(np.array([1, -1], "f4"), 50)
    result = judge(golden + np.float32(0.3), golden, "msprobe", rtol=0.5)  # the cosine is 1 / sqrt(1.09)
    assert (result.passed, result.mismatches) == (False, 100)


@pytest.mark.parametrize(
    ("actual", "golden", "dtype", "rule"),
    [
        (1e30 + 1e-30j, 1e30 + 2e-30j, "c8", "exact"),
        (1e300 + 1e-300j, 1e300 + 2e-300j, "c16", "exact"),
        (0, 1.7e308 + 1.7e308j, "c16", "exact"),
        (1.7e308 + 1.6e308j, 1.7e308 + 1.7e308j, "c16", "default"),
    ],
)
def test_a_huge_complex_value_hides_no_error(actual, golden, dtype, rule):
    assert ascend_gui.compare(np.array([actual], dtype), np.array([golden], dtype), rule=rule).mismatches == 1
