"""The tab with the source of the user's kernel. It follows the Steps tab, and marks the lines that went wrong."""

from collections.abc import Callable
from functools import partial
from os.path import commonpath
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QStackedWidget, QVBoxLayout, QWidget

from ascend_gui.emulator.machine.hazards.findings import Hazard, HazardKind, Place, errors_among
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.i18n import _
from ascend_gui.presenters.source_lines import faulty_line, source_files, sources_below
from ascend_gui.window.source.editor import LineMark, SourceEditor
from ascend_gui.window.state.polling import PollTimer
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import button, discard, label, later, row, tooltip

_POLL_MS = 400


class SourcePane(QWidget):
    wanted = Signal()  # its tab should come to the front
    retitled = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.sources = session, session.sources
        self.editors: dict[Path, SourceEditor] = {}
        self.marks: dict[SourceLine, LineMark] = {}
        self._own: list[Path] = []  # the files that are known before a run
        self._listed: object = None  # what they were found from
        self._current: SourceLine | None = None
        self._is_placed = False  # the user has gone to a file or a line since the run began
        self.chooser, self.stack, self.notice = QComboBox(), QStackedWidget(), label(tone="warning", wrap=True)
        self.as_gbk = button(_("Read it as GBK"))
        self.as_gbk.clicked.connect(self._read_as_gbk)
        self.chooser.setAccessibleName(_("Source file"))
        self.chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 4, 4)
        layout.setSpacing(4)
        self._notice_row = row(self.notice, self.as_gbk)
        for widget in (self.chooser, self._notice_row, self.stack):
            layout.addWidget(widget, int(widget is self.stack))
        self.timer = PollTimer(self, self._poll, _POLL_MS)
        self.timer.start()
        self.chooser.activated.connect(self._show_chosen)
        self.chooser.activated.connect(self._stay)
        self.sources.edited.connect(self._stay_if_typed)
        session.commanded.connect(self._let_run_lead)
        self.sources.listed.connect(self._list_files)
        self.sources.modified_changed.connect(self.retitled)
        session.changed.connect(self._follow_config)
        session.ran.connect(self._follow_run)
        session.stepped.connect(self._follow_step)
        session.line_wanted.connect(self.go_to)
        session.place_wanted.connect(lambda place: self.go_to(place.source))

    @property
    def path(self) -> Path | None:
        return self.sources.paths[self.chooser.currentIndex()] if self.sources.paths else None

    @property
    def title(self) -> str:
        return (self.path.name.replace("&", "&&") if self.path else "") + " ●" * bool(self.sources.modified)

    @property
    def editor(self) -> SourceEditor:
        """The editor of the chosen file. It is made when it is first needed."""
        path = self.sources.paths[self.chooser.currentIndex()]
        if path not in self.editors:
            editor = self.editors[path] = SourceEditor(self.sources.get(path))
            editor.clicked.connect(self._pick_line)
            self.stack.addWidget(editor.page)
            self._mark(path)
        return self.editors[path]

    def shared_commands(self) -> dict[str, Callable[[], object]]:
        return {"view.filter": lambda: self.editor.start_search()}

    def go_to(self, line: SourceLine) -> None:
        if self._choose(line):
            self.wanted.emit()
            self.editor.go_to(line.line)
            self.editor.setFocus()
            self._stay()
            later(self.editor, partial(self.editor.reveal, line.line))  # once it has its size

    def showEvent(self, event: QShowEvent) -> None:
        self._show_chosen()
        later(self, self._pass_focus_on)

    def _stay(self) -> None:
        self._is_placed = True

    def _stay_if_typed(self) -> None:
        """Qt also reports colouring and reloading as changes."""
        self._is_placed |= bool(self.sources.modified)

    def _let_run_lead(self) -> None:
        self._is_placed = False

    def _pass_focus_on(self) -> None:
        """Qt gives a new tab's focus to its first field, where the arrow keys would switch files."""
        if self.chooser.hasFocus():
            self.editor.setFocus()

    def _choose(self, line: SourceLine) -> bool:
        """Switches to the line's file. False if that is none of the user's."""
        if (path := Path(line.file)) != self.path and path in self.sources.paths:
            self.chooser.setCurrentIndex(self.sources.paths.index(path))
            self._show_chosen()
        return path == self.path

    def _show_chosen(self) -> None:
        self.retitled.emit()
        if self.path and self.isVisible():
            self.stack.setCurrentWidget(self.editor.page)
            self.setFocusProxy(self.editor)
            self.chooser.setToolTip(tooltip(str(self.path)))
            self._poll()
            self._follow_step(self._current, is_chosen=False)

    def _list_files(self) -> None:
        paths, chosen = self.sources.paths, self.chooser.currentData()
        for path in self.editors.keys() - paths:
            discard(self.editors.pop(path).page)
        self.chooser.clear()
        for path in paths:
            top = commonpath([each.parent for each in paths if each.anchor == path.anchor])
            self.chooser.addItem(path.relative_to(top).as_posix(), str(path))
        self.chooser.setCurrentIndex(max(self.chooser.findData(chosen), 0))
        self.chooser.setVisible(len(paths) > 1)
        self._show_chosen()

    def _follow_config(self) -> None:
        checked, program = self.session.checked, self.session.program
        named, folder = (checked.run_files, checked.project) if checked else ([], None)
        if program:
            named = [*(each.file for each in program.sources), *(each.file for each in program.data_scripts)]
            folder = program.folder
        if (key := (source_files(named), folder)) != self._listed:
            self._listed, self._own = key, source_files([*named, *(sources_below(folder) if folder else ())])
            self.sources.offer(self._own)

    def _follow_run(self) -> None:
        session, sources = self.session, self.sources
        if outcome := session.outcome:
            sources.offer(source_files([*self._own, *outcome.made_from]))
        sources.reload_outdated()
        self.marks = {}
        if session.stop and (line := faulty_line(session.stop.message, sources.paths)):
            self.marks[line] = LineMark(line.line, "bad", "✗ " + _("error"))
        for hazard in session.hazards:
            for place in hazard.places:
                self.marks.setdefault(place.source, LineMark(place.source.line, "warning", "▲ " + _tag(hazard, place)))
        for path in self.editors:
            self._mark(path)
        self._follow_step(None, is_chosen=False)
        first = next(iter(self.marks), None) if session.stop or errors_among(session.hazards) else None
        if first and not self._is_placed and self._choose(first):
            self.wanted.emit()
            self.editor.reveal(first.line)

    def _mark(self, path: Path) -> None:
        self.editors[path].set_marks([mark for line, mark in self.marks.items() if Path(line.file) == path])

    def _follow_step(self, line: SourceLine | None, is_chosen: bool) -> None:
        """The step on which a run opens is only marked, or the text would move under the user's hands."""
        self._current = line
        if line and is_chosen:
            self._choose(line)
        for path, editor in self.editors.items():
            editor.set_current(line.line if line and Path(line.file) == path else None, reveals=is_chosen)

    def _pick_line(self, line: int, is_number: bool) -> None:
        if not self.editor.file.isModified():
            self.session.line_picked.emit(SourceLine(str(self.path), line), is_number)

    def _read_as_gbk(self) -> None:
        self.editor.file.read_as("gb18030")  # which holds all of GBK
        self._poll()

    def _poll(self) -> None:
        self.sources.reload_outdated()
        if self.path and self.isVisible():
            file = self.editor.file
            conflict = _("This file has changed on disk, and you have edits that are not saved.")
            foreign = _("This file is not UTF-8, so some characters show as boxes. Saving keeps them.")
            self.notice.setText(file.failure or (conflict if file.is_outdated else foreign * file.has_foreign_bytes))
            self.as_gbk.setVisible(self.notice.text() == foreign and not file.isModified())
            self._notice_row.setVisible(bool(self.notice.text()))
            self.editor.setReadOnly(bool(file.failure))


def _tag(hazard: Hazard, place: Place) -> str:
    if hazard.kind in (HazardKind.RACE, HazardKind.CORE_RACE):
        return _("writes") if place.writes else _("reads")
    return hazard.title
