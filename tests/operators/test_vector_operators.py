"""Each built-in vector operator, from a config, against NumPy."""

import numpy as np
import pytest

from ascend_gui.config.document import Document
from ascend_gui.emulator.machine.chips import chip_named
from ascend_gui.emulator.machine.lineage import Place, output_memory, walk_back
from ascend_gui.errors import UserError
from ascend_gui.jobs import run_job
from ascend_gui.operators import all_operators
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.run.files import emulate
from tests.configs import write_config

SIZE = 100_003  # several tiles, and a ragged end
X, Y = np.random.default_rng(0).uniform(-4, 4, (2, SIZE)).astype("f4")
I, J = np.random.default_rng(1).integers(-999, 999, (2, SIZE), "i2")  # noqa: E741
BITS = np.packbits(X < Y, bitorder="little")
WHOLE = I.astype("f4")[:99_968]  # sums of these are exact in any order
CUBE = np.arange(2 * 3 * 4 * 8, dtype="f4").reshape(2, 3, 4, 8)
OFFSETS = np.random.default_rng(2).integers(0, 500, SIZE, "u4")
SQUARES = I[: 300 * 256].reshape(-1, 16, 16)


@pytest.fixture
def run(tmp_path):
    def call(op_type, inputs, output, attrs=None, chip=None, name="z", hazards=0):
        entry = output if isinstance(output, dict) else {"dtype": output.dtype.name, "shape": output.shape}
        config = write_config(tmp_path, op_type, dict(zip("abc", inputs, strict=False)), {name: entry}, attrs)
        result = run_job(emulate(check(Document.load(config), chip and chip_named(chip))))
        assert len(result.hazards) == hazards
        return result

    return call


def flat(result):
    return result.outputs[0].tensor.values()


def scalar(dtype, value):
    return {"dtype": dtype, "shape": None, "data_value": value}


