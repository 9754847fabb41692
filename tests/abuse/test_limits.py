"""Each limit is refused before it costs anything, and what lies just within one stays affordable."""

import json
import os

import numpy as np
import pytest

from tests.abuse.programs import assert_refused, capped, linux_only, run
from tests.configs import write_config

pytestmark = linux_only


def run_capped(*arguments, megabytes=600):
    """Processor time, which other work on the machine does not stretch."""
    return run(*arguments, before=capped(DATA=megabytes << 20, CPU=20), OPENBLAS_NUM_THREADS="1")


def sparse(file, size):
    file.touch()
    os.truncate(file, size)
    return file


def add_of(folder, shape):
    tensors = [{name: {"dtype": "float32", "shape": shape, "data_file": f"{name}.bin"}} for name in "xyz"]
    return write_config(folder, "Add", tensors[0] | tensors[1], tensors[2])


def test_a_config_over_16_mb(tmp_path):
    assert_refused(run_capped("check", sparse(tmp_path / "big.json", 1 << 40)), "16 MB")


def test_dump_text_over_256_mb(tmp_path):
    assert_refused(run_capped("compare", *[sparse(tmp_path / "big.log", 1 << 40)] * 2), "256 MB")


@pytest.mark.parametrize("opener", ["[", '{"a":'])
def test_nesting_over_64(tmp_path, opener):
    (tmp_path / "deep.json").write_text(opener * 3_000_000)
    assert_refused(run_capped("run", "deep.json"), "limit of 64")


@pytest.mark.parametrize("shape", [[1] * 17, [10**17] * 20_000], ids=len)
def test_rank_over_16(tmp_path, shape):
    assert_refused(run_capped("run", add_of(tmp_path, shape)), "limit is 16")


def test_sizes_too_long_to_print(cli, tmp_path):
    (tmp_path / "x.bin").touch()
    assert cli("check", add_of(tmp_path, [10**4000] * 2)).status == 1


@pytest.mark.parametrize("shape", [[1 << 29], [1 << 62] * 16])
def test_over_4_gib_in_one_run(tmp_path, shape):
    """The check reserves 256 MB for each operand, though it touches little of that."""
    assert_refused(run_capped("run", add_of(tmp_path, shape), megabytes=1500), "4 GiB")


def test_a_run_within_the_limit_but_beyond_the_memory(tmp_path):
    for name in "xyz":
        sparse(tmp_path / f"{name}.bin", 1 << 30)
    assert_refused(run_capped("run", add_of(tmp_path, [1 << 28])), "not enough memory")


def test_comparing_needs_far_less_memory_than_its_files(tmp_path):
    files = [sparse(tmp_path / name, 1 << 29) for name in ("a.bin", "b.bin")]
    compared = run_capped("compare", *files, "--dtype", "float32", "--json")
    assert json.loads(compared.out)["elements"] == 1 << 27


@pytest.mark.parametrize("shape", [(1 << 40,), (-1, -4), (1 << 70, 0)])
@pytest.mark.parametrize("column_major", [False, True])
def test_an_npy_header_that_lies(cli, tmp_path, shape, column_major):
    with (tmp_path / "x.npy").open("wb") as stream:
        np.lib.format.write_array_header_1_0(stream, {"descr": "<f4", "fortran_order": column_major, "shape": shape})
        stream.write(bytes(16))
    assert_refused(cli("compare", "x.npy", "x.npy"), "x.npy")


LONG = 400_000
SLOW_TEXTS = {
    "open comments": ("check", "a.json", "，" + "/* " * LONG),
    "open strings": ("check", "a.json", '{，"' + '\\"' * LONG),
    "blank lines": ("convert", "a.ini", "\n" * LONG + " " * LONG),
    "blanks in a line": ("convert", "a.ini", "[A]\ninput0.name=x\na" + " " * LONG + "b"),
    "equal keys": ("check", "a.json", '{"op_type": "A"' + ', "a": 1' * 5000 + "}"),
    "other keys": ("check", "a.json", json.dumps({"op_type": "A"} | {f"k{n}": 1 for n in range(5000)})),
    "bad entries": ("check", "a.json", json.dumps({"op_type": "A", "inputs": [1] * 5000})),
    "open lists": ("compare", "a.log", "DumpTensor: desc=1, data_type=int8\n" + "[\n" * LONG),
    "blanks in a dump": ("compare", "a.log", "DumpTensor: desc=1, data_type=int8\n[x]" + " " * LONG + "\n" * LONG),
}


@pytest.mark.parametrize("name", SLOW_TEXTS)
def test_time_does_not_grow_with_the_square_of_a_text(tmp_path, name):
    command, file, text = SLOW_TEXTS[name]
    (tmp_path / file).write_text(text, "utf-8")
    ended = run_capped(command, *[file] * (1 + (command == "compare")))
    assert ended.status in (1, 2) and "Traceback" not in ended.err
