"""The Help menu: the manual, the glossary and About."""

import re
from html import escape
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QListWidget, QMessageBox, QTextBrowser, QWidget

from ascend_gui.bundled import manual_folder
from ascend_gui.i18n import _, language
from ascend_gui.presenters.glossary import glossary
from ascend_gui.version import __version__
from ascend_gui.window.state.commands import Command, Submenu
from ascend_gui.window.widgets.basics import column
from ascend_gui.window.widgets.theme import colours

_FIRST_PAGE = "getting-started"
_GLOSSARY = "glossary"
_PICTURE_WIDTH = 720


def _pages() -> dict[str, str]:
    """The Markdown of each page by its name, in the user's language where there is a translation."""

    def translated(file: Path) -> Path:
        return other if (other := file.with_suffix(f".{language()}.md")).is_file() else file

    files = sorted(manual_folder().glob("*.md"), key=lambda file: (file.stem != _FIRST_PAGE, file.stem))
    pages = {file.stem: translated(file).read_text(encoding="utf-8") for file in files if "." not in file.stem}
    entries = (
        f"### {term}\n{meaning}" for term, meaning in sorted(glossary().items(), key=lambda each: each[0].lower())
    )
    return pages | {_GLOSSARY: "\n".join([f"# {_('Glossary')}", *entries])}


def _anchor(heading: str) -> str:
    return re.sub(r"<.*?>|&\w+;|[^\w -]", "", heading.lower()).replace(" ", "-")


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Manual"))
        self.pages = _pages()
        self.filter, self.contents = QLineEdit(placeholderText=_("Search the manual")), QListWidget()
        self.text = QTextBrowser(openLinks=False)
        self.filter.setAccessibleName(_("Search the manual"))
        self.contents.setAccessibleName(_("Pages"))
        self.text.setAccessibleName(_("Manual"))
        self.text.document().setDocumentMargin(16)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.ensurePolished()  # or its rows are measured without their padding
        self.contents.addItems([text.partition("\n")[0].lstrip("# ").replace("`", "") for text in self.pages.values()])
        layout = QHBoxLayout(self)
        layout.addWidget(column(self.filter, self.contents), 1)
        layout.addWidget(self.text, 3)
        self.contents.currentRowChanged.connect(self.restyle)
        self.filter.textChanged.connect(self._narrow)
        self.filter.returnPressed.connect(self._find)
        self.text.anchorClicked.connect(self._follow)
        self.resize(1080, 680)

    def show_page(self, name: str, anchor: str = "") -> None:
        self.filter.clear()
        self.contents.setCurrentRow(list(self.pages).index(name))
        self.show()
        self.activateWindow()
        self.text.scrollToAnchor(anchor)

    def restyle(self) -> None:
        from markdown_it import MarkdownIt

        theme, document = colours(), self.text.document()
        html = MarkdownIt("js-default").render(list(self.pages.values())[self.contents.currentRow()])
        html = re.sub(r"(<h\d>)(.*?)(</h)", lambda m: f'{m[1]}<a name="{_anchor(m[2])}">{m[2]}</a>{m[3]}', html)
        document.setDefaultStyleSheet(
            f"pre {{ background: {theme.backdrop}; white-space: pre-wrap }} th {{ background: {theme.backdrop} }}"
            "table { border-collapse: collapse; margin: 10px 0 }"
            f"td, th {{ border: 1px solid {theme.border}; padding: 4px }}"
        )
        self.text.setHtml(html)
        for name in re.findall(r'<img src="(.*?)"', html):
            picture = QImage(str(manual_folder() / name))
            width = min(round(_PICTURE_WIDTH * self.devicePixelRatioF()), picture.width())
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(max(width / _PICTURE_WIDTH, 1))
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture)
        document.markContentsDirty(0, document.characterCount())

    def _narrow(self, words: str) -> None:
        having = [row for row, text in enumerate(self.pages.values()) if words.casefold() in text.casefold()]
        for row in range(self.contents.count()):
            self.contents.setRowHidden(row, row not in having)
        if having and self.contents.currentRow() not in having:
            self.contents.setCurrentRow(having[0])

    def _find(self) -> None:
        if not self.text.find(self.filter.text()):
            self.restyle()  # which goes back to the top
            self.text.find(self.filter.text())

    def _follow(self, url: QUrl) -> None:
        name = url.fileName().partition(".")[0]
        if url.scheme() == "https":
            QDesktopServices.openUrl(url)
        elif name in self.pages:
            self.show_page(name, url.fragment())
        else:
            self.text.scrollToAnchor(url.fragment())


class Help:
    def __init__(self, window: QWidget) -> None:
        self.window = window
        self.manual: Manual | None = None

    def commands(self) -> list[Command | Submenu]:
        return [
            Command("help.manual", _("Manual"), lambda: self.show(_FIRST_PAGE), ("Ctrl+F1",)),
            Command("help.glossary", _("Glossary"), lambda: self.show(_GLOSSARY)),
            Command("help.about", _("About Ascend GUI"), self._about),
        ]

    def terms(self) -> list[tuple[str, Command]]:
        """For the palette."""

        def entry(term: str, meaning: str) -> Command:
            return Command("help.term", f"{term}: {meaning}", lambda: self.show(_GLOSSARY, _anchor(escape(term))))

        return [(_("Glossary"), entry(term, meaning)) for term, meaning in glossary().items()]

    def show(self, page: str, anchor: str = "") -> None:
        self.manual = self.manual or Manual(self.window)
        self.manual.show_page(page, anchor)

    def _about(self) -> None:
        lines = (
            f"Ascend GUI {__version__}",
            _("Edit, emulate and debug Ascend C operators without an NPU."),
            _("The emulator follows the vendor's public documents and source. Nothing was checked on a device."),
        )
        QMessageBox.about(self.window, _("About Ascend GUI"), "\n\n".join(lines))
