"""Editing, checking and converting configs, and making their data."""

import json
import os
from itertools import count

import numpy as np

from ascend_gui.bundled import resource
from tests.benchmarks.timing import Timing, fastest, process_seconds
from tests.configs import add_custom_attrs, write_config

FRAME = 1 / 60
X = np.arange(32, dtype="i4")
VALIDATE = """
import json, sys, jsonschema, numpy
jsonschema.Draft202012Validator(json.load(open(sys.argv[1]))).validate(json.load(open(sys.argv[2])))
"""


def measure(folder):
    for measure_one in (editing, checking, converting, generating):
        (own := folder / measure_one.__name__).mkdir()
        yield from measure_one(own)


def many(folder, tensors):
    return write_config(folder, "Many", {f"x{number}": X for number in range(tensors)}, {})


def editing(folder):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtWidgets import QApplication

    from ascend_gui.config.edits import set_value
    from ascend_gui.window.shell.app import settle
    from ascend_gui.window.shell.main_window import MainWindow
    from ascend_gui.window.widgets.theme import apply_theme

    apply_theme(QApplication.instance() or QApplication([]))
    window = MainWindow(remember=False)
    window.show()

    def edit_seconds(config, page):
        """From the edit until the editor is painted. Every other value is a problem, so the list changes too."""
        window.session.history.setClean()
        window.files.open([config])
        window.editor.views.tabs.setCurrentWidget(page)
        values, times = count(), []

        def edit():
            dtype = ("int33", "int32")[next(values) % 2]
            window.session.edit(set_value(window.session.document, ("inputs", 0, "dtype"), dtype), "")
            window.editor.grab()  # repaint() would draw the heatmap too

        for _round in range(10):
            settle(window)
            times.append(fastest(edit, rounds=1))
        return max(min(times[0::2]), min(times[1::2]))

    config = write_config(folder, "AddCustom", {"x": X, "y": X}, {"z": X}, add_custom_attrs())
    for name, page in (("tree", window.editor.tree_page), ("JSON", window.editor.text_page)):
        seconds = edit_seconds(config, page)
        yield Timing(f"Edit AddCustom, to {name} and problems painted", seconds, "one 60 Hz frame", FRAME, at_most=1)

    config = many(folder, 1000)
    ours = edit_seconds(config, window.editor.tree_page)
    least = fastest(lambda: [(folder / each["data_file"]).stat() for each in json.loads(config.read_text())["inputs"]])
    baseline = "`json.loads`, a `stat` of each file, and a frame"
    yield Timing("Edit a config of 1,000 tensors", ours, baseline, least + FRAME)
    window.session.history.setClean()
    window.close()


def checking(folder):
    for tensors in (3, 1000):
        config = many(folder, tensors)
        ours = process_seconds("-m", "ascend_gui", "check", config)
        theirs = process_seconds("-c", VALIDATE, resource("config.schema.json"), config)
        yield Timing(f"`check`, {tensors:,} tensors", ours, "a NumPy script that only validates", theirs, at_most=3)


def converting(folder):
    port = {"dtype": "float16,float,int32,int8", "format": "ND,ND,ND,ND", "paramType": "required", "shape": "all"}
    groups = {name: port | {"name": name} for name in ("input0", "input1", "output0")}
    for operators in (1, 2000):
        source = folder / "ops-info.json"
        source.write_text(json.dumps({f"Op{number}": groups for number in range(operators)}, indent=4))
        ours = process_seconds("-m", "ascend_gui", "convert", source, "--op", "Op0")
        theirs = process_seconds("-c", "import json, sys, numpy; json.load(open(sys.argv[1]))", source)
        yield Timing(
            f"`convert`, one operator of {operators:,}", ours, "a NumPy script that loads it", theirs, at_most=3
        )


def generating(folder):
    for dtype, draw in (("float16", "uniform(-1, 1"), ("float32", "uniform(-1, 1"), ("int32", "integers(-100, 100")):
        config = write_config(folder, "One", {"x": {"dtype": dtype, "shape": [4096, 4096], "data_file": "x.bin"}}, {})
        ours = process_seconds("-m", "ascend_gui", "generate", config, "--force", rounds=3)
        script = (
            f"import sys, numpy; numpy.random.default_rng(0).{draw}, 4096**2).astype('{dtype}').tofile(sys.argv[1])"
        )
        theirs = process_seconds("-c", script, folder / "theirs.bin", rounds=3)
        yield Timing(f"`generate`, 4096 x 4096 {dtype}", ours, "a NumPy script", theirs, at_most=3)
