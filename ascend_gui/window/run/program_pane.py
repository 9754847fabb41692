"""The Program tab: how a folder's own main() is built and run, and the outputs of its last run."""

from html import escape
from os.path import relpath
from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QTextBrowser

from ascend_gui.i18n import _
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.theme import colours


class ProgramPane(QTextBrowser):
    output_chosen = Signal(str)  # by name

    def __init__(self, session: Session) -> None:
        super().__init__(openLinks=False)
        self.session = session
        self.setAccessibleName(_("Program"))
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(8)
        self.anchorClicked.connect(self._choose)
        session.changed.connect(self.restyle)
        session.ran.connect(self.restyle)

    def restyle(self) -> None:
        if not (program := self.session.program):
            return

        def names(*files: Path) -> list[str]:
            return [escape(relpath(file, program.folder)) for file in files]

        parts = {
            _("Outputs"): self._outputs(),
            _("Folder"): [escape(str(program.folder))],
            _("Sources"): names(*(source.file for source in program.sources)),
            _("Data scripts"): names(*(script.file for script in program.data_scripts)),
            _("Arguments"): [escape(" ".join(program.arguments))] * bool(program.arguments),
            _("Settings read from"): names(*program.read_from),
        }
        self.setHtml(
            "".join(f"<p><b>{title}</b><br>{'<br>'.join(lines)}</p>" for title, lines in parts.items() if lines)
        )

    def _outputs(self) -> list[str]:
        theme, result, lines = colours(), self.session.program_result, []
        for index, output in enumerate(result.outputs if result else ()):
            comparison = output.comparison
            verdict = comparison.count_text if comparison else _("no golden")
            colour = theme.bad if comparison and not comparison.passed else theme.muted
            link = f"<a href='{index}' style='text-decoration: none'>{escape(output.file.name)}</a>"
            lines.append(f"{link} <span style='color: {colour}'>{escape(verdict)}</span>")
        return lines if result else [_("Press Run (F5). It works in a copy of the folder.")]

    def _choose(self, url: QUrl) -> None:
        if result := self.session.program_result:
            self.output_chosen.emit(result.outputs[int(url.toString())].name)
