"""Generating and saving lose nothing, and leave no stale data in use."""

import json
import os

import numpy as np
import pytest

from ascend_gui.config.document import Document
from ascend_gui.errors import UserError
from ascend_gui.jobs import run_job
from ascend_gui.tensors.generating import Recipe
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.data_script import run_script
from ascend_gui.workflows.configs.generate import generate_missing
from ascend_gui.workflows.configs.relocate import keep_files_found
from tests.abuse.programs import run
from tests.cli.test_generate import SCRIPT, entry
from tests.configs import rewrite, write_config


def scripted(folder, script, x="x.bin", y="y.bin"):
    config = write_config(folder, "Mine", {"x": entry(x)}, {"y": entry(y)}, {"axis": 0})
    rewrite(config, '"",\n    "gen_data": false', '"gen.py",\n    "gen_data": true')
    (folder / "gen.py").write_text(script)
    return config


def writing(*files):
    return "".join(f"open({file!r}, 'wb').write(b'n' * 256)\n" for file in files)


def data(config):
    checked = check(Document.load(config))
    assert checked.errors == []
    return [checked.workspace.data_path(spec).read_bytes() for spec in checked.config.tensors]


def files(folder):
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(("named", "written"), [("y.bin", "y.bin"), ("output/y.bin",) * 2, ("y.bin", "output/y.bin")])
def test_a_script_that_writes_elsewhere_replaces_only_when_forced(cli, tmp_path, named, written):
    config = scripted(tmp_path, writing("x.bin", written), y=named)
    (tmp_path / "output").mkdir()
    (tmp_path / written).write_bytes(b"o" * 256)
    before = files(tmp_path)
    refused = cli("generate", config)
    assert (refused.status, "would replace" in refused.err, files(tmp_path)) == (2, True, before)
    assert cli("generate", config, "--force").status == 0
    assert data(config) == [b"n" * 256] * 2


def test_a_script_does_not_replace_the_golden_of_another_config(cli, tmp_path):
    config = scripted(tmp_path, SCRIPT + writing("golden.bin"))
    (tmp_path / "golden.bin").write_bytes(b"theirs")
    before = files(tmp_path)
    assert (cli("generate", config).status, files(tmp_path)) == (2, before)


def test_older_data_does_not_hide_what_a_script_wrote(cli, tmp_path):
    config = scripted(tmp_path, SCRIPT)
    cli("generate", config)
    (tmp_path / "gen.py").write_text(writing("x.bin", "y.bin"))
    assert (cli("generate", config, "--force").status, data(config)) == (0, [b"n" * 256] * 2)


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_a_script_that_stops_early_leaves_the_data_as_it_was(cli, tmp_path, is_cancelled):
    ending = "print('written'); import time; time.sleep(600)" if is_cancelled else "1 / 0"
    config = scripted(tmp_path, writing("debug_workspace/Mine/data/x.bin", "y.bin") + ending)
    (tmp_path / "y.bin").write_bytes(b"precious")
    before, output = files(tmp_path), []
    if is_cancelled:
        job = run_script(check(Document.load(config)), output.append, force=True)
        while not output:
            next(job)
        job.close()
    else:
        assert cli("generate", config, "--force").status == 2
    assert files(tmp_path) == before


@pytest.mark.skipif(os.name != "posix", reason="Windows has no guard process")
def test_a_kill_during_a_script_leaves_the_data_as_it_was(tmp_path, tmp_path_factory):
    kill = "import os, time; os.kill(os.getppid(), 9); time.sleep(600)"
    config = scripted(tmp_path, writing("debug_workspace/Mine/data/x.bin", "y.bin") + kill)
    (tmp_path / "y.bin").write_bytes(b"precious")
    before, temporary = files(tmp_path), tmp_path_factory.mktemp("temporary")
    # It returns once the guard, which shares its output, has ended too.
    assert run("generate", config, "--force", TMPDIR=str(temporary)).status == -9
    assert (files(tmp_path), list(temporary.glob("*backup*"))) == (before, [])


def test_a_script_that_prints_without_end_is_stopped(tmp_path):
    config = scripted(tmp_path, "while True: print(' ' * 10**6)")
    with pytest.raises(UserError, match="more than 64 MiB"):
        run_job(run_script(check(Document.load(config)), len))


def test_a_failed_script_does_not_cost_a_file_that_came_meanwhile(cli, tmp_path):
    assert cli("generate", scripted(tmp_path, writing("other.bin") + "1 / 0")).status == 2
    assert (tmp_path / "other.bin").exists()


def test_a_failure_at_the_second_input_keeps_the_first(cli, tmp_path):
    config = write_config(tmp_path, "Mine", {"a": np.ones(64, "f4"), "b": entry("b.bin")}, {})
    (tmp_path / "b.bin").mkdir()
    before = files(tmp_path)
    assert (cli("generate", config, "--force").status, files(tmp_path)) == (2, before)


