"""Files exactly as version 0.1.0 wrote them, but for FOLDER, which stands for the project's place."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

from ascend_gui.state import state_folder
from tests.window.dialogs import answering, click_answer
from tests.window.driving import open_files, press

STORED = Path(__file__).with_name("stored_by_0_1_0")


@pytest.fixture
def config(tmp_path):
    return Path(shutil.copy(STORED / "config.json", tmp_path))


def install(name, place, folder):
    """Gives what it holds."""
    file = state_folder() / place
    file.parent.mkdir(parents=True)
    project = json.dumps(str(folder / "_"))[1:-2]
    file.write_text((STORED / name).read_text("utf-8").replace("FOLDER/", project), "utf-8")
    return json.loads(file.read_bytes())


def test_settings_open_whole(start_window, config, tmp_path):
    stored = install("settings.json", "settings.json", tmp_path)
    (tmp_path / "mine.py").write_text("def add(x, y, z):\n    pass\n")
    for name in ("x.bin", "y.bin"):
        np.arange(64, dtype="f2").tofile(tmp_path / name)
    window = start_window()
    assert window.preferences.chosen == {"theme": "dark", "text_size": "large", "language": "en"}
    assert [window.width(), window.height()] == stored["size"]
    recent_config, recent_pair = window.files.recent()
    assert recent_config.path == config
    recent_pair.open()
    assert "float16 [4, 16]" in recent_pair.title
    open_files(window, config)
    checked = window.session.checked
    assert (checked.chip.name, checked.cores, str(checked.kernel)) == ("Ascend310P3", 4, "mine.py:add")
    window.close()
    now = json.loads((state_folder() / "settings.json").read_bytes())
    assert now.keys() >= stored.keys()
    assert (now["solved"], now["launches"]) == (["add_custom"], stored["launches"])


def test_a_recovery_file_opens_whole_and_replaces_nothing_unasked(start_window, config, tmp_path):
    stored = install("recovery.json", "recovery/925bf8001ed3493fbe7ee12ce75dfa9c.json", tmp_path)
    window = start_window()
    click_answer(window, window.recovery.banner, "Restore them")
    assert (window.session.document.path, window.session.checked.config.outputs[0].name) == (config, "结果")
    with answering(window, QMessageBox.Yes):  # it does not record the text that was edited
        press(window, "Ctrl+S")
    assert config.read_text("utf-8") == stored["text"]


def test_the_generate_key_still_says_how_inputs_are_made(window, config, cli, tmp_path):
    assert cli("generate", config).status == 0
    x, y = (np.fromfile(tmp_path / name, "f2") for name in ("x.bin", "y.bin"))
    assert x.tolist() == list(range(64))
    assert 4 <= y.min() < 9 < 11 < y.max() <= 16
    open_files(window, config)
    assert (window.session.checked.errors, window.session.document.text) == ([], config.read_text("utf-8"))
