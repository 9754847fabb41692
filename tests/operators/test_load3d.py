import numpy as np
import pytest

from tests.configs import write_config
from tests.cube_cases import A2, C310B, C310P, C950, X90, checked_case, run_case, stored
from tests.cube_reference import buffer_offsets, img2col, random_geometry, up

C0 = {"int4": 64, "int8": 32, "uint8": 32, "float16": 16, "bfloat16": 16, "int32": 8, "float32": 8}
TAKEN = [
    *((chip, dtype) for chip in (A2, C310B) for dtype in C0),
    *((C950, dtype) for dtype in C0 if dtype != "int4"),
    *((chip, dtype) for chip in (C310P, X90) for dtype in ("int8", "float16")),
]
THREE = {"padList": [1, 1, 1, 1], "filterH": 3, "filterW": 3}


def load(folder, image, dtype, attrs, shape, format="ND", chip=None):
    fmap = stored(folder, "fmap", image, dtype, (1, *image.shape), "NCHW")
    return run_case(folder, "Load3D", {"fmap": fmap}, (dtype, shape, format), attrs, chip)


def errors(folder, attrs, dtype="float16", chip=None, format="ND", shape=(1, 16, 4, 4)):
    fmap = stored(folder, "fmap", np.ones(shape), dtype, shape, "NCHW")
    output = dtype, (16, 9 * up(shape[1], C0[dtype])), format
    return " ".join(e.message for e in checked_case(folder, "Load3D", {"x": fmap}, output, THREE | attrs, chip).errors)


@pytest.mark.parametrize(("seed", "chip", "dtype"), [(seed, *taken) for seed, taken in enumerate(TAKEN * 2)])
def test_the_matrix_follows_the_formulas(tmp_path, seed, chip, dtype):
    random, c0 = np.random.default_rng(seed), C0[dtype]
    shape = random.integers(1, c0 if chip == C310P else 3 * c0), *random.integers(1, 10, 2)
    image, attrs = random.integers(0, 7, shape), random_geometry(random, *shape[1:])
    expected = img2col(image, attrs, c0, 7)
    by_setter = {"isSetPadding": False, "loadDataPaddingValue": 7, "padValue": 3}
    attrs |= by_setter if seed % 2 and dtype != "int4" else {"padValue": 7}
    values, result = load(tmp_path, image, dtype, attrs, expected.shape, chip=chip)
    np.testing.assert_array_equal(values, expected.ravel())
    assert len(result.notes) == (dtype == "float32" and chip != A2)  # whose headers cut the pad value
    operator = result.checked.operator
    np.testing.assert_array_equal(operator.padded_outputs(operator.bind(result.checked.config)), values == 7)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    ("chip", "format", "dtype"),
    [
        *((A2, format, dtype) for format in ("ZZ", "ZN", "ND") for dtype in ("float16", "float32")),
        *((C950, format, dtype) for format in ("NZ", "ZN") for dtype in ("int8", "float16", "float32")),
    ],
)
def test_a_window_lies_in_the_buffer_as_documented(tmp_path, chip, format, dtype, transposed, seed):
    random, c0 = np.random.default_rng(seed), C0[dtype]
    image = random.integers(1, 100, (2 * c0, 13, 13))
    m, k = int(random.integers(0, 20)), c0 * int(random.integers(0, 2))
    rows, columns = (16 * int(random.integers(1, 9)), c0 * int(random.integers(1, 17))) if seed else (169 - m, 17 * c0)
    attrs = THREE | {"mStartPt": m, "kStartPt": k, "mExtension": rows, "kExtension": columns, "padValue": -3}
    window = img2col(image, attrs, c0, -3)[m : m + rows, k : k + columns]
    shape = (columns, up(rows, 16) if (format, c0) == ("ZZ", 8) and up(rows, 8) % 16 else rows)
    shape = shape if transposed and format != "ZN" else window.shape
    values, _result = load(tmp_path, image, dtype, attrs | {"enTranspose": transposed}, shape, format, chip)
    if format == "ND":
        np.testing.assert_array_equal(values.reshape(shape), window.T if transposed else window)
    else:
        np.testing.assert_array_equal(values[buffer_offsets(format, rows, columns, c0, transposed)], window)


