"""Every way by which `run` and `compare CONFIG` could end well without a right to."""

import os
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from ascend_gui.config.document import Document
from ascend_gui.config.workspace import file_name
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.jobs import run_job
from ascend_gui.presenters.sources import sources_of
from ascend_gui.workflows.compare.comparison_set import open_and_compare
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.generate import save_golden
from ascend_gui.workflows.configs.kernels import KernelName
from ascend_gui.workflows.run.files import emulate, write_outputs
from tests.configs import rewrite, write_config
from tests.kernels import write_kernel_case

X = np.arange(1, 9, dtype="i4")
RIGHT, WRONG = 2 * X, 3 * X
HOUR = 3600
NO_GOLDEN = {"dtype": "int32", "shape": [8]}
FILL = "def kernel(*outputs):\n    from ascend_gui import asc\n" + (
    "    for value, address in enumerate(outputs, 1):\n"
    "        tensor = asc.GlobalTensor()\n"
    "        tensor.set_global_buffer(address, 8)\n"
    "        for index in range(8):\n"
    "            tensor.set_value(index, value)\n"
)


def write_add(folder, name="config.json", x=X, golden=None):
    folder.mkdir(exist_ok=True)
    stem = name.removesuffix(".json")
    golden = 2 * x if golden is None else golden
    config = write_config(folder, "Add", {f"{stem}_x": x, f"{stem}_y": x}, {"z": golden})
    if name != "config.json":
        rewrite(config, "z.bin", f"{stem}_z.bin")
        (folder / "z.bin").rename(folder / f"{stem}_z.bin")
    return config.rename(folder / name)


def leave_result(folder, backend, values, age=0, name="z.bin"):
    file = folder / "debug_workspace/Add" / backend / "output" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    values.tofile(file)
    os.utime(file, (time.time() - age,) * 2)
    return file


def leave_copy(folder, config):
    (data := folder / "debug_workspace/Add/data").mkdir(parents=True)
    shutil.copy(config, data / "Add.json")


def verdicts(ended):
    return {entry["source"].split()[0]: entry["passed"] for entry in ended.json["results"]}


@pytest.fixture
def config(tmp_path):
    return write_add(tmp_path)


@pytest.fixture
def fill(tmp_path):
    """It fills its first output with 1, its second with 2, and so on."""
    (tmp_path / "fill.py").write_text(FILL)
    return "--kernel", "fill.py"


def test_a_result_older_than_its_input_is_not_judged(cli, config, tmp_path):
    leave_result(tmp_path, "npu", RIGHT, age=70)
    ended = cli("compare", config)
    assert (ended.status, ended.out, "config_x.bin" in ended.err, "name the two" in ended.err) == (2, "", True, True)
    leave_result(tmp_path, "npu", RIGHT, age=30)
    assert cli("compare", config).status == 0


@pytest.mark.parametrize("edited", ["add.cpp", "tiles.cpp"])
def test_a_result_older_than_its_kernel_is_not_judged(cli, config, tmp_path, edited):
    rewrite(
        config, '"inputs"', '"kernel_info": {"kernel_source": ["add.cpp", "tiles.cpp"], "kernel_name": "k"}, "inputs"'
    )
    leave_result(tmp_path, "npu", RIGHT)
    assert cli("compare", config).status == 0
    (tmp_path / edited).touch()
    os.utime(edited, (time.time() + HOUR,) * 2)
    ended = cli("compare", config)
    assert (ended.status, edited in ended.err) == (2, True)


def test_a_stale_backend_is_named_and_skipped_beside_a_fresh_one(cli, config, tmp_path):
    leave_result(tmp_path, "cpu", RIGHT)
    leave_result(tmp_path, "npu", WRONG, age=HOUR)
    ended = cli("compare", config, "--json")
    assert (ended.status, verdicts(ended)) == (0, {"cpu": True})
    assert "npu result" in ended.json["results"][0]["notes"][-1]
    assert cli("compare", config, "--backend", "npu").status == 2


