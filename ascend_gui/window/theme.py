"""The window's colours and fonts. Those of pictures are in `diff.colours`."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from ascend_gui.bundled import resource


@dataclass(frozen=True)
class Theme:
    backdrop: str = "#f1f3f7"
    surface: str = "#ffffff"
    border: str = "#d9dde5"
    text: str = "#1f2430"
    muted: str = "#667085"
    accent: str = "#2563eb"
    tint: str = "#e1ebfe"
    good: str = "#15803d"
    bad: str = "#c8123f"
    warning: str = "#b45309"


def colours() -> Theme:
    return Theme()


def monospace() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPointSizeF(QApplication.font().pointSizeF() - 0.5)
    return font


def apply_theme(app: QApplication) -> None:
    theme, role = colours(), QPalette.ColorRole
    app.setStyle("Fusion")
    palette = QPalette(QColor(theme.surface), QColor(theme.surface))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText), theme.text),
        ((role.Base,), theme.surface),
        ((role.Highlight,), theme.tint),
        ((role.Link,), theme.accent),
        ((role.PlaceholderText,), theme.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    app.setPalette(palette)
    sheet = Template(resource("window.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(theme), icons=resource("icons").as_posix()))
