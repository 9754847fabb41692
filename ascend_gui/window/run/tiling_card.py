"""The card with what a project's TilingFunc chose for the last run."""

from html import escape
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from ascend_gui.i18n import _
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import Card, label, row
from ascend_gui.window.widgets.theme import colours

_MOST_ITEMS = 16  # of an array


class TilingCard(Card):
    def __init__(self, session: Session) -> None:
        self.session = session
        self.fields = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.fields.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.fields.setMinimumWidth(1)
        super().__init__(row(label(_("Tiling"), bold=True), label(_("from op_host"), "muted"), None), self.fields)
        session.ran.connect(self.restyle)
        session.opened.connect(self.restyle)
        self.hide()

    def restyle(self) -> None:
        outcome = self.session.result or self.session.stop
        tiling = outcome.tiling if outcome else None
        self.setVisible(tiling is not None)
        if tiling:
            launch = ("blockDim", tiling.block_dim), ("tilingKey", tiling.key), ("workspace", f"{tiling.workspace:,} B")
            rows = (
                f"<tr><td style='color: {colours().muted}'>{escape(name)}<td align=right>{escape(_text(value))}"
                for name, value in (*launch, *tiling.fields.items())
            )
            self.fields.setText(f"<table width=100%>{''.join(rows)}</table>")


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(_text, value[:_MOST_ITEMS])) + ", …" * (len(value) > _MOST_ITEMS) + "]"
    return f"{value:.7g}" if isinstance(value, float) else str(value)
