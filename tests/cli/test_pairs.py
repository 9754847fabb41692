"""Two tensors give the right verdict, or none, however they are stored and named."""

import gzip
import json
import pickle
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import ascend_gui
from ascend_gui.errors import UserError
from tests.configs import write_config

IMAGE = np.random.default_rng(0).uniform(1, 2, (2, 3, 4, 5)).astype("f2")
STORED = {
    "NCHW": IMAGE,
    "NHWC": np.einsum("nchw->nhwc", IMAGE),
    "HWCN": np.einsum("nchw->hwcn", IMAGE),
    "NC1HWC0": np.pad(IMAGE, ((0, 0), (0, 13), (0, 0), (0, 0))).transpose(0, 2, 3, 1)[:, None],
}


def save(name, array):
    np.save(name, np.ascontiguousarray(array)) if name.endswith(".npy") else array.tofile(name)
    return name


@pytest.mark.parametrize("suffix", [".bin", ".npy"])
@pytest.mark.parametrize(("first", "second"), list(permutations(STORED, 2)))
def test_formats_meet_in_logical_order(cli, first, second, suffix):
    shape = IMAGE.shape if first == "NC1HWC0" else STORED[first].shape
    options = "--dtype", "half", "--shape", shape, "--format", first, "--golden-format", second, "--json"
    actual, golden = STORED[first].copy(), save(f"g{suffix}", STORED[second])
    assert cli("compare", save(f"a{suffix}", actual), golden, *options).status == 0
    actual.flat[1] = 9
    wrong = cli("compare", save(f"a{suffix}", actual), golden, *options).json
    assert (wrong["mismatches"], wrong["first_mismatch"]) == (1, [0, 1, 0, 0] if first == "NC1HWC0" else [0, 0, 0, 1])


def test_a_missing_transpose_fails_and_a_raw_file_takes_the_others_shape(cli):
    formats = "--dtype", "half", "--format", "NHWC", "--golden-format", "NCHW"
    golden = save("g.npy", IMAGE)
    assert cli("compare", save("a.bin", IMAGE), golden, *formats).status == 1
    assert cli("compare", save("a.bin", STORED["NHWC"]), golden, *formats).status == 0
    assert "should have" in cli("compare", "a.bin", golden, *formats, "--shape", "2,3,4,5").err
    assert "needs a shape" in cli("compare", "a.bin", "a.bin", *formats).err
    assert ascend_gui.compare(STORED["NHWC"], IMAGE, format="NHWC", golden_format="NCHW")
    volume = IMAGE.reshape(2, 3, 2, 2, 5)
    assert ascend_gui.compare(np.moveaxis(volume, 1, -1), volume, format="NDHWC", golden_format="NCDHW")
    with pytest.raises(UserError, match="cannot be matched"):
        ascend_gui.compare(IMAGE, volume, format="NCHW", golden_format="NCDHW")


@pytest.mark.parametrize("shape", [(2, 3, 4, 5), (4, 4, 4, 4)])
@pytest.mark.parametrize("format", ["NCHW", "NHWC"])
def test_add_pairs_elements_by_their_logical_place(cli, tmp_path, shape, format):
    x, y = np.random.default_rng(0).integers(0, 999, (2, *shape), "i4")

    def entry(name, array, format):
        array = array.transpose(0, 2, 3, 1) if format == "NHWC" else array
        return {"dtype": "int32", "shape": array.shape, "format": format, "data_file": save(f"{name}.bin", array)}

    inputs = {"x": entry("x", x, "NCHW"), "y": entry("y", y, "NHWC")}
    assert cli("run", write_config(tmp_path, "Add", inputs, {"z": entry("z", x + y, format)})).status == 0


@pytest.mark.parametrize("options", [{}, {"rtol": 1e-4}, {"rtol": 0.01}, {"atol": 1e-3}])
@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("line", [np.s_[:, 7], np.s_[5, :]])
@pytest.mark.parametrize("shape", [(64, 1000), (8, 48)])
def test_a_lost_line_fails_under_a_tolerance_and_without_a_shape(shape, line, flat, options):
    golden = np.random.default_rng(0).uniform(0.5, 1, shape).astype("f2")
    golden[line] /= 1000
    actual = golden.copy()
    actual[line] = 0
    sides = (actual.ravel(), golden.ravel()) if flat else (actual, golden)
    result = ascend_gui.compare(*sides, **options)
    assert result.mismatches == golden[line].size
    assert ascend_gui.compare(*sides, rtol=options.get("rtol"), atol=result.passing_atol)