@pytest.mark.parametrize("name", ["kernel.py", "helper.h", "host.cxx", "run.sh", "make_data"])
def test_data_never_replaces_source_code(cli, tmp_path, name):
    config = write_config(tmp_path, "Mine", {"x": entry(name)}, {})
    rewrite(config, '"data_script": ""', '"data_script": "make_data", "kernel_info": {"kernel_source": "kernel.py"}')
    (tmp_path / name).write_text("code")
    assert ("another use" in cli("generate", config, "--force").err, (tmp_path / name).read_text()) == (True, "code")


@pytest.mark.parametrize(("old", "new", "dtype", "size"), [("float32", "int32", "i4", 64), ("64", "32", "f4", 32)])
def test_generated_data_is_made_again_when_stale(cli, tmp_path, old, new, dtype, size):
    config = write_config(tmp_path, "Mine", {"x": entry("x.bin")}, {})
    cli("generate", config)
    rewrite(config, old, new)
    assert (cli("check", config).status, cli("generate", config).status, cli("check", config).status) == (1, 0, 0)
    values = np.fromfile("x.bin", dtype)
    assert values.size == size and 0 < abs(values).max() <= 100


def test_a_generated_file_that_the_user_changed_is_theirs(cli, tmp_path):
    config = write_config(tmp_path, "Mine", {"x": entry("x.bin")}, {})
    cli("generate", config)
    (tmp_path / "x.bin").write_bytes(b"u" * 256)
    rewrite(config, "float32", "int32")
    assert (cli("generate", config).status, data(config)) == (0, [b"u" * 256])


@pytest.mark.parametrize(("old", "new"), [("float32", "int32"), ("64", "32"), ('"value": 0', '"value": 1')])
def test_a_script_runs_again_when_the_config_changed(cli, tmp_path, old, new):
    config = scripted(tmp_path, SCRIPT)
    cli("generate", config)
    rewrite(config, old, new)
    assert (cli("check", config).status, "making" in cli("generate", config).out) == (1, True)
    assert (cli("check", config).status, "making" in cli("generate", config).out) == (0, False)


def save_as(config, folder, copy=False):
    folder.mkdir(exist_ok=True)
    document = Document.load(config)
    edit = keep_files_found(check(document), folder, copy=copy)
    Document(document.apply(edit).text, folder / config.name).save()
    return folder / config.name


@pytest.mark.parametrize("is_taken", [False, True])
def test_a_scripts_data_is_found_after_save_as(cli, tmp_path, is_taken):
    (tmp_path / "old").mkdir()
    config, theirs = scripted(tmp_path / "old", SCRIPT), tmp_path / "new/debug_workspace/Mine/data/y.bin"
    cli("generate", config)
    if is_taken:
        theirs.parent.mkdir(parents=True)
        theirs.write_bytes(b"t" * 256)
    assert data(save_as(config, tmp_path / "new")) == [bytes(256)] * 2
    assert theirs.read_bytes() == (b"t" * 256 if is_taken else bytes(256))


def test_copied_data_is_still_known_to_be_generated(tmp_path):
    config = write_config(tmp_path, "Mine", {"x": entry("x.bin")}, {})
    run_job(generate_missing(check(Document.load(config)), Recipe()))
    rewrite(saved := save_as(config, tmp_path / "new", copy=True), "float32", "int32")
    assert "stale" in check(Document.load(saved)).errors[0].message


def test_every_kernel_source_is_found_after_save_as(tmp_path):
    sources = [tmp_path / "a.cpp", tmp_path / "b.cpp"]
    for source in sources:
        source.touch()
    (config := tmp_path / "c.json").write_text('{"kernel_info": {"kernel_source": ["a.cpp", "b.cpp"]}}')
    saved = json.loads(save_as(config, tmp_path / "new").read_text())
    assert saved["kernel_info"]["kernel_source"] == [source.as_posix() for source in sources]


@pytest.mark.parametrize(("typed", "meant"), [("~/x.bin", "home/x.bin"), ("data\\b.bin", "data/b.bin")])
def test_a_path_means_what_it_does_in_a_shell(cli, tmp_path, monkeypatch, typed, meant):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    config = write_config(tmp_path, "Mine", {"x": entry(typed)}, {})
    assert (cli("generate", config).status, cli("check", config).status) == (0, 0)
    assert list(tmp_path.rglob("*.bin")) == [tmp_path / meant]


@pytest.mark.skipif(os.name == "nt", reason="Windows has drives")
@pytest.mark.parametrize("typed", ["D:/x.bin", "D:\\x.bin"])
def test_a_drive_letter_is_named_and_makes_no_folder(cli, tmp_path, typed):
    config = write_config(tmp_path, "Mine", {"x": entry(typed)}, {})
    assert "Windows path" in cli("generate", config).err and "Windows path" in cli("check", config).out
    assert list(tmp_path.rglob("*.bin")) == []
