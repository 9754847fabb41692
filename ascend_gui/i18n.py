"""Every message for users passes through here, with named `str.format` placeholders."""

import locale
import os
import re
import sys
from contextlib import suppress
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

from ascend_gui.bundled import resource
from ascend_gui.state import SETTINGS_FILE, read_object, state_folder

# Each language, and the locale names that ask for it.
_LANGUAGES = {"en": r"(en|C|POSIX)([-_.@].*)?", "zh_CN": r"zh([-_](CN|SG|Hans).*|[.@].*)?"}

_language = ""


def _(message: str) -> str:
    return message and _catalog(language()).gettext(message)  # the catalog keeps its header under ""


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalog(language()).ngettext(singular, plural, count)


def pgettext(context: str, message: str) -> str:
    """Translate a word that has two meanings. The context names the rarer one."""
    return _catalog(language()).pgettext(context, message)


def N_(message: str) -> str:
    """Mark a message in a table; `_` translates it where it is shown."""
    return message


def join_sentences(*sentences: str) -> str:
    """Join sentences with spaces, except after Chinese punctuation."""
    return "".join(text if text.endswith(("。", "？")) else f"{text} " for text in sentences if text).rstrip()


def language() -> str:
    """The language code. It is chosen at the first message and then kept, so that a window never mixes two."""
    if not _language:
        use_language(preferred_language())
    return _language


def use_language(code: str) -> None:
    global _language
    _language = code


def preferred_language() -> str:
    """The language in the settings, or else the first of the system's languages that we have."""
    chosen = read_object(state_folder() / SETTINGS_FILE).get("language")
    names = [str(chosen), *_system_locales()]
    return next((code for name in names for code, form in _LANGUAGES.items() if re.fullmatch(form, name, re.I)), "en")


def _system_locales() -> list[str]:
    names = next(filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if names:
        return names.split(":")
    if sys.platform == "win32":
        import ctypes

        return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    if sys.platform == "darwin":  # Finder starts a program with none of those variables
        import plistlib

        with suppress(OSError, ValueError):
            preferences = plistlib.loads((Path.home() / "Library/Preferences/.GlobalPreferences.plist").read_bytes())
            return list(preferences.get("AppleLanguages", []))
    return []


@cache
def _catalog(code: str) -> NullTranslations:
    if code == "en":
        return NullTranslations()
    with resource(f"locale/{code}.mo").open("rb") as stream:
        return GNUTranslations(stream)