def test_the_window_gets_no_verdict_on_a_stale_result(config, tmp_path):
    leave_result(tmp_path, "npu", RIGHT, age=HOUR)
    checked = check(Document.load(config))
    opened_pair = run_job(open_and_compare(*sources_of(checked, checked.config.outputs[0], None), Rule("default")))
    assert (opened_pair.comparison, "older than" in opened_pair.failure) == (None, True)


def test_every_backend_is_judged_unless_one_is_picked(cli, config, tmp_path):
    leave_result(tmp_path, "npu", WRONG, age=10)
    leave_result(tmp_path, "cpu", RIGHT)
    ended = cli("compare", config, "--json")
    assert (ended.status, ended.json["passed"], verdicts(ended)) == (1, False, {"cpu": True, "npu": False})
    assert [cli("compare", config, "-b", name).status for name in ("cpu", "npu", "simulator")] == [0, 1, 2]


def test_a_damaged_result_does_not_hide_or_pass_with_the_others(cli, config, tmp_path):
    leave_result(tmp_path, "npu", RIGHT[:3], age=10)
    leave_result(tmp_path, "cpu", RIGHT)
    ended = cli("compare", config, "--json")
    assert (ended.status, verdicts(ended)) == (2, {"cpu": True, "npu": False})


def test_a_result_that_serves_as_the_golden_is_not_compared_with_itself(cli, config, tmp_path):
    rewrite(config, '"z.bin"', f'"{leave_result(tmp_path, "cpu", WRONG).as_posix()}"')
    assert cli("compare", config).status == 2


@pytest.mark.parametrize("has_result", [False, True])
def test_compare_with_no_golden_compares_nothing(cli, config, tmp_path, has_result):
    rewrite(config, '"z.bin"', '""')
    if has_result:
        leave_result(tmp_path, "npu", WRONG)
    ended = cli("compare", config)
    assert (ended.status, "nothing was compared" in ended.err) == (2, True)
    assert cli("run", config, "--json").json["passed"] is None


@pytest.mark.parametrize("command", ["run", "compare"])
def test_a_misspelt_golden_key_is_an_error(cli, config, tmp_path, command):
    leave_result(tmp_path, "npu", WRONG)
    rewrite(config, '"data_file": "z.bin"', '"datafile": "z.bin"')
    ended = cli(command, config)
    assert (ended.status, "Did you mean data_file?" in ended.err) == (2, True)


@pytest.mark.parametrize(
    ("old", "new"),
    [('"inputs"', '"kernelinfo": {"kernel_source": "k.py", "kernel_name": "k"}, "inputs"'), ('"attrs"', '"atrs"')],
)
def test_a_misspelt_key_does_not_make_something_else_run(cli, config, old, new):
    rewrite(config, old, new)
    assert (cli("run", config).status, cli("check", config).status) == (2, 1)


def test_another_projects_work_folder_is_not_read(cli, tmp_path):
    config = write_add(tmp_path / "p2")
    leave_result(tmp_path, "npu", RIGHT)
    assert cli("compare", config).status == 2
    assert cli("compare", config, "--work-dir", "debug_workspace").status == 0
    leave_copy(tmp_path, config)
    assert cli("compare", config).status == 0
    write_add(tmp_path)  # p2 is now a copy of the project in the current folder
    assert cli("compare", config).status == 2


def test_another_projects_golden_is_not_read(cli, tmp_path):
    config = write_add(tmp_path / "p2")
    (data := tmp_path / "debug_workspace/Add/data").mkdir(parents=True)
    (tmp_path / "p2/z.bin").rename(data / "z.bin")
    assert cli("run", config).status == 2


def test_the_result_of_another_config_of_the_folder_is_not_judged(cli, tmp_path):
    first, second = write_add(tmp_path, "a.json"), write_add(tmp_path, "b.json")
    leave_result(tmp_path, "npu", RIGHT)
    leave_copy(tmp_path, first)
    assert [cli("compare", config).status for config in (first, second)] == [0, 2]


@pytest.mark.parametrize("option", ["--dtype int8", "--shape 2,4", "--format ND", "--golden-dtype int8", "--dump 0"])
def test_compare_drops_no_option_of_the_other_form(cli, config, tmp_path, option):
    leave_result(tmp_path, "npu", RIGHT)
    ended = cli("compare", config, *option.split())
    assert (ended.status, option.split()[0] in ended.err) == (2, True)
    assert cli("compare", "z.bin", "z.bin", "--dtype", "int32", "--backend", "npu").status == 2


