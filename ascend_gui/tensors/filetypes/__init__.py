"""Tensor files: one module for each file type."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import Loader
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.filetypes.npy import is_npy, open_npy
from ascend_gui.tensors.filetypes.raw import open_raw
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.shapes import Shape
from ascend_gui.tensors.tensor import Tensor

_TEXT_SUFFIXES = (".txt", ".log")
_TENSOR_SUFFIXES = (".bin", ".npy", *_TEXT_SUFFIXES)


def is_config(paths: Sequence[Path]) -> bool:
    """Whether the user named one config, and not one or two tensor files."""
    if len(paths) > 2 or (len(paths) == 2 and any(path.suffix.lower() in (".json", ".ini") for path in paths)):
        raise UserError(_("Give one config, or one or two tensor files."))
    return len(paths) == 1 and paths[0].suffix.lower() not in _TENSOR_SUFFIXES


def is_text(path: Path) -> bool:
    return path.suffix.lower() in _TEXT_SUFFIXES


def open_file(path: Path) -> dict[str, Loader]:
    """The file's members by name. The only tensor of a file without names is called ""."""
    if not is_text(path) or is_npy(path):
        return {"": partial(open_tensor, path)}
    from ascend_gui.tensors.filetypes import dump_text

    return dump_text.members(path)


def open_member(path: Path, key: str | None = None, *, or_only: bool = False) -> Loader:
    """With `or_only`, a file's only dump answers to any number."""
    members = open_file(path)
    count = sum(map(str.isdigit, members))
    name = "0" if count == 1 and (not key or (or_only and key.isdigit())) else key or ""
    if found := members.get(name) or members.get(""):
        return found
    choices = ", ".join([f"0…{count - 1}" if count > 1 else "0", *list(members)[count:][:8]])
    if key:
        message = _("{file} holds no dump {key}. Choose with --dump: {choices}.")
    else:
        message = _("{file} holds {count} dumps. Choose with --dump: {choices}.")
    raise UserError(message.format(file=path, key=key, count=count, choices=choices))


def open_tensor(path: Path, dtype: DType | None = None, shape: Shape | None = None) -> Tensor:
    """A raw or .npy file: the two types that a config can name."""
    return (open_npy if is_npy(path) else open_raw)(path, dtype, shape)


def open_laid_out(path: Path, dtype: DType | None, shape: Shape | None, layout: Layout | None) -> Tensor:
    """With a layout, the file holds its storage shape."""
    return replace(open_tensor(path, dtype, layout.storage if layout else shape), layout=layout)