@pytest.mark.parametrize("channels", [4, 8, 20, 40])
def test_spare_channels_share_fractals(tmp_path, channels):
    image, attrs = np.arange(channels * 25).reshape(-1, 5, 5), THREE | {"channelSize": channels, "padValue": -1}
    values, result = load(tmp_path, image, "float16", attrs, (25, 9 * channels))
    np.testing.assert_array_equal(values, img2col(image, attrs, 16, -1).ravel())
    assert any("Assumed" in note for note in result.notes) == (channels > 16)


@pytest.mark.parametrize(
    ("shape", "attrs"),
    [
        ((16, 130, 128), {"padList": [1, 0, 2, 1], "filterH": 3, "filterW": 1, "strideH": 2, "strideW": 9}),
        ((48, 4, 2500), {"padList": [0, 0, 5, 6], "filterH": 2, "filterW": 1, "dilationFilterH": 2, "strideW": 63}),
    ],
)
def test_an_image_larger_than_l1_goes_in_pieces(tmp_path, shape, attrs):
    image = np.random.default_rng(0).integers(0, 2000, shape)
    expected = img2col(image, attrs, 16, -1)
    values, result = load(tmp_path, image, "float16", attrs | {"padValue": -1}, expected.shape)
    np.testing.assert_array_equal(values, expected.ravel())
    assert not result.notes


def test_the_worked_example(tmp_path):
    attrs = {"padList": [1, 0, 0, 1], "filterH": 2, "filterW": 2, "padValue": 9, "channelSize": 16}
    values, _result = load(tmp_path, np.array([[[1, 2, 3], [4, 5, 6]]]), "float16", attrs, (6, 64))
    rows = [" ".join(f"{value:.0f}" for value in row) for row in values.reshape(6, 64)[:, ::16]]
    assert " | ".join(rows) == "9 1 9 4 | 1 2 4 5 | 2 3 5 6 | 9 4 9 9 | 4 5 9 9 | 5 6 9 9"


@pytest.mark.parametrize("format", ["NHWC", "NC1HWC0"])
def test_the_image_may_be_in_another_format(tmp_path, format):
    image = np.arange(32 * 12).reshape(32, 3, 4)
    data = image.transpose(1, 2, 0) if format == "NHWC" else image.reshape(2, 16, 3, 4).transpose(0, 2, 3, 1)
    fmap = stored(tmp_path, "fmap", data, "float16", (1, *data.shape), format)
    values, _result = run_case(tmp_path, "Load3D", {"fmap": fmap}, ("float16", (12, 288)), THREE)
    np.testing.assert_array_equal(values, img2col(image, THREE, 16, 0).ravel())


def test_rows_past_the_matrix_are_not_claimed(tmp_path):
    _values, result = load(tmp_path, np.ones((16, 2, 3)), "float16", THREE | {"mExtension": 16}, (16, 144))
    assert result.outputs[0].tensor.unwritten.reshape(16, 144).all(axis=1).tolist() == [False] * 6 + [True] * 10


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("format", ["ND", "ZZ"])
def test_cells_past_the_matrix_are_not_compared(cli, tmp_path, format, transposed):
    image = np.random.default_rng(1).normal(size=(4, 2, 3)).astype("f2")
    attrs = THREE | {"channelSize": 4, "mExtension": 16, "kExtension": 48, "enTranspose": transposed}
    window = np.full((16, 48), 9, "f2")  # another model of the vendor's pads there
    window[:6, :36] = img2col(image, THREE, 4, 0)
    shape = (48, 16) if transposed else (16, 48)
    places = np.arange(window.size).reshape(shape).transpose((1, 0) if transposed else (0, 1))
    places = places if format == "ND" else buffer_offsets("ZZ", 16, 48, 16, transposed)
    golden = np.empty(window.size, "f2")
    golden[places] = window

    def write(data):
        output = stored(tmp_path, "y", data, "float16", shape, format)
        return write_config(tmp_path, "Load3D", {"x": image[None]}, {"y": output}, attrs)

    config = write(golden)
    ran = cli("run", config, "--json")
    assert (ran.status, ran.json["results"][0]["outputs"][0]["comparison"]["elements"]) == (0, 6 * 36)
    backends = tmp_path / "debug_workspace" / "Load3D"
    (backends / "emulator").rename(backends / "npu")
    assert cli("compare", config).status == 0
    golden[places[5, 35]] += 1
    assert cli("run", write(golden)).status == 1


