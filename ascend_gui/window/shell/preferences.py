"""The View menu's theme, text size, language and presenting mode."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QWidget

from ascend_gui.i18n import _, pgettext
from ascend_gui.window.state.commands import Command, Submenu
from ascend_gui.window.state.session import Session
from ascend_gui.window.state.settings import Settings
from ascend_gui.window.widgets.theme import DARK, LIGHT, Look, change_look

_TEXT_SCALES = {"": 1.0, "large": 1.15, "larger": 1.3}
_PRESENTING_SCALE = 1.6


class Preferences(QObject):
    """Made before the panes, so that they are built in the right look."""

    applied = Signal()
    presented = Signal(bool)  # presenting has started or stopped

    def __init__(self, window: QWidget, session: Session, settings: Settings) -> None:
        super().__init__(window)
        self.session = session
        self.settings = settings
        self.is_presenting = False
        self.chosen = {key: settings.get(key, "") for key in ("theme", "text_size", "language")}
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def commands(self) -> list[Command | Submenu]:
        system = _("As the system")
        menus = (
            ("theme", _("Theme"), {"": system, "light": _("Light"), "dark": _("Dark")}),
            (
                "text_size",
                _("Text size"),
                {"": pgettext("text size", "Normal"), "large": _("Large"), "larger": _("Larger")},
            ),
            ("language", _("Language"), {"": system, "en": "English", "zh_CN": "简体中文"}),
        )
        return [
            Command("view.present", _("Start or stop presenting"), self.present, ("Ctrl+Alt+P",), starts_group=True),
            *(Submenu(f"view.{key}", title, partial(self._choices, key, titles)) for key, title, titles in menus),
        ]

    def present(self) -> None:
        """For a projector: only the picture, with large digits. It is not remembered."""
        self.is_presenting = not self.is_presenting
        self.session.said.emit(_("Presenting. Ctrl+Alt+P brings the panels back.") if self.is_presenting else "")
        self.presented.emit(self.is_presenting)
        self._apply()

    def choose(self, key: str, value: str) -> None:
        self.chosen[key] = value
        self.settings.update(**{key: value})
        if key == "language":
            self.session.said.emit(_("The language changes at the next start."))
        self._apply()

    def _choices(self, key: str, titles: dict[str, str]) -> list[Command]:
        return [
            Command(f"view.{key}", title, partial(self.choose, key, value), checked=self.chosen[key] == value)
            for value, title in titles.items()
        ]

    def _apply(self) -> None:
        usual = DARK if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
        theme = {"light": LIGHT, "dark": DARK}.get(self.chosen["theme"], usual)
        scale = _PRESENTING_SCALE if self.is_presenting else _TEXT_SCALES.get(self.chosen["text_size"], 1.0)
        change_look(Look(theme, scale))
        self.applied.emit()
