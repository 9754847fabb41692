"""python docs/screenshots.py: makes the pictures in docs/images."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from ascend_gui.config.document import Document
from ascend_gui.config.edits import set_values
from ascend_gui.config.entries import config_entry, new_document, tensor_entry
from ascend_gui.config.workspace import SCRATCH_PREFIX
from ascend_gui.i18n import use_language
from ascend_gui.window.shell.app import settle
from ascend_gui.window.shell.main_window import MainWindow
from ascend_gui.window.state.trust import allow
from ascend_gui.window.widgets.theme import apply_theme
from ascend_gui.workflows.configs.samples import copy_samples

IMAGES = Path(__file__).with_name("images")


def lost_tail(folder: Path) -> Document:
    """An Add whose device result lacks the end of each row."""
    random = np.random.default_rng(0)
    x, y, noise = random.normal(size=(3, 64, 1000)).astype("f2")
    actual = ((x + y) * (1 + noise.astype(float) * 2e-4)).astype("f2")
    actual[:, 992:] = 0
    results = folder / "debug_workspace/AddCustom/npu/output"
    results.mkdir(parents=True)
    for file, array in (
        (folder / "x.bin", x),
        (folder / "y.bin", y),
        (folder / "z.bin", x + y),
        (results / "z.bin", actual),
    ):
        array.tofile(file)
    x, y, z = (
        tensor_entry(name, "float16", (64, 1000), "ND") | {"data_file": str(folder / f"{name}.bin")} for name in "xyz"
    )
    return new_document(config_entry("AddCustom", [x, y], [z], []), folder / "add_custom.json")


def layer_dumps(folder: Path) -> list[Path]:
    """Forty layers in float16 and in float32. In float16, one of them loses its last columns."""
    files = [folder / "npu.npz", folder / "golden.npz"]
    for file, dtype in zip(files, ("f2", "f4"), strict=True):
        random, outputs = np.random.default_rng(0), {}
        x = random.normal(size=(64, 200)).astype(dtype)
        for number in range(40):
            x = (x + np.tanh(x.astype("f4") @ random.normal(size=(200, 200)) / 60)).astype(dtype)
            if number == 23 and dtype == "f2":
                x[:, 192:] = 0
            outputs[f"layers.{number}.output"] = x
        np.savez(file, **outputs)
    return files


def racing_project(folder: Path) -> Path:
    """The Axpy sample in small tiles, with a result that skips its queue."""
    (config,) = copy_samples(["cpp_axpy"], folder)
    for name, old, new in (
        ("op_kernel", "zQueue.EnQue(z);", "result = z;"),
        ("op_kernel", "zQueue.DeQue<T>()", "result"),
        ("op_kernel", "TPipe pipe;", "TPipe pipe;\n    LocalTensor<T> result;"),
        ("op_host", "GetCoreNumAiv()", "GetCoreNumAiv() / 12"),
        ("op_host", "TILE_BYTES = 2048", "TILE_BYTES = 1024"),
    ):
        file = config.parent / name / "axpy_custom.cpp"
        file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
    return config


def ragged_project(folder: Path) -> Document:
    """The Axpy sample, with a copy out that drops what does not fill a block."""
    (config,) = copy_samples(["cpp_axpy"], folder)
    kernel = config.parent / "op_kernel/axpy_custom.cpp"
    kernel.write_text(
        kernel.read_text("utf-8").replace("DataCopyPad(zGm[start], z, bytes)", "DataCopy(zGm[start], z, count)"),
        "utf-8",
    )
    document = Document.load(config)
    return document.apply(set_values(document, {("reference",): "alpha * x + y"}))


def save(window: MainWindow, name: str) -> None:
    settle(window)
    window.grab().save(str(IMAGES / f"{name}.png"))


def main(folder: Path) -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    app = QApplication([])
    apply_theme(app)
    window = MainWindow(remember=False)
    window.resize(1366, 768)
    window.show()
    window.show_tab("start")
    save(window, "start")
    window.session.open(lost_tail(folder))
    save(window, "mismatch")
    window.files.open(layer_dumps(folder))
    save(window, "table")
    window.commands.actions["view.img2col"].trigger()
    save(window, "img2col")
    window.learning.open("masks")
    save(window, "steps")
    window.session.open(Document.load(*copy_samples(["cpp_row_max"], folder)))
    allow(window.session)
    window.show_tab("data")
    window.running.run()
    save(window, "project")
    window.session.open(Document.load(racing_project(folder)))
    window.session.trusted.update(window.session.sources.paths)
    window.resize(1440, 860)
    window.running.run()
    window.show_tab("steps")
    settle(window)
    QTest.qWait(500)  # until the data has arrived
    save(window, "kernel")
    window.session.open(ragged_project(folder / "ragged"))
    allow(window.session)
    window.cases.start()
    settle(window)
    assert window.cases.sweep
    window.cases.grid.choose([case.shape for case in window.cases.sweep.cases].index((1, 17)))
    save(window, "sweep")
    window.close()


if __name__ == "__main__":
    use_language("en")
    with TemporaryDirectory(prefix=SCRATCH_PREFIX) as scratch:
        main(Path(scratch))
