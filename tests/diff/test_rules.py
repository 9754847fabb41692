import numpy as np
import pytest

import ascend_gui
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.jobs import run_job
from ascend_gui.tensors.arrays import from_array
from ascend_gui.tensors.dtypes import BFLOAT16, DTYPES, FLOAT16, FLOAT32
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


@pytest.mark.parametrize("lost", [np.s_[:, 7], np.s_[5, :], np.s_[:0]])
@pytest.mark.parametrize("lowest", [-9, 0])
def test_a_flat_tensor_loses_a_line_among_stray_zeros(lost, lowest):
    random = np.random.default_rng(0)
    golden = np.maximum(random.normal(size=(120, 210)), lowest).astype("f2")
    golden[lost] = golden.flat[random.integers(golden.size, size=60)] = 1e-5
    actual = np.where(golden == np.float16(1e-5), np.float16(0), golden)
    assert judge(actual.ravel(), golden.ravel()).mismatches == golden[lost].size


def test_the_smallest_passing_atol_passes_and_a_smaller_one_does_not():
    golden = np.random.default_rng(0).normal(size=5000).astype("f4")
    actual = golden + np.random.default_rng(1).normal(0, 0.01, 5000).astype("f4")
    atol = judge(actual, golden).passing_atol
    assert judge(actual, golden, atol=atol).passed
    assert not judge(actual, golden, atol=atol * 0.98).passed


@pytest.mark.parametrize("power", [-10, -3, 0, 9, 16])
@pytest.mark.parametrize("dtype", [BFLOAT16, FLOAT32], ids=str)
def test_units_change_no_verdict(dtype, power):
    random = np.random.default_rng(0)
    golden = random.normal(size=(40, 300)) * 3
    golden[:, 200:] -= 1e4  # a mask
    actual = golden + random.normal(size=golden.shape) * 2.0 ** -min(dtype.mantissa_bits - 3, 14)

    def failing(factor):
        sides = from_array(dtype.encode(actual * factor), dtype), from_array(golden * factor)
        return run_job(compare(*sides, Rule())).pair.judge_range(0, golden.size).fails

    assert 0 < failing(1).sum() < golden.size
    np.testing.assert_array_equal(failing(2.0**power), failing(1))


def test_masks_excuse_no_error_in_their_neighbours():
    scores = np.random.default_rng(0).normal(size=(64, 64))
    golden = (scores - 1e4 * (1 - np.tri(64, k=-20))).astype("f4")
    assert judge(np.where(golden > -99, golden + np.float32(0.002), golden), golden).mismatches == (golden > -99).sum()


@pytest.mark.parametrize(("dtype", "factor"), [(BFLOAT16, 1.01), (FLOAT16, 1.0014), (FLOAT32, 1 - 7e-5)], ids=str)
def test_a_drift_within_rtol_fails_where_it_is(dtype, factor):
    golden = np.random.default_rng(0).normal(size=(64, 256))
    actual = from_array(dtype.encode(golden * np.where(np.arange(64) < 56, 1, factor)[:, None]), dtype)
    result = run_job(compare(actual, from_array(golden), Rule()))
    assert (result.first_mismatch[0], result.mismatches > 0.8 * 8 * 256) == (56, True)
    assert "drift" in result.notes[0]
    assert run_job(compare(actual, from_array(golden), Rule(atol=result.passing_atol))).passed


@pytest.mark.parametrize("seed", range(40))
def test_a_tighter_tolerance_never_turns_a_failure_into_a_pass(seed):
    random = np.random.default_rng(seed)
    golden = random.normal(size=(8, 200)) * np.where(np.arange(200) == 5, 1e-3, 1)
    noise, drift = 2 ** random.uniform(-13, -9, 2)
    actual = (golden * (1 + drift) + noise * random.normal(size=golden.shape)).astype("f2")
    actual[:, 5] *= seed % 3 > 0
    baseline = from_array(golden.astype("f2")) if seed % 2 else None
    steps = [0, *2.0 ** np.arange(-11, -4)]
    passes = np.array([[judge(actual, golden, rtol=r, atol=a, baseline=baseline).passed for a in steps] for r in steps])
    assert passes[-1, -1] and (passes[1:] >= passes[:-1]).all() and (passes[:, 1:] >= passes[:, :-1]).all()


def test_a_baseline_allows_its_own_error_and_no_bug():
    product, bias = np.random.default_rng(0).normal(size=(8, 512)), np.zeros((8, 1))
    product[3], bias[3] = 6 + 0.2 * product[3], -6
    golden, honest = product + bias, (product.astype("f2") + bias).astype("f2")
    assert not judge(honest, golden).passed
    assert judge(honest, golden, baseline=from_array(honest.ravel())).passed
    assert not judge(honest * np.float16(1.01), golden, baseline=from_array(honest)).passed


@pytest.mark.parametrize("value", [np.nan, np.inf, 0])
def test_a_broken_baseline_excuses_nothing(value):
    golden = np.random.default_rng(0).uniform(1, 2, 1000).astype("f4")
    broken = np.where(np.arange(1000) < 900, golden, np.float32(value))
    assert judge(broken, golden, baseline=from_array(broken)).mismatches == 100


def test_a_half_accumulator_is_noisier_than_its_baseline():
    x, w = np.random.default_rng(0).normal(size=(2, 32, 256)).astype("f2").astype(float)
    total, golden = 0, x @ w.T
    for k in range(0, 256, 16):
        total = (total + x[:, k : k + 16] @ w.T[k : k + 16]).astype("f2")
    result = judge(total, golden, baseline=from_array(golden.astype("f2")))
    assert not result.passed and "twice the baseline's" in result.notes[0]
    assert result.mismatches == result.pair.judge_range(0, golden.size).fails.sum()


def test_a_baseline_that_is_not_used_gets_a_note():
    assert "not used" in judge(np.arange(9), np.arange(9), baseline=from_array(np.arange(9))).notes[0]


def test_a_result_that_was_saved_wider_is_judged_by_its_true_dtype():
    golden = np.random.default_rng(0).normal(size=1000).astype("f4")
    actual = BFLOAT16.decode(BFLOAT16.encode(golden))
    assert not judge(actual, golden).passed
    result = judge(actual, golden, judge_as=BFLOAT16)
    assert (result.passed, result.rule["rtol"], result.metrics["max_ulp"] <= 0.5) == (True, 2**-6, True)


@pytest.mark.parametrize(("count", "error", "passed"), [(30, 1, True), (30, -1, True), (31, 1, False), (1, 2, False)])
def test_quantised_allows_errors_of_1_in_three_percent(count, error, passed):
    golden = (np.arange(1000) % 100).astype("i1")
    assert judge(golden + np.int8(error) * (np.arange(1000) < count), golden, "quantised").passed == passed


def test_a_pass_tells_its_margin():
    golden = np.ones(1000, "f4")
    result = judge(golden + np.float32(0.25) * (np.arange(1000) == 7), golden, rtol=0.5, atol=0.5)
    assert result.margin_text == "The worst error takes 25% of its tolerance."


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


@pytest.mark.parametrize("rule", ["isclose", "cann"])
def test_only_the_default_rule_takes_a_baseline(rule):
    golden = np.linspace(1, 2, 512)
    off = (golden * 1.02).astype("f2")
    assert ascend_gui.compare(off, golden, baseline=off.copy())
    assert not ascend_gui.compare(off, golden, baseline=off.copy(), rule=rule)
