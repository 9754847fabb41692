"""Files that are not what they should be, or that do not stay so."""

import os
from pathlib import Path

import numpy as np
import pytest

from ascend_gui.diff.verdict.comparison import SCAN_SLICE
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.jobs import run_job
from ascend_gui.tensors.filetypes import open_tensor
from ascend_gui.workflows.compare.pairs import compare_and_explain
from ascend_gui.workflows.folders.contents import folder_contents
from tests.abuse.programs import assert_refused, linux_only
from tests.configs import rewrite

pytestmark = linux_only
LONG = 16 * SCAN_SLICE  # more than a scan reads ahead
NOT_FILES = {"folder": os.mkdir, "pipe": os.mkfifo, "circle": lambda file: Path(file).symlink_to(file)}


def replace(file):
    np.save("new.npy", np.zeros(LONG, np.float32))
    Path("new.npy").replace(file)


@pytest.mark.parametrize("steps", [0, 1])
@pytest.mark.parametrize("harm", [lambda file: os.truncate(file, 1000), replace, Path.unlink])
def test_a_file_that_changes_under_a_comparison_gives_no_verdict(tmp_path, harm, steps):
    files = tmp_path / "actual.npy", tmp_path / "golden.npy"
    for file in files:
        np.save(file, np.ones(LONG, np.float32))
    job = compare_and_explain(*map(open_tensor, files), Rule("default"))
    for _ in range(steps):
        next(job)
    harm(files[0])
    with pytest.raises(EXPECTED) as caught:
        run_job(job)
    assert "actual.npy" in explain(caught.value)


@pytest.mark.parametrize("kind", NOT_FILES)
@pytest.mark.parametrize(
    "line",
    [
        "check odd.json",
        "run odd.json",
        "generate odd.json",
        "convert odd.json",
        "compare odd.json",
        "open odd.json",
        "open odd.bin",
        "compare odd.bin z.bin --dtype int32",
        "compare z.bin odd.npy --dtype int32",
        "compare odd.log z.bin --dtype int32",
        "run config.json --kernel odd.py",
    ],
)
def test_what_is_no_file_is_refused_unread(cli, add_custom, kind, line):
    if kind == "folder" and line.startswith("open"):
        pytest.skip("the window opens a folder")
    (name,) = (word for word in line.split() if word.startswith("odd"))
    NOT_FILES[kind](name)
    assert_refused(cli(*line.split()), name)


@pytest.mark.parametrize("kind", NOT_FILES)
@pytest.mark.parametrize("name", ["x.bin", "z.bin"])
def test_a_data_file_that_is_no_file(cli, add_custom, kind, name):
    Path(name).unlink()
    NOT_FILES[kind](name)
    assert name in cli("check", add_custom).out
    assert_refused(cli("run", add_custom), name)


@pytest.mark.parametrize("kind", NOT_FILES)
def test_a_script_that_is_no_file(cli, add_custom, kind):
    NOT_FILES[kind]("make.py")
    rewrite(add_custom, '"data_script": "",\n    "gen_data": false', '"data_script": "make.py", "gen_data": true')
    assert_refused(cli("generate", add_custom, "--force"), "make.py")


def test_a_file_as_the_work_folder(cli, add_custom):
    assert_refused(cli("run", add_custom, "--work-dir", "x.bin"), "x.bin")


def tangle(folder):
    """Links that lead back or nowhere, and a pipe with the name of a header."""
    for name, target in {"up": "..", "self": ".", "loop.cpp": "loop.cpp", "gen_loop.py": "gen_loop.py"}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.h")


def test_a_project_with_circular_links_reads_as_without(cli, tmp_path):
    cli("samples", ".")
    plain, project = cli("convert", "cpp_axpy").json, tmp_path / "cpp_axpy"
    for folder in (project, project / "op_host", project / "op_kernel"):
        tangle(folder)
    assert cli("convert", "cpp_axpy").json == plain
    assert run_job(folder_contents(project)) == [("config", project / "cpp_axpy.json"), ("project", project)]


def test_a_link_to_the_folder_above_adds_no_tensors(cli, tmp_path):
    for side in "ab":
        (tmp_path / side).mkdir()
        tangle(tmp_path / side)
        for name in "xy":
            np.save(tmp_path / side / name, np.ones(4))
    assert [row["name"] for row in cli("compare", "a", "b", "--json").json["tensors"]] == ["x", "y"]
