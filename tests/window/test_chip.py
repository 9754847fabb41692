import numpy as np
import pytest
from PySide6.QtTest import QTest

from ascend_gui.presenters.steps.data_flow import NONE
from ascend_gui.window.shell.app import settle
from tests.configs import rewrite, write_config
from tests.kernels import write_kernel_case
from tests.window.driving import click, click_command, open_files, press


def run_on_two_cores(window, folder):
    open_files(window, next(folder.glob("*.json")))
    window.running.bar.use_file(folder / "mine.py")
    window.running.bar.cores_box.setValue(2)
    window.session.trusted.add(folder / "mine.py")
    click_command(window, "run.run")
    press(window, "F12")
    return window.steps.page


def go_to(page, name, occurrence=0):
    page.player.go([step for step, record in enumerate(page.player.run.trace) if record.name == name][occurrence])
    page.grab()


def test_tensors_are_cut_by_core_and_buffers_say_which_tile_they_hold(window, tmp_path):
    write_kernel_case(tmp_path)
    page = run_on_two_cores(window, tmp_path)
    go_to(page, "EnQue", 3)  # of x's second tile
    tiles = [(tile.core, tile.number, tile.start) for memory, tile in page.chip.tiles if memory.name == "x"]
    assert tiles == [(index // 4, index % 4, 256 * index) for index in range(8)]
    held = [(box.occupant.start, box.tile, box.state, box.is_used) for box in page.chip.buffers if box.state]
    assert held == [
        (0, None, "free", False),
        (256, 1, "in the queue", True),
        (512, None, "free", False),
        (1024, None, "free", False),
    ]
    go_to(page, "Add", 2)
    assert [box.tile for box in page.chip.buffers if box.is_used] == [2, 2, 2]
    go_to(page, "DataCopy")
    assert page.chip.scene.unit_title == "Vector"


def test_a_view_into_a_buffer_belongs_to_that_buffer(window, tmp_path):
    write_kernel_case(tmp_path)
    rewrite(tmp_path / "mine.py", "asc.add(z, x, y, count=tile)", "asc.add(z[8:], x[8:], y[8:], count=8)")
    page = run_on_two_cores(window, tmp_path)
    go_to(page, "Add", 2)
    assert [box.tile for box in page.chip.buffers if box.is_used] == [2, 2, 2]


def test_a_tile_and_the_list_of_cores_lead_to_their_steps(window, tmp_path):
    write_kernel_case(tmp_path)
    page = run_on_two_cores(window, tmp_path)
    page.grab()
    last = [rect for (memory, _tile), rect in page.chip.tiles.items() if memory.name == "z"][-1]
    click(window, page.chip, last.center().toPoint())
    assert page.call.text().startswith("DataCopy(zGm[448], ")
    assert page.transport.cores.currentText() == "Core 1"
    page.transport.cores.setFocus()
    press(window, "Up")
    assert page.call.text().startswith("DataCopy(zGm[192], ")


def test_a_part_that_no_core_touches_is_shown(window, tmp_path):
    write_kernel_case(tmp_path)
    rewrite(tmp_path / "mine.py", "asc.range(0, share, tile)", "asc.range(0, share - tile, tile)")
    page = run_on_two_cores(window, tmp_path)
    page.grab()
    gaps = [tile[:2] for memory, tile in page.chip.tiles if memory.name == "z" and tile.core == NONE]
    assert gaps == [(768, 1024), (1792, 2048)]


@pytest.mark.parametrize("name", ["Mmad", "Fixpipe"])
def test_the_cubes_operands_are_matrices_of_fractals_in_their_order(window, tmp_path, name):
    a, b = np.arange(32 * 48, dtype="f2").reshape(32, 48) % 7, np.arange(48 * 32, dtype="f2").reshape(48, 32) % 5
    open_files(window, write_config(tmp_path, "Matmul", {"a": a, "b": b}, {"c": a.astype("f4") @ b}))
    press(window, "F12")
    page = window.steps.page
    go_to(page, name)
    settle(window)
    view, product = page.matrices, page.matrices.matrices[-1 if name == "Mmad" else 0]
    assert [each.format for each in view.matrices] == {"Mmad": ["ZZ", "ZN", "NZ"], "Fixpipe": ["NZ", "ND"]}[name]
    assert product.fractal_order() == [(0, 0), (16, 0), (0, 16), (16, 16)]
    box = view.boxes()[-1]
    point = box.topLeft().toPoint()
    point.setX(round(box.left() + box.width() * 20.5 / 32))
    point.setY(round(box.top() + box.height() * 3.5 / 32))
    QTest.mouseMove(view, point)
    assert (
        page.caption.text().startswith("[3, 20], ") and f"= {int((a.astype('f4') @ b)[3, 20])} " in page.caption.text()
    )
    if name == "Mmad":
        left, right, _product = view.matrices
        assert sorted(view.marked[left.grid]) == sorted(left.cells[3])
        assert sorted(view.marked[right.grid]) == sorted(right.cells[:, 20])
    click(window, page.as_blocks)
    assert page.operands.isVisible() and not view.isVisible()


def test_a_buffer_that_is_never_used_stands_with_its_queue(window, tmp_path):
    write_kernel_case(tmp_path)
    rewrite(tmp_path / "mine.py", "total // asc.get_block_num()", "tile")  # each core takes one tile
    page = run_on_two_cores(window, tmp_path)
    assert [box.column for box in page.chip.scene.boxes] == [1, 1, 1, 1, 4, 4]


def test_a_block_takes_two_lines_where_its_numbers_would_not_fit_one(window):
    window.learning.open("strides")
    columns = []
    for width in (1360, 900):
        window.resize(width, 728)
        settle(window)
        columns.append(window.steps.page.player.picture.target.columns)
    assert columns == [16, 8]
