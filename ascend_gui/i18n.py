"""Every message for users passes through here, with named `str.format` placeholders."""

from gettext import NullTranslations

_catalog = NullTranslations()


def _(message: str) -> str:
    return _catalog.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalog.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a message in a table; `_` translates it where it is shown."""
    return message
