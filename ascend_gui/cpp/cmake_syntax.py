"""The part of CMake's language that decides sources and defines: calls, conditions and generator expressions."""

import math
import operator
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ascend_gui.files import exists

_TOKEN = re.compile(
    r"""\#\[(=*)\[.*?(?:\]\1\]|\Z) | \#[^\n]*
      | (?P<token>[()] | "(?:\\.|[^"\\])*" | (?:\\.|"[^"\n]*"|[^\s()\#"\\])+)""",
    re.VERBOSE | re.DOTALL,
)
_REFERENCE = re.compile(r"\$(ENV|CACHE)?\{([^${}]*)\}")
_GENERATOR = re.compile(r"\$<((?:(?!\$<)[^>])*)>")
_MAX_TEXT = 1 << 16  # or a variable that doubles on each line would fill the memory
_MAX_REPLACEMENT = 256
_MAX_STEPS = 1 << 28  # of a pattern, at the very worst
_UNREADABLE = re.error, ValueError, IndexError, OverflowError, RecursionError  # such a call is passed over
_MAX_NESTING = 20


class Call(NamedTuple):
    name: str  # in lower case
    arguments: list[str]  # as written


class Quoted(str):
    """An argument in quotes, which a condition does not take for a variable's name."""


def calls_in(text: str) -> Iterator[Call]:
    name, arguments, depth = "", list[str](), 0
    for token in filter(None, (found["token"] for found in _TOKEN.finditer(text))):
        if token == ")" and depth == 1:
            yield Call(name.lower(), arguments)
        elif depth:
            arguments.append(token)
        elif token != "(":
            name, arguments = token, []
        depth = max(0, depth + (token == "(") - (token == ")"))


def body_of(call: Call, following: Iterator[Call]) -> list[Call] | None:
    """Takes the calls up to the end of the block that this one opens. None if it opens none."""
    if call.name not in ("function", "macro", "foreach", "while"):
        return None
    body, depth = [], 1
    for each in following:
        if not (depth := depth + (each.name == call.name) - (each.name == f"end{call.name}")):
            break
        body.append(each)
    return body


def expanded(arguments: list[str], variables: Mapping[str, str]) -> Iterator[str]:
    """With the variables put in and the lists taken apart. The environment counts as empty."""
    for argument in arguments:
        is_quoted = argument.startswith('"')
        text = re.sub(r"\\([^;])", r"\1", argument[1:-1] if is_quoted else argument)
        text = _innermost_first(_REFERENCE, text, lambda found: variables.get(found[2], "") * (found[1] != "ENV"))
        yield from [Quoted(text)] if is_quoted else filter(None, text.split(";"))


def with_generator_values(words: list[str]) -> list[str]:
    """With the generator expressions worked out. One may span several words."""
    return list(filter(None, _innermost_first(_GENERATOR, ";".join(words), _generate).split(";")))


def _innermost_first(pattern: re.Pattern[str], text: str, value: Callable[[re.Match[str]], str]) -> str:
    for _level in range(_MAX_NESTING):
        text, count = pattern.subn(value, text[:_MAX_TEXT])
        if not count:
            break
    return text


def _generate(expression: re.Match[str]) -> str:
    name, _colon, text = expression[1].partition(":")
    first, *others = parts = text.split(",")
    truths = {
        "BOOL": _is_true(text),
        "NOT": text == "0",
        "AND": "0" not in parts,
        "OR": "1" in parts,
        "STREQUAL": [first] == others,
        "EQUAL": [first] == others,
        "IN_LIST": first in ";".join(others).split(";"),
        "COMPILE_LANGUAGE": True,
    }
    if name == "IF":
        return "".join(others[:1] if first == "1" else others[1:])
    return str(int(truths[name])) if name in truths else text if name in ("1", "BUILD_INTERFACE") else ""


