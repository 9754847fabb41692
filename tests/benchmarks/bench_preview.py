import os
from itertools import cycle

import numpy as np

from tests.benchmarks.timing import Timing, fastest
from tests.configs import write_config

FRAME = 1 / 60
THREE = {"padList": [1] * 4, "filterH": 3, "filterW": 3}


def measure(folder):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtWidgets import QApplication

    from ascend_gui.config.document import Document
    from ascend_gui.presenters.img2col.teaching import teaching_config
    from ascend_gui.window.shell.app import settle
    from ascend_gui.window.shell.main_window import MainWindow
    from ascend_gui.window.widgets.theme import apply_theme

    app = QApplication.instance() or QApplication([])
    apply_theme(app)
    window = MainWindow()
    session, pane = window.session, window.img2col
    window.resize(1366, 768)
    window.show()
    image = np.random.default_rng(0).normal(size=(1, 64, 224, 224)).astype("f2")
    layer = write_config(folder, "Load3D", {"x": image}, {"y": {"dtype": "float16", "shape": [224**2, 576]}}, THREE)
    (deep := folder / "deep").mkdir()
    image, weights = (np.ones(shape, "f2") for shape in ((1, 1024, 14, 14), (512, 1024, 3, 3)))
    output = {"dtype": "float32", "shape": [1, 512, 14, 14]}
    convolution = write_config(deep, "Conv2D", {"x": image, "w": weights}, {"y": output}, THREE)
    pads = cycle((2, 1))

    def change():
        pane.page.controls.fields["left"].setValue(next(pads))
        app.processEvents()

    for name, document, target in (
        ("4 x 4 x 16", teaching_config("Load3D"), 1),
        ("224 x 224 x 64", Document.load(layer), None),
        ("a Conv2D of 14 x 14 x 1024", Document.load(convolution), None),
    ):
        session.open(document)
        pane.wanted.emit()
        settle(window)
        work = f"img2col preview of {name}: a control's edit, to the redrawn window"
        yield Timing(work, fastest(change, 20), "one frame at 60 Hz", FRAME, at_most=target)
    settle(window)
    session.history.setClean()
    window.close()
