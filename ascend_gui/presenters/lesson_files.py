"""NAME.lesson.json, which makes the config NAME.json beside it open as a lesson: one of the course, or a teacher's."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ascend_gui.config.document import Document
from ascend_gui.config.edits import set_values
from ascend_gui.config.reference import function_in
from ascend_gui.config.syntax import JsonPath
from ascend_gui.config.workspace import LESSON_SUFFIX
from ascend_gui.errors import UserError
from ascend_gui.files import copy_file, exists, stamp_if_any, unused
from ascend_gui.i18n import _
from ascend_gui.presenters.lessons import Lesson, Marking, lessons
from ascend_gui.workflows.configs.check import CheckedConfig, check
from ascend_gui.workflows.configs.relocate import copied_project

_TEXTS = "title", "text", "task", "hint", "done"
_HEADERS = "*.h", "*.hpp"


def lesson_file(config: Path) -> Path:
    return config.with_suffix(LESSON_SUFFIX)


def read_lesson(config: Path) -> Lesson | None:
    if not exists(file := lesson_file(config)):
        return None
    document = Document.load(file)
    if isinstance(name := document.value_at(("course",)), str) and name in lessons():
        return lessons()[name]
    texts = {key: document.value_at((key,)) or "" for key in (*_TEXTS, "goldens")}
    if not (texts["title"] and texts["task"] and all(isinstance(text, str) for text in texts.values())):
        raise UserError(
            _("{file} is not a lesson. It must be JSON, with a title and a task as text.").format(file=file.name)
        )
    marking = Marking(sweep=document.value_at(("sweep",)) is True, goldens=texts.pop("goldens"))
    return Lesson(
        texts["title"], texts["text"].splitlines(), texts["task"], texts["hint"], texts["done"], marking=marking
    )


def write_lesson(lesson: Lesson, config: Path) -> None:
    texts = {key: getattr(lesson, key) for key in _TEXTS} | {"text": "\n".join(lesson.text)}
    own = texts | {"sweep": lesson.marking.sweep, "goldens": lesson.marking.goldens}
    text = json.dumps({"course": lesson.name} if lesson.name else own, ensure_ascii=False, indent=4)
    Document(text + "\n", lesson_file(config)).save()


def goldens_digest(checked: CheckedConfig) -> str:
    """Changes when the reference or a golden file does."""
    config, workspace = checked.config, checked.workspace
    if function := function_in(config.reference, workspace.folder):
        files = [function.file]
    else:
        files = [workspace.data_path(spec) for spec in config.outputs if spec.data_file and not config.reference]
    digest = hashlib.sha256(config.reference.encode())
    for file in filter(stamp_if_any, files):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def write_lesson_folder(lesson: Lesson, checked: CheckedConfig, folder: Path) -> None:
    """A new folder with the lesson, the config and all that it needs. It works wherever it is moved."""
    checked.refuse(checked.errors)
    if not (checked.config.reference or any(spec.data_file for spec in checked.config.outputs)):
        raise UserError(_("A lesson needs a golden or a reference, by which to mark the answers."))
    if exists(folder):
        raise UserError(_("{folder} exists already. Choose another folder.").format(folder=folder))
    with TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch, "lesson")).mkdir()
        document = replace(checked.document, path=draft / checked.document.path.name)
        document = document.apply(set_values(document, _gathered(checked, draft)))
        document.save()
        marking = replace(lesson.marking, goldens=goldens_digest(check(document)))
        write_lesson(replace(lesson, marking=marking), document.path)
        draft.rename(folder)


def _gathered(checked: CheckedConfig, folder: Path) -> dict[JsonPath, object]:
    """Copies what the config needs. Returns the values with which it finds the copies."""

    def copied(file: Path) -> str:
        copy_file(file, copy := unused(folder / file.name))
        return copy.name

    config, workspace = checked.config, checked.workspace
    values: dict[JsonPath, object] = {("gen_data",): False, ("data_script",): ""}
    for spec in (spec for spec in config.tensors if spec.data_file):
        values[(*spec.path, "data_file")] = copied(file) if stamp_if_any(file := workspace.data_path(spec)) else ""
    if function := function_in(config.reference, workspace.folder):
        values["reference",] = str(function._replace(file=Path(copied(function.file))))
    if checked.project:
        values["project",] = copied_project(checked.project, folder)
    elif kernel := checked.kernel:
        values["kernel_info",] = {
            "kernel_source": copied(kernel.file),
            "kernel_name": kernel.function,
            "kernel_includes": [],
        }
        for header in (file for pattern in _HEADERS for file in kernel.file.parent.glob(pattern)):
            copied(header)
    return values
