"""The things in a folder that can be opened: configs, operator projects with their cases, and programs."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from ascend_gui.config.document import Document
from ascend_gui.config.importers import read_templates
from ascend_gui.config.importers.cases import is_cases
from ascend_gui.config.workspace import config_in
from ascend_gui.cpp.programs.folder import program_folders
from ascend_gui.cpp.project.folder import folded_name, is_project, project_around
from ascend_gui.cpp.texts import MAX_FILES, walk
from ascend_gui.errors import EXPECTED
from ascend_gui.files import real, stamp_if_any
from ascend_gui.jobs import Job
from ascend_gui.workflows.configs.new import by_operator
from ascend_gui.workflows.configs.projects import project_templates
from ascend_gui.workflows.folders.data_files import program_text, read_case_data
from ascend_gui.workflows.folders.drafts import Draft, drafted

_MAX_CONFIG_BYTES = 1 << 20  # larger JSON files are something else
_MAX_CASES = 200  # of one project
_MAX_NEAR = 2000  # folders in which cases are looked for; the one above a project may be a home or a shared disk


class Item(NamedTuple):
    kind: Literal["config", "project", "program"]
    path: Path


def folder_contents(folder: Path) -> Job[list[Item]]:
    """A folder within a project, such as its op_kernel, stands for the project."""
    folder, items = real(folder), []
    for count, path in enumerate([folder, *walk(folder)]):
        if not count % 500:
            yield 0
        found = stamp_if_any(path)
        if not found and is_project(path):
            items.append(Item("project", path))
        elif found and path.suffix == ".json" and found.size < _MAX_CONFIG_BYTES and (config := config_in(path)):
            items += [Item("config", path)] if config.op_type and config.tensors else []
    if not items and (around := project_around(folder)):
        items.append(Item("project", around))
    yield 0.5
    items += [Item("program", each) for each in program_folders(folder)]
    return sorted(items, key=lambda item: ("config", "project", "program").index(item.kind))


def project_drafts(project: Path) -> list[Draft]:
    """One for each case that is found, or else one from the definition alone. Those that can be judged are first."""
    drafts = []
    for name, templates in by_operator(project_templates(project)).items():
        cases = (data for data in map(read_case_data, _case_folders(project, name)) if data.of_role("input"))
        found = [drafted(f"{name}: {data.home.name}", templates, data) for data in cases]
        drafts += [*found, *_listed_drafts(project, name)] or [drafted(name, templates, None)]
    for draft in drafts:
        draft.config["project"] = project.as_posix()
    return sorted(drafts, key=lambda draft: bool(draft.guessed))[:_MAX_CASES]


def _case_folders(project: Path, op_type: str) -> list[Path]:
    """Those with a data script or inputs that test the operator: in the project, or else as near to it as any are."""
    marks = ("scripts/gen*.py", "gen*.py", "input/*.bin", "input/*.npy")
    for root in (root for root in (project, *project.parents[:2]) if root.parents[1:]):
        files = (file for near in islice(_near(root), _MAX_NEAR) for mark in marks for file in sorted(near.glob(mark)))
        homes = (file.parents[file.parent.name in ("scripts", "input")] for file in files)
        found = dict.fromkeys(home.parent if home.name == "scripts" else home for home in homes)
        own = (home for home in found if project_around(home / "x") in (None, project))
        if testing := [home for home in own if _tests(home, project, op_type)]:
            return testing
    return []


def _near(root: Path) -> Iterator[Path]:
    """It and the folders of the two levels below, the nearest first."""
    yield root
    yield from (children := _folders_in(root))
    yield from (each for child in children for each in _folders_in(child))


def _folders_in(folder: Path) -> list[Path]:
    with suppress(OSError), os.scandir(folder) as listing:
        return sorted(Path(entry) for entry in islice(listing, MAX_FILES) if os.path.isdir(entry))  # noqa: PTH112
    return []


def _tests(home: Path, project: Path, op_type: str) -> bool:
    """Whether a case is this operator's: its program calls it, or it has no such program and lies in the project."""
    called = {folded_name(name) for name in re.findall(r"\baclnn(\w+)GetWorkspaceSize", program_text(home))}
    return folded_name(op_type) in called if called else home.is_relative_to(project)


def _listed_drafts(project: Path, op_type: str) -> Iterator[Draft]:
    """Those of msopst case files."""
    for file in (file for file in walk(project) if file.suffix == ".json"):
        with suppress(*EXPECTED):
            top = (document := Document.load(file)).root.value
            templates = read_templates(document) if isinstance(top, list) and is_cases(top) else []
            for each in (each for each in templates if each.op_type == op_type and not each.unfilled):
                draft = Draft(f"{op_type}: {each.summary}", each.config)
                names = [entry["name"] for entry in (*draft.entries, *each.config.get("attrs", ()))]
                draft.origins = dict.fromkeys([*names, "reference"], file.name)
                yield draft