def written(ended):
    return [Path(output["file"]) for entry in ended.json["results"] for output in entry["outputs"]]


def test_two_configs_of_one_op_type_keep_their_own_outputs(cli, tmp_path):
    first, second = write_add(tmp_path, "a.json"), write_add(tmp_path, "b.json", 5 * X)
    files = written(cli("run", first, second, "--json"))
    assert [np.fromfile(file, "i4")[0] for file in files] == [2, 10]
    assert files[0] == tmp_path / "debug_workspace/Add/emulator/output/z.bin"
    assert written(cli("run", second, first, "--json")) == files[::-1]
    assert written(cli("run", first.rename("renamed.json"), "--json")) == files[:1]


def test_configs_that_share_a_work_folder_keep_their_own_outputs(cli, tmp_path):
    configs = write_add(tmp_path / "p1"), write_add(tmp_path / "p2", x=5 * X)
    assert [np.fromfile(file, "i4")[0] for file in written(cli("run", *configs, "-w", "w", "--json"))] == [2, 10]


def test_outputs_that_differ_only_in_case_keep_their_own_files(cli, tmp_path, fill):
    config = write_config(tmp_path, "Mine", {}, dict.fromkeys(("y", "Y", "y_2"), NO_GOLDEN))
    files = written(cli("run", config, *fill, "--json"))
    assert len({file.name.lower() for file in files}) == 3
    assert [np.fromfile(file, "i4")[0] for file in files] == [1, 2, 3]


