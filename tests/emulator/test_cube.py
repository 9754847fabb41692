import json

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.instructions.cube.img2col import Img2col, Sweep
from ascend_gui.emulator.machine.chips import chip_named
from ascend_gui.emulator.machine.core import Device, KernelFault
from ascend_gui.emulator.machine.memory import Access, Memory, Region
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.jobs import run_job
from ascend_gui.tensors.dtypes import DTYPES, FLOAT16, FLOAT32, INT8
from ascend_gui.tensors.layouts import Layout
from tests.cube_cases import A2, C310B, C310P, C950, X90
from tests.cube_reference import buffer_offsets, img2col, random_geometry, stops

AT = asc.TPosition
FROM_REGISTER = asc.IsResetLoad3dConfig(is_set_padding=False)


def launch(kernel, chip=A2):
    """What the kernel returns, and the device."""
    device, returned = Device(chip_named(chip)), []
    run_job(device.launch(1, lambda: returned.append(kernel())))
    return returned[0], device


def tensor(position, dtype=FLOAT16, values=None, size=8192):
    local = asc.LocalTensor(dtype, position, 0, size)
    if values is not None:
        Access(local, Span(np.size(values))).write(dtype.encode(np.ravel(values)))
    return local


def in_gm(values, dtype=FLOAT16):
    raw = dtype.encode(np.ravel(values))
    return Region(Memory("x", raw.view("u1"), written=True, is_global=True), dtype, 0, raw.size)


def pad_once(dtype=FLOAT16, pad_value=0, config=FROM_REGISTER, **fields):
    """The value in the padding to the left of one pixel."""
    c0, l0a = dtype.per_block, tensor(AT.A2, dtype)
    params = asc.LoadData3DParamsV2([1, 0, 0, 0], 1, 1, c0, c0, 16, pad_value=pad_value)
    vars(params).update(fields)
    asc.load_data(l0a, tensor(AT.A1, dtype, np.ones(c0)), params, config)
    return dtype.decode(l0a.raw)[0]


def test_the_register_persists_until_a_default_load_overwrites_it():
    def kernel():
        asc.set_load_data_padding_value(np.float16(5))
        return [pad_once(), pad_once(pad_value=7), pad_once(config=asc.IsResetLoad3dConfig()), pad_once(pad_value=7)]

    padded, device = launch(kernel)
    assert padded == [5, 5, 0, 0]
    assert len(device.notes) == 1 and "pads with 0, which an earlier load" in device.notes[0]


def test_even_a_load_that_does_nothing_overwrites_the_register():
    def kernel():
        asc.set_load_data_padding_value(5, FLOAT16)
        pad_once(pad_value=3, config=asc.IsResetLoad3dConfig(), m_extension=0)
        return pad_once()

    padded, device = launch(kernel)
    assert padded == 3
    assert "(float16)5) has no effect" in device.notes[0] and "pads with 3" in device.notes[0]


@pytest.mark.parametrize(
    ("argument", "data", "padded"),
    [
        (1, "float16", 2**-24),
        (-1, "float16", np.nan),
        (1.0, "float16", 0),
        (np.float16(1), "bfloat16", 0.0078125),
        (np.int8(1), "float16", 257 * 2**-24),
        (1, "float32", 2**-149),
        (5, "int8", 5),
    ],
)
def test_the_register_holds_untyped_bits(argument, data, padded):
    value, device = launch(lambda: asc.set_load_data_padding_value(argument) or pad_once(DTYPES[data]))
    np.testing.assert_equal(value, padded)
    assert f"pads {data} data with {padded:.7g}" in device.notes[0]
    assert ("must repeat" in device.notes[-1]) == (data == "int8")


def test_the_official_example_of_an_untyped_zero_is_harmless():
    value, device = launch(lambda: asc.set_load_data_padding_value(0) or pad_once())
    assert (value, device.notes) == (0, [])


