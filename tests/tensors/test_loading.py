import os
import struct

import numpy as np
import pytest

from ascend_gui.errors import UserError
from ascend_gui.tensors.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT32, dtype_named
from ascend_gui.tensors.filetypes import open_tensor
from ascend_gui.tensors.shapes import parse_shape

CODES = {"int8": "b", "int16": "h", "int32": "i", "int64": "q", "uint8": "B", "uint16": "H", "uint32": "I"}
CODES |= {"uint64": "Q", "float16": "e", "float32": "f", "float64": "d", "bool": "?"}


@pytest.mark.parametrize("name", CODES)
def test_reads_a_block_of_a_raw_file(tmp_path, name):
    numbers = [True, False, True, True] if name == "bool" else [0, 1, 100, 127]
    (tmp_path / "t.bin").write_bytes(struct.pack(f"<4{CODES[name]}", *numbers))
    assert open_tensor(tmp_path / "t.bin", dtype_named(name)).values(1, 3).tolist() == numbers[1:3]


def test_bfloat16_is_the_top_of_a_float32(tmp_path):
    (tmp_path / "t.bin").write_bytes(bytes.fromhex("803f 20c0 807f"))
    assert open_tensor(tmp_path / "t.bin", BFLOAT16).values().tolist() == [1, -2.5, np.inf]


@pytest.mark.parametrize("arrange", [np.array, np.asfortranarray, lambda array: array.astype(">f4")])
def test_npy_names_its_own_dtype_and_shape(tmp_path, arrange):
    np.save(tmp_path / "t.npy", arrange(np.arange(6, dtype="f4").reshape(2, 3)))
    tensor = open_tensor(tmp_path / "t.npy")
    assert (tensor.dtype, tensor.shape, tensor.values().tolist()) == (FLOAT32, (2, 3), [0, 1, 2, 3, 4, 5])


def test_npy_is_never_unpickled_or_misread(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}], object))
    np.save(tmp_path / "floats.npy", np.zeros(4, "f4"))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "floats.npy").read_bytes()[:40])
    for name, dtype, message in (
        ("objects", None, "not numbers"),
        ("floats", INT32, "not int32"),
        ("cut", None, "damaged"),
    ):
        with pytest.raises(UserError, match=message):
            open_tensor(tmp_path / f"{name}.npy", dtype)


def test_a_misfit_gives_both_sizes_and_what_would_fit(tmp_path):
    (tmp_path / "t.bin").write_bytes(bytes(64))
    with pytest.raises(UserError, match=r"64 bytes.*needs 128.*float16.*uint16.*\[2, 8\], \[4, 4\]"):
        open_tensor(tmp_path / "t.bin", INT32, (4, 8))


def test_a_raw_dtype_is_never_guessed(tmp_path):
    (tmp_path / "t.bin").write_bytes(bytes(64))
    with pytest.raises(UserError, match="--dtype"):
        open_tensor(tmp_path / "t.bin")


@pytest.mark.parametrize("size", [10, 128])
def test_a_file_that_changed_is_not_read_as_the_old_one(tmp_path, size):
    (tmp_path / "t.bin").write_bytes(bytes(64))
    tensor = open_tensor(tmp_path / "t.bin", FLOAT16)
    os.truncate(tmp_path / "t.bin", size)
    with pytest.raises(UserError, match="changed"):
        tensor.values()


@pytest.mark.parametrize("text", ["8,2048", "8x2048", "[8, 2048]", "(8, 2048)", "８，２０４８", "8 2048", "8 × 2048"])
def test_shapes_as_people_type_them(text):
    assert parse_shape(text) == (8, 2048)


@pytest.mark.parametrize("text", ["8,,2", "-1", "1.5", "a", "1," * 17])
def test_what_is_no_shape_is_refused(text):
    with pytest.raises(UserError):
        parse_shape(text)