def test_on_windows_no_file_is_named_as_a_device(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    names = [file_name(name) for name in ("aux", "NUL.x", "com1", "auxiliary")]
    assert names == ["%61ux", "%4EUL.x", "%63om1", "auxiliary"]


def test_a_run_replaces_no_file_that_it_read(cli, tmp_path, fill):
    config = write_config(tmp_path, "Mine", {}, {"y": NO_GOLDEN, "z": NO_GOLDEN})
    (folder := tmp_path / "debug_workspace/Mine/emulator/output").mkdir(parents=True)
    (folder / "z.bin").symlink_to(tmp_path / "fill.py")
    assert cli("run", config, *fill).status == 2
    assert ((tmp_path / "fill.py").read_text(), (folder / "y.bin").exists()) == (FILL, False)


@pytest.mark.parametrize(("first", "second", "status"), [(1, 2, 0), (1, 0, 1), (0, 2, 1)])
def test_one_failing_output_fails_the_run(cli, tmp_path, fill, first, second, status):
    config = write_config(tmp_path, "Mine", {}, {"y": np.full(8, first, "i4"), "z": np.full(8, second, "i4")})
    ran = cli("run", config, *fill, "--json")
    assert (ran.status, ran.json["passed"]) == (status, not status)


def test_each_config_gets_a_result_and_the_status_is_the_highest(cli, tmp_path):
    good, bad, broken = (
        write_add(tmp_path, f"{name}.json", golden=z) for name, z in {"a": RIGHT, "b": WRONG, "c": X}.items()
    )
    (tmp_path / "c_x.bin").unlink()
    ran = cli("run", good, broken, "gone.json", bad, "--json", "--report", "r.html")
    entries = [(entry["passed"], bool(entry["error"])) for entry in ran.json["results"]]
    assert (ran.status, entries) == (2, [(True, False), (False, True), (False, True), (False, False)])
    assert len({tuple(entry) for entry in ran.json["results"]}) == 1
    assert "c_x.bin does not exist" in (tmp_path / "r.html").read_text("utf-8")
    told = cli("run", good, broken)
    assert (told.status, "PASS" in told.out, "a.json" in told.out, "c_x.bin" in told.err) == (2, True, True, True)
    assert cli("run", good, bad).status == 1


def test_a_failed_run_leaves_no_green_report(cli, config, tmp_path):
    cli("run", config, "--report", "r.html")
    (tmp_path / "z.bin").unlink()
    cli("run", config, "--report", "r.html")
    assert "card pass" not in (tmp_path / "r.html").read_text("utf-8")


def test_a_golden_saved_from_the_kernel_is_called_so_until_it_is_replaced(cli, tmp_path):
    config, words = write_kernel_case(tmp_path), "this kernel's own earlier output"
    checked = check(Document.load(config), kernel=KernelName(tmp_path / "mine.py"))
    (output,) = run_job(emulate(checked)).outputs
    command = "run", config, "--kernel", "mine.py"
    assert words not in cli(*command).out
    run_job(save_golden(checked, output.spec, output.tensor))
    assert words in cli(*command).out
    assert words in sources_of(checked, output.spec, None)[-1].notes[0]
    os.utime("z.bin", (1000, 1000))  # as in a copy of the project
    assert words in cli(*command).out
    np.ones(512, "f4").tofile("z.bin")
    assert words not in cli(*command).out


def test_a_golden_that_a_script_made_for_another_dtype_is_not_judged(cli, config, tmp_path):
    (tmp_path / "gen.py").write_text(
        "import sys, numpy\nfor name in 'config_x', 'config_y', 'z':\n"
        "    numpy.zeros(8, 'i4').tofile(f'{sys.argv[2]}/{name}.bin')\n"
    )
    for file in tmp_path.glob("*.bin"):
        file.unlink()
    rewrite(config, '"data_script": ""', '"data_script": "gen.py"')
    rewrite(config, '"gen_data": false', '"gen_data": true')
    assert cli("generate", config).status == 0
    leave_result(tmp_path, "npu", 0 * X)
    assert cli("compare", config).status == 0
    config.write_text(config.read_text().replace("int32", "float32"))
    assert cli("compare", config).status == 2


def test_a_kernel_that_changes_folder_does_not_change_which_config_is_next(cli, tmp_path):
    write_add(tmp_path / "other", "next.json")
    write_add(tmp_path, "next.json", golden=WRONG)
    (tmp_path / "k.py").write_text("import os\nos.chdir('other')\ndef kernel(z): ...\n")
    config = write_config(tmp_path, "Mine", {}, {"z": NO_GOLDEN})
    rewrite(config, '"inputs"', '"kernel_info": {"kernel_source": "k.py", "kernel_name": "kernel"}, "inputs"')
    assert cli("run", config, "next.json").status == 1


def test_check_finds_a_missing_kernel_even_beside_a_missing_config(cli, config):
    rewrite(config, '"inputs"', '"kernel_info": {"kernel_source": "k.py", "kernel_name": "kernel"}, "inputs"')
    assert cli("check", config).status == 1
    checked = cli("check", "gone.json", config)
    assert (checked.status, "k.py does not exist" in checked.out, "gone.json" in checked.err) == (2, True, True)


def test_on_windows_an_output_is_replaced_once_its_reader_is_done(config, monkeypatch):
    result, rename, refusals = run_job(emulate(check(Document.load(config)))), Path.replace, [PermissionError] * 2

    def replace(draft, target):
        if refusals:
            raise refusals.pop()
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(sys, "platform", "win32")
    assert np.array_equal(np.fromfile(write_outputs(result).outputs[0].file, "i4"), RIGHT)


def test_a_required_output_with_a_golden_is_not_skipped_for_a_null_shape(cli, tmp_path, fill):
    outputs = {"y": np.ones(8, "i4"), "z": {"dtype": "int32", "shape": None, "data_file": "y.bin"}}
    (tmp_path / "fill.py").write_text(FILL.replace("(outputs, 1)", "(outputs[:1], 1)"))
    ran = cli("run", write_config(tmp_path, "Mine", {}, outputs), *fill)
    assert (ran.status, "z has a golden but no shape" in ran.err) == (2, True)


@pytest.mark.parametrize(("others", "status"), [({}, 2), ({"y": X}, 0), ({"y": WRONG}, 1)])
def test_an_empty_output_leaves_the_verdict_to_the_others(cli, tmp_path, others, status):
    config = write_config(tmp_path, "Add", {}, {"z": X[:0], **others})
    leave_result(tmp_path, "npu", X[:0])
    leave_result(tmp_path, "npu", X, name="y.bin")
    assert cli("compare", config).status == status
