"""Raw files, which hold only the elements. A file of another known type is never read as raw."""

import math
import re
from pathlib import Path

from ascend_gui.errors import UserError
from ascend_gui.files import stamp
from ascend_gui.i18n import N_, _
from ascend_gui.tensors.arrays import DTypeNeeded
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.shapes import Shape, misfit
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
    rb"version https://git-lfs": N_("a Git LFS pointer"),
    rb".*DumpTensor: *desc=": N_("DumpTensor text, which is read only as .txt or .log"),
}
_CONTROL = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f]")
_NUMBER = re.compile(rb"(?<![\w.])(?:[-+]?\d+(?:\.\d*)?(?:e[-+]?\d+)?|nan|-?inf)[\]\"]*[,;\s]+", re.IGNORECASE)


def open_raw(path: Path, dtype: DType | None, shape: Shape | None) -> Tensor:
    """The tensor is flat unless `shape` is given."""
    data = FileData(path, stamp(path))
    _refuse_other_types(path)
    if dtype is None:
        raise DTypeNeeded(
            _("{file} is raw data and does not name its dtype. Give one, such as --dtype float16.").format(file=path)
        )
    return fitted(data, dtype, (data.stamp.size * 8 // dtype.bits,) if shape is None else shape)


def fitted(data: FileData, dtype: DType, shape: Shape) -> Tensor:
    size = data.stamp.size - data.offset
    if size != dtype.nbytes(math.prod(shape)):
        raise UserError(misfit(data.path, size, dtype, shape))
    return Tensor(dtype, shape, data, data.path.name)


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
