import os
from itertools import count

import numpy as np

from tests.benchmarks.timing import Timing, fastest
from tests.configs import rewrite
from tests.kernels import write_kernel_case

FRAME = 1 / 60
TILE_STEPS = 17  # five instructions, and their queue calls
TILES = 100_000 // TILE_STEPS + 1


def measure(folder):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtWidgets import QApplication

    from ascend_gui.jobs import run_job
    from ascend_gui.presenters.steps.buffers import Buffers
    from ascend_gui.presenters.steps.data_flow import DataFlow
    from ascend_gui.presenters.steps.origin import origin
    from ascend_gui.presenters.steps.pipes import schedules
    from ascend_gui.presenters.steps.replay import replay
    from ascend_gui.window.shell.app import settle
    from ascend_gui.window.shell.main_window import MainWindow
    from ascend_gui.window.widgets.theme import apply_theme
    from ascend_gui.workflows.run.child_process import emulate_in_child

    config, size = write_kernel_case(folder), 64 * TILES
    config.write_text(config.read_text(encoding="utf-8").replace("512", str(size)), encoding="utf-8")
    kernel = '"kernel_info": {"kernel_source": "mine.py", "kernel_name": "scaled_sum"}'
    rewrite(config, '"gen_data"', f'{kernel}, "gen_data"')
    for name, factor in (("x", 1), ("y", 3), ("z", 2)):
        (factor * np.arange(size, dtype="f4")).tofile(folder / f"{name}.bin")

    apply_theme(QApplication.instance() or QApplication([]))
    window = MainWindow(remember=False)
    window.resize(1366, 768)
    window.show()
    window.files.open([config])
    window.session.trusted.add(folder / "mine.py")
    window.running.run()
    window.steps.wanted.emit()
    settle(window)
    page, result = window.steps.page, window.session.result
    assert len(result.trace) == TILES * TILE_STEPS and page.chip.scene and page.operands.views[0].values

    def painted(move):
        """The slowest step of a tile: the chip, the operands, the pipes and the source."""
        times = [fastest(lambda: (move(), page.grab(), window.source.grab()), rounds=1) for _ in range(10 * TILE_STEPS)]
        assert not window.session.runner.busy  # no further replay was needed
        return max(min(times[kind::TILE_STEPS]) for kind in range(TILE_STEPS))

    places = count(1, 34 * TILE_STEPS + 1)
    for work, move in (
        ("Step", lambda: page.player.nudge_step(1)),
        ("Scrub", lambda: page.transport.steps.slider.setValue(next(places))),
    ):
        yield Timing(f"{work} in 100,000 instructions, to painted", painted(move), "one 60 Hz frame", FRAME, at_most=1)
    seconds = fastest(lambda: (page.listing.load(page.player.run), page.listing.grab()))
    yield Timing("List 100,000 instructions", seconds, "one 60 Hz frame", FRAME, at_most=1)

    run = fastest(lambda: run_job(emulate_in_child(result.checked, len)), rounds=2)
    seconds = fastest(lambda: run_job(replay(result.checked, 0)), rounds=2)
    yield Timing("Replay 100,000 instructions for their values", seconds, "running them", run)
    seconds = fastest(lambda: (run_job(DataFlow.of(Buffers(result.trace))), run_job(schedules(result.trace))), rounds=2)
    yield Timing("Find the tiles and pipes of 100,000 instructions", seconds, "running them", run)
    seconds = fastest(lambda: run_job(origin(result, result.outputs[0], 0)))
    yield Timing("Follow an element back through 100,000 instructions", seconds, "running them", run)
    window.close()
