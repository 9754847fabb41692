import json
import os
import shlex
import subprocess
import sys

import numpy as np
import pytest

from ascend_gui.config.document import Document
from ascend_gui.emulator.machine.chips import chip_named
from ascend_gui.errors import UserError
from ascend_gui.jobs import run_job
from ascend_gui.operators import all_operators
from ascend_gui.tensors.dtypes import DTYPES
from ascend_gui.tensors.generating import PATTERNS, Recipe, generated_blocks
from ascend_gui.tensors.layouts import layout_of
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.data_script import run_script
from ascend_gui.workflows.configs.generate import generate_missing
from ascend_gui.workflows.configs.new import new_config
from ascend_gui.workflows.configs.relocate import ascendebug_command
from tests.configs import rewrite, write_config

SCRIPT = """
import json, os, sys
config = json.load(open(sys.argv[1]))
print("making", config["op_type"])
for tensor in config["inputs"] + config["outputs"]:
    with open(os.path.join(sys.argv[2], tensor["data_file"]), "wb") as file:
        file.write(bytes(4 * tensor["shape"][0]))
"""


def entry(file, dtype="float32", shape=(64,), **keys):
    return {"dtype": dtype, "shape": list(shape), "data_file": file, **keys}


def made(dtype, size=4000, **recipe):
    return DTYPES[dtype].decode(np.concatenate(list(generated_blocks(Recipe(**recipe), DTYPES[dtype], size))))


@pytest.mark.parametrize("pattern", PATTERNS)
def test_every_dtype_gets_a_file_that_fits(cli, tmp_path, pattern):
    inputs = {f"{name}{kind}": entry(f"{name}.{kind}", name, (3, 7)) for name in DTYPES for kind in ("bin", "npy")}
    config = write_config(tmp_path, "Mine", inputs, {})
    assert cli("generate", config, "--pattern", pattern).status == 0
    checked = check(Document.load(config))
    assert checked.errors == []
    for spec in checked.config.inputs:
        values = checked.workspace.open(spec).values()
        assert (values == 1).all() if pattern == "constant" else len(set(values.tolist())) > 1, spec.name


@pytest.mark.parametrize("dtype", [name for name, dtype in DTYPES.items() if dtype.kind != "complex"])
@pytest.mark.parametrize("pattern", ["uniform", "normal"])
def test_rounding_does_not_lead_out_of_the_range(dtype, pattern):
    values = made(dtype, pattern=pattern, limits=(0.3, 1.7)).astype("f8")
    assert 0.3 <= values.min() <= values.max() <= 1.7


def test_the_patterns_are_what_they_say():
    uniform, normal = (made("float64", pattern=pattern, limits=(4, 10)) for pattern in ("uniform", "normal"))
    assert (uniform.mean(), uniform.std()) == pytest.approx((7, 6 / 12**0.5), abs=0.1)
    assert (normal.mean(), normal.std()) == pytest.approx((7, 1), abs=0.1)
    assert set(made("uint64", limits=(2**64 - 2, 2**70)).tolist()) == {2**64 - 2, 2**64 - 1}
    assert set(made("int8", limits=(-2, 1)).tolist()) == {-2, -1, 0, 1}
    assert np.isfinite(made("bfloat16", limits=(-np.inf, np.inf))).all()
    assert made("int64", 1, pattern="constant", value=1 - 2**63).tolist() == [1 - 2**63]
    assert made("float16", 2050, pattern="counting")[-4:].tolist() == [2046, 2047, 0, 1]
    assert made("int32", 200_000, pattern="counting").tolist() == list(range(200_000))
    edges = made("float16", 13, pattern="edges")
    assert {0, 65504, -65504, 2**-24, 2**-14, np.inf, -np.inf} <= set(edges.tolist()) and np.isnan(edges).any()


@pytest.mark.parametrize(
    ("dtype", "recipe"),
    [
        ("uint8", {"limits": (-9, -1)}),
        ("int32", {"limits": (0.1, 0.9)}),
        ("float32", {"limits": (2, 1)}),
        ("float32", {"limits": (np.nan, 1)}),
        ("float16", {"pattern": "constant", "value": 1e6}),
        ("int8", {"pattern": "constant", "value": 0.5}),
        ("float4_e2m1", {"pattern": "constant", "value": np.nan}),
    ],
)
def test_a_recipe_that_a_dtype_cannot_follow_is_refused(dtype, recipe):
    with pytest.raises(UserError, match=dtype):
        made(dtype, **recipe)


