"""The terms of resources/glossary.json, and text in which each leads to its entry."""

import json
import re
from functools import cache
from html import escape

from ascend_gui.bundled import resource
from ascend_gui.i18n import _, pgettext


@cache
def _entries() -> dict[str, str]:
    return dict(json.loads(resource("glossary.json").read_bytes()))


def glossary() -> dict[str, str]:
    """The meaning of each term, both in the user's language."""
    return {pgettext("term", term): _(meaning) for term, meaning in _entries().items()}


def with_terms(text: str, link_style: str, seen: set[str]) -> str:
    """Plain text as HTML. Backticks mark code. A term that is not yet in `seen` becomes a link to itself."""
    terms = {term.casefold(): term for term in glossary()}
    names = "|".join(map(re.escape, sorted(terms, key=len, reverse=True)))
    pieces = re.compile(rf"`([^`]+)`|(?<![a-z0-9_])({names})s?(?![a-z0-9_]|\.[a-z])|.", re.IGNORECASE | re.DOTALL)

    def marked(match: re.Match[str]) -> str:
        if match[1]:
            return f"<code>{escape(match[1])}</code>"
        if not (term := terms.get((match[2] or "").casefold())) or term in seen:
            return escape(match[0])
        seen.add(term)
        return f'<a href="{escape(term)}" style="{link_style}">{escape(match[0])}</a>'

    return pieces.sub(marked, text)
