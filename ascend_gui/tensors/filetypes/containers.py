"""Anything that holds tensors by name: a file, a folder of dumps, or a Python dict, list or tuple."""

import os
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ascend_gui.errors import UserError, nearest
from ascend_gui.files import real
from ascend_gui.i18n import N_, _
from ascend_gui.tensors.arrays import Loader
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.filetypes import BINARY_SUFFIXES, TEXT_SUFFIXES, is_tensor_file, open_file, type_of
from ascend_gui.tensors.filetypes.dump_names import facts_in_name
from ascend_gui.tensors.filetypes.members import name_order
from ascend_gui.tensors.filetypes.msprobe import Statistics, is_dump_json, read_statistics
from ascend_gui.tensors.shapes import Shape
from ascend_gui.tensors.tensor import Tensor

BY_EXECUTION, BY_NAME, AS_SAVED = N_("in the order of execution"), N_("in the order of names"), N_("in the saved order")
_MOST_FILES = 1_000_000
_OFFERED = 8
_MSPROBE_FOLDER = "dump_tensor_data"
_RUN_STAMP = re.compile(r"\.\d+\.\d+\.(\d{13,19})(?=\.(?:input|output)\.\d)")  # the runtime's task, stream and time


class KeyNeeded(UserError):
    """One tensor is wanted, and the container holds several."""


@dataclass(frozen=True)
class Member:
    """A tensor, a file in a folder that is not opened yet, or only the statistics of a tensor."""

    loader: Loader | None = None
    path: Path | None = None
    statistics: Statistics | None = None


@dataclass(frozen=True)
class Container:
    label: str
    members: dict[str, Member]
    groups: dict[str, Member] = field(default_factory=dict)  # members that are joined, such as the dumps of one tag
    order: str = BY_NAME
    path: Path | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of_loaders(cls, label: str, loaders: dict[str, Loader], path: Path | None = None) -> "Container":
        members = {
            name: Member(partial(_load_member, loader, name) if name else loader, path)
            for name, loader in loaders.items()
        }
        groups = {name: members.pop(name) for name in loaders if name.startswith("desc=") and "0" in loaders}
        is_by_name = len(members) < 2 or list(members) == sorted(members, key=name_order)
        return cls(label, members, groups, BY_EXECUTION if groups else BY_NAME if is_by_name else AS_SAVED, path)

    def is_one_tensor(self) -> bool:
        only, *others = self.members.values()
        return not others and bool(only.loader or (only.path and open_container(only.path).is_one_tensor()))

    def has(self, key: str) -> bool:
        return any(name in self.members or name in self.groups for name in _prefixes(key))

    def loader(self, key: str | None = None) -> Loader:
        """The member of this name. A container of one tensor needs no name, and a nameless tensor ignores it."""
        if len(self.members) == 1 and (not key or "" in self.members):
            name, rest = next(iter(self.members)), ""
        else:
            name = next((name for name in _prefixes(key or "") if name in self.members or name in self.groups), "\0")
            rest = (key or "")[len(name) + 1 :]
        member = self.members.get(name) or self.groups.get(name)
        if not member or (rest and member.loader):
            raise self._choice_error(key)
        if member.loader:
            return member.loader
        if member.path:
            return open_container(member.path).loader(rest)
        raise UserError(_("{file} holds only the statistics of {name}.").format(file=self.label, name=name))

    def _choice_error(self, key: str | None) -> UserError:
        names, count = list(self.members), len(self.members)
        if self.groups:
            choices = ", ".join([f"0…{count - 1}" if count > 1 else "0", *list(self.groups)[:_OFFERED]])
            if key:
                message = _("{file} holds no dump {key}. Choose with --dump: {choices}.")
            else:
                message = _("{file} holds {count} dumps. Choose with --dump: {choices}.")
        else:
            similar = key and count > _OFFERED and nearest(key, names)
            choices = ", ".join([*([similar] if similar else names[:_OFFERED]), *["…"] * (count > _OFFERED)])
            if key:
                message = _("{file} holds no tensor {key}. Choose with --key: {choices}.")
            else:
                message = _("{file} holds {count} tensors. Choose with --key: {choices}.")
        return (UserError if key else KeyNeeded)(message.format(file=self.label, key=key, count=count, choices=choices))


