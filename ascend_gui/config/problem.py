"""A problem of a config, and the remedies for it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ascend_gui.config.document import Document
from ascend_gui.config.edits import Change, setting, written
from ascend_gui.config.syntax import JsonPath
from ascend_gui.i18n import _

Severity: TypeAlias = Literal["error", "warning"]


@dataclass(frozen=True)
class Fix:
    title: str
    change: Change | Literal["repoint", "generate", "golden"]  # these need answers from the user


@dataclass(frozen=True)
class Problem:
    message: str
    path: JsonPath = ()
    severity: Severity = "error"
    about_data: bool = False  # only a data file is wrong, so the operator can still check the config
    offset: int | None = None  # for a place that no path names
    fixes: tuple[Fix, ...] = ()

    def start(self, document: Document) -> int:
        return document.start_of(self.path) if self.offset is None else self.offset

    def position(self, document: Document) -> tuple[int, int]:
        return document.position(self.start(document))

    def located(self, document: Document) -> str:
        line, column = self.position(document)
        return f"{document.path}:{line}:{column}"


def setting_fix(path: JsonPath, value: object) -> Fix:
    shown = value if isinstance(value, str) and value else written(value)
    key = path[-1] if isinstance(path[-1], str) else f"{path[-2]}[{path[-1]}]"
    return Fix(_("Set {key} to {value}").format(key=key, value=shown), setting({path: value}))


def excerpt(value: object) -> str:
    text = written(value)
    return text if len(text) <= 40 else f"{text[:39]}…"
