from ascend_gui.workflows.configs.samples import copy_samples
from tests.benchmarks.timing import Timing, process_seconds

BARE_WINDOW = """
import sys, numpy, PySide6, pyqtgraph
app = pyqtgraph.mkQApp()
plot = pyqtgraph.PlotWidget()
plot.addItem(pyqtgraph.ImageItem(numpy.eye(8)))
plot.resize(1360, 820)
plot.show()
app.processEvents()
plot.grab().save(sys.argv[1])
"""


def measure(folder):
    (config,) = copy_samples(["add_custom"], folder)
    ours = process_seconds("-m", "ascend_gui", config, "--screenshot", folder / "ours.png")
    bare = process_seconds("-c", BARE_WINDOW, folder / "bare.png")
    yield Timing("Start to the sample's heatmap", ours, "bare PySide6 + pyqtgraph window", bare, at_most=2)