def _prefixes(key: str) -> list[str]:
    """In a folder, `a/b/c` may be the file a/b/c, or the member c of the file a/b."""
    return [key, *(key[: slash.start()] for slash in re.finditer("/", key))]


def _load_member(loader: Loader, name: str, dtype: DType | None, shape: Shape | None) -> Tensor:
    return replace(loader(dtype, shape), member=name)


def container_of_text(text: str, name: str) -> Container:
    from ascend_gui.tensors.filetypes.text import members_in

    return Container.of_loaders(name, members_in(text, Path(name)))


def open_container(path: Path) -> Container:
    if os.path.isdir(path):  # noqa: PTH112
        return _open_folder(path)
    if is_dump_json(path):
        members = {name: Member(statistics=each) for name, each in read_statistics(path).items()}
        return Container(str(path), members, order=BY_EXECUTION, path=path)
    return Container.of_loaders(str(path), open_file(path), path)


def _open_folder(folder: Path) -> Container:
    """A member is named by its path in the folder, without the suffix, so that a.pt meets a.npy."""
    files, others = _files_in(folder)
    indexes = [name for name in others if name.rpartition("/")[2] == "dump.json" and is_dump_json(folder / name)]
    members = _msprobe_members(folder, sorted(indexes, key=name_order), files)
    stems = {name: _member_name(name, folder / name) for name in files}
    uses = Counter([*members, *stems.values()])
    times = {name: int(found[1]) for name in files if (found := _RUN_STAMP.search(name))}
    for name in sorted(files, key=lambda name: (times.get(name, 0), name_order(stems[name]), name)):
        members[stems[name] if uses[stems[name]] == 1 else name] = Member(path=folder / name)
    if not members:
        raise UserError(_("{folder} holds no tensor files.").format(folder=folder))
    left_out = sorted(name for name in others if not name.endswith((".json", *TEXT_SUFFIXES)))
    note = _("{count:,} files in {folder} are of no known tensor type and were left out, such as {name}.")
    notes = [note.format(count=len(left_out), folder=folder, name=name) for name in left_out[:1]]
    return Container(str(folder), members, {}, BY_EXECUTION if indexes or times else BY_NAME, folder, tuple(notes))


def _files_in(folder: Path) -> tuple[set[str], set[str]]:
    """The tensor files and the others, as relative paths. Text counts only in a folder with nothing else."""

    def fail(error: OSError) -> None:
        raise error

    names, visited = set(), set(map(str, real(folder).parents))  # a link may lead to one of those
    for place, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        visited.add(os.path.realpath(place))
        folders[:] = [
            each for each in sorted(folders) if each[0] != "." and os.path.realpath(f"{place}/{each}") not in visited
        ]
        inner = Path(place).relative_to(folder).as_posix()
        names |= {name if inner == "." else f"{inner}/{name}" for name in files if name[0] != "."}
        if len(names) > _MOST_FILES:
            message = _("{folder} holds over {limit:,} files, which is the limit. Give a folder within it.")
            raise UserError(message.format(folder=folder, limit=_MOST_FILES))
    texts = {name for name in names if name.lower().endswith(TEXT_SUFFIXES)}
    binary = {name for name in names - texts if name.lower().endswith(BINARY_SUFFIXES) or _is_binary(folder / name)}
    tensors = binary or (set() if any(name.endswith("dump.json") for name in names) else texts)
    return tensors, names - tensors


def _is_binary(path: Path) -> bool:
    return is_tensor_file(path) and type_of(path) != "text"  # or a script that spells `tensor([` would count


def _member_name(name: str, path: Path) -> str:
    stem = facts_in_name(path).stem if name.endswith(".bin") else path.stem
    return _RUN_STAMP.sub("", name.removesuffix(path.name) + stem)


def _msprobe_members(folder: Path, indexes: list[str], files: set[str]) -> dict[str, Member]:
    """The tensors that each dump.json lists. Their files are taken out of `files`.

    With one dump.json the names leave out its folder, so that step0/rank0 meets step0/proc4711.
    """
    members = {}
    for index in indexes:
        place = index.removesuffix("dump.json")
        for name, statistics in read_statistics(folder / index).items():
            file = f"{place}{_MSPROBE_FOLDER}/{statistics.file}"
            path = folder / file if file in files else None
            members[place + name if indexes[1:] else name] = Member(path=path, statistics=statistics)
    files -= {member.path.relative_to(folder).as_posix() for member in members.values() if member.path}
    return members
