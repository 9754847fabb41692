"""Raw files, which hold only the elements. A file of another known type is never read as raw."""

import math
import re
from functools import partial
from pathlib import Path

from ascend_gui.errors import UserError
from ascend_gui.files import stamp
from ascend_gui.i18n import N_, _
from ascend_gui.tensors.arrays import DTypeNeeded, Loader
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.filetypes.dump_names import facts_in_name
from ascend_gui.tensors.filetypes.members import in_format, loader_of
from ascend_gui.tensors.shapes import Shape, misfit_message
from ascend_gui.tensors.tensor import FileData, Tensor

_HEAD_BYTES = 4096
_SIGNATURES = {
    rb"PK\x03\x04": N_("a zip archive, such as a .pt or .npz file"),
    rb"\x80[\x02-\x05].*(numpy|torch|protocol_version)": N_("a pickle, such as an old .pt file"),
    rb'.{4}\0{4}\{\s*".*"(dtype|__metadata__)"': N_("a .safetensors file"),
    rb"\$Version=": N_("an ATB dump"),
    rb".{4}\0{4}\n\x03\d\.\d": N_("a CANN runtime dump"),
    rb"\x89HDF\r\n": N_("an HDF5 file"),
    rb"\x1f\x8b\x08[\0\x08].{4}[\0\x02\x04]": N_("a gzip archive"),
    rb"\xfd7zXZ\0|BZh\d1AY&SY": N_("a compressed archive"),
    rb".{257}ustar[\0 ]": N_("a tar archive"),
    rb"GGUF[\1-\3]\0\0\0": N_("a GGUF model"),
    rb"version https://git-lfs": N_("a Git LFS pointer"),
    rb".*DumpTensor: *desc=": N_("DumpTensor text"),
}
_CONTROL = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f]")
_NUMBER = re.compile(rb"(?<![\w.])(?:[-+]?\d+(?:\.\d*)?(?:e[-+]?\d+)?|nan|-?inf)[\]\"]*[,;\s]+", re.IGNORECASE)


def members(path: Path) -> dict[str, Loader]:
    return {"": partial(_open_as_named, path)}


def open_raw(path: Path, dtype: DType | None, shape: Shape | None) -> Tensor:
    """The tensor is flat unless `shape` is given."""
    data = FileData(path, stamp(path))
    _refuse_other_types(path)
    if dtype is None:
        raise DTypeNeeded(
            _("{file} is raw data and does not name its dtype. Give one, such as --dtype float16.").format(file=path)
        )
    shape = (data.stamp.size * 8 // dtype.bits,) if shape is None else shape
    if data.stamp.size != dtype.nbytes(math.prod(shape)):
        raise UserError(misfit_message(path, data.stamp.size, dtype, shape))
    return Tensor(dtype, shape, data, path.name)


def _open_as_named(path: Path, dtype: DType | None, shape: Shape | None) -> Tensor:
    """A name's shape counts only if it fits the file's size, and its dtype only if the user gives no other."""
    named = facts_in_name(path)
    if named.dtype and named.shape is not None and dtype in (None, named.dtype):
        flat = open_raw(path, named.dtype, None)
        try:
            stated = in_format(flat, named.format, named.shape)
        except UserError:
            return open_raw(path, dtype, shape)
        return loader_of(lambda: stated, path.name)(None, shape)
    return open_raw(path, dtype or (named.dtype if named.shape is None else None), shape)


def _refuse_other_types(path: Path) -> None:
    with path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
    kind = next((kind for signature, kind in _SIGNATURES.items() if re.match(signature, head, re.DOTALL)), None)
    if not kind and (path.suffix.lower() in (".csv", ".tsv") or _is_number_text(head)):
        kind = N_("text, such as a .csv file")
    if kind:
        message = _("{file} is {kind}. It is not raw data; save the tensor with numpy.save or tofile().")
        raise UserError(message.format(file=path, kind=_(kind)))


def _is_number_text(head: bytes) -> bool:
    """Raw bytes may all be printable, but only a repeated value could also spell a list of numbers."""
    if len(head) > 4 and head[4:] == head[:-4]:
        return False
    numbers = [] if _CONTROL.search(head) else _NUMBER.findall(head)
    return len(numbers) > 2 and sum(map(len, numbers)) > len(head) / 2
