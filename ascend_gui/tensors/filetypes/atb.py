"""The tensor dumps of ATB and msit: lines of `key=value`, then the raw data."""

import math
from functools import partial
from pathlib import Path

from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import Loader
from ascend_gui.tensors.dtypes import dtype_named
from ascend_gui.tensors.filetypes.members import file_bytes, in_format, loader_of, tensor_within
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.tensor import Tensor

_MOST_HEADER_BYTES = 1 << 16
_END = b"$End=1\n"
# aclDataType and aclFormat
_DTYPES = {
    **dict(enumerate(("float32", "float16", "int8", "int32", "uint8"))),
    **dict(enumerate(("int16", "uint16", "uint32", "int64", "uint64", "float64", "bool"), 6)),
    **dict(enumerate(("hifloat8", "float8_e5m2", "float8_e4m3fn", "float8_e8m0"), 34)),
    16: "complex64",
    27: "bfloat16",
    29: "int4",
    40: "float4_e2m1",
    41: "float4_e1m2",
}
_FORMATS = {0: "NCHW", 1: "NHWC", 2: "ND", 3: "NC1HWC0", 4: "FRACTAL_Z", 27: "NDHWC", 29: "FRACTAL_NZ", 30: "NCDHW"}


def members(path: Path) -> dict[str, Loader]:
    return {"": loader_of(partial(_open, path), path.name)}


def _open(path: Path) -> Tensor:
    whole = file_bytes(path)
    head = whole.raw(0, min(whole.size, _MOST_HEADER_BYTES)).tobytes()
    if _END not in head:
        raise EOFError("ATB, $End")
    start = head.index(_END) + len(_END)
    fields = dict(line.split("=", 1) for line in head[:start].decode(errors="replace").splitlines())
    if start == whole.size and "data" in fields:
        message = _("{file} is an ATB dump with no data of its own. Compare the dump that it names: {name}")
        raise UserError(message.format(file=path, name=fields["data"]))
    dtype_code, format_code = int(fields["dtype"]), int(fields.get("format", 2))
    if dtype_code not in _DTYPES or format_code not in _FORMATS:
        message = _("{file} is an ATB dump of dtype {dtype} and format {format}, one of which is not known here.")
        raise UserError(message.format(file=path, dtype=dtype_code, format=format_code))
    dtype, format = dtype_named(_DTYPES[dtype_code]), _FORMATS[format_code]
    shape = tuple(int(size) for size in fields["dims"].split(",") if size)
    if format == "FRACTAL_NZ" and len(shape) == 4 and shape[3] == dtype.per_block and shape[2] % FRACTAL_ROWS == 0:
        batch, blocks, rows, c0 = shape  # ATB writes the rows of all fractals as one axis
        shape = (*[batch][: batch != 1], blocks, rows // FRACTAL_ROWS, FRACTAL_ROWS, c0)
    size = whole.size - start
    count = math.prod(shape) if size == dtype.nbytes(math.prod(shape)) else size * 8 // dtype.bits
    return in_format(tensor_within(whole, start, dtype, (count,)), format, shape)
