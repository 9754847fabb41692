"""The facts and the fits, each against what the test itself did to the data."""

import ml_dtypes
import numpy as np
import pytest

import ascend_gui
from ascend_gui.diff.diagnosis.findings import Hints
from ascend_gui.tensors.arrays import from_array
from ascend_gui.tensors.layouts import Layout
from tests.diff.diagnosis.diagnosing import diagnosed


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def told(actual, golden, **options):
    result = ascend_gui.compare(actual, golden, **options)
    return " ".join([*result.description, *(cause.summary + " " + cause.fix for cause in result.causes), *result.notes])


@pytest.mark.parametrize("shape", [(5, 32, 7), (3, 32, 40, 90), (70, 32, 130), (1, 32, 1, 20_000)])
@pytest.mark.parametrize("share", [1, 0.3, 0.002])
def test_the_axes_hold_exactly_the_failing_indices(shape, share):
    golden = normal(*shape).astype("f4")
    fails = np.random.default_rng(1).random(shape) < share
    fails[:, :20], fails[..., 3], fails[0, 31, ..., 0] = False, False, True
    result = ascend_gui.compare(golden + 9 * fails * np.abs(normal(*shape, seed=2)).clip(0.1).astype("f4"), golden)
    listed = {each["axis"]: [i for a, b in each["failing"] for i in range(a, b + 1)] for each in result.axes}
    for axis, indices in enumerate(map(np.unique, np.nonzero(fails))):
        is_confined = indices.size < shape[axis] and np.count_nonzero(np.diff(indices) > 1) < 1024
        assert listed.get(axis) == (indices.tolist() if is_confined else None)
    assert fails[result.worst_mismatch]


@pytest.mark.parametrize("columns", [np.s_[17:50], np.s_[17:18]])
def test_the_axes_of_fractals_are_logical(columns):
    golden, layout = normal(700, 600).astype("f2"), Layout.of("FRACTAL_NZ", (700, 600), 16)
    actual = golden.copy()
    actual[100:, columns] = 77
    result = ascend_gui.compare(*map(layout.to_storage, (actual, golden)), shape=(700, 600), format="NZ")
    assert [each["failing"] for each in result.axes] == [[[100, 699]], [[17, columns.stop - 1]]]


def test_a_very_long_axis_has_its_ranges():
    golden = np.ones(5_000_000, "i1")
    actual = golden.copy()
    actual[[7, 8, 4_999_999]] = 3, 9, 2
    result = ascend_gui.compare(actual, golden).as_json()
    assert (result["axes"], result["worst_mismatch"]) == ([{"axis": 0, "failing": [[7, 8], [4_999_999] * 2]}], [8])