@pytest.mark.parametrize("share", [1e-4, 1e-2, 0.2])
def test_scattered_zeros_are_no_lost_line_of_a_flat_tensor(share):
    random = np.random.default_rng(0)
    golden = np.maximum(random.normal(size=55440), 0).astype("f2")
    tiny = random.random(golden.size) < share
    golden[tiny] = 1e-5
    assert ascend_gui.compare(np.where(tiny, 0, golden), golden)


@pytest.mark.parametrize("tighter", [{"rtol": 2**-6}, {"rtol": 0.015}, {"atol": 0}, {"atol": 1e-3}])
def test_a_tighter_tolerance_does_not_pass_a_scale_error(tighter):
    golden = np.random.default_rng(0).uniform(1, 2, 1000)
    actual = (golden * 1.01).astype(ml_dtypes.bfloat16)
    assert not ascend_gui.compare(actual, golden, **tighter)
    assert ascend_gui.compare(actual, golden, rtol=0.02)


@pytest.mark.parametrize(("size", "exact"), [(0, 2), (300, 0)])
def test_nothing_to_compare_is_no_pass(cli, size, exact):
    command = "compare", *(save(name, np.full(size, np.nan, "f2")) for name in ("a.bin", "g.bin")), "--dtype", "half"
    refused = cli(*command)
    assert (refused.status, "nothing was compared" in refused.err) == (2, True)
    assert cli(*command, "--rule", "exact").status == exact


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (lambda file: pickle.dump(IMAGE, file), "pickle"),
        (lambda file: file.write(gzip.compress(IMAGE.tobytes())), "gzip"),
        (lambda file: np.savetxt(file, IMAGE.reshape(6, -1), delimiter=",", header="a,b"), ".csv"),
        (lambda file: file.write(b"1;2\r\n3;4\r\n"), ".csv"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_by_name_whatever_its_suffix(cli, write, name):
    with Path("x.bin").open("wb") as file:
        write(file)
    refused = cli("compare", "x.bin", "x.bin", "--dtype", "uint8")
    assert (refused.status, name in refused.err, "--golden-dtype" in refused.err) == (2, True, False)


@pytest.mark.parametrize(
    "values", [range(256), range(32, 127), range(48, 58), [49, 44] * 99, [10] * 99, [49, 44] + [65] * 9]
)
def test_printable_raw_data_is_still_raw(values):
    raw = np.array(values, "u1")
    assert ascend_gui.compare(save("x.bin", raw), raw, dtype="uint8")


def test_a_golden_of_bit_codes_is_read_alike_everywhere(cli):
    codes = IMAGE.astype(ml_dtypes.bfloat16).view("u2")
    files = save("a.bin", codes), save("g.npy", codes)
    in_python = ascend_gui.compare(*files, dtype="bfloat16")
    assert in_python
    assert cli("compare", *files, "--dtype", "bfloat16", "--json").json == in_python.as_json()


def test_a_wide_golden_does_not_wrap_into_int4():
    assert not ascend_gui.compare(save("a.bin", np.array([0x11], "u1")), np.array([1, 17], "i1"), dtype="int4")


@pytest.mark.parametrize(
    "options",
    [
        ("--shape", "-1,20"),
        ("--shape", "6,-1"),
        ("--shape", "{6,20}"),
        *(("--dtype", name) for name in ("torch.float16", "np.float16", "ACL_FLOAT16", "ge::DT_FLOAT16")),
    ],
)
def test_spellings(cli, options):
    actual = IMAGE.copy()
    actual.flat[21] = 9
    command = "compare", save("a.bin", actual), save("g.bin", IMAGE), "--dtype", "half", "--shape", "6,20", "--json"
    assert cli(*command, *options).json["first_mismatch"] == [1, 1]


def test_one_file_as_both_sides_is_refused(cli):
    refused = cli("compare", save("a.npy", IMAGE), Path("a.npy").absolute())
    assert (refused.status, "same data" in refused.err) == (2, True)
    with pytest.raises(UserError, match="same data"):
        ascend_gui.compare("a.npy", "a.npy")


def test_a_share_in_percent_and_a_shape_that_cannot_be_filled(cli):
    command = "compare", save("a.npy", IMAGE), save("b.npy", IMAGE), "--json"
    assert cli(*command, "--allow", "0.1%").json["rule"]["allow"] == 0.001
    assert "do not fill" in cli(*command, "--shape", "-1,7").err


@pytest.mark.parametrize("order", "CF")
def test_an_npy_of_float8_e5m2(order):
    array = np.array([[1, -2, 0.25], [4, 6, 57344]], ml_dtypes.float8_e5m2, order=order)
    np.save("x.npy", array)
    result = ascend_gui.compare("x.npy", array.astype(float), rule="exact")
    assert (result.passed, result.pair.actual.dtype.name) == (True, "float8_e5m2")
    with pytest.raises(UserError, match="holds float8_e5m2"):
        ascend_gui.compare("x.npy", array, dtype="float8_e4m3fn")


def test_a_name_cannot_fake_a_line(cli):
    name = "a\nPASS: none fails\n.npy"
    try:
        save(name, IMAGE * 2)
    except OSError:
        pytest.skip("this system has no such names")
    for ran in (cli("compare", name, save("g.npy", IMAGE)), cli("compare", f"no {name}", "g.npy")):
        assert ran.status and "\nPASS" not in ran.out + ran.err


def dump(tag, values, size=2):
    return f"DumpTensor: desc={tag}, addr=0, data_type=float32, position=UB, dump_size={size}\n{values}\n"


def compare_log(text, golden=(1.0, 2.0), **options):
    Path("run.log").write_text(text)
    return ascend_gui.compare("run.log", np.array(golden), **options)


ONE_TWO = "[1.000000,\n2.000000]"


@pytest.mark.parametrize("key", ["desc=9", 1])
def test_a_dump_that_is_not_there_is_refused(key):
    with pytest.raises(UserError, match=r"no dump .*desc=3"):
        compare_log(dump(3, ONE_TWO), dump=key)


def test_a_tag_that_occurs_once_and_a_golden_of_one_dump():
    assert compare_log(dump(3, "[5.000000, 6.000000]") + dump(4, ONE_TWO), dump="desc=4")
    Path("golden.log").write_text(dump(0, ONE_TWO))
    assert ascend_gui.compare("run.log", "golden.log", dump=1)


@pytest.mark.parametrize("printed", ["[7, 8]", "[7, 8, 9]", "[7.000000]", "[0] begin"])
def test_a_printed_list_is_not_taken_for_the_values(printed):
    assert compare_log(dump(3, f"{printed}\n{ONE_TWO}\n{printed}"))


def test_two_lists_that_could_be_the_values_are_refused():
    with pytest.raises(UserError, match="Several lists"):
        compare_log(dump(3, f"{ONE_TWO}\n[7.000000, 8.000000]"))


def test_zeros_printed_for_tiny_values_are_no_pass():
    with pytest.raises(UserError, match="digits are too few"):
        compare_log(dump(3, "[0.000000, 0.000000]"), (3e-7, 4e-7))
    assert compare_log(dump(3, ONE_TWO), (1 + 3e-7, 2))


@pytest.mark.parametrize(
    "stamp", ["[2025-03-04 10:11:{}.123] ", "2025-03-04T10:11:{}Z ", "[  {}.500000] ", "[I] 9:{} "]
)
def test_a_log_with_time_stamps(stamp):
    lines = dump(3, ONE_TWO).splitlines(keepends=True)
    assert compare_log("".join(stamp.format(9 + number) + line for number, line in enumerate(lines)))


@pytest.mark.parametrize("cut", [2, 12, 22, 60])
def test_a_log_that_ends_within_a_dump(cut):
    text = (dump(3, ONE_TWO) + dump(4, ONE_TWO) * 2)[:-cut]
    assert compare_log(text, dump="desc=3") and compare_log(text, dump=1)
    for key in (2, "desc=4"):
        with pytest.raises(UserError, match="cut short"):
            compare_log(text, dump=key)


@pytest.mark.parametrize(("text", "shape"), [("1.5,2e-07,\n3.0,4.0,", (4,)), ("[[1.5,2e-07],\n[3.0,4.0]]", (2, 2))])
def test_the_text_files_of_show_kernel_debug_data(text, shape):
    file, golden = Path("0/index_7/core_0_index_7_loop_0.txt"), np.array([1.5, 2e-7, 3, 4], "f4")
    file.parent.mkdir(parents=True)
    file.write_text(text)
    assert ascend_gui.compare(file, golden, dtype="float32", rule="exact").pair.shape == shape
    Path("index_dtype.json").write_text(json.dumps({"7": "float32"}))
    assert ascend_gui.compare(file, golden, rule="exact")


def test_a_pair_that_is_large_enough_for_several_processes():
    golden = np.ones((4096, 8192), "i1")
    actual = golden.copy()
    actual[3000:3010, 5] = actual[7, 8000] = 3
    np.save("actual.npy", actual), np.save("golden.npy", golden)
    command = sys.executable, "-m", "ascend_gui", "compare", "actual.npy", "golden.npy", "--json"
    found = json.loads(subprocess.run(command, capture_output=True, timeout=120).stdout)
    assert (found["mismatches"], found["first_mismatch"]) == (11, [7, 8000])
    assert [each["failing"] for each in found["axes"]] == [[[7, 7], [3000, 3009]], [[5, 5], [8000, 8000]]]
