"""The language of the window, Qt's own buttons, menus and dialogs included."""

from PySide6.QtCore import QLibraryInfo, QTranslator
from PySide6.QtWidgets import QApplication

from ascend_gui.i18n import preferred_language, use_language


def choose_window_language(app: QApplication) -> None:
    """Asks anew, since a window can show what the terminal that started it cannot."""
    use_language(code := preferred_language())
    translator = app.findChild(QTranslator, "stock") or QTranslator(app, objectName="stock")
    app.removeTranslator(translator)
    if code != "en" and translator.load(f"qtbase_{code}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        app.installTranslator(translator)
