import io
import os
import pickle
import random
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import ascend_gui
from ascend_gui.errors import UserError
from ascend_gui.tensors.filetypes import archive, open_file
from ascend_gui.tensors.logical_order import in_logical_order

SAVED = Path(__file__).parent / "saved"  # by torch and safetensors; see write.py there
COUNTING = np.arange(24, dtype="f4").reshape(2, 3, 4)
VIEWS = {
    "row": COUNTING[1],
    "transposed": COUNTING.transpose(2, 0, 1),
    "stepped": COUNTING[:, 1:, ::2],
    "expanded": np.tile(COUNTING[0, 1], (3, 1)),
    "windows": np.arange(0, 21, 3)[:, None] + np.arange(4),
    "scalar": np.array(23),
    "empty": COUNTING[:, :0],
    "conjugate": COUNTING * -1j,
    "nested.items.0": COUNTING,
    "nested.items.1.2": COUNTING + 1,
    "top.0": COUNTING.max(2),
    "top.1": COUNTING.argmax(2),
    "numpy": COUNTING.T,
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tensors(path):
    return {name: load(None, None) for name, load in open_file(Path(path)).items()}


def values(tensor):
    plain = in_logical_order(tensor)
    return plain.values().reshape(plain.shape).tolist()


def only(path):
    (tensor,) = tensors(path).values()
    return tensor


def recompressed(source):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile("packed", "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name))
    return "packed"


@pytest.mark.parametrize("name", ["dtypes.pt", "dtypes.safetensors"])
def test_every_dtype_whatever_the_suffix(name):
    Path("x.bin").write_bytes((SAVED / name).read_bytes())
    found = tensors("x.bin")
    assert len(found) == 16
    for dtype, tensor in found.items():
        expected = COUNTING.astype(getattr(ml_dtypes, dtype, dtype)).astype(complex)
        assert (tensor.dtype.name, values(tensor)) == (dtype, expected.tolist())


@pytest.mark.parametrize("kind", ["small", "large", "old", "compressed"])
def test_views_and_nested_containers(kind, monkeypatch):
    monkeypatch.setattr(archive, "_SMALL_BYTES", 1 << 20 if kind == "small" else 0)
    path = SAVED / ("views_old.pth" if kind == "old" else "views.pt")
    found = tensors(recompressed(path) if kind == "compressed" else path)
    assert [(name, values(tensor)) for name, tensor in found.items()] == [(k, v.tolist()) for k, v in VIEWS.items()]
    assert found["stepped"].values(3, 6).tolist() == VIEWS["stepped"].ravel()[3:6].tolist()


def test_a_tensor_that_was_saved_from_an_npu():
    assert b"npu:0" in (SAVED / "npu.pt").read_bytes()
    assert ascend_gui.compare(SAVED / "npu.pt", COUNTING, rule="exact")


class Maker:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_no_code_from_a_file_runs():
    with zipfile.ZipFile("x.pt", "w") as file:
        file.writestr("x/data.pkl", pickle.dumps(Maker(), 2))
    with pytest.raises(UserError, match=r"needs \w+\.mkdir"):
        tensors("x.pt")
    assert not Path("ran").exists()
    with pytest.raises(UserError, match=r"argparse\.Namespace"):
        tensors(SAVED / "with_object.pt")


def test_a_list_that_holds_itself_is_refused():
    circle = []
    circle.append(circle)
    with zipfile.ZipFile("x.pt", "w") as file:
        file.writestr("x/data.pkl", pickle.dumps(circle, 2))
    with pytest.raises(UserError, match="holds itself"):
        tensors("x.pt")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(save, monkeypatch):
    monkeypatch.setattr(archive, "_SPOOLED_BYTES", 1000)
    large = np.arange(600_000, dtype="f4")
    save("x.npz", z=COUNTING, columns=np.asfortranarray(COUNTING), swapped=COUNTING.astype(">i2"), large=large)
    found = tensors("x.npz")
    assert list(found) == ["z", "columns", "swapped", "large"]
    assert [values(found[name]) for name in ("z", "columns", "swapped")] == [COUNTING.tolist()] * 3
    assert ascend_gui.compare("x.npz", large, key="large", rule="exact")


def test_a_compressed_member_is_never_unpacked_beyond_its_declared_size():
    content = io.BytesIO()
    np.save(content, COUNTING)
    with zipfile.ZipFile("x.npz", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("x.npy", content.getvalue() + bytes(1 << 24))
        file.infolist()[0].file_size = content.tell()
    with pytest.raises(UserError, match="damaged"):
        tensors("x.npz")


@pytest.mark.parametrize("name", ["views.pt", "views_old.pth", "dtypes.safetensors", "packed"])
def test_a_damaged_file_is_refused_or_read_but_never_crashes(name):
    whole = Path(recompressed(SAVED / "views.pt") if name == "packed" else SAVED / name).read_bytes()
    chance, refused = random.Random(0), 0
    for _round in range(150):
        damaged = bytearray(whole[: chance.randrange(len(whole))] if chance.random() < 0.2 else whole)
        for _byte in range(min(len(damaged), 3)):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        Path("x").write_bytes(damaged)
        try:
            for tensor in tensors("x").values():
                tensor.raw(0, min(tensor.size, 99))
        except (UserError, MemoryError):
            refused += 1
    assert refused > 30


def nz(matrix):
    return matrix.reshape(len(matrix), -1, 16).transpose(1, 0, 2)


MATRIX = np.arange(32 * 48, dtype="f2").reshape(32, 48)


@pytest.mark.parametrize(("format", "dims", "stored"), [(2, "32,48", MATRIX), (29, "1,3,32,16", nz(MATRIX))])
def test_an_atb_dump(format, dims, stored):
    header = f"$Version=1.0\n$Object.Count=1\nformat={format}\ndtype=1\ndims={dims}\n$Object.data=0,3072\n$End=1\n"
    Path("outtensor0.bin").write_bytes(header.encode() + stored.tobytes())
    assert values(only("outtensor0.bin")) == MATRIX.tolist()
    assert ascend_gui.compare("outtensor0.bin", MATRIX, shape=(-1, 96), rule="exact")
    Path("cut.bin").write_bytes(header.encode() + stored.tobytes()[:-64])
    with pytest.raises(UserError, match=r"cut\.bin"):
        only("cut.bin")


@pytest.mark.parametrize(
    ("name", "stored", "expected"),
    [
        ("Add.add.5.2.1700000000000000.output.0.32_48.float16.ND.bin", MATRIX, MATRIX),
        ("Add.add.5.2.1700000000000000.output.0.3_2_16_16.float16.FRACTAL_NZ.bin", nz(MATRIX), MATRIX),
        ("y_fp16_32x48_NZ.bin", nz(MATRIX), MATRIX),
        ("case_expect_output_0_float16.bin", MATRIX, MATRIX.ravel()),
    ],
)
def test_a_name_gives_dtype_shape_and_format(name, stored, expected):
    Path(name).write_bytes(stored.tobytes())
    assert values(only(name)) == expected.tolist()


@pytest.mark.parametrize("name", ["cast_to_float16.bin", "y_float32_32x48.bin"])
def test_a_name_that_proves_nothing_is_not_believed(name):
    MATRIX.tofile(name)
    with pytest.raises(UserError, match="does not name its dtype"):
        only(name)
    assert ascend_gui.compare(name, MATRIX, dtype="float16")


TILE = "=== [TPRINT Tile] Data Type: float16, Layout: ND, TileType: Vec ===\n  Shape: [2, 3], Valid Shape: [1, 2]\n"


@pytest.mark.parametrize(
    ("text", "dtype", "expected"),
    [
        (
            "tensor([[ 1.5000, -2.0000],\n  [ 3.0000,  inf]], device='npu:0',\n  dtype=torch.float16)",
            "float16",
            [[1.5, -2], [3, np.inf]],
        ),
        ("out: tensor([1., 2.], grad_fn=<AddBackward0>)\nf(x, dtype=int8)", "float32", [1, 2]),
        ("tensor([[1],\n\n [2]])", "int64", [[1], [2]]),
        ("tensor([ True, False])", "bool", [True, False]),
        ("tensor(2.5000e+03)", "float32", 2500),
        ("tensor([1.+2.j])", "complex64", [1 + 2j]),
        (repr(COUNTING), "float32", COUNTING.tolist()),
        (repr(np.array([1e-9, 0.5])), "float64", [1e-9, 0.5]),
        ("Tensor(shape=[2, 1], dtype=Int32, value=\n[[1],\n [2]])", "int32", [[1], [2]]),
        (f"{TILE}  1.50  2.00|  9.00\n------ ------|------\n  9.00  9.00|  9.00\n7\n", "float16", [[1.5, 2]]),
        (f"{TILE}0x3c00 0x4000 0x0000\n0x0000 0x0000 0x0000\n", "float16", [[1, 2]]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_printed_tensors(text, dtype, expected, encoding):
    Path("x.txt").write_text(text, encoding, newline="\r\n")
    tensor = only("x.txt")
    assert (tensor.dtype.name, values(tensor)) == (dtype, expected)


def test_what_numpy_prints_needs_a_dtype():
    Path("x.txt").write_text(str(COUNTING))
    assert ascend_gui.compare("x.txt", COUNTING, dtype="float32").pair.shape == (2, 3, 4)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (repr(np.arange(9999)), "set_printoptions"),
        ("tensor([[1, 2],\n [3,", "cut short"),
        ("tensor([[1, 2],\n [3]])", "differ in length"),
        (f"{TILE}1 2 3\n", "cut short"),
    ],
)
def test_an_incomplete_print_is_refused(text, words):
    with pytest.raises(UserError, match=words):
        ascend_gui.compare(text, [1, 2])


def test_four_decimals_neither_fail_nor_pass_what_they_cannot_show():
    golden = np.array([0.12344, 0.00001], "f4")
    with pytest.raises(UserError, match=r"too few.*0\.0001"):
        ascend_gui.compare("tensor([0.1234, 0.0000])", golden)
    assert ascend_gui.compare("tensor([0.1234, 0.0000])", golden, atol=1e-4)
    assert not ascend_gui.compare("tensor([0.1238, 0.0000])", golden)