ROWS, COLUMNS = np.arange(48)[:, None], np.arange(256)
FITTED = {
    "one offset": (lambda g: g + 0.5, "offset", "the golden plus a constant +0.5"),
    "one column": (lambda g: g - 0.25 * (COLUMNS == 81), "offset", "plus a constant -0.25"),
    "a bias": (lambda g: g + COLUMNS / 255 + 1, "offset", "for each index of axis 1 (columns), from +1 to +2"),
    "row factors": (lambda g: g * (2 + ROWS / 47), "scale", "for each index of axis 0 (rows), from 2 to 3"),
    "groups": (lambda g: g * (2 + (COLUMNS // 64 + ROWS) % 3), "scale", "group of 64 along axis 1"),
    "a lost sign": (np.abs, "scale", "Where the golden is negative, the actual is the golden times -1."),
    "a clamp": (lambda g: g.clip(-1, 2), "special-values", "cut off at -1, 2."),
    "NaN": (lambda g: np.where(ROWS == 5, np.nan, g), "special-values", "They are NaN values."),
    "summed tiles": (lambda g: g + np.roll(g, 16, 0) * (ROWS // 16 == 1), "summed", "-16 along axis 0"),
    "swapped lanes": (lambda g: g[:, COLUMNS ^ 1], "displaced", "length 1 are swapped in pairs"),
    "reversed rows": (lambda g: g[:, ::-1], "displaced", "every 256 pieces of length 1, the order is reversed"),
    "a formula": (lambda g: g + 0.1 * np.sin(3 * g), "formula", "a function of the golden"),
}


@pytest.mark.parametrize("dtype", ["f2", "f4"])
@pytest.mark.parametrize("name", FITTED)
def test_a_fit_finds_the_fault_and_its_numbers(name, dtype):
    (spoil, pattern, words), golden = FITTED[name], normal(48, 256)
    cause = ascend_gui.compare(spoil(golden).astype(dtype), golden).causes[0]
    assert (cause.pattern, words in cause.summary) == (pattern, True), cause.summary


def test_a_missing_clamp():
    actual = normal(5000).astype("f4")
    assert "The golden is cut off at 0, and the actual goes beyond" in told(actual, np.maximum(actual, 0))


def test_a_formula_has_no_term_for_rounding_and_no_product_with_a_constant():
    x, y = np.arange(256.0), np.full(256, 100.0)
    hints = Hints((from_array(x, label="x"), from_array(y, label="y")))
    found = diagnosed(from_array(x - y), from_array(x + y), None, hints)
    formulas = [text for text in (*found.description, *(cause.summary for cause in found.causes)) if "actual =" in text]
    assert formulas and all("actual = golden - 2 × y." in text for text in formulas), formulas


def test_an_input_that_is_missing_or_has_the_wrong_sign():
    x, y, bias = normal(40, 64), normal(40, 64, seed=1), normal(64, seed=2)
    hints = Hints(tuple(from_array(each, label=name) for name, each in (("x", x), ("y", y), ("bias", bias))))
    golden = from_array(x * 3 + y + bias)
    assert "actual = golden - bias" in diagnosed(from_array(x * 3 + y), golden, None, hints).causes[0].summary
    assert "golden - 2 × y" in diagnosed(from_array(x * 3 - y + bias), golden, None, hints).causes[0].summary


@pytest.mark.parametrize("rows", [8, 400])
def test_gross_errors_are_described_apart_from_noise(rows):
    golden = normal(rows, 3072)
    actual = (golden + 0.002 * normal(rows, 3072, seed=1)).astype("f2")
    actual[:, -8:] = 0
    text = told(actual, golden)
    assert "the gross errors lie only at 3064-3071" in text and "They are zero." in text
    assert "baseline" not in text


def test_missing_terms_of_a_matmul_show_in_the_rank():
    x, w = normal(64, 200), normal(200, 96, seed=1)
    assert "the error has rank 8" in told((x[:, :-8] @ w[:-8]).astype("f2"), x @ w)


@pytest.mark.parametrize(("shift", "scale", "spared"), [(1, 1, 103), (0, 1.01, 0)])
def test_a_fault_inside_attention_gets_facts_and_no_cause(shift, scale, spared):
    def attention(shift, scale):
        q, k, v = normal(3, 3, 104, 64)
        powers = np.exp(q @ k.swapaxes(1, 2) * scale / 8) * np.tri(104, k=shift)
        return powers / powers.sum(-1, keepdims=True) @ v

    result = ascend_gui.compare(attention(shift, scale).astype("f4"), attention(0, 1))
    assert not result.causes
    assert f"On axis 1, of length 104, the failures lie everywhere but at {spared}." in result.description[0]


def test_a_row_that_overflows_to_zero_is_not_called_unwritten():
    x = normal(32, 256)
    x[5, 9] = 900
    golden = x / np.sqrt((x * x).mean(axis=1, keepdims=True))
    actual = from_array((golden * (np.arange(32) != 5)[:, None]).astype("f4"))
    cause = diagnosed(actual, from_array(golden), None, Hints((from_array(x, label="x"),))).causes[0]
    assert "the input x reaches 900" in cause.summary


def test_a_lost_carry_is_an_offset_and_a_lost_block_no_mask():
    x = 1 + normal(32, 256) / 20
    lost_carry = x.reshape(32, 2, 128).cumsum(axis=2).reshape(x.shape).astype(ml_dtypes.bfloat16)
    assert "displaced" not in [cause.pattern for cause in ascend_gui.compare(lost_carry, x.cumsum(axis=1)).causes]
    assert ascend_gui.compare((x * (COLUMNS < 240)).astype("f2"), x).causes[0].pattern == "unwritten"


@pytest.mark.parametrize("size", [0, 1e-200])
def test_inputs_far_larger_than_the_golden_are_not_fitted(size):
    x = normal(500)
    assert diagnosed(from_array(x * x), from_array(x * size), None, Hints((from_array(x, label="x"),))).description


def test_a_correct_result_gets_the_advice_that_helps():
    x, y = normal(2, 64, 128) + np.array([20, -20])[:, None, None] * (np.arange(128) == 7)
    text = told(x.astype("f2") + y.astype("f2"), x + y)
    assert "round them first" in text and "--baseline" in text and "in float64" not in text
    assert "--judge-as bfloat16" in told(x.astype(ml_dtypes.bfloat16).astype("f4"), x)
    golden = np.rint(30 * normal(64, 128)).astype("i1")
    assert "--rule quantised" in told(np.rint(golden + 0.2 * normal(64, 128, seed=1)).astype("i1"), golden)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda g: (g * (1 - 0.004 * np.abs(normal(64, 128, seed=1)))).astype("f2"),
        lambda g: np.where(np.abs(g) < 0.004, 0, g).astype("f2"),
        lambda g: (g.astype("f4").view("u4") & 0xFFFF0000).view("f4"),
    ],
    ids=["leaning", "collapsing", "truncated"],
)
def test_errors_that_lean_or_collapse_get_no_looser_tolerance(spoil):
    golden = normal(64, 128)
    assert not ascend_gui.compare(spoil(golden), golden).passed
    assert "--" not in told(spoil(golden), golden)


def test_a_pass_with_more_error_than_one_rounding_gets_a_warning():
    golden = normal(64, 128)
    assert not ascend_gui.compare(golden.astype("f2"), golden).notes
    result = ascend_gui.compare((golden * 1.0007).astype("f2"), golden)
    assert result.passed and "times that of one rounding" in result.notes[0]
