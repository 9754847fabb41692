import pytest

from tests.configs import rewrite, write_config
from tests.kernels import write_kernel_case


@pytest.fixture
def config(tmp_path):
    return write_kernel_case(tmp_path)


@pytest.mark.parametrize("name", ["mine.py:scaled_sum", "mine.py"])
def test_a_kernel_runs_on_the_cores_asked_for(cli, config, name):
    ran = cli("run", config, "--kernel", name, "--block-num", 2, "--json")
    assert (ran.status, ran.json["passed"], ran.err) == (0, True, "core 0\ncore 1\n")
    assert ran.json["results"][0]["source"] == f"your kernel {name}"


def test_a_config_names_its_own_kernel_and_check_does_not_run_it(cli, config):
    info = '"kernel_info": {"kernel_source": ["mine.py"], "kernel_name": "scaled_sum", "kernel_includes": []},'
    rewrite(config, '"gen_data"', f'{info} "gen_data"')
    checked, ran = cli("check", config), cli("run", config)
    assert (checked.status, "core 0" in checked.out) == (0, False)
    assert (ran.status, "core 0" in ran.out, "core 1" in ran.out, "PASS" in ran.out) == (0, True, False, True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("total: int,", "total, depth,", "scaled_sum has no value for depth"),
        ("def scaled_sum(", "def scaled_sun(", "Did you mean scaled_sun?"),
        (
            ", y, scale, z, total: int, tile: asc.ConstExpr[int] = 64",
            "",
            "but scaled_sum takes 1",
        ),
        ("asc.muls(z, z, scale, tile)", "[][0]", "mine.py:7: IndexError: list index out of range\n    [][0]"),
        ("asc.muls(z, z, scale, tile)", "raise SystemExit", "mine.py:7: SystemExit"),
        ("asc.muls(z, z,", "asc.muls(z[1:], z,", "Muls on core 0 (mine.py:7): an operand starts at byte 1028"),
        ("asc.muls(", "asc.softmax(", "asc.softmax is not emulated"),
        ("from ascend_gui import asc", "import asc", "Change its imports"),
        ("def compute(", "def compute((", "mine.py:5: SyntaxError"),
    ],
)
def test_what_goes_wrong_is_told_with_the_users_line(cli, config, tmp_path, old, new, message):
    rewrite(tmp_path / "mine.py", old, new)
    ran = cli("run", config, "--kernel", "mine.py:scaled_sum")
    assert (ran.status, message in ran.err, "Traceback" in ran.err) == (2, True, False), ran.err


def test_attrs_fill_a_struct_and_an_absent_tensor_is_none(cli, tmp_path):
    (tmp_path / "tiled.py").write_text(
        "from __future__ import annotations\n"
        "from ascend_gui import asc\n"
        "class Tiling(asc.Struct):\n"
        "    rows = asc.Field(asc.int32)\n"
        "def kernel(bias, z, tiling: Tiling):\n"
        "    print(bias, tiling.rows)\n"
    )
    absent = {"dtype": "int8", "shape": None, "param_type": "optional", "data_file": None}
    config = write_config(tmp_path, "Mine", {"bias": absent}, {"z": {"dtype": "int8", "shape": [4]}}, {"rows": 7})
    assert cli("run", config, "--kernel", "tiled.py").out.startswith("None 7\n")


@pytest.mark.parametrize("options", [("--kernel", "gone.py:f"), ("--kernel", "mine"), ("--block-num", 0)])
def test_bad_options_are_refused(cli, config, options):
    ran = cli("run", config, *options)
    assert (ran.status, ran.err.count("\n")) == (2, 1)


def test_each_kernel_imports_the_helpers_that_lie_beside_it(cli, tmp_path):
    info = '"kernel_info": {"kernel_source": "k.py", "kernel_name": "kernel", "kernel_includes": []}, "inputs"'
    configs = []
    for name in ("first", "second"):
        (folder := tmp_path / name).mkdir()
        (folder / "k.py").write_text("from helpers import NAME\ndef kernel(z):\n    print('I am', NAME)\n")
        (folder / "helpers.py").write_text(f"NAME = {name!r}\n")
        configs.append(write_config(folder, "Mine", {}, {"z": {"dtype": "int32", "shape": [8]}}))
        rewrite(configs[-1], '"inputs"', info)
    printed = cli("run", *configs).out
    assert "I am first" in printed
    assert "I am second" in printed


@pytest.mark.parametrize("name", ["config.json", "x.bin", "z.bin"])
@pytest.mark.parametrize("line", ["run config.json --report", "open config.json --screenshot"])
def test_an_export_spares_a_file_of_another_kind(cli, add_custom, line, name):
    before = add_custom.with_name(name).read_bytes()
    ended = cli(*line.split(), name)
    assert (ended.status, "so it is kept" in ended.err, add_custom.with_name(name).read_bytes()) == (2, True, before)


def test_a_report_of_any_name_can_be_made_again(cli, add_custom):
    assert [cli("run", add_custom, "--report", "latest").status for _ in range(2)] == [1, 1]
