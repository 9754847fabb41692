"""Brackets in C++ without comments, and the literals that may hide them."""

import re

from ascend_gui.errors import UserError
from ascend_gui.i18n import _

# A string that is left open ends with its line, or each quote in it would be tried as another start.
STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
LITERAL = STRING + r"|'(?:[^'\\\n]|\\.)'"
CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
MAX_NESTING = 256  # as in clang
_PAIRS = {opener: re.compile(rf"{LITERAL}|[\{opener}\{closer}]") for opener, closer in CLOSERS.items()}


def closing(code: str, opening: int) -> int:
    """The position of the bracket that closes the one at `opening`, or else the end of the code."""
    depth, opener = 0, code[opening]
    for token in _PAIRS[opener].finditer(code, opening):
        depth += (token[0] == opener) - (token[0] == CLOSERS[opener])
        if not depth:
            return token.start()
        if depth > MAX_NESTING:
            message = _("Brackets are nested deeper than the limit of {limit}, after: {code}")
            raise UserError(message.format(limit=MAX_NESTING, code=code[:opening][-60:].rpartition("\n")[2].strip()))
    return len(code)
