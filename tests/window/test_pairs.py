"""The window opens a pair as the terminal and Python do."""

import ml_dtypes
import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from ascend_gui.tensors.dtypes import FLOAT16
from ascend_gui.tensors.filetypes.reading import ReadOptions
from ascend_gui.workflows.compare.comparison_set import Source
from tests.window.dialogs import answering
from tests.window.driving import open_files, open_pair, with_faults
from tests.window.test_data import verdict


def open_as(window, folder, dtype, shape="", format="ND", golden_format="ND"):
    def answer(dialog):
        QTest.keyClicks(dialog.shape, shape)
        dialog.format.setCurrentText(format)
        dialog.golden_format.setCurrentText(golden_format)
        for item in dialog.dtypes.findItems(dtype, Qt.MatchFlag.MatchExactly):
            item.setSelected(True)
        QTest.keyClick(dialog, Qt.Key_Return)
        if dialog.isVisible():
            dialog.reject()

    with answering(window, answer):
        open_files(window, folder / "output.bin", folder / "golden.npy")


def test_nhwc_meets_nchw(window, tmp_path):
    actual, golden = with_faults((2, 4, 5, 3), (1, 2, 3, 0))
    actual.tofile("output.bin")
    np.save("golden.npy", golden.transpose(0, 3, 1, 2))
    open_as(window, tmp_path, "float16", "-1,4,5,3", "NHWC", "NCHW")
    assert "1 of 120" in verdict(window)
    assert window.data.sidebar.element.title.text() == "Element [1, 2, 3, 0]"
    given = ReadOptions(FLOAT16, actual.shape, "NHWC")
    source = Source.of_tensor(given.open(tmp_path / "output.bin"))
    assert (source.reading, source.open().axis_names) == (given, "NHWC")


def test_a_golden_of_bit_codes(window, tmp_path):
    codes = np.arange(1, 9).astype(ml_dtypes.bfloat16).view("u2")
    codes.tofile("output.bin")
    np.save("golden.npy", codes)
    open_as(window, tmp_path, "bfloat16")
    assert "Pass" in verdict(window)


def test_nan_throughout_is_no_pass(window, tmp_path):
    open_pair(window, tmp_path, np.full(8, np.nan), np.full(8, np.nan))
    assert "nothing was compared" in window.data.inspector.opened_pair.failure