def assigned_by_string(words: list[str], variables: Mapping[str, str]) -> dict[str, str]:
    """The variable that a call of `string` sets, with its value."""
    with suppress(*_UNREADABLE):
        match words:
            case ["REPLACE", old, new, name, *texts]:
                return {name: "".join(texts).replace(old, new[:_MAX_REPLACEMENT])}
            case ["REGEX", "REPLACE", pattern, new, name, *texts]:
                return {name: _compiled(pattern, text := "".join(texts)).sub(new[:_MAX_REPLACEMENT], text)}
            case ["REGEX", "MATCH", pattern, name, *texts]:
                return {name: found[0] if (found := _compiled(pattern, text := "".join(texts)).search(text)) else ""}
            case ["SUBSTRING", text, start, length, name]:
                return {name: text[int(start) :][: None if int(length) < 0 else int(length)]}
            case ["TOUPPER" | "TOLOWER" as how, text, name]:
                return {name: text.upper() if how == "TOUPPER" else text.lower()}
            case ["APPEND", name, *texts]:
                return {name: variables.get(name, "") + "".join(texts)}
    return {}


def _compiled(pattern: str, text: str) -> re.Pattern[str]:
    """A user's pattern. Raises ValueError for one that could take very long on this text."""
    repeats, choices = (sum(map(pattern.count, marks)) for marks in ("*+{", "?|"))
    if re.search(r"\)[*+{]", pattern) or math.comb(len(text) + repeats + 1, len(text)) << choices > _MAX_STEPS:
        raise ValueError(pattern)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return re.compile(pattern)


def _is_true(value: str) -> bool:
    return value.upper() not in ("", "0", "OFF", "NO", "FALSE", "N", "IGNORE") and not value.endswith("NOTFOUND")


def condition_holds(words: list[str], variables: Mapping[str, str]) -> bool:
    """The condition of an `if`."""
    groups: list[list[str]] = [[]]
    for word in words:
        if word == "(":
            groups.append([])
        elif word == ")" and len(groups) > 1:
            inner = _flat_holds(groups.pop(), variables)
            groups[-1].append(str(int(inner)))
        else:
            groups[-1].append(word)
    return _flat_holds(groups[0], variables)


def _flat_holds(words: list[str], variables: Mapping[str, str]) -> bool:
    """CMake takes AND and OR from left to right, with neither before the other."""
    result, joint, start = True, "AND", 0
    for end, word in enumerate([*words, "AND"]):
        if word in ("AND", "OR"):
            term = _term_holds(words[start:end], variables)
            result, joint, start = (result and term if joint == "AND" else result or term), word, end + 1
    return result


def _term_holds(words: list[str], variables: Mapping[str, str]) -> bool:
    def value(word: str) -> str:
        return word if isinstance(word, Quoted) else variables.get(word, word)

    if negations := len(list(takewhile("NOT".__eq__, words))):
        return _term_holds(words[negations:], variables) != bool(negations % 2)
    match words:
        case ["DEFINED", name]:
            return name in variables
        case ["EXISTS" | "IS_DIRECTORY", path]:
            return exists(Path(path))
        case [left, "STREQUAL", right]:
            return value(left) == value(right)
        case [left, "IN_LIST", name]:
            return value(left) in variables.get(name, "").split(";")
        case [left, "MATCHES", pattern]:
            with suppress(*_UNREADABLE):
                return bool(_compiled(pattern, value(left)).search(value(left)))
        case [left, relation, right] if relation in _RELATIONS:
            with suppress(ValueError):
                return bool(_RELATIONS[relation](float(value(left)), float(value(right))))
        case [word]:
            is_constant = re.fullmatch(r"(?i)on|yes|true|y|\d+", word)
            return _is_true(word if is_constant else variables.get(word, ""))
    return False


_RELATIONS = {
    "EQUAL": operator.eq,
    "LESS": operator.lt,
    "GREATER": operator.gt,
    "LESS_EQUAL": operator.le,
    "GREATER_EQUAL": operator.ge,
}
