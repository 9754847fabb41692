import json

import numpy as np
import pytest

import ascend_gui
from ascend_gui.errors import UserError


@pytest.fixture
def golden(tmp_path):
    golden = np.random.default_rng(0).uniform(1, 2, (64, 1000)).astype("f2")
    actual = golden.copy()
    actual[:, 992:] = 0
    golden.tofile("golden.bin")
    actual.tofile("<img src=x>.bin")
    return golden


PAIR = "<img src=x>.bin", "golden.bin", "--dtype", "half", "--shape", "64,1000"


def test_a_pipe_gets_plain_text_with_coordinates_and_a_map(cli, golden):
    compared = cli("compare", *PAIR)
    assert (compared.status, "\x1b" in compared.out) == (1, False)
    assert "512 of 64,000" in compared.out
    assert "[0, 992]" in compared.out
    assert compared.out.count("." * 62 + "X\n") == 16


def test_the_report_stands_alone_and_keeps_names_as_text(cli, golden, tmp_path):
    assert cli("compare", *PAIR, "--report", "r.html", "--json").json["mismatches"] == 512
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;img src=x&gt;" in page
    assert page.count("src=") == page.count('src="data:image/png') + page.count("src=x&gt;")
    assert cli("compare", *PAIR, "--report", "golden.bin").status == 2


def test_the_sides_may_differ_in_dtype_and_format(cli, golden):
    np.save("wide.npy", golden.astype(float))
    np.pad(golden, ((0, 0), (0, 8))).reshape(4, 16, 63, 16).transpose(2, 0, 1, 3).tofile("nz.bin")
    options = "--dtype", "half", "--shape", "64,1000"
    assert cli("compare", "golden.bin", "wide.npy", *options).status == 0
    assert cli("compare", "nz.bin", "golden.bin", *options, "--format", "NZ", "--golden-format", "ND").status == 0


@pytest.mark.parametrize(
    "options", [("golden.bin", "--dtype", "half", "--shape", "64,1000", "--golden-format", "DN"), ("columns.npy",)]
)
def test_a_report_spares_a_file_that_is_read_in_another_order(cli, golden, tmp_path, options):
    np.save("rows.npy", golden)
    np.save("columns.npy", np.asfortranarray(golden))
    before = (tmp_path / options[0]).read_bytes()
    assert "holds no HTML" in cli("compare", "rows.npy", *options, "--report", options[0]).err
    assert (tmp_path / options[0]).read_bytes() == before


def test_printed_decimals_neither_fail_a_dump_nor_pass_it(cli, tmp_path):
    np.array([1.23456e-4, 2.5e-7], "f4").tofile("golden.bin")
    dump = "DumpTensor: desc=1, addr=0, data_type=float32, position=UB\n[0.000123, 0.000000]\n"
    (tmp_path / "run.log").write_text(dump + dump.replace("123", "126"))
    command = "compare", "run.log", "golden.bin", "--golden-dtype", "float32"
    assert "--dump" in cli(*command).err
    assert [cli(*command, "--dump", number).status for number in (0, 1)] == [2, 1]
    assert [cli(*command, "--dump", number, "--atol", 1e-6).status for number in (0, 1)] == [0, 1]


def test_python_gives_the_same_result(cli, golden):
    result = ascend_gui.compare("<img src=x>.bin", golden, dtype=np.float16, shape=(64, 1000))
    assert not result
    assert result.as_json() == cli("compare", *PAIR, "--json").json
    assert ascend_gui.compare(golden.T, golden.T.astype(float))
    with pytest.raises(UserError, match=r"\[1000, 64\].*\[64, 1000\]"):
        ascend_gui.compare(golden.T, golden)


def test_in_python_too_a_golden_keeps_its_own_dtype(golden):
    np.save("wide.npy", golden.astype(float))
    assert ascend_gui.compare("golden.bin", "wide.npy", dtype="half")
    np.arange(8, dtype="i4").tofile("whole.bin")
    assert ascend_gui.compare("whole.bin", np.arange(8, dtype="i8"), dtype="int32", shape=8)
    codes = np.array([0x3F80], "u2")
    assert ascend_gui.compare(codes, codes + np.uint16(1), dtype="bfloat16").metrics["max_abs"] == 2**-7
    with pytest.raises(UserError, match="holds float64, not float32"):
        ascend_gui.compare("golden.bin", "wide.npy", dtype="half", golden_dtype="float32")


def test_python_chooses_a_dump_and_takes_numpy_tolerances(tmp_path):
    dump = "DumpTensor: desc=1, addr=0, data_type=float32, position=UB\n[1.0, {}]\n"
    (tmp_path / "run.log").write_text(dump.format(2) + dump.format(3))
    results = [ascend_gui.compare("run.log", [1.0, 3.0], dump=number, atol=np.float32(0.5)) for number in (0, 1)]
    assert [json.loads(json.dumps(result.as_json()))["passed"] for result in results] == [False, True]


def test_torch_tensors():
    torch = pytest.importorskip("torch")
    golden = torch.arange(12.0, requires_grad=True).reshape(3, 4)
    assert ascend_gui.compare(golden.bfloat16().T, golden.T)
    assert ascend_gui.compare((golden * 2).bfloat16(), golden.bfloat16()).first_mismatch == (0, 1)
    assert ascend_gui.compare((golden * 1j).conj().imag, -golden)


def test_a_second_run_that_differs_proves_a_race(cli, golden):
    for seed in (1, 2):
        random = np.random.default_rng(seed)
        np.where(random.random(golden.shape) < 0.01, random.normal(size=golden.shape), golden).astype("f2").tofile(
            f"{seed}.bin"
        )
    command = "compare", "1.bin", "golden.bin", "--dtype", "half", "--json"
    assert cli(*command).json["causes"] == []
    assert cli(*command, "--rerun", "2.bin").json["causes"][0]["pattern"] == "stale-race"


def test_a_terminal_gets_the_failing_cells_in_their_colour(cli, monkeypatch):
    np.save("a.npy", np.eye(3))
    np.save("g.npy", np.zeros((3, 3)))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert cli("compare", "a.npy", "g.npy").out.count("48;2;255;31;91mX") == 3
