"""Taking a lesson: its copy, its card, and the check that notices when it is solved."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.files import exists
from ascend_gui.i18n import _, join_sentences
from ascend_gui.presenters.lesson_files import lesson_file, read_lesson, write_lesson
from ascend_gui.presenters.lessons import Lesson, lessons
from ascend_gui.presenters.marking import Mark, mark
from ascend_gui.window.files.file_commands import Files
from ascend_gui.window.learn.card import LessonCard
from ascend_gui.window.learn.kept_work import KeptWork
from ascend_gui.window.learn.start_page import StartPage
from ascend_gui.window.learn.teaching import LessonDialog
from ascend_gui.window.state.commands import Command, Submenu
from ascend_gui.window.state.session import Session
from ascend_gui.window.state.trust import untrusted
from ascend_gui.workflows.run.results import Result

_CHANNEL = "marking"


class Learning(QObject):
    switched = Signal()  # `lesson` is new
    begun = Signal(object)  # a fresh copy of this Lesson is open
    marked = Signal()

    def __init__(self, session: Session, files: Files) -> None:
        super().__init__(session)
        self.session, self.files = session, files
        self.lesson: Lesson | None = None
        self._hinted = False
        self._runs = 0  # that have ended since the lesson was opened
        self._bundled_kernel: Path | None = None  # it runs without the trust question
        self._mark = Mark(False)
        self._marked: Result | None = None
        self.work = KeptWork(session, files.settings.folder)
        self.start_page = StartPage(files, self.open)
        self._commands = self._lesson_commands()
        back, onward, hint, solve, _again = self._commands
        self.card = LessonCard(
            [replace(back, title="‹ " + _("Back")), replace(onward, title=_("Next") + " ›")],
            [replace(hint, title=_("Hint")), replace(solve, title=_("Solve")), self._start_command(_("Lessons"))],
        )
        files.put_away = self._keep_work
        files.sample_opened.connect(self._begin)
        session.opened.connect(self._take_config)
        session.saved.connect(self._keep_card)
        session.sources.saved.connect(self._keep_trust)
        session.changed.connect(self._limit_trust)  # Run emits it just before the trust question
        session.ran.connect(self._check)

    @property
    def is_solved(self) -> bool:
        return self._mark.is_solved

    @property
    def is_at_start(self) -> bool:
        return self._runs <= 1

    @property
    def is_in_course(self) -> bool:
        """Whether a lesson of the course is open, and not a copy that the user has saved."""
        return bool(self.lesson and self.lesson.name and self.session.untitled)

    def commands(self) -> list[Command | Submenu]:
        return [
            self._start_command(_("Start page")),
            Submenu("learn.lessons", _("Lessons"), self._lessons),
            *self._commands,
            Command("learn.teach", _("Save as a lesson…"), self._teach, (), self.session.has_config, True),
        ]

    def open(self, name: str) -> None:
        self.files.open_sample(name)

    def solve(self) -> None:
        assert self.lesson
        self.session.edit(self.lesson.solving_edit(self.session.document), _("Show the solution"))
        self.session.cores_wanted.emit(self.lesson.solution.cores or self.lesson.marking.launch)
        for name, code in self.lesson.solved_files().items():
            self.session.sources.get(self.session.document.path.parent / name).replace_text(code)
            self.session.tab_wanted.emit("kernel")
        if self.lesson.file:
            self.session.command_wanted.emit("run.run")

    def _start_command(self, title: str) -> Command:
        return Command("learn.start", title, partial(self.session.tab_wanted.emit, "start"), ("F1",))

    def _lesson_commands(self) -> list[Command]:
        def step(name: str, title: str, by: int, key: str) -> Command:
            return Command(name, title, partial(self._step, by), (key,), lambda: bool(self._neighbour(by)), by < 0)

        def is_unsolved() -> bool:
            return bool(self.lesson) and self.session.untitled and not self.is_solved

        def has_hint() -> bool:
            return bool(self.lesson and self.lesson.hint) and not self.is_solved

        return [
            step("learn.back", _("Previous lesson"), -1, "Ctrl+["),
            step("learn.next", _("Next lesson"), 1, "Ctrl+]"),
            Command("learn.hint", _("Show a hint"), self._hint, ("Shift+F1",), has_hint),
            Command("learn.solve", _("Show the solution"), self.solve, (), is_unsolved),
            Command("learn.again", _("Start the lesson again"), self._start_again, (), lambda: self.is_in_course),
        ]

    def _lessons(self) -> list[Command]:
        return [
            Command("learn.lesson", f"{lesson.number}. {_(lesson.title)}", partial(self.open, name))
            for name, lesson in lessons().items()
        ]

    def _neighbour(self, by: int) -> str | None:
        wanted = self.lesson and self.lesson.name and self.lesson.number + by
        return next((name for name, lesson in lessons().items() if lesson.number == wanted), None)

    def _step(self, by: int) -> None:
        if name := self._neighbour(by):
            self.open(name)

    def _begin(self, name: str) -> None:
        session, lesson = self.session, lessons()[name]
        self._show(lesson)
        assert session.checked
        if kernel := session.checked.kernel:
            self._bundled_kernel = kernel.file
            session.trusted.add(kernel.file)
            session.typed_references.add(session.checked.config.reference)
            session.cores_wanted.emit(lesson.marking.launch)
        if self.work.restore(lesson):  # opening runs only our own code
            self._runs = 1
            session.said.emit(_("Your earlier work is back. Learn > Start the lesson again clears it."))
        elif kernel:
            session.command_wanted.emit("run.run")
        session.tab_wanted.emit(lesson.tab)
        if session.checked.config.attrs and any(path.startswith("attrs") for path in lesson.solution.values):
            session.select(("attrs", len(session.checked.config.attrs) - 1))  # scrolls past them all
            session.select(("attrs",))
        if lesson.file and not lesson.solution.values:
            file = session.document.path.parent / lesson.file
            before, todo, _after = session.sources.get(file).text.partition("TODO")
            session.line_wanted.emit(SourceLine(str(file), before.count("\n") + 1 if todo else 1))
        self.begun.emit(lesson)

    def _start_again(self) -> None:
        assert self.lesson
        self.work.put(self.lesson, {})
        self.session.cores_wanted.emit(self.lesson.marking.launch)
        if self.lesson.file:
            self.session.command_wanted.emit("run.run")

    def _keep_work(self) -> bool:
        """Code that another program put there is not kept, or it would come back as trusted."""
        if not (self.lesson and self.is_in_course):
            return False
        self._limit_trust()
        is_trusted = not self.lesson.file or not untrusted(self.session)
        return is_trusted and self.work.keep(self.lesson)

    def _take_config(self) -> None:
        """A config with a lesson file beside it opens as that lesson."""
        session, lesson = self.session, None
        if session.checked and not session.untitled:
            with self.files.reporting():
                lesson = read_lesson(session.document.path)
        self._show(lesson)
        self._limit_trust()

    def _show(self, lesson: Lesson | None) -> None:
        self.session.runner.cancel(_CHANNEL)
        self.lesson, self._mark, self._marked, self._hinted = lesson, Mark(False), None, False
        self._runs, self.session.lesson = 0, lesson.name if lesson else ""
        if lesson:
            self.card.show_lesson(lesson)
        self.switched.emit()

    def _keep_card(self) -> None:
        if self.lesson and not exists(lesson_file(self.session.document.path)):
            with self.files.reporting():
                write_lesson(self.lesson, self.session.document.path)
            self.session.recheck()  # a lesson may have relative paths

    def _teach(self) -> None:
        dialog = LessonDialog(self.files)
        dialog.exec()
        dialog.deleteLater()

    def _keep_trust(self) -> None:
        """Text that the user typed in the window needs no trust question."""
        self._bundled_kernel = None

    def _limit_trust(self) -> None:
        """Only the bundled text, as it came or as the solution leaves it, runs without a question."""
        file, lesson = self._bundled_kernel, self.lesson
        if file and not (lesson and self.session.untitled and lesson.has_own_code(self.session.document.path.parent)):
            self.session.trusted.discard(file)
            self._bundled_kernel = None

    def _hint(self) -> None:
        self._hinted = True
        self._answer()

    def _check(self) -> None:
        session, result = self.session, self.session.result
        if not self.lesson or (result and result is self._marked):
            return
        self._mark, self._marked = Mark(False), result
        self._runs += bool(session.outcome)
        session.runner.cancel(_CHANNEL)
        if result:
            session.runner.start(_CHANNEL, mark(self.lesson, result), self._take_mark, self._take_failure)
        self._answer()

    def _take_failure(self, message: str) -> None:
        self._take_mark(Mark(False, message))

    def _take_mark(self, given: Mark) -> None:
        assert self.lesson
        self._mark, settings = given, self.files.settings
        if given.is_solved and self.lesson.name:
            settings.update(solved=sorted({*settings.get_list("solved", str), self.lesson.name}))
        self._answer()
        self.marked.emit()

    def _answer(self) -> None:
        lesson, session = self.lesson, self.session
        assert lesson
        if self.is_solved:
            self.card.answer("✓ " + join_sentences(_("Solved."), lesson.done and _(lesson.done)), "good")
        elif lesson.marking.sweep and session.runner.is_running(_CHANNEL) and not self.is_at_start:
            self.card.answer(_("Marking your answer at other shapes…"), "muted")
        elif lines := list(filter(None, [self._mark.reason, self._hinted and _(lesson.hint)])):
            self.card.answer("\n".join(map(str, lines)), "warning")
        else:
            # The card hides the list of problems. Any other failure has the verdict's card or the window's banner.
            has_errors = session.checked and session.checked.errors
            self.card.answer(session.run_failure if has_errors else "", "bad")
