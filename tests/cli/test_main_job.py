import shutil
import subprocess
import sys

import numpy as np
import pytest

from tests.configs import rewrite, write_config


def test_the_vendors_config_computes_three_elements_until_its_count_is_raised(cli, add_custom, tmp_path):
    ran = cli("run", add_custom, "--json")
    (result,) = ran.json["results"]
    comparison = result["outputs"][0]["comparison"]
    assert (ran.status, comparison["mismatches"], comparison["first_mismatch"]) == (1, 29, [3])
    assert all(word in " ".join(result["notes"]) for word in ("Assumed", "29 of the 32", "memory"))
    written = np.fromfile(tmp_path / "debug_workspace/AddCustom/emulator/output/z.bin", "i4")
    assert written.tolist() == [101, 202, 303] + [0] * 29

    rewrite(add_custom, '"value": 3', '"value": 32')
    ran = cli("run", add_custom)
    assert (ran.status, "built-in Add (not your kernel)" in ran.out, "PASS" in ran.out) == (0, True, True)


def test_without_a_golden_nothing_is_said_to_pass(cli, add_custom):
    rewrite(add_custom, '"z.bin"', '""')
    ran = cli("run", add_custom, "--json")
    assert (ran.status, ran.json["passed"]) == (0, None)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"gen_data": false,', '"gen_data": false', "config.json:5:5: Expected a comma"),
        ('"x.bin"', '"gone.bin"', "gone.bin does not exist"),
        ('"z.bin"', '"gone.bin"', "gone.bin does not exist"),
        ('"x.bin"', '"short.bin"', "has 64 bytes, but int32 [32] needs 128"),
        ('"AddCustom"', '"Mystery"', "Mystery is not a built-in operator"),
        ('"int32"', '"int33"', "Did you mean int32?"),
        ('"value": 3', '"value": 33', "calCount is more than the 32"),
    ],
)
def test_bad_input_gets_one_message(cli, add_custom, tmp_path, old, new, message):
    (tmp_path / "short.bin").write_bytes(bytes(64))
    rewrite(add_custom, old, new)
    ran = cli("run", add_custom, "--json")
    assert (ran.status, ran.json["passed"], ran.err.count("\n")) == (2, False, 1)
    assert message in ran.err


def test_check_gives_the_place_of_an_error(cli, add_custom):
    assert cli("check", add_custom).status == 0
    rewrite(add_custom, '"gen_data": false', '"gen_data": "no"')
    checked = cli("check", add_custom, "--json")
    (problem,) = (each for each in checked.json["problems"] if each["severity"] == "error")
    assert (checked.status, problem["line"], problem["column"]) == (1, 4, 5)


def test_compare_two_files(cli, add_custom):
    shutil.copy("z.bin", "copy.bin")
    assert cli("compare", "z.bin", "copy.bin", "--dtype", "int32").status == 0
    compared = cli("compare", "x.bin", "z.bin", "--dtype", "int32", "--shape", "4x8", "--json")
    assert (compared.status, compared.json["first_mismatch"]) == (1, [0, 0])


def test_samples_are_copied_ready_to_run_and_replace_nothing(cli):
    assert "add_custom" in cli("samples").out.split()
    assert cli("samples", "mine").status == 0
    assert "29 of 32" in cli("run", "mine/add_custom/add_custom.json").out
    assert cli("samples", "mine").status == 2


def test_an_infinite_attr_reaches_a_kernel_as_a_number(cli, tmp_path):
    (tmp_path / "k.py").write_text("def kernel(z, low):\n    print(repr(low))\n")
    config = write_config(tmp_path, "Mine", {}, {"z": {"dtype": "float32", "shape": [8]}}, {"low": 1.5})
    rewrite(config, "1.5", '"-inf"')
    assert cli("run", config, "--kernel", "k.py:kernel").out.startswith("-inf\n")


def test_a_kernel_in_a_child_process_does_not_run_the_users_script_again(tmp_path):
    (tmp_path / "script.py").write_text(
        "from pathlib import Path\n"
        "from ascend_gui.config.document import Document\n"
        "from ascend_gui.jobs import run_job\n"
        "from ascend_gui.workflows.configs import check, samples\n"
        "from ascend_gui.workflows.run import child_process\n"
        "print('started')\n"
        "config = Document.load(*samples.copy_samples(['bug_echo'], Path()))\n"
        "run_job(child_process.emulate_in_child(check.check(config), str))\n"
    )
    assert subprocess.check_output([sys.executable, "script.py"], text=True, timeout=120) == "started\n"
