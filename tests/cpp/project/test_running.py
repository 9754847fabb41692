import json
import shutil
import sys

import numpy as np
import pytest

from ascend_gui.cpp import build
from ascend_gui.cpp.project.call import Call, HostError, Operand, Refused
from ascend_gui.cpp.project.folder import Project
from ascend_gui.cpp.project.host import start_host
from ascend_gui.emulator.machine.chips import CHIPS
from ascend_gui.emulator.machine.core import Device
from ascend_gui.jobs import run_job
from ascend_gui.tensors.dtypes import FLOAT32
from tests.configs import rewrite, write_config
from tests.cpp.project.projects import line_of

X = np.arange(1, 7, dtype=np.float32)


@pytest.fixture
def run(cli, probe, tmp_path):
    def call(*options, inputs=None, y=3 * X, **attrs):
        config = write_config(tmp_path, "Probe", inputs or {"x": X}, {"y": y}, {"scale": 3.0} | attrs)
        ended = cli("run", config, "--project", probe, "--json", *options)
        return ended.json["results"][0] | {"status": ended.status, "printed": ended.err}

    return call


def test_the_kernel_runs_with_what_its_tiling_func_decided(run):
    result = run(axes=[4, -7])
    assert (result["passed"], result["cores"], result["chip"], result["notes"]) == (True, 1, "Ascend910B2", [])
    fields = {"count": 6, "chip.flag": 1, "chip.ub": 192 * 1024 - 256, "scale": 3.0, "seen": [48, -7, 5]}
    assert result["tiling"] == {"key": 1, "block_dim": 1, "fields": fields}
    assert run(y=3 * X + (X == 4))["status"] == 1


def test_a_struct_may_live_in_the_tiling_buffer(run):
    assert run(mode="bound")["passed"]


def test_an_optional_input_picks_the_other_key_and_a_new_shape_builds_nothing(run, monkeypatch):
    run()
    monkeypatch.setattr(build, "run_tool", None)
    x = np.arange(40, dtype=np.float32)
    result = run(inputs={"x": x, "bias": X[4:]}, y=3 * x + 5)
    assert (result["passed"], result["tiling"]["key"]) == (True, 2)


def test_dtype_macros_and_the_chip_follow_the_case(run):
    x = X.astype(np.int32)
    y = np.array([256 * 1024 + 5, *(3 * x[1:])], np.int32)
    result = run("--chip-version", "Ascend310P3", inputs={"x": x}, y=y)
    assert result["passed"]
    assert (result["tiling"]["fields"]["chip.flag"], result["tiling"]["fields"]["seen"]) == (0, [8, -1, 5])


@pytest.mark.parametrize(
    ("mode", "line", "words"),
    [
        ("refuse", "// refuse", "TilingFunc refused this case."),
        ("refuse", "OP_LOGE", "6 is too many"),
        ("divide", '"divide"', "TilingFunc divided by zero."),
        ("null", '"null"', "TilingFunc used a null pointer."),
        ("throw", '"throw"', "TilingFunc threw an exception"),
        ("crash", '"crash"', "TilingFunc crashed"),
        ("exit", "", "TilingFunc ended its program, with status 3."),
        ("key", "", "tiling key 9, but probe.cpp has TILING_KEY_IS only for 1, 2."),
        ("blocks", "", "set 0 blocks"),
    ],
)
def test_a_failure_of_the_tiling_func_is_told_with_its_line(run, mode, line, words):
    result = run(mode=mode)
    assert result["status"] == 2
    assert (f"{line_of(line)}: {words}" if line else words) in result["error"]


def test_an_endless_tiling_func_ends_at_the_timeout(run):
    assert "TilingFunc was stopped" in run("--timeout", "0.3", mode="loop")["error"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs the limit on memory")
def test_host_code_that_prints_garbage_or_never_has_enough(run):
    assert run(mode="garbage")["passed"]
    assert "more than 64 MiB" in run("--timeout", 30, mode="flood")["error"]
    assert "threw an exception" in run("--timeout", 30, mode="hoard")["error"]


def test_what_host_code_prints_is_passed_on(run):
    assert run(mode="print")["printed"] == "count is 6\n"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"inputs": {"x": X.astype(np.float16)}}, "not defined for x: float16, y: float32"),
        ({"inputs": {"bias": X}}, "Probe needs x"),
        ({"inputs": {"a": X, "b": X, "c": X}}, "takes x, bias as its inputs, but the config lists 3"),
        ({"axes": "all"}, "axes must be of type list_int"),
    ],
)
def test_a_config_that_does_not_fit_the_definition_is_an_error(run, changes, words):
    assert words in run(**changes)["error"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"y": 3 * X.reshape(2, 3)}, "InferShape gives y [6], and the config gives it [2, 3]"),
        ({"mode": "peek"}, f"{line_of('peek')}: TilingFunc takes the values of x"),
        ({"scales": 1}, "does not read: scales"),
    ],
)
def test_pitfalls_are_noted(run, changes, words):
    assert any(words in note for note in run(**changes)["notes"])


