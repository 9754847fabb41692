"""The window's colours and fonts. Those of pictures are in `diff.colours`.

A widget that keeps colours, rather than asking `colours()` as it paints, renews them in a method named `restyle`.
"""

from dataclasses import asdict, dataclass
from string import Template
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from ascend_gui.bundled import resource


@dataclass(frozen=True)
class Theme:
    backdrop: str
    surface: str
    raised: str  # a button
    border: str
    edge: str  # of a field
    text: str
    muted: str
    accent: str
    tint: str
    good: str
    bad: str
    warning: str
    keyword: str


class Look(NamedTuple):
    theme: Theme
    text_scale: float = 1.0


LIGHT = Theme(
    backdrop="#f1f3f7",
    surface="#ffffff",
    raised="#f5f6f9",
    border="#d9dde5",
    edge="#98a1b2",
    text="#1f2430",
    muted="#667085",
    accent="#2563eb",
    tint="#e1ebfe",
    good="#15803d",
    bad="#c8123f",
    warning="#b45309",
    keyword="#7c3aed",
)
DARK = Theme(
    backdrop="#14171d",
    surface="#1e222b",
    raised="#2b313d",
    border="#39404e",
    edge="#667085",
    text="#e4e8f0",
    muted="#98a2b3",
    accent="#6ea1ff",
    tint="#263a5e",
    good="#5ed08a",
    bad="#ff8aa0",
    warning="#f2b655",
    keyword="#c4a5ff",
)
_look = Look(LIGHT)


def colours() -> Theme:
    return _look.theme


def monospace() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPointSizeF(QApplication.font().pointSizeF() - 0.5)
    return font


def apply_theme(app: QApplication) -> None:
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(resource("icons/app.png"))))
    _paint(app)


def change_look(look: Look) -> None:
    """Applies a theme and text size, also to existing widgets."""
    global _look
    app = QApplication.instance()
    if look == _look or not isinstance(app, QApplication):
        return
    growth, _look = look.text_scale / _look.text_scale, look
    sizes = {widget: widget.font().pointSizeF() for widget in app.allWidgets()}
    app.setFont(_sized(app.font(), app.font().pointSizeF() * growth))
    _paint(app)
    for widget, size in sizes.items():
        _grow(widget, size, growth)
        if isinstance(widget, pg.PlotWidget):
            colour_plot(widget)
    for widget in [widget for widget in sizes if hasattr(type(widget), "restyle")]:
        widget.restyle()  # type: ignore[attr-defined]


def _paint(app: QApplication) -> None:
    theme, role = colours(), QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.surface))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText), theme.text),
        ((role.Base, role.ToolTipBase), theme.surface),
        ((role.AlternateBase,), theme.backdrop),
        ((role.Highlight,), theme.tint),
        ((role.Link,), theme.accent),
        ((role.PlaceholderText,), theme.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.muted))
    app.setPalette(palette)
    sheet = Template(resource("window.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(theme), icons=resource("icons").as_posix()))


def _sized(font: QFont, points: float) -> QFont:
    font.setPointSizeF(points)
    return font


def _grow(widget: QWidget, old_points: float, growth: float) -> None:
    """A font or a fixed size of its own does not follow the application's font."""
    if old_points > 0 and abs(widget.font().pointSizeF() - old_points * growth) > 0.01:
        widget.setFont(_sized(widget.font(), old_points * growth))
        widget.setProperty("_q_styleSheetWidgetFont", None)  # or the next polish brings back the font that Qt kept here
    if widget.minimumWidth() == widget.maximumWidth():
        widget.setFixedWidth(round(widget.maximumWidth() * growth))
    if widget.minimumHeight() == widget.maximumHeight():
        widget.setFixedHeight(round(widget.maximumHeight() * growth))


def colour_plot(plot: pg.PlotWidget) -> None:
    theme = colours()
    plot.setBackground(theme.surface)
    for side in ("left", "bottom"):
        plot.getAxis(side).setPen(theme.border)
        plot.getAxis(side).setTextPen(theme.muted)
    if legend := plot.getPlotItem().legend:
        legend.setBrush(theme.surface)
        legend.setLabelTextColor(theme.text)
