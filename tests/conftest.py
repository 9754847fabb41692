import json
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from ascend_gui.cli import main
from ascend_gui.i18n import use_language
from tests.configs import add_custom_attrs, write_config

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["ASCEND_GUI_CACHE"] = str(Path(__file__).parents[1] / ".build_cache")  # so the C++ runtime is built once
use_language("en")  # while tests are collected


@pytest.fixture(autouse=True)
def private_home(tmp_path, tmp_path_factory, monkeypatch):
    """No test sees the user's settings, language or current folder."""
    home = tmp_path_factory.mktemp("home")
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("LANGUAGE", "en")
    use_language("")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def corpus():
    if "ASCEND_GUI_CORPUS" not in os.environ:
        pytest.skip("ASCEND_GUI_CORPUS does not name a folder of other projects' files")
    return Path(os.environ["ASCEND_GUI_CORPUS"])


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, json=json.loads(out) if out[:1] == "{" else None)

    return call


@pytest.fixture
def add_custom(tmp_path):
    """AddCustom with the attrs that the vendor's manual gives it: it computes 3 of 32 elements."""
    x = np.arange(1, 33, dtype=np.int32)
    return write_config(tmp_path, "AddCustom", {"x": x, "y": 100 * x}, {"z": 101 * x}, add_custom_attrs())
