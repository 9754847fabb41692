"""The problems that `check` prints, each with links to its place and to its fixes."""

from dataclasses import replace
from html import escape
from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QTextBrowser

from ascend_gui.config.document import Document
from ascend_gui.config.problem import Problem
from ascend_gui.i18n import _
from ascend_gui.presenters.problem_groups import grouped_problems
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.theme import colours

_MAX_LISTED = 100
_MAX_NAMED = 12


class ProblemList(QTextBrowser):
    visited = Signal(object)  # a Problem
    fixed = Signal(object)  # a Fix

    def __init__(self, session: Session) -> None:
        super().__init__(openLinks=False)
        self.session = session
        self.listed: list[Problem] = []
        self._html = ""
        self._as_opened = Document("", Path())
        self.setAccessibleName(_("Problems"))
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(8)
        self.anchorClicked.connect(self._follow_link)
        session.opened.connect(self._note_document)
        session.changed.connect(self._refresh)

    def restyle(self) -> None:
        self._refresh()

    def _note_document(self) -> None:
        if self.session.checked:
            self._as_opened = self.session.document

    def _forward_first(self, problem: Problem) -> Problem:
        """Once the user has changed a tensor, a fix that fits it to its old file would only undo that."""
        entry = problem.path[:-1]
        if not problem.about_data or self.session.document.value_at(entry) == self._as_opened.value_at(entry):
            return problem
        return replace(problem, fixes=tuple(sorted(problem.fixes, key=lambda fix: callable(fix.change))))

    def _refresh(self) -> None:
        found = grouped_problems(self.session.checked) if self.session.checked else []
        groups = [[(name, self._forward_first(problem)) for name, problem in group] for group in found]
        self.listed, paragraphs = [], []
        for group in groups[:_MAX_LISTED]:
            paragraphs.append(self._paragraph(len(self.listed), group[0][1]) + _others(len(self.listed), group))
            self.listed += [problem for _name, problem in group]
        if rest := sum(map(len, groups[_MAX_LISTED:])):
            paragraphs.append(_tinted(_("And {count:,} more.").format(count=rest), colours().muted))
        html = "".join(f"<p style='margin: 0 0 7px; white-space: pre-wrap'>{each}</p>" for each in paragraphs)
        html = html or _tinted("✓ " + _("No problems in the config."), colours().good)
        if html != self._html:
            scrolled, self._html = self.verticalScrollBar().value(), html
            self.setHtml(html)
            self.verticalScrollBar().setValue(scrolled)

    def _paragraph(self, number: int, problem: Problem) -> str:
        theme, (line, _column) = colours(), problem.position(self.session.document)
        mark = _tinted("✗", theme.bad) if problem.severity == "error" else _tinted("▲", theme.warning)
        assert self.session.checked
        message = self.session.checked.shortened(problem.message)
        text = f"{_tinted(_('Line {line}').format(line=line), theme.muted)} {_tinted(message, theme.text)}"
        titles = (fix.title.replace(" ", "\N{NO-BREAK SPACE}") for fix in problem.fixes)  # lines break between fixes
        fixes = (_link(f"{number}/{each}", _tinted(title, theme.accent)) for each, title in enumerate(titles))
        return "<br>".join(filter(None, (f"{mark} {_link(str(number), text)}", "  •  ".join(fixes))))

    def _follow_link(self, url: QUrl) -> None:
        number, _slash, fix = url.toString().partition("/")
        problem = self.listed[int(number)]
        if fix:
            self.fixed.emit(problem.fixes[int(fix)])
        else:
            self.visited.emit(problem)


def _others(first: int, group: list[tuple[str, Problem]]) -> str:
    """A line with a link to each further problem of one kind."""
    named = enumerate(group[1 : _MAX_NAMED + 1], first + 1)
    if not (links := [_link(str(number), _tinted(name, colours().accent)) for number, (name, _problem) in named]):
        return ""
    rest = len(group) - 1 - len(links)
    more = _tinted(" " + _("And {count:,} more.").format(count=rest), colours().muted) if rest else ""
    return f"<br>{_tinted(_('Likewise:'), colours().muted)} {', '.join(links)}{more}"


def _tinted(text: str, colour: str) -> str:
    return f"<span style='color: {colour}'>{escape(text)}</span>"


def _link(target: str, html: str) -> str:
    return f"<a href='{target}' style='text-decoration: none'>{html}</a>"
