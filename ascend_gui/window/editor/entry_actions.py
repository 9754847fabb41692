"""What can be done to the selected tensors and attrs. Each action is one undo step."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog

from ascend_gui.config import edits, entries
from ascend_gui.config.document import Document, Edit
from ascend_gui.config.model import TENSOR_SECTIONS, Direction, TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.i18n import _
from ascend_gui.window.editor.apply_to_others import SHARED_KEYS, ApplyToOthers
from ascend_gui.window.editor.axis_fields import Typed
from ascend_gui.window.editor.delegate import Entered
from ascend_gui.window.editor.fields import as_text, field_at
from ascend_gui.window.editor.following import Following
from ascend_gui.window.editor.tree import ConfigTree
from ascend_gui.window.state.commands import Command
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.chooser import choose
from ascend_gui.workflows.configs.check import CheckedConfig


class EntryActions(QObject):
    def __init__(self, session: Session, tree: ConfigTree, apply_to_others: ApplyToOthers) -> None:
        super().__init__(tree)
        self.session, self.tree, self.apply_to_others = session, tree, apply_to_others
        self.following = Following(session)
        tree.delegate.entered.connect(self._enter)
        tree.delegate.browsed.connect(self.browse)

    def adding_commands(self) -> list[Command]:
        add_input, add_output = partial(self.add_tensor, "input"), partial(self.add_tensor, "output")
        return [
            Command("edit.add_input", _("Add input"), add_input, ("Ctrl+Shift+I",), self._is_sound, starts_group=True),
            Command("edit.add_output", _("Add output"), add_output, ("Ctrl+Shift+O",), self._is_sound),
            Command("edit.add_attr", _("Add attr…"), self.add_attr, ("Ctrl+Shift+A",), self._is_sound),
        ]

    def commands(self) -> list[Command]:
        on_rows, to_kind, apply_to_others = self._on_rows, self._to_kind, self.apply_to_others
        order = [
            on_rows("duplicate", _("Duplicate"), "Ctrl+D", self.duplicate, self._entries),
            on_rows("remove", _("Remove"), "Del", self.remove, self._removable),
            on_rows("up", _("Move up"), "Alt+Up", partial(self.move, -1), partial(self._neighbour, -1)),
            on_rows("down", _("Move down"), "Alt+Down", partial(self.move, 1), partial(self._neighbour, 1)),
        ]
        title = _("Apply the change to the other tensors")
        fields = [
            self._on_field("shape", _("Set shape"), "Ctrl+L"),
            self._on_field("dtype", _("Set dtype"), "Ctrl+T"),
            on_rows("browse", _("Choose file…"), "Ctrl+B", self.browse, self._file_field),
            on_rows("apply_to_others", title, "Ctrl+Return", apply_to_others.apply, lambda: apply_to_others.values),
        ]
        kinds = [
            to_kind("scalar", _("Make it a Scalar"), "Alt+1", entries.to_scalar, _can_become_scalar),
            to_kind("tensor", _("Make it a tensor"), "Alt+2", entries.to_tensor, lambda spec: not spec.is_stored),
            to_kind("absent", _("Omit this tensor"), "Alt+3", entries.to_absent, lambda spec: not spec.is_absent),
            on_rows("list", _("Put in a TensorList, or take out"), "Alt+4", self.toggle_list, self._listable),
        ]
        return [replace(each, starts_group=each is group[0]) for group in (order, fields, kinds) for each in group]

    def _on_rows(
        self, name: str, title: str, keys: str, run: Callable[[], object], subject: Callable[[], object]
    ) -> Command:
        """A command that is enabled while the selection has something for it to act on."""
        return Command(
            f"edit.{name}", title, run, (keys,), lambda: self._is_sound() and bool(subject()), scope=self.tree
        )

    def _on_field(self, key: str, title: str, keys: str) -> Command:
        def run() -> None:
            self.tree.begin_editing(next(self._selected(key)), keep_selection=True)

        return self._on_rows(key, title, keys, run, lambda: any(self._selected(key)))

    def _to_kind(
        self,
        name: str,
        title: str,
        keys: str,
        change: Callable[[Document, TensorSpec], Edit],
        suits: Callable[[TensorSpec], bool],
    ) -> Command:
        def run() -> None:
            if spec := self._tensor():
                self.session.edit(change(self.session.document, spec), title)

        return self._on_rows(name, title, keys, run, lambda: (spec := self._tensor()) and suits(spec))

    @property
    def _checked(self) -> CheckedConfig:
        assert self.session.checked
        return self.session.checked

    def add_tensor(self, direction: Direction) -> None:
        self.session.edit(entries.add_tensor(self.session.document, direction), _("Add tensor"))
        config = self._checked.config
        self.tree.begin_editing((*(config.inputs if direction == "input" else config.outputs)[-1].path, "name"))

    def add_attr(self) -> None:
        """For a built-in operator, offers the attrs that the config lacks."""
        checked, document = self._checked, self.session.document
        given = {attr.name for attr in checked.config.attrs}
        lacking = [attr for attr in (checked.operator.attrs if checked.operator else ()) if attr.name not in given]
        rows = [*((attr.name, _(attr.help)) for attr in lacking), (_("Other"), _("An attr with a name of your own."))]
        chosen = choose(self.tree, _("Add attr"), rows) if lacking else 0
        if chosen is None:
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

    def _enter(self, entered: Entered) -> None:
        """A shape, dtype or format goes to all the selected tensors."""
        path, key = entered.path, entered.path[-1]
        if isinstance(entered.value, Typed):
            self.following.edit(entered.value)
            return
        selected = list(self._selected(str(key))) if key in SHARED_KEYS else []
        values = dict.fromkeys(selected if path in selected else [path], entered.value)
        self.apply_to_others.edit(edits.set_values(self.session.document, values), _("Change {key}").format(key=key))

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

    def _selected(self, key: str) -> Iterator[JsonPath]:
        """That key of each selected tensor that has a use for it. A list or heading stands for all that it shows."""
        paths = set(self.tree.selected_paths())
        for spec in self._checked.config.tensors:
            path = (*spec.path, key)
            if not paths.isdisjoint((path[:1], path[:2], spec.path, path)) and spec.path not in self.tree.filtered_out:
                is_lone_absent = spec.is_absent and paths == {spec.path}
                if key == "dtype" or spec.is_stored or is_lone_absent:
                    yield path

    def _tensor(self) -> TensorSpec | None:
        """The selected entry, if there is exactly one."""
        paths = self.tree.selected_paths()
        return self._checked.config.tensor_at(paths[0]) if len(paths) == 1 else None

    def _listable(self) -> JsonPath:
        paths = self._entries()
        is_tensor = len(paths) == 1 and paths[0][0] in TENSOR_SECTIONS
        return paths[0][:2] if is_tensor and self.session.document.value_at(paths[0][:2]) else ()

    def _file_field(self) -> JsonPath | None:
        if (path := self.tree.current_field()) and field_at(self._checked, path).is_file:
            return path
        spec = self._tensor()
        return (*spec.path, "data_file") if spec and spec.is_stored else None


def _can_become_scalar(spec: TensorSpec) -> bool:
    return spec.direction == "input" and not spec.is_scalar


def _shifted(path: JsonPath, step: int) -> JsonPath:
    return (*path[:-1], int(path[-1]) + step)
