"""The commands of a run.sh or a README, as they would run with no options given. Nothing is run.

Only a comparison of two known words is decided. Of any other `if`, every branch is read.
"""

import re
import shlex
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ascend_gui.cpp.texts import normalised_path

UNKNOWN = "\0"  # stands in a word for a value that only a running shell would have
PRINTED = "\3"  # with a script's name after it, stands for what that script prints
_SCRIPT_CALL = re.compile(r"\s*python[\d.]*\s+(?:\S*/)?(\w+\.py)(?:\s[^|;&>]*)?")
_SUBSTITUTION = r"`(?P<quoted>[^`]*)`|\$\((?P<enclosed>(?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)"
_BRACED = r"\$\{[^}]{0,200}\}"
_VARIABLE = r"\$(?P<bare>\w+|[@*#?])|\$\{(?P<braced>\w+)(?:\[[@*]\]|:?[-=]\"?(?P<default>[^}\"]*)\"?)?\}|" + _BRACED
_TOKEN = re.compile(
    r"(?<![^\s;])#[^\n]*|\d?>&\d|&?\d?>>?[ \t]*[^\s;)`]+"  # comments and redirections
    r"|(?P<mark>[\n;&|()])"
    rf"""|(?P<word>(?:'[^'\n]*'|{_SUBSTITUTION}|{_BRACED}|"(?:\\.|[^"\\])*"|\\.|[^\s;&|()>])+)"""
)
_HERE_DOCUMENT = re.compile(r"""<<-?\s*["']?(\w+)""")
_OPTION_CASES = re.compile(r"""\bcase\s+"?\$\{?(1|opt\w*)\b.*?(?:\besac\b|\Z)""", re.DOTALL)
_FUNCTION = re.compile(r"^(?:function +(\w+)(?: *\(\))?|(\w+) *\(\))\s*\{ *$(.*?)^\}", re.DOTALL | re.MULTILINE)
_ARRAY = re.compile(r"\b(\w+)=\(([^()]*)\)")
_BREAK = "\2"  # between the words of an array
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*", re.DOTALL)
_LEADING = {"then", "do", "{", "!", "export", "local", "readonly", "time", "exec", "env", "sudo"}
_MAX_WORD = 4096  # or a variable that doubles on each line would fill the memory
_MAX_CALLS, _MAX_DEPTH = 100, 64


class Command(NamedTuple):
    words: list[str]
    cwd: Path


def known_words(words: Sequence[str]) -> list[str]:
    """Without what is unknown, and without the option before it, which then has its default."""
    pairs = zip(words, [*words[1:], ""], strict=False)
    return [word for word, after in pairs if UNKNOWN not in word and not (word[:1] == "-" and UNKNOWN in after)]


def with_printed(words: Iterable[str], printed: Mapping[str, str]) -> list[str]:
    """`printed` has the output of each script that has run, by its name."""
    return [each for word in words for each in (printed.get(word[1:], "").split() if word[:1] == PRINTED else [word])]


def shell_blocks(markdown: str) -> str:
    """Those that are marked as shell, or else all blocks."""
    blocks = re.findall(r"(?is)```(?:bash|sh|shell)\s(.*?)```", markdown) or markdown.split("```")[1::2]
    return re.sub(r"(?m)^[ \t]*\$ ", "", "\n".join(blocks))


def read_commands(script: str, folder: Path, pinned: Mapping[str, str]) -> list[Command]:
    """Of a script that starts in `folder`. The `pinned` variables keep their values."""
    script = _OPTION_CASES.sub("", _without_here_documents(script.replace("\\\n", " ")))
    script = _ARRAY.sub(lambda array: f'{array[1]}="{_BREAK.join(array[2].replace(chr(34), "").split())}"', script)
    end = script.rfind("\n}") + 2  # or each function that never closes would be followed to the end
    functions = {first or second: body for first, second, body in _FUNCTION.findall(script, 0, end)}
    return list(_Shell(folder, pinned, functions).read(_FUNCTION.sub("", script[:end]) + script[end:]))


def _without_here_documents(script: str) -> str:
    lines, kept, mark = script.split("\n"), [], ""
    last_place = {line.strip(): number for number, line in enumerate(lines)}
    for number, line in enumerate(lines):
        if mark:
            mark = "" if line.strip() == mark else mark
        elif (opening := _HERE_DOCUMENT.search(line)) and last_place.get(opening[1], 0) > number:
            mark = opening[1]
            kept.append(line[: opening.start()])
        else:
            kept.append(line)
    return "\n".join(kept)


class _Branch(NamedTuple):
    is_read: bool
    is_last: bool  # it or an earlier one is known to be taken