def test_a_value_that_no_load_reads_is_noted():
    def kernel():
        asc.set_load_data_padding_value(1, FLOAT16)
        asc.set_load_data_padding_value(2, FLOAT16)
        pad_once()

    assert launch(kernel)[1].notes == ["SetLoadDataPaddingValue((float16)1) was called, but no Load3D read that value."]


@pytest.mark.parametrize(("chip", "padded"), [(A2, 0), (C950, 0), (C310P, 5)])
def test_a_tpipe_clears_the_register_on_newer_chips(chip, padded):
    def kernel():
        asc.set_load_data_padding_value(5, FLOAT16)
        asc.TPipe()
        return pad_once()

    value, device = launch(kernel, chip)
    assert (value, any("was lost" in note for note in device.notes)) == (padded, not padded)


@pytest.mark.parametrize(("chip", "dtype", "bits"), [(C950, FLOAT32, "0x0000"), (C310B, INT8, "0xFFFE")])
def test_the_documented_value_wins_over_a_doubtful_header(chip, dtype, bits):
    value, device = launch(lambda: asc.set_load_data_padding_value(-2, dtype) or pad_once(dtype), chip)
    assert value == -2 and bits in device.notes[0]


NINE = "int8 uint8 int16 uint16 float16 bfloat16 int32 uint32 float32"


@pytest.mark.parametrize(
    ("chip", "names"),
    [
        *((chip, NINE) for chip in (C950, A2, C310B)),
        (C310P, "int8 uint8 int16 uint16 float16"),
        (X90, "int8 float16"),
        ("Kirin9030", "float16"),
        ("Ascend910A", ""),
        ("Ascend310P-VectorCore", ""),
    ],
)
def test_the_setter_takes_each_chips_own_dtypes(chip, names):
    def takes(dtype):
        try:
            return launch(lambda: asc.set_load_data_padding_value(1, dtype), chip)
        except KernelFault:
            return False

    assert {name for name, dtype in DTYPES.items() if takes(dtype)} == set(names.split())


def test_set_fmatrix_replaces_the_image_fields():
    def kernel():
        asc.set_fmatrix(2, 3, [1, 0, 0, 1])
        l0a, params = tensor(AT.A2), asc.LoadData3DParamsV2([9] * 4, 7, 7, 16, 64, 16, filter_w=2, filter_h=2)
        params.pad_value = 9
        asc.load_data(l0a, tensor(AT.A1, values=np.repeat(range(1, 7), 16)), params, asc.IsResetLoad3dConfig(False))
        return l0a.raw[buffer_offsets("ZZ", 6, 64, 16)], Access(l0a, Span(256)).defined()

    (matrix, defined), device = launch(kernel)
    assert matrix[:, ::16].tolist() == [
        [9, 1, 9, 4],
        [1, 2, 4, 5],
        [2, 3, 5, 6],
        [9, 4, 9, 9],
        [4, 5, 9, 9],
        [5, 6, 9, 9],
    ]
    assert defined.tolist() == [True] * 96 + [False] * 160
    load = device.trace[-1]
    assert [load.sources(0, 64 * m + k)[0].tolist() for m, k in ((0, 0), (0, 16), (2, 51), (6, 0))] == [
        [],
        [0],
        [83],
        [],
    ]


def test_a_filter_may_be_wider_than_255():
    def kernel():
        l0a, params = tensor(AT.A2), asc.LoadData3DParamsV2([0] * 4, 1, 260, 16, 16, 16, 257 * 16, filter_w=2)
        params.filter_size_w = True
        asc.load_data(l0a, tensor(AT.A1, values=np.repeat(range(260), 16)), params)
        return l0a.raw[:48:16].tolist()

    assert launch(kernel)[0] == [257, 258, 259]