CASES = [
    ("Sub", [X, Y], {}, X - Y),
    ("Mul", [I, J], {}, I * J),
    ("Mul", [I, J], {"saturate": True}, (I.astype(int) * J).clip(-32768, 32767).astype("i2")),
    ("Div", [X, Y], {}, X / Y),
    ("Max", [X, Y], {}, np.maximum(X, Y)),
    ("Min", [I, J], {}, np.minimum(I, J)),
    ("And", [I, J], {}, I & J),
    ("Or", [I.astype("i4") << 14, J.astype("i4")], {}, I.astype("i4") << 14 | J),
    ("Add", [I.astype("i8") << 50, J.astype("i8")], {}, (I.astype("i8") << 50) + J),
    ("Add", [X[:300].reshape(300, 1), Y[:200]], {}, X[:300, None] + Y[:200]),
    ("Add", [X, scalar("float32", 2)], {}, X + np.float32(2)),
    ("Adds", [I], {"scalar": 7}, I + np.int16(7)),
    ("Muls", [X], {"scalar": 0.1}, X * np.float32(0.1)),
    ("Muls", [X, scalar("float16", 0.1)], {}, X * np.float32(np.float16(0.1))),
    ("Axpy", [X, Y, scalar("int32", 3)], {}, X * 3 + Y),
    ("Select", [BITS, X, scalar("float32", "-inf")], {"selMode": 1}, np.where(X < Y, X, -np.inf)),
    ("Duplicate", [scalar("int64", 2**62 + 1)], {}, np.full(9, 2**62 + 1)),
    ("Duplicate", [], {"scalar": "-inf"}, np.full(9, -np.inf, "f2")),
    ("Add", [I[:128], J[:128]], {"mask": [-1, -1]}, (I + J)[:128]),
    ("Mul", [I, J], {"saturate": 0}, I * J),
    ("Cast", [X], {"roundMode": "RoundMode::CAST_CEIL"}, np.ceil(X).astype("i4")),
    ("Cast", [X], {"roundMode": "floor"}, np.floor(X).astype("i4")),
    ("Compare", [Y, X], {"cmpMode": "CMPMODE.gt"}, BITS),
    ("Maxs", [X], {"scalar": 1}, np.maximum(X, 1)),
    ("Mins", [X], {"scalar": 1}, np.minimum(X, 1)),
    ("LeakyRelu", [X], {"scalar": 0.5}, np.where(X < 0, X / 2, X)),
    ("Axpy", [X, Y], {"scalar": 3}, X * 3 + Y),
    ("Axpy", [X.astype("f2"), Y], {"scalar": 3}, X.astype("f2").astype("f4") * 3 + Y),
    ("Axpy", [X, Y], {"scalar": 3, "calCount": 5}, np.r_[X[:5] * 3 + Y[:5], Y[5:]]),
    ("ShiftLeft", [I], {"scalar": 2}, I << 2),
    ("ShiftRight", [I], {"scalar": 2}, I >> 2),
    ("Abs", [X], {}, np.abs(X)),
    ("Exp", [X], {}, np.exp(X.astype(float)).astype("f4")),
    ("Ln", [np.abs(X)], {}, np.log(np.abs(X).astype(float)).astype("f4")),
    ("Sqrt", [np.abs(X)], {}, np.sqrt(np.abs(X))),
    ("Relu", [X], {}, np.maximum(X, 0)),
    ("Not", [I], {}, ~I),
    ("Cast", [X], {}, X.astype("f2")),
    ("Cast", [X], {"roundMode": 2}, np.floor(X).astype("i4")),
    ("Cast", [X[:128].astype("f2")], {"mask": 64, "repeatTimes": 2}, X[:128].astype("f2").astype("f4")),
    ("Compare", [X, Y], {"cmpMode": "LT"}, BITS),
    ("Compare", [X, X], {"cmpMode": "EQ"}, np.packbits(np.ones(SIZE, bool), bitorder="little")),
    ("Compares", [X], {"cmpMode": "GE", "scalar": -1}, np.packbits(X >= -1, bitorder="little")),
    ("Select", [BITS, X, Y], {}, np.minimum(X, Y)),
    ("Select", [BITS, X], {"scalar": 9}, np.where(X < Y, X, 9)),
    ("Select", [BITS[:8], X, Y], {"selMode": 0}, np.where(np.resize((X < Y)[:64], SIZE), X, Y)),
    ("Duplicate", [], {"scalar": 2.5}, np.full(SIZE, 2.5, "f2")),
    ("CreateVecIndex", [], {"firstValue": 5}, np.arange(5, SIZE, dtype="i4")),
    ("Brcb", [I[:9001]], {}, np.repeat(I[:9001], 16)),
    ("Gather", [X[:501], OFFSETS * 4], {"srcBaseAddr": 4}, X[OFFSETS + 1]),
    ("Transpose", [SQUARES], {}, SQUARES.swapaxes(1, 2)),
    ("PairReduceSum", [X[1:]], {}, X[1::2] + X[2::2]),
    ("BlockReduceSum", [WHOLE], {}, WHOLE.reshape(-1, 8).sum(axis=1)),
    ("BlockReduceMax", [X], {}, np.maximum.reduceat(X, range(0, SIZE, 8))),
    ("WholeReduceSum", [WHOLE], {}, WHOLE.reshape(-1, 64).sum(axis=1)),
    ("WholeReduceMin", [X], {"order": "ORDER_ONLY_VALUE"}, np.minimum.reduceat(X, range(0, SIZE, 64))),
    ("ReduceSum", [WHOLE], {}, WHOLE.sum(keepdims=True)),
    ("ReduceSum", [I.astype("i8") << 32], {}, I.sum(dtype="i8", keepdims=True) << 32),
    ("ReduceSum", [WHOLE[:64]], {"mask": 64, "repeatTimes": 2000, "srcRepStride": 0}, WHOLE[None, :64].sum(1) * 2000),
    ("ReduceMax", [X], {}, X.max(keepdims=True)),
    ("ReduceMin", [X[:999]], {"calIndex": True}, np.array([X[:999].min(), X[:999].argmin().astype("u4").view("f4")])),
    ("DataCopy", [X], {}, X),
    ("DataCopy", [X[:32]], {"blockCount": 2, "blockLen": 1, "srcStride": 1}, np.r_[X[:8], X[16:24]]),
    ("DataCopyPad", [X[:5]], {"isPad": True, "leftPadding": 1, "paddingValue": 7}, np.r_[7, X[:5], 7, 7].astype("f4")),
    ("DataCopyPad", [X[:16]], {"direction": "UB2GM", "blockCount": 2, "blockLen": 12}, np.r_[X[:3], X[8:11]]),
]


