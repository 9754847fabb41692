""".safetensors files: the length of a JSON header, the header, and the tensors' bytes."""

import json
import math
from functools import partial
from pathlib import Path
from typing import Any

from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.arrays import Loader
from ascend_gui.tensors.dtypes import UINT8, dtype_named
from ascend_gui.tensors.filetypes.members import (
    file_bytes,
    loader_of,
    member_label,
    name_order,
    reporting_damage,
    tensor_within,
)
from ascend_gui.tensors.tensor import Tensor

_MOST_HEADER_BYTES = 100_000_000  # as in the format's own library
_DTYPES = {
    **{
        f"{letter}{bits}": f"{kind}{bits}" for letter, kind in (("I", "int"), ("U", "uint")) for bits in (8, 16, 32, 64)
    },
    **{f"F{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "C64": "complex64",
    "F8_E4M3": "float8_e4m3fn",
    "F8_E5M2": "float8_e5m2",
    "F8_E8M0": "float8_e8m0",
    "F4": "float4_e2m1",
}


def members(path: Path) -> dict[str, Loader]:
    """The format keeps no order, so they are in that of their names."""
    whole = file_bytes(path)
    with reporting_damage(path):
        length = int.from_bytes(whole.raw(0, 8).tobytes(), "little")
        if length > _MOST_HEADER_BYTES:
            raise UserError(_("{file} has a header of over 100 MB, the limit for .safetensors.").format(file=path))
        header = json.loads(tensor_within(whole, 8, UINT8, (length,)).raw().tobytes())
    return {
        name: loader_of(partial(_open, whole, 8 + length, header[name]), member_label(path.name, name))
        for name in sorted(header.keys() - {"__metadata__"}, key=name_order)
    }


def _open(whole: Tensor, data_start: int, entry: dict[str, Any]) -> Tensor:
    dtype, shape = dtype_named(_DTYPES.get(entry["dtype"], entry["dtype"])), tuple(map(int, entry["shape"]))
    start, stop = map(int, entry["data_offsets"])
    if start < 0 or stop - start != dtype.nbytes(math.prod(shape)):
        raise ValueError(f"data_offsets {start}, {stop}")
    return tensor_within(whole, data_start + start, dtype, shape)