def test_one_host_answers_case_after_case_even_after_a_crash(probe):
    def count(size, **attrs):
        tensor = [Operand(FLOAT32, (size,))]
        return run_job(host.tile(device, Call("Probe", [tensor, []], [tensor], attrs))).fields["count"]

    device = Device(CHIPS[0])
    with run_job(start_host(Project(probe), device)) as host:
        assert [count(size, scale=1.0) for size in (1, 50)] == [1, 50]
        with pytest.raises(Refused):
            count(2, scale=1.0, mode="refuse")
        with pytest.raises(HostError) as crash:
            count(2, scale=1.0, mode="divide")
        assert not isinstance(crash.value, Refused)
        assert count(3, scale=1.0) == 3
        with pytest.raises(Exception, match="needs the attr scale"):
            count(3)


def totals_config(folder, project, dtype, take, total):
    x0, x1 = np.arange(1, 6, dtype=dtype), np.arange(10, 50, 10, dtype=dtype)
    inputs = {"x0": x0, "x1": x1, "take": np.array([take])}
    outputs = {"g0": 2 * x0, "g1": 2 * x1, "total": np.array([total], dtype)}
    config = json.loads((file := write_config(folder, "Totals", inputs, outputs)).read_text())
    config["outputs"][0]["name"], config["outputs"][1]["name"] = "x0", "x1"
    for side in config["inputs"], config["outputs"]:
        side[:2] = [side[:2]]
    file.write_text(json.dumps(config | {"project": str(project)}))
    return file


@pytest.mark.parametrize(("dtype", "take", "total", "key"), [("float32", 2, 33.5, 256), ("int32", 3, 166, 515)])
def test_templates_tensor_lists_and_initial_values(cli, lists, tmp_path, dtype, take, total, key):
    (result,) = cli("run", totals_config(tmp_path, lists, dtype, take, total), "--json").json["results"]
    assert (result["error"], result["passed"], result["notes"]) == (None, True, [])
    assert result["tiling"] == {
        "key": key,
        "block_dim": 1,
        "fields": {"members": 2, "sizes": [5, 4, 0, 0], "cores": 48},
    }


@pytest.mark.parametrize(
    ("take", "words"),
    [
        (7, "No kernel is built for the tiling key 768 (T=0, TAKE=7)"),
        (5, line_of("SEL_PARAM", "op_host/totals_tiling.cpp") + ": ASCENDC_TPL_ARGS_DECL does not list 5 for TAKE."),
    ],
)
def test_template_arguments_that_are_not_built_are_errors(cli, lists, tmp_path, take, words):
    assert words in cli("run", totals_config(tmp_path, lists, "float32", take, 0)).err


def test_a_config_in_a_project_never_runs_the_built_in_operator(cli, probe):
    (probe / "tests").mkdir()
    config = write_config(probe / "tests", "Add", {"x": X, "y": X}, {"z": 2 * X})
    assert "does not define Add" in cli("check", config).out
    ended = cli("run", config)
    assert ended.status == 2
    assert "does not define Add. Choose from Probe." in ended.err


def test_an_edit_of_the_host_half_counts_and_its_error_has_its_line(cli, probe, tmp_path):
    project = shutil.copytree(probe, tmp_path / "copy")
    rewrite(project / "op_host/probe.cpp", "set_count(count)", "set_cont(count)")
    config = write_config(project, "Probe", {"x": X}, {"y": X}, {"scale": 1.0})
    assert line_of("set_count") in cli("run", config).err


def test_a_folder_that_is_no_project_is_named(cli, tmp_path):
    config = write_config(tmp_path, "Add", {"x": X, "y": X}, {"z": 2 * X})
    assert "is not an operator project" in cli("run", config, "--project", tmp_path).err


def test_a_function_that_two_host_files_define_is_named(cli, probe, tmp_path):
    project = shutil.copytree(probe, tmp_path / "copy")
    for name in "ab":
        (project / f"op_host/{name}.cpp").write_text("int Twice() { return 2; }\n")
    ran = cli("run", write_config(project, "Probe", {"x": X}, {"y": X}, {"scale": 1.0}))
    assert ran.status == 2 and "Twice() is defined in two source files" in ran.err