def test_a_fractal_counts_in_logical_order_with_zeros_as_filler(cli, tmp_path):
    config = write_config(tmp_path, "Mine", {"x": entry("x.bin", "int16", (2, 3), format="NZ")}, {})
    cli("generate", config, "--pattern", "counting")
    assert (np.fromfile("x.bin", "i2").reshape(16, 16) == np.pad([[0, 1, 2], [3, 4, 5]], ((0, 14), (0, 13)))).all()


@pytest.mark.parametrize(
    ("name", "shape"), [("NZ", (3, 301, 203)), ("ZN", (50, 70)), ("DN", (7, 9)), ("FRACTAL_Z", (37, 19, 3, 3))]
)
def test_every_layout_counts_in_logical_order(cli, tmp_path, name, shape):
    config = write_config(tmp_path, "Mine", {"x": entry("x.bin", "int32", shape, format=name)}, {})
    cli("generate", config, "--pattern", "counting")
    expected = layout_of(name, shape, DTYPES["int32"]).to_storage(np.arange(np.prod(shape)))
    np.testing.assert_array_equal(np.fromfile("x.bin", "i4"), expected)


def test_listed_values_fill_a_fractal_in_logical_order(cli, tmp_path):
    listed = entry("x.bin", "float16", (2, 2), format="NZ", generate={"values": [1, 2, 3, 0.5]})
    cli("generate", write_config(tmp_path, "Mine", {"x": listed}, {}))
    assert (np.fromfile("x.bin", "f2").reshape(16, 16) == np.pad([[1, 2], [3, 0.5]], (0, 14))).all()


def test_only_missing_inputs_are_made_unless_forced(cli, add_custom, tmp_path):
    x, y, z = (tmp_path / f"{name}.bin" for name in "xyz")
    before = y.read_bytes(), z.read_bytes()
    x.unlink()
    assert cli("generate", add_custom, "--seed", "7").status == 0
    first = x.read_bytes()
    assert (len(first), y.read_bytes(), z.read_bytes()) == (128, *before)
    assert "stale" in cli("generate", add_custom, "--seed", "7", "--force").out
    assert (x.read_bytes(), z.read_bytes()) == (first, before[1]) and y.read_bytes() not in (first, before[0])
    cli("generate", add_custom, "--seed", "8", "--force")
    assert x.read_bytes() != first


def test_with_gen_data_inputs_go_to_the_work_folder(cli, tmp_path):
    config = write_config(tmp_path, "Mine", {"x": entry("x.bin")}, {"y": entry("y.bin")})
    rewrite(config, '"gen_data": false', '"gen_data": true')
    assert cli("generate", config, "--work-dir", "w").status == 0
    assert list(tmp_path.rglob("*.bin")) == [tmp_path / "w/Mine/data/x.bin"]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (entry("../x.bin"), "lies outside"),
        (entry("config.json"), "another use"),
        (entry("y.bin"), "another use"),
        (entry("a.bin", "int8"), "same file"),
        (entry("x.bin", shape=[-2]), "still to fill in"),
        (entry("x.bin", "flaot"), "not a dtype"),
        (entry(""), "no data_file"),
        (entry("x.bin", generate={"values": [1, 2]}), "size 64, but its list of values 2"),
        (entry("x.bin", "int8", [1], generate={"values": [128]}), "x: 128 is not a value of int8"),
        (entry("x.bin", "uint8", generate={"range": [-2, -1]}), "x: uint8 has no value"),
        (entry("x.bin", generate={"pattern": "beta"}), "pattern must be"),
        (entry("x.bin", generate={"rnage": [4, 5]}), "Did you mean range?"),
    ],
)
def test_a_refusal_writes_nothing(cli, tmp_path, bad, message):
    (folder := tmp_path / "op").mkdir()
    config = write_config(folder, "Mine", {"a": entry("a.bin"), "x": bad}, {"y": entry("y.bin")})
    refused = cli("generate", config, "--force")
    assert (refused.status, message in refused.err, list(tmp_path.rglob("*.bin"))) == (2, True, [])


def test_an_input_that_is_a_link_to_a_golden_is_not_written(cli, tmp_path):
    config = write_config(tmp_path, "Mine", {"x": entry("x.bin")}, {"y": np.ones(64, "f4")})
    (tmp_path / "x.bin").symlink_to("y.bin")
    assert "another use" in cli("generate", config, "--force").err
    assert (np.fromfile("y.bin", "f4") == 1).all()


