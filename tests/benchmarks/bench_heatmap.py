"""An 8192 x 8192 float16 pair in the window. The silx rows need: pip install '.[peers]'."""

import os
import statistics
import time
from importlib.util import find_spec

import numpy as np

from ascend_gui.tensors.dtypes import FLOAT16
from ascend_gui.tensors.filetypes import open_tensor
from tests.benchmarks.bench_compare import write_pair
from tests.benchmarks.timing import Timing, process_megabytes, process_seconds

SHAPE = 8192, 8192
PEER = """
import sys, numpy as np
from PySide6.QtWidgets import QApplication
app = QApplication([])
actual, golden = (np.fromfile(name, "f2").reshape(8192, 8192).astype("f4") for name in sys.argv[1:3])
{}
view.resize(1360, 820)
view.show()
app.processEvents()
view.grab().save(sys.argv[3])
"""
IMAGE_VIEW = "import pyqtgraph\nview = pyqtgraph.ImageView()\nview.setImage(abs(actual - golden))"
SILX = """from silx.gui.plot.CompareImages import CompareImages
view = CompareImages()
view.setVisualizationMode(view.VisualizationMode.COMPOSITE_A_MINUS_B)
view.setData(actual, golden)"""


def measure(folder):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    files, picture = write_pair(folder, FLOAT16, 1 << 26), folder / "window.png"
    with files[0].open("r+b") as stream:
        stream.seek(77_777_778)
        stream.write(np.float16(9).tobytes())
    command = "-m", "ascend_gui", *files, "--dtype", "float16", "--shape", "8192,8192", "--screenshot", picture
    ours, memory = process_seconds(*command, rounds=3), process_megabytes(*command)
    work = "Start to the whole heatmap, 8192 x 8192 float16"
    theirs = process_seconds("-c", PEER.format(IMAGE_VIEW), *files, picture, rounds=3)
    yield Timing(work, ours, "pyqtgraph `ImageView`", theirs, 1 / 2, memory)
    if find_spec("silx"):
        theirs = process_seconds("-c", PEER.format(SILX), *files, picture, rounds=2)
        yield Timing(work, ours, "silx `CompareImages`", theirs, 1 / 5, memory)
        yield Timing("A pan or zoom step on that pair", our_step(files), "silx", silx_step(files), 1 / 25)


def step_seconds(app, move):
    times = []
    for number in range(12):
        low, span = 200 * number, 8192 / 1.25 ** (number + 1)
        start = time.perf_counter()
        move(low, low + span)
        app.processEvents()
        app.processEvents()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def our_step(files):
    from PySide6.QtWidgets import QApplication

    from ascend_gui.window.shell.app import settle
    from ascend_gui.window.shell.main_window import MainWindow

    app, window = QApplication.instance() or QApplication([]), MainWindow()
    window.show()
    window.data.open_tensors([open_tensor(file, FLOAT16, SHAPE) for file in files])
    settle(window)
    seconds = step_seconds(app, lambda *ends: window.data.heatmap.camera.setRange(xRange=ends, yRange=ends, padding=0))
    window.close()
    return seconds


def silx_step(files):
    from PySide6.QtWidgets import QApplication

    actual, golden = (np.fromfile(file, "f2").reshape(SHAPE).astype("f4") for file in files)
    exec(SILX, names := {"actual": actual, "golden": golden})
    view, app = names["view"], QApplication.instance()
    view.resize(1360, 820)
    view.show()
    app.processEvents()
    seconds = step_seconds(app, lambda *ends: view.getPlot().setLimits(*ends, *ends))
    view.close()
    return seconds
