"""`run FOLDER`, on small programs. Most share one source, whose faults an environment variable picks at run time."""

import json
import shutil
from pathlib import Path

import pytest

from ascend_gui.cli import main

HERE = Path(__file__).parent


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    def run(folder, *options, fault=""):
        monkeypatch.setenv("FAULT", fault)
        status = main(["run", str(folder), "--json", "-w", str(tmp_path / "work"), *map(str, options)])
        return status, json.loads(capsys.readouterr().out)["results"][0]

    return run


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def copy_of(name, tmp_path):
    return Path(shutil.copytree(HERE / name, tmp_path / "我的 算子" / name))


def test_an_output_passes_against_its_golden_and_the_folder_stays_as_it_was(run):
    before = contents(HERE / "twice")
    status, result = run(HERE / "twice")
    (output,) = result["outputs"]
    assert (status, result["passed"], result["launches"]) == (0, True, 1)
    assert (output["name"], output["dtype"], output["shape"]) == ("y", "float16", [4, 64])
    assert contents(HERE / "twice") == before


@pytest.mark.parametrize(
    ("fault", "passed", "remark"),
    [
        ("factor", False, ""),
        ("status", False, "status 3"),
        ("says", False, "printed a failure"),
        ("no_file", False, "did not write build/output/y.bin"),
        ("short", False, "holds 128 elements of float16"),
        ("no_wait", False, "twice.asc:"),
        ("no_launch", None, "launched no kernel"),
        ("on_host", None, "still match when"),
        ("own_golden factor", None, "still match when"),
    ],
)
def test_no_false_pass(run, fault, passed, remark):
    status, result = run(HERE / "twice", fault=fault)
    assert (status, result["passed"]) == (int(passed is False), passed)
    assert remark in " ".join(result["remarks"])


@pytest.mark.parametrize(
    ("fault", "passed"), [("own_check", True), ("own_check factor", False), ("boasts", None), ("", None)]
)
def test_without_a_golden_only_a_check_that_can_fail_counts(run, fault, passed):
    assert run(HERE / "twice", fault=f"no_golden {fault}")[1]["passed"] is passed


def test_elements_that_no_core_wrote_are_a_hazard(run):
    _status, result = run(HERE / "twice", fault="one_core")
    assert [(hazard["kind"], hazard["severity"]) for hazard in result["hazards"]] == [("undefined", "error")]
    assert "128 of the 256 elements of y" in result["hazards"][0]["message"]


def test_a_kernel_may_store_only_zeros(run):
    assert run(HERE / "twice", fault="zeros")[1]["passed"] is True


def test_an_old_output_is_not_judged(run, tmp_path):
    folder = copy_of("twice", tmp_path)
    shutil.copytree(Path(run(folder)[1]["work_folder"], "build"), folder, dirs_exist_ok=True)
    (folder / "CMakeLists.txt").write_text('add_executable(twice twice.asc)\nadd_definitions(-DOUTPUT="output")')
    (folder / "README.md").write_text("```bash\n./twice\npython3 verify.py output/y.bin output/golden.bin\n```")
    assert run(folder)[1]["passed"] is True
    assert run(folder, fault="no_file")[1]["passed"] is False


def test_a_copy_that_does_not_fit_returns_an_error(run):
    _status, result = run(HERE / "twice", fault="too_much")
    assert "copies 4,096 bytes" in " ".join(result["notes"])


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("import no_such_framework", "no_such_framework, which this Python lacks. Set ASCEND_GUI_PYTHON"),
        ("1 / 0", "ZeroDivisionError"),
        ("import time; time.sleep(60)", "time limit"),
    ],
)
def test_a_data_script_that_fails_says_why(run, tmp_path, script, message):
    folder = copy_of("twice", tmp_path)
    (folder / "gen_data.py").write_text(script)
    status, result = run(folder, "--timeout", 0.5 if "sleep" in script else 50)
    assert status == 2
    assert message in result["error"]


def test_each_folder_has_its_result_in_the_terminal_and_the_report(capsys, tmp_path):
    (tmp_path / "empty").mkdir()
    report = tmp_path / "report.html"
    assert (
        main(["run", str(HERE / "twice"), str(tmp_path / "empty"), "--report", str(report), "-w", str(tmp_path)]) == 2
    )
    printed = capsys.readouterr()
    assert "PASS" in printed.out
    assert "no C++ file with a main()" in printed.err
    assert "your program twice" in report.read_text("utf-8")


@pytest.mark.parametrize("mode", ["cpu", "npu"])
def test_the_cpu_debug_macros_and_aclrt_launch_kernel(run, mode):
    status, result = run(HERE / "two_modes", f"-DRUN_MODE={mode}")
    assert (status, result["passed"]) == (0, True)
    assert f"{mode} test pass" in result["remarks"][0]


def test_an_aclnn_program_runs_the_projects_tiling_and_kernel(run):
    assert run(HERE / "scale/test")[1]["passed"] is True
    assert run(HERE / "scale/test", fault="factor")[1]["passed"] is False
    assert "workspace of 64 bytes" in run(HERE / "scale/test", fault="workspace")[1]["error"]
    assert run(HERE / "scale/test", fault="columns")[1]["passed"] is True
    assert run(HERE / "scale/test", fault="complex")[1]["passed"] is True
    assert "y is not contiguous" in run(HERE / "scale/test", fault="strides")[1]["error"]


def test_an_interface_by_hand_runs_the_kernel_between_canns_own_operators(run):
    def result(fault=""):
        return run(HERE / "scale/by_hand", fault=fault)[1]

    assert [result(fault)["passed"] for fault in ("", "columns", "double", "rank")] == [True, True, False, False]
    assert "launched no kernel" in result("skip")["remarks"][0]
    assert "still match when the kernel's results are spoilt" in result("unused")["remarks"][0]
    assert [hazard["kind"] for hazard in result("blank")["hazards"]] == ["undefined"]
    assert "Scale is not defined for x: int16" in result("inner")["error"]
    assert "null executor" in result("late")["error"]
    assert "level0.h:7: This call reaches Cummax" in result("absent")["error"]
    assert "aclnn_turn.cpp:15: This call reaches Scale on the AI CPU" in result("cpu")["error"]


def test_an_aclnn_program_never_guesses_its_project(run, tmp_path):
    folder = copy_of("scale", tmp_path)
    test = Path(shutil.move(folder / "test", folder.parent))
    shutil.copytree(folder, folder.with_name("scale_v2"))
    assert "Choose one with --project" in run(test)[1]["error"]
    assert "No operator project near" in run(test, "--project", test)[1]["error"]


def test_the_stack_buffer_filling_gm_raw_flags_and_mutexes(run):
    options = "--chip-version", "Ascend950PR_9599"
    _status, result = run(HERE / "helpers", *options)
    assert (result["passed"], result["hazards"]) == (True, [])
    assert [hazard["kind"] for hazard in run(HERE / "helpers", *options, fault="no_locks")[1]["hazards"]] == ["race"]
    assert "(helpers.asc:7): it is not emulated" in run(HERE / "helpers", *options, fault="raw")[1]["error"]
