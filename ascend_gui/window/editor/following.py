"""When an axis changes, a built-in operator's outputs follow it, and so does the data that we generated."""

from PySide6.QtCore import QObject

from ascend_gui.config.document import Document, Edit
from ascend_gui.config.edits import combined, set_values
from ascend_gui.i18n import _
from ascend_gui.window.editor.axis_fields import Typed
from ascend_gui.window.state.session import Session
from ascend_gui.workflows.configs.check import derived_shapes
from ascend_gui.workflows.configs.generate import Written, outdated_inputs, regenerate


class Following(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self._texts: set[str] = (
            set()
        )  # of the config before and after each change of an axis, so that Undo is followed too
        session.opened.connect(self._texts.clear)
        session.history.indexChanged.connect(self._regenerate)

    def edit(self, typed: Typed) -> None:
        document = self.session.document
        if not typed.resizes:
            self.session.edit(typed.change(document), _("Change the sweep"))
            return
        edit = combined(document, typed.change, self._derive_outputs)
        self._texts.update((document.text, document.apply(edit).text))
        self.session.edit(edit, _("Change an axis"))

    def _derive_outputs(self, document: Document) -> Edit:
        assert self.session.checked
        return set_values(document, derived_shapes(self.session.checked.with_document(document)))

    def _regenerate(self) -> None:
        checked = self.session.checked
        if checked and checked.document.text in self._texts and outdated_inputs(checked):
            self.session.runner.start("generate", regenerate(checked), self._written)

    def _written(self, written: Written) -> None:
        self.session.recheck()
        self.session.said.emit(_("Wrote {files}").format(files=", ".join(map(str, written.files))))