@pytest.mark.parametrize(("op_type", "inputs", "attrs", "expected"), CASES, ids=[case[0] for case in CASES])
def test_the_whole_tensor_is_computed(run, op_type, inputs, attrs, expected):
    result = run(op_type, inputs, expected, attrs)
    np.testing.assert_array_equal(flat(result), expected.ravel())
    assert result.outputs[0].tensor.unwritten is None


@pytest.mark.parametrize(("op_type", "exact"), [("Reciprocal", lambda x: 1 / x), ("Rsqrt", lambda x: x**-0.5)])
def test_estimates_are_coarse_before_the_950(run, op_type, exact):
    errors = [np.abs(flat(run(op_type, [np.abs(X)], X, chip=chip)) / exact(np.abs(X)) - 1) for chip in ("A2", "950")]
    assert errors[1].max() < 1e-6 < 1e-3 < errors[0].max() < 2**-8


@pytest.mark.parametrize("operator", all_operators(), ids=lambda operator: operator.name)
def test_a_config_made_of_an_operators_slots_runs(tmp_path, operator):
    def entry(slot):
        if slot.shape is None:
            return {"dtype": slot.dtype, "shape": None, "data_value": 1}
        np.zeros(slot.shape, slot.dtype).tofile(tmp_path / f"{slot.name}.bin")
        return {"dtype": slot.dtype, "shape": slot.shape, "format": slot.format, "data_file": f"{slot.name}.bin"}

    tensors = ({slot.name: entry(slot) for slot in slots} for slots in (operator.inputs, operator.outputs))
    attrs = {attr.name: attr.default for attr in operator.attrs if attr.default is not None}
    attrs = {name: list(value) if isinstance(value, tuple) else value for name, value in attrs.items()}
    result = run_job(emulate(check(Document.load(write_config(tmp_path, operator.name, *tensors, attrs)))))
    assert result.outputs[0].tensor.unwritten is None


def test_a_permutation_follows_the_formats(run, tmp_path):
    CUBE.tofile(tmp_path / "cube.bin")
    source = {"dtype": "float32", "shape": CUBE.shape, "format": "NCHW", "data_file": "cube.bin"}
    result = run("Transpose", [source], {"dtype": "float32", "shape": [2, 4, 8, 3], "format": "NHWC"})
    np.testing.assert_array_equal(flat(result), CUBE.transpose(0, 2, 3, 1).ravel())


def test_a_scalar_input_is_not_noted_as_missing_and_is_checked(run):
    assert not run("Adds", [I, scalar("int16", 2)], I).notes
    with pytest.raises(UserError, match="scalar must be a whole number"):
        run("Adds", [I, scalar("float32", 2.5)], I)
    with pytest.raises(UserError, match="Duplicate takes no input tensor"):
        run("Duplicate", [I], I)


@pytest.mark.parametrize(("chip", "other"), [("kirin9020", "KirinX90"), ("Ascend950PR_950z", "Ascend950PR_9599")])
def test_a_chip_of_unknown_limits_runs_as_its_kin_and_says_so(run, chip, other):
    result = run("Add", [I, J], I, chip=chip)
    np.testing.assert_array_equal(flat(result), I + J)
    assert f"behaves as {other}" in result.notes[0]