@pytest.fixture
def scripted(tmp_path):
    config = write_config(tmp_path, "Mine", {"x": entry("x.bin")}, {"y": entry("y.bin")})
    rewrite(config, '"data_script": ""', '"data_script": "./gen.py" /* which json.load would refuse */')
    rewrite(config, '"gen_data": false', '"gen_data": true')
    (tmp_path / "gen.py").write_text(SCRIPT)
    return config


def test_the_script_follows_the_vendors_protocol(cli, scripted, tmp_path):
    cli("check", scripted), cli("run", scripted)
    assert not (tmp_path / "debug_workspace").exists()
    generated = cli("generate", scripted)
    assert (generated.status, "making Mine" in generated.out) == (0, True)
    assert (tmp_path / "debug_workspace/Mine/data/y.bin").read_bytes() == bytes(256)
    assert "making" not in cli("generate", scripted).out
    (tmp_path / "debug_workspace/Mine/data/x.bin").unlink()
    assert "would replace" in cli("generate", scripted).err
    assert cli("generate", scripted, "--force").status == 0


@pytest.mark.parametrize(("script", "message"), [("1 / 0", "exit code 1"), ("", "did not write")])
def test_a_script_that_fails_is_named(cli, scripted, tmp_path, script, message):
    (tmp_path / "gen.py").write_text(script)
    failed = cli("generate", scripted)
    assert (failed.status, message in failed.err, "ZeroDivisionError" in failed.out) == (2, True, bool(script))


def test_without_gen_data_the_script_is_not_run(cli, scripted, tmp_path):
    rewrite(scripted, '"gen_data": true', '"gen_data": false')
    assert "making" not in cli("generate", scripted).out
    assert list(tmp_path.rglob("*.bin")) == [tmp_path / "x.bin"]


@pytest.mark.skipif(os.name != "posix", reason="asks for a process by signal 0")
def test_cancelling_ends_the_script(scripted, tmp_path):
    (tmp_path / "gen.py").write_text("import os, time; print(os.getpid()); time.sleep(600)")
    output = []
    job = run_script(check(Document.load(scripted)), output.append)
    while not output:
        next(job)
    job.close()
    with pytest.raises(ProcessLookupError):
        os.kill(int(output[0]), 0)


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_a_script_and_its_children_do_not_outlive_us(scripted, tmp_path, ending):
    """Through Python, which like the window has no handler for the signal."""
    os.mkfifo(tmp_path / "alive")
    (tmp_path / "gen.py").write_text("import os; os.system('(echo started; sleep 30; echo survived) > alive')")
    ours = (
        "from pathlib import Path; from ascend_gui.config.document import Document;"
        "from ascend_gui.workflows.configs import check, data_script;"
        f"job = data_script.run_script(check.check(Document.load(Path({str(scripted)!r}))), print);"
        "print(next(job), flush=True); list(job)"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", ours], stdout=subprocess.PIPE, env=environment) as program:
        assert program.stdout.readline()
        with (tmp_path / "alive").open() as alive:
            assert alive.readline() == "started\n"
            getattr(program, ending)()
            assert alive.read() == ""  # the pipe ends when its last writer does


@pytest.mark.parametrize("operator", all_operators(), ids=lambda operator: operator.name)
def test_a_new_config_of_each_operator_is_sound(tmp_path, operator):
    document = new_config(operator, tmp_path)
    run_job(generate_missing(check(document), Recipe()))
    assert (check(document).errors, json.loads(document.text)["op_type"]) == ([], operator.name)


def test_the_ascendebug_command_survives_a_shell(tmp_path):
    file = tmp_path / "it's $HOME; 加法/a b.json"
    words = shlex.split(ascendebug_command(check(Document('{"params": []}', file)), chip_named("KirinX90")))
    assert dict(zip(words[2::2], words[3::2], strict=True)) == {
        "--backend": "cpu",
        "--json-file": file.as_posix(),
        "--work-dir": (file.parent / "debug_workspace").as_posix(),
        "--repo-type": "minimalist",
        "--chip-version": "kirinx90",
    }


@pytest.mark.parametrize(
    ("options", "low", "high"), [(("--range", "-2e-5", "-1e-5"), -2e-5, -1e-5), (("--value", "-inf"), -np.inf, -np.inf)]
)
def test_any_negative_number_is_a_value_and_no_option(cli, tmp_path, options, low, high):
    config = write_config(tmp_path, "Mine", {"x": entry("x.bin", "float64")}, {})
    assert cli("generate", config, *options).status == 0
    values = np.fromfile(tmp_path / "x.bin")
    assert low <= values.min() <= values.max() <= high
