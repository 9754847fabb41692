"""Taking a lesson: its copy, its card, and the check that notices when it is solved."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ascend_gui.i18n import _
from ascend_gui.presenters.lessons import Lesson, lessons
from ascend_gui.window.files.file_commands import Files
from ascend_gui.window.learn.card import LessonCard
from ascend_gui.window.learn.start_page import StartPage
from ascend_gui.window.state.commands import Command, Submenu
from ascend_gui.window.state.session import Session
from ascend_gui.workflows.configs.check import check


class Learning(QObject):
    switched = Signal()  # `lesson` is new

    def __init__(self, session: Session, files: Files) -> None:
        super().__init__(session)
        self.session, self.files = session, files
        self.lesson: Lesson | None = None
        self.is_solved = False
        self._hinted = False
        self._bundled_kernel: Path | None = None  # it runs without the trust question
        starts = [row for row in files.commands() if isinstance(row, Command) and row.id in ("file.open", "file.new")]
        self.start_page = StartPage(files.settings, starts, files.recent, self.open)
        self._commands = self._lesson_commands()
        back, onward, hint, solve, _again = self._commands
        self.card = LessonCard(
            [replace(back, title="‹ " + _("Back")), replace(onward, title=_("Next") + " ›")],
            [replace(hint, title=_("Hint")), replace(solve, title=_("Solve")), self._start_command(_("Lessons"))],
        )
        files.sample_opened.connect(self._begin)
        session.opened.connect(self._end)
        session.sources.saved.connect(self._keep_trust)
        session.changed.connect(self._limit_trust)  # Run emits it just before the trust question
        session.ran.connect(self._check)

    def commands(self) -> list[Command | Submenu]:
        return [
            self._start_command(_("Start page")),
            Submenu("learn.lessons", _("Lessons"), self._lessons),
            *self._commands,
        ]

    def open(self, name: str) -> None:
        if self.lesson and self.session.untitled and self.lesson.holds_only_solution(self.session.document):
            self.session.history.setClean()  # Solve can make these edits again
        self.files.open_sample(name)

    def solve(self) -> None:
        assert self.lesson
        self.session.edit(self.lesson.solving_edit(self.session.document), _("Show the solution"))
        self.session.cores_wanted.emit(self.lesson.solution.cores)
        if self.lesson.solution.kernel:
            file = self.session.sources.get(self.session.document.path.parent / self.lesson.file)
            file.replace_text(self.lesson.solved_kernel())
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

        return [
            step("learn.back", _("Previous lesson"), -1, "Ctrl+["),
            step("learn.next", _("Next lesson"), 1, "Ctrl+]"),
            Command("learn.hint", _("Show a hint"), self._hint, ("Shift+F1",), is_unsolved),
            Command("learn.solve", _("Show the solution"), self.solve, (), is_unsolved),
            Command("learn.again", _("Start the lesson again"), partial(self._step, 0), (), lambda: bool(self.lesson)),
        ]

    def _lessons(self) -> list[Command]:
        return [
            Command("learn.lesson", f"{lesson.number}. {_(lesson.title)}", partial(self.open, name))
            for name, lesson in lessons().items()
        ]

    def _neighbour(self, by: int) -> str | None:
        wanted = self.lesson and self.lesson.number + by
        return next((name for name, lesson in lessons().items() if lesson.number == wanted), None)

    def _step(self, by: int) -> None:
        if name := self._neighbour(by):
            self.open(name)

    def _begin(self, name: str) -> None:
        self.lesson = lesson = lessons()[name]
        self.card.show_lesson(lesson)
        if kernel := check(self.session.document).kernel:
            self._bundled_kernel = kernel.file
            self.session.trusted.add(self._bundled_kernel)
            self.session.command_wanted.emit("run.run")
        self.switched.emit()
        self.session.tab_wanted.emit(lesson.tab)

    def _end(self) -> None:
        self.lesson, self.is_solved, self._hinted = None, False, False
        self._limit_trust()
        self.switched.emit()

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
        self._check()

    def _check(self) -> None:
        if not (lesson := self.lesson):
            return
        self.is_solved = lesson.is_solved(self.session.result)
        if self.is_solved:
            self.card.answer("✓ " + _(lesson.done), "good")
            settings = self.files.settings
            settings.update(solved=sorted({*settings.get_list("solved", str), lesson.name}))
        elif self._hinted:
            self.card.answer(_(lesson.hint), "warning")
        else:
            # The card hides the list of problems. Any other failure has the window's banner.
            has_errors = self.session.checked and self.session.checked.errors
            self.card.answer(self.session.run_failure if has_errors else "", "bad")
