"""Asks how to read tensor files that come with no config. It lists what fits, with a preview, and guesses nothing."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QInputDialog,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ascend_gui.diff.element import number_text
from ascend_gui.diff.pair import aligned
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.files import stamp
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DTYPES
from ascend_gui.tensors.dumps import read_dumps
from ascend_gui.tensors.layouts import FORMATS
from ascend_gui.tensors.shapes import format_shape, parse_shape
from ascend_gui.window.widgets import button, label, row
from ascend_gui.workflows.compare import DUMP_SUFFIXES, Reading, names_its_dtype

_PREVIEWED = 8


def ask_readings(parent: QWidget, paths: list[Path]) -> list[tuple[Path, Reading]]:
    """The actual, then the golden if there is one. Empty if the user cancels."""
    readings = []
    for path in sorted(paths, key=lambda path: bool(re.search("golden|expect|标杆", path.name, re.IGNORECASE))):
        stamp(path)
        if (dump := ask_dump(parent, path)) == "":
            return []
        readings.append((path, Reading(dump=dump)))
    if all(map(names_its_dtype, paths)):
        return readings
    dialog = ReadingDialog(parent, readings)
    readings = dialog.readings() if dialog.exec() else []
    dialog.deleteLater()
    return readings


def ask_dump(parent: QWidget, path: Path) -> str | None:
    """None where there is nothing to choose, and empty if the user cancels."""
    dumps = read_dumps(path) if path.suffix.lower() in DUMP_SUFFIXES else {}
    if len(dumps) < 2:
        return None
    keys = {f"{dump.label} {dump.dtype} {format_shape(dump.shape)}": key for key, dump in dumps.items()}
    title, chosen = QInputDialog.getItem(parent, _("Open"), _("Which dump?"), list(keys), editable=False)
    return keys[title] if chosen else ""


class ReadingDialog(QDialog):
    def __init__(self, parent: QWidget, files: list[tuple[Path, Reading]]) -> None:
        super().__init__(parent)
        self.files, self._wanted = files, ""
        self.setWindowTitle(_("How is the data stored?"))
        self.names = label(wrap=True)
        swap = button(_("Swap"))
        swap.clicked.connect(self._swap)
        self.shape, self.format, self.golden_dtype = QComboBox(editable=True), QComboBox(), QComboBox()
        self.shape.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.shape.setCompleter(None)  # type: ignore[arg-type]
        self.shape.lineEdit().setPlaceholderText(_("such as 8,2048; default: flat"))  # type: ignore[union-attr]
        self.format.addItems(FORMATS)
        self.golden_dtype.addItems([_("the same"), *DTYPES])
        self.dtypes = QTreeWidget()
        self.dtypes.setHeaderLabels([_("Dtypes that fit"), _("Elements"), _("First values")])
        self.dtypes.setRootIsDecorated(False)
        self.status = label(tone="muted", wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(row(self.names, swap))
        self.names.setSizePolicy(self.dtypes.sizePolicy().horizontalPolicy(), self.names.sizePolicy().verticalPolicy())
        for title, box in (
            (_("Shape"), self.shape),
            (_("Format"), self.format),
            (_("Golden's dtype"), self.golden_dtype),
        ):
            form.addRow(title, box)
        for widget in (self.dtypes, self.status, self.buttons):
            form.addRow(widget)
        form.setRowVisible(self.golden_dtype, len(files) == 2)
        swap.setVisible(len(files) == 2)
        self.shape.editTextChanged.connect(self._list_dtypes)
        self.format.currentIndexChanged.connect(self._list_dtypes)
        self.golden_dtype.currentIndexChanged.connect(self._validate)
        self.dtypes.itemSelectionChanged.connect(self._validate)
        self.resize(680, 520)
        self.shape.setFocus()
        self._list_dtypes()

    def readings(self, dtype: str | None = None) -> list[tuple[Path, Reading]]:
        shape = parse_shape(text) if (text := self.shape.currentText().strip()) else None
        actual = DTYPES.get(dtype or self._dtype())
        dtypes = actual, DTYPES.get(self.golden_dtype.currentText(), actual)
        return [
            (path, Reading(None if names_its_dtype(path) else own, shape, self.format.currentText(), reading.dump))
            for (path, reading), own in zip(self.files, dtypes, strict=False)
        ]

    def _dtype(self) -> str:
        return next((item.text(0) for item in self.dtypes.selectedItems()), "")

    def _swap(self) -> None:
        self.files.reverse()
        self._list_dtypes()

    def _list_dtypes(self) -> None:
        roles = _("Actual"), _("Golden")
        self.names.setText(
            "\n".join(f"{role}: {path}" for role, (path, _reading) in zip(roles, self.files, strict=False))
        )
        self._wanted = self._dtype() or self._wanted  # a half-typed shape empties the list for a moment
        raw = next(number for number, (path, _reading) in enumerate(self.files) if not names_its_dtype(path))
        self.dtypes.clear()
        for name, dtype in DTYPES.items():
            with suppress(*EXPECTED):
                path, reading = self.readings(name)[raw]
                tensor = replace(reading, dtype=dtype).open(path)
                first = ", ".join(number_text(value, dtype) for value in tensor.values(0, min(_PREVIEWED, tensor.size)))
                QTreeWidgetItem(self.dtypes, [name, f"{tensor.size:,}", first]).setSelected(name == self._wanted)
        self.dtypes.resizeColumnToContents(0)
        self._validate()

    def _validate(self) -> None:
        problem, summary = _("Choose the dtype whose values look right."), ""
        try:
            if self._dtype() or not self.dtypes.topLevelItemCount():
                tensors = [reading.open(path) for path, reading in self.readings(self._dtype() or "float32")]
                tensor = aligned(*tensors)[0] if len(tensors) == 2 else tensors[0]
                problem, summary = "", f"{tensor.dtype} {format_shape(tensor.arrangement.shape)}"
                if not self.shape.currentText():
                    self._offer_shapes(tensor.size)
        except EXPECTED as error:
            problem = explain(error)
        self.status.setText(problem or summary)
        self.buttons.button(QDialogButtonBox.StandardButton.Open).setEnabled(not problem)

    def _offer_shapes(self, size: int) -> None:
        self.shape.blockSignals(True)
        self.shape.clear()
        self.shape.addItems(
            [f"{size // width}, {width}" for width in range(8, min(size, 16385), 8) if size % width == 0]
        )
        self.shape.setCurrentIndex(-1)
        self.shape.blockSignals(False)
