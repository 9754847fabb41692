"""What was found for one case, and where. What nothing states is marked, and can be typed in."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from ascend_gui.config.entries import Entry
from ascend_gui.config.importers.templates import members
from ascend_gui.config.values import attr_dtype, typed_value
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import dtype_named
from ascend_gui.tensors.shapes import parse_shape
from ascend_gui.window.editor.fields import as_text
from ascend_gui.window.widgets.basics import tooltip
from ascend_gui.window.widgets.theme import colours
from ascend_gui.workflows.folders.drafts import Draft, reshape_outputs, take_shape

TYPE, VALUE = 1, 2


class FindingsTable(QTableWidget):
    edited = Signal()
    refused = Signal(str)  # why what was typed cannot be used; empty once it can

    def __init__(self) -> None:
        super().__init__(0, 5)
        self.draft, self.home = Draft("", {}), Path()
        self.setHorizontalHeaderLabels([_("Name"), _("Type"), _("Shape / value"), _("Found in"), _("Data")])
        self.setAccessibleName(_("What was found"))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setSectionResizeMode(4, QHeaderView.ResizeMode.Stretch)
        self.itemChanged.connect(self._take, Qt.ConnectionType.QueuedConnection)

    @property
    def entries(self) -> list[Entry]:
        return [*self.draft.entries, *self.draft.config.get("attrs", ())]

    def show_draft(self, draft: Draft, home: Path) -> None:
        """Paths are shown relative to `home`."""
        self.draft, self.home = draft, home
        with QSignalBlocker(self):
            self.setRowCount(len(self.entries))
            self.setVerticalHeaderLabels([*map(self._role, self.entries)])
            for row, entry in enumerate(self.entries):
                is_guess = entry["name"] in draft.guessed
                value = entry.get("shape") or entry.get("data_value", entry.get("value"))
                origin = _("nowhere: a guess") if is_guess else draft.origins.get(entry["name"], "")
                texts = (
                    entry["name"],
                    entry["dtype"],
                    "" if value is None else as_text(value),
                    origin,
                    self._data(entry),
                )
                for column, text in enumerate(texts):
                    item = self.item(row, column) or QTableWidgetItem()
                    item.setText(text)
                    item.setToolTip(tooltip(text))
                    tone = "warning" if is_guess and column in (VALUE, 3) else "muted" if column > VALUE else "text"
                    item.setForeground(QColor(getattr(colours(), tone)))
                    editable = Qt.ItemFlag.ItemIsEditable
                    is_editable = column == VALUE or (column == TYPE and "shape" in entry)
                    item.setFlags(item.flags() | editable if is_editable else item.flags() & ~editable)
                    if not item.tableWidget():
                        self.setItem(row, column, item)

    def _is_input(self, entry: Entry) -> bool:
        return any(entry is each for each in members(self.draft.config["inputs"]))

    def _role(self, entry: Entry) -> str:
        return _("attr") if "shape" not in entry else _("input") if self._is_input(entry) else _("output")

    def _data(self, entry: Entry) -> str:
        config, is_input = self.draft.config, self._is_input(entry)
        if not entry.get("shape"):
            return _("absent") if "shape" in entry and "data_value" not in entry else ""
        if config.get("reference") and not (is_input and Path(entry["data_file"] or "").is_absolute()):
            text = _("generated in memory") if is_input else _("the reference")
        elif config["gen_data"]:
            text = _("{file}, by the script").format(file=entry["data_file"])
        elif entry["data_file"]:
            text = relative(Path(entry["data_file"]), self.home)
        else:
            text = _("generated in memory") if is_input else _("no golden")
        device = None if is_input else self.draft.device_outputs.get(entry["name"])
        return _("{golden}; a device wrote {file}").format(golden=text, file=device.name) if device else text

    def _take(self, item: QTableWidgetItem) -> None:
        draft, entry, text = self.draft, self.entries[item.row()], item.text()
        try:
            if item.column() == TYPE:
                entry["dtype"] = dtype_named(text).name
            elif "shape" not in entry or "data_value" in entry:
                entry["data_value" if "shape" in entry else "value"] = typed_value(
                    text, attr_dtype(entry["dtype"]) or ""
                )
            else:
                take_shape(draft, entry, list(parse_shape(text)) or [1])
            if item.column() == VALUE:
                draft.guessed.discard(entry["name"])
                draft.origins[entry["name"]] = _("typed")
                reshape_outputs(draft)
            self.refused.emit("")
        except UserError as error:
            self.refused.emit(str(error))
        self.show_draft(draft, self.home)
        self.edited.emit()


def relative(file: Path, home: Path) -> str:
    return (file.relative_to(home) if file.is_relative_to(home) else file).as_posix()
