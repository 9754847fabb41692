import numpy as np
import pytest

from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.window.steps import chip_view
from tests.configs import rewrite, write_config
from tests.window.driving import click, click_command, open_files, press

KERNEL = """\
from ascend_gui import asc


@asc.jit
def scale(x, y):
    source, target = asc.GlobalTensor(), asc.GlobalTensor()
    source.set_global_buffer(x)
    target.set_global_buffer(y)
    pipe, incoming, outgoing = asc.TPipe(), asc.TQue(asc.TPosition.VECIN, 2), asc.TQue(asc.TPosition.VECOUT, 2)
    pipe.init_buffer(incoming, 2, 256)
    pipe.init_buffer(outgoing, 2, 256)
    for start in range(0, 256, 64):
        tile = incoming.alloc_tensor(x.dtype)
        asc.data_copy(tile, source[start:], 64)
        incoming.enque(tile)
        tile, result = incoming.deque(x.dtype), outgoing.alloc_tensor(y.dtype)
        asc.muls(result, tile, 2, 64)
        incoming.free_tensor(tile)
        outgoing.enque(result); result = outgoing.deque(y.dtype)
        asc.data_copy(target[start:], result, 64)
        outgoing.free_tensor(result)
"""
MULS, COPY_OUT, HANDOVER = 17, 20, "outgoing.enque(result); result = outgoing.deque(y.dtype)"


@pytest.fixture
def kernel(window, tmp_path):
    (file := tmp_path / "scale.py").write_text(KERNEL)
    x = np.arange(256, dtype="f4")
    open_files(window, write_config(tmp_path, "Scale", {"x": x}, {"y": 2 * x}))
    window.running.bar.use_file(file)
    window.session.trusted.add(file)
    return file


def columns(page, pipe):
    return [slot.column for slot in page.pipes.schedule.slots if slot.pipe is pipe]


def test_pipes_overlap_as_far_as_the_queues_let_them(window, kernel):
    click_command(window, "run.run")
    press(window, "F12")
    page = window.steps.page
    assert (window.data.sidebar.headline.text(), window.hazards.isVisible()) == ("✓ Pass", False)
    assert page.pipes.isVisible() and page.pipes.lanes == [Pipe.MTE2, Pipe.V, Pipe.MTE3]
    copied, computed, stored = (columns(page, pipe) for pipe in page.pipes.lanes)
    assert all(a < b < c for a, b, c in zip(copied, computed, stored, strict=True))
    assert copied[1] == computed[0] and computed[1] == stored[0]  # double buffering
    trace, third = page.player.run.trace, [slot for slot in page.pipes.schedule.slots if slot.pipe is Pipe.V][2]
    assert [(trace[wait.earlier].pipe, trace[wait.call].name) for wait in third.waits] == [
        (Pipe.MTE2, "DeQue"),
        (Pipe.MTE3, "AllocTensor"),
    ]
    picture = page.pipes.viewport().grab().toImage()
    assert picture.pixel(page.pipes.box(third).center().toPoint()) != picture.pixel(picture.rect().bottomRight())
    click(window, page.pipes.viewport(), page.pipes.box(third).center().toPoint())
    assert page.call.text() == "Muls(outgoing_0, incoming_0, 2, 64);"


@pytest.mark.parametrize("has_golden", [True, False])
def test_a_race_is_wrong_on_a_chip_and_both_its_lines_are_shown(window, kernel, has_golden, monkeypatch):
    rewrite(kernel, HANDOVER, "pass")
    if not has_golden:
        rewrite(config := window.session.document.path, '"y.bin"', '""')
        open_files(window, config)
    click_command(window, "run.run")
    assert window.data.sidebar.headline.text() == "✗ Wrong on a chip"
    assert not window.session.verdicts  # the tree shows no tick
    assert {(mark.line, mark.tag) for mark in window.source.editor.marks} == {(MULS, "▲ writes"), (COPY_OUT, "▲ reads")}
    card = window.hazards.cards[0]
    click(window, card.jump)
    page = window.steps.page
    assert (page.call.text()[:12], page.chip.rival.name) == ("DataCopy(yGm", "Muls")
    assert columns(page, Pipe.MTE3)[0] <= columns(page, Pipe.V)[0]
    notes = []
    monkeypatch.setattr(chip_view, "draw_note", lambda _painter, _point, text, *_style: notes.append(text))
    page.chip.grab()
    assert "Nothing orders this against Muls on V" in notes
    click(window, card.links[0])
    assert page.call.text().startswith("Muls") and window.source.editor.textCursor().blockNumber() + 1 == MULS
