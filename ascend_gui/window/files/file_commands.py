"""Starting, opening and saving configs."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from ascend_gui.config.document import Document
from ascend_gui.config.entries import Entry
from ascend_gui.config.importers import is_template, read_templates
from ascend_gui.config.importers.templates import Template
from ascend_gui.config.workspace import SCRATCH_PREFIX
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.files import exists
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import run_job
from ascend_gui.operators import all_operators
from ascend_gui.tensors.filetypes import BINARY_SUFFIXES, TEXT_SUFFIXES, is_config
from ascend_gui.tensors.generating import Recipe
from ascend_gui.window.data.loose_files import LooseFiles
from ascend_gui.window.data.recent import Recent
from ascend_gui.window.files.disk_watch import DiskWatch
from ascend_gui.window.state.commands import Command, Submenu
from ascend_gui.window.state.saving_sources import save_sources
from ascend_gui.window.state.session import Session
from ascend_gui.window.state.settings import Settings
from ascend_gui.window.widgets.basics import ask, confirm
from ascend_gui.window.widgets.chooser import choose
from ascend_gui.window.widgets.fields import finish_typing
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.generate import generate_missing
from ascend_gui.workflows.configs.new import config_in, new_config, refuse_source
from ascend_gui.workflows.configs.relocate import ascendebug_command, keep_files_found
from ascend_gui.workflows.configs.samples import copy_samples, start_project

Button = QMessageBox.StandardButton
_MAX_RECENT = 10


class Files(QObject):
    sample_opened = Signal(str)
    folder_wanted = Signal(object)

    def __init__(
        self,
        window: QWidget,
        session: Session,
        loose: LooseFiles,
        settings: Settings,
        disk_watch: DiskWatch,
    ) -> None:
        super().__init__(window)
        self.window, self.session, self.loose = window, session, loose
        self.settings, self.disk_watch = settings, disk_watch
        self.source: Path | None = None  # the template that the open config was made from
        self.put_away: Callable[[], bool] = lambda: False  # keeps the open work elsewhere, if it can
        self._data_folder = Path.cwd()
        self._scratch: list[Path] = []
        session.opened.connect(self._forget_source)
        session.opened.connect(self._note_config)
        session.saved.connect(self._note_config)

    def commands(self) -> list[Command | Submenu]:
        has_config = self.session.has_config
        return [
            Command("file.new", _("New…"), self.new, ("Ctrl+N",)),
            Command("file.open", _("Open…"), self.choose, ("Ctrl+O",)),
            Command("file.open_folder", _("Open folder…"), self.choose_folder, ("Ctrl+K",)),
            Submenu("file.recent", _("Open recent"), self._recent_commands),
            Command("file.save", _("Save"), self._save_edits, ("Ctrl+S",), self.session.can_run, starts_group=True),
            Command("file.save_as", _("Save as…"), self.save_as, ("Ctrl+Shift+S",), has_config),
            Command(
                "file.copy_command", _("Copy ascendebug command"), self.copy_command, (), has_config, starts_group=True
            ),
        ]

    def new(self) -> None:
        """It comes with random inputs, so that there is something to see at once."""
        operators = sorted(all_operators(), key=lambda operator: operator.name.casefold())
        rows = [(operator.name, _(operator.summary)) for operator in operators]
        project = _("Operator project"), _("A kernel and a TilingFunc in C++ that pass, for you to change.")
        chosen = choose(self.window, _("New"), [project, (_("Blank"), _("For an operator of your own.")), *rows])
        if chosen == 0:
            self.new_project()
        elif chosen and self.may_discard():
            with self.reporting():
                document = new_config(operators[chosen - 2] if chosen > 1 else None, self._scratch_folder())
                run_job(generate_missing(check(document), Recipe()))
                self.session.open(document, untitled=True)

    def new_project(self) -> None:
        session = self.session
        name, is_given = QInputDialog.getText(
            self.window, _("New project"), _("Name of the operator:"), text="MyCustom"
        )
        with self.reporting():
            config = start_project(name.strip(), self._scratch_folder()) if is_given else None
            if config and self.may_discard():
                session.open(Document.load(config), untitled=True)
                assert session.checked and session.checked.kernel
                session.trusted.add(session.checked.kernel.file)
                session.typed_references.add(session.checked.config.reference)
                session.tab_wanted.emit("kernel")
                session.command_wanted.emit("run.run")

    def start_new(self, document: Document) -> None:
        """Opens a config that is not on disk yet. Of its path only the name counts."""
        if self.may_discard():
            self.session.open(replace(document, path=self._scratch_folder() / document.path.name), untitled=True)

    def open_sample(self, name: str) -> None:
        if self.may_discard():
            with self.reporting():
                self.session.open(Document.load(*copy_samples([name], self._scratch_folder())), untitled=True)
                self.sample_opened.emit(name)

    def choose(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (".json", ".ini", *BINARY_SUFFIXES, *TEXT_SUFFIXES))
        kinds = _("Configs, op-info and tensors ({patterns});;All files (*)").format(patterns=patterns)
        names, _filter = QFileDialog.getOpenFileNames(self.window, _("Open"), str(self._usual_folder()), kinds)
        if names:
            self.open([Path(name) for name in names])

    def choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self.window, _("Open folder"), str(self._usual_folder())):
            self.open([Path(name)])

    def open(self, paths: list[Path]) -> None:
        """A folder, a config, an op-info template, or one or two tensor files."""
        with self.reporting():
            if len(paths) == 1 and paths[0].is_dir():
                self.folder_wanted.emit(paths[0])
            elif not is_config(paths):
                self._data_folder = paths[0].absolute().parent
                self.loose.open_files(paths)
            elif is_template(document := Document.load(paths[0])):
                self.open_template(document.path, read_templates(document))
            elif self.may_discard():
                self.session.open(Document.load(paths[0]))  # the answer may have been to save this very file

    def recent(self) -> list[Recent]:
        """Configs, then tensor files."""
        configs = map(Path, self.settings.get_list("recent", str))
        return [*(Recent(path, str(path), partial(self.open, [path])) for path in configs), *self.loose.recent_files()]

    def open_template(self, source: Path, templates: Sequence[Template]) -> None:
        rows = [(template.op_type, template.summary) for template in templates]
        chosen = choose(self.window, _("Choose from {file}").format(file=source.name), rows) if rows[1:] else 0
        if chosen is not None and self.may_discard():
            self.open_made(templates[chosen].config, source)
            self.note_recent(source)
            made = _("Made a new config from {file}.").format(file=source.name)
            self.session.said.emit(join_sentences(made, *templates[chosen].notes))

    def open_made(self, config: Entry, source: Path) -> None:
        """Opens a config that was made from `source`. Save as starts in the folder that holds that."""
        self.session.open(config_in(self._scratch_folder(), config), untitled=True)
        self.source = source

    def _save_edits(self) -> None:
        """Who saves a fix to a kernel is not asked to name a config that was only drafted."""
        if self.session.untitled and self.session.sources.modified:
            save_sources(self.window, self.session)
        else:
            self.save()

    def save(self) -> bool:
        if self.session.untitled:
            return self.save_as()
        if self.session.program or (self.session.sources.modified and self.session.history.isClean()):
            return save_sources(self.window, self.session)
        path = self.session.document.path
        question = _("{file} has changed on disk. Replace it with your version?")
        if self.disk_watch.base is None:
            question = _("{file} may have changed on disk since these edits. Replace it with your version?")
        return (not self.disk_watch.differs() or confirm(self.window, question.format(file=path))) and self._write(path)

    def save_as(self) -> bool:
        suggested = self._usual_folder() / self.session.document.path.name
        name, _filter = QFileDialog.getSaveFileName(self.window, _("Save as"), str(suggested), "JSON (*.json)")
        if not name:
            return False
        path = Path(name).absolute()
        if not path.suffix:  # Open would not list it. The dialog has asked only about the name as it was typed.
            path = path.with_suffix(".json")
            if exists(path) and not confirm(self.window, _("{file} exists already. Replace it?").format(file=path)):
                return False
        return self._write(path)

    def may_discard(self) -> bool:
        finish_typing(self.window)
        session = self.session
        if self.put_away() or not session.is_modified:
            return True
        paths = [
            *([] if session.history.isClean() else [session.document.path]),
            *(each.path for each in session.sources.modified),
        ]
        question = _("Save the changes to {file}?").format(file=", ".join(path.name for path in paths))
        answer = ask(self.window, question, Button.Save | Button.Discard | Button.Cancel)
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def copy_command(self) -> None:
        session = self.session
        is_on_disk = session.history.isClean() and not session.untitled
        if is_on_disk or (confirm(self.window, _("ascendebug reads the file. Save it first?")) and self.save()):
            assert session.checked
            command = ascendebug_command(session.checked, session.chip)
            QGuiApplication.clipboard().setText(command)
            session.said.emit(_("Copied: {command}").format(command=command))

    def shut_down(self) -> None:
        while self._scratch:
            shutil.rmtree(self._scratch.pop(), ignore_errors=True)

    def _write(self, path: Path) -> bool:
        session = self.session
        finish_typing(self.window)
        if not save_sources(self.window, session):
            return False
        with self.reporting():
            assert session.checked
            refuse_source(self.source, path)
            session.save(path, keep_files_found(session.checked, path.parent, copy=session.untitled))
            session.said.emit(_("Saved {file}").format(file=path))
            return True
        return False

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except EXPECTED as error:
            self.session.failed.emit(explain(error))

    def _scratch_folder(self) -> Path:
        """It outlives a crash, so that a recovered config still has its data."""
        self._scratch.append(Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX)))
        return self._scratch[-1]

    def _usual_folder(self) -> Path:
        if self.session.checked and not self.session.untitled:
            return self.session.document.path.parent
        return self.source.parent if self.source else self._data_folder

    def _forget_source(self) -> None:
        self.source = None

    def _note_config(self) -> None:
        if self.session.checked and not self.session.untitled:
            self.note_recent(self.session.document.path)

    def note_recent(self, path: Path) -> None:
        names = dict.fromkeys([str(path), *self.settings.get_list("recent", str)])
        self.settings.update(recent=list(names)[:_MAX_RECENT])

    def _recent_commands(self) -> list[Command]:
        found = [Command("file.recent", each.title, each.open) for each in self.recent()]
        return [*found, Command("file.forget", _("Clear this list"), self._forget, (), lambda: bool(found), True)]

    def _forget(self) -> None:
        self.settings.update(recent=[])
        self.loose.recent.forget()
