"""CANN's own level-0 operators, against values that are written out or made by loops."""

from dataclasses import replace

import numpy as np
import pytest

from ascend_gui.cpp.programs.aclnn.interface import functions_in
from ascend_gui.cpp.programs.aclnn.level0 import COMPUTATIONS, SHAPES, VIEWS, converted
from ascend_gui.cpp.programs.aclnn.queries import QUERIES
from ascend_gui.cpp.programs.aclnn.views import Elements, View
from ascend_gui.emulator.kernel.launch import allocate
from ascend_gui.tensors.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT4, INT32, INT64


def floats(values, undefined=False):
    return Elements.of(BFLOAT16, np.array(values, float), undefined)


def ints(values):
    return Elements.of(INT64, np.array(values))


X = floats([[1, -2, 3], [4, 5, -6]])


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("Cast", (floats([1.75, -1.75]), "DT_INT32"), [1, -1]),
        ("Transpose", (X, [1, 0]), [[1, 4], [-2, 5], [3, -6]]),
        ("Slice", (X, [1, 1], [1, -1]), [[5, -6]]),
        ("BroadcastTo", (floats([1, 2]), [2, 2]), [[1, 2], [1, 2]]),
        ("Fill", (ints([1, 2]), floats(7), [1, 2]), [[7, 7]]),
        ("ConcatD", ([X, X], 1), [[1, -2, 3] * 2, [4, 5, -6] * 2]),
        ("Pad", (X, ints([[0, 0], [1, 0]])), [[0, 1, -2, 3], [0, 4, 5, -6]]),
        ("PadV3", (X, ints([0, 1, -1, 0]), floats([9]), "constant", True), [[-2, 3], [5, -6], [9, 9]]),
        ("PadV3", (X, ints([0, 2, 0, 0]), None, "reflect", False), [[3, -2, 1, -2, 3], [-6, 5, 4, 5, -6]]),
        ("Sub", (X, floats([1, 1, 2])), [[0, -3, 1], [3, 4, -8]]),
        ("Maximum", (X, floats(2)), [[2, 2, 3], [4, 5, 2]]),
        ("ReduceSumOp", (X, [-1], True), [[2], [3]]),
        ("ReduceMin", (X, [0, 1], False), -6),
        ("LinearIndex", (ints([[-1, 0]]), X, -1, False), [[2, 0]]),
        ("LinearIndex", (ints([[1, -1], [0, 0]]), X, 0, True), [3, 4, 0, 1]),
        ("LinearIndex", (ints([[1, -1], [0, 2]]), X, 1, True), [1, 2, 3, 5]),
    ],
)
def test_values(name, arguments, expected):
    assert COMPUTATIONS[name](*arguments).values.tolist() == expected


def test_a_sort_keeps_equal_values_in_order():
    for is_descending, order in (False, [1, 0, 2, 3]), (True, [3, 0, 2, 1]):
        values, indices = COMPUTATIONS["Sort"](floats([5, 1, 5, 8]), -1, is_descending, True)
        assert (indices.values.tolist(), values.values.tolist()) == (order, sorted([5, 1, 5, 8], reverse=is_descending))


def test_what_is_undefined_stays_so():
    x = floats([[1, 2], [3, 4]], [[False, True], [False, False]])
    assert COMPUTATIONS["Transpose"](x, [1, 0]).undefined.tolist() == [[False, False], [True, False]]
    assert COMPUTATIONS["Mul"](floats(0), x).undefined.tolist() == x.undefined.tolist()
    assert COMPUTATIONS["ReduceMax"](x, [1], False).undefined.tolist() == [True, False]
    assert not COMPUTATIONS["ZerosLike"](x).undefined.any()


def test_shapes():
    x = View.dense(FLOAT32, (2, 1, 6), -1).in_format("NCL")
    assert VIEWS["SqueezeNd"](x, [0, 1]).shape == (2, 6)
    assert VIEWS["UnsqueezeNd"](x, [0, -1]).shape == (1, 2, 1, 6, 1)
    assert VIEWS["Reshape"](x, [-1, 4]) == View.dense(FLOAT32, (3, 4), -1)
    assert SHAPES["PadV3Grad"](X, ints([0, 1, 1, 1]), "edge", True).raw.shape == (1, 1)


def test_trans_data_there_and_back():
    image = np.arange(2 * 3 * 17).reshape(1, 2, 3, 17)
    plain = View.dense(FLOAT16, image.shape, -1).in_format("NHWC")
    blocked, compute = converted(plain, "NC1HWC0", 1, is_special=False)
    stored = compute(Elements.of(FLOAT16, image))
    assert blocked.storage_shape == (1, 2, 2, 3, 16)
    cells = stored.values.reshape(blocked.storage_shape)
    assert all(cells[0, c // 16, h, w, c % 16] == image[0, h, w, c] for h, w, c in np.ndindex(2, 3, 17))
    back, compute = converted(blocked, "NCHW", 1, is_special=False)
    assert back.shape == (1, 17, 2, 3)
    assert np.array_equal(compute(stored).values, image.transpose(0, 3, 1, 2))


@pytest.mark.parametrize("dtype", [INT32, INT4])
def test_a_strided_view_touches_only_its_own_elements(dtype):
    whole, address = View.dense(dtype, (8,), -1), allocate("x", dtype, 8)
    backwards = replace(whole, shape=(3,), strides=(-2,), offset=4)
    backwards.write(address, Elements.of(dtype, [1, 2, 3], [False, True, False]))
    assert whole.read(address).values.tolist() == [3, 0, 2, 0, 1, 0, 0, 0]
    assert np.flatnonzero(~whole.read(address).undefined).tolist() == [0, 4]


@pytest.mark.parametrize(
    "row", ["INT64 FLOAT16 FLOAT16", "BF16 FLOAT16 FLOAT", "UINT8 INT8 INT16", "BOOL INT8 INT8", "BF16 DOUBLE DOUBLE"]
)
def test_promotion(row):
    first, second, expected = (f"DT_{name}" for name in row.split())
    assert QUERIES["promote"](first, second) == QUERIES["promote"](second, first) == expected


def test_the_functions_of_a_header_are_found_outside_its_classes():
    code = """#define TWO(x) int x(int);
        namespace a::b { OP_TYPE_REGISTER(Foo)
        const std::array<T *, 2> *Declared(std::pair<int, int> x, bool y = f(1, 2));
        static const std::string NAME("x;");
        struct S { int Method(); };
        extern "C" { inline int Defined() { return Called(1); } } }
        void Outer(int);"""
    found = [(each.scope, each.name, len(each.parameters), each.line, each.has_body) for each in functions_in(code)]
    assert found == [("a::b", "Declared", 2, 3, False), ("a::b", "Defined", 0, 6, True), ("", "Outer", 1, 7, False)]
