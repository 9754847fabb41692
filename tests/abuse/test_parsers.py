"""Seeded damage to sound inputs, and what fuzzing has found."""

import json
import zipfile
from random import Random

import numpy as np
import pytest

from ascend_gui.tensors.filetypes.containers import open_container
from tests.abuse.mutations import damaged, stretched
from tests.abuse.parsers import PARSERS, parse
from tests.abuse.programs import assert_refused, capped, linux_only, run
from tests.abuse.sound_inputs import MSPROBE, sound_inputs
from tests.tensors.test_filetypes import TILE

pytestmark = linux_only


@pytest.mark.filterwarnings("ignore:Reading `.npy`")  # NumPy's advice on a header that Python 2 might have written
@pytest.mark.parametrize("name", PARSERS)
def test_damaged_input_is_read_or_refused(tmp_path, name):
    random, inputs = Random(0), sound_inputs(name, tmp_path)
    assert parse(name, inputs[0], tmp_path)
    for number in range(1, 151):
        sound = random.choice(inputs)
        parse(name, damaged(sound, random) if number % 50 else stretched(sound, random, 20_000), tmp_path)


@pytest.mark.parametrize(("old", "new"), [(b"'<f2'", b"',,2'"), (b"'shape'", b"{1:2,3}"), (b"'descr'", b"[ 1 ]  ")])
def test_an_npy_header_that_is_no_python(cli, tmp_path, old, new):
    np.save(file := tmp_path / "x.npy", np.ones(2, "f2"))
    file.write_bytes(file.read_bytes().replace(old, new))
    assert_refused(cli("compare", file, file), "damaged .npy")


N = 30_000
FOUND = {  # by fuzzing; most took minutes, or all the memory
    "CMakeLists.txt": ["#[[" * N, "if(1)\n" * N, f"if({'NOT ' * N}1)", f'if({"a" * 50} MATCHES "(a+)+b")'],
    "run.sh": ["a <<b\n" * N, "${" * N, "f() {\n" * N, "case $1 " * N, "a=1 " * N, "x" * 30 * N],
    "data script": ['a = "x"\n' + 'a = f"{a}{a}"\n' * 60, "a = 1\n" + "a = [a, a]\n" * 60 + "np.array(a)"],
    "OpDef": ["/* " * N, "const " * N, "class A : OpDef {" * N, "class A : OpDef {" + 'Input("x").' * 9999],
    "kernels and launches": [
        "k<<<" * N,
        "ASCEND_GUI_GLOBAL " * N,
        f"f() {'#' * 60} k<<<1>>>();",
        "::" * N + "+<<<>>>(",
    ],
    "printed tensors": [
        TILE + "123 " * 40 + "x",
        "tensor([1], " + "size=(" * N,
        "Tensor(shape=[], d=Int8, value=)",
    ],
    "verifier": ["a = " + "b + " * 600 + "c"],
}


@pytest.mark.parametrize(("name", "number"), [(name, number) for name in FOUND for number in range(len(FOUND[name]))])
def test_what_never_closes_or_doubles_is_read_or_refused(tmp_path, name, number):
    parse(name, FOUND[name][number].encode(), tmp_path)


@pytest.mark.parametrize("lie", [b"Nr\xff\xff\xff\x7f.", b"\x96\0\0\0\0\x10\0\0\0."], ids=["index", "length"])
def test_a_pickle_that_lies_about_a_size_takes_little_memory(tmp_path, lie):
    with zipfile.ZipFile(tmp_path / "x.pt", "w") as archive:
        archive.writestr("x/data.pkl", b"\x80\x02" + lie)
    assert_refused(run("compare", "x.pt", "x.pt", before=capped(DATA=600 << 20), OPENBLAS_NUM_THREADS="1"), "x.pt")


def test_a_dump_json_may_have_its_keys_in_any_order(tmp_path):
    (file := tmp_path / "dump.json").write_text(json.dumps(MSPROBE, sort_keys=True))
    assert list(open_container(file).members) == ["Add.0.forward.input.0", "Add.0.forward.output.0"]