@pytest.mark.parametrize(
    ("chip", "fields", "message"),
    [
        ("Kirin9030", {}, "does not support Load3D"),
        (A2, {"channel_size": 3}, "channelSize"),
        (A2, {"stride_h": 64}, "stride_h is 64"),
        (A2, {"filter_w": 3}, "spans 3 pixels"),
        (A2, {"f_matrix_ctrl": True}, "nothing has set FMATRIX_RIGHT"),
        (A2, {"pad_list": [256, 0, 0, 0]}, "padList"),
        (A2, {"m_extension": 4096}, "reaches element"),
    ],
)
def test_an_illegal_load_stops_the_run(chip, fields, message):
    with pytest.raises(KernelFault, match=message):
        launch(lambda: pad_once(**fields), chip)


@pytest.mark.parametrize("seed", range(10))
def test_a_pixel_knows_every_cell_that_copies_it(seed):
    random = np.random.default_rng(seed)
    attrs = random_geometry(random, 5, 6) | {"channelSize": 20}
    (left, right, top, bottom), names = attrs["padList"], ("filter", "stride", "dilationFilter")
    down, across = (
        Sweep(*sizes, *(attrs[name + axis] for name in names))
        for sizes, axis in (((5, top, bottom), "H"), ((6, left, right), "W"))
    )
    image = np.arange(1, 601).reshape(20, 5, 6)
    matrix, geometry = img2col(image, attrs, 16, 0), Img2col(down, across, 20, 16)
    for pixel in np.ndindex(2, 5, 6):
        pixel = (3 + 15 * pixel[0], *pixel[1:])
        assert sorted(map(list, geometry.copies(*pixel))) == np.argwhere(matrix == image[pixel]).tolist()


def nd_to_nz(matrix, height):
    l1 = tensor(AT.A1, values=np.full(8192, -1))
    rows, columns = matrix.shape
    asc.data_copy(l1, in_gm(matrix), asc.Nd2NzParams(1, rows, columns, 0, columns, height, 1, 0))
    return l1.raw


def test_nd_to_nz_fills_rows_with_zeros_and_leaves_the_rest():
    matrix = np.arange(1, 561).reshape(20, 28)
    expected = np.full(8192, -1)
    expected[buffer_offsets("NZ", 20, 32, 16)] = np.pad(matrix, ((0, 0), (0, 4)))
    np.testing.assert_array_equal(launch(lambda: nd_to_nz(matrix, 32))[0], expected)


@pytest.mark.parametrize(("chip", "places"), [(A2, (0, 2, 4)), (C950, (0, 1, 2))])
@pytest.mark.parametrize("transposed", [False, True])
def test_load2d_moves_whole_fractals(chip, places, transposed):
    fractals = np.arange(2048).reshape(8, 16, 16)

    def kernel():
        l0b = tensor(AT.B2)
        asc.load_data(l0b, tensor(AT.B1, values=fractals), asc.LoadData2DParams(1, 3, 3, 0, 1, transposed))
        return l0b.raw.reshape(-1, 16, 16)[list(places)]

    picked = fractals[[1, 4, 7]]
    np.testing.assert_array_equal(launch(kernel, chip)[0], picked.transpose(0, 2, 1) if transposed else picked)


def test_load2d_can_walk_backwards():
    def kernel():
        l1 = tensor(AT.A1)
        asc.load_data(l1, in_gm(np.repeat(range(8), 256)), asc.LoadData2DParams(6, 3, 2, addr_mode=1))
        return l1.raw[:768:256].tolist()

    assert launch(kernel)[0] == [6, 4, 2]


def operand(position, name, matrix, dtype=FLOAT16, width=None):
    rows, columns = matrix.shape
    flat = np.full(8192, 99)
    flat[buffer_offsets(name, rows, width or columns, dtype.per_block)[:, :columns]] = matrix
    return tensor(position, dtype, flat)


