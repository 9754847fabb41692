"""The course of resources/lessons.json. Each lesson belongs to the sample of its name."""

import json
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ascend_gui.bundled import resource
from ascend_gui.config.document import Document, Edit
from ascend_gui.config.edits import difference, set_values
from ascend_gui.config.syntax import JsonPath
from ascend_gui.files import stamp_if_any
from ascend_gui.i18n import _
from ascend_gui.workflows.configs.samples import sample_file

_CODE = "kernel.py", "kernel.cpp", "CMakeLists.txt", "op_*/**/*"


@dataclass(frozen=True)
class Solution:
    """Whole files of a solution lie in the sample's `solution` folder."""

    values: dict[str, Any] = field(default_factory=dict)  # by path in the config, such as attrs/0/value
    cores: int = 0  # for the launch
    kernel: list[str] = field(default_factory=list)  # a piece of the lesson's file, and what replaces it


@dataclass(frozen=True)
class Marking:
    """What an answer needs, besides the right values and no hazard."""

    sweep: bool = False  # the code must pass a sweep of the lesson's own config
    reference: str | None = None  # for that sweep, if the config has none
    shapes: list[list[int]] = field(default_factory=list)  # in place of the config's own sweep
    launch: int = 0  # the cores that the lesson launches
    cores: int = 0  # exactly so many must write to GM
    least_cores: int = 0
    pipes: list[str] = field(default_factory=list)  # that must take part
    overlaps: bool = False  # the copies in and out must run beside the computing
    keeps: list[str] = field(default_factory=list)  # paths in the config that must not change
    goldens: str = ""  # of a teacher's lesson: the digest of what it compares with


@dataclass(frozen=True)
class Lesson:
    """The texts of the course are English. Views translate them with `_`. A teacher's lesson has no name."""

    title: str
    text: list[str]
    task: str
    hint: str
    done: str
    name: str = ""
    number: int = 0
    chapter: str = ""
    summary: str = ""
    tab: str = "data"
    code: list[str] = field(default_factory=list)  # the calls that the task needs
    solution: Solution = field(default_factory=Solution)
    marking: Marking = field(default_factory=Marking)
    patterns: list[str] = field(default_factory=list)  # the diagnoses and hazards that link here
    file: str = ""  # of a lesson with code: the source that it opens on

    @property
    def heading(self) -> str:
        return (
            _("Lesson {number}: {title}").format(number=self.number, title=_(self.title)) if self.name else self.title
        )

    @cached_property
    def document(self) -> Document:
        return Document.load(sample_file(self.name, f"{self.name}.json"))

    @cached_property
    def sources(self) -> dict[str, str]:
        """The code as the lesson starts, by its paths in the sample."""
        return {file: code.decode() for file, code in _code_in(sample_file(self.name, "")).items()}

    def solving_edit(self, document: Document) -> Edit:
        """The edit that turns any text into the solved config."""
        values = {json_path(path): value for path, value in self.solution.values.items()}
        return difference(document.text, self.document.apply(set_values(self.document, values)).text)

    def solved_files(self) -> dict[str, str]:
        """The sources that the solution changes, by their paths in the sample."""
        if self.solution.kernel:
            wrong, right = self.solution.kernel
            return {self.file: self.sources[self.file].replace(wrong, right)}
        return {file: code.decode() for file, code in _code_in(sample_file(self.name, "solution")).items()}

    def has_own_code(self, folder: Path) -> bool:
        """Whether a copy holds the bundled code and no other, unchanged or solved."""
        found = {file: code.decode(errors="replace") for file, code in _code_in(folder).items()}
        return not self.file or found in (self.sources, self.sources | self.solved_files())


def json_path(text: str) -> JsonPath:
    return tuple(int(key) if key.isdigit() else key for key in text.split("/"))


def _code_in(folder: Path) -> dict[str, bytes]:
    files = filter(stamp_if_any, (file for pattern in _CODE for file in folder.glob(pattern)))
    return {file.relative_to(folder).as_posix(): file.read_bytes().replace(b"\r\n", b"\n") for file in files}


@cache
def lessons() -> dict[str, Lesson]:
    """By name, in teaching order."""
    course = json.loads(resource("lessons.json").read_bytes())
    found: dict[str, Lesson] = {}
    for chapter, entries in course.items():
        for entry in entries:
            parts = {"solution": Solution(**entry.get("solution", {})), "marking": Marking(**entry.get("marking", {}))}
            found[entry["name"]] = Lesson(**entry | parts, number=len(found) + 1, chapter=chapter)
    return found


def lessons_about(pattern: str, besides: str = "") -> list[Lesson]:
    return [lesson for lesson in lessons().values() if pattern in lesson.patterns and lesson.name != besides]
