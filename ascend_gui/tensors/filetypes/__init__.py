"""Tensor files. A file's type is told by its content, and each type's module gives the file's `members`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ascend_gui.errors import UserError
from ascend_gui.files import stamp, stamp_if_any
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import Loader
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.filetypes import atb, npy, raw, safetensors
from ascend_gui.tensors.filetypes.msprobe import is_dump_json
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.shapes import Shape
from ascend_gui.tensors.tensor import Tensor

TEXT_SUFFIXES = (".txt", ".log")
BINARY_SUFFIXES = (".bin", ".npy", ".npz", ".pt", ".pth", ".safetensors")
PRINTED = r"DumpTensor: *desc=|\[TPRINT \w+\]|\b(tensor|array)\(\s*\[|\bTensor\(shape="
_SIGNATURES = re.compile(
    rb"(?P<npy>\x93NUMPY)|(?P<archive>PK\x03\x04)"
    rb"|(?P<torch_pickle>\x80[\x02-\x05].{0,9}\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19)"  # torch's magic number
    rb'|(?P<safetensors>.{4}\0{4}\{\s*".*"(dtype|__metadata__)"|.{4}\0{4}\{\s*"__metadata__")|(?P<atb>\$Version=)'
    rb"|(?P<text>[^\0]*?(?:%b))" % PRINTED.encode(),
    re.DOTALL,
)


def is_config(paths: Sequence[Path]) -> bool:
    """Whether the user named one config, and not one or two tensor files or folders."""
    configs = [path for path in paths if path.suffix.lower() in (".json", ".ini") and not is_dump_json(path)]
    if len(paths) > 2 or (len(paths) == 2 and configs):
        raise UserError(_("Give one config, or one or two tensor files."))
    return bool(configs) or (len(paths) == 1 and not (is_tensor_file(paths[0]) or is_dump_json(paths[0])))


def is_tensor_file(path: Path) -> bool:
    if path.suffix.lower() in (*BINARY_SUFFIXES, *TEXT_SUFFIXES) or str(path) == "-":
        return True
    return stamp_if_any(path) is not None and type_of(path) != "raw"


def type_of(path: Path) -> str:
    """The name of the module that reads the file."""
    stamp(path)  # refuses a pipe
    with path.open("rb", buffering=0) as stream:
        if found := _SIGNATURES.match(stream.read(4096)):
            return str(found.lastgroup)
    return "text" if path.suffix.lower() in TEXT_SUFFIXES else "raw"


def open_file(path: Path) -> dict[str, Loader]:
    """The file's members by name, in their order. The only tensor of a file without names is called ""."""
    file_type = type_of(path)
    if file_type in ("archive", "torch_pickle", "text"):  # few commands need these, and they are slow to import
        from ascend_gui.tensors.filetypes import archive, text, torch_pickle

        members = {"archive": archive, "torch_pickle": torch_pickle, "text": text}[file_type].members
    else:
        members = {"npy": npy, "safetensors": safetensors, "atb": atb, "raw": raw}[file_type].members
    found: dict[str, Loader] = members(path)
    if not found:
        raise UserError(_("{file} holds no tensor.").format(file=path))
    return found


def open_tensor(path: Path, dtype: DType | None = None, shape: Shape | None = None) -> Tensor:
    """A raw or .npy file: the two types that a config can name."""
    return (npy.open_npy if npy.is_npy(path) else raw.open_raw)(path, dtype, shape)


def open_laid_out(path: Path, dtype: DType | None, shape: Shape | None, layout: Layout | None) -> Tensor:
    """With a layout, the file holds its storage shape."""
    return replace(open_tensor(path, dtype, layout.storage if layout else shape), layout=layout)