def take_out(l0c, m, n, dst_stride, config=asc.CFG_ROW_MAJOR, dtype=FLOAT32, **fields):
    out = Region(Memory.blank("y", 16384, is_global=True), dtype, 0, 4096)
    asc.fixpipe(out, l0c, asc.FixpipeParamsV220(n, m, -(-m // 16) * 16, dst_stride, **fields), config)
    return out.raw


A, B = np.random.default_rng(0).integers(-5, 6, (30, 70)), np.random.default_rng(1).integers(-5, 6, (70, 48))


@pytest.mark.parametrize(("chip", "name"), [(A2, "ZZ"), (C950, "NZ")])
def test_mmad_starts_from_the_bias_and_then_accumulates(chip, name):
    def kernel():
        l0c, a, b = tensor(AT.CO1, FLOAT32), operand(AT.A2, name, A), operand(AT.B2, "ZN", B)
        params = asc.MmadParams(30, 48, 70, cmatrix_init_val=False)
        asc.mmad(l0c, a, b, tensor(AT.C2, FLOAT32, range(48), 48), params)
        asc.mmad(l0c, a, b, params)
        return take_out(l0c, 30, 48, 48)[: 30 * 48].reshape(30, 48)

    product, device = launch(kernel, chip)
    np.testing.assert_array_equal(product, 2 * A @ B + np.arange(48))
    of_a, of_b, of_bias = device.trace[0].sources(0, 17 * 48 + 20)
    np.testing.assert_array_equal(of_a, buffer_offsets(name, 30, 70, 16)[17])
    np.testing.assert_array_equal(of_b, buffer_offsets("ZN", 70, 48, 16)[:, 20])
    assert of_bias.tolist() == [20]


def test_one_row_is_read_as_a_plain_vector():
    def kernel():
        l0c = tensor(AT.CO1, FLOAT32)
        asc.mmad(l0c, tensor(AT.A2, values=A[0]), operand(AT.B2, "ZN", B), asc.MmadParams(1, 48, 70))
        return take_out(l0c, 1, 48, 48)[:48]

    np.testing.assert_array_equal(launch(kernel)[0], A[0] @ B)


def test_k_direction_align_widens_float32_rows_to_16():
    def kernel():
        l0c, a = tensor(AT.CO1, FLOAT32), operand(AT.A2, "ZZ", A[:, :36], FLOAT32, width=48)
        asc.mmad(l0c, a, operand(AT.B2, "ZN", B[:36], FLOAT32), asc.MmadParams(30, 48, 36, k_direction_align=True))
        return take_out(l0c, 30, 48, 48)[: 30 * 48]

    np.testing.assert_array_equal(launch(kernel)[0], (A[:, :36] @ B[:36]).ravel())


@pytest.mark.parametrize(
    ("config", "stride", "fields", "offsets"),
    [
        (asc.CFG_ROW_MAJOR, 50, {"relu_en": True}, lambda i, j: i * 50 + j),
        (asc.CFG_ROW_MAJOR, 48, {"quant_pre": asc.QuantModes.F322F16, "dtype": FLOAT16}, lambda i, j: i * 48 + j),
        (asc.CFG_COLUMN_MAJOR, 30, {}, lambda i, j: j * 30 + i),
        (asc.CFG_NZ, 64, {}, lambda i, j: j // 16 * 512 + i * 16 + j % 16),
        (asc.CFG_NZ, 32, {"is_channel_split": True}, lambda i, j: j // 8 * 256 + i * 8 + j % 8),
    ],
)
def test_fixpipe_writes_each_layout(config, stride, fields, offsets):
    c, flat = A[:, :48], np.zeros(8192)
    flat[buffer_offsets("NZ", 30, 48, 16)] = c
    out, _device = launch(lambda: take_out(tensor(AT.CO1, FLOAT32, flat), 30, 48, stride, config, **fields), C950)
    np.testing.assert_array_equal(out[offsets(*np.indices(c.shape))], c.clip(0) if "relu_en" in fields else c)


@pytest.mark.parametrize(("chip", "message"), [(A2, "never deduced"), (C310P, "does not support Fixpipe")])
def test_fixpipe_refuses(chip, message):
    with pytest.raises(KernelFault, match=message):
        launch(lambda: take_out(tensor(AT.CO1, FLOAT32), 16, 16, 16, dtype=FLOAT16), chip)


@pytest.fixture
def examples(corpus):
    return {each["id"]: each for each in json.loads((corpus / "cube-examples.json").read_bytes())["examples"]}


def test_the_vendors_nd_to_nz_example(examples):
    printed = examples["nd_to_nz_20x28_half"]["output"]
    matrix = np.pad(np.arange(560).reshape(20, 28), ((0, 12), (0, 0)))
    by_copy = launch(lambda: nd_to_nz(matrix, 32))[0][:1024]
    for flat in (by_copy, Layout.of("FRACTAL_NZ", (20, 28), 16).to_storage(matrix[:20])):
        for fractal in printed["fractals"]:
            cells = flat.reshape(2, 2, 16, 16)[fractal["n1"], fractal["m1"]]
            assert cells[np.ix_(printed["printed_rows"], printed["printed_cols"])].tolist() == fractal["cells"]


def test_the_vendors_padded_load_to_l0b(examples):
    example, right = examples["load3d_l0b_pad_value_2"], asc.FmatrixMode.FMATRIX_RIGHT
    given = example["params"]

    def kernel():
        l0b, l0c = tensor(AT.B2), tensor(AT.CO1, FLOAT32)
        asc.set_fmatrix(given["l1H"], given["l1W"], given["padList"], right)
        asc.set_load_data_padding_value(given["padValue"], FLOAT16, right)
        asc.set_load_data_padding_value(77, FLOAT16)
        params = asc.LoadData3DParamsV2(channel_size=16, k_extension=16, m_extension=16, f_matrix_ctrl=True)
        asc.load_data(l0b, tensor(AT.B1, values=np.zeros(64)), params, asc.IsResetLoad3dConfig(False, False))
        asc.mmad(l0c, tensor(AT.A2, values=np.ones(256)), l0b, asc.MmadParams(16, 16, 16))
        return take_out(l0c, 16, 16, 16, dtype=FLOAT16, quant_pre=asc.QuantModes.F322F16)[:256]

    assert set(launch(kernel, C950)[0].tolist()) == {example["output"]["every_element"]}


def test_the_vendors_sizes(examples):
    sweep, printed = Sweep(9, 2, 2, 3, 2, 2), examples["conv2d_9x9_geometry"]["output"]
    geometry = Img2col(sweep, sweep, 32, 16)
    assert sweep.stops == stops(*sweep) == printed["Ho"]
    padded = Layout.of("FRACTAL_ZZ", (geometry.rows, geometry.columns), 16).padded
    assert padded == (printed["M_aligned"], printed["K_aligned"])
    assert Img2col(sweep, sweep, 4, 16).columns == examples["small_channel_row_length"]["output"]["K"]
    fractals = examples["mmad_30x70x40_fractals"]["output"]
    assert [*Layout.of("FRACTAL_ZZ", (30, 70), 16).storage[:2]] == fractals["L0A_fractals"]
    assert [*Layout.of("FRACTAL_ZN", (70, 40), 16).storage[:2]] == fractals["L0B_fractals"]
    assert [*Layout.of("FRACTAL_NZ", (30, 40), 16).storage[1::-1]] == fractals["L0C_fractals"]
    assert [*Layout.of("FRACTAL_NZ", (40, 56), 16).padded] == examples["nd_to_nz_40x56_shape"]["output"]["padded_shape"]
    c1, h, w, *rest = Layout.of("FRACTAL_Z", (32, 32, 2, 2), 16).storage
    assert [c1 * h * w, *rest] == examples["hwcn_to_fractal_z_shape"]["output"]["shape"]
