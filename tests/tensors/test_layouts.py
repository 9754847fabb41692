import numpy as np
import pytest

from ascend_gui.errors import UserError
from ascend_gui.tensors.dtypes import FLOAT16, FLOAT32, INT8
from ascend_gui.tensors.layouts import Layout, find_format, layout_of
from ascend_gui.tensors.logical_order import in_logical_order
from ascend_gui.tensors.tensor import Tensor


def offset_by_formula(name, shape, c0, *at):
    up = [-(-size // 16) for size in shape]
    if name == "NZ":
        i, j = at
        return (j // c0 * up[0] * 16 + i) * c0 + j % c0
    if name == "ZZ":
        i, j = at
        return ((i // 16 * -(-shape[1] // c0) + j // c0) * 16 + i % 16) * c0 + j % c0
    if name == "ZN":
        k, n = at
        return (k // c0 * up[1] * 16 + n) * c0 + k % c0
    (n, c, h, w), (_, channels, height, width) = at, shape
    if name == "NC1HWC0":
        return (((n * -(-channels // c0) + c // c0) * height + h) * width + w) * c0 + c % c0
    return (((c // c0 * height + h) * width + w) * up[0] * 16 + n) * c0 + c % c0


@pytest.mark.parametrize("dtype", [INT8, FLOAT16, FLOAT32])
@pytest.mark.parametrize("name", ["NZ", "ZZ", "ZN", "NC1HWC0", "FRACTAL_Z"])
def test_each_element_lies_where_the_formula_says(name, dtype):
    shape = (37, 70) if len(name) == 2 else (18, 35, 2, 3)
    layout, position = layout_of(name, shape, dtype), tuple(np.indices(shape))
    logical = np.arange(1, np.prod(shape) + 1).reshape(shape)
    offsets = offset_by_formula(name, shape, 256 // dtype.bits, *position)
    expected = np.zeros(layout.size, int)
    expected[offsets] = logical
    np.testing.assert_array_equal(layout.to_storage(logical), expected)
    np.testing.assert_array_equal(layout.to_logical(expected), logical)
    np.testing.assert_array_equal(layout.offset(position), offsets)
    np.testing.assert_array_equal(layout.position(offsets), position)


@pytest.mark.parametrize(
    ("name", "shape", "original", "logical", "storage"),
    [
        ("NZ", (20, 28), None, (20, 28), (4, 2, 16, 8)),
        ("NZ", (3, 20, 28), None, (3, 20, 28), (3, 4, 2, 16, 8)),
        ("FRACTAL_NZ_C0_16", (20, 28), None, (20, 28), (2, 2, 16, 16)),
        ("NZ", (2, 3, 16, 16), None, (48, 32), (2, 3, 16, 16)),
        ("NZ", (2, 2, 16, 16), (20, 28), (20, 28), (2, 2, 16, 16)),
        ("5HD", (1, 2, 4, 4, 16), None, (1, 32, 4, 4), (1, 2, 4, 4, 16)),
        ("FRACTAL_Z", (8, 2, 16, 16), (32, 32, 2, 2), (32, 32, 2, 2), (2, 2, 2, 2, 16, 16)),
    ],
)
def test_a_shape_may_be_logical_or_stored(name, shape, original, logical, storage):
    layout = layout_of(name, shape, FLOAT32, original)
    assert (layout.shape, layout.storage) == (logical, storage)


def test_the_capital_names_the_order_of_fractals():
    spellings = "zN", "Nz", "ACL_FORMAT_FRACTAL_NZ", "nZ", "Zn", "CubeFormat::ZN"
    assert [find_format(spelling) for spelling in spellings] == ["FRACTAL_NZ"] * 3 + ["FRACTAL_ZN"] * 3


def test_a_flat_shape_cannot_be_fractal():
    with pytest.raises(UserError, match="M, N"):
        layout_of("NZ", (256,), FLOAT16)


@pytest.mark.parametrize(("name", "order"), [("NHWC", (0, 2, 3, 1)), ("HWCN", (2, 3, 1, 0))])
def test_an_image_may_have_its_axes_in_another_order(name, order):
    logical = np.arange(120).reshape(2, 3, 4, 5)
    layout = Layout.permuted(name, logical.shape)
    np.testing.assert_array_equal(layout.to_storage(logical), logical.transpose(order).ravel())
    np.testing.assert_array_equal(layout.to_logical(logical.transpose(order)), logical)


def test_the_four_channel_format_states_its_c0():
    assert layout_of("ACL_FORMAT_NC1HWC0_C04", (1, 3, 5, 6), FLOAT16).storage == (1, 1, 5, 6, 4)


def test_what_nothing_wrote_is_still_known_in_logical_order():
    layout, unwritten = Layout.of("DN", (2, 3), 16), np.arange(6) == 1
    tensor = Tensor(FLOAT16, layout.storage, np.zeros(6, "f2"), unwritten=unwritten, layout=layout)
    assert np.flatnonzero(in_logical_order(tensor).unwritten).tolist() == [3]
