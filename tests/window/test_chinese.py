import pytest
from PySide6.QtWidgets import QDialogButtonBox, QLabel

from ascend_gui.window.shell.app import settle
from ascend_gui.window.shell.language import choose_window_language, has_chinese_font
from tests.kernels import write_kernel_case
from tests.window.driving import click_command, open_files


@pytest.fixture
def chinese_window(qapp, monkeypatch, start_window):
    if not has_chinese_font():
        pytest.skip("no Chinese font is installed")
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    choose_window_language(qapp)
    yield start_window()
    monkeypatch.setenv("LANGUAGE", "en")
    choose_window_language(qapp)


def shown_text(window):
    return "\n".join(label.text() for label in window.findChildren(QLabel) if label.isVisible())


def test_menus_and_verdict_are_in_chinese(chinese_window, add_custom):
    open_files(chinese_window, add_custom)
    assert chinese_window.menuBar().actions()[0].text() == "文件(&F)"
    assert "32 个元素中有 29 个未通过" in shown_text(chinese_window)


def test_a_lesson_is_in_chinese(chinese_window):
    chinese_window.learning.open("first_add")
    settle(chinese_window)
    assert "改为能得到该标杆的算子" in shown_text(chinese_window)


def test_stock_buttons_are_in_chinese(chinese_window):
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, chinese_window)
    assert box.buttons()[0].text().startswith("取消")


def test_without_a_chinese_font_the_window_is_in_english(qapp, monkeypatch, start_window):
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    monkeypatch.setattr("ascend_gui.window.shell.language.has_chinese_font", lambda: False)
    choose_window_language(qapp)
    assert start_window().menuBar().actions()[0].text() == "&File"


def test_a_kernel_s_process_keeps_the_window_s_language(chinese_window, tmp_path):
    config = write_kernel_case(tmp_path)
    (tmp_path / "mine.py").write_text("from ascend_gui import asc\ndef scaled_sum(x, y, scale, z): asc.unheard_of")
    open_files(chinese_window, config)
    chinese_window.running.bar.use_file(tmp_path / "mine.py")
    chinese_window.settings.update(language="en")
    chinese_window.session.trusted.add(tmp_path / "mine.py")
    click_command(chinese_window, "run.run")
    assert "模拟器不支持 asc.unheard_of" in chinese_window.session.run_failure
