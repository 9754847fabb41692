import numpy as np
import pytest

from tests.cube_cases import A2, C310B, C310P, C950, X90, checked_case, run_case, stored
from tests.cube_reference import convolve, random_geometry

TAKEN = [
    *((chip, "int8", "int32") for chip in (A2, C950, C310B, C310P, X90)),
    *((chip, "float16", "float32") for chip in (A2, C950, C310P)),
    *((chip, "int4", "int32") for chip in (A2, C310B, C310P)),
    *((chip, dtype, "float32") for chip in (A2, C950) for dtype in ("bfloat16", "float32")),
    (A2, "float16", "float16"),
]


def conv(folder, images, weights, attrs, dtype="int8", result="int32", chip=None, bias=None):
    expected = convolve(images, weights, attrs, attrs.get("padValue", 0))
    inputs = {name: stored(folder, name, data, dtype, data.shape) for name, data in (("x", images), ("w", weights))}
    if bias is not None:
        inputs["bias"], expected = stored(folder, "bias", bias, result, bias.shape), expected + bias[:, None, None]
    values, ran = run_case(folder, "Conv2D", inputs, (result, expected.shape, "NCHW"), attrs, chip)
    return values.reshape(expected.shape), expected, ran


@pytest.mark.parametrize(("seed", "chip", "dtype", "result"), [(seed, *taken) for seed, taken in enumerate(TAKEN * 2)])
def test_it_equals_a_direct_convolution(tmp_path, seed, chip, dtype, result):
    random = np.random.default_rng(seed)
    count, channels, kernels, height, width = random.integers(1, (3, 80, 150, 14, 14))
    attrs = random_geometry(random, height, width) | {"padValue": -2}
    images = random.integers(-7, 8, (count, channels, height, width))
    weights = random.integers(-7, 8, (kernels, channels, attrs["filterH"], attrs["filterW"]))
    bias = random.integers(-99, 99, kernels) if chip != C310P and dtype != "int4" and seed % 3 else None
    values, expected, ran = conv(tmp_path, images, weights, attrs, dtype, result, chip, bias)
    np.testing.assert_array_equal(values, expected.astype(result))
    assert any("sums are unknown" in note for note in ran.notes) == (result != "int32")
    touched = convolve(0 * images, 0 * weights + 1, attrs, 1) > 0
    operator = ran.checked.operator
    np.testing.assert_array_equal(operator.padded_outputs(operator.bind(ran.checked.config)), touched.ravel())


@pytest.mark.parametrize(("shape", "stride"), [((1, 33, 100, 100), 3), ((1, 100, 3, 1500), 7)])
def test_an_image_larger_than_l1_goes_in_pieces(tmp_path, shape, stride):
    random = np.random.default_rng(0)
    images, weights = random.integers(-128, 128, shape), random.integers(-128, 128, (3, shape[1], 3, 3))
    attrs = {"padList": [1, 2, 3, 1], "strideW": stride, "padValue": 5}
    values, expected, ran = conv(tmp_path, images, weights, attrs)
    np.testing.assert_array_equal(values, expected)
    assert not ran.notes


def test_a_single_output_pixel_avoids_gemv(tmp_path):
    random = np.random.default_rng(0)
    images, weights = random.integers(-9, 9, (1, 40, 3, 3)), random.integers(-9, 9, (2, 40, 3, 3))
    values, expected, _ran = conv(tmp_path, images, weights, {"padList": [0] * 4})
    np.testing.assert_array_equal(values, expected)


def test_real_numbers_are_within_float32_of_the_truth(tmp_path):
    random = np.random.default_rng(0)
    images, weights = random.normal(size=(1, 64, 9, 9)).astype("f2"), random.normal(size=(16, 64, 3, 3)).astype("f2")
    values, expected, _ran = conv(tmp_path, images, weights, {"padList": [1] * 4}, "float16", "float32")
    np.testing.assert_allclose(values, expected, atol=2e-5)


def test_each_tensor_may_be_in_a_device_format(tmp_path):
    random, attrs = np.random.default_rng(0), {"padList": [1, 0, 1, 0]}
    images, weights = random.integers(-5, 5, (2, 20, 4, 5)), random.integers(-5, 5, (16, 20, 2, 3))
    filled = np.pad(images, ((0, 0), (0, 12), (0, 0), (0, 0))).reshape(2, 2, 16, 4, 5).transpose(0, 1, 3, 4, 2)
    inputs = {
        "x": stored(tmp_path, "x", filled, "float16", filled.shape, "5HD"),
        "w": stored(tmp_path, "w", weights.transpose(2, 3, 1, 0), "float16", (2, 3, 20, 16), "HWCN"),
    }
    expected = convolve(images, weights, attrs).transpose(0, 2, 3, 1)
    for shape, format in (((2, 4, 4, 16), "NHWC"), ((2, 1, 4, 4, 16), "NC1HWC0")):
        values, _ran = run_case(tmp_path, "Conv2D", inputs, ("float32", shape, format), attrs)
        np.testing.assert_array_equal(values, expected.ravel())


@pytest.mark.parametrize(
    ("weights", "attrs", "result", "message"),
    [
        ((4, 8, 3, 3), {}, "float32", "x has 16 channels, but w is for 8"),
        ((4, 16, 3, 3), {"filterW": 2}, "float32", "filterW must be 3"),
        ((4, 16, 7, 3), {}, "float32", "spans 7 pixels"),
        ((4, 16, 3), {}, "float32", "four axes"),
        ((4, 16, 3, 3), {}, "int32", "not float16 × float16 → int32"),
    ],
)
def test_an_illegal_case_names_its_rule(tmp_path, weights, attrs, result, message):
    inputs = {"x": np.ones((1, 16, 6, 6), "f2"), "w": np.ones(weights, "f2")}
    assert message in checked_case(tmp_path, "Conv2D", inputs, (result, (1, 4, 4, 4)), attrs).errors[0].message


def test_the_910_convolves_by_the_first_version_of_load3d(tmp_path):
    random = np.random.default_rng(0)
    images, weights = random.integers(-9, 9, (2, 40, 9, 7)), random.integers(-9, 9, (20, 40, 3, 2))
    values, expected, _result = conv(
        tmp_path, images, weights, {"padList": [1, 0, 2, 1], "filterH": 3, "filterW": 2}, chip="Ascend910A"
    )
    np.testing.assert_array_equal(values, expected)
