"""The two lists that say what is compared with what."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFileDialog, QWidget

from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _
from ascend_gui.presenters.sources import GOLDEN
from ascend_gui.tensors.filetypes.containers import open_container
from ascend_gui.tensors.filetypes.members import member_label
from ascend_gui.window.data.inspector import Inspector
from ascend_gui.window.data.reading_dialog import ask_member, ask_readings
from ascend_gui.window.widgets.basics import fill_row, label, tooltip
from ascend_gui.workflows.compare.comparison_set import Source

_LEAST_CHARACTERS, _MOST_CHARACTERS = 8, 16  # as wide as X, so more of a usual name


class SourceBar(QWidget):
    def __init__(self, inspector: Inspector) -> None:
        super().__init__()
        self.inspector = inspector
        self.actual, self.golden, self.against = QComboBox(), QComboBox(), label(_("against"), "muted")
        fill_row(self, self.actual, self.against, self.golden)
        for box, name in ((self.actual, _("Actual")), (self.golden, _("Golden"))):
            box.setAccessibleName(name)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(_LEAST_CHARACTERS)
            box.activated.connect(self._choose)
        inspector.listed.connect(self._list)

    def _list(self) -> None:
        inspector = self.inspector
        self.setVisible(bool(inspector.sources or inspector.spec))
        checked, request = inspector.session.checked, inspector.request
        is_computed = checked and checked.config.reference and not any(each.key == GOLDEN for each in inspector.sources)
        for box, chosen, absent in (
            (self.actual, request.actual, _("no result")),
            (self.golden, request.golden, _("no golden yet") if is_computed else _("no golden")),
        ):
            box.clear()
            for source in inspector.sources:
                box.addItem(source.label, source.key)
            box.addItem(absent, "")
            box.addItem(_("Other file…"))
            box.setCurrentIndex(box.findData(chosen.key if chosen else ""))
            box.setToolTip(tooltip(str(chosen.path or chosen.description) if chosen else ""))
            self._fit(box)

    def _fit(self, box: QComboBox) -> None:
        """Make the box as wide as the chosen name, and its list as wide as the longest."""
        metrics = box.fontMetrics()
        characters = metrics.horizontalAdvance(box.currentText()) // metrics.horizontalAdvance("X") + 1
        box.setMinimumContentsLength(min(max(characters, _LEAST_CHARACTERS), _MOST_CHARACTERS))
        box.view().setMinimumWidth(box.view().sizeHintForColumn(0))

    def _choose(self) -> None:
        keys = [box.currentData() for box in (self.actual, self.golden)]
        actual, golden = (self._other_file() if key is None else key for key in keys)
        if actual is not None and golden is not None:
            self.inspector.choose(actual, golden)
        self._list()

    def _other_file(self) -> str | None:
        name, _filter = QFileDialog.getOpenFileName(self, _("Open"), str(self.inspector.folder))
        inspector, path = self.inspector, Path(name)
        try:
            if name and inspector.spec and (member := ask_member(self, open_container(path))) != "":
                inspector.add_file(path, member)
            elif name and not inspector.spec and (readings := ask_readings(self, [path])):
                inspector.add_source(partial(Source.of_file, *readings[0]))
                member = readings[0].reading.member
            else:
                return None
        except EXPECTED as error:
            inspector.session.failed.emit(explain(error))
            return None
        return member_label(str(path), member or "")