def test_int4_is_packed(run):
    result = run("Cast", [np.array([1, -2, 9.5, -9, 3], "f2")], {"dtype": "int4", "shape": [5]})
    tensor = result.outputs[0].tensor
    assert (tensor.dtype.pack(tensor.raw()).tolist(), tensor.unwritten) == ([0xE1, 0x87, 0x03], None)


@pytest.mark.parametrize("size", [4, 44, 68, 1716, 400_004])
def test_six_bit_elements_are_copied_to_their_last_byte(run, tmp_path, size):
    content = np.random.default_rng(size).bytes(size * 6 // 8)
    (tmp_path / "six.bin").write_bytes(content)
    entry = {"dtype": "float6_e3m2", "shape": [size]}
    tensor = run("DataCopy", [entry | {"data_file": "six.bin"}], entry).outputs[0].tensor
    assert (tensor.dtype.pack(tensor.raw()).tobytes(), tensor.unwritten) == (content, None)


def test_no_instruction_copies_six_bit_elements(run, tmp_path):
    (tmp_path / "six.bin").write_bytes(bytes(96))
    entry = {"dtype": "float6_e3m2", "shape": [128]}
    with pytest.raises(UserError, match="does not take float6_e3m2"):
        run("DataCopy", [entry | {"data_file": "six.bin"}], entry, {"calCount": 128})


@pytest.mark.parametrize("direction", ["GM2UB", "UB2GM"])
def test_a_copy_past_a_ragged_end_is_an_overrun(run, direction):
    (hazard,) = run("DataCopy", [X[:112]], X[:108], {"calCount": 112, "direction": direction}, hazards=1).hazards
    assert (hazard.kind.value, hazard.is_error) == ("overrun", False)
    assert "writes 16 bytes past the end of" in hazard.message
    assert not run("DataCopy", [X[:108]], X[:108], {"calCount": 104, "direction": direction}).hazards
    assert not run("DataCopyPad", [X[:108]], X[:108], {"direction": direction}).hazards


def test_an_output_in_place_keeps_what_is_not_computed(run):
    result = run("Add", [X, Y], X, {"calCount": 3}, name="a")
    np.testing.assert_array_equal(flat(result), np.r_[X[:3] + Y[:3], X[3:]])


def test_a_fractal_tensor_is_computed_as_stored(run, tmp_path):
    X[:512].astype("f2").tofile(tmp_path / "nz.bin")
    entry = {"dtype": "float16", "shape": [10, 20], "format": "FRACTAL_NZ"}
    result = run("Abs", [entry | {"data_file": "nz.bin"}], entry)
    np.testing.assert_array_equal(flat(result), np.abs(X[:512].astype("f2")))
    assert not result.notes


def test_no_format_is_changed_or_ignored_in_silence(run, tmp_path):
    X[:1024].astype("f2").tofile(tmp_path / "nz.bin")
    plain = {"dtype": "float16", "shape": [32, 32]}
    source = plain | {"format": "NZ", "data_file": "nz.bin"}
    with pytest.raises(UserError, match="z must be stored as a is"):
        run("Abs", [source], plain | {"format": "ZZ"})  # whose storage has the same shape
    for op_type, output in (
        ("ReduceMax", plain | {"shape": [1]}),
        ("DataCopy", plain),
        ("DataCopyPad", plain),
        ("ConvertToTensor", plain | {"shape": [1024]}),
    ):
        assert any("takes a (NZ) in storage order" in note for note in run(op_type, [source], output).notes)


@pytest.mark.parametrize(
    ("op_type", "inputs", "output", "attrs", "chip", "message"),
    [
        ("Add", [I, J], I, {}, "Ascend910A", "does not take int16. Chips that take it: Ascend910B2, Ascend950"),
        ("Add", [I, J], I, {}, "FT78NE", "FT78NE does not have Add"),
        ("Add", [X, Y], X, {"mask": 64}, None, "do not fit"),
        ("Add", [X[:32], Y[:32]], X[:32], {"mask": 64}, None, "reaches element 63"),
        ("Add", [X[:3], Y[:4]], X[:4], {}, None, "do not broadcast"),
        ("Adds", [I], I, {"scalar": 0.5}, None, "whole number from -32768"),
        ("Cast", [X], X.astype("f2"), {"roundMode": "CAST_CEIL"}, "310P", "only with CAST_NONE, CAST_ODD"),
        ("Gather", [X[:8], OFFSETS[:8] * 0 + 2], X[:8], {}, None, "2 is not a multiple"),
    ],
)
def test_what_cannot_run_says_why(run, op_type, inputs, output, attrs, chip, message):
    with pytest.raises(UserError, match=message):
        run(op_type, inputs, output, attrs, chip)


@pytest.mark.parametrize(
    ("op_type", "inputs", "output", "attrs", "index", "expected"),
    [
        ("Add", [X, Y], X, {}, 70_001, {("a", 70_001), ("b", 70_001)}),
        ("Add", [X[:6].reshape(2, 3), Y[:3]], X[:6].reshape(2, 3), {}, 4, {("a", 4), ("b", 1)}),
        ("Abs", [X[:256]], X[:256], {"mask": 9, "repeatTimes": 2, "srcBlkStride": 2}, 72, {("a", 80)}),
        ("Brcb", [I[:16]], I[:256], {}, 150, {("a", 9)}),
        ("Transpose", [SQUARES], SQUARES, {}, 256 + 18 + 3, {("a", 256 + 81)}),
        ("Gather", [X[:500], OFFSETS[:9] * 4], X[:9], {}, 7, {("a", OFFSETS[7]), ("b", 7)}),
        ("Compares", [X[:64]], BITS[:8], {}, 1, {("a", at) for at in range(8, 16)}),
        ("BlockReduceSum", [X[:64]], X[:8], {"mask": [0x30F01, 0]}, 2, {("a", 16), ("a", 17)}),
        ("WholeReduceMax", [X[:70]], X[:4], {}, 3, {("a", at) for at in range(64, 70)}),
        ("ReduceSum", [X[:70]], X[:1], {}, 0, {("a", at) for at in range(70)}),
        ("Fill", [X[:1]], X[:99], {"core_mask": 5}, 77, {("a", 0)}),
    ],
)
def test_an_element_is_traced_to_its_inputs(run, op_type, inputs, output, attrs, index, expected):
    trace, bits = run(op_type, inputs, output, attrs).trace, output.itemsize * 8
    steps = walk_back(trace, Place(output_memory(trace, "z"), index * bits, bits))
    assert {(place.memory.name, place.start // place.bits) for place, writer in steps if not writer} == expected


@pytest.mark.parametrize(
    ("op_type", "x", "chip", "said"),
    [
        ("Exp", np.linspace(-12, -10, 64), "Ascend950PR_9599", "flushes float16 inputs and results below 6.1e-05"),
        ("Ln", np.full(64, 1e-6), "Ascend950PR_9599", "flushes float16 inputs and results below 6.1e-05"),
        ("Ln", np.full(64, -1), "Ascend310P3", "NaN became 0"),
        ("Exp", np.linspace(12, 20, 64), "Ascend910A", "an overflow became the largest value"),
    ],
)
def test_a_run_says_when_the_chip_flushes_or_saturates(cli, tmp_path, op_type, x, chip, said):
    with np.errstate(all="ignore"):
        golden = {"Exp": np.exp, "Ln": np.log}[op_type](x).astype("f2")
    config = write_config(tmp_path, op_type, {"x": x.astype("f2")}, {"z": golden})
    flushed, usual = (cli("run", config, "--chip-version", each) for each in (chip, "Ascend910B2"))
    assert said in flushed.out and "seems to have been written" not in flushed.out
    assert said not in usual.out
