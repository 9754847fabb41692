"""The selected element, and the ways to move it from one mismatch to another."""

from contextlib import suppress

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QInputDialog, QWidget

from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.diff.verdict.mismatches import mismatch_number, neighbouring_mismatch, worst_mismatch
from ascend_gui.errors import EXPECTED, UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.shapes import format_shape, parse_shape
from ascend_gui.window.state.commands import Command
from ascend_gui.window.state.session import Session, ignore_failure
from ascend_gui.window.widgets.basics import button, fill_row, label


class Navigator(QWidget):
    moved = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.index: int | None = None  # in storage
        self.arrangement: Layout | None = None
        self.comparison: Comparison | None = None
        self.back, self.forward = button("◀", _("Previous mismatch (Shift+F3)")), button("▶", _("Next mismatch (F3)"))
        self.count = label()
        self.back.clicked.connect(self.previous)
        self.forward.clicked.connect(self.next)
        fill_row(self, self.back, self.count, self.forward)

    def commands(self) -> list[Command]:
        return [
            Command("go.next", _("Next mismatch"), self.next, ("F3",)),
            Command("go.previous", _("Previous mismatch"), self.previous, ("Shift+F3",)),
            Command("go.worst", _("Worst mismatch"), self.worst, ("F4",)),
            Command("go.go_to", _("Go to index…"), self.ask_index, ("Ctrl+G",)),
        ]

    def start(self, arrangement: Layout | None, comparison: Comparison | None) -> None:
        """The selection goes to the first mismatch, unless the shape is the same and its element still fails."""
        self.session.runner.cancel("navigation")
        if arrangement and arrangement != self.arrangement:
            self.arrangement, self.index = arrangement, None
        self.comparison = comparison
        if comparison and comparison.first_mismatch is not None and not self._still_fails(comparison):
            self.index = comparison.pair.layout.offset(comparison.first_mismatch)
        self.setVisible(bool(comparison and comparison.mismatches))
        self._count()

    def _still_fails(self, comparison: Comparison) -> bool:
        with suppress(*EXPECTED):  # a file has changed again, and another comparison follows
            return self.index is not None and bool(comparison.pair.judge_range(self.index, self.index + 1).fails.any())
        return True

    def go(self, index: int | None) -> None:
        if index is None:
            self.session.said.emit(_("There are no more mismatches that way."))
        elif self.arrangement and index < self.arrangement.size:
            self.index = index
            self._count()
            self.moved.emit()

    def next(self) -> None:
        self._step(1)

    def previous(self) -> None:
        self._step(-1)

    def worst(self) -> None:
        if self.comparison and self.comparison.mismatches:
            self.session.runner.start("navigation", worst_mismatch(self.comparison), self.go)

    def ask_index(self) -> None:
        text, given = QInputDialog.getText(
            self.window(), _("Go to index"), _("Coordinates such as 3,17, or a flat index:")
        )
        if given and self.arrangement:
            try:
                self.go(_index(text, self.arrangement))
            except UserError as error:
                self.session.failed.emit(str(error))

    def _step(self, direction: int) -> None:
        if self.comparison:
            start = -1 if self.index is None else self.index
            self.session.runner.start("navigation", neighbouring_mismatch(self.comparison, start, direction), self.go)

    def _count(self) -> None:
        self.session.runner.cancel("count")
        if self.comparison and self.index is not None:
            self.session.runner.start(
                "count", mismatch_number(self.comparison, self.index), self._show_number, ignore_failure
            )

    def _show_number(self, number: int | None) -> None:
        assert self.comparison
        shown = "–" if number is None else f"{number:,}"
        self.count.setText(_("{number} of {total:,}").format(number=shown, total=self.comparison.mismatches))


def _index(text: str, layout: Layout) -> int:
    message = _("“{text}” is no place in a tensor of shape {shape}.").format(
        text=text, shape=format_shape(layout.shape)
    )
    try:
        position = parse_shape(text)
    except UserError:
        raise UserError(message) from None
    if len(position) == 1 and position[0] < layout.size:
        return position[0]
    if len(position) != len(layout.shape) or any(at >= size for at, size in zip(position, layout.shape, strict=True)):
        raise UserError(message)
    return layout.offset(position)
