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

KERNEL_FILE = "kernel.py"


@dataclass(frozen=True)
class Solution:
    values: dict[str, Any] = field(default_factory=dict)  # by path in the config, such as attrs/0/value
    cores: int = 0  # for the launch
    kernel: list[str] = field(default_factory=list)  # a piece of its text, and what replaces it


@dataclass(frozen=True)
class Lesson:
    """Its prose is English, and goes through `_` where it is shown."""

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

    @property
    def kernel(self) -> Path:
        """The bundled one, if the file exists."""
        return sample_file(self.name, KERNEL_FILE)

    def is_solved(self, result: Result | None) -> bool:
        """By the bundled data, so that neither a looser rule nor a new golden solves it."""
        if not result or len(result.outputs) != 1:
            return False
        tensor = result.outputs[0].tensor
        return (
            tensor.size == self._expected.size
            and np.array_equal(tensor.dtype.decode(tensor.raw()).ravel(), self._expected)
            and (not self.cores or len({record.core for record in result.trace or ()}) == self.cores)
        )

    def solving_edit(self, document: Document) -> Edit:
        """From any text, however changed, to the solved config."""
        values = {
            tuple(int(key) if key.isdigit() else key for key in path.split("/")): value
            for path, value in self.solution.values.items()
        }
        return difference(document.text, self._config.apply(set_values(self._config, values)).text)

    def solved_kernel(self) -> str:
        wrong, right = self.solution.kernel or ("", "")
        return self.kernel.read_text(encoding="utf-8").replace(wrong, right)

    def is_own_kernel(self, file: Path) -> bool:
        """Whether a copy is as it came, or as the solution leaves it."""
        own = self.kernel.read_bytes(), self.solved_kernel().encode()
        return stamp_if_any(file) is not None and file.read_bytes() in own

    @cached_property
    def _config(self) -> Document:
        return Document.load(sample_file(self.name, f"{self.name}.json"))

    @cached_property
    def _expected(self) -> Array:
        (output,) = read_config(self._config).outputs
        return sample_data(self.name)[Path(output.data_file).stem or output.name].ravel()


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
