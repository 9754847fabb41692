"""What a CMakeLists.txt would build, read without CMake. Commands that do not bear on that are passed over."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from ascend_gui.cpp.cmake_syntax import (
    Call,
    assigned_by_string,
    body_of,
    calls_in,
    condition_holds,
    expanded,
    with_generator_values,
)
from ascend_gui.cpp.texts import SOURCE_SUFFIXES, normalised_path, text_of, walk
from ascend_gui.errors import UserError
from ascend_gui.files import real
from ascend_gui.i18n import _

_SCOPES = {"PRIVATE", "PUBLIC", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"}
_MAX_LISTS, _MAX_BODIES = 100, 100  # which also bound recursion
_MAX_EXPANDED, _WORD_COST = 4_000_000, 20  # characters of all arguments, and what each word counts beside its own
NO_AUTO_SYNC = "ASCEND_GUI_NO_AUTO_SYNC"  # a define that stands for the vendor's option, so that it reaches the build
_AUTO_SYNC_OFF = re.compile(r"--cce-auto-sync=(off|false)")


@dataclass
class Target:
    sources: list[Path] = field(default_factory=list)
    options: list[str] = field(default_factory=list)  # for the compiler, with a define as -DNAME
    includes: list[Path] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    is_executable: bool = False


class CMakeProject:
    def __init__(self, folder: Path, cache: Mapping[str, str]) -> None:
        """`cache` holds what -D gives on the command line of cmake."""
        self.variables = {"CMAKE_SOURCE_DIR": str(folder), "PROJECT_SOURCE_DIR": str(folder), **cache}
        self.targets = defaultdict[str, Target](Target)
        self.common = Target()  # what applies to every target
        self.refusals: list[str] = []  # the texts of FATAL_ERROR
        self.files: list[Path] = []
        self._folder, self._bodies_run, self._room = folder, 0, _MAX_EXPANDED
        self._listing = lru_cache(_listing)
        self._functions: dict[str, tuple[list[str], list[Call]]] = {}
        self._read_folder(folder)

    def linked_into(self, name: str) -> list[Target]:
        """An executable, and the project's own libraries that it needs."""
        names = [name]
        for each in names:
            wanted = dict.fromkeys(self.targets[each].libraries)
            names += [library for library in wanted if library in self.targets and library not in names]
        return [self.targets[each] for each in names]

    def _read_folder(self, folder: Path) -> None:
        outer, self._folder = self._folder, folder
        self._read(folder / "CMakeLists.txt")
        self._folder = outer

    def _read(self, file: Path) -> None:
        if real(file) in self.files or len(self.files) > _MAX_LISTS:
            return
        self.files.append(real(file))
        self._run(calls_in(text_of(file)), file)

    def _run(self, calls: Iterator[Call], file: Path) -> None:
        # Of the file and each open `if`: true in the branch that is taken, None once no branch can be.
        branches: list[bool | None] = [True]
        for call in calls:
            self.variables["CMAKE_CURRENT_SOURCE_DIR"] = str(self._folder)
            self.variables["CMAKE_CURRENT_LIST_DIR"] = str(file.parent)
            if call.name == "if":
                branches.append(self._holds(call) if branches[-1] else None)
            elif call.name in ("elseif", "else") and len(branches) > 1:
                branches[-1] = (call.name == "else" or self._holds(call)) if branches[-1] is False else None
            elif call.name == "endif" and len(branches) > 1:
                branches.pop()
            elif (body := body_of(call, calls)) is not None and branches[-1]:
                self._run_block(call.name, self._expanded(call.arguments), body, file)
            elif branches[-1]:
                self._call(call.name, self._expanded(call.arguments), file)

    def _run_block(self, kind: str, words: list[str], body: list[Call], file: Path) -> None:
        """A `while`, and a `foreach` over a range, are passed over."""
        match [kind, *words]:
            case ["function" | "macro", name, *parameters]:
                self._functions[name.lower()] = parameters, body
            case ["foreach", name, "IN", "LISTS", *lists]:
                items = self._expanded([f"${{{each}}}" for each in lists])
                self._run_block(kind, [name, *items], body, file)
            case ["foreach", name, *items] if items[:1] != ["RANGE"]:
                for item in items[2 * (items[:2] == ["IN", "ITEMS"]) :]:
                    self._run_body(body, {name: item}, file)

    def _call(self, command: str, words: list[str], file: Path) -> None:
        # The vendor's templates define add_ops_compile_options, whose meaning we know.
        if command in self._functions and not command.endswith("compile_options"):
            parameters, body = self._functions[command]
            given = dict(zip(parameters, words, strict=False)) | {"ARGN": ";".join(words[len(parameters) :])}
            self._run_body(body, given, file)
        else:
            self._obey(command, words)

    def _run_body(self, body: list[Call], given: Mapping[str, str], file: Path) -> None:
        self._bodies_run += 1
        if self._bodies_run <= _MAX_BODIES:
            self.variables |= given
            self._run(iter(body), file)

    def _expanded(self, arguments: list[str]) -> list[str]:
        words = []
        for word in expanded(arguments, self.variables):
            self._room -= len(word) + _WORD_COST
            if self._room < 0:
                message = _("{file} is too large to read: with its variables put in, it passes the limit of 4 MB.")
                raise UserError(message.format(file=self.files[0]))
            words.append(word)
        return words

    def _holds(self, call: Call) -> bool:
        return condition_holds(self._expanded(call.arguments), self.variables)

    def _obey(self, command: str, words: list[str]) -> None:
        variables = self.variables
        match [command, *words]:
            case ["set", name, *values] if "CACHE" in values:
                if name not in variables or "FORCE" in values:
                    variables[name] = ";".join(values[: values.index("CACHE")])
            case ["set", name, *values]:
                variables[name] = ";".join(value for value in values if value != "PARENT_SCOPE")
            case ["option", name, _help, *default]:
                variables.setdefault(name, "".join(default) or "OFF")
            case ["project", name, *_languages]:
                variables["PROJECT_NAME"] = name
            case ["list", "APPEND", name, *values]:
                variables[name] = ";".join([variables.get(name, ""), *values])
            case ["list", "REMOVE_ITEM", name, *values]:
                items, removed = self._expanded([f"${{{name}}}"]), set(values)
                variables[name] = ";".join(item for item in items if item not in removed)
            case ["string", *arguments]:
                variables |= assigned_by_string(arguments, variables)
            case ["file", "GLOB" | "GLOB_RECURSE" as how, name, *patterns]:
                variables[name] = self._glob(patterns, is_recursive=how != "GLOB")
            case ["aux_source_directory", folder, name]:
                variables[name] = variables.get(name, "") + ";" + self._glob([f"{folder}/*"], is_recursive=False)
            case ["include", file, *_how]:
                self._read(normalised_path(self._folder, file))
            case ["add_subdirectory", folder, *_how]:
                self._read_folder(normalised_path(self._folder, folder))
            case ["message", "FATAL_ERROR", *text]:
                self.refusals.append("".join(text))
            case ["add_executable" | "add_library" | "ascendc_library" | "target_sources", name, *files]:
                self.targets[name].is_executable |= command == "add_executable"
                self.targets[name].sources += self._paths(
                    f for f in with_generator_values(files) if f.endswith(SOURCE_SUFFIXES)
                )
            case ["target_link_libraries", name, *libraries]:
                self.targets[name].libraries += with_generator_values(libraries)
            case [_command, name, *values] if command.startswith(("target_", "ascendc_")):
                self._configure(self.targets[name], command, values)
            case _:
                self._configure(self.common, command, words)

    def _configure(self, target: Target, command: str, words: list[str]) -> None:
        values = [word for word in with_generator_values(words) if word not in _SCOPES]
        if command.endswith("compile_definitions"):
            target.options += ["-D" + value.removeprefix("-D") for value in values]
        elif command.endswith("compile_options") or command == "add_definitions":
            options = [option for value in values for option in re.split(r"\s+(?=-)", value)]
            target.options += [f"-D{NO_AUTO_SYNC}" if _AUTO_SYNC_OFF.fullmatch(each) else each for each in options]
            target.includes += self._paths(option[2:] for option in values if option.startswith("-I"))
        elif command.endswith("include_directories"):
            target.includes += self._paths(values)

    def _paths(self, names: Iterable[str]) -> list[Path]:
        return [normalised_path(self._folder, name) for name in names]

    def _glob(self, patterns: list[str], *, is_recursive: bool) -> str:
        found: list[str] = []
        for pattern in dict.fromkeys(self._paths(patterns)):
            files = self._listing(pattern.parent, is_recursive=is_recursive)
            found += (str(file) for file in files if fnmatchcase(file.name, pattern.name))
        return ";".join(found)


def _listing(folder: Path, *, is_recursive: bool) -> list[Path]:
    """The root is what is left of a path whose variable only CANN sets."""
    if folder == folder.parent or not os.path.isdir(folder):  # noqa: PTH112
        return []
    return sorted(walk(folder) if is_recursive else folder.iterdir())
