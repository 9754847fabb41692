"""The toolbar's field for a formula or a function. It edits the config's `reference` key."""

import re
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import QFileDialog, QLineEdit, QListWidget, QMenu, QWidget

from ascend_gui.bundled import resource
from ascend_gui.config.edits import remove, set_value
from ascend_gui.config.reference import LIBRARIES, FormulaError, argument_names, function_in, parse_formula
from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.i18n import _
from ascend_gui.window.state.commands import Command, fill_menu
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import label, tooltip
from ascend_gui.window.widgets.chooser import choose
from ascend_gui.window.widgets.theme import monospace
from ascend_gui.workflows.configs.kernels import kernels_in
from ascend_gui.workflows.configs.usual_formulas import fitting_formulas, offered_formula

_PATH = ("reference",)
_MAX_NAMES = 8  # on show
_STEPS = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}
_WORD = re.compile(r"(?<![\w.])[^\W\d][\w.]*$")


class GoldenField(QLineEdit):
    """Enter runs the config. In an empty field, Enter takes the formula that is offered."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setEnabled(False)
        self.session, self.offer, self._stored = session, "", ""
        self.setAcceptDrops(False)
        self.setToolTip(
            tooltip(_("A NumPy formula over the inputs and attrs, or FILE.py:FUNC. It replaces the golden files."))
        )
        self.menu = QMenu(self)
        self.addAction(
            QIcon(QIcon(str(resource("icons/down.svg"))).pixmap(8, 8)), self.ActionPosition.TrailingPosition
        ).triggered.connect(self._pop_up)
        self.error = label(tone="bad", wrap=True)
        self.error.setObjectName("card")
        self.error.setContentsMargins(6, 3, 6, 3)
        self.names = QListWidget(self)  # to complete; QCompleter's popup crashes PySide6 when it is collected
        self.names.setObjectName("card")
        self.names.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.names.hide()
        self.names.itemClicked.connect(self._complete)
        self.textEdited.connect(self._suggest)
        self.restyle()
        session.changed.connect(self._follow)

    def restyle(self) -> None:
        self.setFont(monospace())
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 9)

    def commands(self) -> list[Command]:
        return [
            Command("data.formula", _("Type the golden's formula"), self.focus, ("Ctrl+Shift+F",), self.isEnabled),
            Command("data.formulas", _("Golden from a common operator…"), self._choose_formula, (), self.isEnabled),
            Command("data.function", _("Golden from a Python function…"), self._choose_function, (), self.isEnabled),
        ]

    def focus(self) -> None:
        self.setFocus()
        self.selectAll()

    def use(self, reference: str) -> None:
        """Stores a reference that the user typed or chose, which is therefore trusted."""
        session = self.session
        document = session.document
        session.typed_references.add(reference)
        session.edit(
            set_value(document, _PATH, reference) if reference else remove(document, _PATH), _("Change the golden")
        )
        self.setText(reference)

    def event(self, event: QEvent) -> bool:
        """Esc is this field's own, not the window's shortcut."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.key() == Qt.Key.Key_Escape
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        names, key = self.names, Qt.Key(event.key())
        is_completing, is_enter = names.isVisible(), key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_completing and key in _STEPS:
            names.setCurrentRow(min(max(names.currentRow() + _STEPS[key], 0), names.count() - 1))
            return
        if is_completing and is_enter and names.currentRow() >= 0:
            self._complete()
            return
        names.hide()
        if is_enter:
            self._enter()
        elif key == Qt.Key.Key_Escape and not is_completing:
            self.setText(self._stored)
            self.error.hide()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab completes a name while there is one to complete."""
        if forward and self.names.isVisible():
            self._complete()
            return True
        return super().focusNextPrevChild(forward)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """A wrong formula is stored too, so that nothing typed is lost. The list of problems then reports it."""
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.error.hide()
            self.names.hide()
            self._store()

    def _store(self) -> None:
        if self.isEnabled() and (text := self.text().strip()) != self._stored:
            self.use(text)

    def _enter(self) -> None:
        checked, text = self.session.checked, self.text()
        assert checked
        if not text.strip() and not self._stored:
            self.setText(text := self.offer)
        try:
            if text.strip() and not function_in(text, checked.workspace.folder):
                parse_formula(text, argument_names(checked.config))
        except FormulaError as error:
            start, end = error.span
            self.setSelection(start, end - start)
            self._show_error(str(error))
            return
        self._store()
        if text.strip():
            self.session.command_wanted.emit("run.run")

    def _show_error(self, message: str) -> None:
        self.error.setText(message)
        width = min(self.error.fontMetrics().horizontalAdvance(message) + 24, self.window().width() // 2)
        self._show_below(self.error, width, self.error.heightForWidth(width))

    def _show_below(self, widget: QWidget, width: int, height: int) -> None:
        window = self.window()
        corner = self.mapTo(window, self.rect().bottomLeft())
        widget.setParent(window)
        widget.setGeometry(min(corner.x(), window.width() - width), corner.y() + 3, width, height)
        widget.show()
        widget.raise_()

    def _word(self) -> str:
        found = _WORD.search(self.text()[: self.cursorPosition()])
        return found[0] if found else ""

    def _suggest(self) -> None:
        self.error.hide()
        checked, word = self.session.checked, self._word()
        assert checked
        numpy = [f"np.{name}" for name in dir(np) if name[0] != "_"] if word.startswith("np.") else []
        names = [
            name for name in (*argument_names(checked.config), *LIBRARIES, *numpy) if word and name.startswith(word)
        ]
        self.names.clear()
        self.names.addItems(names)
        self.names.hide()
        if names and names != [word]:
            self._show_below(self.names, self.width(), self.names.sizeHintForRow(0) * min(len(names), _MAX_NAMES) + 4)

    def _complete(self) -> None:
        length, name = len(self._word()), self.names.item(max(self.names.currentRow(), 0)).text()
        self.setSelection(self.cursorPosition() - length, length)
        self.insert(name)
        self.names.hide()

    def _pop_up(self) -> None:
        offers = [Command("data.offer", self.offer, partial(self._use_and_run, self.offer))] if self.offer else []
        files = Command("data.files", _("Use the golden files"), partial(self.use, ""), (), lambda: bool(self._stored))
        fill_menu(self.menu, [*offers, *self.commands()[1:], files])
        self.menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def _use_and_run(self, reference: str) -> None:
        self.use(reference)
        self.session.command_wanted.emit("run.run")

    def _choose_formula(self) -> None:
        assert self.session.checked
        rows = sorted(fitting_formulas(self.session.checked.config))
        if (chosen := choose(self.window(), _("Formulas that take this config's inputs"), rows)) is not None:
            self._use_and_run(rows[chosen][1])

    def _choose_function(self) -> None:
        assert self.session.checked
        workspace = self.session.checked.workspace
        name, _filter = QFileDialog.getOpenFileName(
            self, _("Choose a file"), str(workspace.folder), _("Python files (*.py)")
        )
        try:
            if name and not (functions := kernels_in(Path(name))):
                raise UserError(_("{file} has no function to run. Choose another file.").format(file=name))
            if name:
                chosen = choose(self.window(), name, [(each, "") for each in functions]) if functions[1:] else 0
                if chosen is not None:
                    self.use(f"{workspace.spelling(Path(name))}:{functions[chosen]}")
        except EXPECTED as error:
            self.session.failed.emit(explain(error))

    def _follow(self) -> None:
        checked = self.session.checked
        self.offer = offered_formula(checked.config) if checked else ""
        self.setPlaceholderText(_("try {formula}").format(formula=self.offer) if self.offer else _("formula"))
        if (stored := checked.config.reference if checked else "") != self._stored or not self.hasFocus():
            self._stored = stored
            self.setText(stored)
            self.setCursorPosition(0)
        self.setEnabled(bool(checked and isinstance(checked.document.root.value, dict)))
