"""ConvertToTensor and Fill. The expected values are those that the vendor's C++ gives."""

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.offchip.convert_to_tensor import ARRAY_DTYPES, SCALAR_DTYPES, converted
from ascend_gui.tensors.dtypes import DTYPES
from tests.configs import write_config

NAN, INF = np.nan, np.inf


@pytest.mark.parametrize(
    ("source", "target", "scalar", "given", "expected", "note"),
    [
        ("int64", "int8", False, [300, -129], [44, 127], ""),
        ("float32", "int32", False, [2.9, -2.9], [2, -2], ""),
        ("float32", "int32", False, [NAN, 3e9], [-(2**31)] * 2, "undefined"),
        ("float32", "uint16", True, [40000], [40000], "undefined"),
        ("float16", "int8", False, [2.5, 3.5, 300, NAN], [2, 4, 127, 127], "nearest even"),
        ("float16", "int64", False, [INF], [2**31 - 1], "clamps"),
        ("float16", "int8", True, [3.5], [3], ""),
        ("float64", "bool", False, [1e-8, NAN, -1], [0, 0, 1], "as false"),
        ("float64", "bool", True, [1e-8], [1], ""),
        ("float64", "float16", False, [65520, 1 + 2**-11 + 2**-40], [INF, 1 + 2**-10], ""),
        ("float64", "bfloat16", False, [1 + 2**-8 + 2**-40], [1], ""),
        ("uint16", "float16", False, [15360], [1], "bits"),
        ("uint16", "float16", True, [15360], [15360], ""),
        ("complex64", "float32", True, [3 + 4j], [0], "as 0"),
        ("int8", "complex128", True, [3], [3 + 0j], ""),
        ("float32", "float8_e4m3fn", True, [248, 240, -INF], [448, 240, -448], "nearest"),
        ("float32", "float8_e5m2", True, [61440], [INF], ""),
        ("float32", "float4_e2m1", True, [0.75, 0.4, NAN, -9], [0.5, 0, 6, -6], "nearest"),
        ("float32", "float4_e1m2", True, [0.375], [0.25], "nearest"),
        ("float32", "hifloat8", True, [1e-40], [INF], "nearest"),
        ("float32", "float8_e8m0", True, [1.5, -1, INF], [2, NAN, 2.0**127], "nearest"),
        ("float8_e8m0", "float32", True, [2.0**-127], [0], "code 0"),
    ],
)
def test_the_hosts_rules(source, target, scalar, given, expected, note):
    source, target, notes = DTYPES[source], DTYPES[target], []
    with np.errstate(all="ignore"):
        raw = converted(source.encode(given), source, target, notes.append, scalar=scalar)
    np.testing.assert_array_equal(target.decode(raw), expected)
    assert note in notes[0] if note else not notes


def test_one_stays_one_between_all_listed_types():
    assert (len(ARRAY_DTYPES), len(SCALAR_DTYPES)) == (13, 23)
    for source in SCALAR_DTYPES:
        for target in SCALAR_DTYPES:
            raw = converted(source.encode([1]), source, target, print, scalar=True)
            assert raw.dtype == target.storage
            loses = source.kind == "complex" and target.kind != "complex"
            assert raw[0] == 0 if loses else target.decode(raw)[0] == 1, (source, target)


def scalar(dtype, value):
    return {"dtype": dtype, "shape": None, "data_value": value}


@pytest.mark.parametrize(
    ("op_type", "value", "dtype", "shape", "attrs", "written", "said"),
    [
        ("ConvertToTensor", scalar("int64", 5), "float4_e2m1", [], {}, b"\6", "aclScalar"),
        ("ConvertToTensor", np.ones((2, 2), "i8"), "bool", [4], {}, b"\1" * 4, "aclIntArray"),
        ("ConvertToTensor", np.ones(1, "u4"), "int8", [1], {}, b"\1", "pointer"),
        ("ConvertToTensor", np.array([-1], "i1"), "int16", [1], {"overload": "char"}, b"\xff\xff", "x86"),
        ("ConvertToTensor", np.ones(2, "f4"), "hifloat8", [2], {}, None, "nullptr"),
        ("ConvertToTensor", np.ones(2, "f4"), "int8", [2], {"overload": "aclIntArray"}, None, "takes int64"),
        ("ConvertToTensor", scalar("int64", 5), "int64", [1], {}, None, "the shape [], not [1]"),
        ("Fill", scalar("int8", -2), "int8", [3], {"core_mask": 255}, b"\xfe" * 3, "i8_fill_s"),
        (
            "Fill",
            scalar("complex64", [1, "inf"]),
            "complex64",
            [2],
            {},
            np.float32([1, INF] * 2).tobytes(),
            "c64_fill_p",
        ),
        ("Fill", np.ones(1, "f2"), "float16", [2], {}, b"\0<\0<", "MT7004"),
        ("Fill", np.ones(1, "f2"), "float16", [2], {"core_mask": 16}, None, "No chip takes it"),
        ("Fill", np.ones(2, "f4"), "float32", [2], {}, None, "one element"),
    ],
)
def test_from_a_config(cli, tmp_path, op_type, value, dtype, shape, attrs, written, said):
    ran = cli("run", write_config(tmp_path, op_type, {"v": value}, {"z": {"dtype": dtype, "shape": shape}}, attrs))
    assert said in ran.out + ran.err
    assert ran.status == (2 if written is None else 0)
    if written:
        assert (tmp_path / "debug_workspace" / op_type / "emulator/output/z.bin").read_bytes() == written


def test_each_core_of_the_mask_fills_its_share():
    output = np.zeros(12, "f4")
    device = asc.fp_fill_s(1.5, output, np.uint8(0b10110), asc.FillParameter(elem_cnt_=11, type_size_=4))
    shares = [(each.core, each.writes[0].region.address // 4, each.writes[0].pattern.extent()) for each in device.trace]
    assert (output.tolist(), shares) == ([1.5] * 11 + [0], [(1, 0, 3), (2, 3, 3), (4, 6, 5)])


@pytest.mark.parametrize("pair", "i8:i1 i16:i2 i32:i4 hp:f2 fp:f4 dp:f8 c64:c8 c128:c16".split())  # noqa: SIM905
def test_all_sixteen_functions(pair):
    prefix, dtype = pair.split(":")
    shared, private = np.zeros((2, 5), dtype)
    param = asc.FillParameter((5,), 1, 5, shared.itemsize)
    getattr(asc, f"{prefix}_fill_s")(3, shared, 0xF, param)
    getattr(asc, f"{prefix}_fill_p")(4, private, param)
    assert (shared.tolist(), private.tolist()) == ([3] * 5, [4] * 5)
