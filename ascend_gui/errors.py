"""Errors that the user can fix, as opposed to bugs in this program."""

import difflib
from collections.abc import Iterable

from ascend_gui.i18n import _


class UserError(Exception):
    """An error that is shown without a traceback. Its message names the file, the cause and the remedy."""


EXPECTED = (UserError, OSError, MemoryError, UnicodeEncodeError)


def explain(error: BaseException) -> str:
    """One plain message for any of the `EXPECTED` errors."""
    if isinstance(error, FileNotFoundError):
        return _("{file} does not exist. Check the path.").format(file=error.filename)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename2 or error.filename}: {error.strerror}."  # a copy fails at its destination
    if isinstance(error, MemoryError):
        return _("There is not enough memory for this job. Try smaller tensors.")
    if isinstance(error, UnicodeEncodeError):  # a file name that the locale cannot spell
        message = _("“{text}” cannot be written in {encoding}. Set PYTHONUTF8=1, or use a UTF-8 locale.")
        return message.format(text=error.object[error.start : error.end], encoding=error.encoding)
    return str(error)


def nearest(word: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    by_folded = {name.casefold(): name for name in known}
    matches = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=likeness)
    return by_folded[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest spelling, or else all the choices."""
    known = list(known)
    if match := nearest(word, known):
        return _("Did you mean {name}?").format(name=match)
    return _("Choose from {names}.").format(names=", ".join(known))
