import os
from functools import partial
from importlib.util import find_spec
from itertools import cycle

import numpy as np

from ascend_gui.emulator.cube.geometry import Img2col, Sweep
from ascend_gui.jobs import finish
from ascend_gui.workflows.run import emulate
from tests.benchmarks.timing import Timing, fastest
from tests.configs import write_config
from tests.cube_cases import checked_case

FRAME = 1 / 60
THREE = {"padList": [1] * 4, "filterH": 3, "filterW": 3}


def measure(folder):
    image = np.random.default_rng(0).normal(size=(1, 256, 56, 56)).astype("f2")
    yield from gathering(image)
    yield from convolving(folder, image)
    yield from previewing(folder)


def numpy_gather(in_l1):
    padded = np.pad(in_l1, ((0, 0), (1, 1), (1, 1), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(1, 2))
    return windows.transpose(1, 2, 0, 4, 5, 3).reshape(56 * 56, -1)


def gathering(image):
    in_l1, sweep = image.reshape(16, 16, 56, 56).transpose(0, 2, 3, 1).copy(), Sweep(56, 1, 1, 3)
    geometry = Img2col(sweep, sweep, 256, 16)
    gather = partial(geometry.gather, in_l1.ravel(), range(geometry.rows), range(geometry.columns), 0)
    assert np.array_equal(gather(), numpy_gather(in_l1))
    work, ours = "img2col of 56 x 56 x 256 float16, 3 x 3", fastest(gather, 15)
    yield Timing(work, ours, "NumPy pad and sliding window", fastest(partial(numpy_gather, in_l1), 15))
    if find_spec("torch"):
        import torch

        unfold = partial(torch.nn.functional.unfold, torch.from_numpy(image), 3, padding=1)
        yield Timing(work, ours, "torch.nn.functional.unfold", fastest(unfold, 15), at_most=1 / 4)


def convolving(folder, image):
    weights = np.random.default_rng(1).normal(size=(256, 256, 3, 3)).astype("f2")
    checked = checked_case(folder, "Conv2D", {"x": image, "w": weights}, ("float32", image.shape), THREE)
    in_l1 = image.reshape(16, 16, 56, 56).transpose(0, 2, 3, 1)
    plain = fastest(lambda: numpy_gather(in_l1).astype("f8") @ weights.reshape(256, -1).T.astype("f8"), 3)
    ours = fastest(lambda: finish(emulate(checked)), 3)
    yield Timing("Conv2D of that layer to 256 channels, tile by tile", ours, "one float64 NumPy product", plain)


def previewing(folder):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtWidgets import QApplication

    from ascend_gui.config.document import Document
    from ascend_gui.window.app import settle
    from ascend_gui.window.main_window import MainWindow
    from ascend_gui.window.theme import apply_theme
    from ascend_gui.workflows.img2col import teaching_config

    app = QApplication.instance() or QApplication([])
    apply_theme(app)
    window = MainWindow()
    session, pane = window.session, window.img2col
    window.resize(1366, 768)
    window.show()
    image = np.random.default_rng(0).normal(size=(1, 64, 224, 224)).astype("f2")
    layer = write_config(folder, "Load3D", {"x": image}, {"y": {"dtype": "float16", "shape": [224**2, 576]}}, THREE)
    pads = cycle((2, 1))

    def change():
        pane.controls.fields["left"].setValue(next(pads))
        app.processEvents()

    for name, document, target in (
        ("4 x 4 x 16", teaching_config("Load3D"), 1),
        ("224 x 224 x 64", Document.load(layer), None),
    ):
        session.open(document)
        pane.wanted.emit()
        settle(window)
        work = f"img2col preview of {name}: a control's edit, to the redrawn window"
        yield Timing(work, fastest(change, 20), "one frame at 60 Hz", FRAME, at_most=target)
    settle(window)
    session.history.setClean()
    window.close()