@pytest.mark.parametrize(
    ("attrs", "padded", "note"),
    [
        ({"loadDataPaddingValue": 5, "padValue": 2}, 2, "has no effect"),
        ({"loadDataPaddingValue": 1, "loadDataPaddingType": "int32_t", "isSetPadding": False}, 2**-24, "5.960464e-08"),
    ],
)
def test_a_surprising_pad_value_is_explained(tmp_path, attrs, padded, note):
    values, result = load(tmp_path, np.ones((16, 4, 4)), "float16", THREE | attrs, (16, 144))
    assert values[0] == padded
    assert len(result.notes) == 1 and note in result.notes[0]


@pytest.mark.parametrize(
    ("attrs", "options", "message"),
    [
        ({"channelSize": 3}, {}, "0 / 4 / 8"),
        ({"channelSize": 32}, {}, "more than the 16 channels"),
        ({"filterH": 7}, {}, "spans 7 pixels, but the padded image has only 6"),
        ({"strideW": 64}, {}, "from 1 to 63"),
        ({"padList": [1, 1]}, {}, "four numbers"),
        ({"kStartPt": 8}, {}, "multiple of 16"),
        ({"kExtension": 20}, {}, "kExtension must be a multiple"),
        ({"mStartPt": 16}, {}, "past the matrix"),
        ({"padValue": 0.5}, {"dtype": "int8"}, "whole number from -128 to 127"),
        ({"loadDataPaddingType": "halve"}, {}, "not a dtype"),
        ({}, {"shape": (2, 16, 4, 4)}, "one image"),
        ({}, {"format": "NZ", "chip": A2}, "holds FRACTAL_ZZ"),
        ({}, {"format": "ZN", "dtype": "int8", "chip": A2}, "not int8"),
        ({}, {"chip": "Kirin9030"}, "does not support Load3D"),
        ({}, {"chip": C310P, "shape": (1, 32, 4, 4)}, "16 itself"),
        ({"loadDataPaddingValue": 0}, {"chip": "Ascend910A"}, "does not support SetLoadDataPaddingValue"),
    ],
)
def test_an_illegal_case_names_its_rule(tmp_path, attrs, options, message):
    assert message in errors(tmp_path, attrs, **options)


def test_the_command_line_compares_exactly(cli, tmp_path):
    image = np.random.default_rng(1).normal(size=(16, 4, 4)).astype("f2")
    golden = img2col(image, THREE, 16, 0)
    ran = cli("run", write_config(tmp_path, "Load3D", {"x": image[None]}, {"y": golden}, THREE), "--json")
    assert (ran.status, ran.json["results"][0]["outputs"][0]["comparison"]["rule"]["name"]) == (0, "exact")


@pytest.mark.parametrize("seed", range(6))
def test_the_910_loads_the_same_matrix_by_the_first_version(tmp_path, seed):
    random, dtype = np.random.default_rng(seed), ["float16", "int8"][seed % 2]
    shape = random.integers(1, 3 * C0[dtype]), *random.integers(1, 14, 2)
    image, attrs = random.integers(0, 7, shape), random_geometry(random, *shape[1:])
    expected = img2col(image, attrs, C0[dtype], 7)
    values, result = load(tmp_path, image, dtype, attrs | {"padValue": 7}, expected.shape, chip="Ascend910A")
    np.testing.assert_array_equal(values, expected.ravel())
    assert {record.name for record in result.trace if "Load3D" in record.name} == {"Load3Dv1"}
