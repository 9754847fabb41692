"""After a tensor's shape, dtype or format has changed, the offer to change the tensors that had the same."""

from PySide6.QtCore import QObject, Signal

from ascend_gui.config.document import Document, Edit
from ascend_gui.config.edits import set_values
from ascend_gui.config.model import TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.i18n import _, ngettext
from ascend_gui.window.editor.fields import as_text
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import Banner

SHARED_KEYS = ("dtype", "format", "shape")
_MAX_NAMED = 4
_LONGEST_NAMES = 16  # characters, on the button


class ApplyToOthers(QObject):
    offered = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.banner = Banner(calm=True, is_narrow=True)
        self.values: dict[JsonPath, object] = {}  # the offered changes
        session.opened.connect(self._withdraw)
        session.history.indexChanged.connect(self._withdraw)

    def edit(self, edit: Edit, title: str) -> None:
        """Makes the edit, then offers it for other tensors that had the same value."""
        assert self.session.checked
        before, tensors = self.session.document, self.session.checked.config.tensors
        self.session.edit(edit, title)
        after = self.session.document
        for spec in tensors:
            old, new = _shared(before, spec), _shared(after, spec)
            if changed := [key for key in old if key in new and old[key] != new[key]]:
                self._offer({key: old[key] for key in changed}, {key: new[key] for key in changed})
                return

    def apply(self) -> None:
        self.session.edit(set_values(self.session.document, self.values), _("Change the other tensors"))

    def _offer(self, old: dict[str, object], new: dict[str, object]) -> None:
        checked = self.session.checked
        assert checked
        peers = [spec for spec in checked.config.tensors if old.items() <= _shared(checked.document, spec).items()]
        if not peers:
            return
        self.values = {(*spec.path, key): value for spec in peers for key, value in new.items()}
        names = ", ".join(spec.name for spec in peers[:_MAX_NAMED]) + ("…" if peers[_MAX_NAMED:] else "")
        message = ngettext("{names} also has {old}.", "{names} also have {old}.", len(peers))
        shown = " ".join(map(as_text, old.values()))
        title = _("Apply to {names}").format(names=names) if len(names) < _LONGEST_NAMES else _("Apply to them")
        self.banner.announce(message.format(names=names, old=shown), {title: self.apply})
        self.banner.buttons[0].setToolTip("Ctrl+Enter")
        self.offered.emit()

    def _withdraw(self) -> None:
        self.values = {}
        self.banner.hide()


def _shared(document: Document, spec: TensorSpec) -> dict[str, object]:
    entry = document.value_at(spec.path) or {}
    return {key: entry[key] for key in SHARED_KEYS if entry.get(key) is not None}