class _Shell:
    def __init__(self, folder: Path, pinned: Mapping[str, str], functions: Mapping[str, str]) -> None:
        self.folder = self.cwd = self.previous_cwd = folder
        self.pinned, self.functions = dict(pinned), functions
        self.variables: dict[str, str] = {}
        self.branches: list[_Branch] = []
        self.calls = 0

    def read(self, script: str) -> Iterator[Command]:
        words: list[str] = []
        outer_folders = []  # of the subshells that are open
        for token in _TOKEN.finditer(script + "\n"):
            if word := token["word"]:
                for substitution in re.finditer(_SUBSTITUTION, word):
                    yield from self.read(f"({substitution['quoted'] or substitution['enclosed'] or ''})")
                words.append(self._expanded(word))
            elif mark := token["mark"]:
                is_part_of_condition = mark in "&|(" and words[:1] in (["if"], ["elif"])
                yield from self._obey([*words, UNKNOWN] if is_part_of_condition else words)
                words = []
                if mark == "(":
                    outer_folders.append(self.cwd)
                elif mark == ")" and outer_folders:  # else it ends a pattern of `case`
                    self.cwd = outer_folders.pop()

    def _obey(self, words: list[str]) -> Iterator[Command]:
        if words and words[0] in ("if", "elif", "else", "fi"):
            self._branch(*words)
            words = words[1:]
        if not self._is_reading:
            return
        leading = list(takewhile(lambda word: word in _LEADING or _ASSIGNMENT.fullmatch(word), words))
        for name, value in (word.split("=", 1) for word in leading if word not in _LEADING):
            if UNKNOWN not in value or _BREAK in value:
                self.variables[name] = value
        if "export" in leading:
            names = (word.partition("=")[0] for word in words if word not in _LEADING)
            values = ChainMap(self.pinned, self.variables)
            yield Command(["export", *(f"{name}={values[name]}" for name in names if name in values)], self.cwd)
            return
        match words := words[len(leading) :]:
            case ["cd", *_options, name] if UNKNOWN not in name:
                target = self.previous_cwd if name == "-" else normalised_path(self.cwd, name)
                is_inside = target.is_relative_to(self.folder) and len(target.parts) < _MAX_DEPTH
                self.previous_cwd, self.cwd = self.cwd, target if is_inside else self.folder
            case [name, *arguments] if name in self.functions and self.calls < _MAX_CALLS:
                self.calls += 1
                self.variables |= {str(place): argument for place, argument in enumerate(arguments, 1)}
                yield from self.read(self.functions[name])
            case [_name, *_arguments]:
                yield Command([each for word in words if word for each in word.split(_BREAK)] or words, self.cwd)

    @property
    def _is_reading(self) -> bool:
        return not self.branches or self.branches[-1].is_read

    def _branch(self, keyword: str, *condition: str) -> None:
        is_past = keyword != "if" and bool(self.branches) and self.branches.pop().is_last
        holds = None
        match condition:
            case ["[" | "[[", left, "=" | "==" | "!=" as relation, right, _end] if keyword != "else":
                if not {UNKNOWN, PRINTED, "*"} & set(left + right):
                    holds = (left == right) != (relation == "!=")
        if keyword != "fi":
            is_read = self._is_reading and not is_past and holds is not False
            self.branches.append(_Branch(is_read, is_past or bool(holds)))

    def _expanded(self, word: str) -> str:
        """Values are put in after the quotes are taken out, so that a quote or a space in one stays as it is."""
        if len(word) > _MAX_WORD:
            return UNKNOWN
        values: list[str] = []

        def set_aside(found: re.Match[str]) -> str:
            values.append(self._value(found))
            return "\1"

        try:
            bare = "".join(shlex.split(re.sub(f"{_SUBSTITUTION}|{_VARIABLE}", set_aside, word.replace("\1", ""))))
        except ValueError:  # a quote that prose left open
            return UNKNOWN
        expanded = re.sub("\1", lambda _mark: values.pop(0), bare)
        return expanded if len(expanded) <= _MAX_WORD else UNKNOWN

    def _value(self, found: re.Match[str]) -> str:
        if command := found["quoted"] or found["enclosed"]:
            if script := _SCRIPT_CALL.fullmatch(command):
                return PRINTED + script[1]
            return str(self.folder) if "dirname" in command else str(self.cwd) if "pwd" in command else UNKNOWN
        known = ChainMap(self.pinned, self.variables, {"PWD": str(self.cwd), "@": "", "*": ""})
        return known.get(found["bare"] or found["braced"], UNKNOWN if found["default"] is None else found["default"])
