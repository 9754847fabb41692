"""What can be done to the selected tensors and attrs. Each action is one undo step."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog

from ascend_gui.config import edits, entries
from ascend_gui.config.document import Document, Edit
from ascend_gui.config.model import TENSOR_SECTIONS, Direction, TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.i18n import _, ngettext
from ascend_gui.window.commands import Command
from ascend_gui.window.editor.chooser import choose
from ascend_gui.window.editor.delegate import Entered
from ascend_gui.window.editor.fields import as_text, field_at
from ascend_gui.window.editor.tree import ConfigTree
from ascend_gui.window.session import Session
from ascend_gui.window.widgets import Banner
from ascend_gui.workflows.check import Checked

_SHARED_KEYS = ("shape", "dtype", "format")


class EntryActions(QObject):
    offered = Signal()

    def __init__(self, session: Session, tree: ConfigTree) -> None:
        super().__init__(tree)
        self.session, self.tree = session, tree
        self.offer = Banner(calm=True)
        self.carried: dict[JsonPath, object] = {}
        tree.delegate.entered.connect(self._enter)
        tree.delegate.browsed.connect(self.browse)
        session.opened.connect(self._withdraw)
        session.history.indexChanged.connect(self._withdraw)

    def adding_commands(self) -> list[Command]:
        return [
            Command(
                "edit.add_input",
                _("Add input"),
                partial(self.add_tensor, "input"),
                ("Ctrl+Shift+I",),
                self._is_sound,
                True,
            ),
            Command(
                "edit.add_output",
                _("Add output"),
                partial(self.add_tensor, "output"),
                ("Ctrl+Shift+O",),
                self._is_sound,
            ),
            Command("edit.add_attr", _("Add attr…"), self.add_attr, ("Ctrl+Shift+A",), self._is_sound),
        ]

    def commands(self) -> list[Command]:
        def on_rows(
            name: str,
            title: str,
            run: Callable[[], object],
            key: str,
            enabled: Callable[[], object],
            starts_group: bool = False,
        ) -> Command:
            return Command(
                f"edit.{name}",
                title,
                run,
                (key,),
                lambda: self._is_sound() and bool(enabled()),
                starts_group,
                self.tree,
            )

        def kind(
            name: str,
            title: str,
            change: Callable[[Document, TensorSpec], Edit],
            key: str,
            suits: Callable[[TensorSpec], bool],
        ) -> Command:
            return on_rows(
                name,
                title,
                partial(self._convert, change, title),
                key,
                lambda: any(map(suits, self._tensor())),
                name == "scalar",
            )

        return [
            on_rows("duplicate", _("Duplicate"), self.duplicate, "Ctrl+D", self._entries, True),
            on_rows("remove", _("Remove"), self.remove, "Del", self._removable),
            on_rows("up", _("Move up"), partial(self.move, -1), "Alt+Up", partial(self._neighbour, -1)),
            on_rows("down", _("Move down"), partial(self.move, 1), "Alt+Down", partial(self._neighbour, 1)),
            on_rows(
                "shape",
                _("Set shape"),
                partial(self._edit_all, "shape"),
                "Ctrl+L",
                partial(self._selected, "shape"),
                True,
            ),
            on_rows(
                "dtype", _("Set dtype"), partial(self._edit_all, "dtype"), "Ctrl+T", partial(self._selected, "dtype")
            ),
            on_rows("browse", _("Choose file…"), self.browse, "Ctrl+B", self._file_field),
            on_rows(
                "carry", _("Carry the change to the other tensors"), self.carry, "Ctrl+Return", lambda: self.carried
            ),
            kind(
                "scalar",
                _("Make it a Scalar"),
                entries.to_scalar,
                "Alt+1",
                lambda spec: spec.direction == "input" and not spec.is_scalar,
            ),
            kind("tensor", _("Make it a tensor"), entries.to_tensor, "Alt+2", lambda spec: not spec.is_stored),
            kind("absent", _("Make it absent"), entries.to_absent, "Alt+3", lambda spec: not spec.is_absent),
            on_rows("list", _("Put in a TensorList, or take out"), self.toggle_list, "Alt+4", self._listable),
        ]

    @property
    def _checked(self) -> Checked:
        assert self.session.checked
        return self.session.checked

    def add_tensor(self, direction: Direction) -> None:
        self.session.edit(entries.add_tensor(self.session.document, direction), _("Add tensor"))
        config = self._checked.config
        self.tree.begin_editing((*(config.inputs if direction == "input" else config.outputs)[-1].path, "name"))

    def add_attr(self) -> None:
        """A built-in operator offers those of its own that the config lacks."""
        checked, document = self._checked, self.session.document
        given = {attr.name for attr in checked.config.attrs}
        lacking = [attr for attr in (checked.operator.attrs if checked.operator else ()) if attr.name not in given]
        rows = [*((attr.name, _(attr.help)) for attr in lacking), (_("Other"), _("An attr with a name of your own."))]
        if (chosen := choose(self.tree, _("Add attr"), rows) if lacking else 0) is None:
            return
        attr = lacking[chosen] if chosen < len(lacking) else None
        edit = edits.set_attr(document, attr.name, attr.dtype, attr.default) if attr else entries.add_attr(document)
        self.session.edit(edit, _("Add attr"))
        self.tree.begin_editing((*self._checked.config.attrs[-1].path, "value" if attr else "name"))

    def duplicate(self) -> None:
        paths = self._entries()
        self.session.edit(entries.duplicate(self.session.document, *paths), _("Duplicate"))
        self.tree.go_to(_shifted(min(paths), 1))

    def remove(self) -> None:
        paths = self._removable()
        self.session.edit(edits.remove(self.session.document, *paths), _("Remove"))
        first = paths[0]
        is_gone = isinstance(first[-1], int) and first[-1] and not self.session.document.root.find(first)
        self.tree.go_to(_shifted(first, -1) if is_gone else first)

    def move(self, step: int) -> None:
        if other := self._neighbour(step):
            self.session.edit(edits.swap(self.session.document, self._entries()[0], other), _("Move"))
            self.tree.go_to(other)

    def toggle_list(self) -> None:
        path, document = self._listable(), self.session.document
        change = edits.unwrap if isinstance(document.value_at(path), list) else edits.wrap
        self.session.edit(change(document, path), _("Change TensorList"))
        self.tree.go_to(path)

    def browse(self) -> None:
        if path := self._file_field():
            workspace = self._checked.workspace
            start = workspace.folder / as_text(self.session.document.value_at(path) or "")
            name, _filter = QFileDialog.getOpenFileName(self.tree, _("Choose a file"), str(start))
            if name:  # in full, which is what ascendebug asks for, and cannot be shadowed by generated data
                self._enter(Entered(path, Path(name).as_posix()))

    def carry(self) -> None:
        self.session.edit(edits.set_values(self.session.document, self.carried), _("Change the other tensors"))

    def _enter(self, entered: Entered) -> None:
        """A shape, dtype or format goes to all the selected tensors, and is offered to those that had the same."""
        path, value, document = entered.path, entered.value, self.session.document
        key, old = path[-1], document.value_at(path)
        is_shared = key in _SHARED_KEYS and path[0] in TENSOR_SECTIONS
        selected = self._selected(str(key)) if is_shared else []
        paths = dict.fromkeys(selected if path in selected else [path], value)
        others = [spec for spec in self._checked.config.tensors if is_shared and (*spec.path, key) not in paths]
        peers = [spec for spec in others if old not in (None, value) and document.value_at((*spec.path, key)) == old]
        self.session.edit(edits.set_values(document, paths), _("Change {key}").format(key=key))
        if peers and value is not None:
            self.carried = {(*spec.path, key): value for spec in peers}
            names = ", ".join(spec.name for spec in peers[:4]) + ("…" if peers[4:] else "")
            message = ngettext("{names} also has {old}.", "{names} also have {old}.", len(peers))
            self.offer.announce(message.format(names=names, old=as_text(old)), {_("Change too"): self.carry})
            self.offer.buttons[0].setToolTip("Ctrl+Enter")
            self.offered.emit()

    def _withdraw(self) -> None:
        self.carried = {}
        self.offer.hide()

    def _edit_all(self, key: str) -> None:
        self.tree.begin_editing(self._selected(key)[0], keep_selection=True)

    def _convert(self, change: Callable[[Document, TensorSpec], Edit], title: str) -> None:
        for spec in self._tensor():
            self.session.edit(change(self.session.document, spec), title)

    def _is_sound(self) -> bool:
        return self.session.has_config() and isinstance(self.session.document.root.value, dict)

    def _removable(self) -> list[JsonPath]:
        """Any selected member but the headings, which hold too much for one key press."""
        root = self.session.document.root
        headings = {row.path for row in self.tree.rows}
        return [path for path in self.tree.selected_paths() if path not in headings and root.find(path)]

    def _entries(self) -> list[JsonPath]:
        return [path for path in self._removable() if isinstance(path[-1], int)]

    def _neighbour(self, step: int) -> JsonPath | None:
        paths = self._entries()
        other = _shifted(paths[0], step) if len(paths) == 1 else None
        return other if other and other[-1] != -1 and self.session.document.root.find(other) else None

    def _selected(self, key: str) -> list[JsonPath]:
        """That key of each selected tensor. A selected list or heading stands for all in it."""
        paths = set(self.tree.selected_paths())
        return [
            (*spec.path, key)
            for spec in self._checked.config.tensors
            if paths & {spec.path[:1], spec.path[:2], spec.path, (*spec.path, key)}
            and (key == "dtype" or spec.is_stored or (spec.path in paths and len(paths) == 1 and not spec.is_scalar))
        ]

    def _tensor(self) -> list[TensorSpec]:
        """The selected one, if it is alone."""
        paths = self.tree.selected_paths()
        return [spec for spec in self._checked.config.tensors if [spec.path] == paths]

    def _listable(self) -> JsonPath:
        paths = self._entries()
        is_tensor = len(paths) == 1 and paths[0][0] in TENSOR_SECTIONS
        return paths[0][:2] if is_tensor and self.session.document.value_at(paths[0][:2]) else ()

    def _file_field(self) -> JsonPath | None:
        if (path := self.tree.current_field()) and field_at(self._checked, path).is_file:
            return path
        return next(((*spec.path, "data_file") for spec in self._tensor() if spec.is_stored), None)


def _shifted(path: JsonPath, step: int) -> JsonPath:
    return (*path[:-1], int(path[-1]) + step)
