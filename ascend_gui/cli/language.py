"""The language of the terminal, argparse's own texts included."""

import argparse
import sys

from ascend_gui.i18n import N_, _, use_language

# Those that our parsers can show, listed so that the catalog has them.
_ARGPARSE_TEXTS = (
    N_("usage: "),
    N_("%(heading)s:"),
    N_("positional arguments"),
    N_("options"),
    N_("show this help message and exit"),
    N_("%(prog)s: error: %(message)s\n"),
    N_("argument %(argument_name)s: %(message)s"),
    N_("the following arguments are required: %s"),
    N_("unrecognized arguments: %s"),
    N_("ambiguous option: %(option)s could match %(matches)s"),
    N_("ignored explicit argument %r"),
    N_("not allowed with argument %s"),
    N_("expected one argument"),
    N_("expected at least one argument"),
    N_("expected %s arguments"),
    N_("invalid %(type)s value: %(value)r"),
    N_("invalid choice: %(value)r (choose from %(choices)s)"),
)


def choose_terminal_language() -> None:
    """English, where the user's language would come out as escapes."""
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            _(_ARGPARSE_TEXTS[0]).encode(stream.encoding or "utf-8")
    except UnicodeEncodeError:
        use_language("en")
    # Left alone, argparse asks the process's default domain, which knows nothing of our settings.
    vars(argparse).update(_=_, ngettext=lambda one, several, count: _(one if count == 1 else several))
