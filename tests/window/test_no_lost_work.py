"""What was typed is used, what is on disk is kept, and what is exported is what is on show."""

import itertools

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from ascend_gui.window.shell.app import settle
from tests.configs import rewrite
from tests.window.dialogs import answering, click_answer
from tests.window.driving import click, click_command, open_files, open_pair, press, type_in_tree, with_faults


def restored(start_window, config, meanwhile):
    first = start_window()
    open_files(first, config)
    type_in_tree(first, ("attrs", 8), 2, "32")
    first.recovery.keep()
    first.recovery.lock.unlock()
    first.disk_watch.shut_down()
    meanwhile()
    second = start_window()
    click_answer(second, second.recovery.banner, "Restore them")
    return second


def test_restored_edits_do_not_replace_a_newer_file_unasked(start_window, add_custom):
    window = restored(start_window, add_custom, lambda: rewrite(add_custom, '"x"', '"newer"'))
    with answering(window, lambda box: QTest.keyClick(box, "\r")):
        press(window, "Ctrl+S")
    assert '"newer"' in add_custom.read_text()
    assert "has changed on disk" in window.disk_watch.banner.message.text()
    with answering(window, QMessageBox.Yes):
        press(window, "Ctrl+S")
    assert '"value": 32' in add_custom.read_text()


def test_restored_edits_of_an_unchanged_file_are_just_saved(start_window, add_custom):
    window = restored(start_window, add_custom, lambda: None)
    with answering(window):
        press(window, "Ctrl+S")
    assert '"value": 32' in add_custom.read_text()


@pytest.mark.parametrize("run", [lambda window: click_command(window, "run.run"), lambda window: press(window, "F5")])
def test_run_takes_the_cores_that_were_just_typed(window, add_custom, run):
    open_files(window, add_custom)
    box = window.running.bar.cores_box
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, "4")
    run(window)
    assert window.session.result.checked.cores == 4


def test_a_click_selects_the_number(window, add_custom):
    open_files(window, add_custom)
    box = window.running.bar.cores_box
    for number in (4, 2):
        click(window, box.lineEdit())
        QTest.keyClicks(box, f"{number}\r")
        assert box.value() == number


def test_copy_takes_the_pad_value_that_was_just_typed(window):
    window.commands.actions["view.img2col"].trigger()
    settle(window)
    page = window.img2col.page
    field = page.controls.fields["padValue"]
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "77")
    click(window, page.copy_button)
    assert "77" in QGuiApplication.clipboard().text()


def test_a_new_plane_drops_the_picture_that_was_on_its_way(window, tmp_path):
    open_pair(window, tmp_path, *with_faults((4, 4), (1, 1)))
    heatmap = window.data.heatmap
    heatmap.redraw()
    assert window.session.runner.busy
    heatmap.set_plane(heatmap.plane)
    settle(window)  # an exception in a slot fails the test
    assert heatmap.shown is None


def test_only_a_heatmap_that_is_on_show_is_exported(window, tmp_path):
    export = window.commands.actions["data.png"]
    assert not export.isEnabled()
    open_pair(window, tmp_path, *with_faults((4, 4), (1, 1)))
    assert export.isEnabled()
    window.show_tab("start")
    assert not export.isEnabled()
    open_pair(window, tmp_path, np.zeros(0), np.zeros(0))
    assert not export.isEnabled()


def test_slow_polls_leave_the_window_mostly_idle(window, add_custom, monkeypatch):
    open_files(window, add_custom)
    monkeypatch.setattr("ascend_gui.window.state.polling.perf_counter", itertools.count(0, 0.25).__next__)
    for timer in (window.data.inspector.timer, window.disk_watch.timer):
        timer.timeout.emit()
        timer.timeout.emit()
        assert 250 / timer.interval() < 0.03
