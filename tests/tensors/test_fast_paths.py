"""Caches and short cuts against plain NumPy."""

from dataclasses import replace

import numpy as np
import pytest

from ascend_gui.diff.verdict.sides import keep
from ascend_gui.tensors import logical_order
from ascend_gui.tensors.arrays import from_array
from ascend_gui.tensors.boxes import CHUNK
from ascend_gui.tensors.dtypes import INT32
from ascend_gui.tensors.filetypes import open_tensor
from ascend_gui.tensors.gather import filler, gather, read_chunks
from ascend_gui.tensors.layouts import Layout


def test_bands_that_are_read_ahead_hold_the_right_elements(monkeypatch):
    monkeypatch.setattr(logical_order, "_BAND", 512)
    monkeypatch.setattr(logical_order, "_SCANNING", 16)
    plain = np.arange(37 * 70, dtype="i4").reshape(37, 70)
    stored = np.pad(plain, ((0, 11), (0, 2))).reshape(3, 16, 9, 8).transpose(2, 0, 1, 3)
    tensor = logical_order.in_logical_order(replace(from_array(stored), layout=Layout.of("FRACTAL_NZ", (37, 70), 8)))
    for start, length in np.random.default_rng(0).integers(0, (plain.size, 600), (300, 2)).tolist():
        stop = min(start + length, plain.size)
        np.testing.assert_array_equal(tensor.raw(start, stop), plain.ravel()[start:stop])


@pytest.mark.parametrize("count", [1, 30, 5000])
@pytest.mark.parametrize("in_file", [False, True])
def test_grouped_reads_give_what_indexing_does(tmp_path, count, in_file):
    plain, random = np.arange((1 << 21) + 77, dtype="i4"), np.random.default_rng(count)
    plain.tofile("x.bin")
    tensor = open_tensor(tmp_path / "x.bin", INT32) if in_file else from_array(plain)
    indices = np.r_[random.integers(plain.size, size=count), plain.size - 1, 0, 0]
    np.testing.assert_array_equal(gather(tensor, indices), indices)
    runs = np.unique(indices // CHUNK)
    np.testing.assert_array_equal(read_chunks(tensor, runs), np.pad(plain, (0, CHUNK - 77)).reshape(-1, CHUNK)[runs])


@pytest.mark.parametrize(
    ("name", "shape"), [("FRACTAL_NZ", (2, 17, 33)), ("FRACTAL_ZN", (40, 5)), ("FRACTAL_Z", (20, 3, 2, 2))]
)
def test_filler_is_where_padding_puts_it(name, shape):
    layout = Layout.of(name, shape, 16)
    expected = layout.to_storage(np.ones(shape)) == 0
    np.testing.assert_array_equal(filler(layout, range(layout.size // CHUNK)).ravel(), expected)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_clearing_bits_does_what_where_does(dtype):
    values, wanted = np.array([1, np.nan, -np.inf, -2] * 2, dtype), np.arange(8) < 4
    np.testing.assert_array_equal(keep(values, wanted), np.where(wanted, values, 0))
