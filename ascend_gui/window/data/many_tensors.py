"""The table of the Data tab, for two containers or folders or for a config's outputs. A click opens a pair."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QComboBox, QSplitter

from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DTYPES
from ascend_gui.tensors.filetypes.containers import open_container
from ascend_gui.tensors.filetypes.reading import Inputs
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.window.data.inspector import Inspector
from ascend_gui.window.data.table_panel import TablePanel
from ascend_gui.window.state.polling import PollTimer
from ascend_gui.window.widgets.basics import captioned, row
from ascend_gui.workflows.compare.comparison_set import Source
from ascend_gui.workflows.compare.many import TableComparison
from ascend_gui.workflows.compare.table import Table, TableRow

_CHANNEL = "table"
_SYNC_MS = 250


class ManyTensors(QObject):
    changed = Signal()  # `complete_table` is new

    def __init__(self, place: QSplitter, inspector: Inspector) -> None:
        """The table goes first in `place`. It is made on first use, which keeps the start fast."""
        super().__init__(place)
        self.place, self.inspector, self.session = place, inspector, inspector.session
        self.panel: TablePanel | None = None
        self.comparison: TableComparison | None = None
        self.complete_table: Table | None = None
        self.row: TableRow | None = None
        self.lists_outputs = False
        self._timer = PollTimer(self, self._sync, _SYNC_MS)
        inspector.rule_changed.connect(self._restart)
        inspector.left_loose.connect(self.close)
        inspector.worked.connect(self._list_outputs)

    def open(self, inputs: Inputs) -> None:
        self.row = None
        self.inspector.open_loose([_note(_("Click a row of the table to see its tensors."))])
        self._start(inputs)

    def toggle_outputs(self) -> None:
        self.lists_outputs = not self.lists_outputs
        self._list_outputs()

    def _list_outputs(self) -> None:
        if self.comparison or not (self.panel or self.lists_outputs):
            return
        panel = self.panel or self._make_panel()
        panel.setVisible(is_wanted := self.lists_outputs and self.inspector.spec is not None)
        if is_wanted and (table := self.inspector.comparisons.output_table()).rows != panel.table.rows:
            panel.show_table(table)
            for widget in (panel.headline, self._dtype_field):  # the card gives a config's verdict
                widget.hide()

    def close(self) -> None:
        self.session.runner.cancel(_CHANNEL)
        self._timer.stop()
        self.comparison = self.complete_table = None
        self._list_outputs()

    def compare_again(self) -> None:
        """The files of a table are too many to watch, so they are listed again only on request."""
        if self.comparison:
            inputs = self.comparison.inputs
            try:
                containers = [open_container(each.path) if each.path else each for each in inputs.containers]
                self._start(replace(inputs, containers=containers))
            except EXPECTED as error:
                self.session.failed.emit(explain(error))

    def _restart(self) -> None:
        if self.comparison:
            self._start(self.comparison.inputs)

    def _start(self, inputs: Inputs) -> None:
        panel = self.panel or self._make_panel()
        self.comparison, self.complete_table = TableComparison(inputs, self.inspector.comparisons.rule or Rule()), None
        panel.show_table(self.comparison.table, is_complete=False)
        panel.show()
        panel.headline.show()
        self.dtype_box.setCurrentText(inputs.like.dtype.name if inputs.like.dtype else "")
        self._timer.start()
        self.session.runner.start(_CHANNEL, self.comparison.fill(), self._finish, self._fail)
        self._sync()
        self.changed.emit()

    def _make_panel(self) -> TablePanel:
        self.panel, self.dtype_box = TablePanel(), QComboBox()
        self.dtype_box.addItems(["", *DTYPES])
        self.dtype_box.activated.connect(self._choose_dtype)
        self._dtype_field = row(captioned(_("Dtype of raw files"), self.dtype_box), None)
        self.panel.column.insertWidget(2, self._dtype_field)
        self.panel.chosen.connect(self._open_row)
        self.place.insertWidget(0, self.panel)
        self.place.setSizes([1000, 1000])
        return self.panel

    def _sync(self, *, is_complete: bool = False) -> None:
        if self.panel and self.comparison:
            self.panel.sync(is_complete=is_complete)
            self._dtype_field.setVisible(self.comparison.needs_dtype or bool(self.comparison.inputs.like.dtype))

    def _finish(self, table: Table) -> None:
        """The row on show stays. Otherwise the first divergence is opened, or the first row that fails."""
        assert self.panel
        self._timer.stop()
        self._sync(is_complete=True)
        self.complete_table, name = table, self.row and self.row.name
        ranks = [(each.name != name, each is not table.divergence, each.passes is not False) for each in table.rows]
        self.panel.select(ranks.index(min(ranks)))
        self.changed.emit()

    def _fail(self, reason: str) -> None:
        assert self.panel
        self._timer.stop()
        self._sync()
        self.panel.headline.setText(f"{_('No verdict')}: {reason}")

    def _choose_dtype(self) -> None:
        assert self.comparison
        inputs = self.comparison.inputs
        self._start(replace(inputs, like=replace(inputs.like, dtype=DTYPES.get(self.dtype_box.currentText()))))

    def _open_row(self, entry: TableRow) -> None:
        if not self.comparison:
            assert self.panel and self.session.checked
            self.session.select(self.session.checked.config.outputs[self.panel.table.rows.index(entry)].path)
            return
        self.row = entry
        sources = [
            Source(role, f"{entry.name} ({role})", (id(entry), role), open_side)
            for role, open_side in zip((_("Actual"), _("Golden")), entry.sides, strict=True)
            if open_side
        ]
        if not sources:
            self.inspector.show_row([_note(f"{entry.name}: {entry.cells()[2]}. {entry.message}")])
        else:
            self.inspector.show_row([partial(replace, source) for source in sources])


def _note(text: str) -> Callable[[], Source]:
    """A source with no tensor, which says why."""

    def refuse() -> Tensor:
        raise UserError(text)

    return lambda: Source("note", _("nothing"), text, refuse)
