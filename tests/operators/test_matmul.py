import numpy as np
import pytest

from tests.cube_cases import A2, C310B, C310P, C950, X90, checked_case, run_case, stored

TAKEN = [
    *((chip, "int8", "int32") for chip in (A2, C950, C310P, X90, "Ascend910A")),
    *((chip, "float16", "float32") for chip in (A2, C950, C310B, "Ascend910A")),
    *((chip, "int4", "int32") for chip in (A2, C310B)),
    *((chip, dtype, "float32") for chip in (A2, C950) for dtype in ("bfloat16", "float32")),
    ("Kirin9030", "float16", "float16"),
]


def matmul(folder, a, b, dtype="int8", result="int32", chip=None, bias=None):
    inputs = {name: stored(folder, name, data, dtype, data.shape) for name, data in (("a", a), ("b", b))}
    if bias is not None:
        inputs["bias"] = stored(folder, "bias", bias, result, bias.shape)
    shape = (*a.shape[:-1], b.shape[1])
    return run_case(folder, "Matmul", inputs, (result, shape), chip=chip)[0].reshape(shape)


@pytest.mark.parametrize(("seed", "chip", "dtype", "result"), [(seed, *taken) for seed, taken in enumerate(TAKEN)])
def test_ragged_tiles_give_the_exact_product(tmp_path, seed, chip, dtype, result):
    random = np.random.default_rng(seed)
    m, k, n = random.integers(1, (200, 600, 1200))
    k *= 1 + (dtype == "int4")
    a, b = random.integers(-4, 5, (m, k)), random.integers(-4, 5, (k, n))
    bias = random.integers(-99, 99, n) if chip in (A2, C950, X90) and dtype != "int4" else None
    np.testing.assert_array_equal(
        matmul(tmp_path, a, b, dtype, result, chip, bias), a @ b + (0 if bias is None else bias)
    )


@pytest.mark.parametrize(
    ("left", "n"), [((1, 70), 5), ((129, 3), 1), ((2, 3, 40), 17), ((2, 66000), 2), ((2, 33), 66000)]
)
def test_unusual_shapes(tmp_path, left, n):
    random = np.random.default_rng(n)
    a, b = random.integers(-128, 128, left), random.integers(-128, 128, (left[-1], n))
    np.testing.assert_array_equal(matmul(tmp_path, a, b), a @ b)


def test_integer_sums_saturate(tmp_path):
    a, b = np.full((2, 4), 100), np.array([[100, -100]] * 4)
    assert matmul(tmp_path, a, b, bias=np.array([2**31 - 9, 9 - 2**31]))[0].tolist() == [2**31 - 1, -(2**31)]


def test_nz_goes_in_and_comes_out(tmp_path):
    random = np.random.default_rng(0)
    a, b = random.integers(-4, 5, (32, 48)), random.integers(-4, 5, (48, 32))

    def nz(matrix):
        return matrix.reshape(len(matrix), -1, 16).transpose(1, 0, 2)

    inputs = {
        name: stored(tmp_path, name, nz(data), "float16", data.shape, "NZ") for name, data in (("a", a), ("b", b))
    }
    values, _result = run_case(tmp_path, "Matmul", inputs, ("float32", (2, 2, 16, 16), "NZ"))
    np.testing.assert_array_equal(values, nz(a @ b).ravel())


@pytest.mark.parametrize(
    ("b", "bias", "chip", "message"),
    [
        ((9, 4), (4,), None, "[..., M, K] and [K, N]"),
        ((8, 4), (5,), None, "shape [4]"),
        ((8, 4), (4,), C310P, "no bias"),
    ],
)
def test_an_illegal_case_names_its_rule(tmp_path, b, bias, chip, message):
    inputs = {"a": np.ones((2, 8), "f2"), "b": np.ones(b, "f2"), "bias": np.ones(bias, "f4")}
    assert message in checked_case(tmp_path, "Matmul", inputs, ("float32", (2, 4)), chip=chip).errors[0].message
