"""Asks how to read tensor files that come with no config. It lists what fits, with a preview, and guesses nothing."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QInputDialog,
    QSizePolicy,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ascend_gui.diff.verdict.pair import aligned
from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DTYPES, FLOAT32, DType
from ascend_gui.tensors.filetypes.containers import Container, container_of_text, open_container
from ascend_gui.tensors.filetypes.reading import ReadOptions, TensorFile, own_dtype, pair_readings
from ascend_gui.tensors.layouts import FORMATS
from ascend_gui.tensors.shapes import parse_shape
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.tensors.text import number_text, tensor_text
from ascend_gui.window.widgets.basics import button, label, row

_PREVIEWED = 8
_NAME, _VALUES = 0, 2  # columns of the list
_OFFERED_WIDTHS = range(8, 16385, 8)


def ask_readings(
    parent: QWidget, paths: list[Path], last: Mapping[Path, ReadOptions] | None = None
) -> list[TensorFile]:
    """The actual, then the golden if there is one. Empty if the user cancels. It proposes the `last` readings."""
    files = []
    for path in actual_first(paths):
        if (member := ask_member(parent, open_container(path))) == "":
            return []
        files.append(TensorFile(path, ReadOptions(member=member)))
    raw = {file.path for file in files if not own_dtype(file.loader())}
    if not raw:
        return files
    dialog = ReadingDialog(parent, files, raw)
    dialog.propose([(last or {}).get(file.path.absolute(), file.reading) for file in files])
    files = dialog.chosen() if dialog.exec() else []
    dialog.deleteLater()
    return files


def actual_first(paths: list[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: bool(re.search("golden|expect|标杆", path.name, re.IGNORECASE)))


def ask_member(parent: QWidget, container: Container) -> str | None:
    """The chosen member's name. None if there is nothing to choose, and empty if the user cancels."""
    if container.is_one_tensor():
        return None
    keys: dict[str, str] = {}
    for key, member in (container.members | container.groups).items():
        with suppress(UserError):  # a dump that is cut short is not offered
            tensor = member.loader and member.loader(None, None)
            keys.setdefault(f"{tensor.label} {tensor_text(tensor)}" if tensor else key, key)
    question = _("Which dump?") if container.groups else _("Which tensor?")
    title, chosen = QInputDialog.getItem(parent, _("Open"), question, list(keys), editable=False)
    return keys.get(title, "") if chosen else ""


def ask_pasted(parent: QWidget, name: str) -> Tensor | None:
    """The tensor that is printed in the clipboard's text. None if the user cancels."""
    container = container_of_text(QGuiApplication.clipboard().text(), name)
    if (member := ask_member(parent, container)) == "":
        return None
    if own_dtype(loader := container.loader(member)):
        return loader(None, None)
    dtype, chosen = QInputDialog.getItem(parent, _("Open"), _("Which dtype?"), list(DTYPES), editable=False)
    return loader(DTYPES[dtype], None) if chosen else None


class _Preview(QTreeWidgetItem):
    """It decodes its values only once they are in view, since float8 takes a slow import."""

    def __init__(self, first: Tensor, *others: Tensor) -> None:
        """It shows both sides, since a broken actual may be all zeros."""
        super().__init__([first.dtype.name, f"{first.size:,}", "", ""])
        count = _PREVIEWED // (1 + len(others))
        self.dtype, self.sides = first.dtype, [each.raw(0, min(count, each.size)) for each in (first, *others)]

    def data(self, column: int, role: int) -> Any:
        if 0 <= column - _VALUES < len(self.sides) and role == Qt.ItemDataRole.DisplayRole:
            return ", ".join(
                number_text(value, self.dtype) for value in self.dtype.decode(self.sides[column - _VALUES])
            )
        return super().data(column, role)


