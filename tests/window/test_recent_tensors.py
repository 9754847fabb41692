import json
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from ascend_gui.tensors.dtypes import FLOAT16, FLOAT32
from ascend_gui.tensors.filetypes.reading import ReadOptions
from ascend_gui.window.shell.app import settle
from tests.window.dialogs import answering
from tests.window.driving import open_files, open_pair, with_faults

FILES = Path("output.bin"), Path("golden.bin")


def write_in_nz(shape):
    for path, array in zip(FILES, with_faults(shape, (17, 20)), strict=True):
        array.reshape(shape[0], -1, 16).transpose(1, 0, 2).tofile(path)


def recent(window):
    menu = window.commands.menus["file.recent"]
    menu.aboutToShow.emit()
    return [action for action in menu.actions() if not action.isSeparator()]


def trigger(window, action):
    action.trigger()
    settle(window)


def shown(window):
    sidebar = window.data.sidebar
    return sidebar.basis.text().splitlines()[0], sidebar.element.title.text()


@pytest.fixture
def second_start(start_window):
    """After a window in which the user said how to read two raw files."""

    def answer(dialog):
        QTest.keyClicks(dialog.shape, "32,48")
        dialog.format.setCurrentText("FRACTAL_NZ")
        dialog.dtypes.topLevelItem(0).setSelected(True)
        QTest.keyClick(dialog, Qt.Key_Return)

    write_in_nz((32, 48))
    first = start_window()
    with answering(first, answer):
        open_files(first, *FILES)
    first.close()
    return start_window()


def test_a_pair_comes_back_as_it_was_read(second_start, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    pair, _clear = recent(second_start)
    assert pair.text() == f"{tmp_path / 'output.bin'} against golden.bin (float16 [32, 48] FRACTAL_NZ)"
    with answering(second_start):
        trigger(second_start, pair)
    assert shown(second_start) == ("float16 [32, 48] FRACTAL_NZ", "Element [17, 20]")
    _pair, clear = recent(second_start)
    trigger(second_start, clear)
    assert len(recent(second_start)) == 1


def test_the_start_page_offers_the_pair(second_start):
    second_start.show_tab("start")
    links = second_start.learning.start_page.findChildren(QToolButton)
    pair = next(link for link in links if link.text().endswith("output.bin"))
    pair.click()
    settle(second_start)
    assert second_start.data.isVisible()
    assert shown(second_start) == ("float16 [32, 48] FRACTAL_NZ", "Element [17, 20]")


def test_the_dialog_proposes_the_last_answer(second_start):
    with answering(second_start, lambda dialog: QTest.keyClick(dialog, Qt.Key_Return)):
        open_files(second_start, *FILES)
    assert shown(second_start) == ("float16 [32, 48] FRACTAL_NZ", "Element [17, 20]")


def test_files_that_no_longer_fit_are_asked_about(second_start):
    def answer(dialog):
        dialog.shape.setEditText("48,48")
        QTest.keyClick(dialog, Qt.Key_Return)

    write_in_nz((48, 48))
    with answering(second_start, answer):
        trigger(second_start, recent(second_start)[0])
    assert shown(second_start) == ("float16 [48, 48] FRACTAL_NZ", "Element [17, 20]")


def test_a_file_that_is_gone_is_named(second_start):
    FILES[1].unlink()
    trigger(second_start, recent(second_start)[0])
    assert "golden.bin does not exist" in second_start.banner.message.text()


@pytest.mark.parametrize(
    "reading",
    [
        ReadOptions(FLOAT16),
        ReadOptions(FLOAT16, (2, 3, 16, 16)),
        ReadOptions(FLOAT16, (30, 40), "FRACTAL_NZ"),
        ReadOptions(FLOAT16, (3, 2, 16, 16), "FRACTAL_NZ"),
        ReadOptions(FLOAT32, (16, 48), "FRACTAL_NZ_C0_16"),
        ReadOptions(FLOAT16, (2, 3, 12, 16), "NC1HWC0_C04"),
        ReadOptions(FLOAT16, (6, 1, 16, 16), "FRACTAL_Z"),
    ],
)
def test_what_the_command_line_opened_is_remembered_too(window, reading):
    np.zeros(1536, "f2").tofile(FILES[0])
    tensor = reading.open(FILES[0])
    window.data.open_tensors([tensor])
    settle(window)
    ((file,),) = window.data.loose.recent.entries()
    assert file.open().dtype is tensor.dtype
    assert file.open().arrangement.shape == tensor.arrangement.shape
    assert file.open().arrangement.storage == tensor.arrangement.storage


def test_settings_from_before_this_list_stay_whole(start_window, tmp_path, add_custom):
    earlier = {
        "recent": [str(add_custom)],
        "launches": {str(add_custom): {"chip": "Ascend310P3", "cores": 2}},
        "solved": ["masks"],
        "theme": "light",
        "text_size": "",
        "language": "en",
        "size": [1300, 700],
        "maximized": False,
        "columns": [350, 640, 286],
        "editor_rows": [450, 130],
    }
    file = start_window().settings.folder / "settings.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(earlier))
    window = start_window()
    open_pair(window, tmp_path, *with_faults((8, 8)))
    stored = json.loads(file.read_text())
    assert len(stored.pop("recent_tensors")) == 1
    assert stored == earlier
    trigger_config = next(each for _menu, each in window.commands.listed() if each.title.endswith(add_custom.name))
    trigger_config.run()
    assert (window.session.document.path, window.session.cores, window.width()) == (add_custom, 2, 1300)


def test_damaged_entries_are_passed_over(window):
    sound = {"file": "/a.npy", "format": "ND"}
    damaged = [3, [], [3], [{}], [sound | {"dtype": "float17"}], [sound | {"shape": {"a": 1}}], [sound, None]]
    window.settings.update(recent_tensors=[*damaged, [sound]])
    assert [action.text() for action in recent(window)] == [str(Path("/a.npy")), "Clear this list"]
