"""The language of the window, Qt's own buttons, menus and dialogs included."""

from PySide6.QtCore import QLibraryInfo, QTranslator
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from ascend_gui.i18n import preferred_language, use_language

_TRANSLATOR = "stock_texts"


def choose_window_language(app: QApplication) -> None:
    """Chooses the language again, since the window may have fonts that the terminal lacks."""
    code = preferred_language()
    if code == "zh_CN" and not has_chinese_font():  # as on many servers, where every label would be boxes
        code = "en"
    use_language(code)
    translator = app.findChild(QTranslator, _TRANSLATOR) or QTranslator(app)
    translator.setObjectName(_TRANSLATOR)
    app.removeTranslator(translator)
    if code != "en" and translator.load(f"qtbase_{code}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        app.installTranslator(translator)


def has_chinese_font() -> bool:
    return bool(QFontDatabase.families(QFontDatabase.WritingSystem.SimplifiedChinese))