class ReadingDialog(QDialog):
    def __init__(self, parent: QWidget, files: list[TensorFile], raw: set[Path]) -> None:
        """The files at the `raw` paths do not name their dtype."""
        super().__init__(parent)
        self.files, self.raw = files, raw
        self._dtype: DType | None = None  # it outlasts a half-typed shape, which empties the list for a moment
        self._loaders = {file.path: file.loader() for file in files}  # dump text is parsed once
        self.setWindowTitle(_("How is the data stored?"))
        self.names, self.swap, self.status = label(wrap=True), button(_("Swap")), label(tone="muted", wrap=True)
        self.shape = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.shape.lineEdit().setPlaceholderText(_("such as 8,2048; default: flat"))  # type: ignore[union-attr]
        self.shape.setCompleter(None)  # type: ignore[arg-type]
        self.format, self.golden_format, self.golden_dtype = QComboBox(), QComboBox(), QComboBox()
        self.format.addItems(FORMATS)
        self.golden_format.addItems([_("the same"), *FORMATS])
        self.golden_dtype.addItems([_("the same"), *DTYPES])
        self.dtypes = QTreeWidget()
        values = [_("Actual"), _("Golden")] if len(raw) == 2 else [_("First values")]
        self.dtypes.setHeaderLabels([_("Dtypes that fit"), _("Elements"), *values])
        self.dtypes.header().setSectionResizeMode(_VALUES, self.dtypes.header().ResizeMode.Stretch)
        self.dtypes.header().setSectionResizeMode(1 + len(values), self.dtypes.header().ResizeMode.Stretch)
        self.dtypes.setRootIsDecorated(False)
        self.dtypes.setUniformRowHeights(True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        self._build()
        self._connect()
        self._list_dtypes()

    def propose(self, readings: Sequence[ReadOptions]) -> None:
        """Fill in the fields, from the options of each file."""
        actual, golden = readings[0], readings[-1]
        dtypes = [each.dtype for each, file in zip(readings, self.files, strict=True) if file.path in self.raw]
        self._dtype = dtypes[0]
        if dtypes[-1] and dtypes[-1] is not dtypes[0]:
            self.golden_dtype.setCurrentText(dtypes[-1].name)
        self.format.setCurrentText(actual.format)
        if golden.format != actual.format:
            self.golden_format.setCurrentText(golden.format)
        self.shape.setEditText(", ".join(map(str, actual.shape or golden.shape or ())))
        self._list_dtypes()

    def chosen(self, dtype: DType | None = None) -> list[TensorFile]:
        """The files as the dialog describes them. `dtype` overrides the selected dtype."""
        text, dtype = self.shape.currentText().strip(), dtype or self._dtype
        shape = parse_shape(text, open_axis=True) if text else None
        loaders = [self._loaders[file.path] for file in self.files]
        is_actual_raw = self.files[0].path in self.raw
        readings = pair_readings(
            loaders,
            ReadOptions(dtype if is_actual_raw else None, shape, self.format.currentText()),
            DTYPES.get(self.golden_dtype.currentText()) if is_actual_raw else dtype,
            self.golden_format.currentText() if self.golden_format.currentIndex() else None,
        )
        return [
            TensorFile(path, replace(new, member=old.member))
            for (path, old), new in zip(self.files, readings, strict=True)
        ]

    def _open(self, file: TensorFile) -> Tensor:
        return file.reading.load(self._loaders[file.path])

    def _build(self) -> None:
        form = QFormLayout(self)
        self.names.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        form.addRow(row(self.names, self.swap))
        form.addRow(_("Shape"), self.shape)
        form.addRow(_("Format"), self.format)
        form.addRow(_("Golden's format"), self.golden_format)
        form.addRow(_("Golden's dtype"), self.golden_dtype)
        for widget in (self.dtypes, self.status, self.buttons):
            form.addRow(widget)
        self.swap.setVisible(len(self.files) == 2)
        form.setRowVisible(self.golden_format, len(self.files) == 2)
        form.setRowVisible(self.golden_dtype, len(self.raw) == 2)
        self.resize(680, 520)
        self.dtypes.ensurePolished()  # before it takes the height of all rows from the first
        self.shape.setFocus()

    def _connect(self) -> None:
        self.swap.clicked.connect(self._swap)
        self.shape.editTextChanged.connect(self._list_dtypes)
        for box in (self.format, self.golden_format, self.golden_dtype):
            box.currentIndexChanged.connect(self._list_dtypes)
        self.dtypes.itemSelectionChanged.connect(self._take_dtype)
        self.dtypes.itemDoubleClicked.connect(self.buttons.button(QDialogButtonBox.StandardButton.Open).click)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def _swap(self) -> None:
        self.files.reverse()
        self._list_dtypes()

    def _raw_tensors(self, dtype: DType) -> list[Tensor]:
        """The files that the list is about. The first must fit; the other may be given another dtype."""
        first, *others = (file for file in self.chosen(dtype) if file.path in self.raw)
        tensors = [self._open(first)]
        with suppress(*EXPECTED):
            tensors += [each for each in map(self._open, others) if each.dtype is tensors[0].dtype]
        return tensors

    def _list_dtypes(self) -> None:
        roles = _("Actual"), _("Golden")
        self.names.setText("\n".join(f"{role}: {file.path}" for role, file in zip(roles, self.files, strict=False)))
        with QSignalBlocker(self.dtypes):
            self.dtypes.clear()
            for dtype in DTYPES.values():
                with suppress(*EXPECTED):
                    self.dtypes.addTopLevelItem(item := _Preview(*self._raw_tensors(dtype)))
                    if dtype is self._dtype:
                        self.dtypes.setCurrentItem(item)
        self.dtypes.resizeColumnToContents(_NAME)
        self._validate()

    def _take_dtype(self) -> None:
        self._dtype = next((DTYPES[item.text(_NAME)] for item in self.dtypes.selectedItems()), None)
        self._validate()

    def _validate(self) -> None:
        tensor = None
        try:
            tensor = self._chosen_tensor()
            self.status.setText(tensor_text(tensor) if tensor else _("Choose the dtype whose values look right."))
        except EXPECTED as error:
            self.status.setText(explain(error))
        self.buttons.button(QDialogButtonBox.StandardButton.Open).setEnabled(bool(tensor))
        if tensor and not self.shape.currentText():
            self._offer_shapes(tensor.size)

    def _chosen_tensor(self) -> Tensor | None:
        if not self.dtypes.topLevelItemCount():
            self._raw_tensors(self._dtype or FLOAT32)  # fails, and says what would fit
        if not self.dtypes.selectedItems():
            return None
        tensors = list(map(self._open, self.chosen()))
        return aligned(*tensors)[0] if len(tensors) == 2 else tensors[0]

    def _offer_shapes(self, size: int) -> None:
        widths = [width for width in _OFFERED_WIDTHS if width < size and size % width == 0]
        with QSignalBlocker(self.shape):
            self.shape.clear()
            self.shape.addItems([f"{size // width}, {width}" for width in widths])
            self.shape.setCurrentIndex(-1)
