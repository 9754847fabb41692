"""Whatever goes wrong during a write, the old file is whole."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from ascend_gui.config.document import Document
from tests.abuse.programs import assert_refused, capped, contents, linux_only, run
from tests.cli.test_convert import PARAM

pytestmark = linux_only
WRITERS = {
    "kept.json": ("convert", "source.json", "-o", "kept.json", "--force"),
    "x.bin": ("generate", "config.json", "--force"),
    "debug_workspace/AddCustom/emulator/output/z.bin": ("run", "config.json"),
    "report.html": ("compare", "x.bin", "z.bin", "--dtype", "int32", "--report", "report.html"),
}


@pytest.fixture(params=WRITERS)
def victim(request, add_custom, tmp_path):
    (tmp_path / "source.json").write_text(json.dumps(PARAM))
    file = Path(request.param)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(b"precious" * 16)
    return file


def test_a_kill_during_a_write(victim):
    """The system kills the process as it writes the 65th byte."""
    deadly = f"signal.signal(signal.SIGXFSZ, signal.SIG_DFL)\n{capped(FSIZE=64, CORE=0)}"
    assert run(*WRITERS[str(victim)], before=deadly, PYTHONDONTWRITEBYTECODE="1").status == -signal.SIGXFSZ
    assert victim.read_bytes() == b"precious" * 16
    assert [draft.stat().st_size for draft in victim.parent.glob(".*.tmp")] == [64]


def test_a_disk_that_fills_up(victim, tmp_path):
    before = contents(tmp_path)
    assert_refused(run(*WRITERS[str(victim)], before=capped(FSIZE=64), PYTHONDONTWRITEBYTECODE="1"), victim.name)
    assert contents(tmp_path) == before


@pytest.mark.skipif(not shutil.which("setpriv"), reason="needs setpriv, to make root obey permissions")
@pytest.mark.parametrize("locked", ["file", "folder"])
def test_a_read_only_place(victim, tmp_path, locked):
    before = contents(tmp_path)
    (victim if locked == "file" else victim.parent).chmod(0o555)
    obedient = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-all") if os.geteuid() == 0 else ()
    assert_refused(run(*WRITERS[str(victim)], prefix=obedient), f"{victim.name}: Permission denied")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda file: file.symlink_to(file.name)])
def test_only_a_plain_file_is_replaced(cli, victim, make):
    victim.unlink()
    make(victim)
    before = victim.lstat()
    assert_refused(cli(*WRITERS[str(victim)]), victim.name)
    assert victim.lstat().st_ino == before.st_ino


def test_a_linked_config_finds_its_data_and_stays_a_link(cli, add_custom, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    real = add_custom.rename(tmp_path / "elsewhere" / "real.json")
    add_custom.symlink_to(real)
    assert "29 of 32" in cli("run", add_custom).out
    Document("{}", add_custom).save()
    assert (add_custom.is_symlink(), real.read_text()) == (True, "{}")


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root may give a file away")
def test_a_save_by_root_keeps_the_owner(add_custom):
    os.chown(add_custom, 1234, 5678)
    Document.load(add_custom).save()
    assert (add_custom.stat().st_uid, add_custom.stat().st_gid) == (1234, 5678)


def test_samples_on_a_full_disk_leave_no_traceback():
    assert_refused(run("samples", "mine", before=capped(FSIZE=64), PYTHONDONTWRITEBYTECODE="1"), "mine")
