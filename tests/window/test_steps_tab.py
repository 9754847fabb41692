import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from ascend_gui.presenters.steps.edits import attr_values
from ascend_gui.presenters.steps.grids import State
from ascend_gui.window.shell.app import settle
from ascend_gui.window.steps.cell_styles import cell_styles, core_colour
from tests.configs import rewrite, write_config
from tests.kernels import write_kernel_case
from tests.window.driving import click, click_command, open_files, pixels, press

X = np.arange(256, dtype="f4")
OWN_KERNEL = '"kernel_info": {"kernel_source": "mine.py", "kernel_name": "scaled_sum"}, "gen_data"'


def step_through(window, config):
    open_files(window, config)
    press(window, "F12")
    return window.steps.page


def attrs(window):
    return attr_values(window.session.checked)


def centre(view, line, column):
    return view.box(line, column).center().toPoint()


def colour(view, line, column):
    corner = view.box(line, column).topLeft().toPoint()
    return tuple(pixels(view.viewport())[corner.y() + 1, corner.x() + 1])


@pytest.fixture
def add(tmp_path):
    return write_config(tmp_path, "Add", {"x": X, "y": X}, {"z": 2 * X})


def test_nothing_is_built_or_replayed_while_the_tab_is_hidden(window, add):
    open_files(window, add)
    assert window.steps.page is None
    press(window, "F12")
    window.views.tabs.setCurrentWidget(window.data)
    window.session.recheck()
    settle(window)
    assert window.steps.page.player.run is None
    press(window, "F12")
    assert window.steps.page.player.run.trace is window.session.result.trace


def test_keys_sliders_and_the_list_move_through_the_run(window, add):
    page = step_through(window, add)
    player = page.player
    assert page.call.text() == "Add(zLocal, xLocal, yLocal, 256);"
    for keys, place in (("F11", (9, 1)), ("F10", (10, 0)), ("Shift+F11", (9, 3)), ("F9", (8, 0))):
        press(window, keys)
        assert (player.step, player.repeat) == place
    page.transport.steps.slider.setValue(9)
    page.transport.repeats.slider.setValue(2)
    values = page.operands.views[2].values
    assert values.numbers[values.is_real].tolist() == (2 * X[:192]).tolist()
    player.go(13)  # scrolls the copy into view
    point = page.listing.rect().topLeft()
    point.setY(page.listing.row_height * (13 - page.listing.top) + 3)
    click(window, page.listing.viewport(), point)
    assert page.call.text() == "DataCopy(zGm, zLocal, 256);"
    press(window, "Home")
    assert player.step == 0


def test_play_visits_every_repeat_and_stops(window, add, qtbot):
    page, seen = step_through(window, add), []
    page.player.moved.connect(lambda: seen.append((page.player.step, page.player.repeat)))
    page.transport.play.timer.setInterval(1)
    press(window, "F7")
    qtbot.waitUntil(lambda: not page.transport.play.isChecked())
    assert seen == [(9, 1), (9, 2), (9, 3), *((step, 0) for step in range(10, 16))]


def test_a_mask_is_edited_by_clicking_and_dragging_and_undone(window, add_custom):
    page = step_through(window, add_custom)
    source, target = page.operands.views[0], page.operands.views[2]
    assert colour(target, 0, 5) == cell_styles(is_written=True)[State.MASKED].fill.getRgb()[:3]
    assert [*page.legend.entries()] == ["read", "written", "masked off", "never written"]
    click(window, target.viewport(), centre(target, 0, 5))
    assert attrs(window)["mask"] == [0b100111, 0]
    assert colour(target, 0, 5) == cell_styles(is_written=True)[State.ACTIVE].fill.getRgb()[:3]
    assert window.session.result.outputs[0].tensor.values()[:7].tolist() == [101, 202, 303, 0, 0, 606, 0]
    QTest.mousePress(source.viewport(), Qt.MouseButton.LeftButton, pos=centre(source, 1, 6))
    QTest.mouseRelease(source.viewport(), Qt.MouseButton.LeftButton, pos=centre(source, 2, 1))
    settle(window)
    assert attrs(window)["mask"] == [0b1111 << 14 | 0b100111, 0]
    window.session.history.setIndex(0)
    settle(window)
    assert page.call.text() == "Add(zLocal, xLocal, yLocal, 3);"


