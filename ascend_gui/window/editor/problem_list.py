"""The problems that `check` prints, each with links to its place and to its fixes."""

from html import escape

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QTextBrowser

from ascend_gui.config.problem import Problem
from ascend_gui.i18n import _
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.theme import colours

_MAX_LISTED = 100


class ProblemList(QTextBrowser):
    visited = Signal(object)  # a Problem
    fixed = Signal(object)  # a Fix

    def __init__(self, session: Session) -> None:
        super().__init__(openLinks=False)
        self.session = session
        self.listed: list[Problem] = []
        self._html = ""
        self.setAccessibleName(_("Problems"))
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(8)
        self.anchorClicked.connect(self._follow_link)
        session.changed.connect(self._refresh)

    def restyle(self) -> None:
        self._refresh()

    def _refresh(self) -> None:
        problems = self.session.checked.problems if self.session.checked else []
        self.listed = sorted(problems, key=lambda problem: problem.severity != "error")[:_MAX_LISTED]
        paragraphs = [self._paragraph(number, problem) for number, problem in enumerate(self.listed)]
        if rest := len(problems) - len(self.listed):
            paragraphs.append(_tinted(_("And {count:,} more.").format(count=rest), colours().muted))
        html = "".join(f"<p style='margin: 0 0 7px; white-space: pre-wrap'>{each}</p>" for each in paragraphs)
        html = html or _tinted("✓ " + _("No problems."), colours().good)
        if html != self._html:
            scrolled, self._html = self.verticalScrollBar().value(), html
            self.setHtml(html)
            self.verticalScrollBar().setValue(scrolled)

    def _paragraph(self, number: int, problem: Problem) -> str:
        theme, (line, column) = colours(), problem.position(self.session.document)
        mark = _tinted("✗", theme.bad) if problem.severity == "error" else _tinted("▲", theme.warning)
        text = f"{_tinted(f'{line}:{column}', theme.muted)} {_tinted(problem.message, theme.text)}"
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


def _tinted(text: str, colour: str) -> str:
    return f"<span style='color: {colour}'>{escape(text)}</span>"


def _link(target: str, html: str) -> str:
    return f"<a href='{target}' style='text-decoration: none'>{html}</a>"
