"""The lessons of resources/lessons.json. Each belongs to the sample of its name."""

import json
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ascend_gui.bundled import resource
from ascend_gui.config.document import Document, Edit
from ascend_gui.config.edits import difference, set_values
from ascend_gui.config.model import read_config
from ascend_gui.files import stamp_if_any
from ascend_gui.tensors.dtypes import Array
from ascend_gui.workflows.configs.samples import sample_data, sample_file
from ascend_gui.workflows.run.results import Result


@dataclass(frozen=True)
class Solution:
    values: dict[str, Any] = field(default_factory=dict)  # by path in the config, such as attrs/0/value
    cores: int = 0  # for the launch
    kernel: list[str] = field(default_factory=list)  # a piece of the lesson's file, and what replaces it


@dataclass(frozen=True)
class Lesson:
    """The texts are English. Views translate them with `_`."""

    number: int
    name: str
    title: str
    summary: str
    tab: str
    text: list[str]
    task: str
    hint: str
    done: str
    solution: Solution
    patterns: list[str] = field(default_factory=list)  # the diagnoses that link here
    cores: int | None = None  # how many must take part
    file: str = ""  # of a lesson with code: the source that the solution changes

    def is_solved(self, result: Result | None) -> bool:
        """Compares with the bundled data, so that a looser rule or a new golden does not solve the lesson."""
        if not result or len(result.outputs) != 1:
            return False
        tensor = result.outputs[0].tensor
        return (
            tensor.size == self._expected.size
            and np.array_equal(tensor.dtype.decode(tensor.raw()).ravel(), self._expected)
            and (not self.cores or len({record.core for record in result.trace or ()}) == self.cores)
        )

    def solving_edit(self, document: Document) -> Edit:
        """The edit that turns any text into the solved config."""
        values = {
            tuple(int(key) if key.isdigit() else key for key in path.split("/")): value
            for path, value in self.solution.values.items()
        }
        return difference(document.text, self._config.apply(set_values(self._config, values)).text)

    def holds_only_solution(self, document: Document) -> bool:
        """Whether a copy of the lesson has no changes apart from the solution."""
        is_solution = document.apply(self.solving_edit(document)).text == document.text
        return is_solution and self.has_own_code(document.path.parent)

    def solved_kernel(self) -> str:
        wrong, right = self.solution.kernel or ("", "")
        return sample_file(self.name, self.file).read_text(encoding="utf-8").replace(wrong, right)

    def has_own_code(self, folder: Path) -> bool:
        """Whether a copy holds the bundled code and no other, unchanged or solved."""
        own = _code_in(sample_file(self.name, ""))
        return not self.file or _code_in(folder) in (own, own | {self.file: self.solved_kernel().encode()})

    @cached_property
    def _config(self) -> Document:
        return Document.load(sample_file(self.name, f"{self.name}.json"))

    @cached_property
    def _expected(self) -> Array:
        (output,) = read_config(self._config).outputs
        return sample_data(self.name)[Path(output.data_file).stem or output.name].ravel()


def _code_in(folder: Path) -> dict[str, bytes]:
    files = filter(stamp_if_any, [folder / "kernel.py", folder / "CMakeLists.txt", *folder.glob("op_*/**/*")])
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


@cache
def lessons() -> dict[str, Lesson]:
    """By name, in teaching order."""
    entries = json.loads(resource("lessons.json").read_bytes())
    return {
        entry["name"]: Lesson(number, **entry | {"solution": Solution(**entry["solution"])})
        for number, entry in enumerate(entries, 1)
    }


def lessons_about(pattern: str) -> list[Lesson]:
    return [lesson for lesson in lessons().values() if pattern in lesson.patterns]