def test_fields_rerun_the_case_and_outlive_an_error(window, add):
    page = step_through(window, add)
    click(window, page.editor.vector.mask_form)
    assert page.call.text() == "Add(zLocal, xLocal, yLocal, 64, 4, {1, 1, 1, 8, 8, 8});"
    page.editor.vector.fields["src0RepStride"].setValue(200)
    settle(window)
    assert "reaches element" in page.empty.message.text() and page.editor.vector.isVisible()
    page.editor.vector.fields["src0RepStride"].setValue(0)
    settle(window)
    assert (page.call.text().endswith("{1, 1, 1, 8, 0, 8});"), page.empty.isVisible()) == (True, False)
    click(window, page.editor.vector.count)
    assert page.call.text() == "Add(zLocal, xLocal, yLocal, 256);"


def test_undo_in_a_field_undoes_the_config(window, add):
    field = step_through(window, add).editor.vector.fields["calCount"]
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "12")
    press(window, "Return")
    assert attrs(window)["calCount"] == 12
    press(window, "Ctrl+Z")
    assert attrs(window)["calCount"] is None


def test_a_kernel_can_be_stepped_through_as_far_as_its_fault(window, tmp_path):
    config, file = write_kernel_case(tmp_path), tmp_path / "mine.py"
    rewrite(config, '"gen_data"', OWN_KERNEL)
    rewrite(file, "asc.muls(z, z, scale, tile)", "asc.muls(z[1:], z, scale, 8)")
    page = step_through(window, config)
    window.session.trusted.add(file)
    click_command(window, "run.run")
    assert window.session.result is None
    assert page.fault.text().startswith("Muls on core 0 (mine.py:7): an operand starts at byte")
    assert (6, "accent", "") in window.source.editor.marks
    assert page.operands.views[2].values.numbers[:3].tolist() == [0, 4, 8]
    assert page.listing.row_count == 12  # the core, ten instructions and the fault
    press(window, "F9")
    assert page.player.step == 8


def test_an_element_leads_to_the_step_that_made_it(window, add):
    open_files(window, add)
    window.data.navigator.go(200)
    settle(window)
    card = window.data.sidebar.element
    assert "Add on core 0, repeat 3" in card.origin.text()
    click(window, card.jump)
    page = window.steps.page
    assert (page.isVisible(), page.player.step, page.player.repeat) == (True, 9, 3)
    assert page.caption.text() == "block 25, lane 8:  zLocal[200] = 400  ←  xLocal[200] = 200, yLocal[200] = 200"
    window.session.select(("inputs", 0))
    settle(window)
    assert card.origin.text() == ""


def test_a_kernel_is_replayed_only_as_it_was_run(window, tmp_path):
    config, file = write_kernel_case(tmp_path), tmp_path / "mine.py"
    rewrite(config, '"gen_data"', OWN_KERNEL)
    page = step_through(window, config)
    assert page.empty.button.isVisible() and page.empty.button.text() == "Run"
    window.session.trusted.add(file)
    click_command(window, "run.run")
    assert (6, "accent", "") in window.source.editor.marks
    assert page.operands.views[2].values.numbers[:3].tolist() == [0, 4, 8]

    window.views.tabs.setCurrentWidget(window.data)
    click_command(window, "run.run")
    file.write_text("open('ran', 'w').close()\n" + file.read_text())
    window.commands.actions["run.steps"].trigger()  # the kernel's output has the keys now
    settle(window)
    assert ("has changed" in page.caption.text(), (tmp_path / "ran").exists()) == (True, False)


def test_fill_is_coloured_by_the_cores_that_its_switches_choose(window, tmp_path):
    value, output = {"dtype": "float32", "shape": None, "data_value": 2.5}, np.full(64, 2.5, "f4")
    page = step_through(window, write_config(tmp_path, "Fill", {"value": value}, {"out": output}, {"core_mask": 1}))

    def area(core):
        return (pixels(page.fill) == core_colour(core, 0.27).getRgb()[:3]).all(axis=2).sum()

    assert area(2) == 0
    click(window, page.editor.switches.cores[2])
    assert (attrs(window)["core_mask"], page.fill.shares) == (5, [(0, range(32)), (2, range(32, 64))])
    assert area(2) > 10_000
    click(window, page.editor.switches.private)
    assert page.call.text() == "fp_fill_p(value, out, &param);"


def test_a_click_on_a_dtype_converts_to_it(window, tmp_path):
    config = write_config(tmp_path, "ConvertToTensor", {"v": np.array([0.1, 300.7], "f4")}, {"o": np.zeros(2, "f2")})
    picture = step_through(window, config).convert
    picture.values.setFocus()
    press(window, "Down")
    assert picture.title.text().startswith("The value 300.7")
    row = [each.label for each in picture.conversion.in_every_dtype(1)].index("int16")
    point = picture.targets.rect().topLeft()
    point.setY((row + 1) * picture.targets.row_height + 3)
    click(window, picture.targets.viewport(), point)
    assert (picture.values.row(1).value, picture.values.row(1).error) == ("300", "-0.7")
